"""Real executors, in processes of their own on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ari, run_examples

import covey
from covey.cli import main
from covey.scale.executors import session

MASTER = "local-cluster[2,1,1024]"
X, TRUTH = covey.make_mixture(260_000, 3, 6, 8.0)
ORDER = np.argsort(TRUTH, kind="stable")
TABLE = pd.DataFrame(X[ORDER].round(3), columns=list("xyz")).assign(id=np.arange(len(X)))
needs_java = pytest.mark.skipif(not shutil.which("java"), reason="Java is not installed")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    TABLE.to_parquet(folder / "in.parquet", row_group_size=40_000)
    TABLE[::10].to_csv(folder / "in.csv", index=False)
    return folder


def labels_of(frame):
    return frame.select("id", "cluster").toArrow().sort_by("id")["cluster"].to_numpy()


@pytest.fixture(scope="class")
def frame(folder):
    with session(MASTER) as spark:
        yield spark.read.parquet(str(folder / "in.parquet")).repartitionByRange(4, "id").cache()


@needs_java
class TestDataFrames:
    @pytest.mark.parametrize("method", [covey.RSPCE, covey.CoveringKMeans, covey.Auto])
    def test_clusters_match_one_machine(self, frame, method):
        found = covey.spark.cluster(frame, model := method(random_state=0))
        assert found.columns == [*frame.columns, "cluster"] and len(model.labels_) < len(TABLE)
        assert ari(method(random_state=0).fit(X[ORDER]).labels_, labels_of(found)) > 0.999

    def test_a_fitted_model_labels_there_as_it_does_here(self, frame):
        prepare = covey.Prepare(scale="standard").fit(TABLE[::50].drop(columns="id"))
        model = covey.SSMD(random_state=0).fit(prepare.transform(TABLE[::50]))
        assert np.array_equal(
            labels_of(covey.spark.assign(frame, model, prepare)), model.predict(prepare.transform(TABLE))
        )
        with pytest.raises(covey.CoveyError, match="lacks the column “x”"):
            covey.spark.assign(frame.drop("x"), model, prepare)

    def test_the_examples_in_the_docstrings(self, frame):
        for function in (covey.spark.cluster, covey.spark.assign):
            assert run_examples(function, spark=frame.sparkSession)

    def test_a_killed_executor_changes_nothing(self, frame, folder):
        armed = folder / "armed"

        def dying(batches):
            try:
                armed.unlink()
                daemon = Path(f"/proc/{os.getppid()}/stat").read_text()
                os.kill(int(daemon.rpartition(")")[2].split()[1]), signal.SIGKILL)  # this task's own executor
            except FileNotFoundError:
                yield from batches

        class Sabotaged(covey.CoveringKMeans):
            def fit_blocks(self, sample, blocks):
                armed.touch()  # the next job is Lloyd's phase
                return super().fit_blocks(sample, blocks)

        fragile, executors = frame.mapInArrow(dying, frame.schema), frame.sparkSession.sparkContext._jsc.sc()
        calm = covey.spark.cluster(fragile, first := covey.CoveringKMeans(6, random_state=0))
        expected, before = labels_of(calm), executors.getExecutorIds().toString()
        found = labels_of(covey.spark.cluster(fragile, second := Sabotaged(6, random_state=0)))
        assert not armed.exists() and executors.getExecutorIds().toString() != before
        assert np.array_equal(found, expected) and np.allclose(first.cluster_centers_, second.cluster_centers_)


@needs_java
@pytest.mark.parametrize(("name", "options"), [("in.parquet", ["covering", "--as-published"]), ("in.csv", ["rspce"])])
def test_the_command_writes_the_same_file_on_spark(folder, monkeypatch, name, options):
    monkeypatch.setattr("covey.data.sources.large.LARGE_BYTES", 1000)
    monkeypatch.setattr("covey.data.streams.parquet._BATCH_CELLS", 500_000)
    monkeypatch.setattr("covey.methods.covering.covers._GATHERED_CELLS", 500_000)
    for out, spark in (("here.csv", []), ("there.csv", ["--spark", MASTER])):
        assert main(["cluster", str(folder / name), "--out", str(folder / out), "--method", *options, *spark]) == 0
    assert (folder / "here.csv").read_bytes() == (folder / "there.csv").read_bytes()
    assert not list(folder.glob(".*"))


ON_SPARK_CONNECT = """
import sys
import covey
from pyspark.sql import SparkSession

settings = {"spark.connect.grpc.binding.address": "127.0.0.1", "spark.ui.enabled": "false"}
spark = SparkSession.builder.remote("local[2]").config(map=settings).getOrCreate()
frame = spark.read.parquet(sys.argv[1])
for model in (covey.RSPCE(random_state=0), covey.CoveringKMeans(6, random_state=0)):
    covey.spark.cluster(frame, model).toArrow().to_pandas().to_parquet(f"{type(model).__name__}.parquet")
"""


@needs_java
def test_spark_connect_takes_any_name_of_column(tmp_path):
    """In a process of its own, because one process cannot hold both kinds of session."""
    table = TABLE[::20].set_axis(["Sepal.Length", "a `quoted` name", "z", "id"], axis=1)
    table.to_parquet(tmp_path / "in.parquet")
    environment = os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    subprocess.run([sys.executable, "-c", ON_SPARK_CONNECT, "in.parquet"], cwd=tmp_path, env=environment, check=True)
    for method in ("RSPCE", "CoveringKMeans"):
        found = pd.read_parquet(tmp_path / f"{method}.parquet").sort_values("id")
        assert list(found.columns) == [*table.columns, "cluster"]
        assert ari(TRUTH[ORDER][::20], found["cluster"]) > 0.99


@pytest.mark.parametrize("missing", ['pip install ".[spark]"', "Java 17"])
def test_what_is_missing_is_named(folder, monkeypatch, capsys, missing):
    if "Java" in missing:
        monkeypatch.setenv("JAVA_HOME", str(folder))
    else:
        monkeypatch.setitem(sys.modules, "pyspark", None)
    assert main(["cluster", str(folder / "in.csv"), "--out", str(folder / "no.csv"), "--spark", "local"]) == 1
    assert missing in capsys.readouterr().err
