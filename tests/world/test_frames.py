"""World-space reads and writes through chains of turned, scaled and mirrored parents, against the world matrices."""

import numpy as np
import pytest
from pyglm import glm

from engine.world.hierarchy import Hierarchy, quaternion


def turns(random, count):
    parts = random.normal(size=(count, 4))
    return (parts / np.linalg.norm(parts, axis=1, keepdims=True)).astype(np.float32)


def matrices_of(rotations):
    return np.array([glm.mat3_cast(quaternion(each.tolist())) for each in rotations])


@pytest.fixture(params=range(4))
def random(request):
    return np.random.default_rng(request.param)


@pytest.fixture
def tree(random):
    hierarchy = Hierarchy()
    rows = hierarchy.add_many(30)
    hierarchy.attach(rows, np.array([random.integers(-1, row) for row in rows]))
    hierarchy.positions[rows], hierarchy.rotations[rows] = random.normal(size=(30, 3)), turns(random, 30)
    hierarchy.scales[rows] = random.uniform(0.7, 1.4, (30, 1)) * random.choice((-1, 1), (30, 3))
    hierarchy.touch(rows)
    return hierarchy, random.permutation(rows)


def test_a_matrix_is_its_pose_and_a_stretch_along_its_own_axes(tree):
    hierarchy, rows = tree
    stretches = hierarchy.stretches(rows, poses := hierarchy.poses(rows))
    np.testing.assert_allclose(matrices_of(poses[:, 3:]) @ stretches, hierarchy.matrices[rows, :, :3], atol=1e-4)
    np.testing.assert_allclose(stretches * (1 - np.eye(3)), 0, atol=1e-4)


def test_poses_read_back_whatever_the_order_of_parents_and_children(tree, random):
    hierarchy, rows = tree
    poses = np.hstack([random.normal(size=(30, 3)), turns(random, 30)]).astype(np.float32)
    hierarchy.set_poses(rows, poses)
    np.testing.assert_allclose(hierarchy.poses(rows), poses, atol=1e-4)


def test_a_twist_in_the_parents_space_is_the_same_in_the_world(tree, random):
    hierarchy, rows = tree
    twists = random.normal(size=(30, 6)).astype(np.float32)
    hierarchy.to_parent_space(rows, local := twists.copy())
    parents = hierarchy.parents[rows]
    frames = np.where(parents[:, None, None] < 0, np.eye(3), hierarchy.matrices[parents, :, :3])
    np.testing.assert_allclose((frames @ local[:, :3, None])[..., 0], twists[:, :3], atol=1e-4)
    for_axes = frames / np.cbrt(np.linalg.det(frames))[:, None, None]  # a mirror reverses an axis
    np.testing.assert_allclose((for_axes @ local[:, 3:, None])[..., 0], twists[:, 3:], atol=1e-4)


def test_under_a_parent_of_no_size_a_row_stays():
    hierarchy = Hierarchy()
    parent, child = hierarchy.add(), hierarchy.add()
    hierarchy.attach(child, parent)
    hierarchy.scales[parent], hierarchy.positions[child] = 0, (1, 2, 3)
    hierarchy.set_world_position(child, glm.vec3(5))
    hierarchy.to_parent_space(np.array([child]), twists := np.ones((1, 6), np.float32))
    assert (hierarchy.positions[child].tolist(), twists[0, :3].tolist()) == ([1, 2, 3], [0, 0, 0])
