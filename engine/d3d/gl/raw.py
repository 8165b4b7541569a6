"""The OpenGL functions that are called through ctypes, because moderngl cannot do their job."""

import ctypes
from collections.abc import Callable
from typing import Any

# Each function is written `Name(arguments)result`, in the letters of `_TYPES`.
_FUNCTIONS_BY_REASON = {
    "moderngl writes buffers with glBufferSubData, which waits for the GPU on macOS": (
        "BindBuffer(ee) BufferStorage(ezpe) MapBufferRange(ezze)p UnmapBuffer(e)"
    ),
    "it cannot unbind a buffer": "BindBufferBase(eee)",
    "it allocates one mip, in few formats, and never as the immutable storage that views need": (
        "TexStorage2D(eieii) TexStorage3D(eieiii) TexImage2DMultisample(eieiib) TexParameteri(eei)"
    ),
    "it cannot transfer lower mips, or compressed, packed, BGRA and stencil formats": (
        "TexSubImage2D(eiiiiieep) TexSubImage3D(eiiiiiiieep) GetTexImage(eieep) "
        "CompressedTexSubImage2D(eiiiiieip) CompressedTexSubImage3D(eiiiiiiieip) GetCompressedTexImage(eip)"
    ),
    "it has no texture views, cube arrays or buffer textures": (
        "GenTextures(ip) DeleteTextures(ip) TextureView(eeeeeeee) ActiveTexture(e) BindTexture(ee) "
        "BindImageTexture(eeibiee) GenerateMipmap(e) TexBuffer(eee)"
    ),
    "its samplers have no mirroring, border per axis or LOD bias": "SamplerParameterf(eef) GetIntegerv(ep)",
    "it cannot attach a mip, a layer, a cube face or stencil": (
        "FramebufferTexture2D(eeeei) FramebufferTextureLayer(eeeii) CheckFramebufferStatus(e)e"
    ),
    "it copies only whole framebuffers, and cannot flip or stretch them": (
        "BindFramebuffer(ee) BlitFramebuffer(iiiiiiiiee) CopyImageSubData(eeiiiieeiiiiiii)"
    ),
    "it cannot clear integer targets or stencil": "ClearBufferiv(eip) ClearBufferuiv(eip)",
    "it clears buffers on the CPU, and textures only as targets": "ClearBufferData(eeeep) ClearTexImage(eieep)",
    "it has no stencil test": "StencilFuncSeparate(eeie) StencilOpSeparate(eeee) StencilMask(e)",
    "it blends all targets alike": "Enablei(ee) BlendFuncSeparatei(eeeee) BlendEquationSeparatei(eee)",
    "it has no blend factor, sample mask, depth bias clamp or 0 to 1 clip depth": (
        "BlendColor(ffff) SampleMaski(ee) PolygonOffsetClamp(fff) ClipControl(ee)"
    ),
    "it cuts strips only at the 32-bit index": "PrimitiveRestartIndex(e)",
    "`VertexArray.bind` refuses normalised, packed and BGRA attributes": "VertexAttribPointer(eiebip)",
    "it ignores writes to shadow array, cube array and buffer sampler uniforms": "UseProgram(e) Uniform1iv(iip)",
    "it cannot link in the background": (
        "CreateProgram()e CreateShader(e)e ShaderSource(eipp) CompileShader(e) AttachShader(ee) DeleteShader(e) "
        "LinkProgram(e) GetProgramiv(eep) DeleteProgram(e)"
    ),
    "its queries block, have 32 bits and no timestamps, and cannot be released": (
        "GenQueries(ip) DeleteQueries(ip) BeginQuery(ee) EndQuery(e) QueryCounter(ee) GetQueryObjectui64v(eep)"
    ),
    "its labels and debug groups call glGetError, which waits for the driver's thread": (
        "ObjectLabel(eeip) PushDebugGroup(eeip) PopDebugGroup()"
    ),
    "it can finish but not flush": "Flush()",
}
_TYPES: dict[str, Any] = {
    "e": ctypes.c_uint,  # an enum, a name or a mask
    "i": ctypes.c_int,
    "b": ctypes.c_ubyte,
    "f": ctypes.c_float,
    "p": ctypes.c_void_p,
    "z": ctypes.c_ssize_t,
}
_SIGNATURES = dict(entry.split("(") for entries in _FUNCTIONS_BY_REASON.values() for entry in entries.split())


class RawFunctions:
    """One context's functions: `raw.Flush` is `glFlush`.

    A loader gives an address even for a function that the driver lacks, so ask `GlContext.supports` first.
    """

    def __init__(self, load: Callable[[str], int]) -> None:
        self._load = load

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in _SIGNATURES:
            raise AttributeError(name)
        arguments, result = _SIGNATURES[name].split(")")
        # PYFUNCTYPE keeps the GIL, as moderngl does: a loader thread that took it would hold it for 5 ms.
        prototype = ctypes.PYFUNCTYPE(_TYPES.get(result), *(_TYPES[code] for code in arguments))
        function = prototype(self._load(f"gl{name}"))
        setattr(self, name, function)
        return function
