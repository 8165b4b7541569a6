"""When the renderer's copies of assets are freed."""

from unittest.mock import Mock

import pytest

from engine import Asset
from engine.render.gpu.ownership import GpuCache


@pytest.mark.parametrize("change", [lambda asset: asset.key.set("new"), Asset.release], ids=["reloaded", "released"])
def test_a_copy_goes_when_its_asset_changes_after_quiet_frames(change):
    cache, asset = GpuCache(), Asset.of("old")
    copy = cache.of_asset(asset, "kind", Mock)
    for _ in range(2):
        cache.sweep()
    copy.release.assert_not_called()

    change(asset)
    cache.sweep()
    copy.release.assert_called_once()


def test_a_copy_that_is_made_of_a_released_asset_goes_at_the_next_sweep():
    cache, asset, source = GpuCache(), Asset.of("old"), Mock()
    asset.release()
    cache.sweep()
    copy = cache.of_object(source, [asset], Mock)
    cache.sweep()
    copy.release.assert_called_once()
