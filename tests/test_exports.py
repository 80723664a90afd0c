"""What an export keeps of each cell, and what a failed one leaves behind."""

import errno
import io
import os
import resource
import tempfile
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from helpers import SAMPLES
from pyarrow import parquet

from covey import CoveyError
from covey.cli import main
from covey.data.reading import Reading
from covey.data.sources import large
from covey.data.table import Table, load_table
from covey.export.labels import write_labels

INPUTS = Path(__file__).parent / "fixtures" / "inputs"
TYPED = {
    "day": [date(2020, 1, 2), None],
    "moment": [datetime(2020, 1, 2, 3, 4, 5), datetime(9999, 12, 31)],
    "clock": [time(23, 30), None],
    "spent": [timedelta(hours=26, minutes=5), timedelta(seconds=5)],
}


def exported(data, format):
    table = data if isinstance(data, Table) else load_table(data, "")
    write_labels(table, np.zeros(len(table), int), file := io.BytesIO(), format)
    return file.getvalue()


def columns_of(data, format):
    """Of an export, without its clusters."""
    file = io.BytesIO(exported(data, format))
    if format == "parquet":
        table = parquet.read_table(file)
        return table.remove_column(table.num_columns - 1).to_pydict()
    return {name: cells for name, *cells in list(zip(*openpyxl.load_workbook(file).active.values, strict=True))[:-1]}


def as_parquet(columns):
    parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def cluster(source, out):
    return main(["cluster", str(source), "--out", str(out), "--method", "kmeans", "-k", "2"])


def test_dates_and_times_keep_their_types_from_parquet_through_excel_and_back():
    assert columns_of(as_parquet(TYPED), "xlsx") == TYPED | {"day": [datetime(2020, 1, 2), None]}
    assert columns_of(exported(as_parquet(TYPED), "xlsx"), "parquet") == TYPED | {"cluster": [0, 0]}


def test_what_excel_cannot_hold_is_text():
    columns = {
        "price": [Decimal("19.90"), Decimal("1234567890123456.78")],
        "day": [date(1900, 3, 1), date(1850, 1, 1)],
        "zoned": [datetime(2020, 1, 2, 3, tzinfo=UTC), None],
        "single": pa.array([0.1, float("inf")], pa.float32()),
    }
    assert columns_of(as_parquet(columns), "xlsx") == {
        "price": [19.9, "1234567890123456.78"],
        "day": [datetime(1900, 3, 1), "1850-01-01"],
        "zoned": [datetime(2020, 1, 2, 3), None],
        "single": [0.1, "inf"],
    }
    assert columns_of(as_parquet(columns), "parquet")["price"] == columns["price"]


def test_typed_cells_are_written_to_csv_as_people_write_them():
    columns = TYPED | {"tiny": [Decimal("0.00000010"), None], "late": [timedelta(minutes=-90), None]}
    lines = exported(as_parquet(columns), "csv").decode().splitlines()
    assert lines[1] == "2020-01-02,2020-01-02 03:04:05,23:30:00,26:05:00,0.00000010,-1:30:00,0"


def test_iso_dates_in_text_become_dates():
    lines = ["day,moment,odd,n", *["2020-01-02,2020-01-02 03:04:05,2020-01-02,1e-05"] * 9, ",2020-01-03,2020-02-30,2"]
    data = "\n".join(lines).encode()
    assert {name: cells[-2:] for name, cells in columns_of(data, "parquet").items()} == {
        "day": [date(2020, 1, 2), None],
        "moment": [datetime(2020, 1, 2, 3, 4, 5), datetime(2020, 1, 3)],
        "odd": ["2020-01-02", "2020-02-30"],
        "n": [1e-5, 2],
    }
    assert columns_of(data, "xlsx")["odd"][-2:] == [datetime(2020, 1, 2), "2020-02-30"]


@pytest.mark.parametrize("format", ["xlsx", "parquet"])
def test_codes_keep_their_spelling(format):
    typed = pd.read_csv(INPUTS / "codes.csv", dtype={"state": str, "icd": str, "part": str})
    assert columns_of((INPUTS / "codes.csv").read_bytes(), format) == typed.to_dict("list")
    assert columns_of(b"phone,n\n+4412345,1\n+4454321,2\n", format)["phone"] == ["+4412345", "+4454321"]


@pytest.mark.parametrize("large_bytes", [10, 10**6])
def test_formulas_are_guarded_and_counted_and_phone_numbers_are_not(tmp_path, capsys, monkeypatch, large_bytes):
    monkeypatch.setattr(large, "LARGE_BYTES", large_bytes)
    cells = ["+44 20 7946 0958", "+1 (555) 010-9999", "=1+1", "+cmd|x"]
    (tmp_path / "in.csv").write_text("phone,x\n" + "".join(f"{cell},{at**2}.5\n" for at, cell in enumerate(cells)))
    assert cluster(tmp_path / "in.csv", tmp_path / "out.csv") == 0
    assert pd.read_csv(tmp_path / "out.csv")["phone"].tolist() == [*cells[:2], "'=1+1", "'+cmd|x"]
    assert "apostrophe guards 2 cells" in capsys.readouterr().err


def test_a_wide_table_is_exported_but_not_to_excel():
    values = np.arange(3 * 16_384).reshape(3, -1) - 5
    frame = pd.DataFrame(values).rename(columns="g{}".format)
    cells = pa.Table.from_arrays([pa.array(column) for column in values.T.astype(str).tolist()], list(frame))
    table = Table("", cells, frame, "Text", Reading(encoding="ascii"))
    assert exported(table, "csv").decode().splitlines()[1:] == [",".join(map(str, [*row, 0])) for row in values]
    assert parquet.ParquetFile(io.BytesIO(exported(table, "parquet"))).read(["g9"])[0].to_pylist() == list(values[:, 9])
    with pytest.raises(CoveyError, match="at most 16,384 columns"):
        exported(table, "xlsx")


def assert_refused(out, capsys, cause):
    before = {each: each.read_bytes() for each in out.parent.iterdir() if each.is_file()}
    assert cluster(SAMPLES / "customers.csv", out) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and before == {each: each.read_bytes() for each in out.parent.iterdir() if each.is_file()}


def test_any_legal_name_is_written(tmp_path, capsys):
    assert cluster(SAMPLES / "iris.csv", tmp_path / f"{'a' * 251}.csv") == 0
    capsys.readouterr()
    assert_refused(tmp_path / f"{'a' * 252}.csv", capsys, "name too long")


def test_a_read_only_file_is_left(tmp_path, capsys):
    (out := tmp_path / "out.csv").write_text("earlier")
    out.chmod(0o444)
    assert_refused(out, capsys, "read-only")


def test_a_pipe_is_not_replaced_by_a_file(tmp_path, capsys):
    os.mkfifo(out := tmp_path / "out.csv")
    assert_refused(out, capsys, "a pipe")


def test_a_read_only_disk_is_named(tmp_path, capsys, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(Path, "open", refuse)
    monkeypatch.setattr(Path, "unlink", refuse)
    assert_refused(tmp_path / "out.csv", capsys, "out.csv: Read-only file system")


@pytest.mark.filterwarnings("error")
def test_a_full_disk_leaves_the_workbook_and_no_drafts(tmp_path, capsys, monkeypatch):
    (out := tmp_path / "out.xlsx").write_text("earlier")
    assert cluster(SAMPLES / "customers.csv", tmp_path / "warm.csv") == 0  # compiling writes files too
    capsys.readouterr()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    limit = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limit[1]))
    try:
        assert_refused(out, capsys, "Cannot write")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    assert len(list(tmp_path.iterdir())) == 2


def test_a_workbook_keeps_text_that_xml_would_change():
    texts = ["a & <b>", " padded ", "two\r\nlines", "bell\x07", "_x0041_", "_x0041_x0042_", "]]>"]
    workbook = exported(as_parquet({"text": texts, "x": list(range(len(texts)))}), "xlsx")
    sheet = load_table(workbook, "labels.xlsx").cells
    assert sheet["text"].to_pylist() == texts
