"""Start Spark, and run tasks on its executors."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from covey.errors import CoveyError
from covey.progress import report
from covey.threads import Spread

_TASKS_PER_CORE = 8  # in one job, whose outcomes the driver then holds


def need_pyspark() -> None:
    try:
        import pyspark  # noqa: F401
    except ImportError:
        raise CoveyError("Spark needs PySpark. Install it with: pip install 'covey[spark]'") from None


@contextmanager
def session(master: str) -> Iterator[Any]:
    need_pyspark()
    if not shutil.which(Path(home, "bin", "java") if (home := os.environ.get("JAVA_HOME")) else "java"):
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
        yield (spark := SparkSession.builder.master(master).appName("covey").config(map=settings).getOrCreate())
    except (Py4JError, PySparkException) as error:
        raise CoveyError(f"Spark failed on {master}: {_cause(error)}") from None
    finally:
        if spark:
            spark.stop()


def on_executors(spark: Any) -> Spread:
    def spread(work: Callable[[Any], Any], items: Sequence[Any], step: str) -> Iterator[Any]:
        context, start = spark.sparkContext, 0
        while wave := items[start : start + _TASKS_PER_CORE * context.defaultParallelism]:
            report(step, start / len(items))
            yield from map(raised, context.parallelize(wave, len(wave)).map(caught(work)).collect())
            start += len(wave)

    return spread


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
