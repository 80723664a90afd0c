"""The words that people use for a column and for its high and low values, in the names of clusters."""

import re

from covey.data.names import words_of
from covey.wording import is_sentence, singular, spoken

_ABBREVIATIONS = {
    "amt": "amount", "mnt": "amount", "avg": "average", "cnt": "count", "qty": "quantity", "pct": "percentage",
    "freq": "frequency", "pop": "population", "mort": "mortality", "expec": "expectancy", "fer": "fertility",
    "yrs": "years", "temp": "temperature", "txn": "transaction", "bal": "balance", "gdp": "GDP", "percap": "per capita",
}  # fmt: skip
_UNIT = re.compile(r"(?<=\w) \(?(mm|cm|km|kg|g|lbs?|usd|eur|gbp)\)?$")
_COUNTED = re.compile(r"(orders|visits|purchases|calls|items|transactions|sessions|logins|tickets|children|kids)\b.*")
_COUNT = re.compile(r"^(n|num|number|count)( of)? (?=\w+)")
RECENCY = re.compile(r"recency|(days|weeks|months|time) since( the)? (last|latest).*")
_ENDS = (  # for the lowest cluster, and for the highest
    (RECENCY, ("active", "lapsed")),
    (re.compile(r"tenure( \w+)?|(days|weeks|months|years) since( the)? first.*"), ("new", "long-standing")),
    (re.compile(r"frequency|orders|visits"), ("occasional", "frequent")),
    (re.compile(r"monetary( value)?|total spend|spend(ing)?"), ("low spend", "big spenders")),
    (re.compile(r"mean order value|basket( size| value)?"), ("small orders", "large orders")),
    (re.compile(r"year"), ("early years", "late years")),
    (re.compile(r"age"), ("younger", "older")),
)
_SPEAKS_FOR_ITSELF = re.compile(
    r".*\b(country|continent|region|state|city|town|gender|sex|species|status|type|category|method)"
)


def in_words(name: str) -> str:
    """MonthlyCharges and monthly_charges are both "monthly charges". Codes like Q1 and x2 stay as they are."""
    if is_sentence(name) or not re.search(r"[a-z]{3}|[A-Z]{4}", name):
        return spoken(name)
    parts = re.sub(r"(?<=[a-z])(?=[A-Z])|_+|(?<=[^\W\d])\.(?=[^\W\d])", " ", name).split()
    words = spoken(" ".join(word.lower() if word.isupper() and len(word) > 4 else word for word in parts)).split()
    text = _UNIT.sub("", " ".join(_ABBREVIATIONS.get(word, word) for word in words))
    return (
        re.sub(r"\blife exp\b", "life expectancy", re.sub(r"^amount (?=\w+s\b|\w+ \w+s$)", "amount of ", text)) or name
    )


def for_an_end(name: str, is_high: bool) -> str:
    """Empty where there is no idiom."""
    words = words_of(name)
    for pattern, ends in _ENDS:
        if pattern.fullmatch(words):
            return ends[is_high]
    return for_a_count(name, is_high)


def for_a_count(name: str, is_high: bool) -> str:
    """ "Many orders". Empty if the column counts nothing."""
    words = words_of(name)
    if not is_sentence(name) and (_COUNT.match(words) or _COUNTED.fullmatch(words)):
        return f"{'many' if is_high else 'few'} {_COUNT.sub('', words)}"
    return ""


def for_a_level(name: str, level: str) -> str:
    """ "Plus plan", "no internet service" or "Europe"."""
    column = in_words(name)
    if not level or not re.search(r"[^\W\d]{2}", level):
        return f"{column} {level or 'blank'}"
    if level.lower() in ("yes", "no", "none"):
        if level.lower() != "yes":
            return f"no {column}"
        return f"with {column}" if singular(column) != column and " " not in column else column
    if level.lower().startswith("no ") or set(words_of(level).split()) & set(column.split()):
        return level[0].lower() + level[1:] if level[:3] == "No " else level
    return level if _SPEAKS_FOR_ITSELF.fullmatch(column) else f"{level} {column}"
