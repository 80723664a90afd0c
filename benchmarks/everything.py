"""Every method, metric, page and export, on every kind and size of table, with peak memory.

    everything.py [library | twins | command | browser] [ROWS ...] [KIND ...]

Each cell is one run, with the kernels compiled. Memory is the process's peak during the work, the table included.
"""

import io
import re
import sys
import tempfile
from functools import partial
from pathlib import Path
from threading import Timer

import numpy as np
from measure import command, header, race, race_header, row, seconds
from sklearn import cluster
from sklearn import metrics as peer_metrics
from tables import KINDS, table

import covey
from covey import metrics
from covey.analysis.cache import cache
from covey.analysis.describing.explanation import explain
from covey.analysis.describing.stability import stability_of
from covey.analysis.how_many.evidence import gather
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import prepare, run
from covey.analysis.views.projection import project
from covey.analysis.work.answer import Answer
from covey.analysis.work.work import Work
from covey.data.sources.catalogue import File
from covey.export.project import write_project
from covey.export.report import write_report
from covey.methods.registry import METHODS
from covey.progress import Cancelled, Watch, watching
from covey.scale.whole import Output, write_answer

SIZES = (1000, 100_000, 1_000_000)
PATIENCE = 20  # seconds


def measured(work):
    """Seconds and GB, or why there are none."""
    Path("/proc/self/clear_refs").write_text("5")
    timer = Timer(PATIENCE, setattr, (watch := Watch(), "cancelled", True))
    timer.start()
    try:
        with watching(watch):
            took, _ = seconds(work)
    except covey.CoveyError:
        return "refused"
    except Cancelled:
        return f"over {PATIENCE} s"
    finally:
        timer.cancel()
    peak = int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024 / 1e9
    return f"{took:.2f} s, {peak:.1f} GB"


def library_cells(kind, rows):
    if kind == "wide" and rows > 500_000:
        return {"read and prepare": "past the limit"}
    source, recipe = File("t", table(kind, rows).to_parquet()), Recipe(method="kmeans")
    cells = {"read and prepare": measured(lambda: prepare(source, recipe))}
    prepared, result = prepare(source, recipe), run(source, recipe)
    answer, X, labels = Answer(result, np.arange(result.k)), prepared.X, result.labels
    works = {name: partial(lambda method: method(random_state=0).fit(X), method) for name, method in METHODS.items()}
    works |= {name: partial(getattr(metrics, name), X, labels, 10_000) for name in ("silhouette", "dunn")}
    works |= {
        name: partial(getattr(metrics, name), X, labels) for name in ("davies_bouldin", "calinski_harabasz", "inertia")
    }
    works |= {"agreement": lambda: metrics.agreement(labels[::-1], labels), "how many": lambda: gather(prepared, 15)}
    works |= {view: partial(project, prepared, view) for view in ("pca", "neighbours")}
    works |= {"explain": lambda: explain(result), "stability": lambda: stability_of(result)}
    works |= {
        each: partial(write_answer, answer, None, Output(io.BytesIO(), each)) for each in ("csv", "parquet", "xlsx")
    }
    works |= {
        "report": lambda: write_report(answer, io.BytesIO()),
        "project": lambda: write_project(Work(source, result.recipe), answer, io.BytesIO()),
    }
    for name in list(works):
        cells[name] = measured(works.pop(name))
    cache.drop_unused(0)
    return cells


def library(cases):
    library_cells("mixed", 300)
    grid(cases, [library_cells(*case) for case in cases])


def twins(cases):
    race_header()
    for kind, rows in cases:
        if kind == "log" or (kind == "wide" and rows > 500_000):
            continue
        X = covey.Prepare().fit_transform(table(kind, rows))
        name, repeats, target = f"{kind}, {rows:,}", max(1, 10_000 // rows), 2 if rows >= 100_000 else 1
        ours, theirs = race(
            f"k-means, {name}",
            partial(covey.KMeans(8, random_state=0).fit, X),
            partial(cluster.KMeans(8, random_state=0).fit, X),
            target,
            repeats,
        )
        assert ours.inertia_ <= 1.01 * theirs.inertia_
        for own, peer in (("davies_bouldin", "davies_bouldin_score"), ("calinski_harabasz", "calinski_harabasz_score")):
            race(
                f"{own}, {name}",
                partial(getattr(metrics, own), X, ours.labels_),
                partial(getattr(peer_metrics, peer), X, ours.labels_),
                target,
                repeats,
            )
        # scikit-learn's DBSCAN holds every neighbourhood, so duplicates or a million rows exhaust the memory. On
        # 100,000 wide rows it takes many minutes, and Covey samples.
        if rows <= (1000 if kind in ("duplicates", "wide") else 100_000):
            eps = covey.DBSCAN().fit(X).eps_ or 0.5
            race(
                f"DBSCAN, {name}",
                partial(covey.DBSCAN(eps).fit, X),
                partial(cluster.DBSCAN(eps, n_jobs=-1).fit, X),
                target,
                repeats,
                int(rows < 10_000),
            )


def command_line(cases):
    def cells(kind, rows):
        with tempfile.TemporaryDirectory() as name:
            source, out, saved = (
                Path(name) / each for each in ("in.parquet" if kind == "wide" else "in.csv", "out.csv", "p.covey")
            )
            table(kind, rows).to_parquet(source) if kind == "wide" else table(kind, rows).to_csv(source, index=False)
            out = out.with_suffix(source.suffix)
            runs = {"cluster": ("cluster", source, "--save", saved), "assign": ("assign", saved, source)}
            return {
                name: "{:.1f} s, {:.1f} GB".format(*command("-m", "covey", *each, "--out", out))
                for name, each in runs.items()
            }

    grid(cases, [cells(*case) for case in cases])


def browser(cases):
    from browser import page_times

    cases = [(kind, rows) for kind, rows in cases if kind != "wide" or rows <= 100_000]
    grid(cases, [page_times(table(*case)) for case in cases])


def grid(cases, columns):
    header("", *(f"{kind}, {rows:,}" for kind, rows in cases))
    for name in dict.fromkeys(name for cells in columns for name in cells):
        row(name, *(cells.get(name, "") for cells in columns))


if __name__ == "__main__":
    parts = {"library": library, "twins": twins, "command": command_line, "browser": browser}
    sizes, kinds = [int(each) for each in sys.argv if each.isdigit()], [each for each in sys.argv if each in KINDS]
    for part in [each for each in sys.argv if each in parts] or parts:
        parts[part]([(kind, rows) for rows in sizes or SIZES for kind in kinds or KINDS])
