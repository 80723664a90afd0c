"""Where a table comes from: a file, a sample or the generator."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

import pandas as pd

from covey.data.generate import make_mixture
from covey.data.reading import Reading
from covey.data.table import Table, load_table, table_of
from covey.home import APP_FOLDER


class SampleFile(NamedTuple):
    title: str
    about: str


SAMPLES = {
    "customers": SampleFile("Customers", "An untidy shop export in mixed units. Generated, with five segments."),
    "blobs": SampleFile(
        "Twelve blobs", "Round groups in two columns, where you can see what a method does. Generated."
    ),
    "penguins": SampleFile("Penguins", "Three species on Antarctic islands. Horst, Hill and Gorman (2020)."),
    "iris": SampleFile("Iris", "Three kinds of flower, two of which touch. Fisher (1936)."),
    "wine": SampleFile("Wine", "The chemistry of wines from three cultivars. Forina et al., through UCI."),
}


@dataclass(frozen=True, eq=False)
class File:
    name: str
    data: bytes = field(repr=False)

    @cached_property
    def key(self) -> str:
        return f"{sha256(self.data).hexdigest()} {self.name}"

    def load(self, reading: Reading) -> Table:
        return load_table(self.data, self.name, reading)


@dataclass(frozen=True)
class Sample:
    sample: str = "customers"

    @property
    def key(self) -> str:
        return repr(self)

    @property
    def data(self) -> bytes:
        return (APP_FOLDER / "sample_data" / f"{self.sample}.csv").read_bytes()

    def load(self, reading: Reading) -> Table:
        return load_table(self.data, SAMPLES[self.sample].title, reading)


@dataclass(frozen=True)
class Generated:
    rows: int = 100_000
    columns: int = 2
    k: int = 10
    separation: float = 6.0
    imbalance: float = 3.0
    noise: float = 0.0
    random_state: int = 0

    @property
    def key(self) -> str:
        return repr(self)

    def load(self, reading: Reading) -> Table:
        X, labels = make_mixture(**asdict(self))
        frame = pd.DataFrame(X.round(4), columns=[f"x{place + 1}" for place in range(self.columns)])
        return table_of(frame.assign(label=labels), "Generated mixture")


Source = File | Sample | Generated
