"""Simulated calcium-imaging movies with known cells, and a score for the cells found in them."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize, signal


@dataclass(frozen=True)
class Scene:
    """What is filmed. Brightness is in standard deviations of one pixel's noise in one frame."""

    shape: tuple[int, int] = (96, 96)
    frames: int = 1000
    cells: int = 25
    diameter: float = 10.0  # the median; cells range from 0.75 to 1.3 times it
    profile: str = "disc"  # or "ring", with a dim nucleus, or "gaussian"
    paired: float = 0.3  # the share of cells that are placed to overlap another
    spike: float = 2.0  # the median cell's rise; cells range from half to twice it
    rate: float = 0.01  # spikes a frame
    decay: float = 12.0  # frames
    synchrony: float = 0.1  # the share of spikes that come from bursts of the whole field
    neuropil: float = 1.0  # smooth light from out of focus, which also follows the bursts
    dendrites: int = 3  # thin and active, but not cells
    silent: int = 5  # bright and round, but never active
    bleaching: float = 0.15  # the share of light lost by the end
    noise_blur: float = 0.0  # pixels; registration makes neighbours' noise alike


def simulate(scene, seed):
    """Return a uint16 movie and a mask for each of its active cells."""
    rng = np.random.default_rng(seed)
    bodies = [_body(scene, rng, centre) for centre in _centres(scene, rng)]
    footprints = [footprint for footprint, _ in bodies]
    active = footprints[: scene.cells] + [_dendrite(scene, rng) for _ in range(scene.dendrites)]
    bursts = rng.random(scene.frames) < 2 * scene.rate
    traces = [_trace(scene, rng, bursts) for _ in active]
    glows = [1 + 0.5 * _smooth(rng, scene.shape, 2.5 * scene.diameter) for _ in range(4)]
    drives = [_smooth(rng, scene.frames, scene.decay) for _ in range(3)] + [_decay(scene, bursts)]
    sources = np.array(active + glows, np.float32).reshape(len(active) + 4, -1)
    weights = np.array(traces + [scene.neuropil / 2 * drive for drive in drives], np.float32).T
    resting = 20 + 2 * _smooth(rng, scene.shape, 3 * scene.diameter) + 4 * sum(footprints)
    fading = 1 - scene.bleaching * (1 - np.exp(-2 * np.linspace(0, 1, scene.frames))) / 0.865
    movie = np.empty((scene.frames, *scene.shape), np.uint16)
    for at in range(0, scene.frames, 100):
        part = slice(at, at + 100)
        light = resting + (weights[part] @ sources).reshape(-1, *scene.shape)
        light = np.maximum(light * fading[part, None, None], 0)
        movie[part] = np.maximum(40 * (light + np.sqrt(light / 20) * _noise(scene, rng, light)), 0)
    masks = np.array([mask for _, mask in bodies[: scene.cells]], bool)
    return movie, masks.reshape(-1, *scene.shape)


def match(found, truth, least_iou=0.5):
    """Pair masks one to one, and return the IoU of each pair that reaches `least_iou`."""
    if not len(found) or not len(truth):
        return np.zeros(0)
    ours, theirs = (np.reshape(m, (len(m), -1)).astype(np.float32) for m in (found, truth))
    shared = ours @ theirs.T
    iou = shared / (ours.sum(1)[:, None] + theirs.sum(1) - shared)
    paired = iou[optimize.linear_sum_assignment((iou >= least_iou) * (1 + iou), maximize=True)]
    return paired[paired >= least_iou]


def f1(found, truth):
    """The F1 score of cells matched at an IoU of 0.5."""
    return 2 * len(match(found, truth)) / (len(found) + len(truth))


def _centres(scene, rng):
    """Place the active cells, then the silent ones. Pairs are 0.5 to 0.9 diameters apart."""
    low, high = scene.diameter / 3, np.subtract(scene.shape, scene.diameter / 3)
    first_paired, centres = max(1, round(scene.cells * (1 - scene.paired / 2))), []
    while len(centres) < scene.cells + scene.silent:
        centre, apart = rng.uniform(low, high), 0.9
        if first_paired <= len(centres) < scene.cells:
            angle, apart = rng.uniform(0, 2 * np.pi), 0.5
            step = rng.uniform(0.5, 0.9) * scene.diameter * np.array([np.sin(angle), np.cos(angle)])
            centre = np.clip(centres[rng.integers(first_paired)] + step, low, high)
        if all(np.hypot(*(centre - other)) >= apart * scene.diameter for other in centres):
            centres.append(centre)
    return centres


def _axes(scene, rng, centre):
    """Each pixel's coordinates from a centre, along and across a random direction."""
    y, x = np.indices(scene.shape) - np.reshape(centre, (2, 1, 1))
    turned = (x + 1j * y) * np.exp(1j * rng.uniform(0, np.pi))
    return turned.real, turned.imag


def _body(scene, rng, centre):
    along, across = _axes(scene, rng, centre)
    radius, stretch = scene.diameter / 2 * rng.uniform(0.75, 1.3), rng.uniform(1, 1.25)
    reach = np.hypot(along / stretch, across * stretch) / radius
    if scene.profile == "gaussian":
        return 1.5 * np.exp(-1.5 * reach**2), reach <= 1
    nucleus = 0.7 * (reach < 0.55) if scene.profile == "ring" else 0.0
    return ndimage.gaussian_filter((reach <= 1) * 1.0 - nucleus, 0.6), reach <= 1


def _dendrite(scene, rng):
    along, across = _axes(scene, rng, rng.uniform(0, scene.shape))
    bent = across - along**2 / (10 * scene.diameter)
    return np.exp(-((bent / (0.1 * scene.diameter)) ** 2)) * (abs(along) < 2 * scene.diameter)


def _trace(scene, rng, bursts):
    own = rng.random(scene.frames) < scene.rate * (1 - scene.synchrony) * 2 ** rng.uniform(-1, 1)
    own[rng.integers(scene.frames)] = True  # no active cell is silent by chance
    spikes = own | (bursts & (rng.random(scene.frames) < scene.synchrony / 2))
    heights = scene.spike * 2 ** rng.uniform(-1, 1) * rng.uniform(0.6, 1.4, scene.frames)
    return _decay(scene, spikes * heights)


def _decay(scene, spikes):
    return signal.lfilter([1], [1, -np.exp(-1 / scene.decay)], spikes)


def _smooth(rng, shape, sigma):
    field = ndimage.gaussian_filter(rng.standard_normal(shape), sigma)
    return (field - field.mean()) / field.std()


def _noise(scene, rng, like):
    noise = rng.standard_normal(like.shape, np.float32)
    if scene.noise_blur:
        noise = ndimage.gaussian_filter(noise, scene.noise_blur, axes=(1, 2), mode="wrap")
    return noise / noise.std()
