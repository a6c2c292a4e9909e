import tracemalloc

import numpy as np
import pytest

from hncseg import InputError, find_cells
from hncseg.calcium.seeds import local_correlation
from scripts.benchmarks.calcium import Scene, f1, simulate
from tests.movies import PAIR, film, same_cells
from tests.pictures import disc


@pytest.mark.parametrize("profile", ["disc", "ring", "gaussian"])
def test_simulated_cells_among_glow_dendrites_and_silent_cells(profile):
    movie, truth = simulate(Scene((72, 72), 600, cells=14, profile=profile, spike=3), seed=7)
    assert f1(find_cells(movie).masks, truth) >= 0.9


def test_overlapping_cells_are_whole_and_their_traces_are_their_own():
    movie, traces = film(PAIR)
    cells = find_cells(movie)
    assert same_cells(cells.masks, PAIR)
    for mask, trace in zip(cells.masks, cells.traces, strict=True):
        own = int(np.array_equal(mask, PAIR[1]))
        assert np.allclose(trace, movie[:, mask & ~PAIR[1 - own]].mean(axis=1))
        assert np.corrcoef(trace, traces[own])[0, 1] > 0.98


def test_labels_share_out_the_overlap():
    cells = find_cells(film(PAIR)[0])
    assert np.array_equal(cells.labels > 0, PAIR.any(axis=0))
    for label, mask in enumerate(cells.masks, 1):
        assert mask[cells.labels == label].all()
        assert (cells.labels == label).sum() > (mask & ~PAIR.all(axis=0)).sum()


@pytest.mark.parametrize("radius", [3, 6, 8, 13])
def test_the_diameter_is_measured(radius):
    masks = [disc(80, 90, centre, radius) for centre in ((22, 24), (55, 62))]
    cells = find_cells(film(masks)[0])
    assert cells.diameter == pytest.approx(2 * radius, rel=0.2)
    assert same_cells(cells.masks, masks)


def test_seams_in_the_background_do_not_pass_for_large_cells():
    masks = [disc(200, 200, (y, x), 5) for y in (40, 150) for x in (50, 160)]
    glows = 4 * np.random.default_rng(2).normal(size=(100, 2, 2)).repeat(100, 1).repeat(100, 2)
    assert find_cells(film(masks, frames=100)[0] + glows).diameter == pytest.approx(10, rel=0.2)


def test_cells_too_large_to_measure_are_found_by_their_diameter():
    masks = [disc(110, 120, (50, 60), 34)]
    assert same_cells(find_cells(film(masks, frames=100)[0], diameter=64).masks, masks)


def with_gaps(movie):
    movie[::7, :, :3] = movie[:, -2:] = movie[5, 20, 18] = np.nan
    return movie


def with_bad_pixels(movie):
    movie[:, 3, 3], movie[:, 30, 40], movie[100, 8, 35] = 0, 6e4, 6e4
    return movie


CHANGES = {
    "bytes": lambda movie: (movie * 4).astype(np.uint8),
    "offset": lambda movie: movie + 1e9,
    "tiny": lambda movie: movie * 1e-30,
    "negative": lambda movie: (movie * 50 - 3000).astype(np.int16),
    "bleached": lambda movie: movie * np.exp(-np.linspace(0, 1, len(movie)))[:, None, None],
    "gaps": with_gaps,
    "bad pixels": with_bad_pixels,
    "list": list,
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_same_cells_however_the_movie_was_kept(change):
    cells = find_cells(CHANGES[change](film(PAIR)[0]))
    assert same_cells(cells.masks, PAIR)
    assert np.isfinite(cells.traces).all()


def test_a_movie_without_noise():
    assert same_cells(find_cells(film(PAIR, noise=0)[0]).masks, PAIR)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["flat", "missing", "noise", "glow"])
def test_no_cells_are_made_up(kind):
    movie = {
        "flat": lambda: np.full((60, 20, 30), 7),
        "missing": lambda: np.full((60, 20, 30), np.nan),
        "noise": lambda: np.random.default_rng(0).poisson(3, (400, 50, 50)),
        "glow": lambda: simulate(Scene((64, 64), 600, cells=0, dendrites=0), 3)[0],
    }[kind]()
    cells = find_cells(movie)
    assert (len(cells), cells.traces.shape, cells.labels.any()) == (0, (0, len(movie)), False)


def test_a_long_movie_is_never_held():
    short = film(PAIR)[0].astype(np.uint16)

    class Looped:
        shape = (60_000, *short.shape[1:])

        def __getitem__(self, frames):
            return short[np.arange(*frames.indices(self.shape[0])) // 100 % len(short)]

    find_cells(short)  # compiling allocates too
    tracemalloc.start()
    cells = find_cells(Looped())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(cells) == 2
    assert peak < np.prod(Looped.shape) / 4  # an eighth of the movie as uint16


def test_local_correlation_is_the_mean_over_pairs():
    frames = np.random.default_rng(1).normal(size=(40, 6, 7)).astype(np.float32).cumsum(axis=2)
    found = local_correlation(frames - frames.mean(axis=0), 1)
    for (y, x), square in {(3, 4): frames[:, 2:5, 3:6], (0, 0): frames[:, :2, :2]}.items():
        pairs = np.corrcoef(square.reshape(40, -1).T)
        assert found[y, x] == pytest.approx(pairs[np.triu_indices_from(pairs, 1)].mean(), abs=1e-5)


@pytest.mark.parametrize(
    ("shape", "options", "message"),
    [
        ((40, 40), {}, "frames, height, width"),
        ((50, 40, 3), {}, "at least 8 pixels"),
        ((5, 40, 40), {}, "at least 30 frames"),
        ((50, 40, 40), {"diameter": 0}, "diameter must be"),
    ],
)
def test_what_is_no_movie_is_refused(shape, options, message):
    with pytest.raises(InputError, match=message):
        find_cells(np.zeros(shape), **options)


@pytest.mark.parametrize("axes", [(0, 1, 2), (0, 2, 1)])
def test_stripes_of_a_stimulus_hide_no_cell(axes):
    masks = np.array([disc(80, 90, centre, 6) for centre in ((16, 20), (40, 62), (57, 30))])
    movie = film(masks)[0]
    leak = (np.arange(len(movie)) % 100 < 40)[:, None] * (np.arange(80) % 16 < 8)
    movie = movie + 20 * np.diff(movie[:, 0, 0]).std() * leak[..., None]
    assert f1(find_cells(movie.transpose(axes)).masks, masks.transpose(axes)) == 1
