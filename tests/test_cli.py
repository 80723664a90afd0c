import csv
import io

import openpyxl
import pandas as pd
import pytest
from helpers import SAMPLES

from covey.cli import main


def labelled(tmp_path, text, *options, out="out.csv"):
    (tmp_path / "in.csv").write_bytes(text.encode())
    assert main(["cluster", str(tmp_path / "in.csv"), "--out", str(tmp_path / out), *options]) == 0
    return tmp_path / out


def test_rows_come_back_in_order_and_as_typed(tmp_path, capsys):
    text = (SAMPLES / "customers.csv").read_text("utf-8")
    lines = labelled(tmp_path, text).read_text("utf-8").splitlines()
    assert [line.rsplit(";", 1)[0] for line in lines] == text.splitlines()[2:]
    assert {line.rsplit(";", 1)[1] for line in lines} == {"cluster", *"01234"}
    assert capsys.readouterr().out.startswith("5 clusters.")


def test_text_never_becomes_a_formula_and_no_column_is_overwritten(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+A3", " =A1", "-13.25", "+5", "-$4", "-", 'a "b",\nc', "x;=1+1"]
    writer = csv.writer(text := io.StringIO())
    writer.writerows([["=head", "x", "cluster"], *([cell, -place - 0.5, "old"] for place, cell in enumerate(cells))])
    out = labelled(tmp_path, text.getvalue(), "--method", "kmeans", "-k", "2")
    header, *rows = csv.reader(io.StringIO(out.read_text()))
    assert header == ["'=head", "x", "cluster", "cluster_2"]
    assert [row[0] for row in rows] == [f"'{cell}" for cell in cells[:4]] + cells[4:]
    assert rows[0][1:3] == ["-0.5", "old"] and '"x;=1+1"' in out.read_text()


def test_parquet_keeps_codes_as_text(tmp_path):
    frame = pd.read_parquet(labelled(tmp_path, "zip,x\n01234,1.5\n00501,\n10001,9\n", out="out.parquet"))
    assert frame["zip"].tolist() == ["01234", "00501", "10001"] and frame["x"].sum() == 10.5


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "magic"], "no method 'magic'"),
        (["--method", "rspce", "-k", "3"], "needs --method"),
        (["--method", "rspce", "--support", "7"], "from 0 to 1"),
        (["--role", "absent=id"], "no column “absent”"),
        (["--weight", "x"], "COLUMN=2"),
        (["--seed", "-1"], "at least 0"),
        (["--wrong"], "unrecognized"),
    ],
)
def test_a_failure_is_one_line_and_leaves_the_output(tmp_path, capsys, options, cause):
    (out := tmp_path / "out.csv").write_text("earlier")
    assert main(["cluster", str(SAMPLES / "iris.csv"), "--out", str(out), *options]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line and out.read_text() == "earlier" and list(tmp_path.iterdir()) == [out]


def test_the_input_is_never_replaced(tmp_path):
    (file := tmp_path / "in.csv").write_text("x\n1\n5\n")
    assert main(["cluster", str(file), "--out", str(file)]) == 1 and file.read_text() == "x\n1\n5\n"


def test_a_stray_cell_leaves_the_other_numbers_numbers_in_excel(tmp_path):
    book = openpyxl.load_workbook(labelled(tmp_path, "x,y\n1.5,1\nn/a,2\n9,4\n", out="out.xlsx"))
    assert [cell.value for cell in book.active["A"]] == ["x", 1.5, "n/a", 9]
