"""Where a public class ends. Python has no way to share a member within a package and hide it from users."""

CONSTRUCTED = {
    *("BasicEffect", "ContentError", "OptionsScreen", "PauseScreen", "Scenery", "SpriteBatch", "SpriteList", "Ui"),
    *("ConstantBuffer", "Device", "Effect", "SwapChain"),
}
"""The classes, other than dataclasses, that users call. The engine makes the rest."""

INTERNAL = {
    "Asset": "key",
    "Body": "position walk knock rise grounded advance shift floor jump",
    "DrawList": "clear models crowds terrains grasses waters lights swarms sceneries trails segments posts",
    "Emitter": "burst stream",
    "Image": "to_rgba8",
    "ListBox": "first",
    "Material": "keeps_surface",
    "OptionMgr": "save_failed",
    "Panel": "scrolled shows",
    "Rig": "parents durations first_weights is_placeholder",
    "Scenery": "crowds",
    "Setting": "accept",
    "Source": "search files faults excuse expect read",
    "SpriteBatch": "drop_stale_images",
    "SpriteList": "build typesetter",
    "Terrain": "cell_size",
    "TextBox": "caret",
    "CompiledEffect": "origin stated",
    "ConstantBuffer": "upload constant assigned dirty data",
    "Device": "translator",
    "DeviceChild": "handle",
    "Effect": "prepare",
    "Filter": "min_linear mag_linear mip_linear",
    "Format": "scalar zeros",
    "InputLayout": "attribute_for attributes strides",
    "RenderTargetBlendDesc": "formula",
    "Shader": "inputs views feeds",
    "Texture": "box",
    "View": "overlaps",
    "ShaderError": "of",
}
"""By class, the members that other layers of the engine need. They may change in any release."""
