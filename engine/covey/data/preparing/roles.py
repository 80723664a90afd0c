"""What each column is for, and why Covey thinks so."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from covey.data.cells.values import WORDS, are_whole, as_numbers, type_of
from covey.data.kinds.base import Kind, Values, head_of
from covey.data.kinds.category import Category
from covey.data.kinds.date import Date
from covey.data.kinds.number import Number, Quantity, YesNo
from covey.data.kinds.text import Text
from covey.data.names import squeezed, words_of
from covey.data.preparing.survey_tools import own_columns

ROLES = {
    "feature": "Feature",
    "outcome": "Outcome",
    "describe": "Describe only",
    "label": "Reference label",
    "id": "ID",
    "ignored": "Ignored",
}
_NUMBERED_THINGS = (
    "customer|cust|user|order|row|client|account|acct|invoice|employee|emp|staff|member|patient|student|ticket|case"
    "|serial|policy|transaction|txn|receipt|record|sample|subject|respondent|response|participant|card|contract|claim"
    "|loan|booking|reference|ref|part|item|product|store|shop|branch|vendor|supplier|session|household|person|visitor"
    "|passenger|player|batch|lot|flight|registration|id"
)
_LABEL_NAME = re.compile(r"(true |ground truth |reference |class )?(labels?|class|cluster( \d+)?|target|species|truth)")
_ID_NAME = re.compile(
    rf"(.* )?(id|uuid|guid|key|mrn|ssn|seqn|({_NUMBERED_THINGS}) ?(id|no|nr|nbr|num|number|ref|reference))|id .*"
)
_HOLDER_NAME = re.compile(  # unlike a loan or an order, these are never an amount
    r"account|acct|customer|client|user|employee|member|patient|student|ticket|respondent|subject|participant"
    r"|serial|reference|ref|barcode"
)
_NUMBER_NAME = re.compile(r".+ (no|nr|nbr|num|number)")
_COUNTER_NAME = re.compile(r"index|idx|row|no|nr|unnamed 0|index level 0|rownames?")
_CODE_NAME = re.compile(
    r"(?!.*\b(on|of|per|by|via)\b)"  # time on phone, lines of code
    r"(.* )?(zip|zipcode|postcode|plz|code|phone|telephone|fax|sku|isbn|ean|upc|gtin|barcode)( number| no)?"
)
_OUTCOME_NAME = re.compile(
    r"(is |has |did |will |was |customer )?(churn(ed|er)?|default(ed|er)?|respon(se|ded)|conver(ted|sion)"
    r"|attrition|attrited|exited|fraud(ulent)?|survived|cancell?ed|renewed|retained|readmitted|outcome|unsubscribed|lapsed)"
    r"( (flag|status|label|value|ind|indicator|yn|payment|next month|payment next month))?"
)
_MOST_OUTCOME_LEVELS = 4  # more than that is no flag, but an answer or an amount
_OUTPUT_NAME = re.compile(r"(cluster name|unusual)( \d+)?")
_COORDINATE_NAME = re.compile(r"[xyz]|[xv] ?\d|lat|latitude|lon|lng|long|longitude|(pc|dim|umap|tsne|column) ?\d")
_MOSTLY_BLANK = 0.8
_HEAD = 10_000
_ENOUGH_ROWS = 20  # for it to mean something that no value repeats


class Role(NamedTuple):
    role: str
    reason: str


CODE = Role("describe", "A code, not a quantity")
NAMED_AS_ID = Role("describe", "Named as an ID: a code, not a quantity")
REPEATS = "It only repeats"
IDLE = Role("describe", "Unrelated to the rest, and has no groups")
LAST_RESORT = Role("feature", "Free text, and nothing else can be used")
AREA = Role("describe", "The place already says where")
STATED = {"id": Role("id", "There is one row for each"), "describe": Role("describe", "It describes the segments")}


def repeating(original: str) -> Role:
    return Role("describe", f"{REPEATS} “{original}”")


def is_id_name(name: str) -> bool:
    return any(pattern.fullmatch(words_of(name)) for pattern in (_ID_NAME, _COUNTER_NAME)) or "name" in name.lower()


def is_coordinate(name: str) -> bool:
    return _COORDINATE_NAME.fullmatch(words_of(name)) is not None


def guess_roles(
    kinds: Mapping[str, Kind], values: Values, chosen_kinds: Mapping[str, str], thinning: float
) -> dict[str, Role]:
    """The rows are a random one in `thinning` of their file's. To choose a column's kind is to ask for its use."""
    of_the_tool = own_columns(list(kinds))
    roles = {}
    for name, kind in kinds.items():
        role = _if_useless(values[name], kind) or _guess(name, values[name], kind, thinning)
        if name in chosen_kinds and role.role not in ("label", "outcome"):
            role = _if_useless(values[name], kind) or Role("feature", kind.reason)
        elif name in of_the_tool and role.role in ("feature", "describe"):
            role = Role("ignored", "The survey tool's own column")
        roles[name] = role
    return roles


def with_chosen(guesses: Mapping[str, Role], chosen: Mapping[str, str]) -> dict[str, Role]:
    """One column at most is the label, and one the ID."""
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


def counts_rows(values: pd.Series, thinning: float = 1) -> bool:
    """Distinct whole numbers that fill their range, as shuffled or filtered row numbers do."""
    if type_of(values) != "number":
        return False
    numbers = as_numbers(values)
    fills = thinning * len(numbers) / (np.ptp(numbers) + 1)
    if numbers.min() in (0, 1) and fills == 1:
        return len(numbers) >= 5
    return bool(len(numbers) >= 50 and fills >= 0.9)


def _if_useless(column: pd.Series, kind: Kind) -> Role | None:
    if type_of(column) == "number":  # the common case, without pandas' cost per call
        numbers = as_numbers(column)
        if np.fmin.reduce(numbers) < np.fmax.reduce(numbers):
            return None
    values = column.dropna()
    if values.empty:
        return Role("ignored", "Every cell is blank")
    if type_of(column) == "vector" or values.iloc[:_HEAD].nunique() > 1 or values.nunique() > 1:
        return None
    if len(values) == len(column):
        return Role("ignored", "The same in every row")
    # A box that is ticked or left empty.
    return None if type_of(column) in ("category", "boolean") else Role("ignored", "The same wherever it is filled")


def _guess(name: str, column: pd.Series, kind: Kind, thinning: float) -> Role:
    if isinstance(kind, Text):
        return Role("ignored", "Free text")
    if isinstance(kind, Date) and _are_periods(column):
        return Role("id", "Each row is one period")
    is_whole = isinstance(kind, Number) and are_whole(as_numbers(column))
    may_be_code = is_whole or type_of(column) in (*WORDS, "boolean")
    role = _as_code(name, column, kind, thinning) if may_be_code else None
    if role:
        return role
    blank_share = 1 - column.count() / len(column)
    if blank_share > _MOSTLY_BLANK and isinstance(kind, Quantity) and not isinstance(kind, YesNo):
        return Role("describe", f"{blank_share:.0%} blank")
    return Role("feature", kind.reason)


def _as_code(name: str, column: pd.Series, kind: Kind, thinning: float) -> Role | None:
    """For words and whole numbers: any role but that of a feature."""
    words, is_number = words_of(re.sub(r"#$", " no", name)), isinstance(kind, Number)
    if _OUTPUT_NAME.fullmatch(words):
        return Role("describe", "It comes from an earlier clustering")
    if _LABEL_NAME.fullmatch(words) and column.nunique() <= max(2, min(1000, column.count() / 2)):
        return Role("label", "Its name says it holds known groups")
    if _OUTCOME_NAME.fullmatch(words) and column.nunique() <= _MOST_OUTCOME_LEVELS:
        return Role("outcome", "Its name says that it is a result, to compare the clusters by")
    if not isinstance(kind, Number | Category):
        return None
    is_unique = column.iloc[:_HEAD].is_unique and not column.hasnans and column.is_unique
    may_be_id = (_NUMBER_NAME.fullmatch(words) or _HOLDER_NAME.fullmatch(words)) and len(column) >= _ENOUGH_ROWS
    if is_unique and (_ID_NAME.fullmatch(words) or may_be_id):
        return Role("id", "Named as an ID, and no value repeats")
    is_count = is_number and squeezed(name).endswith("num") and column.max() < 100  # order_num
    if _ID_NAME.fullmatch(words) and not is_count:
        return NAMED_AS_ID
    if not is_number:
        return _as_coded_text(words, column, is_unique)
    if is_unique and (_COUNTER_NAME.fullmatch(words) or _is_unnamed_counter(name, column, thinning)):
        return Role("id", "It counts the rows")
    return CODE if _CODE_NAME.fullmatch(words) else None


def _as_coded_text(words: str, column: pd.Series, is_unique: bool) -> Role | None:
    if is_unique and len(column) > 3:
        return Role("id", "Text that never repeats")
    head = head_of(column).astype(str)
    if head.str.fullmatch(r"\d[\d.E]*").all() or (_CODE_NAME.fullmatch(words) and head.nunique() > 24):
        return CODE
    return Role("describe", "Too many different values to group by") if type_of(column) == "text" else None


def _is_unnamed_counter(name: str, column: pd.Series, thinning: float) -> bool:
    if is_coordinate(name) and not (name == "column 1" and 0 <= column.iloc[0] <= 1 + 20 * (thinning - 1)):
        return False
    steps = np.diff(as_numbers(column))
    is_stepped = len(column) >= _ENOUGH_ROWS and 0 < steps.min() == steps.max()
    return (is_stepped or counts_rows(column, thinning)) and ("year" not in words_of(name) or column.min() <= 1)


def _are_periods(column: pd.Series) -> bool:
    """A row for each day, week or month. A few may be absent, as weekends are."""
    steps = np.diff(np.sort(as_numbers(column)))
    if len(steps) < 20 or not (steps > 0).all():
        return False
    return bool(np.mean(steps <= 1.12 * steps.min()) >= 0.75)
