"""Words that stand for no answer, like "Don't know"."""

import re

_NO_ANSWER = re.compile(
    r"(i )?(don't|do not|dont) know.*|dk|not (sure|applicable|given|stated|answered|asked|ascertained|used)"
    r"|unsure|unknown|refused( to .*)?|refusal|inapplicable|iap|na"
    r"|no (opinion|answer|response|experience)|(i'd |i )?(prefer|rather) not.*|(can't|cannot) (say|choose|remember)"
    r"|(does not|doesn't) apply.*|(i )?(haven't|have not|have never) (used|tried).*|missing|skipped|declined.*"
)
_CODE = re.compile(r"^\(?-?\d+\)? ?[-–=:.)]? ?| ?\(-?\d+\)$")


def is_no_answer(level: str) -> bool:
    """It may have a code, as "99 - Refused" does, or several parts, as "Not applicable (N/A)" does."""
    words = _CODE.sub("", level.lower().replace("’", "'").replace("_", " ").replace("n/a", "na"))
    parts = [part for each in re.split(r"[/()]", words) if (part := each.strip(" ."))]
    return bool(parts) and bool(_NO_ANSWER.fullmatch(words) or all(map(_NO_ANSWER.fullmatch, parts)))
