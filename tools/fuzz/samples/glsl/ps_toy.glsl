void mainImage(out vec4 O, vec2 u) {
    vec2 p = (u - .5 * iResolution.xy) / iResolution.y;
    for (float i; i++ < 4.;) p = abs(p * mat2(cos(iTime + vec4(0, 11, 33, 0)))) - .2, O += smoothstep(.1, 0., length(p));
    O.rg += textureProj(iChannel0, vec3(p, 2), 1.).ar + texelFetch(iChannel1, ivec2(u), 0).x * iChannelResolution[1].x;
}
