"""Which glTF extensions the engine honours, and what it does about the others."""

from engine.base.errors import ContentError
from engine.content.gltf import schema
from engine.content.search_path import Source

SUPPORTED = frozenset(
    {
        "EXT_mesh_gpu_instancing",
        "EXT_meshopt_compression",
        "EXT_texture_webp",
        "KHR_draco_mesh_compression",
        "KHR_lights_punctual",
        "KHR_materials_clearcoat",
        "KHR_materials_emissive_strength",
        "KHR_materials_ior",
        "KHR_materials_pbrSpecularGlossiness",
        "KHR_materials_sheen",
        "KHR_materials_specular",
        "KHR_materials_transmission",
        "KHR_materials_unlit",
        "KHR_materials_variants",
        "KHR_materials_volume",
        "KHR_mesh_quantization",
        "KHR_meshopt_compression",
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_texture_transform",
    }
)

# Metadata, and cheaper forms of what the file holds anyway.
_INVISIBLE = frozenset({"KHR_xmp", "KHR_xmp_json_ld", "MSFT_lod", "EXT_mesh_features", "EXT_structural_metadata"})


def check_extensions(preamble: schema.Preamble, source: Source) -> None:
    if lacking := ", ".join(name for name in preamble.extensions_required if name not in SUPPORTED):
        raise ContentError(
            source.path, f"extensionsRequired: the engine lacks {lacking}; export the model without that"
        )
    if ignored := sorted(set(preamble.extensions_used) - SUPPORTED - _INVISIBLE):
        source.warn(f"the engine ignores {', '.join(ignored):.500}, so the model may not look or move as it was made")
