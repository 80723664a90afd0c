"""Free text, by TF-IDF and its leading singular vectors (latent semantic analysis)."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from covey.data.aspects import Aspect, Tags
from covey.data.cells.values import WORDS, type_of
from covey.data.kinds.base import Kind, Scaling, Values, block_unit, head_of
from covey.data.kinds.vector import COUNTS_AS
from covey.data.matrix import sample_rows
from covey.errors import CoveyError
from covey.wording import singular

_TOPICS = 12  # more give rare words a say, which blurs the groups
_FITTED_ROWS = 20_000
_MOST_WORDS = 5000
_DESCRIBED_WORDS = 400
_WORDS_OF_PROSE = 4.5
# A hyphenated word is one word. There are no numbers, and no "don" from "don't".
_WORD = re.compile(r"\b(?:[^\W\d_]+(?:-[^\W\d_]+)+|[^\W\d_]{2,})\b(?!['’]t)")


@dataclass(frozen=True)
class Text(Kind):
    key = "text"
    title = "Free text"
    reason = "Compared by its words"
    reads = WORDS

    words: tuple[str, ...] = ()
    topics: tuple[tuple[float, ...], ...] = ()  # words by topics, times each word's inverse document frequency
    unit: float = 1.0

    @classmethod
    def recognise(cls, name: str, values: pd.Series) -> Self | None:
        return cls((name,)) if words_per_cell(values) >= _WORDS_OF_PROSE else None

    def fit(self, values: Values, scaling: Scaling) -> Self:
        from sklearn.decomposition import TruncatedSVD  # slow to import, and few tables have text
        from sklearn.feature_extraction.text import TfidfVectorizer

        texts = sorted(_texts(values[self.name].iloc[sample_rows(len(values[self.name]), _FITTED_ROWS)]))
        tf_idf = TfidfVectorizer(sublinear_tf=True, **_wording(_MOST_WORDS))
        try:
            weights = tf_idf.fit_transform(_words(texts))
            svd = TruncatedSVD(min(_TOPICS, min(weights.shape) - 1), algorithm="arpack", random_state=0).fit(weights)
        except ValueError:
            raise CoveyError(f"The texts in “{self.name}” share too few words to be compared.") from None
        topics = (svd.components_ * tf_idf.idf_).T.round(6)
        fitted = replace(self, words=tuple(tf_idf.get_feature_names_out()), topics=tuple(map(tuple, topics.tolist())))
        return replace(fitted, unit=block_unit(fitted._directions(texts), scaling, COUNTS_AS))

    def encode(self, values: Values) -> np.ndarray:
        codes, distinct = pd.factorize(values[self.name], use_na_sentinel=False)
        return self._directions(_texts(pd.Series(distinct)))[codes] / self.unit

    def names(self) -> list[str]:
        leading = np.argsort(-np.abs(self._topics), axis=0)[:2].T
        return [
            f"{self.name} {place + 1}: {', '.join(self.words[word] for word in words)}"
            for place, words in enumerate(leading)
        ]

    def stand_ins(self, values: Values) -> None:
        return None  # no other row knows what it would have said

    def aspects(self, values: Values, unit: str) -> list[Aspect]:
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(binary=True, **_wording(_DESCRIBED_WORDS))
        try:
            has = counter.fit_transform(_words(_texts(values[self.name]))).astype(bool).toarray()
        except ValueError:  # no word recurs
            return []
        return [Tags(self.name, has, counter.get_feature_names_out().tolist(), "mentions", "does not mention")]

    def remarks(self) -> list[str]:
        return ["Compared {} by its words."]

    @cached_property
    def _topics(self) -> np.ndarray:
        return np.array(self.topics)

    def _directions(self, texts: list[str]) -> np.ndarray:
        """At length 1, so that a long text and a short one on the same subject lie together."""
        from sklearn.feature_extraction.text import CountVectorizer

        counter = CountVectorizer(vocabulary=self.words, dtype=np.float64, analyzer=list)
        counts = counter.transform(_words(texts, set(self.words)))
        counts.data = 1 + np.log(counts.data)
        points = counts @ self._topics
        return points / np.linalg.norm(points, axis=1, keepdims=True).clip(1e-12)


def words_per_cell(values: pd.Series) -> float:
    """0 for a column that is not text, or whose cells repeat as a category's do."""
    if type_of(values) not in WORDS:
        return 0.0
    head = head_of(values)
    distinct = list(map(str, head.unique()))
    if len(distinct) <= min(len(head) / 4, 60):
        return 0.0
    return float(np.mean([len(cell.split()) for cell in distinct])) if distinct else 0.0


def _texts(values: pd.Series) -> list[str]:
    return values.astype(str).fillna("").tolist()


def _words(texts: list[str], known: Collection[str] | None = None) -> list[list[str]]:
    """Without common words. A plural becomes its singular only if that is known, so "James" and "sales" survive."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    lists = [[word for word in _WORD.findall(text.lower()) if word not in ENGLISH_STOP_WORDS] for text in texts]
    found = {word for words in lists for word in words}
    known = found if known is None else known
    singulars = {word: singular(word) for word in found if singular(word) in known}
    return [[singulars.get(word, word) for word in words] for words in lists]


def _wording(most: int) -> dict[str, Any]:
    return {"analyzer": list, "min_df": 2, "max_features": most}
