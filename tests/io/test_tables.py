import csv
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hncseg import InputError
from hncseg.io import tables
from hncseg.io.cells import Cells
from hncseg.io.columns import Features
from hncseg.io.tables import read_table
from hncseg.options import TableFormat

CLEAN = "mass,site,kind\n1.5,Köln,-1\n,Oslo,1\n1200.25,Oslo,\n-4,Köln,1\n"


def read(content, label="kind", **options):
    form = TableFormat(**options)
    content = content.encode() if isinstance(content, str) else content
    return Cells(read_table(content, "t.csv", form, label), form)


def meaning(content, label="kind", **options):
    cells = read(content, label, **options)
    position = cells.table.position("kind")
    frame = Features(cells, position).frame(cells)
    return frame.fillna(-999).to_numpy().tolist(), cells.labels(position).codes.tolist()


def numbered(header, cells):
    """A table of a column of `cells` beside a measurement."""
    return f"{header},mass\n" + "".join(f"{cell},{n % 3}.5\n" for n, cell in enumerate(cells))


@pytest.mark.parametrize("label", ["kind", None])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200.25", '"1,200.25"'),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace("\n", "\n\n,,\n"),
        CLEAN.replace("\n,Oslo,1", "\nNA,OSLO,1.0").replace("Oslo,\n", "Oslo,NaN\n"),
        CLEAN.replace("Köln", "Ko\u0308ln", 1),
        CLEAN.replace("\n-4", "\nmass,site,kind\n-4"),
        CLEAN + "Total,,\n",
        "Field survey\nby the lab,,\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
    ],
)
def test_a_table_means_the_same_however_it_was_saved(content, label):
    rows = [[1.5, ascii("köln")], [-999, "'oslo'"], [1200.25, "'oslo'"], [-4, ascii("köln")]]
    assert meaning(content, label) == (rows, [0, 1, -1, 1])


@pytest.mark.parametrize(
    ("content", "cause", "cure"),
    [
        ("a;kind\n1,234;x\n987;y\n", r"line 2.*'1,234'.*--decimal", {"decimal": ","}),
        ("a,kind\n" + "1,x\n2,y\n" * 5 + "n.d.,x\n", r"line 12.*'n.d.'", {"missing": ("n.d.",)}),
        ("a,kind\n" + "1,x\n2,y\n" * 5 + "inf,x\n", r"line 12.*--text", {"text": ("a",)}),
        ('"Title\na,kind\n1,x\n2,y\n', "line 1.*quotation", {"skip_rows": 1}),
    ],
)
def test_a_doubt_names_its_line_and_an_option_settles_it(content, cause, cure):
    with pytest.raises(InputError, match=cause):
        meaning(content)
    assert meaning(content, **cure)[1][:2] == [0, 1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,kind\n", "no rows"),
        ("a,b,kind\n1,2,x\n1,5,2,y\n", "line 3 has 4 cells"),
        ("a,b,kind\n1,2,x\n1\n", "line 3 has 1 cells"),
        ("a,kind,kind\n1,x,y\n", "2 columns are named"),
        ("a,b\n1,x\n", "no column 'kind', only 'a', 'b'"),
        ("1.5,2,x\n3,4,y\n", "--no-header"),
        ("a,kind\n1,x\n1,y\n", "none varies"),
        (b"PK\x03\x04...", "workbook"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        (gzip.compress(CLEAN.encode())[:-9], "ended before"),
    ],
)
def test_a_faulty_table_names_its_cause(content, cause):
    with pytest.raises(InputError, match=f"^t.csv: .*{cause}"):
        meaning(content)


@pytest.mark.parametrize(
    ("content", "row"),
    [
        ("x;y\n" + "1,5 kg;2,5 sq ft\n3,5 kg;1 sq ft\n" * 3, [1.5, 2.5]),
        ("x\ty\n" + "a, b, c\t1 year\nd, e, f\t2 years\n" * 3, ["'a, b, c'", 1]),
        ("x\n" + "".join(f"{n}0 mg\n" for n in range(1, 7)) + "placebo\n", ["'10 mg'"]),
        ("x\n" + "01/02/2024\n01/03/2024\n" * 3, ["'01/02/2024'"]),
    ],
)
def test_units_commas_and_doubtful_dates_inside_cells(content, row):
    cells = read(content, None)
    assert Features(cells).frame(cells).iloc[0].tolist() == row


def test_a_code_for_a_gap_matches_with_any_decimals():
    assert np.isnan(read("x\n-9999.00\n1.5\n", None, missing=("-9999",)).numbers(0)[0])


def test_the_limit_counts_unpacked_bytes(monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="over the limit"):
        read(gzip.compress(CLEAN.encode() * 100))


def test_without_a_header_columns_are_numbered():
    cells = read("1.5,x\n3,y\n", "2", header=False)
    assert cells.labels(cells.table.position("2")).classes == ["x", "y"]


@pytest.mark.parametrize(
    ("header", "cells", "is_identifier"),
    [
        ("n", range(5, 25), True),
        ("sample", [f"S{n}" for n in range(20)], True),
        ("PatientID", [n * n for n in range(20)], True),
        ("", range(0, 40, 2), True),
        ("income", [n * n for n in range(20)], False),
        ("acid", [n * n for n in range(20)], False),
        ("site_id", [n % 3 for n in range(20)], False),
    ],
)
def test_identifiers_are_left_out_unless_chosen(header, cells, is_identifier):
    content = numbered(header, cells)
    assert Features(read(content, None)).identifiers == [header] * is_identifier
    chosen = read(content, None, use=(header,))
    assert Features(chosen).frame(chosen).shape == (20, 1)


def test_among_words_only_an_empty_cell_or_a_query_is_unlabelled():
    classes, codes = read("a,kind\n1,NA\n2,EU\n3,\n4,?\n5\n6,None\n").labels(1)
    assert (classes, codes.tolist()) == (["EU", "NA", "None"], [1, 0, -1, -1, -1, 2])


def test_another_table_is_matched_by_name_in_its_own_format():
    features = Features(read(CLEAN), 2)
    frame = features.frame(read("SITE;extra;mass\nOslo;x;2,5\nOslo;y;\n"))
    np.testing.assert_equal(frame[0].to_numpy(), [2.5, np.nan])
    with pytest.raises(InputError, match="lacks 'mass'"):
        features.frame(read("site,b\nOslo,1\n"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_only_filled_cells_change(encoding):
    typed = 'Größe\r\n\r\nid,kind,"note"\r\n007,{}, "a,""b""\nc"\r\n1.50,é,5" \r\n=1+1,{},x'
    table = read(typed.format("", " ").encode(encoding)).table
    label = table.columns[1].values[1]
    filled = table.encode({"kind": {0: label, 2: "a,b"}})
    assert filled == typed.format("é", '"a,b"').encode(encoding)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.text('a,;\t"\n', max_size=4), min_size=2, max_size=2), min_size=1),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_an_added_column_reads_back_beside_the_same_cells(rows, delimiter, quoting):
    rows = [["a", "b", "kind"], *([*row, "x"] for row in rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    written = read(text.getvalue()).table.encode({"new": {0: '"y";'}}).decode()
    added = ["new", '"y";', *[""] * (len(rows) - 2)]
    expected = [[*row, cell] for row, cell in zip(rows, added, strict=True)]
    assert list(csv.reader(io.StringIO(written, newline=""), delimiter=delimiter)) == expected
