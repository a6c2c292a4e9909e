import random

import pytest

from hncseg import jit

DAMAGES = {
    "empty": lambda content: b"",
    "cut short": lambda content: content[: len(content) // 2],
    "garbage": lambda content: random.Random(0).randbytes(len(content)),
    "a hole": lambda content: content[:200] + bytes(100) + content[300:],
}


def triple(x):
    return 3 * x


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(jit, "_cache_folder", lambda _: str(tmp_path))
    return tmp_path


def compilations():
    """Run the kernel as a new process would, and count how often it had to be compiled."""
    compiled = jit.kernel(triple)
    assert compiled(14) == 42
    return compiled.stats.cache_misses.total()


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"], ids=["index", "data"])
def test_a_damaged_cache_is_compiled_again_and_mended(cache, pattern, damage):
    compilations()
    [file] = cache.rglob(pattern)
    file.write_bytes(DAMAGES[damage](file.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"], ids=["index", "data"])
def test_a_cache_that_cannot_be_mended_is_done_without(cache, pattern):
    compilations()
    [file] = cache.rglob(pattern)
    file.unlink()
    file.mkdir()
    assert [compilations(), compilations()] == [1, 1]
