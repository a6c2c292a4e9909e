"""Tell the user which optional extra a feature needs, and how to install it."""

import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

from hncseg.errors import HncsegError

_CHECKOUT = Path(__file__).parents[1]


class MissingExtraError(HncsegError, ImportError):
    """An optional dependency is not installed."""


def require_extra(extra: str, *modules: str) -> None:
    """Stop with the command that installs `extra`, unless all its top-level `modules` are found.

    Nothing is imported, so the check is free.
    """
    missing = [module for module in modules if find_spec(module) is None]
    if not missing:
        return
    if (_CHECKOUT / "pyproject.toml").is_file():
        where, target = "", ["--editable", f"{_CHECKOUT}[{extra}]"]
    else:
        where, target = "in hncseg's checkout, ", [f".[{extra}]"]
    install = shlex.join([sys.executable, "-m", "pip", "install", *target])
    raise MissingExtraError(
        f"this needs the '{extra}' extra ({', '.join(missing)} not found); {where}run: {install}"
    )
