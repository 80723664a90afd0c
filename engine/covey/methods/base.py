"""What all of Covey's estimators share."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from covey.data.matrix import MATRIX, explaining_bad_matrix
from covey.errors import CoveyError
from covey.methods.lloyd import Partition, nearest
from covey.methods.parameters import parameters_of, published_settings


class Clusterer(ClusterMixin, BaseEstimator, ABC):
    """A scikit-learn clusterer whose fit is a costly `_survey` and then a cheap `_conclude`."""

    title: ClassVar[str]
    summary: ClassVar[str]  # for the method picker
    finds_k: ClassVar[bool] = True
    random_state: Any

    labels_: np.ndarray
    n_clusters_: int
    notes_: list[str]  # what a user should know about this fit

    @classmethod
    def as_published(cls, **settings: Any) -> Self:
        """The method as its paper prints it, without Covey's repairs."""
        return cls(**published_settings(cls) | settings)

    def fit(self, X: Any, y: Any = None) -> Self:
        self._check_settings()
        X = self._checked(X, reset=True)
        self._survey(X)
        self._surveyed = self._costly_settings()
        return self._finish(X)

    def adjust(self, X: Any, **settings: Any) -> Self:
        """Change settings and cluster the fitted X again. The costly stage is repeated only if they affect it."""
        check_is_fitted(self)
        self.set_params(**settings)._check_settings()
        if not all(np.array_equal(value, self._surveyed[name]) for name, value in self._costly_settings().items()):
            return self.fit(X)
        X = self._checked(X, reset=False)
        if len(X) != len(self.labels_):
            raise CoveyError(f"adjust needs the {len(self.labels_):,} rows that were fitted. Use fit for other rows.")
        return self._finish(X)

    def predict(self, X: Any) -> np.ndarray:
        """The cluster of each new row."""
        check_is_fitted(self)
        return self._label(self._checked(X, reset=False))

    def support_sentence(self) -> str:
        """The method's own reason to believe its answer."""
        return ""

    @abstractmethod
    def _survey(self, X: np.ndarray) -> None: ...

    @abstractmethod
    def _conclude(self, X: np.ndarray) -> None:
        """Set `labels_`. Must leave the survey's arrays as they are, since copies of the model share them."""

    @abstractmethod
    def _label(self, X: np.ndarray) -> np.ndarray: ...

    def _finish(self, X: np.ndarray) -> Self:
        self.notes_ = []
        self._conclude(X)
        self.n_clusters_ = int(self.labels_.max()) + 1
        return self

    def _checked(self, X: Any, reset: bool) -> np.ndarray:
        with explaining_bad_matrix():
            return validate_data(self, X, reset=reset, **MATRIX)

    def _check_settings(self) -> None:
        for name, declared in parameters_of(self).items():
            declared.check(name, getattr(self, name))

    def _costly_settings(self) -> dict[str, Any]:
        cheap = {name for name, declared in parameters_of(self).items() if not declared.costly}
        return {name: value for name, value in vars(self).items() if name in self.__dataclass_fields__.keys() - cheap}

    def _random(self) -> np.random.Generator:
        seed = self.random_state
        if isinstance(seed, np.random.RandomState):
            seed = seed.randint(2**31)
        if not (
            seed is None or isinstance(seed, np.random.Generator) or (isinstance(seed, int | np.integer) and seed >= 0)
        ):
            raise CoveyError(f"random_state must be None or a whole number of at least 0, not {seed!r}.")
        return np.random.default_rng(seed)


class CentreClusterer(Clusterer):
    """A clusterer whose model is its centres: a row belongs to the nearest."""

    cluster_centers_: np.ndarray
    inertia_: float
    n_iter_: int

    def _adopt(self, partition: Partition) -> None:
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = partition

    def _label(self, X: np.ndarray) -> np.ndarray:
        return nearest(X, self.cluster_centers_)
