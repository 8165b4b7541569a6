"""Where a public class ends. Python has no way to share a member within a package and hide it from users."""

CONSTRUCTED = {
    *("BasicEffect", "ContentError", "OptionsScreen", "PauseScreen", "SpriteBatch", "SpriteList", "Ui"),
    *("ConstantBuffer", "Device", "Effect", "SwapChain"),
}
"""The classes, other than dataclasses, that users call. The engine makes the rest."""

INTERNAL = {
    "Asset": "key",
    "DrawList": "clear models crowds terrains grasses waters lights swarms trails segments posts",
    "Emitter": "burst stream",
    "Font": "face",
    "Image": "to_rgba8",
    "Material": "keeps_surface",
    "OptionMgr": "save_failed",
    "Rig": "parents durations first_weights is_placeholder",
    "Source": "search files faults excuse",
    "SpriteBatch": "drop_stale_images",
    "SpriteList": "build typesetter",
    "Terrain": "cell_size",
    "ConstantBuffer": "upload constant assigned dirty data",
    "Device": "translator",
    "DeviceChild": "handle",
    "Effect": "prepare",
    "InputLayout": "attribute_for attributes strides",
    "RenderTargetBlendDesc": "formula",
    "Shader": "inputs views feeds",
    "View": "overlaps",
    "ShaderError": "of",
}
"""By class, the members that other layers of the engine need. They may change in any release."""
