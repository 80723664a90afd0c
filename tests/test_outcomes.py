import shutil
import sqlite3
import subprocess
from html import escape

import numpy as np
import openpyxl
import pandas as pd
import plotly.graph_objects as go
import pytest
from analyst import Analyst
from helpers import blobs, cluster, file_of
from scipy import stats

import covey
from covey.analysis.describing.explanation import explain, members_of
from covey.analysis.describing.findings import findings_of
from covey.analysis.describing.overview import overview_of
from covey.analysis.describing.profiles import differences, makers_of, outlines_of, profiles_of
from covey.analysis.describing.rows import rows_matching
from covey.analysis.describing.stability import Stability, stability_of, steadiness_by_confidence
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.work.work import Work
from covey.cli import main
from covey.data.sources.catalogue import File, Sample
from covey.export.sql import case_of
from covey.figures.portraits import portraits_of
from covey.methods.registry import METHODS

RANDOM = np.random.default_rng(5)
GROUP = np.repeat([0, 1, 2], [300, 200, 100])
TABLE = pd.DataFrame(
    {
        "CustomerID": [f"C{row}" for row in range(600)],
        "annual_income": RANDOM.normal(np.array([20, 50, 80])[GROUP], 4).round(1),
        "YearsAbroad": RANDOM.normal(np.array([30, 10, 20])[GROUP], 2).round(1),
        "revenue": RANDOM.normal(np.array([10, 20, 200])[GROUP], 2).round(2),
        "Joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(RANDOM.integers(900, size=600), "D"),
        "Churn": np.where(RANDOM.random(600) < np.array([0.5, 0.2, 0.05])[GROUP], "Yes", "No"),
    }
)
THREE = Recipe(method="kmeans", settings={"n_clusters": 3})


def answer_of(table, recipe=THREE):
    return Analyst(Work(file_of(table), recipe)).answer


def test_an_outcome_is_never_clustered_on_and_its_figures_match_scipy():
    analyst = Analyst(Work(file_of(TABLE), THREE))
    answer = analyst.set_aside(np.arange(600) < 20)
    assert "Churn" not in answer.result.prepared.preparation.encoder_.formats
    overview, labels = overview_of(answer), answer.all_labels()
    churn, revenue = overview.figures
    assert overview.numbers.tolist() == [0, 1, 2, -2] and overview.noun == "customer"
    for line, number in enumerate(overview.numbers):
        own = TABLE[labels == number]
        test = stats.binomtest((own["Churn"] == "Yes").sum(), len(own))
        assert (churn.lows[line], churn.highs[line]) == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-4)
        assert churn.lifts[line] == pytest.approx(test.statistic / (TABLE["Churn"] == "Yes").mean())
        assert revenue.shares[line] == pytest.approx(own["revenue"].sum() / TABLE["revenue"].sum())
    assert churn.chance == pytest.approx(stats.chi2_contingency(pd.crosstab(labels[20:], TABLE["Churn"][20:])).pvalue)
    assert np.isnan(revenue.chance), "it made the clusters"
    first, second = findings_of(answer, names := answer.names())
    assert first.startswith(f"Churn is highest in “{names[labels[50]]}”")
    assert second.startswith(f"“{names[labels[-1]]}” is worth most") and "17% of the customers and 74%" in second


def test_an_amount_as_an_outcome_and_one_that_differs_only_by_chance():
    table = TABLE.assign(Churn=RANDOM.permutation(TABLE["Churn"]), tips=RANDOM.exponential(1 + GROUP))
    answer = answer_of(table, THREE.preparing(roles={"tips": "outcome"}))
    tips, own = overview_of(answer).figures[1], table["tips"][answer.labels == 0]
    assert (tips.lows[0], tips.highs[0]) == pytest.approx(stats.ttest_1samp(own, 0).confidence_interval())
    assert "no more than chance" in findings_of(answer, answer.names())[0]


def test_names_rank_the_clusters_and_avoid_raw_spellings():
    answer = answer_of(TABLE.drop(columns="revenue"))
    low, middle, high = (answer.names()[answer.labels[row]].lower() for row in (0, 350, 599))
    assert "low annual income" in low and "mid annual income" in middle and "high annual income" in high
    assert "mid years abroad" in high


def test_twins_are_told_apart_in_words():
    X, _ = blobs([[0, 0, 0], [0, 0, 5], [30, 30, 30], [60, 60, 60]])
    names = [name for number, name in answer_of(X, Recipe(method="kmeans", settings={"n_clusters": 9})).names().items()]
    assert len(set(names)) == len(names) and not any("(" in name for name in names)


def test_columns_that_say_the_same_take_one_line():
    extras = {f"Extra{n}": np.where(GROUP == 2, "No internet", RANDOM.choice(["Yes", "No"], 600)) for n in "ABCDE"}
    answer = answer_of(TABLE.assign(**extras))
    lines = explain(answer.result).highlights[answer.labels[-1]]
    (line,) = [each for each in lines if any("Extra" in trait.column for trait in [each.trait, *each.echoes])]
    assert len(line.echoes) >= 4 and len(lines) > 1


def test_one_cluster_has_no_traits_and_only_years_lose_their_comma():
    assert explain(cluster(TABLE, "kmeans", n_clusters=1)).highlights == [[]]
    table = TABLE.assign(**dict.fromkeys(["stock", "Year built"], 1980 + 25 * GROUP + np.resize([-9, 0, 9], 600)))
    answer = answer_of(table)
    traits = explain(answer.result).profiles.traits
    assert [traits[name][answer.labels[350]].inside for name in ("stock", "Year built")] == ["2,005", "2005"]


def test_stability_counts_how_often_k_changes():
    assert stability_of(cluster(blobs([[0, 0], [12, 0]])[0], "auto")).ks == [2] * 10
    assert stability_of(answer_of(TABLE).result).k_in_words() == ""
    unsteady = Stability(np.array([0.97]), 3, [3] * 6 + [4, 4, 5, 5], np.empty(0), np.empty(0))
    assert unsteady.in_words(0) == "Stable (0.97)" and "6 found 3, and the others from 4 to 5" in unsteady.k_in_words()


def test_what_makes_the_clusters_and_how_two_differ():
    answer = answer_of(TABLE.assign(coin=RANDOM.normal(size=600)), THREE.preparing(roles={"coin": "feature"}))
    prepared, labels = answer.result.prepared, answer.labels
    income = TABLE["annual_income"]
    makers = makers_of(prepared, labels)
    assert makers["annual_income"] == pytest.approx(income.groupby(labels).transform("mean").var() / income.var())
    assert makers.index[-1] == "coin"
    found = {name: rest for name, *rest in differences(prepared, labels, labels[0], labels[-1])}
    assert found["annual_income"] == [f"{income[:300].median():.3g}", f"{income[500:].median():.3g}", pytest.approx(1)]


def test_members_are_listed_and_rows_are_found():
    names = [f"{first}{second}land" for first in "ABCDEF" for second in "aeiouy"]
    answer = answer_of(pd.DataFrame(blobs([[0, 0], [9, 0], [0, 9]], 12)[0]).assign(country=names))
    assert sorted(members_of(answer.result, answer.labels[0])) == names[:12]
    assert members_of(answer_of(TABLE).result, 0) == []
    assert rows_matching(answer_of(TABLE).result.prepared.whole, "CustomerID", " c59").tolist() == [
        59,
        *range(590, 600),
    ]


def test_each_kind_of_table_gets_its_picture():
    hours = {f"hour {hour}": RANDOM.normal(np.sin(hour / 2 + 2 * GROUP), 0.3) for hour in range(12)}
    ratings = {
        name: np.clip(RANDOM.normal(2 + GROUP, 0.8).round(), 1, 5) for name in ("taste", "price", "speed", "staff")
    }
    for table, kinds in ((hours, ["scatter"] * 6), (ratings, ["bar"] * 5), (TABLE, ["heatmap", "bar", "bar", "bar"])):
        figure = portraits_of(answer_of(table), str)[0].figure
        assert [trace.type for trace in go.Figure(figure.to_dict()).data] == kinds


def test_higher_confidence_means_a_steadier_label():
    X, _ = blobs([[0, 0, 0], [2.5, 0, 0], [0, 2.5, 0], [9, 9, 0]], 300)
    result = cluster(X, "kmeans", n_clusters=4)
    kept = steadiness_by_confidence(result)["Kept its cluster"]
    assert kept.is_monotonic_increasing and kept.iloc[-1] - kept.iloc[0] > 0.03


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_a_confidence_and_a_chart(method):
    X, truth = blobs([[0, 0], [9, 0], [40, 0]], 80)
    model = METHODS[method](random_state=0)
    model.set_params(**({} if model.finds_k else {"n_clusters": 3})).fit(X)
    confidence, second = model.confidence(X)
    is_clustered = model.labels_ >= 0
    assert np.array_equal(np.isnan(confidence), ~is_clustered) and np.nanmedian(confidence) > 0.9
    assert (second != model.labels_)[is_clustered].all()
    if model.n_clusters_ == 3:
        assert (
            np.bincount(second[truth == 2]).argmax() == np.bincount(model.labels_[is_clustered & (truth == 1)]).argmax()
        )
    assert go.Figure(covey.plot.evidence(model, X).to_dict()).data


def test_the_sql_runs_in_a_database_and_keeps_text_quoted():
    plans = np.array(["it's", "a'); DROP TABLE t; --", "Pro"])[GROUP]
    table = pd.DataFrame({'pl"an': plans, "use": RANDOM.normal(2 * GROUP), "age": RANDOM.normal(GROUP)})
    table.loc[::50, "use"] = None
    analyst = Analyst(Work(file_of(table), Recipe(method="kmeans", settings={"n_clusters": 5})))
    answer = analyst.rename(0, "O'Hara\nEND; --")
    case = case_of(answer, answer.names())
    database = sqlite3.connect(":memory:")
    table.to_sql("t", database)
    found = pd.read_sql(f"SELECT\n{case.text()} AS name FROM t", database)["name"]
    assert (found == pd.Series(answer.labels).map(answer.names())).mean() == pytest.approx(case.agreement)
    assert case.agreement > 0.85 and f"{case.agreement:.1%}" in case.text()


def test_the_library_gives_frames():
    overview, profiles = (
        covey.describe.overview(TABLE, GROUP, names={0: "Basic"}),
        covey.describe.profiles(TABLE, GROUP),
    )
    assert overview["name"][0] == "Basic" and overview["rows"].tolist() == [300, 200, 100]
    assert np.allclose(overview["Churn, rate"], (TABLE["Churn"] == "Yes").groupby(GROUP).mean())
    assert np.allclose(profiles.loc["revenue", "median"][[0, 1, 2]], TABLE["revenue"].groupby(GROUP).median())
    assert "THEN 'Basic'" in covey.describe.sql(TABLE, GROUP, names={0: "Basic", 1: "Basic"})
    assert covey.plot.overview(TABLE, GROUP).data[0].error_x and covey.plot.picture(TABLE, GROUP).data


def test_the_commands_write_reports_and_confidence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.to_csv("now.csv", index=False)
    TABLE[250:].to_csv("next.csv", index=False)
    options = "--method kmeans -k 3 --out out.csv --confidence --save p.covey --report now.html --sql rules.sql"
    assert main(["cluster", "now.csv", *options.split()]) == 0
    assert main(["assign", "p.covey", "next.csv", "--out", "more.csv", "--report", "next.html"]) == 0
    out = pd.read_csv("out.csv")
    assert out["confidence"].between(0.5, 1).all() and (out["second_cluster"] != out["cluster"]).all()
    now, later = ((tmp_path / f"{name}.html").read_text("utf-8").partition("</script>")[2] for name in ("now", "next"))
    places = [now.index(each) for each in ("<h1>3 clusters", "Churn is highest", "Why 3 clusters", "standardised")]
    assert places == sorted(places) and "CASE" in (tmp_path / "rules.sql").read_text()
    assert "<h1>350 rows in the clusters of now.csv" in later and "Gone: 250" in later
    assert all(escape(name) in later for name in pd.read_csv("more.csv")["cluster_name"].unique())


def test_the_workbook_has_further_sheets_and_libreoffice_reads_its_dates(tmp_path):
    TABLE.to_csv(tmp_path / "t.csv", index=False)
    assert (
        main(["cluster", str(tmp_path / "t.csv"), "--method", "kmeans", "-k", "3", "--out", str(tmp_path / "t.xlsx")])
        == 0
    )
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert book.sheetnames == ["Clusters", "Overview", "Profiles", "Settings"]
    assert sorted(cell.value for cell in book["Overview"]["C"][1:]) == [100, 200, 300]
    assert book["Overview"]["E2"].number_format == "0.0%" and 0 < book["Overview"]["E2"].value < 1
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", "--convert-to", "fods", "t.xlsx"], cwd=tmp_path, check=True)
    opened = (tmp_path / "t.fods").read_text("utf-8")
    assert opened.count('office:value-type="date"') == 600 and 'table:name="Overview"' in opened
    assert f'office:date-value="{TABLE["Joined"][0]:%Y-%m-%d}"' in opened


def test_a_table_with_an_outcome_keeps_its_plain_groups():
    X, _ = blobs([[0] * 5, [9] * 5], [900, 100])
    table = pd.DataFrame(X).assign(churned=RANDOM.integers(2, size=1000))
    assert cluster(table, "auto").k == 2
    assert Analyst(Work(Sample("purchases"))).answer.result.fitted.handy == "always"


def test_a_wide_tables_outline_names_each_clusters_own_columns():
    X = np.random.default_rng(0).normal(size=(600, 80))
    X[:200, 10:15] += 4
    X[200:400, 60:65] += 4
    data = pd.DataFrame(X).add_prefix("g").to_csv(index=False).encode()
    recipe = Recipe(method="kmeans", settings={"n_clusters": 3}).preparing(roles={"g*": "feature"})
    result = run(File("wide.csv", data), recipe)
    outlines, profiles = outlines_of(result), profiles_of(result)
    assert len(outlines.features) <= 30 < len(profiles.features)
    for label in range(3):
        brief, full = ([trait.phrase for trait, _ in each.lines(label)[:4]] for each in (outlines, profiles))
        assert brief == full
