import subprocess
import sys

import pytest

from hncseg import extras
from hncseg.errors import HncsegError


def test_only_missing_modules_are_named_with_the_install_command():
    extras.require_extra("tables", "json")
    with pytest.raises(HncsegError, match=r"\(absent_module not found\).*pip install.*\[tables\]"):
        extras.require_extra("tables", "json", "absent_module")


def test_an_installed_copy_points_to_the_checkout(monkeypatch, tmp_path):
    monkeypatch.setattr(extras, "_CHECKOUT", tmp_path)
    with pytest.raises(HncsegError, match=r"in hncseg's checkout, run: .* install '\.\[edit\]'"):
        extras.require_extra("edit", "absent_module")


def test_help_works_without_the_tables_extra():
    code = "import sys; sys.modules['sklearn'] = None; import hncseg; help(hncseg)"
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "parametric_cut(" in shown.stdout
