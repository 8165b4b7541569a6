"""The OpenGL calls that moderngl lacks, or makes in a way that blocks, through ctypes."""

import ctypes
from collections.abc import Callable
from typing import Any

_TYPES: dict[str, Any] = {
    "e": ctypes.c_uint,  # an enum, a name or a mask
    "i": ctypes.c_int,
    "b": ctypes.c_ubyte,
    "f": ctypes.c_float,
    "d": ctypes.c_double,
    "p": ctypes.c_void_p,
    "z": ctypes.c_ssize_t,
    "s": ctypes.c_char_p,
}

# Arguments, and after a colon the result. The calls that a frame makes often declare none, which is thrice as fast;
# they must be given plain integers and ctypes pointers.
_SIGNATURES = {
    "ActiveTexture": "",
    "AttachShader": "ee",
    "BeginQuery": "ee",
    "BindBuffer": "",
    "BindBufferBase": "eee",
    "BindFramebuffer": "",
    "BindImageTexture": "eeibiee",
    "BindSampler": "",
    "BindTexture": "",
    "BindVertexArray": "",
    "BlendColor": "ffff",
    "BlendEquationSeparate": "ee",
    "BlendEquationSeparatei": "",
    "BlendFuncSeparate": "eeee",
    "BlendFuncSeparatei": "",
    "BlitFramebuffer": "iiiiiiiiee",
    "CheckFramebufferStatus": "e:e",
    "ClearBufferfv": "eip",
    "ClearBufferiv": "eip",
    "ClearBufferuiv": "eip",
    "ClipControl": "ee",
    "ColorMask": "bbbb",
    "ColorMaski": "ebbbb",
    "CompileShader": "e",
    "CompressedTexImage2D": "eieiiiip",
    "CompressedTexImage3D": "eieiiiiip",
    "CompressedTexSubImage2D": "eiiiiieip",
    "CompressedTexSubImage3D": "eiiiiiiieip",
    "CopyImageSubData": "eeiiiieeiiiiiii",
    "CreateProgram": ":e",
    "CreateShader": "e:e",
    "CullFace": "",
    "DeleteFramebuffers": "ip",
    "DeleteProgram": "e",
    "DeleteQueries": "ip",
    "DeleteSamplers": "ip",
    "DeleteShader": "e",
    "DeleteTextures": "ip",
    "DeleteVertexArrays": "ip",
    "DepthFunc": "",
    "DepthMask": "b",
    "DepthRange": "dd",
    "Disable": "",
    "Disablei": "",
    "DispatchCompute": "eee",
    "DrawBuffers": "ip",
    "DrawArraysInstanced": "",
    "DrawArraysInstancedBaseInstance": "",
    "DrawElements": "",
    "DrawElementsInstancedBaseVertex": "",
    "DrawElementsInstancedBaseVertexBaseInstance": "",
    "Enable": "",
    "EnableVertexAttribArray": "e",
    "Enablei": "",
    "EndQuery": "e",
    "Flush": "",
    "FramebufferTexture2D": "eeeei",
    "FramebufferTextureLayer": "eeeii",
    "FrontFace": "e",
    "GenFramebuffers": "ip",
    "GenQueries": "ip",
    "GenSamplers": "ip",
    "GenTextures": "ip",
    "GenVertexArrays": "ip",
    "GenerateMipmap": "e",
    "GetCompressedTexImage": "eip",
    "GetError": ":e",
    "GetIntegerv": "ep",
    "GetProgramInfoLog": "eipp",
    "GetProgramiv": "eep",
    "GetQueryObjectui64v": "eep",
    "GetShaderInfoLog": "eipp",
    "GetShaderiv": "eep",
    "GetString": "e:s",
    "GetTexImage": "eieep",
    "GetUniformBlockIndex": "es:e",
    "GetUniformLocation": "es:i",
    "LinkProgram": "e",
    "MapBufferRange": "ezze:p",
    "MemoryBarrier": "e",
    "PixelStorei": "ei",
    "PolygonMode": "ee",
    "PolygonOffset": "ff",
    "PolygonOffsetClamp": "fff",
    "PrimitiveRestartIndex": "e",
    "ProvokingVertex": "e",
    "QueryCounter": "ee",
    "ReadBuffer": "e",
    "SampleMaski": "ee",
    "SamplerParameterf": "eef",
    "SamplerParameterfv": "eep",
    "SamplerParameteri": "eei",
    "Scissor": "iiii",
    "ShaderSource": "eipp",
    "StencilFuncSeparate": "eeie",
    "StencilMask": "e",
    "StencilOpSeparate": "eeee",
    "TexImage2D": "eiiiiieep",
    "TexImage2DMultisample": "eieiib",
    "TexImage3D": "eiiiiiieep",
    "TexParameteri": "eei",
    "TexStorage2D": "eieii",
    "TexStorage3D": "eieiii",
    "TexSubImage2D": "eiiiiieep",
    "TexSubImage3D": "eiiiiiiieep",
    "TextureView": "eeeeeeee",
    "Uniform1i": "ii",
    "UniformBlockBinding": "eee",
    "UnmapBuffer": "",
    "UseProgram": "",
    "VertexAttribDivisor": "ee",
    "VertexAttribIPointer": "",
    "VertexAttribPointer": "",
    "Viewport": "",
}


class Api:
    """One context's functions: `gl.Enable` is `glEnable`. Each is looked up when it is first called.

    A loader gives an address even for a function that the driver lacks, so ask `has` first.
    """

    def __init__(self, load: Callable[[str], int], version: int, extensions: set[str]) -> None:
        self._load = load
        self._extensions = extensions
        self.version = version

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _SIGNATURES:
            raise AttributeError(name)
        arguments, _, result = _SIGNATURES[name].partition(":")
        # Not WINFUNCTYPE, which refuses arguments that were not declared. 64-bit Windows has one convention anyway.
        # The frequent calls keep the GIL, as moderngl's do: a loading thread would hold it for 5 ms at each chance.
        kind = ctypes.CFUNCTYPE if _SIGNATURES[name] else ctypes.PYFUNCTYPE
        prototype = kind(_TYPES.get(result), *(_TYPES[code] for code in arguments))
        function = prototype(self._load(f"gl{name}"))
        setattr(self, name, function)
        return function

    def has(self, version: int | None, *extensions: str) -> bool:
        """Whether the context has a feature that is core from `version` on, or comes with one of `extensions`."""
        core = version is not None and self.version >= version
        return core or any(f"GL_{name}" in self._extensions for name in extensions)

    def integer(self, name: int) -> int:
        value = ctypes.c_int()
        self.GetIntegerv(name, ctypes.byref(value))
        return value.value

    def switch(self, capability: int, on: object) -> None:
        (self.Enable if on else self.Disable)(capability)

    def new(self, kind: str) -> int:
        """Make a name among "Textures", "Samplers", "Framebuffers", "VertexArrays" or "Queries"."""
        name = ctypes.c_uint()
        getattr(self, f"Gen{kind}")(1, ctypes.byref(name))
        return name.value

    def delete(self, kind: str, name: int) -> None:
        getattr(self, f"Delete{kind}")(1, ctypes.byref(ctypes.c_uint(name)))
