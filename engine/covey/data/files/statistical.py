"""SPSS and Stata files, with their value labels and missing codes."""

import io
import re
from collections import Counter
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyreadstat

from covey.data.cells.answers import is_no_answer
from covey.data.cells.text import as_text
from covey.data.limits import MOST_SHEET_CELLS, check_bytes, check_shape
from covey.errors import CoveyError
from covey.progress import report
from covey.wording import counted

_STARTS = {"SPSS": re.compile(rb"\$FL[23]@\(#\)"), "Stata": re.compile(rb"<stata_dta>|[f-s][\x01\x02]\x01")}
_READERS: dict[str, Callable[..., Any]] = {"SPSS": pyreadstat.read_sav, "Stata": pyreadstat.read_dta}
_DAY = 86_400
_OUTCOMES = ("refused", "declined")  # of an application or a payment


class _Clock(NamedTuple):
    formats: str  # a pattern for the display formats that count in this way
    type: pa.DataType
    seconds: float  # in one unit
    epoch: str = "1970-01-01"


_CLOCKS = (
    _Clock(r"(DATETIME|YMDHMS)[\d.]*", pa.timestamp("ms"), 1, "1582-10-14"),
    _Clock(r"([AEJS]?DATE|QYR|MOYR|WKYR)\d*", pa.date32(), 1, "1582-10-14"),
    _Clock(r"TIME[\d.]*", pa.time32("ms"), 1),
    _Clock(r"[DM]?TIME[\d.]*", pa.duration("ms"), 1),
    _Clock(r"%-?t[cC][Hh][^DdYyNn]*", pa.time32("ms"), 0.001),
    _Clock(r"%-?t[cC].*", pa.timestamp("ms"), 0.001, "1960-01-01"),
    _Clock(r"%-?t?d.*", pa.date32(), _DAY, "1960-01-01"),
)


class Variables(NamedTuple):
    shown: pa.Table  # with labels for codes
    meant: pa.Table  # missing codes are null, and ordinal levels are ordered
    notes: list[str]


def package_of(start: bytes) -> str | None:
    """The program that writes files which start so."""
    return next((name for name, pattern in _STARTS.items() if pattern.match(start)), None)


def read_variables(data: bytes, package: str, encoding: str | None) -> Variables:
    def read(**options: Any) -> Any:
        try:
            return _READERS[package](
                io.BytesIO(data),
                encoding=encoding,
                user_missing=True,
                disable_datetime_conversion=True,  # it would turn 25 hours into one o'clock
                output_format="dict",
                **options,
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OSError) as error:
            raise CoveyError(f"The {package} file cannot be read: {str(error).rstrip('.')}. Save it again.") from None

    _, about = read(metadataonly=True)
    width, rows = max(1, len(about.column_names)), about.number_rows or 0
    check_shape(rows, width, MOST_SHEET_CELLS)
    check_bytes(rows * sum(about.variable_storage_width.values()), unpacked=True)
    columns, about = read(row_limit=0 if rows > 0 else MOST_SHEET_CELLS // width + 1)  # some files state no count
    check_shape(about.number_rows or 0, width, MOST_SHEET_CELLS)
    shown, meant, missing = {}, {}, 0
    for place, name in enumerate(about.column_names):
        report("Reading the variables", place / width)
        shown[name], meant[name] = _variable(columns.pop(name), name, about)
        missing += meant[name].null_count - shown[name].null_count
    note = f"The file declares or labels the codes in {counted(missing, 'cell')} as missing, so they count as blank."
    return Variables(pa.table(shown), pa.table(meant), [note] if missing else [])


def _variable(cells: list[Any], name: str, about: Any) -> tuple[pa.Array, pa.Array]:
    """As shown and as meant. The work is done on the distinct codes."""
    is_text = about.readstat_variable_types[name] == "string"
    ranges, labels = about.missing_ranges.get(name, []), about.variable_value_labels.get(name, {})
    is_ordered = about.variable_measure.get(name) in ("ordinal", "scale")
    unanswered = _unanswered(labels, is_ordered)

    def is_missing(code: Any) -> bool:
        is_letter = isinstance(code, str) and not is_text  # Stata's .a to .z
        return is_letter or code in unanswered or any(each["lo"] <= code <= each["hi"] for each in ranges)

    codes = [code for code in dict.fromkeys(cells) if code is not None and code == code]
    places = {code: place for place, code in enumerate(codes)}
    rows = pa.array(map(places.get, cells), pa.int32())
    is_valid = pa.array([not is_missing(code) for code in codes], pa.bool_())
    valid = {code for code in codes if not is_missing(code)}
    named = {code for code in labels if not is_missing(code)}
    if not named or (not is_text and _are_anchors(named, valid)):
        values = pa.array(codes, pa.string()) if is_text else _numbers(codes, name, about)
        shown = values
        if values.null_count:
            spelled = zip(codes, as_text(pa.chunked_array([values])).to_pylist(), strict=True)
            shown = pa.array([text or f".{code}" for code, text in spelled])
        return shown.take(rows), pc.if_else(is_valid, values, None).take(rows)
    titles = _titles([*codes, *named], labels, is_text)
    shown = pa.array([titles[code] for code in codes], pa.string())
    meant = pc.if_else(is_valid, shown, None).take(rows)
    if is_ordered:
        levels = pa.array([titles[code] for code in sorted((named | valid) - {""})], pa.string())
        meant = pa.DictionaryArray.from_arrays(pc.index_in(meant, levels), levels, ordered=True)
    return shown.take(rows), meant


def _unanswered(labels: dict[Any, str], is_ordered: bool) -> set[Any]:
    """The codes that are labelled as no answer. But 2 = Refused beside 1 = Granted is an outcome."""
    codes = {code for code, label in labels.items() if is_no_answer(label)}
    if is_ordered:
        return codes
    following = {code + 1 for code in labels.keys() - codes if not isinstance(code, str)}
    return {code for code in codes if code not in following or labels[code].lower() not in _OUTCOMES}


def _are_anchors(named: set[float], valid: set[float]) -> bool:
    """Labels that only mark some points of a scale, like its ends."""
    unnamed = valid - named
    low, high = min(named), max(named)
    between = sum(low < code < high for code in unnamed)
    return 2 * between >= len(named) or len(unnamed) > len(named)


def _titles(codes: list[Any], labels: dict[Any, str], is_text: bool) -> dict[Any, str]:
    """Each code's label, or else the code. Codes that share a label stay apart."""

    def spelled(code: Any) -> str:
        if isinstance(code, str):
            return code if is_text else f".{code}"
        return repr(code).removesuffix(".0")

    titles = {code: labels.get(code) or spelled(code) for code in codes}
    uses = Counter(titles.values())
    return {code: title if uses[title] == 1 else f"{title} ({spelled(code)})" for code, title in titles.items()}


def _numbers(codes: list[Any], name: str, about: Any) -> pa.Array:
    """In the type that the variable's display format shows. Stata's missing codes are null."""
    format = about.original_variable_types.get(name) or ""
    values = np.array([np.nan if isinstance(code, str) else code for code in codes], float)
    is_null = np.isnan(values)
    values[is_null] = 0
    for clock in (clock for clock in _CLOCKS if re.fullmatch(clock.formats, format)):
        seconds = values * clock.seconds + np.datetime64(clock.epoch, "s").astype(int)
        low, high = (0, _DAY) if pa.types.is_time(clock.type) else (-1969 * 365 * _DAY, 8030 * 366 * _DAY)
        if ((low <= seconds) & (seconds < high)).all():
            ticks = seconds // _DAY if pa.types.is_date(clock.type) else np.rint(seconds * 1000)
            return pa.array(ticks.astype(f"int{clock.type.bit_width}"), mask=is_null).cast(clock.type)
    if not ((values == np.rint(values)) & (np.abs(values) < 2**53)).all():
        is_single = about.readstat_variable_types[name] == "float"  # as a double, its 0.1 is 0.10000000149
        return pa.array(values.astype(np.float32) if is_single else values, mask=is_null)
    whole = pa.array(values.astype(np.int64), mask=is_null)
    padded = re.fullmatch(r"N(\d+)|%0(\d+)\.0f", format)
    if padded and (values >= 0).all():
        return pc.utf8_lpad(whole.cast(pa.string()), int(padded[1] or padded[2]), "0")
    return whole
