"""`covey cluster` on Parquet sorted by cluster, against pyarrow reading and rewriting it. Needs 10 GB of disk."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from measure import command, header, row
from pyarrow import parquet

import covey

K, COLUMNS = 20, 10
REWRITE = """
import sys
from pyarrow import parquet
file = parquet.ParquetFile(sys.argv[1])
with open(sys.argv[2], "wb") as out:
    with parquet.ParquetWriter(out, file.schema_arrow) as writer:
        for group in range(file.num_row_groups):
            writer.write_table(file.read_row_group(group))
"""


def write_sorted(path, rows):
    X, labels = covey.make_mixture(200_000, COLUMNS, K)
    random, sizes = np.random.default_rng(1), np.bincount(labels) * (rows // len(X))
    schema = pa.schema({f"x{place}": pa.float64() for place in range(COLUMNS)})
    with parquet.ParquetWriter(path, schema) as writer:
        for cluster, size in enumerate(sizes):
            block = random.standard_normal((COLUMNS, size)) + X[labels == cluster].mean(axis=0)[:, None]
            writer.write_table(pa.table(list(block), schema))
    return np.repeat(np.arange(K, dtype=np.int8), sizes)


if __name__ == "__main__":
    header("Rows", "Method", "k (of 20)", "ARI", "Covey", "pyarrow", "Times as long", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        source, out = Path(folder) / "in.parquet", Path(folder) / "out.parquet"
        for rows in map(int, sys.argv[1:] or (5_000_000, 50_000_000)):
            truth = write_sorted(source, rows)
            peer, *_ = command("-c", REWRITE, source, out)
            for method in ("auto", "rspce", "covering"):
                out.unlink()
                took, peak, _ = command("-m", "covey", "cluster", source, "--out", out, "--method", method)
                labels = parquet.read_table(out, columns=["cluster"])["cluster"].to_numpy()
                ari = covey.metrics.agreement(truth[::50], labels[::50])["ARI"]
                times = f"{took:.1f} s", f"{peer:.1f} s", f"{took / peer:.2f}"
                row(f"{len(labels):,}", method, labels.max() + 1, ari, *times, f"{peak:.2f} GB")
