#version 450
layout(set = 0, binding = 1) uniform texture2D maps[2];
layout(set = 0, binding = 2) uniform sampler smooth_;
layout(binding = 3) uniform sampler2DArrayShadow shadows;
layout(push_constant) uniform Push { layout(offset = 16) ivec2 at; } push;
layout(constant_id = 0) const int TAPS = 2;
layout(input_attachment_index = 0) uniform subpassInput before;
uniform samplerCube sky; uniform isampler2DMS ids; uniform sampler2DRect rect; uniform samplerBuffer table;
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 color;
vec4 read(texture2D map) { return textureLodOffset(sampler2D(map, smooth_), p.xy, 1, ivec2(1, -1)); }
void main() {
    color = subpassLoad(before) + textureGrad(sky, p.xyz, p.yzw, p.zwx) + texture2DRect(rect, p.xy) + texelFetch(table, 1);
    [[unroll]] for (int i = 0; i < TAPS; i++) color += read(maps[i]) * texture(shadows, p) + texelFetch(ids, push.at, i);
    color += textureGather(shadows, p.xyz, 0.5) + textureSize(sky, 0).xyxy + textureQueryLod(sky, p.xyz).x;
}
