"""Finding the table in a file, in memory and in a stream."""

import gzip
import io
import os
import threading
import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from helpers import SAMPLES
from pyarrow import parquet

import covey
from covey import CoveyError
from covey.cli import main
from covey.data import limits
from covey.data.cells.text import as_text
from covey.data.files import statistical
from covey.data.files.formats import read_cells
from covey.data.reading import Reading
from covey.data.sources import large
from covey.data.sources.large import Large
from covey.data.streams import text as text_stream

INPUTS = Path(__file__).parent / "fixtures" / "inputs"
PEOPLE = "Bob Ray,34,York\nCy Lee,51,Hull\nDi Fox,28,Bath\nEd Orr,45,Hull\nFay Wu,39,Ely\n"
SALES = "North,Shop 1,22.9,20.9,5.8,6.1\nNorth,Shop 2,16,24.4,6.1,6.7\nSouth,Shop 3,21,23.9,5,5\n" * 2
SALES_NAMES = ["Region", "Shop", "Sales Spring", "Sales Autumn", "Returns Spring", "Returns Autumn"]


def cells_of(data, **reading):
    return read_cells(data.encode() if isinstance(data, str) else data, Reading(**reading))


def rows_of(table):
    return [list(row) for row in zip(*(as_text(column).to_pylist() for column in table.columns), strict=True)]


def workbook(rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.fixture(params=["memory", "stream"])
def read_either(request, tmp_path, monkeypatch):
    """Gives the table and its notes."""

    def read(text):
        if request.param == "memory":
            found = cells_of(text)
            return found.table, " ".join(found.notes)
        monkeypatch.setattr(text_stream, "CHUNK", 500)
        (tmp_path / "in.csv").write_bytes(text.encode())
        stream = Large(tmp_path / "in.csv").stream(Reading())
        return pa.concat_tables(stream.batches("")), " ".join(stream.head.notes)

    return read


def numbered_lines(count=300):
    return [f"r{row},{row}.5,Leeds" for row in range(count)]


def text_of(lines, header="id,size,city"):
    return "\n".join([header, *lines]) + "\n"


@pytest.mark.parametrize(
    "first",
    [
        "Anna Smith,not given,Leeds",
        "Anna Smith,forty,Leeds",
        "Ann,lots,Rye",
        "Ann,(none),Rye",
        "Anna Smith,forty,Can you help?",
        "Anna Smith,forty,Leeds\nJo Park,thirty,Kent",
        "Al Day,30,\nAnna Smith,forty,Leeds",
        "Al Day,30,Kent\n,,\nAnna Smith,not given,Leeds",
    ],
)
def test_words_in_the_first_rows_are_data(first):
    table = cells_of(f"name,age,city\n{first}\n{PEOPLE}").table
    assert table.column_names == ["name", "age", "city"]
    assert rows_of(table) == [line.split(",") for line in f"{first}\n{PEOPLE}".splitlines()]


@pytest.mark.parametrize("first", ["ND,ND,ND", "bad,bad,bad", "<LOD,trace,ND"])
def test_a_first_row_of_only_words_is_data(first):
    table = cells_of(f"lead,zinc,tin\n{first}\n" + "1.5,2,3\n" * 4).table
    assert (table.column_names, len(table)) == (["lead", "zinc", "tin"], 5)


def test_a_file_without_a_header_may_start_with_a_word():
    assert len(cells_of(f"Anna Smith,not given,York\n{PEOPLE}").table) == 6


@pytest.mark.parametrize(
    ("name", "names", "rows"),
    [
        ("first_row.csv", ["sample", "lead", "zinc"], 61),
        ("long_address.csv", ["a", "b", "addr"], 60),
        ("merged_cells.xlsx", SALES_NAMES, 60),
    ],
)
def test_inputs(name, names, rows):
    table = cells_of((INPUTS / name).read_bytes()).table
    assert (table.column_names, len(table)) == (names, rows)


@pytest.mark.parametrize("dropped", [(), (2,)])
def test_a_qualtrics_export_is_named_by_its_first_row(dropped):
    lines = (INPUTS / "survey_export.csv").read_text().splitlines()
    found = cells_of(text := "\n".join(line for at, line in enumerate(lines) if at not in dropped))
    assert found.table.column_names == lines[0].split(",")
    assert rows_of(found.table) == [line.split(",") for line in lines[3:]]
    assert f"Left out {2 - len(dropped)} line" in found.notes[0]
    assert read_cells(text.encode(), found.reading).table.equals(found.table)


@pytest.mark.parametrize(
    ("header", "row", "names"),
    [
        ("Q1,Q2,Q3\nHow was it?,Would you return?,Your town", "Good,Yes,Hull", ["Q1", "Q2", "Q3"]),
        ("StartDate,Q1\nStart Date,Your view", "2024-03-06,Good", ["StartDate", "Q1"]),
        ("Respondent ID,Age?,View?\n,Open-Ended Response,Response", "118,34,Good", ["Respondent ID", "Age?", "View?"]),
        (
            "Respondent ID,Start Date,Happy?,Travel by,,\n,,Response,Bus,Tram,Ferry",
            "118,2024-03-06,Yes,Bus,,Ferry",
            ["Respondent ID", "Start Date", "Happy?", "Travel by Bus", "Travel by Tram", "Travel by Ferry"],
        ),
        ("Land,Sales,,Cost\n,2019,2020,", "Peru,5,7,3", ["Land", "Sales 2019", "Sales 2020", "Cost"]),
        ("Name,Likes,\n,Tea,Coffee", "Ann,yes,no", ["Name", "Likes Tea", "Likes Coffee"]),
        ("Exported by,Anna,,\nid,a,b,c", "x,1,2,3", ["id", "a", "b", "c"]),
        ("Author,Anna\n\nname,age", "Bob,3", ["name", "age"]),
        ("Sales, north, all shops\na,b,c", "1,2,3", ["a", "b", "c"]),
        (",A,A,B,B\n,x,y,x,y\nid,,,,", "r,1,2,3,4", ["id", "A x", "A y", "B x", "B y"]),
        (
            "Old,,,,New,,,\nA,,B,,A,,B,\nx,y,x,y,x,y,x,y",
            "1,2,3,4,5,6,7,8",
            [f"{age} {group} {name}" for age in ("Old", "New") for group in "AB" for name in "xy"],
        ),
        ("Author:,Anna\nname,age", "Bob,3", ["name", "age"]),
        ("id,height,weight\nno.,cm,kg", "x,180,75", ["id", "height", "weight"]),
    ],
)
def test_headers_of_several_rows(header, row, names):
    table = cells_of(f"{header}\n" + f"{row}\n" * 6).table
    assert (table.column_names, rows_of(table)) == (names, [row.split(",")] * 6)


@pytest.mark.parametrize(
    "header",
    [
        "Region,Shop,Sales,,Returns,\n,,Spring,Autumn,Spring,Autumn",
        ",,Sales,,Returns,\nRegion,Shop,Spring,Autumn,Spring,Autumn",
        ",,Sales,Sales,Returns,Returns\nRegion,Shop,Spring,Autumn,Spring,Autumn",
        "Our year,,,,,\nRegion,Shop,Sales,,Returns,\n,,Spring,Autumn,Spring,Autumn",
    ],
)
def test_groups_of_columns_are_joined_to_their_names(read_either, header):
    table, notes = read_either(f"{header}\n{SALES * 20}")
    assert (table.column_names, len(table)) == (SALES_NAMES, 120) and "Joined 2 header rows" in notes


def test_the_reading_found_leaves_out_a_title_again():
    found = cells_of(text := f"Our people\n{PEOPLE}")
    assert len(found.table) == len(read_cells(text.encode(), found.reading).table) == 5


def test_a_given_header_row_is_the_only_one():
    data = (INPUTS / "survey_export.csv").read_bytes()
    first, second = (cells_of(data, header_row=row).table for row in (1, 2))
    assert [cell[:10] for cell in first["StartDate"][:2].to_pylist()] == ["Start Date", '{"ImportId']
    assert (second.column_names[0], len(second)) == ("Start Date", len(first) - 1)


def test_a_row_of_units_may_name_the_first_column():
    table = cells_of(",2023,,2024,\n,H1,H2,H1,H2\nStore,kg,kg,kg,kg\n" + "S1,120,340,560,780\n" * 9).table
    assert (table.column_names[:3], len(table)) == (["Store", "2023 H1 kg", "2023 H2 kg"], 9)


def test_groups_may_stand_over_words_and_years_alike():
    header = [["Report"], [], ["Agent", "Calls", None, "Sales", None], [None, "Total", "Avg", 2023, 2024]]
    table = cells_of(workbook([*header, *[["A1", 30, 4, 500, 600]] * 9], ["A3:A4", "B3:C3", "D3:E3"])).table
    assert table.column_names == ["Agent", "Calls Total", "Calls Avg", "Sales 2023", "Sales 2024"]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_values_that_are_labelled_as_no_answer_are_blank(tmp_path, write):
    codes = pd.DataFrame({"income": [1200, 2500, -1], "view": [1, 2, 8], "visa": [1, 2, 1]})
    labels = {"income": {-1: "Refused"}, "view": {1: "Meh", 2: "Nice", 8: "Don't know"}}
    write(codes, tmp_path / "t", variable_value_labels=labels | {"visa": {1: "Granted", 2: "Refused"}})
    table = covey.read_table(tmp_path / "t")
    assert table.count().tolist() == [2, 2, 3] and table["income"].sum() == 3700


def test_merged_cells():
    table = cells_of((INPUTS / "merged_cells.xlsx").read_bytes()).table
    assert table["Region"].to_pandas().value_counts().tolist() == [20, 20, 20]
    rows = [["Title"], ["Team", "Sales", None, None], [None, "Spring", "Autumn", "Staff"], ["A", 1, 2, 3]]
    rows = [[None, *row] for row in [*rows, [None, 4, 5, 6], [None, 7, 8, 9]]]
    table = cells_of(workbook(rows, ["B1:E1", "B2:B3", "C2:D2", "B4:B5"])).table
    assert table.column_names == ["Team", "Sales Spring", "Sales Autumn", "Staff"]
    assert table["Team"].to_pylist() == ["A", "A", ""]


@pytest.mark.parametrize(("padding", "note"), [(",,,", ",,,in cm"), (",", ",in cm"), ("", ",,in cm"), (",,,", ",,n,5")])
def test_notes_beside_the_table_are_left_out(read_either, padding, note):
    lines = numbered_lines()
    noted = [line + (note if at in (0, 9, 250) else padding) for at, line in enumerate(lines)]
    table, notes = read_either(text_of(noted, "id,size,city" + padding))
    assert rows_of(table) == [line.split(",") for line in lines]
    assert "Left out 3 lines of notes beside the table" in notes


def test_notes_may_start_beside_the_header_and_end_below_the_table():
    rows = [["a", "b", None, "Notes"], [0, 0, None, "in cm"], *([n, n] for n in range(1, 30)), [None] * 3 + ["by Jo"]]
    assert rows_of(cells_of(workbook(rows)).table) == [[str(n)] * 2 for n in range(30)]


@pytest.mark.parametrize(
    ("padding", "bad"),
    [("", "r,1.5,Leeds,UK"), (",", "r,1.5,Leeds,UK,"), (",", "Day,Al,1.5,Leeds"), ("", "a,b,1.5,,x")],
)
def test_a_row_that_overruns_the_header_is_refused(read_either, padding, bad):
    lines = [line + padding for line in numbered_lines()]
    with pytest.raises(CoveyError, match="Row 202 has more cells than the header's 3"):
        read_either(text_of([*lines[:200], bad, *lines[200:]], "id,size,city" + padding))


def test_blank_rows_are_kept_only_inside_the_table(read_either):
    lines = numbered_lines()
    inside = [",,", *lines[:100], *[",,"] * 400, *lines[100:200], ",,", *lines[200:]]
    table, notes = read_either(",,\n" + text_of([*inside[:50], "", *inside[50:], ",,", "Source: us", ",,", ""]))
    assert rows_of(table) == [line.split(",") for line in inside]
    assert "Kept 402 blank rows" in notes and "1 empty line" in notes and "2 blank rows after" in notes


def test_empty_lines_are_rows_of_a_single_column_unless_it_is_double_spaced(read_either):
    cells = ["" if row % 7 == 3 else f"{row}.5" for row in range(300)]
    assert read_either(text_of([*cells, "", ""], "size"))[0]["size"].to_pylist() == cells
    filled = list(filter(None, cells))
    assert read_either(text_of(filled, "size").replace("\n", "\n\n"))[0]["size"].to_pylist() == filled


def test_empty_rows_of_a_sheet_are_kept():
    table = cells_of(workbook([[], ["a", "b"], [1, 2], [], [3, 4], [5, 6]])).table
    assert table["a"].to_pylist() == ["1", "", "3", "5"]


@pytest.mark.parametrize("spacing", ["\n", "\n\n"])
@pytest.mark.parametrize(
    ("pattern", "last"), [("{}", "300"), ("{}", "A17"), ("#{}", "#300"), ("Note {}", "Note 300"), ("Al No{}", "Jo Day")]
)
def test_a_short_last_row_is_data(read_either, pattern, last, spacing):
    lines = [f"{pattern.format(row)},{row}.5,Leeds" for row in range(300)]
    table, _ = read_either(text_of([*lines, last]).replace("\n", spacing))
    assert rows_of(table)[300:] == [[last, "", ""]]


@pytest.mark.parametrize("row", [0, 10, 150, 299])
@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ('"Heroes" (live)', '"Heroes" (live)'),
        ('"Help, me" or "not"', '"Help, me" or "not"'),
        ('""Low"" 12"', '""Low"" 12"'),
        ('"Smith\nFlat 2, 12 High St, Leeds\nYorks, UK, LS1"', "Smith\nFlat 2, 12 High St, Leeds\nYorks, UK, LS1"),
    ],
)
def test_quotation_marks_are_read_alike_in_any_row(read_either, row, typed, read):
    lines = numbered_lines()
    lines[row] = f'"r ""x""",1.5,{typed}'
    rows = rows_of(read_either(text_of(lines))[0])
    assert len(rows) == 300 and rows[row] == ['r "x"', "1.5", read]


def test_a_stray_quotation_may_come_before_a_cell_of_two_lines():
    assert rows_of(cells_of('a,b,c\n1,"A" side,"x\ny"\n2,b,c\n').table) == [["1", '"A" side', "x\ny"], ["2", "b", "c"]]


@pytest.mark.parametrize("repeats", [1, 100])
@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "Muñoz"),
        ("cp1252", "Muñoz Peña García José"),
        ("cp1252", "Müller Björk"),
        ("cp1250", "Łódź Kraków Gdańsk"),
        ("cp1251", "Москва Казань"),
        ("gb18030", "北京 上海 广州市"),
        ("big5", "台北 高雄 新竹市"),
        ("cp932", "東京 大阪 さくら"),
        ("cp949", "서울 부산"),
    ],
)
def test_encodings(encoding, names, repeats):
    cells = [*names.split(), "Smith"] * repeats
    text = text_of([f"{row},{name}" for row, name in enumerate(cells)], "id,name")
    assert cells_of(text.encode(encoding)).table["name"].to_pylist() == cells


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("command", ["cluster", "streamed", "assign", "partition"])
def test_a_pipe_gives_every_row(tmp_path, monkeypatch, command, pack):
    iris, out, project = SAMPLES / "iris.csv", tmp_path / "out.csv", tmp_path / "iris.covey"
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[pack(iris.read_bytes())], daemon=True).start()
    if command == "streamed":
        monkeypatch.setattr(large, "LARGE_BYTES", 100)
        monkeypatch.setattr(limits, "MOST_BYTES", 100)
    if command == "assign":
        assert main(["cluster", str(iris), "--save", str(project), "--method", "kmeans", "-k", "3"]) == 0
    start = {"assign": ["assign", str(project)], "partition": ["partition"]}
    arguments = start.get(command, ["cluster", "--method", "kmeans", "-k", "3"])
    assert main([*arguments, str(pipe), "--out", str(out)]) == 0
    assert len(pd.read_parquet(out) if command == "partition" else pd.read_csv(out)) == 150


def test_the_library_reads_a_pipe_only_up_to_the_limit(tmp_path, monkeypatch):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[PEOPLE], daemon=True).start()
    monkeypatch.setattr(limits, "MOST_BYTES", 20)
    with pytest.raises(CoveyError, match="limit in memory"):
        covey.read_table(pipe)


def streamed(path):
    return Large(path).stream(Reading()).sample(100, 0)[0]


def test_parquet_keeps_far_dates_and_reads_views(tmp_path):
    columns = {
        "until": [datetime(9999, 12, 31), datetime(1, 1, 1)],
        "name": pa.array(["a", "b"], pa.string_view()),
        "tags": pa.array([["a"], []], pa.list_(pa.string_view())),
    }
    parquet.write_table(pa.table(columns), path := tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    for table in (cells_of(path.read_bytes()).table, streamed(path), streamed(tmp_path)):
        assert table.take([0, 1]).to_pydict() == pa.table(columns).to_pydict()


def test_folder_names_become_columns_as_spelled(tmp_path):
    for folder, year in (("zip=00501/n=7/year=2020", 2020), ("zip=10001/n=__HIVE_DEFAULT_PARTITION__/year=2021", 2021)):
        (tmp_path / folder).mkdir(parents=True)
        parquet.write_table(pa.table({"year": [year]}), tmp_path / folder / "part.parquet")
    assert streamed(tmp_path).to_pydict() == {"year": [2020, 2021], "zip": ["00501", "10001"], "n": [7, None]}


@pytest.mark.parametrize("given", [".", "data"])
@pytest.mark.parametrize(
    ("name", "log"), [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/a")]
)
def test_a_table_with_a_log_of_changes_is_refused(tmp_path, name, log, given):
    for file in (log, "data/part.parquet"):
        (tmp_path / file).parent.mkdir()
    (tmp_path / log).write_text("{}")
    parquet.write_table(pa.table({"x": [1, 2]}), tmp_path / "data/part.parquet")
    with pytest.raises(CoveyError, match=f"in the {name} format"):
        streamed(tmp_path / given)


@pytest.mark.parametrize("compress", [False, True])
def test_spss(tmp_path, monkeypatch, compress):
    frame = pd.DataFrame(
        {
            "view": [3, 1, 9, None],
            "region": [2, 1, 3, 2],
            "ends": [1, 4, 7, 99],
            "age": [30.5, -1, 40, 50],
            "town": ["Rye", "?", "Genève", "Rye"],
            "born": [date(1980, 1, 2), None, date(9999, 12, 31), date(2001, 3, 4)],
            "spent": [93_900, 5, 0, None],
            "zip": [501, 10001, 501, 501],
        }
    )
    pyreadstat.write_sav(
        frame,
        path := tmp_path / "survey",
        compress=compress,
        variable_value_labels={
            "view": {3: "Good", 2: "Fair", 1: "Poor", 9: "Refused"},
            "region": {1: "North", 2: "South"},
            "ends": {1: "Not at all", 7: "Very", 99: "No answer"},
            "age": {-1: "Unknown"},
        },
        missing_ranges={"view": [9], "ends": [{"lo": 90, "hi": 99}], "age": [-1], "town": ["?"]},
        variable_measure={"view": "ordinal", "region": "nominal", "ends": "ordinal"},
        variable_format={"spent": "TIME8", "zip": "N5"},
    )
    found = cells_of(path.read_bytes())
    assert rows_of(found.table) == [
        ["Good", "South", "1", "30.5", "Rye", "1980-01-02", "26:05:00", "00501"],
        ["Poor", "North", "4", "-1", "?", "", "0:00:05", "10001"],
        ["Refused", "3", "7", "40", "Genève", "9999-12-31", "0:00:00", "00501"],
        ["", "South", "99", "50", "Rye", "2001-03-04", "", "00501"],
    ]
    assert found.meant.select(["view", "ends", "age", "town"]).to_pydict() == {
        "view": ["Good", "Poor", None, None],
        "ends": [1, 4, 7, None],
        "age": [30.5, None, 40, 50],
        "town": ["Rye", None, "Genève", "Rye"],
    }
    view = found.meant["view"].chunk(0)
    assert view.type.ordered and view.dictionary.to_pylist() == ["Poor", "Fair", "Good"]
    assert found.meant["region"].type == pa.string() and "4 cells" in found.notes[0]
    monkeypatch.setattr(large, "LARGE_BYTES", 10)
    assert not large.is_large(path)
    with pytest.raises(CoveyError, match="SPSS file cannot be read"):
        cells_of(path.read_bytes()[:300])
    monkeypatch.setattr(statistical, "MOST_SHEET_CELLS", 20)
    with pytest.raises(CoveyError, match="more than 20 cells"):
        cells_of(path.read_bytes())


@pytest.mark.parametrize("version", [10, 15])
def test_stata(tmp_path, version):
    frame = pd.DataFrame({"sex": [1, 2, "a"], "pay": [5, "b", 7], "seen": [datetime(2020, 1, 2, 3, 4)] * 3})
    pyreadstat.write_dta(
        frame,
        path := tmp_path / "panel",
        version=version,
        variable_value_labels={"sex": {1: "Man", 2: "Woman", "a": "Refused"}},
        missing_user_values={"sex": ["a"], "pay": ["b"]},
    )
    found = cells_of(path.read_bytes())
    assert found.table.drop_columns("seen").to_pydict() == {"sex": ["Man", "Woman", "Refused"], "pay": ["5", ".b", "7"]}
    assert found.meant.to_pydict() == {"sex": ["Man", "Woman", None], "pay": [5, None, 7], "seen": list(frame["seen"])}


def test_a_sheets_dates_and_times_have_their_types():
    rows = [
        ["day", "moment", "clock", "spent", "mixed"],
        [date(2020, 1, 2), datetime(2020, 1, 2), time(23, 30), timedelta(hours=26, minutes=5), timedelta(hours=25)],
        [None, datetime(2020, 1, 2, 3, 4, 5), time(0, 0), timedelta(seconds=1.5), "open"],
    ]
    table = cells_of(workbook(rows)).table
    assert list(map(str, table.schema.types)) == [
        *("date32[day]", "timestamp[us]", "time64[us]", "duration[us]", "string")
    ]
    assert rows_of(table) == [
        ["2020-01-02", "2020-01-02 00:00:00", "23:30:00", "26:05:00", "25:00:00"],
        ["", "2020-01-02 03:04:05", "00:00:00", "0:00:01.5", "open"],
    ]


def test_an_opendocument_sheet_is_read():
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(n)}{cell(n + 0.5)}</table:table-row>" for n in (4, 7))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="S">{rows}</table:table>')
    assert rows_of(cells_of(file.getvalue()).table) == [["4", "4.5"], ["7", "7.5"]]


def test_a_gene_table_is_read():
    names = [f"gene{place}" for place in range(60_000)]
    counts = np.random.default_rng(0).integers(100, size=(3, len(names))).astype(str).tolist()
    table = cells_of("\n".join(map("\t".join, [names, *counts]))).table
    assert table.column_names == names and table[-1].to_pylist() == [row[-1] for row in counts]
