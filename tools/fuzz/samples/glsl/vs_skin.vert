#version 300 es
uniform mat4 bones[8];
attribute vec3 position; layout(location = 2) in mat2x4 extra; in uvec4 joints;
struct Out { vec2 uv[2]; float fog; };
out Out result; varying lowp vec3 normal;
out gl_PerVertex { vec4 gl_Position; float gl_ClipDistance[2]; };
invariant gl_Position;
void main() {
    gl_Position = bones[joints.x % 8u] * vec4(position, 1) + extra[gl_InstanceID & 1];
    gl_ClipDistance[1] = float(gl_VertexID) / float(gl_MaxDrawBuffers);
    result = Out(vec2[](position.xy, vec2(0)), gl_DepthRange.far);
    normal = cross(position, transpose(outerProduct(position, position))[0]);
}
