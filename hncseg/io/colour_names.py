"""Colours as people type them. This module loads no NumPy, as options are checked first."""

from hncseg.errors import OptionError


def parse_colour(text: str) -> tuple[int, ...]:
    """Return the red, green and blue of a CSS colour name or of #rrggbb."""
    from PIL import ImageColor

    try:
        return ImageColor.getrgb(text)[:3]
    except ValueError:
        raise OptionError(
            f"{text!r} is not a colour: give a name such as red, or #rrggbb"
        ) from None
