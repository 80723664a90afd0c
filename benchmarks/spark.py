"""Covering k-means against MLlib's k-means|| on 2,000,000 x 7, from one cached DataFrame to the cost of all rows."""

import sys
from functools import partial

import numpy as np
import pyarrow as pa
from measure import header, row, seconds
from pyspark.ml.clustering import KMeans
from pyspark.ml.feature import VectorAssembler
from pyspark.sql import functions

import covey
from covey.methods.centres.lloyd import nearest
from covey.metrics.centres import residuals
from covey.scale.executors import session

ROWS = 2_000_000


def tables():
    yield "40 blobs", covey.make_mixture(ROWS, 7, 40, 4.0, 10.0)[0]
    random = np.random.default_rng(0)  # like meter readings: long tails, and appliances that are mostly off
    loads = random.lognormal(0, 0.5, (ROWS, 4)) * (random.random((ROWS, 4)) < [0.1, 0.3, 0.5, 1])
    X = np.column_stack([loads[:, :3], loads.sum(axis=1), loads @ [2, 1, 1, 3], random.normal(size=(ROWS, 2))])
    yield "Skewed", (X - X.min(axis=0)) / np.ptp(X, axis=0)


def ours(frame, k, seed):
    model = covey.CoveringKMeans(k, random_state=seed)
    prepare = covey.Prepare(scale="none", roles={"*": "feature"})  # MLlib gets every column too
    covey.spark.cluster(frame, model, prepare).agg(functions.max("cluster")).collect()
    return model.cluster_centers_


def theirs(vectors, k, seed):
    """Its fit labels every row once, for the summary."""
    return np.array(KMeans(k=k, seed=seed).fit(vectors).clusterCenters())


if __name__ == "__main__":
    with session(sys.argv[1] if len(sys.argv) > 1 else "local-cluster[2,1,1024]") as spark:
        header("Data", "k", "Covey", "MLlib", "Ratio", "Cost over MLlib's")
        for name, X in tables():
            frame = spark.createDataFrame(pa.table({f"x{place}": each for place, each in enumerate(X.T)}))
            frame = frame.repartition(2).localCheckpoint().cache()
            vectors = (
                VectorAssembler(inputCols=frame.columns, outputCol="features")
                .transform(frame)
                .select("features")
                .cache()
            )
            ours(frame, 5, 0), theirs(vectors, 5, 0)  # warm up
            for k in (20, 100):
                sides = (ours, frame), (theirs, vectors)
                runs = [[seconds(partial(fit, data, k, seed)) for fit, data in sides] for seed in range(2)]
                own, peer = (min(run[side][0] for run in runs) for side in (0, 1))
                costs = [
                    sum(residuals(X, run[side][1], nearest(X, run[side][1])).sum() for run in runs) for side in (0, 1)
                ]
                row(name, k, f"{own:.1f} s", f"{peer:.1f} s", f"{peer / own:.1f}x", costs[0] / costs[1])
            frame.unpersist(), vectors.unpersist()
