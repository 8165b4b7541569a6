"""Where a public class ends. Python has no way to share a member within a package and hide it from users."""

CONSTRUCTED = {
    "engine": """
        AssetName BasicEffect Button Choice ContentError DirectionalLight Emitter Environment Fog Game Grass Label Level
        ListBox MapObject Material MobKind OptionsScreen Panel PauseScreen PointLight Range Ray Rect RowOf Scenery
        Slider SpotLight SpriteBatch SpriteList Tabs Terrain TerrainLayer TextBox Theme Toggle Ui UiInput Water Widget
    """,
    "engine.d3d": """
        BlendDesc Box BufferDesc ConstantBuffer DepthStencilDesc DepthStencilOpDesc DepthStencilViewDesc Device Effect
        InputElement RasterizerDesc Rect RenderTargetBlendDesc RenderTargetViewDesc SamplerDesc ShaderResourceViewDesc
        SwapChain Texture2DDesc Texture3DDesc UnorderedAccessViewDesc Viewport
    """,
}
"""By module, the classes that users call with arguments. The engine makes the rest, so they may gain any field."""

INTERNAL = {
    "Body": "position walk knock rise grounded advance shift floor jump",
    "DrawList": "clear models crowds terrains grasses waters lights sceneries trails posts",
    "Emitter": "burst stream",
    "HitVolume": "seconds_left",
    "ListBox": "first",
    "Material": "keeps_surface",
    "Painter": "chevron scroll_bar",
    "Panel": "scrolled shows",
    "Rig": "parents durations first_weights is_placeholder",
    "Scenery": "crowds",
    "Setting": "accept",
    "SpriteList": "build typesetter",
    "Terrain": "cell_size",
    "TextBox": "caret",
    "UiInput": "edits composition",
    "Widget": "arrange shown_children size ink inner",
    "CompiledEffect": "origin stated",
    "ConstantBuffer": "upload constant assigned dirty data",
    "Device": "translator",
    "DeviceChild": "handle",
    "Effect": "prepare",
    "Filter": "min_linear mag_linear mip_linear",
    "Format": "scalar zeros",
    "InputLayout": "attribute_for attributes strides",
    "RenderTargetBlendDesc": "formula",
    "Texture": "box",
    "ShaderError": "of",
}
"""By class, the members that other layers of the engine need. They may change in any release."""

INTERNAL_KEYWORDS = {
    "ConstantBuffer.__init__": "_counted",
    "Device.__init__": "surface",
    "check_file": "roots",
    "compile_effect": "roots",
}
"""The same for keyword-only parameters, by function."""

SHORTHANDS = {
    "engine.content.search_path.Reader",
    "engine.managers.option.settings.OptionValue",
    "engine.managers.targets.Target",
    "engine.render.arrays.Color",
    "engine.render.arrays.Matrix",
    "engine.render.arrays.Vector",
    "engine.render.sprites.Anchor",
    "engine.render.ui.painter.Text",
    "engine.shader.api.Defines",
}
"""The aliases that the reference explains once. It spells out any other wherever it is used."""

STAND_INS = {"engine.d3d.objects.ParentDevice": "Device", "engine.world.animation.Animated": "Model"}
"""Protocols that exist only because one layer may not import another, each with the class that is meant."""
