"""The order of the common worded scales."""

import re
from collections.abc import Callable, Collection

from covey.data.kinds.bands import band_ranks

type Ranker = Callable[[str], float | None]

_LADDERS = (  # levels that share a rung are synonyms
    "never,not at all,none of the time|almost never,hardly ever|very rarely,very seldom"
    "|rarely,seldom,a little of the time|occasionally,once in a while,several days"
    "|sometimes,some of the time|about half the time,half the time"
    "|fairly often,regularly|often,frequently,more than half the days|very often,very frequently"
    "|usually,most of the time,mostly|almost always,nearly always,nearly every day|always,all the time,all of the time",
    "never|less often,rarely,less than once a year|yearly,annually,once a year|a few times a year,several times a year"
    "|quarterly,every 3 months,every few months|less than once a month,less than monthly|monthly,once a month"
    "|a few times a month,several times a month,2-3 times a month,fortnightly|less than once a week|weekly,once a week"
    "|twice a week,a few times a week,several times a week,2-3 times a week|most days,4-6 times a week,almost daily"
    "|daily,every day,once a day|several times a day,a few times a day,more than once a day|hourly",
    "terrible,awful,extremely poor|very poor,very bad|poor,bad|below average,needs improvement|fair|average,ok,okay"
    ",neutral,acceptable,satisfactory,adequate|above average|good|very good|great|excellent|outstanding,exceptional",
    "none|minimal,negligible,lowest|very low|low|below average,below normal,medium-low,medium low|mild,minor"
    "|medium,med,mid,middle,moderate,average,normal|above average,above normal,medium-high,medium high|high,major"
    "|very high,vhigh|severe|very severe|highest,extreme,urgent|critical",
    "xxs|xs,extra small,x-small,very small,tiny|s,small|m,medium,med,mid|l,large,big|xl,extra large,x-large,very large"
    "|xxl,2xl,huge|xxxl,3xl",
    "not at all,none|very little|a little,a little bit,slightly|somewhat,some|moderately,a moderate amount"
    "|quite a bit,quite a lot,fairly|a lot,much,very|very much|a great deal,extremely|completely",
    "definitely not,definitely no|probably not,probably no|might or might not,maybe,possibly,neutral"
    "|probably,probably yes|definitely,definitely yes",
)
_OPPOSITES = {  # those that a prefix does not show
    **{"easy": "difficult hard", "good": "bad poor", "positive": "negative", "better": "worse", "true": "false"},
    **{"support": "oppose", "favor": "oppose", "favour": "oppose", "more": "less", "high": "low", "higher": "lower"},
}
_STRENGTHS = {
    **dict.fromkeys(("not at all",), 0.0),
    **dict.fromkeys(("not", "not very", "not so", "not too", "not really"), 0.5),
    **dict.fromkeys(("slightly", "a little", "a bit", "mildly"), 1.0),
    **dict.fromkeys(("somewhat", "tend to", "partly", "partially", "rather"), 2.0),
    **dict.fromkeys(("moderately", "fairly"), 3.0),
    **dict.fromkeys(("quite", "mostly"), 3.5),
    "": 4.0,
    **dict.fromkeys(("very", "much", "highly", "strongly", "definitely"), 5.0),
    **dict.fromkeys(("extremely", "completely", "totally", "fully", "entirely", "very strongly"), 6.0),
}
_ANY_STRENGTH = "|".join(sorted(filter(None, _STRENGTHS), key=len, reverse=True))
_GRADED = re.compile(rf"(?:(?P<before>{_ANY_STRENGTH}) )?(?P<stem>[a-z]+)(?: (?P<after>{_ANY_STRENGTH}))?")
_MIDDLE = re.compile(r"neutral|neither.*|undecided|indifferent|uncertain|(about )?the same|average")
_NUMBERED = re.compile(r"\(?(?P<number>\d+)(\)? ?[-–=:.)]? ?(?P<label>[a-z(].*))?")
_NUMBER_LAST = re.compile(r"(.+) \((\d+)\)")


def order_of(levels: Collection[str]) -> list[str] | None:
    """These levels, in lower case, from low to high. None unless they all lie on one scale."""
    for rank in (*map(_on_ladder, _LADDERS), _by_strength(levels), _by_band(levels), _by_number(levels)):
        ranks = {level: rank(level) for level in levels}
        if None not in ranks.values() and len(set(ranks.values())) == len(levels) >= 2:
            return sorted(levels, key=lambda level: ranks[level] or 0)
    return None


def _on_ladder(ladder: str) -> Ranker:
    return {level: float(rung) for rung, names in enumerate(ladder.split("|")) for level in names.split(",")}.get


def _by_strength(levels: Collection[str]) -> Ranker:
    """One word at several strengths, and perhaps its opposite: "strongly disagree" to "strongly agree"."""
    parts = {level: _GRADED.fullmatch(level) for level in levels if not _MIDDLE.fullmatch(level)}
    stems = {each["stem"] for each in parts.values() if each}
    positives = {stem for stem in stems if not any(_is_opposite(stem, other) for other in stems)}
    is_graded = len(parts) < len(levels) or len(stems) < len(parts)
    if None in parts.values() or len(positives) != 1 or not is_graded:
        return _nowhere
    ranks = {}
    for level, each in parts.items():
        assert each
        strength = _STRENGTHS[each["before"] or each["after"] or ""]
        is_negative = each["stem"] not in positives or each["stem"].startswith(("dis", "un"))
        ranks[level] = -strength if is_negative and (len(stems) > 1 or len(parts) < len(levels)) else strength
    middle = 0.0 if len(stems) > 1 or min(ranks.values()) < 0 else 1.5 if 1.0 in ranks.values() else 0.75
    return lambda level: ranks.get(level, middle)


def _is_opposite(stem: str, positive: str) -> bool:
    prefixed = [prefix + positive for prefix in ("dis", "un", "in", "im", "ir")]
    return stem in prefixed or stem in _OPPOSITES.get(positive, "").split()


def _by_number(levels: Collection[str]) -> Ranker:
    """ "1 - Poor", "2", "Good (3)". The labels must be a scale too, since codes also number what has no order."""
    parts = {level: _NUMBERED.fullmatch(_NUMBER_LAST.sub(r"\2 - \1", level)) for level in levels}
    labels = [each["label"].strip("()") for each in parts.values() if each and each["label"]]
    if None in parts.values() or len(labels) < 2 or any(map(_NUMBERED.fullmatch, labels)):
        return _nowhere
    if len(labels) == len(levels) and not order_of(labels):
        return _nowhere
    return {level: float(each["number"]) for level, each in parts.items() if each}.get


def _by_band(levels: Collection[str]) -> Ranker:
    return band_ranks(levels).get


def _nowhere(level: str) -> None:
    return None
