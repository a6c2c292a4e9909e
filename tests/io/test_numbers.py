import pytest

from hncseg.io.numbers import is_number, parse_numbers


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("-1.5e3", ".", -1500),
        ("−1,5", ",", -1.5),
        ("1,234,567.5", ".", 1234567.5),
        ("1.234,5", ",", 1234.5),
        ("1\u202f234,5", ",", 1234.5),
        ("1'234.5", ".", 1234.5),
        ("-$1,200", ".", -1200),
        ("12,5 %", ",", 12.5),
        ("(3.5)", ".", -3.5),
        ("3.5-", ".", -3.5),
    ],
)
def test_typed_numbers(cell, mark, value):
    assert parse_numbers([cell, "7"], mark).tolist() == [value, 7]


@pytest.mark.parametrize("cell", ["0,123", "1234,567", "1,23", "1,2345"])
def test_a_comma_that_groups_no_thousands_is_only_a_decimal_mark(cell):
    assert parse_numbers([cell], ".") is None
    assert parse_numbers([cell], ",") == float(cell.replace(",", "."))


@pytest.mark.parametrize("cell", ["", "inf", "1_2", "1.2.3", "2024-01-02", "12 kg", "1\n2"])
def test_other_cells_are_no_numbers(cell):
    assert not is_number(cell)
