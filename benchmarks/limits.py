"""Input at and past each limit of a table in memory, read and clustered under a cap on memory and time."""

import gzip
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from measure import command, header, row
from pyarrow import csv, parquet

from covey.data import limits

CAPPED = """
import resource, signal, sys
resource.setrlimit(resource.RLIMIT_DATA, (16 * 10**9,) * 2)
signal.alarm(240)
import covey
try:
    X = covey.Prepare().fit_transform(covey.read_table(sys.argv[1]))
    print(covey.Auto(random_state=0).fit(X).n_clusters_, "clusters")
except covey.CoveyError as error:
    print(error)
"""


def numbers(rows, columns):
    random, side = np.random.default_rng(0), (np.arange(rows) % 2 * 60).astype(np.int8)
    return pa.table({f"x{place}": random.integers(30, size=rows, dtype=np.int8) + side for place in range(columns)})


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


CASES = {
    "20,000,000 rows of CSV": lambda path: csv.write_csv(numbers(limits.MOST_ROWS, 2), path),
    "More rows": lambda path: csv.write_csv(numbers(limits.MOST_ROWS + 100, 2), path),
    "100,000 columns of CSV": lambda path: csv.write_csv(numbers(100, limits.MOST_COLUMNS), path),
    "More columns": lambda path: csv.write_csv(numbers(100, limits.MOST_COLUMNS + 1), path),
    "250,000,000 cells of CSV": lambda path: csv.write_csv(numbers(5_000_000, 50), path),
    "More cells, as Parquet": lambda path: parquet.write_table(numbers(5_000_001, 50), path),
    "Over 1 GB": lambda path: sparse(path, limits.MOST_BYTES + 1),
    "Over 2 GB unpacked": lambda path: path.write_bytes(gzip.compress(b"1,2\n" * 25_000_000) * 21),
}

if __name__ == "__main__":
    header("Input", "Seconds", "Peak memory", "Outcome")
    with tempfile.TemporaryDirectory() as folder:
        for name, write in CASES.items():
            write(path := Path(folder) / "table")
            took, peak, printed = command("-c", CAPPED, path)
            row(name, f"{took:.0f}", f"{peak:.1f} GB", printed.strip())
