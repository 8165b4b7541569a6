"""Takes an exporter's unit out of a skeleton, so that whatever a game attaches to a joint is in metres.

A rig in centimetres comes under a node that scales it by 0.01. Moving that scale down into the translations, the
inverse bind matrices and the meshes' nodes changes nothing that is drawn.
"""

from dataclasses import replace

import numpy as np

from engine.content.model import Channel, Clip, Model, Node, Skin

_TOLERANCE = 1e-3


def without_rig_scale(model: Model) -> Model:
    units = [1.0] * (len(model.nodes) + 1)  # the scale that each node gives up; the last is a root's parent's
    for number, node in enumerate(model.nodes):
        units[number] = 1.0 if node.mesh is not None else units[node.parent] * _uniform_scale(node)
    is_scaled = any(units[joint] != 1 for skin in model.skins for joint in skin.joints.tolist())
    if not is_scaled or not all(1e-12 < unit < 1e12 for unit in units):
        return model
    factors = [
        {"translation": units[node.parent], "scale": units[node.parent] / units[number]}
        for number, node in enumerate(model.nodes)
    ]

    def scaled_node(node: Node, by: dict[str, float]) -> Node:
        (x, y, z), (u, v, w) = ([part * by[path] for part in getattr(node, path)] for path in ("translation", "scale"))
        return replace(node, translation=(x, y, z), scale=(u, v, w))

    def scaled_skin(skin: Skin) -> Skin:
        binds = skin.inverse_binds.copy()
        binds[:, :3] *= np.array(units, np.float32)[skin.joints, None, None]
        return replace(skin, inverse_binds=binds)

    def scaled_channel(channel: Channel) -> Channel:
        factor = factors[channel.node].get(channel.path, 1)
        return channel if factor == 1 else replace(channel, values=channel.values * np.float32(factor))

    def scaled_clip(clip: Clip) -> Clip:
        return replace(clip, channels=tuple(map(scaled_channel, clip.channels)))

    nodes, skins = tuple(map(scaled_node, model.nodes, factors)), tuple(map(scaled_skin, model.skins))
    return replace(model, nodes=nodes, skins=skins, clips=tuple(map(scaled_clip, model.clips)))


def _uniform_scale(node: Node) -> float:
    """1 for a scale that differs between the axes, mirrors, hides the node, or is 1 but for rounding."""
    least, most = min(node.scale), max(node.scale)
    return most if 1e-6 < most < 1e6 and least > most * (1 - _TOLERANCE) and abs(most - 1) > _TOLERANCE else 1.0
