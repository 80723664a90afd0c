"""Large files, with the thresholds turned down so that small ones take the same path."""

import gzip
import io
import resource
import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import SAMPLES, ari, blobs
from pyarrow import parquet
from scipy.stats import chisquare
from sklearn.cluster import KMeans

import covey
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.work.answer import Answer
from covey.analysis.work.aside import setting_aside
from covey.analysis.work.work import Work
from covey.cli import main
from covey.data.reading import Reading
from covey.data.sources import large
from covey.data.sources.large import Large
from covey.data.streams import parquet as parquet_stream
from covey.data.streams import text
from covey.data.table import load_table
from covey.export.project import open_project, write_project
from covey.methods.centres.blocks import Blocks, lloyd_over
from covey.methods.covering.covers import cover
from covey.scale import partition
from covey.scale.whole import Output, write_answer

X, TRUTH = blobs([[0, 0], [12, 0], [0, 12], [12, 12]], 2500)
SORTED = pd.DataFrame({"n": np.arange(len(X)), "x": X[:, 0].round(3), "y": X[:, 1].round(3)})


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    monkeypatch.setattr(large, "LARGE_BYTES", 1000)
    monkeypatch.setattr(large, "_SAMPLE_ROWS", 1500)
    monkeypatch.setattr(text, "CHUNK", 9000)
    monkeypatch.setattr(parquet_stream, "_BATCH_CELLS", 2000)


def covey_(*arguments):
    return main(list(map(str, arguments)))


def saved(folder, form, table=SORTED):
    path = folder / f"in.{form}"
    if form == "folder":
        path.mkdir()
        for place in range(12):
            table[place * 900 : (place + 1) * 900].to_parquet(path / f"part-{place}.parquet")
        (path / "_SUCCESS").touch()
    elif form == "parquet":
        table.to_parquet(path, row_group_size=1100)
    else:
        table.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("form", ["csv", "csv.gz", "parquet", "folder"])
@pytest.mark.parametrize(("method", "out"), [("auto", "out.csv"), ("covering", "out.parquet")])
def test_a_sorted_file_is_labelled_in_order_and_its_counter_is_no_feature(tmp_path, capsys, form, method, out):
    assert covey_("cluster", saved(tmp_path, form), "--out", tmp_path / out, "--method", method) == 0
    found = covey.read_table(tmp_path / out)
    pd.testing.assert_frame_equal(found.drop(columns="cluster"), SORTED)
    assert ari(TRUTH, found["cluster"]) > 0.999
    notes = capsys.readouterr().err
    assert "a random 1,500 of the 10,000 rows" in notes and "Not features: n." in notes


def test_every_row_is_as_likely_to_be_sampled_and_the_format_plays_no_part(tmp_path):
    streams = [Large(saved(tmp_path, form)).stream(Reading()) for form in ("csv", "parquet", "folder")]
    assert len({stream.sample(300, 5)[1].tobytes() for stream in streams}) == 1
    draws = [streams[1].sample(300, seed) for seed in range(30)]
    assert all(cells["n"].to_pylist() == rows.tolist() for cells, rows in draws)
    assert chisquare(np.bincount(np.concatenate([rows for _, rows in draws]) // 100)).pvalue > 0.01


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_an_untidy_stream_has_the_cells_of_the_whole_file(tmp_path, monkeypatch, encoding, ending):
    monkeypatch.setattr("covey.data.files.encodings._TELLING_BYTES", 2000)
    notes = ['"two\nlines; ""quoted"""', '5" pipe', "", "plain"]
    rows = [
        f"{row};{row % 7},5;{notes[row % 4]};{'Zürich Genève Málaga' if row > 2500 else 'Bern'}" for row in range(3000)
    ]
    header = "id;size;note;city"
    lines = [
        "Export of today",
        "",
        header,
        *rows[:900],
        header,
        "",
        *rows[900:],
        "Total;10494,0;;",
        "",
        "Source: the shop",
    ]
    (path := tmp_path / "in.csv").write_bytes(data := ending.join(lines).encode(encoding))
    whole = load_table(data, "")
    assert len(whole) == 3000
    assert pa.concat_tables(Large(path).stream(Reading()).batches("")).equals(whole.cells)


def test_a_batch_is_read_as_the_whole_file_is_though_it_looks_otherwise(tmp_path):
    """The first rows alone would be yes or no, thousands, and month or day first."""
    part = {"answer": ["yes", "no"], "size": ["1,250", "1,500"], "day": ["01/02/2020", "02/02/2020"]}
    rest = {"answer": ["maybe", "NA"], "size": ["9,5", "9,25"], "day": ["11/30/2021", "11/29/2021"]}
    table = pd.concat([pd.DataFrame(each).iloc[np.arange(3000) % 2] for each in (part, rest)], ignore_index=True)
    path = saved(tmp_path, "csv", table)
    result = run(source := Large(path), Recipe(method="kmeans", settings={"n_clusters": 4}))
    write_answer(Answer(result, np.arange(4)), source.stream(Reading()), Output(out := io.BytesIO(), "csv"))
    assert ari(table["answer"].factorize()[0], pd.read_csv(io.BytesIO(out.getvalue()))["cluster"]) == 1


def test_one_late_cell_keeps_its_column_as_text_in_parquet(tmp_path):
    table = SORTED.astype({"x": object})
    table.loc[9998, "x"] = "12 or so"
    assert covey_("cluster", saved(tmp_path, "csv", table), "--out", tmp_path / "out.parquet") == 0
    found = pd.read_parquet(tmp_path / "out.parquet")
    assert found["x"][9998] == "12 or so" and found["y"].equals(SORTED["y"])


@pytest.mark.parametrize(
    ("bad", "cause"), [("1,2,3,4", "Row 9,001 has more cells"), ('1,"2,3', "Line 9,001 has a quotation")]
)
def test_a_bad_line_late_in_the_file_is_named_and_leaves_the_output(tmp_path, capsys, bad, cause):
    lines = (path := saved(tmp_path, "csv")).read_text().splitlines()
    path.write_text("\n".join([*lines[:9000], bad, *lines[9000:]]))
    (out := tmp_path / "out.csv").write_text("earlier")
    assert covey_("cluster", path, "--out", out) == 1
    assert cause in capsys.readouterr().err and out.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_full_disk_leaves_the_output(tmp_path, capsys, name):
    path, limit = saved(tmp_path, "parquet"), resource.getrlimit(resource.RLIMIT_FSIZE)
    (out := tmp_path / name).write_text("earlier")
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limit[1]))
    try:
        assert covey_("cluster", path, "--out", out, "--method", "kmeans") == 1
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert "Cannot write" in capsys.readouterr().err and out.read_text() == "earlier"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_kill_leaves_the_output_and_no_draft(tmp_path):
    path = tmp_path / "in.csv.gz"
    path.write_bytes(gzip.compress(SORTED.to_csv(index=False).encode(), 1) * 600)
    (out := tmp_path / "out.csv").write_text("earlier")
    process = subprocess.Popen([sys.executable, "-m", "covey", "cluster", path, "--out", out])
    while len(list(tmp_path.iterdir())) < 3:
        assert process.poll() is None
        time.sleep(0.02)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 130 and out.read_text() == "earlier" and len(list(tmp_path.iterdir())) == 2


def test_a_project_of_a_large_file_opens_on_its_sample_and_assigns_the_same_labels(tmp_path):
    path, project = SAMPLES / "customers.csv", tmp_path / "p.covey"
    assert covey_("cluster", path, "--out", tmp_path / "a.csv", "--save", project) == 0
    assert covey_("assign", project, path, "--out", tmp_path / "b.csv") == 0
    first, second = (covey.read_table(tmp_path / name) for name in ("a.csv", "b.csv"))
    assert first["cluster"].equals(second["cluster"]) and first["cluster"].nunique() == 5
    _, result = open_project(project.read_bytes())
    assert result.model is result.fitted and len(result.labels) == 1500


def test_rows_like_those_set_aside_are_set_aside(tmp_path):
    source = Large(saved(tmp_path, "parquet"))
    prepared = run(source, Recipe()).prepared
    result = run(source, setting_aside(prepared.settled(Recipe()), 1500, TRUTH[prepared.table.sampled_rows] == 1))
    write_answer(Answer(result, np.arange(3)), source.stream(Reading()), Output(out := io.BytesIO(), "parquet"))
    labels = pd.read_parquet(out)["cluster"]
    assert np.array_equal(labels == -2, TRUTH == 1) and ari(TRUTH, labels + 2) > 0.999
    with (tmp_path / "p.covey").open("wb") as file:
        write_project(Work(source, result.recipe), Answer(result, np.arange(3)), file)
    assert covey_("assign", tmp_path / "p.covey", source.path, "--out", tmp_path / "again.csv") == 0
    assert np.array_equal(pd.read_csv(tmp_path / "again.csv")["cluster"], labels)


def test_a_folder_keeps_its_partition_column_and_refuses_odd_files(tmp_path, capsys):
    SORTED.assign(side=np.where(TRUTH < 2, "a", "b")).to_parquet(folder := tmp_path / "in", partition_cols=["side"])
    assert covey_("cluster", folder, "--out", tmp_path / "out.csv") == 0
    assert pd.read_csv(tmp_path / "out.csv")["side"].value_counts().to_dict() == {"a": 5000, "b": 5000}
    assert covey_("cluster", folder, "--out", folder / "out.parquet") == 1
    SORTED[["x"]].to_parquet(folder / "odd.parquet")
    assert covey_("cluster", folder, "--out", tmp_path / "out.csv") == 1
    assert "has the column “n”" in capsys.readouterr().err


def test_a_partition_holds_every_row_once_in_random_blocks_and_few_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(partition, "BUCKET_BYTES", 8000)
    folder = tmp_path / "blocks"
    assert covey_("partition", saved(tmp_path, "parquet"), "--out", folder, "--block-size", 500) == 0
    blocks = [pd.read_parquet(path) for path in sorted(folder.glob("*.parquet"))]
    whole = pd.concat(blocks).sort_values("original_row_id", ignore_index=True)
    assert [len(each) for each in blocks] == [500] * 20 and whole.drop(columns="original_row_id").equals(SORTED)
    assert chisquare([np.bincount(each["n"] // 1000) for each in blocks], axis=None).pvalue > 0.01
    assert covey_("partition", tmp_path / "in.parquet", "--out", folder) == 1
    read, opener = [], parquet.ParquetFile
    monkeypatch.setattr(parquet, "ParquetFile", lambda path, **options: read.append(path) or opener(path, **options))
    options = ["--method", "rspce", "--block-size", 500, "--n-blocks", 4]
    assert covey_("cluster", folder, "--save", tmp_path / "p.covey", *options) == 0
    assert len(read) == 4 and open_project((tmp_path / "p.covey").read_bytes())[1].k == 4


def test_blocks_give_the_covers_and_the_centres_of_one_array(monkeypatch):
    monkeypatch.setattr("covey.methods.covering.covers._GATHERED_CELLS", 500)
    monkeypatch.setattr("covey.methods.centres.blocks._WORTH_A_ROUND", 0)
    blocks = Blocks(lambda work, _: map(work, np.array_split(X, 7)))
    assert np.allclose(cover(blocks).centres[:9], cover(Blocks.of(X)).centres[:9])
    centres, cost, _ = lloyd_over(blocks, X[::2500] + 4)
    peer = KMeans(4, init=X[::2500] + 4, tol=0).fit(X)
    assert np.allclose(centres, peer.cluster_centers_) and cost == pytest.approx(peer.inertia_)


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_long_cells_make_the_sample_smaller(tmp_path, monkeypatch, form):
    monkeypatch.setattr(large, "_SAMPLE_BYTES", 100_000)
    table = SORTED.assign(note=SORTED["n"].astype(str) + " word" * 100)
    assert 200 < len(Large(saved(tmp_path, form, table)).load(Reading())) < 350
