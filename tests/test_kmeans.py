import numpy as np
import pytest
from sklearn.cluster import KMeans as PeerKMeans

from covey import CoveyError, KMeans, make_mixture


@pytest.mark.parametrize(("rows", "columns", "k"), [(50, 1, 3), (1000, 2, 20), (60_000, 7, 33), (500, 200, 4)])
def test_ends_where_scikit_learn_does(rows, columns, k):
    X, _ = make_mixture(rows, columns, k, separation=3)
    ours, theirs = KMeans(k, init=X[:k]).fit(X), PeerKMeans(k, init=X[:k], n_init=1).fit(X)
    assert (ours.labels_ == theirs.labels_).all()
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    assert np.allclose(ours.cluster_centers_, theirs.cluster_centers_)


def test_k_is_capped_at_the_distinct_rows():
    model = KMeans(10, random_state=0).fit(np.arange(17)[:, None] % 9)
    assert (model.n_clusters_, model.inertia_) == (9, 0)
    assert "only 9 distinct rows" in model.notes_[0]


def test_bad_input_says_what_to_do():
    with pytest.raises(CoveyError, match="n_clusters must be a whole number of at least 1"):
        KMeans(0).fit([[1], [2]])
    with pytest.raises(CoveyError, match="Prepare"):
        KMeans(1).fit([[1], [np.nan]])
