import pytest


@pytest.mark.parametrize("characters", [500, 900, 4000])
def test_a_context_block_is_bounded(cli, demo_home, characters):
    out = cli("show", "PARCEL-1", "--format", "context", "--max-chars", characters).out
    assert len(out.rstrip()) <= characters and "PARCEL-1" in out
    assert ("left out" in out) == (characters < 4000)
