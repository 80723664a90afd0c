"""Each kind of column: its guess, its distances, its words, and its way through projects, scripts and streams."""

import io
import runpy
from datetime import datetime, time, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pyarrow as pa
import pytest
from helpers import INPUTS, SUBJECTS, ari, column, file_of, read
from scipy.spatial.distance import pdist
from sklearn.metrics.pairwise import haversine_distances

import covey
from covey import CoveyError, Prepare
from covey.analysis.describing.explanation import explain
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.views.projection import axes_of, project
from covey.analysis.work.answer import Answer
from covey.cli import main
from covey.data.sources import large
from covey.data.sources.catalogue import source_at
from covey.data.streams import text
from covey.data.titles import Titles
from covey.export.report import write_report
from covey.export.script import script_of
from covey.figures.profiles import distribution_figure
from covey.figures.scatter import scatter_figure

AGREEMENT = ["Strongly disagree", "Disagree", "Neither agree nor disagree", "Agree", "Strongly agree"]


def kinds_of(table, **choices):
    return {name: kind.key for name, kind in Prepare().set_params(**choices).fit(table).kinds_.items()}


def answer_of(source, recipe=None):
    result = run(source, recipe or Recipe())
    return Answer(result, np.arange(result.k))


def every_kind(rows=300):
    """Three groups that show in each column."""
    random, group = np.random.default_rng(0), np.arange(rows) % 3

    def near(*centres, spread=1.0):
        return np.take(centres, group) + random.normal(0, spread, rows)

    def picks(pools, count, separator):
        return [separator.join(random.choice(pools[each].split(), count(), replace=False)) for each in group]

    table = {
        "ClientNum": random.permutation(10**6)[:rows],
        "score": np.where(random.random(rows) < 0.05, 99, 1 + 2 * group),
        "view": np.take(AGREEMENT, near(0, 2, 4, spread=0.4).round().clip(0, 4).astype(int)),
        "travel": picks(["Bus Tram Train", "Car Taxi Van", "Bike Walk Skates"], lambda: random.integers(1, 4), ";"),
        "at": [f"{int(minutes) // 60 % 24:02}:{int(minutes) % 60:02}" for minutes in near(1440, 480, 960, spread=40)],
        "call": [f"{int(seconds) // 60}m {int(seconds) % 60}s" for seconds in near(100, 400, 900, spread=20)],
        "born": (near(1960, 1980, 2000).astype(int) * 10_000 + 101 + random.integers(27, size=rows)),
        "embedding": [
            str([round(each + random.normal(0, 0.1), 2) for each in np.eye(3)[own].tolist()]) for own in group
        ],
        "lat": near(-17, 10, 50).round(3),
        "lon": ((near(180, 150, -120) + 180) % 360 - 180).round(3),
        "message": picks(SUBJECTS, lambda: 5, " "),
        "lead": [f"{value:.2f}" if value > 0.05 else "<0.05" for value in near(0, 1, 2, spread=0.1)],
    }
    curve = {f"week {week}": near(week, 3, 6 - week, spread=0.3).round(2) for week in range(1, 6)}
    return pd.DataFrame(table | curve), group


@pytest.mark.parametrize(
    ("name", "k"),
    [("clock", 2), ("code_99", 3), ("detection_limit", 3), ("tick_all", 3), ("vectors", 3), ("worded_ratings", 3)],
)
def test_files_of_each_kind_with_no_setting_touched(name, k):
    assert run(source_at(INPUTS / f"{name}.csv"), Recipe()).k == k


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["<0.05", "4.0", "> 10", "1.5*", "~2"], [0.025, 4, 10, 1.5, 2]),
        (["10.4 p", "9.8 ", ":", "3 be"], [10.4, 9.8, None, 3]),
        (["5 kg", "3 g", "7"], ["5 kg", "3 g", "7"]),
        (["01", "02", "11"], ["01", "02", "11"]),
        (["008.45", "250.10"], ["008.45", "250.10"]),
        (["10E1", "11E2"], ["10E1", "11E2"]),
        (["1E+05", "2.5e3"], [1e5, 2500]),
        (["536365"] * 8 + ["C536379", "C536383"], ["536365"] * 8 + ["C536379", "C536383"]),
        (["19970101", "20011231", "0"], [datetime(1997, 1, 1), datetime(2001, 12, 31), None]),
        (["19970101", "20011331"], [19970101, 20011331]),
        (["00:39", "9:05:30 PM", "12 am"], [time(0, 39), time(21, 5, 30), time(0)]),
        (["26:05:00", "0:00:30"], [timedelta(hours=26, minutes=5), timedelta(seconds=30)]),
        (["45:30", "3:05.5"], [timedelta(seconds=2730), timedelta(seconds=185.5)]),
        (["1h 30m", "45 min", "PT2H", "1 day, 2:00:00"], [timedelta(hours=each) for each in (1.5, 0.75, 2, 26)]),
        (["[1, 2.5]", "[3 4]"], [[1, 2.5], [3, 4]]),
        (["$5m", "$1.2 bn", "$800k", "$3B"], [5e6, 1.2e9, 8e5, 3e9]),
        (["5m", "800k", "900"], [5e6, 8e5, 900]),
        (["5m", "12 m"], [5, 12]),
        (["1 star", "2 stars"], [1, 2]),
        (["<0.05", "ND", "<LOD", "<0.2", "0.7"], [0.025, 0.025, 0.025, 0.1, 0.7]),
        (["ND", "0.2", "0.7"], [None, 0.2, 0.7]),
        (["42.5° N", "46.5° S", "10°30'36\"S"], [42.5, -46.5, -10.51]),
        (["79.25W", "2.5E"], [-79.25, 2.5]),
        (["60W", "100W"], [60, 100]),
        (["05:30", "12:10", "1:02:03"], [timedelta(seconds=each) for each in (330, 730, 3723)]),
        (["05:30", "12:10:05"], [time(5, 30), time(12, 10, 5)]),
        (["9.30 am", "10.15 am"], [time(9, 30), time(10, 15)]),
        (["09h30", "23h50"], [time(9, 30), time(23, 50)]),
        (["2024-Q1", "Q3 2024"], [datetime(2024, 1, 1), datetime(2024, 7, 1)]),
        (["2026/03/01 11:01:08 AM GMT+1", ""], [datetime(2026, 3, 1, 10, 1, 8), None]),
    ],
)
def test_cells(cells, values):
    assert column(*cells) == values


def test_points_in_a_comma_file_are_decimals():
    cells = ["1.250", "2.375", "3", "4", "1.125", "5.625", "7.875"]
    assert read("n,size\n" + "".join(f"a,{cell}\n" for cell in cells))["size"].tolist() == list(map(float, cells))
    assert column(*cells)[:3] == [1250, 2375, 3]


def test_flagged_numbers_codes_and_ticked_codes():
    flagged = covey.read_table(INPUTS / "flagged_numbers.tsv")
    assert flagged.dtypes.iloc[1:].tolist() == [float] * 6 and flagged["2020"][0] == 10.4
    assert covey.read_table(INPUTS / "codes.csv").iloc[0].tolist()[:3] == ["01", "008.45", "10E1"]
    ticked = covey.read_table(INPUTS / "tick_codes.csv")
    assert (Prepare().fit_transform(ticked[["Q4"]])[5] > 0).tolist() == [True, False, False, True, False]
    halves = read("n,size\n" + "".join(f'a,"{cell}"\n' for cell in ["1,5", "2", "2,5", "3", "4,5", "5"] * 9))
    assert halves["size"][0] == 1.5


@pytest.mark.parametrize(
    "levels",
    [
        AGREEMENT,
        ["Disagree strongly", "Disagree a little", "Agree a little", "Agree strongly"],
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        ["Never", "Once a month", "Once a week", "Every day"],
        ["Very dissatisfied", "Somewhat dissatisfied", "Neutral", "Somewhat satisfied", "Very satisfied"],
        ["Not at all important", "Slightly important", "Moderately important", "Very important", "Extremely important"],
        ["Very difficult", "Difficult", "Easy", "Very easy"],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["low", "medium", "high"],
        ["XS", "S", "M", "L", "XL"],
        ["1 - Not at all likely", "2", "3", "4", "5 - Very likely"],
        ["Under 18", "18-24", "25-34", "65+"],
        ["Less than $40K", "$40K - $60K", "$80K - $120K", "$120K +"],
        ["0", "1", "2", "3+"],
        ["Less than 6 months", "6-12 months", "1-2 years", "3-5 years"],
        ["Under 15 minutes", "30 minutes to 1 hour", "1-2 hours", "More than 2 hours"],
        ["Under $500k", "$500k-$1m", "$1-5m", "Over $5m"],
        ["17 or younger", "18-24 years old", "65 years or older"],
        ["1 person", "2-3 people", "4+ people"],
        ["Never", "Less than once a week", "1-2 times a week", "3-4 times a week", "Daily"],
        [f"{level} ({code})" for code, level in enumerate(AGREEMENT, start=1)],
    ],
)
def test_worded_scales_give_what_their_codes_give(levels):
    codes = pd.DataFrame(np.random.default_rng(0).integers(len(levels), size=(80, 3)), columns=list("abc"))
    codes["c"] = codes["c"].replace(1, 0)  # an answer that nobody gave
    words = codes.map(levels.__getitem__)
    words.loc[3, "a"] = "Don't know"
    expected = Prepare().fit_transform((codes + 1).assign(a=(codes["a"] + 1).mask(codes.index == 3)))
    assert np.array_equal(Prepare().fit_transform(read(words.to_csv(index=False))), expected)


@pytest.mark.parametrize(
    "levels",
    [
        ["S", "M"],
        ["Male", "Female"],
        ["1 - North", "2 - South", "3 - East"],
        ["Leeds, UK", "Paris, FR", "Lyon, FR"],
        ["Under 500 yards", "1-2 miles", "Over 2 miles"],
        ["Low", "Medium", "High", "Bespoke"],
    ],
)
def test_other_levels_stay_categories(levels):
    assert kinds_of(pd.DataFrame({"a": levels * 10})) == {"a": "category"}


def test_the_user_orders_levels_and_changes_kinds_of_many_columns():
    table = pd.DataFrame(
        {"tier": ["gold", "Bronze", "Silver", "tin", "Silver"] * 4, "q1": range(20), "q2": [1, 2] * 10}
    )
    prepare = Prepare(scale="none", orders={"tier": ["Bronze", "Silver", "Gold"]}, roles={"q*": "ignored"}).fit(table)
    assert prepare.transform(table[:4])[:, 0].tolist() == [3, 1, 2, 2] and "lacks “tin”" in prepare.notes()[-1]
    assert kinds_of(table, kinds={"tier..q2": "category", "q1": "number"}) == {
        "tier": "category",
        "q1": "number",
        "q2": "category",
    }
    stores = pd.DataFrame({"store no": np.arange(40) % 8 + 1})
    assert len(set(pdist(Prepare(kinds={"store no": "category"}).fit_transform(stores)).round(9))) == 2
    for choices, cause in [({"kinds": {"z*": "date"}}, "no column"), ({"kinds": {"q1": "place"}}, "needs a latitude")]:
        with pytest.raises(CoveyError, match=cause):
            Prepare(**choices).fit(table)


def test_centring_leaves_what_a_respondent_prefers():
    table = pd.DataFrame([[1, 2, 3], [3, 4, 5], [3, 2, 1], [5, 4, 3], [2, 1, 5], [4, 5, 1]], columns=list("abc"))
    for form in (table, table.map(lambda code: AGREEMENT[code - 1])):
        X = Prepare(scale="none", centre_ratings=True).fit_transform(form)
        assert X[:4].tolist() == [[-1, 0, 1], [-1, 0, 1], [1, 0, -1], [1, 0, -1]]


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        ([1, 2, 3, 4, 5, 98, 99], (98, 99)),
        ([1, 2, 3, 4, 5, -9, -1], (-9, -1)),
        ([-20.5, 3.2, 31.0, -999], (-999,)),
        ([18, 45, 90, 999], (999,)),
        ([18, 45, 90, 99], ()),
        ([9, 19, 29, 99], ()),
        ([-1, 0, 1, 2], ()),
        ([-2, -1, 1, 2], ()),
        ([-9, -4, 3, 12], ()),
        ([0, 99], ()),
        ([0, 1, 9], (9,)),
        ([0, 1, 2, 3, 9], (9,)),
        ([1, 2, 3, 4, 5, 8, 9], (8, 9)),
        ([*range(18, 66), -1], (-1,)),
        ([1, 2, 3, 4, 7], ()),
        ([1, 2, 3, 4, 8], ()),
        ([2, 3, 4, 6, 12, 24, -1, -2], ()),
        ([*range(25), -7], ()),
        ([120, 150, 250, 300, 999], ()),
    ],
)
def test_codes_for_no_answer(values, codes):
    table = pd.DataFrame({"a": values * 5})
    prepare = Prepare().fit(table)
    assert prepare.formats_["a"].missing == codes and prepare.filled_.get("a", 0) == 5 * len(codes)
    assert any("no answer" in note for note in prepare.notes()) == bool(codes)
    assert not Prepare(missing={"a": []}).fit(table).filled_


def test_a_doubtful_code_counts_if_several_like_columns_have_it():
    table = pd.DataFrame({name: np.roll([1, 2, 3, 4, 5, 6, 7, 9] * 5, shift) for shift, name in enumerate("abc")})
    formats = Prepare().fit(table.assign(pack=[1, 2, 3, 4, 8] * 8)).formats_
    assert [each.missing for each in formats.values()] == [(9,), (9,), (9,), ()]
    assert Prepare().fit(table[["a"]]).formats_["a"].missing == ()
    counts = pd.DataFrame(np.random.default_rng(0).poisson(2, (60, 200)))
    assert not any(each.missing for each in Prepare().plan(counts)[0].formats.values())


@pytest.mark.parametrize(
    "other", ["Not applicable (N/A)", "Does not apply to me", "Haven't used it", "99 - Don't know", "Agre"]
)
def test_a_non_answer_or_one_typo_is_blank_on_a_scale(other):
    prepare = Prepare().fit(pd.DataFrame({"a": [*AGREEMENT * 8, other]}))
    assert prepare.kinds_["a"].levels == tuple(AGREEMENT) and prepare.filled_ == {"a": 1}
    assert ("“Agre” is not on the scale" in " ".join(prepare.notes())) == (other == "Agre")


def test_a_non_answer_is_blank_in_an_ordered_categorical():
    levels = ["Meh", "Nice", "Superb", "Refused"]
    assert Prepare().fit(pd.DataFrame({"a": pd.Categorical(levels * 3, levels, ordered=True)})).filled_ == {"a": 3}


def test_a_name_settles_what_cells_leave_open_and_guesses_are_named():
    table = read("song length,sleep duration,lon,weight\n3:45,7:30,79.25W,500 g\n4:10,8:00,80.5W,1.2\n")
    assert table.iloc[0].tolist() == [timedelta(seconds=225), time(7, 30), -79.25, 500]
    notes = " ".join(table.attrs["notes"])
    assert "“3:45”, which are taken for minutes" in notes and "“500 g” beside cells like “1.2”" in notes
    assert kinds_of(pd.DataFrame({"finish time": ["2:59:59", "5:30:01"]})) == {"finish time": "duration"}


@pytest.mark.parametrize(
    ("name", "cells", "kind", "expected"),
    [
        ("sales", ["5m", "800k"], "number", 5e6),
        ("lead", ["ND", "<0.05", "0.3"], "number", 0.025),
        ("lon", ["79.25W", "80.5W"], "number", -79.25),
        ("lap", ["12:10", "1:02:03"], "duration", 730),
    ],
)
def test_one_new_row_is_read_as_its_column_was(name, cells, kind, expected):
    table = pd.DataFrame({name: cells * 3})
    prepare = Prepare(scale="none").fit(table)
    assert prepare.kinds_[name].key == kind and prepare.transform(table[:1]).tolist() == [[expected]]


def test_a_chosen_kind_converts_or_is_refused_at_fit():
    expected = Prepare().fit_transform(pd.DataFrame({"dep": ["00:10", "09:30", "23:50"]}))
    for cells in ([10, 930, 2350], ["0010", "0930", "2350"]):
        prepare = Prepare(kinds={"dep": "time"}).fit(table := pd.DataFrame({"dep": cells}))
        assert np.allclose(prepare.transform(table[:1]), expected[:1])
    table, prepare = pd.DataFrame({"Q1": AGREEMENT, "age": [30, 41, 25, 60, 52]}), Prepare(kinds={"Q*": "number"})
    assert prepare.plan(table)[0].roles["Q1"].reason == "Its cells do not fit the chosen kind"
    with pytest.raises(CoveyError, match=r"“Q1” cannot have the kind “Number”.*“Strongly disagree”"):
        prepare.fit(table)
    assert prepare.set_params(roles={"Q1": "describe"}).fit_transform(table).shape == (5, 1)


@pytest.mark.parametrize(
    ("name", "pattern", "kinds"),
    [("location", "{0}, {1}", {}), ("coordinates", "[{1}, {0}]", {}), ("where", "({0}, {1})", {"where": "place"})],
)
def test_a_place_in_one_cell(name, pattern, kinds):
    pairs = [(40.713, -74.006), (34.052, -118.244), (41.878, -87.63)]
    table = pd.DataFrame({name: [pattern.format(*pair) for pair in pairs]})
    expected = Prepare().fit_transform(pd.DataFrame(pairs, columns=["lat", "lon"]))
    assert np.allclose(Prepare(kinds=kinds).fit_transform(table), expected)
    result = run(file_of(table), Recipe(method="kmeans", settings={"n_clusters": 2}).preparing(kinds=kinds))
    assert any("km of 34°N 118°W" in each.phrase for each in explain(result).profiles.notable(result.labels[1]))


@pytest.mark.parametrize(
    "cells",
    [
        ["['Bus', 'Tram']", "['Bus']", "[]"],
        ['["Bus","Tram"]', '["Bus"]', "[]"],
        ["{Bus,Tram}", "{Bus}", "{}"],
        [["Bus", "Tram"], ["Bus"], []],
    ],
)
def test_a_list_is_choices(cells):
    prepare = Prepare().fit(table := pa.table({"by": cells * 3}))
    assert prepare.kinds_["by"].options == ("Bus", "Tram")
    assert (prepare.transform(table[:3]) > 0).tolist() == [[True, True], [True, False], [False, False]]


def test_a_curve_that_was_sorted_as_text_is_put_in_sequence():
    months, weeks = ["Jan", "Feb", "Mar", "Apr"], [f"week {week}" for week in (1, 2, 3, 10)]
    for given, expected in [(sorted(months), months), (sorted(weeks), weeks), (["Nov", "Dec", "Jan", "Feb"],) * 2]:
        table = pd.DataFrame(np.random.default_rng(0).random((9, 4)), columns=given)
        assert Prepare().fit(table).get_feature_names_out().tolist() == expected


def test_plurals_are_folded_and_hyphenated_words_stay_whole():
    texts = ["top-up limit for James", "top-ups limits for James", "sales queries", "sales query"] * 2
    prepare = Prepare(kinds={"text": "text"}).fit(pd.DataFrame({"text": texts}))
    assert prepare.kinds_["text"].words == ("james", "limit", "query", "sales", "top-up")
    assert np.allclose(*prepare.transform(pd.DataFrame({"text": ["limits", "limit"]})))


def test_long_questions_get_short_distinct_titles():
    agree, rate = "How much do you agree with these statements about the gym?", "Please rate each of the following"
    titles = {
        f"{agree} [The staff are friendly]": "The staff are friendly",
        f"{agree} [Price]": "How much do you agree… Price",
        f"{rate} - Price": "Please rate each of the… Price",
        f"{rate} - Opening hours": "Opening hours",
        "Which facilities do you use? (tick all that apply)": "Which facilities do you use?",
        "age": "age",
    }
    assert list(map(Titles(titles).of, titles)) == list(titles.values())
    table = pd.DataFrame({name: [*AGREEMENT[:1] * 9, *AGREEMENT[3:] * 4] for name in list(titles)[:2]})
    answer = answer_of(file_of(table), Recipe(method="kmeans", settings={"n_clusters": 2}))
    assert answer.names()[answer.labels[0]] == "The staff are friendly: Strongly disagree"
    assert explain(answer.result).profiles.notable(answer.labels[0])[0].phrase == "low on “The staff are friendly”"
    assert "Ordered “The staff are friendly” and Price from" in " ".join(answer.result.prepared.preparation.notes())


def test_ids_by_name_and_by_step():
    unique = np.random.default_rng(0).permutation(10**6)[:40]
    ids = dict.fromkeys(["Customer #", "Ticket#", "MRN", "SSN", "Account", "acct_ref", "Barcode", "SEQN"], unique)
    amounts = dict.fromkeys(["Time on phone", "Lines of code", "Loan"], unique)
    roles = Prepare().plan(pd.DataFrame(ids | amounts | {"n": np.arange(40) * 7 + 5000}))[0].roles
    assert [name for name, each in roles.items() if each.role == "feature"] == list(amounts)


def test_a_lazy_frame_is_told_to_collect():
    class LazyFrame:  # polars is no dependency
        def collect(self): ...
        def collect_schema(self): ...

    with pytest.raises(CoveyError, match=r"X\.collect\(\)"):
        Prepare().fit(LazyFrame())


def test_numbers_that_are_ids_and_a_survey_tools_columns_are_no_features():
    random = np.random.default_rng(0)
    names = ["EmployeeNumber", "CLIENTNUM", "InvoiceNo", "Progress", "Duration (in seconds)", "UserLanguage"]
    counts = ["Number of orders", "order_num", "NumCompaniesWorked"]
    table = pd.DataFrame(random.integers(90, size=(80, 9)), columns=names + counts).assign(
        CLIENTNUM=random.permutation(10**6)[:80]
    )
    assert [name for name, each in Prepare().plan(table)[0].roles.items() if each.role == "feature"] == counts
    assert Prepare().fit(table[["Progress", "order_num"]]).roles_["Progress"].role == "feature"


def test_times_lie_round_the_clock():
    X = Prepare(scale="none").fit_transform(pd.DataFrame({"at": ["23:50", "00:10", "00:30", "12:00"]}))
    assert pdist(X)[[0, 3]] == pytest.approx([1 / 3, 1 / 3], abs=1e-3) and pdist(X)[2] > 7
    assert kinds_of(pd.DataFrame({"call length": ["0:03:25", "5:10:00"]})) == {"call length": "duration"}


def test_a_place_is_in_kilometres_across_the_date_line_and_drawn_north_up():
    random = np.random.default_rng(0)
    degrees = np.column_stack([random.exponential(2, 200) + 50, (random.normal(180, 3, 200) + 180) % 360 - 180])
    table = pd.DataFrame(degrees, columns=["pickup_lat", "pickup_lng"])
    table["State"] = np.where(degrees[:, 1] > 0, "West", "East")
    assert pdist(Prepare(log=True).fit_transform(table)) == pytest.approx(
        6371 * haversine_distances(np.radians(degrees))[np.triu_indices(200, 1)], rel=0.005
    )
    prepared = run(file_of(table.assign(fare=random.random(200))), Recipe(method="kmeans")).prepared
    assert project(prepared).place(prepared.X) % 360 == pytest.approx(degrees[:, ::-1] % 360)
    assert np.ptp(project(prepared).place(prepared.X)[:, 0]) < 30


def test_a_curve_is_scaled_as_one_and_its_gaps_are_bridged():
    points = np.random.default_rng(0).normal(size=(50, 6)) * [1, 1, 30, 30, 1, 1]
    table = pd.DataFrame(points, columns=[f"{hour:02}:00" for hour in range(6)])
    prepare = Prepare().fit(table)
    assert np.ptp(pdist(prepare.transform(table)) / pdist(points)) < 1e-9
    gap = prepare.transform(table[:1].assign(**{"04:00": np.nan}))[0]
    assert gap[4] == pytest.approx((gap[3] + gap[5]) / 2)
    assert set(kinds_of(table.set_axis([f"q{place}" for place in range(6)], axis=1)).values()) == {"number"}


def test_text_is_a_feature_when_nothing_else_is_and_names_its_clusters():
    table, group = every_kind()
    assert Prepare().fit(table).roles_["message"].role == "ignored"
    answer = answer_of(file_of(table[["ClientNum", "message"]]))
    assert ari(group, answer.labels) > 0.95
    for row, subject in enumerate(SUBJECTS):
        assert set(answer.names()[answer.labels[row]].lower().split(", ")) < set(subject.split())


def test_every_kind_is_guessed_described_drawn_and_scripted(tmp_path, monkeypatch):
    table, group = every_kind()
    source = file_of(table)
    answer = answer_of(source, Recipe().preparing(roles={"message": "feature"}, weights={"lat": 2.0}))
    prepared, profiles = answer.result.prepared, explain(answer.result).profiles
    assert [kind.key for kind in prepared.preparation.encodings_] == [
        *("number", "ordered", "choices", "time", "duration", "date", "vector", "place", "text", "number", "curve")
    ]
    assert ari(group, answer.labels) > 0.99
    said = {(each.phrase, each.inside.split(" (")[0]) for each in profiles.notable(answer.labels[0])}
    assert {("low view", "Strongly disagree"), ("at 22:00 to 02:00", "100%")} <= said
    assert {"picks “Bus”", "short call", "early born", "further south"} <= {phrase for phrase, _ in said}
    for aspect in profiles.aspects.values():
        assert go.Figure(distribution_figure(aspect, profiles.labels, str).to_dict()).data
    for title in axes_of(prepared):
        figure = scatter_figure(project(prepared, "pair", (title, "lat")), prepared.X, answer.labels)
        assert go.Figure(figure.to_dict()).data
    write_report(answer, io.BytesIO())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["script.py"])
    Path(source.name).write_bytes(source.data)
    Path("script.py").write_text(script_of(source, answer), "utf-8")
    assert np.allclose(runpy.run_path("script.py")["X"], prepared.X)


@pytest.mark.parametrize("is_streamed", [False, True])
def test_every_kind_goes_through_a_project_to_new_rows(tmp_path, monkeypatch, is_streamed):
    table, group = every_kind(900)
    if is_streamed:
        monkeypatch.setattr(large, "LARGE_BYTES", 1000)
        monkeypatch.setattr(large, "_SAMPLE_ROWS", 300)
        monkeypatch.setattr(text, "CHUNK", 9000)
    old, new, out, saved = (str(tmp_path / name) for name in ("old.csv", "new.csv", "out.csv", "p.covey"))
    table[:600].to_csv(old, index=False)
    options = ["--kind", "message=text", "--missing", "score=99", "--method", "kmeans", "-k", "3"]
    assert main(["cluster", old, "--out", out, "--save", saved, *options]) == 0
    first = pd.read_csv(out)["cluster"].to_numpy()
    for rows in (slice(600, 900), slice(601, 602)):
        table[rows].iloc[:, ::-1].to_csv(new, index=False)
        assert main(["assign", saved, new, "--out", out]) == 0
        assert pd.read_csv(out)["cluster"].tolist() == first[group[rows]].tolist()


def test_transform_guesses_nothing():
    table = pd.DataFrame(
        {"size": ["3,125", "2,5", "7,75"], "day": ["12/01/2020", "12/25/2020", "01/30/2021"], "side": ["N", "S", "E"]}
    ).iloc[np.arange(30) % 3]
    prepare = Prepare().fit(table)
    assert np.array_equal(prepare.transform(table[:1]), prepare.transform(table)[:1])
    every, _ = every_kind(60)
    whole = (prepare := Prepare(roles={"message": "feature"})).fit_transform(every)
    assert np.allclose(np.vstack([prepare.transform(every[row : row + 1]) for row in range(12)]), whole[:12])


def test_arrow_tables_keep_their_names_and_the_width_is_checked():
    frame = pd.DataFrame({"a": [1.5, 2, 9, None], "when": pd.date_range("2020", periods=4), "species": list("xxyy")})
    expected = Prepare().fit_transform(frame)
    for table in (pa.table(frame), frame.convert_dtypes(dtype_backend="pyarrow")):
        assert np.array_equal(Prepare().fit_transform(table), expected) and expected.shape == (4, 2)
    with pytest.raises(CoveyError, match="X has 3 features, but Prepare is expecting 2"):
        Prepare().fit(expected).transform(np.ones((4, 3)))
