import csv
import gzip
import io
from datetime import datetime

import numpy as np
import openpyxl
import pytest
from helpers import SAMPLES, column, read
from pandas.testing import assert_frame_equal

import covey
from covey import CoveyError
from covey.data import limits

CLEAN = "city,size,rate\nZürich,12,0.5\nGenève,7,1.25\nMünchen,30,2\nKöln,4,0.75\n"
HEADER, BODY = CLEAN.split("\n", 1)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,435", "1,286", "2,87", "4"], [0.435, 1.286, 2.87, 4]),
        (["0,435", "1,286"], [0.435, 1.286]),
        (["950", "12", *["1,286"] * 5], [950, 12, *[1286] * 5]),
        (["€55.800", "€9.000"], [55_800, 9000]),
        (["42%", "7.5 %"], [0.42, 0.075]),
        (["67,311,748", "1,286"], [67_311_748, 1286]),
        (["€1.250,50", "€3.000"], [1250.5, 3000]),
        (["1 250", "12\u00a0000", "1'000"], [1250, 12_000, 1000]),
        (["$-13.25", "-$2.50", "($4.00)", "5.5-", "−1.5"], [-13.25, -2.5, -4, -5.5, -1.5]),
        (["1,5E-03", "2,0"], [0.0015, 2]),
        (["900", "1.2k", "3M"], [900, 1200, 3e6]),
        (["12 kg", "3.5 kg", "１２"], [12, 3.5, 12]),
        (["1.5", "NA", "n/a", "?", "-", "", "#DIV/0!", "inf", "2"], [1.5, *[None] * 7, 2]),
        (["01234", "55116"], ["01234", "55116"]),
        (["12345678901234567", "12345678901234568"], ["12345678901234567", "12345678901234568"]),
        (["Basic", "basic ", "BASIC", "Basic", "Plus"], ["Basic"] * 4 + ["Plus"]),
        (["EU", "NA", "APAC", "NA"], ["EU", "NA", "APAC", "NA"]),
        (["Yes", "no", "YES", ""], [True, False, True, None]),
        (["1", "2", "3", "4+"] * 5, ["1", "2", "3", "4+"] * 5),
        (["€5", "$5", "€7"], ["€5", "$5", "€7"]),
    ],
)
def test_cells(cells, values):
    assert column(*cells) == values


@pytest.mark.parametrize(
    "cells",
    [
        ["04/09/2012", "23/11/2013"],
        ["9/4/12", "11/23/13"],
        ["2012-09-04", "23.11.2013"],
        ["4 Sep 2012", "November 23rd, 2013"],
        ["2012-09-04T02:00:00+02:00", "11/23/2013 12:00 AM"],
    ],
)
def test_dates(cells):
    assert column(*cells) == [datetime(2012, 9, 4), datetime(2013, 11, 23)]


def test_doubts_are_named_and_can_be_corrected():
    text = 'when,amount\n04/09/2012,"1,286"\n01/02/2013,"2,500"\n'
    frame = read(text)
    assert (frame["when"][0], frame["amount"][0]) == (datetime(2012, 9, 4), 1286)
    assert "day or the month" in frame.attrs["notes"][0] and "decimals or thousands" in frame.attrs["notes"][1]
    frame = read(text, day_first={"when": False}, decimal={"amount": ","})
    assert (frame["when"][0], frame["amount"][0], frame.attrs["notes"]) == (datetime(2012, 4, 9), 1.286, [])


def test_other_columns_settle_a_doubt():
    frame = read("a;b\n1.250;2,5\n3.000;1,75\n")
    assert (frame["a"].tolist(), frame.attrs["notes"]) == ([1250, 3000], [])


def test_an_unreadable_cell_is_reported_and_its_row_stays():
    frame = read("a,b\n" + "".join(f"{n},{n}.5\n" for n in range(20)) + "about 12,1\n")
    assert len(frame) == 21 and frame["a"].isna().sum() == 1
    assert "“about 12” in data row 21" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace(",", "    "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Cities of 2026\n\nExported,2026-01-05\nRows,4\n\n" + CLEAN,
        "Cities,,\n" + CLEAN,
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN + ",,\n   \n",
        CLEAN + "Total,53,4.5\n",
        CLEAN + "\nSource: the city offices\n",
        f"{HEADER}\n,-,$\n{BODY}",
        f"```csv\n{CLEAN}```\n",
        f"{HEADER}\n,(km),(%)\n{BODY}",
        CLEAN.replace("München", f"{HEADER}\nMünchen"),
    ],
)
def test_saved_forms_give_the_clean_table(saved):
    assert_frame_equal(read(saved), read(CLEAN))
    assert read(saved)["city"][0] == "Zürich"


def test_rows_that_only_look_like_extras_stay():
    assert read(CLEAN + "Total,9,3\n")["city"].iloc[-1] == "Total"
    assert read(CLEAN + "Bern,,\n")["city"].iloc[-1] == "Bern"
    assert read(f"{HEADER}\nBern,,\nBasel,n/a,n/a\n{BODY}")["city"][:2].tolist() == ["Bern", "Basel"]


def test_headers():
    bare = read("  1.5   2\n  3.5  -4\n 10.0   6\n")
    assert bare.to_dict("list") == {"column 1": [1.5, 3.5, 10], "column 2": [2, -4, 6]}
    assert len(read(BODY)) == 4
    assert list(read("land,2019,2020\nA,1,5\nB,7,2\n")) == ["land", "2019", "2020"]
    assert list(read("a,a,\n1,2,3\n4,5,6\n")) == ["a", "a (2)", "column 3"]
    assert read("weight\n1,5\n2,25\n")["weight"].tolist() == [1.5, 2.25]
    assert read('"x" "y"\n"1" 0.5 2\n"2" 1.5 3\n')["x"].tolist() == [0.5, 1.5]
    assert list(read("id,age\n1,28,North\n2,30,South\n")) == ["id", "age", "column 3"]
    assert len(read(CLEAN, header_row=0)) == 5


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n1,2\n", "only one row"),
        (b"%PDF-1.7\n1 0 obj", "a PDF"),
        (b"PK\x03\x04broken", "not a workbook"),
        (b"PAR1\0broken", "damaged"),
        (gzip.compress(CLEAN.encode())[:-12], "cut short"),
        (bytes(range(256)) * 4, "not text"),
        (b'a,b\n1,x\n2,"y\n3,z\n4,w\n', "Line 3 has a quotation mark"),
        (b'a,b\n1,x\n2,"y\n3,z\n4,w"\n5,v\n', "Line 3 has a quotation mark"),
        (b"a,b\n1,2\n3,4\n5,6,7\n8,9\n1,1\n", "Row 4 has more cells"),
    ],
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(CoveyError, match=cause):
        read(data)


def test_limits(monkeypatch):
    with pytest.raises(CoveyError, match="100,001 columns"):
        read((",".join("1" * 100_001) + "\n") * 3)
    monkeypatch.setattr(limits, "MOST_ROWS", 4)
    assert len(read("Cities\n\n" + CLEAN)) == 4
    with pytest.raises(CoveyError, match="more than 4 rows"):
        read(CLEAN + "Bern,1,1\n")
    monkeypatch.setattr(limits, "MOST_UNPACKED_BYTES", 1000)
    with pytest.raises(CoveyError, match="unpacks to"):
        read(gzip.compress(CLEAN.encode() * 100))
    monkeypatch.setattr(limits, "MOST_BYTES", 10)
    with pytest.raises(CoveyError, match="limit"):
        covey.read_table(SAMPLES / "iris.csv")


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_workbook():
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Data")
    for row in [["Title"], [], ["zip", "size", "day"], ["01234", 1.286, datetime(2012, 9, 4)], ["00501", 2, None]]:
        sheet.append(row)
    other = book.create_sheet("Other")
    for row in [["n"], [1], [5]]:
        other.append(row)
    frame = read(saved(book))
    assert frame.iloc[0].tolist() == ["01234", 1.286, datetime(2012, 9, 4)]
    assert read(saved(book), sheet="Other")["n"].tolist() == [1, 5]
    with pytest.raises(CoveyError, match="It has: Sheet, Data, Other"):
        read(saved(book), sheet="Absent")
    sheet["XFD1048576"] = 1
    with pytest.raises(CoveyError, match="limit"):
        read(saved(book))


def test_parquet():
    frame = covey.read_table(SAMPLES / "customers.csv")
    frame.attrs = {}
    assert_frame_equal(read(frame.to_parquet()), frame)


@pytest.mark.parametrize("seed", range(20))
def test_random_tables_survive_any_dialect(seed):
    random = np.random.default_rng(seed)
    values = (random.standard_normal((30, 3)) * 10.0 ** random.integers(-1, 7, 3)).round(2)
    words = random.choice(["a, b", 'say "hi"', "two\nlines", "x;y", "é"], 30)
    marks = str.maketrans(",.", random.choice([",.", ".,", " ,", "'."]))
    writer = csv.writer(text := io.StringIO(), delimiter=",;\t|"[seed % 4])
    writer.writerow(["note", "a", "b", "c"])
    writer.writerows(
        [word, *(f"{value:,.2f}".translate(marks) for value in row)] for word, row in zip(words, values, strict=True)
    )
    frame = read(text.getvalue())
    assert frame["note"].tolist() == words.tolist()
    assert (frame[["a", "b", "c"]].to_numpy() == values).all()


@pytest.mark.parametrize(
    ("word", "encoding"), [("Niño", "cp1252"), ("25 °C", "cp1252"), ("Москва", "cp1251"), ("é", "utf-8")]
)
def test_one_accented_cell_far_down_is_read_rightly_or_with_a_warning(word, encoding):
    text = "id,city\n" + "".join(f"{row},Bern\n" for row in range(30_000)) + f"9,{word}\n"
    frame = read(text.encode(encoding))
    assert frame["city"].iloc[-1] == word or (encoding == "cp1251" and "choose the encoding" in frame.attrs["notes"][0])
