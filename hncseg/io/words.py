"""The text that a cell stands for, however it is spelled."""

import re
import unicodedata

from hncseg.io.spreadsheet import FORMULA_STARTS

# Words this short are codes whose capitals may matter, as in the genotypes Aa and aa.
CODE_LETTERS = 2


def tidy(cell: str) -> str:
    """Return a cell without padding and with one spelling of accents."""
    return unicodedata.normalize("NFC", cell.strip())


def unescaped(cell: str) -> str:
    """Drop the apostrophe that keeps a spreadsheet from running a cell."""
    return cell[1:] if cell[:1] == "'" and cell[1:].startswith(FORMULA_STARTS) else cell


def folded(word: str) -> str:
    """Drop the capitals and the full stop that people add to a word at will."""
    return unicodedata.normalize("NFKC", word).casefold().rstrip(".")


def word_key(word: str) -> str:
    """Return what the spellings of a word share: 1 for +1 and 1.0, and yes for Yes and YES."""
    word = unescaped(word)
    if whole := re.fullmatch(r"\+?(-?\d+)(?:[.,]0{1,2})?", word.replace("−", "-")):
        return whole[1]
    return folded(word) if len(word) > CODE_LETTERS else word
