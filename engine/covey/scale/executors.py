"""Start Spark, and run tasks on its executors."""

import os
import pickle
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from covey.errors import CoveyError
from covey.progress import report
from covey.threads import Spread

_TASKS_PER_CORE = 8  # in one job, whose outcomes the driver then holds


def need_pyspark() -> None:
    try:
        import pyspark  # noqa: F401
    except ImportError:
        raise CoveyError('Spark needs PySpark. In Covey\'s folder, run: pip install ".[spark]"') from None


@contextmanager
def session(master: str) -> Iterator[Any]:
    need_pyspark()
    java_home = os.environ.get("JAVA_HOME")
    if not shutil.which("java", path=Path(java_home, "bin") if java_home else None):  # it finds java.exe too
        raise CoveyError(
            "Spark needs Java 17 or later. Install it (on Debian: apt install default-jre-headless), or set JAVA_HOME."
        )
    from py4j.protocol import Py4JError
    from pyspark.errors import PySparkException
    from pyspark.find_spark_home import _find_spark_home
    from pyspark.sql import SparkSession

    settings = {"spark.ui.enabled": "false", "spark.ui.showConsoleProgress": "false", "spark.log.level": "OFF"}
    if master.startswith("local"):
        # Spark would listen on the machine's outside address, and look for any Python and for a built checkout.
        local = {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable, "SPARK_HOME": _find_spark_home()}
        os.environ.update(local | {"SPARK_SCALA_VERSION": "2.13"} | dict(os.environ))
    spark = None
    try:
        spark = SparkSession.builder.master(master).appName("covey").config(map=settings).getOrCreate()
        yield spark
    except (Py4JError, PySparkException) as error:
        raise CoveyError(f"Spark failed on {master}: {_cause(error)}") from None
    finally:
        if spark:
            spark.stop()


def on_executors(spark: Any) -> Spread:
    """It uses only DataFrames, because Spark Connect has no `sparkContext`."""
    core_count = cache(partial(_core_count, spark))  # asked once, and only if there is work

    def spread(work: Callable[[Any], Any], items: Sequence[Any], step: str) -> Iterator[Any]:
        per_job = _TASKS_PER_CORE * core_count()
        for start in range(0, len(items), per_job):
            report(step, start / len(items))
            yield from _run_job(spark, work, items[start : start + per_job])

    return spread


def _core_count(spark: Any) -> int:
    """Spark cuts a range into a partition per core."""
    return spark.range(1 << 16).selectExpr("spark_partition_id()").tail(1)[0][0] + 1


def _run_job(spark: Any, work: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    from pyspark import cloudpickle

    attempt = caught(work)

    def outcomes(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            for task in batch.to_pylist():
                outcome = attempt(pickle.loads(task["item"]))
                yield pa.record_batch({"place": [task["place"]], "outcome": [pickle.dumps(outcome)]})

    tasks = pa.table({"place": range(len(items)), "item": [cloudpickle.dumps(item) for item in items]})
    done = spark.createDataFrame(tasks).mapInArrow(outcomes, "place long, outcome binary")
    return [raised(pickle.loads(row.outcome)) for row in sorted(done.collect(), key=lambda row: row.place)]


def caught(work: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Bad input comes back as an outcome. Spark would try it four times, and bury the message."""

    def attempt(item: Any) -> Any:
        try:
            return work(item)
        except CoveyError as error:
            return CoveyError(str(error))

    return attempt


def raised(outcome: Any) -> Any:
    if isinstance(outcome, CoveyError):
        raise outcome
    return outcome


def _cause(error: Exception) -> str:
    """The telling line of a Java or Python traceback."""
    lines = [line.strip(": ") for line in str(error).splitlines() if "Error: " in line or "Exception: " in line]
    return ([line for line in lines if "Error: " in line] or lines or [str(error)])[0][:300]
