"""Which GLSL version, or which extension, offers each thing that GLSL 330 lacks.

Below 430, only extensions that Khronos's reference compiler takes are used, so that the output can be checked.
"""

from typing import NamedTuple

from engine.shader.errors import Position, ShaderError

OLDEST = 330
_NEVER = 999
# macOS cannot count a texture's mip levels, so there the size of the level is the only bound on a fetch.
_LEVELS = """
#ifdef GL_ARB_texture_query_levels
#extension GL_ARB_texture_query_levels : enable
#define ef_levels(t) textureQueryLevels(t)
#else
#define ef_levels(t) 16
#endif"""


class Feature(NamedTuple):
    what: str
    core: int
    extension: str = ""
    floor: int = OLDEST  # the lowest version in which the extension is asked for


BINDINGS = Feature("a read-write resource", 420, "GL_ARB_shading_language_420pack")
BIT_FUNCTIONS = Feature("counting or moving bits", 400, "GL_ARB_gpu_shader5")
COMPUTE = Feature("a compute shader", 430, "GL_ARB_compute_shader", 420)
CONSERVATIVE_DEPTH = Feature("conservative depth", 420, "GL_ARB_conservative_depth")
CUBE_ARRAYS = Feature("an array of cube maps", 400, "GL_ARB_texture_cube_map_array")
CULL_DISTANCE = Feature("a cull distance", 450, "GL_ARB_cull_distance", 430)
DERIVATIVE_CONTROL = Feature("a fine derivative", 450, "GL_ARB_derivative_control", 400)
DOUBLES = Feature("double precision", 400, "GL_ARB_gpu_shader_fp64")
DRAW_PARAMETERS = Feature("a draw parameter", _NEVER, "GL_ARB_shader_draw_parameters", 430)
GATHER = Feature("gathering texels", 400, "GL_ARB_gpu_shader5")
HELPER_INVOCATION = Feature("asking for helper pixels", 450)
IMAGES = Feature("a read-write texture", 420, "GL_ARB_shader_image_load_store")
IMAGE_SIZE = Feature("the size of a read-write texture", 430, "GL_ARB_shader_image_size", 420)
INDEXED_RESOURCES = Feature("indexing resources by a variable", 400)
INTERPOLATION = Feature("interpolating at a sample or offset", 400)
LAYER_INPUT = Feature("reading the layer or viewport", 430)
LAYER_OUTPUT = Feature("choosing the layer or viewport", _NEVER, "GL_ARB_shader_viewport_layer_array", 410)
PACKING = Feature("packing floats into integers", 420, "GL_ARB_shading_language_packing")
PRECISE = Feature("precise arithmetic", 400, "GL_ARB_gpu_shader5")
QUERY_LEVELS = Feature("counting mip levels", 430, "GL_ARB_texture_query_levels")
QUERY_LOD = Feature("computing a level of detail", 400)
QUERY_SAMPLES = Feature("counting samples", 450, "GL_ARB_shader_texture_image_samples", 430)
SAMPLE_MASK_INPUT = Feature("reading the coverage", 400)
SAMPLE_SHADING = Feature("shading each sample", 400, "GL_ARB_sample_shading")
SHADOW_LOD = Feature("this comparison at a chosen level", _NEVER, "GL_EXT_texture_shadow_lod")
STENCIL_EXPORT = Feature("writing the stencil reference", _NEVER, "GL_ARB_shader_stencil_export")
STORAGE_BUFFERS = Feature("a structured buffer", 430)

BY_FUNCTION = {
    **dict.fromkeys(["bitfieldInsert", "bitfieldExtract", "bitfieldReverse", "bitCount"], BIT_FUNCTIONS),
    **dict.fromkeys(["findLSB", "findMSB", "ldexp", "frexp"], BIT_FUNCTIONS),
    **dict.fromkeys(["dFdxFine", "dFdyFine", "fwidthFine"], DERIVATIVE_CONTROL),
    **dict.fromkeys(["packHalf2x16", "unpackHalf2x16", "ef_quantize"], PACKING),
    **dict.fromkeys(["packSnorm4x8", "packUnorm4x8", "packSnorm2x16", "packUnorm2x16"], PACKING),
    **dict.fromkeys(["unpackSnorm4x8", "unpackUnorm4x8", "unpackSnorm2x16", "unpackUnorm2x16"], PACKING),
}


class Requirements:
    """Finds the lowest version that serves, up to the highest that the driver takes."""

    def __init__(self, highest: int) -> None:
        if highest < OLDEST:
            raise ShaderError(f"GLSL {highest} is too old; ask for {OLDEST} or later")
        self.highest = highest
        self.version = OLDEST
        self.extensions: set[str] = set()
        self.counts_levels = False  # whether `ef_levels` is used

    def add(self, feature: Feature, position: Position | None = None) -> None:
        if feature.core <= self.highest:
            self.version = max(self.version, feature.core)
        elif feature.extension and feature.floor <= self.highest:
            self.version = max(self.version, feature.floor)
            self.extensions.add(feature.extension)
        else:
            lowest = feature.floor if feature.extension else feature.core
            raise ShaderError(f"{feature.what} needs GLSL {lowest}, but the driver stops at {self.highest}", position)

    def header(self) -> list[str]:
        extensions = [f"#extension {name} : require" for name in sorted(self.extensions)]
        return [f"#version {self.version} core", *extensions, *_LEVELS.splitlines() * self.counts_levels]
