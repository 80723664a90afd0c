"""The types of value that cells are read as, and the conversions between them."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from covey.data.cells.clock import DAY
from covey.data.cells.dates import numbered_dates

TYPES = {  # with what their values are called
    "number": "numbers",
    "date": "dates",
    "time": "times of day",
    "duration": "durations",
    "boolean": "yes or no",
    "vector": "lists of numbers",
    "category": "text",
    "text": "text",
}
WORDS = ("category", "text")
_BY_NUMPY_KIND = {"b": "boolean", "M": "date", "m": "duration", "i": "number", "u": "number", "f": "number"}
_LONGEST_DURATION = 1e15  # seconds


def type_of(values: pd.Series) -> str:
    """Of a column that has been read: one of `TYPES`."""
    dtype = values.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return "category"
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_time(dtype.pyarrow_dtype):
        return "time"
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_large_list(dtype.pyarrow_dtype):
        return "vector"
    return _BY_NUMPY_KIND.get(dtype.kind, "text")


def as_numbers(values: pd.Series) -> np.ndarray:
    """As floats: dates in days, and times and durations in seconds. What is not finite is blank."""
    value_type = type_of(values)
    if value_type == "date":
        return (values.to_numpy("datetime64[s]") - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    if value_type == "duration":
        return values.to_numpy() / np.timedelta64(1, "s")
    if value_type == "time":
        return pa.array(values).cast(pa.int32()).cast(pa.float64()).to_numpy(zero_copy_only=False)
    is_plain = values.dtype == np.float64  # pandas' conversion costs more than all else on a short column
    numbers = values.values if is_plain else values.to_numpy(dtype=np.float64, na_value=np.nan)
    return np.where(np.isinf(numbers), np.nan, numbers) if np.isinf(numbers).any() else numbers


def are_whole(numbers: np.ndarray) -> bool:
    """Blanks aside. Measurements show themselves in the first few."""
    return not any((np.floor(part) < part).any() for part in (numbers[:100], numbers))


def times_of_day(seconds: np.ndarray) -> pd.Series:
    is_blank = ~((seconds >= 0) & (seconds <= DAY))
    whole = np.where(is_blank, 0, seconds).astype(np.int32) % DAY
    return _in_arrow(pa.array(whole, mask=is_blank).cast(pa.time32("s")))


def hhmm_seconds(numbers: np.ndarray) -> np.ndarray:
    """930 is 09:30. A number that is no such time is NaN."""
    hours, minutes = np.divmod(numbers, 100)
    is_time = (numbers >= 0) & (numbers <= 2400) & (minutes < 60) & (minutes % 1 == 0)
    return np.where(is_time, 3600 * hours + 60 * minutes, np.nan)


def durations(seconds: np.ndarray) -> pd.Series:
    known = np.where(np.abs(seconds) < _LONGEST_DURATION, seconds, np.nan)
    return pd.Series(np.rint(known * 1000).astype("timedelta64[ms]"))


def vectors(lists: pa.Array | pa.ChunkedArray) -> pd.Series:
    return _in_arrow(lists.cast(pa.large_list(pa.float64()), safe=False))


def typed_values(cells: pa.ChunkedArray) -> pd.Series | None:
    """The values of cells that state their own type."""
    stated = cells.type
    if pa.types.is_boolean(stated):
        return cells.to_pandas().astype("boolean")
    if pa.types.is_integer(stated):
        return pd.Series(cells.to_numpy(), copy=False)
    if pa.types.is_floating(stated) or pa.types.is_decimal(stated):
        return pd.Series(cells.cast(pa.float64(), safe=False).to_numpy(), copy=False)
    if pa.types.is_timestamp(stated) or pa.types.is_date(stated):
        return cells.cast(pa.timestamp("s"), safe=False).to_pandas()
    if pa.types.is_duration(stated):
        return durations(cells.to_numpy() / np.timedelta64(1, "s"))
    if pa.types.is_time(stated):
        return _in_arrow(cells.cast(pa.time32("s"), safe=False))
    if is_list(stated) and (pa.types.is_floating(stated.value_type) or _are_equal_lists_of_integers(cells)):
        return vectors(cells)
    return None


def is_list(stated: pa.DataType) -> bool:
    return pa.types.is_list(stated) or pa.types.is_large_list(stated) or pa.types.is_fixed_size_list(stated)


def converted(values: pd.Series, wanted: str, is_hhmm: bool = False) -> pd.Series | None:
    """Typed values as another type, where one stands for the other."""
    match type_of(values), wanted:
        case (own, _) if own == wanted:
            return values
        case ("boolean" | "duration", "number"):
            return pd.Series(as_numbers(values))
        case ("number", "boolean"):
            return (values == 1).astype("boolean").where(values.isin([0, 1]))
        case ("number", "date"):
            return pd.Series(numbered_dates(as_numbers(values)))
        case ("time" | "number", "duration"):
            return durations(as_numbers(values))
        case ("duration", "time"):
            return times_of_day(as_numbers(values))
        case ("number", "time") if is_hhmm:
            return times_of_day(hhmm_seconds(as_numbers(values)))
        case ("number", "time"):  # hours
            return times_of_day(as_numbers(values) * 3600)
        case ("date", "time"):
            return times_of_day(np.rint(as_numbers(values) % 1 * DAY))
    return None


def _are_equal_lists_of_integers(cells: pa.ChunkedArray) -> bool:
    """Lists of unequal length hold choices."""
    return pa.types.is_integer(cells.type.value_type) and pc.count_distinct(pc.list_value_length(cells)).as_py() <= 1


def _in_arrow(array: pa.Array | pa.ChunkedArray) -> pd.Series:
    return pd.Series(pd.arrays.ArrowExtensionArray(array))
