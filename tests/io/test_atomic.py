import os
import time

import pytest

from hncseg.io.atomic import PARTIAL, remove_partials, staged
from tests.pictures import tree


def test_a_staged_file_goes_unless_it_is_renamed(tmp_path):
    with staged(tmp_path, b"kept") as partial:
        partial.replace(tmp_path / "a")
    with pytest.raises(KeyboardInterrupt), staged(tmp_path, b"dropped"):
        raise KeyboardInterrupt
    assert tree(tmp_path) == {"a": b"kept"}


def test_only_old_partial_files_are_removed(tmp_path):
    for name in (PARTIAL.format("old"), PARTIAL.format("new"), "mine.part"):
        (tmp_path / name).touch()
        if "new" not in name:
            os.utime(tmp_path / name, (0, 0))
    remove_partials(tmp_path, older_than=time.time() - 60)
    assert set(tree(tmp_path)) == {PARTIAL.format("new"), "mine.part"}
