import gzip
import io
import re

import networkx as nx
import numpy as np
import pytest
from scipy import sparse
from scipy.io import mmwrite

from hncseg import InputError
from hncseg.io.graphs import limits
from hncseg.io.graphs.node_weights import read_node_weights
from hncseg.io.graphs.read import read_graph
from hncseg.options import TableFormat

PLAIN = "source,target,weight\nann,bob,1.5\nbob,zoë,2\nzoë,ann,0.25\nzoë,dan,4\n"
EDGES = {("ann", "bob"): 1.5, ("bob", "zoë"): 2, ("ann", "zoë"): 0.25, ("dan", "zoë"): 4}
BODY = PLAIN.partition("\n")[2]
MATRIX = np.array([[0, 1.5, 0, 2], [1.5, 0, 3, 0], [0, 3, 0, 0.25], [2, 0, 0.25, 0]])
MARKET = "%%MatrixMarket matrix coordinate real general\n% a comment\n"


def read(text, undirected=False, **form):
    source = text.encode() if isinstance(text, str) else text
    return read_graph(source, TableFormat(**form), undirected)


def edges(named):
    graph, names = named.graph, named.names
    ends = (tuple(sorted((names[u], names[v]))) for u, v in zip(graph.u, graph.v, strict=True))
    return dict(zip(ends, graph.weights, strict=True))


def written(write, *arguments, **options):
    file = io.BytesIO()
    write(file, *arguments, **options)
    return file.getvalue()


def rows(form):
    return "".join(form.format(*row.split(",")) + "\n" for row in BODY.splitlines())


SAVED_AS = {
    "plain": PLAIN,
    "no header": BODY,
    "no last line break": PLAIN.strip(),
    "Excel": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "old Mac": PLAIN.replace("\n", "\r"),
    "German Excel": "sep=;\n" + PLAIN.replace(",", ";").replace(".", ","),
    "spaces and decimal commas": BODY.replace(",", " ").replace(".", ","),
    "aligned": rows("  {:8}{:8}{:>6} "),
    "padded and quoted": rows('"{}", "{}", {}'),
    "bars": PLAIN.replace(",", "|"),
    "title and blank rows": "Friends,,\nExported,today,\n,,\n" + PLAIN + ",,\n\n",
    "empty columns": PLAIN.replace("\n", ",,\n"),
    "comments": b"# caf\xe9\n%sym\n" + BODY.replace("\nzoë,d", "\n# more\nzoë,d").encode(),
    "joined files": PLAIN.replace("zoë,ann", "source,target,weight\nzoë,ann"),
    "pandas": ",source,target,weight\n" + rows("0,{},{},{}"),
    "Gephi": "Source,Target,Type,Id,Label,Weight\n" + rows("{},{},Undirected,1,,{}"),
    "columns in another order": "weight,to,from\n" + rows("{2},{1},{0}"),
    "both ways": BODY + rows("{1},{0},{2}"),
    "decomposed accents": PLAIN.replace("ë", "e\u0308", 1),
    "gzip": gzip.compress(PLAIN.encode()),
}


@pytest.mark.parametrize("saved", SAVED_AS)
def test_an_edge_list_is_the_same_however_it_was_saved(saved):
    named = read(SAVED_AS[saved])
    assert (edges(named), named.notes) == (EDGES, [])


@pytest.mark.parametrize(
    "text",
    [
        "10 2\n2 7\n",
        "a,b\n10,2\n2,7\n",
        "from to\n10 2\n2 7\n",
        "Source,Target,Type\n1E+01,2,Undirected\n2,7,Undirected\n",
        "# FromNodeId\tToNodeId\n10\t2\n2\t7\n",
        "% sym\n10 2\t1\n2 7\t1\n",
        "1e+01,2\n2.0,7.0\n",
        written(np.savetxt, [[10, 2, 1], [2, 7, 1]]),
    ],
)
def test_numbered_nodes_keep_their_numbers_and_rise(text):
    named = read(text)
    assert named.names == [2, 7, 10] and edges(named) == {(2, 10): 1, (2, 7): 1}


def test_names_stay_as_typed():
    names = ["007", "7", "NA", "#tag", "C#", "New York", "Smith, J", "1.10", "1.1", '5" disk']
    cells = ['"Smith, J"' if "," in name else name for name in names]
    assert read("".join(f"{cell},007\n" for cell in cells)).names == names


@pytest.mark.parametrize("write", [nx.write_edgelist, nx.write_weighted_edgelist])
def test_what_networkx_writes(write):
    g = nx.karate_club_graph()
    g.edges[0, 1].update(weight=np.float64(0.5), colour="red")
    named = read(written(lambda file: write(g, file)))
    assert np.array_equal(named.graph.to_scipy().toarray(), nx.to_numpy_array(g))


@pytest.mark.parametrize(
    ("text", "form", "expected"),
    [
        ("a b\nc d\n", {"header": False}, {("a", "b"): 1, ("c", "d"): 1}),
        ("a b\nc d\n", {"header": True}, {("c", "d"): 1}),
        ("1 2 5 1999\n", {"use": ("1", "2", "3")}, {(1, 2): 5}),
        ("p,q,year\na,b,1999\n", {"use": ("P", "q")}, {("a", "b"): 1}),
        ("a;b;1,250\n", {"decimal": ","}, {("a", "b"): 1.25}),
        ("My graph\na b 2\n", {"skip_rows": 1}, {("a", "b"): 2}),
        ("a,b c\n", {"delimiter": " "}, {("a,b", "c"): 1}),
        (PLAIN.encode("cp1252"), {"encoding": "cp1252"}, EDGES),
        ("a b 1\nb a 2\n", {"undirected": True}, {("a", "b"): 3}),
    ],
)
def test_options_settle_what_the_file_leaves_open(text, form, expected):
    assert edges(read(text, **form)) == expected


@pytest.mark.parametrize(
    ("text", "expected", "note"),
    [
        ("1 2 1\n\n2 2 5\n", {(1, 2): 1}, "Loops .* line 3"),
        ("2 3 1\n1 2 1\n1 2 2\n", {(1, 2): 3, (2, 3): 1}, "add up: see line 2"),
        ("2 3 1\n1 2 4\n2 1 4\n", {(1, 2): 4, (2, 3): 1}, "count once.* line 2"),
        ("1 2\nNA 2\n", {("1", "2"): 1, ("2", "NA"): 1}, "'NA' is a node too"),
        ("ann bob\nbob Ann\n", {("ann", "bob"): 1, ("Ann", "bob"): 1}, "'ann' and 'Ann' are diff"),
        ("from,to,km\n1,2,3\n", {(1, 2): 3}, "weights in 'km'"),
        ("p,q,year\n1,2,1999\n", {(1, 2): 1999}, "weights in 'year'"),
        ("p max 3 2\nn 1 s\na 1 2 4\na 3 1 9\n", {(1, 2): 4}, "into the source.* line 4"),
    ],
)
def test_nothing_is_changed_in_silence(text, expected, note):
    named = read(text)
    assert edges(named) == expected and re.search(note, *named.notes)


@pytest.mark.parametrize(
    "saved",
    [
        written(mmwrite, sparse.coo_array(MATRIX), symmetry="symmetric"),
        written(mmwrite, sparse.coo_array(MATRIX), symmetry="general"),
        written(mmwrite, sparse.coo_array(np.triu(MATRIX))).replace(b"\n", b"\r\n").strip() + b" ",
        written(mmwrite, MATRIX, symmetry="symmetric"),
        written(mmwrite, MATRIX, symmetry="general").decode().encode("utf-16"),
        *(
            written(sparse.save_npz, sparse.coo_array(MATRIX).asformat(layout))
            for layout in ("csr", "csc", "coo", "dia", "bsr")
        ),
        written(sparse.save_npz, sparse.coo_array(np.tril(MATRIX))),
        "c a ring\np edge 4 4\ne 1 2 1.5\ne 2 3 3\nc more\ne 4 3 .25\ne 1 4 2\n",
        "p sp 4 8\n"
        + "".join(f"a {u + 1} {v + 1} {MATRIX[u, v]}\n" for u, v in np.argwhere(MATRIX)),
    ],
    ids=lambda saved: f"{len(saved)} bytes",
)
def test_matrices_and_dimacs(saved):
    named = read(saved)
    assert np.array_equal(named.graph.to_scipy().toarray(), MATRIX) and not named.notes
    assert named.names[0] == (0 if saved[:2] == b"PK" else 1)


def test_patterns_weigh_one_and_lone_nodes_stay():
    pattern = written(mmwrite, sparse.coo_array(([5], ([0], [1])), (3, 3)), field="pattern")
    for named in read(pattern), read("p col 3 1\ne 1 2\n"):
        assert edges(named) == {(1, 2): 1} and list(named.names) == [1, 2, 3]


def wild_indices():
    parts = {"data": [1.0], "indices": [10**6], "indptr": [0, 1, 1], "shape": (2, 2)}
    return written(np.savez, format=b"csr", **parts)


REFUSED = [
    ("# c\na b 1\n\nb c -2\n", "line 4: the weight -2 is negative"),
    ("a b nan\nb c 1\n", "line 1: the weight nan is not finite"),
    ("a b 1\nb c 1e999\n", "line 2: the weight inf is not finite"),
    ("a b 1\nb c 2\nc b 3\n", "line 2: the weight is 2 from 'b' to 'c' but 3 back.*--undirected"),
    ("a b 1\nb a 0\n", "line 1: the weight is 1 from 'a' to 'b' but 0 back"),
    ("a b 1\nb c heavy\nc d 1\n", "line 2: 'heavy' is not a weight"),
    ("1 2 heavy\n2 3 1\n3 4 1\n", "line 1: 'heavy' is not a weight"),
    ("a b heavy\nb c 1\nc d 1\n", "line 1 may be a header or an edge"),
    ("u,v,w\na,b,1\nb,c,\nc,d,1\n", "line 3: '' is not a weight"),
    ("a b 1\nb c\nc d 1\n", "line 2: 3 cells are expected"),
    ("a b\nb c 1\nc d 1\n", "line 1: 3 cells are expected"),
    ("a b\nb c\nc d 1\n", "line 3: 2 cells are expected"),
    ("a,b,1\nb,c,1\nTotal,,2\n", "line 3: a node's name is empty"),
    ('a,b\nb,"c\nc,d"\n', "line 2: .*quotation marks"),
    ("a;b;1,250\nb;c;3\n", "line 1: '1,250' is not a weight like 1234.5"),
    ("a;b;1,25\nb;c;1.000\n", "line 2: '1.000' is not a weight like 1234,5"),
    ("gene,partner\na,b\nb,c\n", "line 1 may be a header or an edge"),
    ("source target\nsource a\na target\n", "line 1 may be a header or an edge"),
    ("1 2 5 1999\n", "line 1: .*4 columns.*--columns"),
    ("id,source,target\n1,a,b\n", "line 1: .*3 columns.*--columns"),
    (PLAIN.encode("cp1252"), "line 3: a node's name is not UTF-8; see --encoding"),
    ("a\nb\n", "one cell"),
    ("", "no rows"),
    ("source,target\n", "no edge"),
    ("a a 1\na b 0\n", "no edge"),
    (b"\x89PNG\r\n\x1a\n\0\0\0\r", "binary data"),
    (gzip.compress(PLAIN.encode())[:30], "ended before"),
    (MARKET + "3 3 2\n1 2 1\n3 2 1\n", "line 4: the weight is 1 from 1 to 2 but 0 back"),
    (MARKET + "3 3 2\n1 2 0\n2 3 -1\n", "line 5: the weight -1 is negative"),
    (MARKET + "3 3 1\n1 2 1,5\n", "line 4: '1,5' is not a weight"),
    (MARKET + "3 3 1\n1 2 1e", "line 4: '1e' is not a weight"),
    (MARKET + "3 3 1\n0 2 1\n", "line 4: nodes are numbered 1 to 3"),
    (MARKET + "3 3 2\n1 2 1\n", "line 3 promises 2 entries, but 1 follow"),
    (MARKET + "3 4 1\n1 2 1\n", "square"),
    (MARKET + "three\n", "no Matrix Market header"),
    (MARKET.replace("real", "complex") + "2 2 1\n1 2 1 1\n", "line 1: a complex"),
    (MARKET + f"{10**10} {10**10} 1\n1 2 1\n", "limit of 20,000,000 nodes"),
    (written(sparse.save_npz, sparse.csr_array(-MATRIX)), "row 0, column 1: .* negative"),
    (written(sparse.save_npz, sparse.csr_array(MATRIX))[:200], "save_npz"),
    (written(np.savez, MATRIX), "save_npz"),
    (wild_indices(), "save_npz"),
    ("p max 4 1\nn 1 s\nn 4 t\na 2 3 5\n", "line 4: the weight is 5 from 2 to 3 but 0 back"),
    ("p max 4 1\nn 9 s\na 2 3 5\n", "line 2: a node's line"),
    ("p edge 3 2\ne 1 2\n", "line 1 promises 2 edges"),
    ("p edge 3 1\ne 1 4\n", "line 2: nodes are numbered 1 to 3"),
    ("p edge 3 1\nx 1 2\n", "line 2: 'x' is not a or e"),
    (f"p edge 3 {10**12}\n", "limit of 100,000,000 edges"),
]


@pytest.mark.parametrize(("text", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_a_refusal_names_the_place_and_the_cause(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_the_limit_is_on_what_a_file_unpacks_to(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    packed = written(sparse.save_npz, sparse.csr_array(np.ones((50, 50))))
    for small in gzip.compress(b"1 2\n" * 2000), packed:
        assert len(small) < 5000
        with pytest.raises(InputError, match="limit of 5,000 bytes"):
            read(small)


def node_weights(tmp_path, text):
    (tmp_path / "q.csv").write_text(text)
    return read_node_weights(tmp_path / "q.csv", read("a b\nb c\n"), TableFormat()).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "c 3\na 1.5\nb 0\n",
        "Sizes;;\r\nwho;size;\r\nc;3;\r\na;1,5;\r\nb;0;\r\n",
        ",Weight,Node\n0,3,c\n1,1.5,a\n2,0,b\n",
    ],
)
def test_node_weights_go_by_name(tmp_path, text):
    assert node_weights(tmp_path, text) == [1.5, 0, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a 1\nb 1\n", "'c' has no row"),
        ("a 1\nb 1\nc 1\nd 1\n", "line 4: 'd' is not a node"),
        ("a 1\nb 1\nc 1\nb 2\n", "line 2: the node 'b' has two rows"),
        ("a 1\nb -1\nc 1\n", "line 2: the weight -1 is negative"),
    ],
)
def test_node_weights_are_one_for_each_node(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        node_weights(tmp_path, text)
