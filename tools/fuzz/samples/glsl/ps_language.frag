#version 430 core
#extension GL_OES_standard_derivatives : enable
#define SQUARE(x) ((x) * (x))
precision highp float;
struct Light { vec3 color; float reach[2]; mat2 turn; };
const Light LIGHTS[] = { { vec3(1), { 2, 3 }, mat2(1) }, Light(vec3(4, 5, 6), float[](7., 8.), mat2(1, 2, 3, 4)) };
layout(std140, row_major, binding = 1) uniform Scene { mat4x3 view; Light sun; bool lit; } scene;
layout(origin_upper_left) in vec4 gl_FragCoord;
uniform float gain = 2.0, weights[];
in Varyings { centroid vec2 uv; flat int kind; };
layout(location = 0, index = 0) out vec4 color;
int calls = 0;
bool tick() { return ++calls > 1; }
float[2] both(in float x, out int y);
float[2] both(in float x, out int y) { y = int(x) << 2u; return float[2](x, -x); }
void main() {
    mat3 m = mat3(scene.view) * inverse(mat3(gain));
    vec3 v = m * vec3(uv, weights[2]);
    v.xy *= scene.sun.turn;
    int n;
    for (int i = 0; i < LIGHTS.length(); i++) { if (scene.lit && tick() ^^ kind == 0xF) continue; v.stp += LIGHTS[i].color; }
    while (bool more = calls < 3) { calls += int(more); }
    do { v = mod(v, 2.0) + both(v.z, n)[1]; } while (scene.sun != LIGHTS[0] && tick());
    switch (kind) { case 1: discard; case 2: v = mix(v, -v, lessThan(v, vec3(0))); break; default: gl_FragDepth = 0.5; }
    color = tick() ? vec4(SQUARE(v), dFdy(uv.x)) : vec4(interpolateAtOffset(uv, vec2(0.25)), gl_FragCoord.xy) + float(1.0lf);
}
