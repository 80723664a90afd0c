import numpy as np
import pandas as pd
import pytest
from helpers import SAMPLES, read
from scipy.spatial.distance import pdist
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import covey
from covey import CoveyError, Prepare

random = np.random.default_rng(0)


def test_roles():
    n = 60
    table = pd.DataFrame(
        {
            "code": [f"K{number * 7}" for number in range(n)],
            "n": np.arange(1, n + 1),
            "area": [f"{number % 30:05}" for number in range(n)],
            "comment": [f"I think that this is remark number {number}" for number in range(n)],
            "income": random.permutation(100_000)[:n],
            "height": random.random(n),
            "class": random.choice(["a", "b"], n),
            "blank": None,
            "constant": 3,
        }
    )
    roles = Prepare().fit(read(table.to_csv(index=False))).roles_
    expected = ["id", "describe", "describe", "ignored", "feature", "feature", "label", "ignored", "ignored"]
    assert [each.role for each in roles.values()] == expected
    assert all(each.reason for each in roles.values())
    assert Prepare(roles={"n": "id", "class": "feature"}).fit(table).roles_["code"].role == "describe"


def test_a_plain_plane_keeps_its_geometry():
    table = pd.DataFrame({"x": random.random(200) * 100, "y": random.lognormal(0, 0.5, 200) * 5})
    assert np.allclose(pdist(Prepare().fit_transform(table)), pdist(table))


def test_scales_agree_with_scikit_learn():
    table = pd.DataFrame({"age": random.normal(40, 10, 101), "pay": random.normal(5e4, 1e4, 101)})
    assert np.allclose(Prepare().fit_transform(table), StandardScaler().fit_transform(table))
    assert np.allclose(Prepare(scale="minmax").fit_transform(table), MinMaxScaler().fit_transform(table))
    assert np.allclose(Prepare(scale="none").fit_transform(table), table)
    lower, middle, upper = np.quantile(Prepare(scale="robust").fit_transform(table), [0.25, 0.5, 0.75], axis=0)
    assert np.allclose(middle, 0) and np.allclose(upper - lower, 1.349)
    assert np.allclose(Prepare(weights={"pay": 3}).fit_transform(table).std(axis=0), [1, 3])


def test_skewed_columns_are_logged_in_any_unit():
    table = pd.DataFrame({"age": random.normal(40, 10, 500), "spend": random.lognormal(7, 1, 500)})
    X = Prepare().fit_transform(table)
    assert abs(pd.Series(X[:, 1]).skew()) < 1 < pd.Series(Prepare(log=False).fit_transform(table)[:, 1]).skew()
    assert np.allclose(Prepare().fit_transform(table * 1e-3 + 1e3), X, atol=1e-6)


def test_blanks_are_filled_and_counted():
    table = pd.DataFrame({"a": [1, np.nan, 3, np.inf, 8.5], "b": ["x", "y", None, "x", "y"]})
    prepare = Prepare(scale="none").fit(table)
    assert prepare.filled_ == {"a": 2, "b": 1}
    assert prepare.transform(table).tolist() == [[1, 1, 0, 0], [3, 0, 1, 0], [3, 0, 0, 1], [3, 1, 0, 0], [8.5, 0, 1, 0]]


@pytest.mark.parametrize("levels", [2, 10, 200])
def test_a_category_weighs_as_one_column(levels):
    table = pd.DataFrame(
        {"a": random.random(2000), "b": random.random(2000) * 50, "c": random.integers(levels, size=2000)}
    )
    spreads = (
        Prepare(roles={"*": "feature"}).fit_transform(table.assign(c="level " + table["c"].astype(str))).var(axis=0)
    )
    assert 0.45 < spreads[2:].sum() <= 1 and np.allclose(spreads[:2], 1)


def test_new_rows_in_a_pipeline():
    table = covey.read_table(SAMPLES / "customers.csv")
    pipeline = make_pipeline(Prepare(), covey.RSPCE(random_state=0)).fit(table)
    assert pipeline[-1].n_clusters_ == 5
    assert (pipeline.predict(table.iloc[:50, ::-1]) == pipeline[-1].labels_[:50]).all()
    assert np.isfinite(pipeline[0].transform(table[:3].assign(Plan="unheard of", Age=None))).all()
    with pytest.raises(CoveyError, match="lacks the column “Age”"):
        pipeline.predict(table.drop(columns="Age"))
    with pytest.raises(CoveyError, match="“Age” should hold numbers"):
        pipeline.predict(table.assign(Age="old"))


def test_no_feature_names_the_reasons():
    with pytest.raises(CoveyError, match="the same in every row"):
        Prepare().fit(pd.DataFrame({"a": [1, 1, 1]}))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learn_checks():
    expected = {
        "check_estimators_empty_data_messages": "It refuses an empty table, but in an analyst's words.",
        "check_fit2d_1sample": "It refuses one row, but says that no column varies.",
    }
    results = check_estimator(covey.Prepare(), expected_failed_checks=expected)
    assert {each["check_name"] for each in results if each["status"] == "xfail"} == expected.keys()
