"""A Parquet file's cells."""

from typing import Any

import pyarrow as pa
from pyarrow import parquet

from covey.data.limits import check_bytes, check_shape
from covey.errors import CoveyError
from covey.progress import report

INT96_UNIT = "us"  # in nanoseconds, the default, a date after 2262 wraps round
_BATCH_ROWS = 16_384


def open_parquet(source: str | pa.NativeFile, **options: Any) -> parquet.ParquetFile:
    return parquet.ParquetFile(source, coerce_int96_timestamp_unit=INT96_UNIT, **options)


def read_parquet(data: bytes) -> pa.Table:
    try:
        file = open_parquet(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        batches: list[pa.RecordBatch] = []
        size = 0
        for batch in file.iter_batches(_BATCH_ROWS):  # repeated text unpacks to far more than the file's own figure
            report("Reading the file", len(batches) * _BATCH_ROWS / file.metadata.num_rows)
            size += batch.nbytes
            check_bytes(size, unpacked=True)
            batches.append(batch)
        schema = file.schema_arrow
        return in_schema(pa.Table.from_batches(batches, schema), without_views(schema))
    except pa.ArrowException, OSError:
        raise CoveyError("The Parquet file is damaged or cut short. Fetch it again.") from None


def in_schema(table: pa.Table, schema: pa.Schema) -> pa.Table:
    table = table.replace_schema_metadata()
    return table if table.schema.equals(schema) else table.cast(schema)


def without_views(schema: pa.Schema) -> pa.Schema:
    """Arrow cannot take rows from its view types, which Polars writes."""
    return pa.schema(map(_plain_field, schema))


def _plain_field(field: pa.Field) -> pa.Field:
    kind = field.type
    if pa.types.is_string_view(kind):
        return field.with_type(pa.large_string())
    if pa.types.is_binary_view(kind):
        return field.with_type(pa.large_binary())
    if not kind.num_fields or "_view" not in str(kind):
        return field
    if pa.types.is_struct(kind):
        return field.with_type(pa.struct(map(_plain_field, kind)))
    if pa.types.is_map(kind):
        return field.with_type(pa.map_(_plain_field(kind.key_field), _plain_field(kind.item_field)))
    return field.with_type(pa.large_list(_plain_field(kind.value_field)))
