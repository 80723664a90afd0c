"""What the folders around Parquet files say about them."""

import re
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from covey.errors import CoveyError

_TABLE_FORMATS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json*", "Hudi": ".hoodie"}
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,14}")


def refuse_table_formats(files: list[Path]) -> None:
    """Their files also hold the rows that were since changed or deleted. Only their log says which."""
    for folder in {folder for file in files for folder in file.parents}:
        for name, log in _TABLE_FORMATS.items():
            if any(folder.glob(log)):
                raise CoveyError(
                    f"{folder} is a table in the {name} format, so its files may hold rows that were deleted. "
                    "Export the table as plain Parquet, or load it in Spark and use covey.spark."
                )


def folder_columns(root: Path, files: list[Path]) -> dict[str, pa.Array]:
    """From folders named column=value: a value for each file. They are numbers only if that keeps their spelling."""
    keys = []
    for file in files:
        pairs = (part.split("=", 1) for part in file.relative_to(root).parts[:-1] if "=" in part)
        keys.append({unquote(name): None if value == _NULL_KEY else unquote(value) for name, value in pairs})
    columns = {}
    for name in dict.fromkeys(name for each in keys for name in each):
        values = [each.get(name) for each in keys]
        are_numbers = all(value is None or _WHOLE_NUMBER.fullmatch(value) for value in values)
        columns[name] = pa.array(values, pa.string()).cast(pa.int64() if are_numbers else pa.string())
    return columns
