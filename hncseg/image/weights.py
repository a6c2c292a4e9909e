"""The weights that combine cues. The scripts in scripts/fit write them to weights.json."""

import json
from functools import cache
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_suffix(".json")


def fitted(name: str) -> Any:
    """Return one model's weights."""
    return _all_weights()[name]


@cache
def _all_weights() -> dict[str, Any]:
    return json.loads(PATH.read_bytes())
