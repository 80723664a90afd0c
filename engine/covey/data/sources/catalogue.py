"""The sources that fit in memory, and the choice between those and a stream."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from inspect import signature
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from covey.data.files.paths import file_bytes
from covey.data.reading import Reading
from covey.data.sources.base import BaseSource
from covey.data.sources.drawing import FEWEST_POINTS, Stroke, points_of
from covey.data.sources.generate import make_mixture
from covey.data.sources.large import Large, is_large
from covey.data.sources.shapes import SHAPES, make_shapes
from covey.data.table import Table, load_table, table_of
from covey.errors import CoveyError
from covey.home import APP_FOLDER
from covey.parameters import parameter


class SampleFile(NamedTuple):
    title: str
    about: str


SAMPLES = {
    "customers": SampleFile("Customers", "An untidy shop export in mixed units. Generated, with five segments."),
    "purchases": SampleFile(
        "Purchase log", "A row for each item that a shop sold, to be summed up by customer. Generated."
    ),
    "blobs": SampleFile(
        "Twelve blobs", "Round groups in two columns, where you can see what a method does. Generated."
    ),
    "penguins": SampleFile("Penguins", "Three species on Antarctic islands. Horst, Hill and Gorman (2020)."),
    "iris": SampleFile("Iris", "Three kinds of flower, two of which touch. Fisher (1936)."),
    "wine": SampleFile("Wine", "The chemistry of wines from three cultivars. Forina et al., through UCI."),
}


@dataclass(frozen=True, eq=False)
class File(BaseSource):
    name: str
    data: bytes = field(repr=False)
    is_upload = True

    @cached_property
    def key(self) -> str:
        return f"{sha256(self.data).hexdigest()} {self.name}"

    def load(self, reading: Reading) -> Table:
        return load_table(self.data, self.name, reading)

    def file_content(self) -> bytes:
        return self.data

    def bytes_held(self) -> int:
        return len(self.data)


@dataclass(frozen=True)
class Sample(BaseSource):
    sample: str = "customers"

    @property
    def key(self) -> str:
        return repr(self)

    @property
    def name(self) -> str:
        return f"{self.sample}.csv"

    def file_content(self) -> bytes:
        return (APP_FOLDER / "sample_data" / self.name).read_bytes()

    def load(self, reading: Reading) -> Table:
        return load_table(self.file_content(), SAMPLES[self.sample].title, reading)


@dataclass(frozen=True)
class Generated(BaseSource):
    rows: int = parameter(100_000, "Rows", "", low=200, high=1_000_000)
    columns: int = parameter(2, "Columns", "", low=1, high=50)
    k: int = parameter(10, "Clusters", "", low=1, high=60)
    separation: float = parameter(
        6.0, "Separation", "The gap between clusters, in standard deviations.", low=1, high=12, step=0.5
    )
    imbalance: float = parameter(
        3.0, "Imbalance", "The largest cluster's rows over the smallest's.", low=1, high=20, step=0.5
    )
    noise: float = parameter(0.0, "Noise", "The share of rows that belong to no cluster.", high=0.5, step=0.01)
    random_state: int = parameter(0, "Seed", "", high=2**31)
    shape: str = parameter(
        "mixture", "Shape", "", options={"mixture": "Round blobs"} | {name: each[0] for name, each in SHAPES.items()}
    )

    @property
    def key(self) -> str:
        return repr(self.call()[1])

    def cells_to_generate(self) -> int:
        return self.rows * self.columns

    def call(self) -> tuple[Callable[..., tuple[np.ndarray, np.ndarray]], dict[str, Any]]:
        """The function that makes the rows, and the settings that it takes."""
        make: Callable[..., Any] = make_mixture if self.shape == "mixture" else make_shapes
        return make, {name: getattr(self, name) for name in signature(make).parameters}

    def load(self, reading: Reading) -> Table:
        make, settings = self.call()
        X, labels = make(**settings)
        frame = pd.DataFrame(X.round(4), columns=[f"x{place + 1}" for place in range(X.shape[1])])
        return table_of(frame.assign(label=labels), SHAPES.get(self.shape, ["Generated mixture"])[0])


@dataclass(frozen=True)
class Drawn(BaseSource):
    strokes: tuple[Stroke, ...] = ()
    name = "drawing.csv"
    may_be_empty = True

    @cached_property
    def key(self) -> str:
        return sha256(repr(self).encode()).hexdigest()

    @cached_property
    def points(self) -> np.ndarray:
        return points_of(self.strokes)

    def bytes_held(self) -> int:
        return self.points.nbytes

    def file_content(self) -> bytes:
        return pd.DataFrame(self.points, columns=["x", "y"]).to_csv(index=False).encode()

    def load(self, reading: Reading) -> Table:
        if len(self.points) < FEWEST_POINTS:
            raise CoveyError("The drawing has too few points. Draw some on the Data page, or choose another table.")
        return load_table(self.file_content(), "Drawing", reading)


BuiltIn = Sample | Generated | Drawn  # a few settings stand for the whole table
Source = File | Large | BuiltIn


def source_at(path: Path, seed: int = 0, least_rows: int = 0) -> File | Large:
    return Large(path, seed, least_rows) if is_large(path) else File(path.name, file_bytes(path))
