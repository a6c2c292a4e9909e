"""Measure SNC, sparse computation and clustering on tables.

    python scripts/benchmarks/tables.py --data FOLDER compare few covertype sparse commands cluster

FOLDER/tables holds binary/*.csv and {adult,bank,covertype}.csv.gz, each with a column `label`.
Times are CPU seconds on one thread, but for `commands`.
With `--cache`, an interrupted run goes on where it stopped.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, process_time
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Memory
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import adjusted_rand_score, f1_score
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import minmax_scale
from table_peers import PEERS, best_threshold, peer_scores
from threadpoolctl import threadpool_limits

from hncseg import KSNC, SNC, HNCClustering, SparseGrid
from hncseg.learn import links
from hncseg.learn.encoding import Encoder
from hncseg.learn.sparse import Blocks

OURS = {
    "SNC": SNC("f1"),
    "KSNC": KSNC("f1"),
    "SNC, no forest": SNC("f1", forest=False),
    "SNC, complete": SNC("f1", graph="complete"),
    "Vote": SNC("f1"),
}
RESOLUTIONS = {
    **dict.fromkeys(("CAR", "LE1", "LE2"), (2, 5, 10, 20)),
    **dict.fromkeys(("BAN", "ADU", "CO1"), (5, 10, 20, 30)),
    "CO2": (100, 200, 300, 400, 500),
}


def load(folder, name):
    """Return a set's attributes and 0/1 labels, by the slides' abbreviation."""
    raw = {"BAN": "bank", "ADU": "adult", "CO1": "covertype", "CO2": "covertype"}
    if name not in raw:
        table = pd.read_csv(folder / "binary" / f"{name}.csv")
        return table.drop(columns="label").to_numpy(float), table["label"].to_numpy()
    table = pd.read_csv(folder / f"{raw[name]}.csv.gz", na_values="?").dropna()
    table = table.sample(46_480, random_state=0) if name == "CO1" else table
    return table.drop(columns="label"), table["label"].isin([1, "yes", ">50K"]).to_numpy(int)


def binary_sets(folder):
    for path in sorted((folder / "binary").glob("*.csv")):
        yield path.stem, *load(folder, path.stem)


def split(X, y, test_share, seed=0):
    return train_test_split(X, y, test_size=test_share, stratify=y, random_state=seed)


def show(title, table, decimals=1):
    print(f"\n{title}\n{table.round(decimals).to_string()}", flush=True)


def apart(function, *arguments):
    """Call a function in a new process, so that the peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn"), threadpool_limits, (1,)) as pool:
        return pool.submit(function, *arguments).result()


def peak_gib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def our_labels(method, X, y, X_new):
    """Return one of our methods' labels and seconds. "Vote" is SNC without the unlabelled edges."""
    start = process_time()
    with patch.object(
        links, "UNLABELLED_SHARE", 1e-12 if method == "Vote" else links.UNLABELLED_SHARE
    ):
        return OURS[method].fit(X, y).predict(X_new), process_time() - start


def compare(folder, cached):
    """F1 on stratified 80/20 splits: 10 of a small set, 4 of a middling and 2 of a large one."""
    rows = []
    for name, X, y in binary_sets(folder):
        for seed in range(10 if len(y) <= 1000 else 4 if len(y) < 5000 else 2):
            X_fit, X_new, y_fit, y_new = split(X, y, 0.2, seed)
            results = {method: cached(our_labels)(method, X_fit, y_fit, X_new) for method in OURS}
            for peer in PEERS:
                scores = cached(peer_scores)(peer, X_fit, y_fit, X_new)
                threshold, _ = best_threshold(scores.held_out, scores.truth)
                results[peer] = scores.new > threshold, scores.seconds
            for method, (labels, seconds) in results.items():
                rows.append((name, seed, method, 100 * f1_score(y_new, labels), seconds))
    runs = pd.DataFrame(rows, columns=["set", "seed", "method", "F1", "seconds"])
    f1, seconds = (runs.pivot_table(key, "set", "method", sort=False) for key in ("F1", "seconds"))
    paired = runs.pivot_table("F1", ["set", "seed"], "method", sort=False)
    error = np.sqrt((paired.rsub(paired["SNC"], axis=0).groupby("set").sem() ** 2).sum()) / len(f1)
    summary = {
        "mean F1": f1.mean(),
        "standard error of SNC's lead": error,
        "mean rank": f1.round(1).rank(axis=1, ascending=False).mean(),
        "seconds, all sets": seconds.sum(),
    }
    show("F1", f1)
    show("Summary", pd.DataFrame(summary), 2)


def few_labels_run(X, y, share, seed):
    """Return each method's F1, and whether it found under a tenth of some class's number."""
    random = np.random.default_rng(seed)
    members = [np.flatnonzero(y == label) for label in (0, 1)]
    counts = [max(1, round(share * len(rows))) for rows in members]
    given = np.concatenate(
        list(map(partial(random.choice, replace=False), members, counts, strict=True))
    )
    rest = np.delete(np.arange(len(y)), given)
    results = {}
    for name, model in (
        ("SNC", SNC()),
        ("SNC for F1", SNC("f1")),
        ("Forest", RandomForestClassifier(random_state=0)),
    ):
        labels = model.fit(X[given], y[given]).predict(X[rest])
        collapsed = (np.bincount(labels, minlength=2) < np.bincount(y[rest]) / 10).any()
        results[name] = 100 * f1_score(y[rest], labels), 100 * collapsed
    return results


def few(folder, cached):
    """F1 with 1% and 5% of the rows labelled, and at least one of each class."""
    rows = [
        (share, method, *result)
        for _, X, y in binary_sets(folder)
        for share in (0.01, 0.05)
        for seed in range(10, 13)
        for method, result in cached(few_labels_run)(X, y, share, seed).items()
    ]
    runs = pd.DataFrame(rows, columns=["labelled", "method", "F1", "collapsed %"])
    show("Few labels", runs.groupby(["labelled", "method"]).mean(), 2)


def covertype_run(folder, method):
    X_fit, X_new, y_fit, y_new = split(*load(folder, "CO2"), 0.4)
    model = {"SNC": SNC(), "Forest": RandomForestClassifier()}[method]
    SNC().fit(X_fit[:100], y_fit[:100])  # loads the compiled solver
    start = process_time()
    accuracy = 100 * np.mean(model.fit(X_fit, y_fit).predict(X_new) == y_new)
    return {"accuracy": accuracy, "seconds": process_time() - start, "GiB": peak_gib()}


def covertype(folder, cached):
    """Class 1 against the rest, 60/40, with every default."""
    runs = {name: cached(apart)(covertype_run, folder, name) for name in ("SNC", "Forest")}
    show("Covertype", pd.DataFrame(runs).T, 2)


def commands(folder, _):
    """Wall seconds of whole commands on samples of covertype, with 60% of its 7 classes given."""
    table = pd.read_csv(folder / "covertype.csv.gz").sample(frac=1, random_state=0)
    table["label"] = table["label"].astype("Int64").where(np.arange(len(table)) % 5 < 3)
    lines = {"classify": "--label label", "cluster": "--ignore label -k 7"}
    seconds = {}
    with tempfile.TemporaryDirectory() as scratch:
        for n_rows in 581, 581, 5810, 58_101, len(table):  # the first compiles
            table[:n_rows].to_csv(Path(scratch, "t.csv"), index=False)
            for name, options in lines.items():
                line = [sys.executable, "-m", "hncseg", name, "t.csv", "-q", "-o", "-"]
                start = perf_counter()
                subprocess.run(
                    line + options.split(), cwd=scratch, check=True, stdout=subprocess.PIPE
                )
                seconds.setdefault(name, {})[n_rows] = perf_counter() - start
    show("Whole commands", pd.DataFrame(seconds))


def grid(name, resolution):
    return SparseGrid(resolution, 100 if name == "CO2" else 30)


def sparse_tuning(folder, name):
    X_fit, _, y_fit, _ = split(*load(folder, name), 0.4)
    model = SNC(graph=grid(name, RESOLUTIONS[name][-2])).fit(X_fit, y_fit)
    return model.epsilon_, model.lambda_


def sparse_run(folder, name, resolution, epsilon, lam):
    """Label 40% of a set on a grid, or with the default graph if there is no `resolution`."""
    X_fit, X_new, y_fit, y_new = split(*load(folder, name), 0.4)
    SNC(epsilon=1).fit(X_fit[:200], y_fit[:200])  # loads the compiled solver
    model = SNC(graph=grid(name, resolution), epsilon=epsilon, lam=lam) if resolution else SNC()
    solve, cut_seconds = links.parametric_cut, []

    def timed(*arguments, **options):
        start = process_time()
        chain = solve(*arguments, **options)
        cut_seconds.append(process_time() - start)
        return chain

    start = process_time()
    with patch.object(links, "parametric_cut", timed):
        accuracy = 100 * np.mean(model.fit(X_fit, y_fit).predict(X_new) == y_new)
    seconds = {"graph s": process_time() - start - sum(cut_seconds), "cut s": sum(cut_seconds)}
    result = {"accuracy": accuracy, "density %": np.nan, "GiB": peak_gib(), **seconds}
    if resolution:
        known, new = pd.DataFrame(X_fit), pd.DataFrame(X_new)
        points = Encoder(known, unit_range=True).points(pd.concat([known, new]))
        pairs = Blocks(points @ model._linker.pairing.axes, model.graph).count()
        result["density %"] = 200 * pairs / (len(points) * (len(points) - 1))
    return result


def sparse(folder, cached):
    """The slides' form on grids, with ε and λ tuned once a set."""
    for name, resolutions in RESOLUTIONS.items():
        tuned = cached(apart)(sparse_tuning, folder, name)
        run = partial(cached(apart), sparse_run, folder, name)
        runs = {resolution: run(resolution, *tuned) for resolution in resolutions}
        if name != "CO2":  # which `covertype` measures
            runs["default"] = run(None, *tuned)
        show("{}, ε = {:.3g}, λ = {:.3g}".format(name, *tuned), pd.DataFrame(runs).T, 3)


def cluster(folder, _):
    """Adjusted Rand index against the classes, given their number, on attributes in [0, 1]."""
    letter = pd.read_csv(folder / "letter.csv")[:5000]
    sets = {
        "iris": datasets.load_iris(return_X_y=True),
        "wine": datasets.load_wine(return_X_y=True),
        "cancer": datasets.load_breast_cancer(return_X_y=True),
        "digits": datasets.load_digits(return_X_y=True),
        "letter": (letter.drop(columns="label"), letter["label"]),
        "HEA": load(folder, "HEA"),
        "AUS": load(folder, "AUS"),
        "moons": datasets.make_moons(1000, noise=0.08, random_state=1),
        "rings": datasets.make_circles(1000, noise=0.06, factor=0.5, random_state=1),
    }
    spectral = partial(SpectralClustering, affinity="nearest_neighbors", n_neighbors=15)
    methods = {"HNC": HNCClustering, "Spectral": spectral, "k-means": partial(KMeans, n_init=10)}
    scores = {
        name: {
            method: adjusted_rand_score(
                y, make(len(set(y)), random_state=0).fit_predict(minmax_scale(X))
            )
            for method, make in methods.items()
        }
        for name, (X, y) in sets.items()
    }
    show("Adjusted Rand index", pd.DataFrame(scores), 2)


def main():
    parts = {part.__name__: part for part in (compare, few, covertype, sparse, commands, cluster)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="+", choices=parts)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--cache", type=Path, metavar="FOLDER", help="keep finished runs here")
    arguments = parser.parse_args()
    with threadpool_limits(1):
        for part in arguments.parts:
            parts[part](arguments.data / "tables", Memory(arguments.cache, verbose=0).cache)


if __name__ == "__main__":
    main()
