"""The size of a pixel, and the units of length that files give it in."""

import re
import unicodedata
from dataclasses import dataclass

SCREEN_DPI = (72, 96)
METRES = {
    "km": 1e3,
    "m": 1.0,
    "dm": 1e-1,
    "cm": 1e-2,
    "mm": 1e-3,
    "um": 1e-6,
    "nm": 1e-9,
    "Å": 1e-10,
    "pm": 1e-12,
    "inch": 0.0254,
    "ft": 0.3048,
}
PREFIXES = {"kilo": "k", "": "", "centi": "c", "milli": "m", "micro": "u", "nano": "n", "pico": "p"}
# By the spelling in lower case and without a plural's s.
SPELLINGS = {
    **{name + end: f"{symbol}m" for name, symbol in PREFIXES.items() for end in ("meter", "metre")},
    **dict.fromkeys(("micron", "μm"), "um"),
    **dict.fromkeys(("å", "angstrom", "ångström"), "Å"),
    **dict.fromkeys(("in", "inche"), "inch"),
    **dict.fromkeys(("pixel", "px"), ""),
}


@dataclass(frozen=True)
class PixelSize:
    """The width, height and depth of a pixel in `unit`, which is "" if the file names none."""

    x: float
    y: float
    z: float | None = None
    unit: str = ""

    @property
    def is_measured(self) -> bool:
        """Tell a real size from none, and from what programs write when they know none."""
        inches = self.x * METRES.get(self.unit, 0) / METRES["inch"]
        is_screen = not self.z and any(abs(inches * dpi - 1) <= 1e-3 for dpi in SCREEN_DPI)
        return bool(self.unit) and not is_screen


def unit_name(spelling: str) -> str:
    """Return a unit as `METRES` has it or, if it is not there, as the file does."""
    # ImageJ escapes what is not ASCII, and Unicode has two each of µ and Å.
    text = re.sub(r"\\u([0-9A-Fa-f]{4})", lambda code: chr(int(code[1], 16)), spelling)
    text = unicodedata.normalize("NFKC", text).strip()
    return SPELLINGS.get(text.lower().removesuffix("s"), text)


def convert(length: float, unit: str, to: str) -> float | None:
    """Return a length in another unit; None if the two cannot be compared."""
    if unit == to:
        return length
    if unit not in METRES or to not in METRES:
        return None
    return float(f"{length * METRES[unit] / METRES[to]:.12g}")  # so that 250 nm is just 0.25 µm
