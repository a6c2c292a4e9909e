import errno
import os
import time

import pytest

from hncseg.errors import HncsegError
from hncseg.io.atomic import PARTIAL, atomic_write, remove_partials, write_bytes
from tests.pictures import tree


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    write_bytes(tmp_path / "new" / "a.png", b"old")
    with (
        pytest.raises(HncsegError, match=r"cannot write .*a\.png: No space left"),
        atomic_write(tmp_path / "new" / "a.png") as file,
    ):
        file.write(b"half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert tree(tmp_path) == {"new/a.png": b"old"}


def test_a_link_is_replaced_and_its_target_kept(tmp_path):
    (tmp_path / "target").write_bytes(b"kept")
    (tmp_path / "link").symlink_to("target")
    write_bytes(tmp_path / "link", b"new")
    assert tree(tmp_path) == {"link": b"new", "target": b"kept"}


def test_only_old_partial_files_are_removed(tmp_path):
    for name in (PARTIAL.format("old"), PARTIAL.format("new"), "mine.part"):
        (tmp_path / name).touch()
        if "new" not in name:
            os.utime(tmp_path / name, (0, 0))
    remove_partials(tmp_path, older_than=time.time() - 60)
    assert set(tree(tmp_path)) == {PARTIAL.format("new"), "mine.part"}
