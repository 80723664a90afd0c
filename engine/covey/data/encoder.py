"""From any batch of a file's cells to the matrix, as a sample of that file has settled it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from covey.data.cells.column import Conventions, read_as
from covey.data.encoding import LevelEncoding, NumberEncoding
from covey.data.prepare import encode_table
from covey.data.reading import Reading
from covey.data.table import distinct_names


class Encoder(NamedTuple):
    encodings: list[NumberEncoding | LevelEncoding]
    reading: Reading

    def values(self, cells: pa.Table) -> pd.DataFrame:
        """The features that it has. A batch of a sorted file can look unlike the whole, so nothing is guessed."""
        columns = dict(zip(distinct_names(cells.column_names), cells.columns, strict=True))
        values = {
            each.name: read_as(
                columns[each.name],
                each.kind,
                Conventions(self.reading.decimal.get(each.name), self.reading.day_first.get(each.name)),
                getattr(each, "levels", []),
            )
            for each in self.encodings
            if each.name in columns
        }
        return pd.DataFrame(values, copy=False)

    def matrix(self, cells: pa.Table) -> np.ndarray:
        return encode_table(self.encodings, self.values(cells))
