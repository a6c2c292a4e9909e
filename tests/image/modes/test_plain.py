"""The criteria on the plain pixel graph, and the comparison of the two methods."""

import numpy as np
import pytest

import hncseg
from hncseg.cuts.criteria import normalized_cut
from hncseg.errors import ConvergenceError, InputError, OptionError
from hncseg.image import compare
from hncseg.image.hints import Hints
from hncseg.image.modes.plain import mode as plain
from hncseg.image.modes.plain.search import NO_SPLIT
from hncseg.image.picture import Picture
from hncseg.options import CRITERIA, Settings
from tests.pictures import disc, photo

PLAIN = CRITERIA[1:]
STROKES = disc(radius=4) + 2 * ~disc(radius=17)


def compared(image, hints=None, **options):
    return compare.compare_picture(
        Picture.from_array(image), hints or Hints(), Settings(), **options
    )


@pytest.mark.parametrize("criterion", PLAIN)
@pytest.mark.parametrize(
    "hints",
    [{}, {"fg": [(26, 18)]}, {"bg": [(2, 2)]}, {"box": (10, 3, 45, 35)}, {"scribbles": STROKES}],
    ids=lambda hints: "".join(hints) or "none",
)
def test_every_criterion_finds_a_clear_object_with_any_hints(criterion, hints):
    result = hncseg.segment(photo(), criterion=criterion, **hints)
    assert np.array_equal(result.mask, disc())
    assert result.nc == pytest.approx(normalized_cut(hncseg.pixel_graph(photo()), disc()))


@pytest.mark.parametrize("criterion", ["object", "hnc1", "cheeger", "s-normalized"])
def test_so_does_the_spectral_method(criterion):
    result = hncseg.segment(photo(), criterion=criterion, method="spectral", scribbles=STROKES)
    assert np.array_equal(result.mask, disc())
    assert np.array_equal(hncseg.segment(photo(), method="spectral").mask, disc())


@pytest.mark.parametrize(
    ("criterion", "options"), [("hnc1", {}), ("rayleigh", {"b": 2}), ("nc", {})]
)
def test_with_both_kinds_of_hint_the_result_is_the_chains_best(criterion, options):
    image = np.random.default_rng(0).random((40, 60)) + disc()
    chain = hncseg.parametric_cut(hncseg.pixel_graph(image), STROKES == 1, STROKES == 2)
    expected = chain.best(criterion, **options)
    result = hncseg.segment(image, scribbles=STROKES, criterion=criterion, **options)
    assert np.array_equal(result.mask.ravel(), expected.mask)
    assert (result.value, result.optimal) == (pytest.approx(expected.value), criterion != "nc")
    at_beta = hncseg.segment(image, scribbles=STROKES, criterion=criterion, beta=0.2, **options)
    assert np.array_equal(at_beta.mask.ravel(), chain.at(0.2))


def test_hnc3_takes_its_second_weights_from_inner_alpha():
    image = np.random.default_rng(1).random((40, 60)) + disc()
    outer, inner = (hncseg.pixel_graph(image, alpha=alpha) for alpha in (9, 2))
    expected = hncseg.best_cut(outer, "hnc3", STROKES == 1, STROKES == 2, lam=0.1, inner=inner)
    options = {"criterion": "hnc3", "alpha": 9, "inner_alpha": 2, "lam": 0.1}
    assert hncseg.segment(image, scribbles=STROKES, **options).value == expected.value


@pytest.mark.parametrize("criterion", ["q-normalized", "nc"])
@pytest.mark.parametrize("weights", ["uniform", "entropy", np.linspace(1, 2, 2400).reshape(40, 60)])
def test_node_weights_set_the_volumes(criterion, weights):
    result = hncseg.segment(photo(), criterion=criterion, node_weights=weights)
    assert np.array_equal(result.mask, disc())
    assert ("scored as q-normalized" in "".join(result.notes)) == (criterion == "nc")
    if not isinstance(weights, str):
        cut = hncseg.pixel_graph(photo()).cut(disc())
        assert result.value == pytest.approx(
            cut / weights[disc()].sum() + cut / weights[~disc()].sum()
        )


def test_the_least_share_keeps_a_speck_from_winning():
    image = 0.2 * disc() + np.random.default_rng(2).normal(0, 0.01, (40, 60))
    image[34:37, 52:55] = 1
    assert hncseg.segment(image, criterion="nc", min_share=0).mask.sum() == 9
    assert hncseg.segment(image, criterion="nc").mask[disc()].all()


@pytest.mark.parametrize("criterion", ["nc", "hnc1", "hnc2"])
@pytest.mark.parametrize(
    "image", [np.zeros((1, 1)), np.full((8, 9, 3), (9, 8, 7)), np.full((4, 4), np.nan)]
)
def test_a_flat_picture_has_nothing_to_split(image, criterion):
    result = hncseg.segment(image, criterion=criterion)
    assert not result.mask.any()
    assert result.nc is None
    assert "nothing to split" in result.notes[0]
    assert compared(image).combinatorial.score is None


@pytest.mark.parametrize("method", ["combinatorial", "spectral"])
def test_halves_whose_weights_underflow(method):
    halves = np.repeat([[0, 255]], 10, axis=1).repeat(12, axis=0)
    result = hncseg.segment(halves, criterion="nc", alpha=1e4, method=method)
    assert np.array_equal(result.mask, halves > 0)
    assert result.nc == 0


def test_transparent_pixels_are_background():
    alpha = np.full((40, 60), 255, np.uint8)
    alpha[14:20, 30:44] = alpha[0, 0] = 0
    result = hncseg.segment(np.dstack([photo(), alpha]), criterion="nc")
    assert np.array_equal(result.mask, disc() & (alpha > 0))


def test_a_large_picture_is_shrunk_unless_exact(monkeypatch):
    monkeypatch.setattr(plain, "MOST_PIXELS", 600)
    options = {"criterion": "hnc1", "scribbles": STROKES}
    shrunk, exact = (hncseg.segment(photo(), exact=exact, **options) for exact in (False, True))
    assert (shrunk.working_shape, shrunk.optimal) == ((20, 30), False)
    assert "shrunk to 30×20" in shrunk.notes[0]
    assert (shrunk.mask != disc()).sum() < 70
    assert (exact.working_shape, exact.optimal) == ((40, 60), True)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"criterion": "nc", "b": 1}, OptionError, "rayleigh"),
        ({"criterion": "nc", "inner_alpha": 1}, OptionError, "hnc3"),
        ({"criterion": "hnc2", "node_weights": "uniform"}, OptionError, "no node weights"),
        ({"criterion": "hnc3", "method": "spectral"}, OptionError, "no hnc3"),
        ({"criterion": "nc", "alternatives": 2}, OptionError, "breakpoints"),
        ({"min_share": 0.1}, OptionError, "ratio criteria"),
        ({"criterion": "half-q", "node_weights": np.ones((3, 4))}, InputError, "4×3"),
        ({"criterion": "nc", "min_share": 0.5, "scribbles": STROKES}, InputError, "min-share"),
    ],
)
def test_what_cannot_be_done_is_named(options, error, message):
    with pytest.raises(error, match=message):
        hncseg.segment(photo(), **options)


def test_a_comparison_scores_both_masks_on_one_graph():
    image = np.random.default_rng(3).random((40, 60)) + 0.5 * disc()
    found, graph = compared(image), hncseg.pixel_graph(image)
    for side in found.spectral, found.combinatorial:
        assert side.score == pytest.approx(normalized_cut(graph, side.result.mask))
        assert 0.05 <= graph.degrees[side.result.mask.ravel()].sum() / graph.degrees.sum() <= 0.95
    assert found.plain.lower_bound <= found.combinatorial.score <= found.spectral.score
    assert found.plain.lower_bound <= found.plain.nc_sign


def test_the_combinatorial_side_needs_no_eigenvector(monkeypatch):
    def give_up(*_):
        raise ConvergenceError("no")

    monkeypatch.setattr(compare, "fiedler", give_up)
    found = compared(photo(), working_size=30)
    assert (found.spectral, found.plain.lower_bound, found.plain.nc_sign) == (None, None, None)
    assert "did not converge" in found.notes[-1]
    assert np.prod(found.working_shape) <= 900
    assert (found.combinatorial.result.mask != disc()).sum() < 70


def test_a_picture_marked_all_over_is_not_called_flat():
    result = hncseg.segment(photo(), scribbles=np.ones(disc().shape), criterion="nc")
    assert result.mask.all() and result.notes == (NO_SPLIT,)


def test_the_spectral_method_shrinks_a_volume_along_its_fine_axes(monkeypatch):
    monkeypatch.setattr(plain, "MOST_SPECTRAL_VOXELS", 4000)
    truth = np.stack([disc(radius=radius) for radius in (6, 11, 11, 11, 11, 6)])
    result = hncseg.segment(truth, spacing=(1, 1, 8), method="spectral")
    assert result.working_shape[0] == 6 and 3000 < np.prod(result.working_shape) <= 4000
    assert (result.mask & truth).sum() > 0.8 * (result.mask | truth).sum()


def test_the_spectral_method_shrinks_sooner_and_counts_its_factors(monkeypatch):
    monkeypatch.setattr(plain, "MOST_SPECTRAL_PIXELS", 600)
    monkeypatch.setattr("hncseg.image.grid.memory.free_bytes", lambda: 2400 * 1000)
    assert hncseg.segment(photo(), method="spectral").working_shape == (20, 30)
    assert hncseg.segment(photo(), criterion="nc", exact=True).working_shape == (40, 60)
    with pytest.raises(InputError, match="memory"):
        hncseg.segment(photo(), method="spectral", exact=True)


@pytest.mark.parametrize("hints", [{}, {"bg": [(0, 0)]}], ids=["none", "on the frame"])
def test_a_frame_is_no_part_of_the_graph(hints):
    image = np.random.default_rng(3).random((40, 60)) + disc()
    bare = hncseg.segment(image, criterion="nc")
    framed = hncseg.segment(np.pad(image, 4, constant_values=3), criterion="nc", **hints)
    assert np.array_equal(framed.mask, np.pad(bare.mask, 4))
    assert framed.value == bare.value and "frame" in framed.notes[0]


@pytest.mark.parametrize(("working_size", "step"), [(512, 1), (25, 2)])
def test_a_comparisons_panels_line_up_with_a_picture_that_has_a_margin(working_size, step):
    margins = (20, 0), (4, 10)
    image = np.pad(photo().astype(float), (*margins, (0, 0)), constant_values=np.nan)
    found = compared(image, working_size=working_size).plain
    for values in found.levels, found.eigenvector:
        assert np.array_equal(np.isnan(values), np.isnan(image[::step, ::step, 0]))
