"""Keep users' text from being read as Markdown."""

import re

# Links, emoji and arrows are found after escapes are undone, so an invisible joiner breaks them up.
_PATTERN_STARTS = re.compile(r"(:(?=\S)|www(?=\.)|@|-(?=[->])|[<>~](?=[-=]))", re.IGNORECASE)


def safe(text: object) -> str:
    joined = _PATTERN_STARTS.sub("\\1\u2060", " ".join(str(text).split()))
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", joined)
