"""Cluster a Spark DataFrame. Rows reach Python as Arrow batches on the executors; the driver gets only a sample."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn.utils.validation import check_is_fitted

from covey.data.files.formats import Cells
from covey.data.names import free_name
from covey.data.preparing.encoder import Encoder
from covey.data.preparing.prepare import Prepare
from covey.data.reading import Reading
from covey.data.sources.large import sample_size
from covey.data.table import Table, with_values
from covey.docstrings import with_arguments
from covey.methods.auto.estimator import Auto
from covey.methods.base import Clusterer
from covey.methods.centres.blocks import Blocks
from covey.scale.executors import caught, on_executors, raised

__all__ = ["assign", "cluster"]
_BATCH_CELLS = 2_000_000
_ARGUMENTS = {
    "frame": ("pyspark.sql.DataFrame", "The rows, in a classic session or in Spark Connect."),
    "model": ("a Covey method", "`cluster` fits it, and `assign` needs it fitted."),
    "prepare": ("Prepare", "What makes the model's matrix. It is fitted along with the model."),
}


@with_arguments(_ARGUMENTS)
def cluster(frame: Any, model: Clusterer | None = None, prepare: Prepare | None = None) -> Any:
    """`frame` with a `cluster` column. It fits `model` (Auto by default) and `prepare`, which you can then look at.

    Both learn from a random sample. RSPCE fits its blocks on the executors, and covering k-means runs Lloyd's phase
    over all partitions. `frame` is read a few times, so cache it if it is costly to make.

    Returns
    -------
    pyspark.sql.DataFrame

    Examples
    --------
    >>> frame = spark.read.csv("sample_data/iris.csv", header=True, inferSchema=True)
    >>> model, prepare = covey.KMeans(3, random_state=0), covey.Prepare()
    >>> covey.spark.cluster(frame, model, prepare).select("cluster").distinct().count()
    3
    """
    model, prepare = Auto(random_state=0) if model is None else model, Prepare() if prepare is None else prepare
    seed = model.random_state if isinstance(model.random_state, int) else None
    sample = _sample(frame, sample_size(len(frame.columns), model.rows_wanted()), seed)
    X = prepare.fit_transform(sample)
    encoder = prepare.encoder_
    model.fit_blocks(X, Blocks(lambda work, _: _each(frame, encoder, work), on_executors(frame.sparkSession)))
    return _labelled(frame, encoder, model)


@with_arguments(_ARGUMENTS)
def assign(frame: Any, model: Clusterer, prepare: Prepare) -> Any:
    """`frame` with a `cluster` column, from any fitted model and the fitted `prepare` that made its matrix.

    Returns
    -------
    pyspark.sql.DataFrame

    Examples
    --------
    >>> frame = spark.read.csv("sample_data/iris.csv", header=True, inferSchema=True)
    >>> model, prepare = covey.KMeans(3, random_state=0), covey.Prepare()
    >>> model = model.fit(prepare.fit_transform(frame.toArrow()))
    >>> covey.spark.assign(frame, model, prepare).columns[-1]
    'cluster'
    """
    check_is_fitted(model)
    sample = _sample(frame, sample_size(len(frame.columns)), 0)
    prepare.transform(sample)  # a missing column is refused now, and not when the result is used
    return _labelled(frame, prepare.encoder_.for_table(sample), model)


def _sample(frame: Any, size: int, seed: int | None) -> Table:
    rows = frame.count()
    share = min(1.0, (size + 5 * size**0.5) / max(1, rows))
    table = with_values(Cells(frame.sample(fraction=share, seed=seed).toArrow(), "Parquet", Reading(), [], [], []), "")
    return replace(table, file_rows=rows)


def _map_tables(frame: Any, work: Callable[[pa.Table], pa.Table], schema: Any) -> Any:
    """Like `mapInArrow`, which takes the dot in a name like Sepal.Length for a field of a struct."""
    names = frame.columns

    def on_partition(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for cells in _gathered(batches):
            yield from work(cells.rename_columns(names)).to_batches()

    return frame.toDF(*(f"column_{place}" for place in range(len(names)))).mapInArrow(on_partition, schema)


def _gathered(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Table]:
    """Spark's batches are too small to be worth a call of the kernels each."""
    held: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        held.append(batch)
        if sum(map(len, held)) * batch.num_columns >= _BATCH_CELLS:
            yield pa.Table.from_batches(held)
            held = []
    if held:
        yield pa.Table.from_batches(held)


def _each(frame: Any, encoder: Encoder, work: Callable[[np.ndarray], Any]) -> list[Any]:
    attempt = caught(lambda cells: work(encoder.matrix(cells)))
    done = _map_tables(frame, lambda cells: pa.table({"outcome": [pickle.dumps(attempt(cells))]}), "outcome binary")
    return [raised(pickle.loads(row.outcome)) for row in done.collect()]


def _labelled(frame: Any, encoder: Encoder, model: Clusterer) -> Any:
    from pyspark.sql.types import IntegerType, StructField, StructType

    name, prototypes = free_name("cluster", frame.columns), model.prototypes()
    schema = StructType([*frame.schema.fields, StructField(name, IntegerType())])
    return _map_tables(
        frame, lambda cells: cells.append_column(name, [prototypes.label(encoder.matrix(cells))]), schema
    )
