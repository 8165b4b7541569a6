"""How the reference presents public classes and aliases. `engine.base.internal` marks the members that it hides."""

CONSTRUCTED = {
    "engine": """
        AssetName BasicEffect Button Choice ContentError DirectionalLight Emitter Entity Environment Fog Game Grass
        Label Level ListBox MapObject Material MobKind OptionsScreen Panel PauseScreen PointLight ProgressBar Range
        Ray Rect ReflectionProbe RenderTarget RowOf SavesScreen Scenery Slider Spline SpotLight SpriteBatch SpriteList
        Tabs Terrain TerrainLayer TextBox Theme TitleScreen Toggle Ui UiInput Water Widget
    """,
    "engine.d3d": """
        BlendDesc Box BufferDesc ConstantBuffer DepthStencilDesc DepthStencilOpDesc DepthStencilViewDesc Device Effect
        InputElement RasterizerDesc Rect RenderTargetBlendDesc RenderTargetViewDesc SamplerDesc ShaderResourceViewDesc
        SwapChain Texture1DDesc Texture2DDesc Texture3DDesc UnorderedAccessViewDesc Viewport
    """,
}
"""By module, the classes that users call with arguments. The engine makes the rest, so they may gain any field."""

SHORTHANDS = {
    "engine.base.arrays.Points",
    "engine.content.search_path.Reader",
    "engine.managers.option.settings.OptionValue",
    "engine.managers.targets.Target",
    "engine.managers.world.library.ImageLike",
    "engine.managers.world.library.ModelLike",
    "engine.managers.world.values.ColorLike",
    "engine.managers.world.values.Rotation",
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
