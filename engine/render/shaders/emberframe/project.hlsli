// The end of a vertex shader.

Pixel Project(Pixel pixel)
{
    pixel.screen = mul(ViewProjection, float4(pixel.position, 1));
#if VERTEX_LIGHT
    // A software rasteriser pays for each constant that a pixel reads. On a fine mesh, these three can be interpolated.
    Surface white = PlainSurface(pixel, pixel.normal);
    pixel.vertexLight.pointLights = PointLights(white, 0);
    pixel.vertexLight.fog = Fog(pixel.position);
    pixel.vertexLight.shadowCoord = _ShadowCoord(white).xyz;
#endif
    return pixel;
}

Pixel StandardVS(Vertex vertex)
{
    return Project(Place(vertex));
}
