"""What each column is for, and why Covey thinks so."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.data.cells.column import kind_of
from covey.errors import CoveyError
from covey.wording import listed

ROLES = {
    "feature": "Feature",
    "describe": "Describe only",
    "label": "Reference label",
    "id": "ID",
    "ignored": "Ignored",
}
_LABEL_NAME = re.compile(r"(true |ground truth |reference |class )?(labels?|class|cluster( \d+)?|target|species|truth)")
_ID_NAME = re.compile(r"(.* )?(id|uuid|guid|key)|id .*|(customer|user|order|row|client|account) ?(id|no|nr|number)")
_COUNTER_NAME = re.compile(r"index|idx|row|no|nr|unnamed 0|index level 0|rownames?")
_CODE_NAME = re.compile(r"(.* )?(zip|zipcode|postcode|plz|code|phone|telephone|fax|sku|isbn|ean)( number| no)?")
_OUTPUT_NAME = re.compile(r"(cluster name|unusual)( \d+)?")
_COORDINATE_NAME = re.compile(r"[xyz]|[xv] ?\d|lat|latitude|lon|lng|long|longitude|(pc|dim|umap|tsne|column) ?\d")
_MOSTLY_BLANK = 0.8
_HEAD = 10_000


class Role(NamedTuple):
    role: str
    reason: str


def words_of(name: str) -> str:
    """CustomerID and customer_id both become "customer id"."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def is_id_name(name: str) -> bool:
    return any(pattern.fullmatch(words_of(name)) for pattern in (_ID_NAME, _COUNTER_NAME)) or "name" in name.lower()


def is_coordinate(name: str) -> bool:
    return _COORDINATE_NAME.fullmatch(words_of(name)) is not None


def assign_roles(frame: pd.DataFrame, chosen: Mapping[str, str] | None = None) -> dict[str, Role]:
    """Every column's role: the chosen one, or else a guess. One column at most is the label, and one the ID."""
    chosen = chosen or {}
    for name, role in chosen.items():
        if name not in frame:
            raise CoveyError(f"There is no column “{name}”. The table has {listed(list(frame.columns), 12)}.")
        if role not in ROLES:
            raise CoveyError(f"There is no role {role!r}. Choose from {', '.join(ROLES)}.")
    guesses = {
        name: _guess(name, values, frame.attrs.get("whole_rows", len(frame)) / len(frame))
        for name, values in frame.items()
    }
    roles = {
        name: guess if chosen.get(name, guess.role) == guess.role else Role(chosen[name], "Your choice")
        for name, guess in guesses.items()
    }
    for single in ("label", "id"):
        holders = sorted((name for name in roles if roles[name].role == single), key=lambda name: name not in chosen)
        for name in holders[1:]:
            roles[name] = Role("describe", f"“{holders[0]}” is already the {ROLES[single].replace('Ref', 'ref')}")
    return roles


def column_with(roles: Mapping[str, Role], role: str) -> str | None:
    return next((name for name, each in roles.items() if each.role == role), None)


def _guess(name: str, column: pd.Series, thinning: float) -> Role:
    """The column is a random one in `thinning` of its file's rows."""
    values, kind, words = column.dropna(), kind_of(column), words_of(name)
    blanks = len(column) - len(values)
    if values.empty:
        return Role("ignored", "Every cell is blank")
    if (
        values.iloc[:_HEAD].nunique() == 1
        and values.nunique() == 1
        and not (blanks and kind in ("category", "boolean"))
    ):
        return Role("ignored", "The same in every row" if not blanks else "The same wherever it is filled")
    is_whole = kind == "number" and (
        values.dtype.kind != "f" or all((part % 1 == 0).all() for part in (values.iloc[:_HEAD], values))
    )
    if kind == "date" or (kind == "number" and not is_whole):
        return _as_feature(kind, blanks / len(column))
    if _OUTPUT_NAME.fullmatch(words):
        return Role("describe", "It comes from an earlier clustering")
    is_unique = not blanks and values.iloc[:_HEAD].is_unique and values.is_unique
    if _LABEL_NAME.fullmatch(words) and values.nunique() <= max(2, min(1000, len(values) / 2)):
        return Role("label", "Its name says it holds known groups")
    if _ID_NAME.fullmatch(words) and kind != "boolean":
        if is_unique:
            return Role("id", "Named as an ID, and no value repeats")
        return Role("describe", "Named as an ID: a code, not a quantity")
    if is_whole and is_unique and (_COUNTER_NAME.fullmatch(words) or _is_counter(name, values.to_numpy(), thinning)):
        return Role("id", "It counts the rows")
    if is_whole and _CODE_NAME.fullmatch(words):
        return Role("describe", "A code, not a quantity")
    if kind in ("text", "category"):
        head = values.iloc[:500].astype(str)
        if head.str.count(r"\s+").mean() >= 3.5 and head.nunique() > len(head) / 4:
            return Role("ignored", "Free text")
        if is_unique and len(values) > 3:
            return Role("id", "Text that never repeats")
        if head.str.fullmatch(r"\d+").all() or (_CODE_NAME.fullmatch(words) and head.nunique() > 24):
            return Role("describe", "A code, not a quantity")
        if kind == "text":
            return Role("describe", "Too many different values to group by")
    return _as_feature(kind, blanks / len(column))


def _as_feature(kind: str, blank_share: float) -> Role:
    if blank_share > _MOSTLY_BLANK and kind in ("number", "date"):
        return Role("describe", f"{blank_share:.0%} blank")
    reasons = {
        "number": "A quantity that varies",
        "date": "Counts as a point in time",
        "boolean": "Splits the rows in two",
    }
    return Role("feature", reasons.get(kind, "Its values repeat, as categories do"))


def _is_counter(name: str, values: np.ndarray, thinning: float) -> bool:
    """Distinct whole numbers that fill their range, as shuffled or filtered row numbers do."""
    if is_coordinate(name) and not (name == "column 1" and 0 <= values[0] <= 1 + 20 * (thinning - 1)):
        return False
    fills = thinning * len(values) / (float(values.max()) - float(values.min()) + 1)
    if values.min() in (0, 1) and fills == 1:
        return len(values) >= 5
    return len(values) >= 50 and fills >= 0.9 and "year" not in words_of(name)
