"""Named states, after DirectXTK's `CommonStates`."""

from __future__ import annotations

from typing import Any, overload

from engine.d3d.descriptors import BlendDesc, DepthStencilDesc, RasterizerDesc, SamplerDesc
from engine.d3d.enums import Address, Blend, Comparison, Cull, Fill, Filter
from engine.d3d.objects import BlendState, DepthStencilState, ParentDevice, RasterizerState, SamplerState, StateObject

StateDesc = BlendDesc | DepthStencilDesc | RasterizerDesc | SamplerDesc

_STATE_TYPES: dict[type[StateDesc], type[StateObject[Any]]] = {
    BlendDesc: BlendState,
    DepthStencilDesc: DepthStencilState,
    RasterizerDesc: RasterizerState,
    SamplerDesc: SamplerState,
}


def _sampler(filtering: Filter, address: Address, anisotropy: int = 1) -> SamplerDesc:
    return SamplerDesc(filtering, address, address, address, max_anisotropy=anisotropy)


class CommonStates:
    """`device.states`. They are shared and belong to the device: nobody releases them, and they are never leaks."""

    def __init__(self, device: ParentDevice) -> None:
        self._device = device
        self._shared: dict[StateDesc, StateObject[Any]] = {}

        self.opaque: BlendState = self.get(BlendDesc())
        self.alpha_blend: BlendState = self.get(BlendDesc.of(Blend.ONE, Blend.INV_SRC_ALPHA))
        """For colours that are premultiplied by their alpha."""
        self.additive: BlendState = self.get(BlendDesc.of(Blend.SRC_ALPHA, Blend.ONE))
        self.non_premultiplied: BlendState = self.get(BlendDesc.of(Blend.SRC_ALPHA, Blend.INV_SRC_ALPHA))

        self.depth_none: DepthStencilState = self.get(DepthStencilDesc(depth_enable=False, depth_write=False))
        self.depth_default: DepthStencilState = self.get(DepthStencilDesc(depth_func=Comparison.LESS_EQUAL))
        self.depth_read: DepthStencilState = self.get(
            DepthStencilDesc(depth_write=False, depth_func=Comparison.LESS_EQUAL)
        )
        self.depth_reverse_z: DepthStencilState = self.get(DepthStencilDesc(depth_func=Comparison.GREATER_EQUAL))
        self.depth_read_reverse_z: DepthStencilState = self.get(
            DepthStencilDesc(depth_write=False, depth_func=Comparison.GREATER_EQUAL)
        )

        self.cull_none: RasterizerState = self.get(RasterizerDesc(cull_mode=Cull.NONE))
        self.cull_clockwise: RasterizerState = self.get(RasterizerDesc(cull_mode=Cull.FRONT))
        self.cull_counter_clockwise: RasterizerState = self.get(RasterizerDesc(cull_mode=Cull.BACK))
        self.wireframe: RasterizerState = self.get(RasterizerDesc(Fill.WIREFRAME, Cull.NONE))

        self.point_wrap: SamplerState = self.get(_sampler(Filter.MIN_MAG_MIP_POINT, Address.WRAP))
        self.point_clamp: SamplerState = self.get(_sampler(Filter.MIN_MAG_MIP_POINT, Address.CLAMP))
        self.linear_wrap: SamplerState = self.get(_sampler(Filter.MIN_MAG_MIP_LINEAR, Address.WRAP))
        self.linear_clamp: SamplerState = self.get(_sampler(Filter.MIN_MAG_MIP_LINEAR, Address.CLAMP))
        self.anisotropic_wrap: SamplerState = self.get(_sampler(Filter.ANISOTROPIC, Address.WRAP, 16))
        self.anisotropic_clamp: SamplerState = self.get(_sampler(Filter.ANISOTROPIC, Address.CLAMP, 16))
        self.shadow: SamplerState = self.get(
            SamplerDesc(Filter.MIN_MAG_LINEAR_MIP_POINT, comparison_func=Comparison.LESS_EQUAL)
        )
        """Compares and filters, for `SampleCmp` on a shadow map."""

    @overload
    def get(self, desc: BlendDesc) -> BlendState: ...
    @overload
    def get(self, desc: DepthStencilDesc) -> DepthStencilState: ...
    @overload
    def get(self, desc: RasterizerDesc) -> RasterizerState: ...
    @overload
    def get(self, desc: SamplerDesc) -> SamplerState: ...
    def get(self, desc: StateDesc) -> StateObject[Any]:
        """The shared state for any descriptor."""
        if desc not in self._shared:
            state = self._shared[desc] = self._device.create_state(_STATE_TYPES[type(desc)], desc, counted=False)
            vars(state)["release"] = lambda: None  # one holder must not take it from the others
        return self._shared[desc]
