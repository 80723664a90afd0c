import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from analyst import Analyst
from helpers import SAMPLES, ari, file_of, read

import covey
from covey import CoveyError, Summarise
from covey.analysis.assigning.moves import moves_since
from covey.analysis.judging.verdict import verdict_of
from covey.analysis.pipeline.recipe import Recipe
from covey.analysis.pipeline.run import run
from covey.analysis.pipeline.steps import repetition_of, summary_for, units_for
from covey.analysis.steering.actions import name_rows
from covey.analysis.work.regrouping import edit_summary, use_per
from covey.analysis.work.way_back import go_back, keep_only
from covey.analysis.work.work import Work
from covey.cli import main
from covey.data.reading import Reading
from covey.data.sources import large
from covey.data.sources.catalogue import Sample
from covey.data.steps.keep import Keep
from covey.data.streams import parquet
from covey.export.project import open_project
from covey.export.script import script_of
from covey.export.share import Analysis, from_text, to_text
from covey.progress import Cancelled, Watch, watching

PATH = SAMPLES / "purchases.csv"
LOG = pd.read_csv(PATH, parse_dates=["Date"])
PURCHASES = Sample("purchases")
BY_HAND = """user;when;basket no;qty;price;shop
a;01.03.2026 10:00;1;2;1,50;North
a;01.03.2026 10:00;1;1;4,00;South
b ;13.03.2026 09:00;2;1;10,00;South
a;21.03.2026 23:00;3;1;3,00;North
a;22.03.2026 08:00;4;-1;4,00;North
;23.03.2026 08:00;5;1;99,00;North
Guest;23.03.2026 09:00;6;1;99,00;North
c;31.03.2026 01:00;7;-1;2,00;South
"""


def panel():
    random = np.random.default_rng(0)
    rows = [
        (f"Land {n}", "ab"[n % 2], year, n % 3 * 10 + year - 2000 + random.normal())
        for n in range(30)
        for year in range(2000, 2006)
    ]
    return pd.DataFrame(rows, columns=["country", "region", "year", "income"]).sample(frac=1, random_state=0)


def command(*arguments):
    assert main([str(each) for each in arguments]) == 0


def test_a_summary_worked_by_hand():
    log = read(BY_HAND)
    step = Summarise("user", order="basket no")
    found = step.fit_transform(log).set_index("user")
    assert found.iloc[:, :5].fillna(-1).to_numpy().tolist() == [
        [10, 2, 6, 3, 30],
        [18, 1, 10, 10, 18],
        [0, 0, -2, -1, 0],
    ]
    assert found["shop"].tolist() == ["North", "South", "South"]
    assert step.labels_of_rows(log, [0, 1, 2]).tolist() == [0, 0, 1, 0, 0, -2, -2, 2]


def test_the_summary_equals_a_pandas_group_by():
    log = LOG.dropna(subset="Customer ID").assign(amount=lambda log: log["Quantity"] * log["Unit price"])
    everything, sales = log.groupby("Customer ID"), log[log["amount"] > 0].groupby("Customer ID")
    end = log["Date"].max().normalize()
    wanted = {
        "Days since last order": (end - sales["Date"].max().dt.normalize()).dt.days,
        "Orders": sales["Order no"].nunique(),
        "Total spend": everything["amount"].sum(),
        "Mean order value": everything["amount"].sum() / sales["Order no"].nunique(),
        "Days since first order": (end - sales["Date"].min().dt.normalize()).dt.days,
        "Items bought": everything["Quantity"].sum(),
    }
    found = units_for(PURCHASES, Recipe()).table.frame.set_index("Customer ID")
    assert list(found.index) == list(everything.groups)
    for name, values in wanted.items():
        assert np.allclose(found[name], values.reindex(found.index), equal_nan=True), name
    assert found["Product"].tolist() == everything["Product"].agg(lambda each: each.mode()[0]).tolist()
    measures = [{"how": "shares", "column": "Product"}, {"how": "mean", "column": "Unit price"}, {"how": "rows"}]
    others = Summarise(measures=measures).fit_transform(LOG.sample(frac=1, random_state=0))
    assert np.allclose(others.iloc[:, 1:8], pd.crosstab(log["Customer ID"], log["Product"], normalize="index"))
    assert np.allclose(others.iloc[:, 8:], np.column_stack([everything["Unit price"].mean(), everything.size()]))


@pytest.mark.parametrize("how", ["latest", "mean", "curve"])
def test_a_panel_is_asked_about_and_equals_pandas(how):
    table = panel()
    assert repetition_of(file_of(table), Reading()) == ("country", False)
    wide = table.pivot(index="country", columns="year", values="income")
    wanted = {"latest": wide[[2005]], "mean": wide.mean(axis=1).to_frame(), "curve": wide}[how]
    step = Summarise() if how == "latest" else Summarise(measures=[{"how": how, "column": "income"}])
    assert np.allclose(step.fit_transform(table).select_dtypes("number"), wanted)


def test_order_totals_on_every_line_and_refunds_in_words():
    log = pd.DataFrame(
        [(f"c{n}", 10 * n + order, f"2026-01-0{order + 1}", 50 + order, kind) for n in range(30)
         for order, kind in enumerate(["sale", "sale", "Refund", "cancelled"]) for _ in range(2)],
        columns=["client", "order_id", "order_date", "order_total", "type"],
    )  # fmt: skip
    found = Summarise().fit_transform(log)
    assert set(found["Total spend"]) == {50 + 51 - 52} and set(found["Orders"]) == {2}


@pytest.mark.parametrize(
    "table",
    [
        LOG.drop_duplicates("Customer ID").dropna(),
        LOG.drop(columns="Customer ID").assign(Customer=np.resize(["Home", "Office", "Trade"], len(LOG))),
        LOG.drop(columns="Date"),
    ],
    ids=["one each", "a category", "no dates"],
)
def test_other_tables_are_left_as_they_are(table):
    assert summary_for(file_of(table), Recipe()) is None


def test_a_log_gives_segments_of_customers_and_a_label_for_every_line(tmp_path, capsys):
    command("cluster", PATH, "--out", tmp_path / "lines.csv", "--summary", tmp_path / "customers.csv")
    assert capsys.readouterr().out.startswith("4 clusters of 497 customers.")
    lines, customers = (pd.read_csv(tmp_path / name) for name in ("lines.csv", "customers.csv"))
    assert lines.drop(columns="cluster").equals(pd.read_csv(PATH))
    assert lines["cluster"].equals(
        lines["Customer ID"].map(customers.set_index("Customer ID")["cluster"]).fillna(-2).astype(int)
    )
    X = covey.Prepare().fit_transform(Summarise().fit_transform(covey.read_table(PATH)))
    assert (covey.Auto(handy="always", random_state=0).fit_predict(X) == customers["cluster"]).all()
    command("cluster", PATH, "--out", tmp_path / "rows.csv", "--per", "row", "--method", "kmeans")
    assert pd.read_csv(tmp_path / "rows.csv").groupby("Customer ID")["cluster"].nunique().max() > 1


@pytest.mark.parametrize("kind", ["parquet", "csv"])
def test_a_streamed_log_gives_the_same_labels_and_its_project_takes_the_next(kind, tmp_path, monkeypatch):
    path, log = tmp_path / f"log.{kind}", LOG.assign(**{"Customer ID": LOG["Customer ID"].str[1:].astype(float)})
    getattr(log, f"to_{kind}")(path, index=False)
    options = ["--keep", "Town!=Hull"]
    command("cluster", path, "--out", tmp_path / "held.csv", *options)
    for name, value in (("LARGE_BYTES", 100), ("_SAMPLE_ROWS", 2000)):
        monkeypatch.setattr(large, name, value)
    monkeypatch.setattr(parquet, "_BATCH_CELLS", 5000)
    command("cluster", path, "--out", tmp_path / "streamed.csv", "--save", tmp_path / "p.covey", *options)
    command("assign", tmp_path / "p.covey", path, "--out", tmp_path / "again.csv")
    held, streamed, again = (pd.read_csv(tmp_path / f"{name}.csv")["cluster"] for name in ("held", "streamed", "again"))
    assert held.equals(streamed) and held.equals(again) and (held[log["Town"] == "Hull"] == -2).all()
    project, result = open_project((tmp_path / "p.covey").read_bytes())
    assert project.work.saved is None and result.k == held.max() + 1


def test_next_months_log_counts_from_its_own_last_day_and_shows_who_moved(tmp_path, capsys):
    LOG[LOG["Date"] < "2026-06-01"].to_csv(tmp_path / "may.csv", index=False)
    later = LOG[LOG["Date"] >= "2025-10-01"].rename(columns={"Customer ID": "customer_id"})
    later.to_csv(tmp_path / "june.csv", index=False)
    command("cluster", tmp_path / "may.csv", "--save", tmp_path / "p.covey", "--summary", tmp_path / "before.csv")
    outputs = [part for name in ("out", "summary", "moves") for part in (f"--{name}", tmp_path / f"{name}.csv")]
    command("assign", tmp_path / "p.covey", tmp_path / "june.csv", *outputs)
    before, after, moves = (
        pd.read_csv(tmp_path / f"{name}.csv", index_col=0) for name in ("before", "summary", "moves")
    )
    assert after["Days since last order"].min() == 0 and len(pd.read_csv(tmp_path / "out.csv")) == len(later)
    both = before.index.intersection(after.index)
    moved = (before["cluster"][both] != after["cluster"][both]).sum()
    counts = {
        "new": len(after) - len(both),
        "gone": len(before) - len(both),
        "moved": moved,
        "stayed": len(both) - moved,
    }
    assert moves["change"].value_counts().to_dict() == counts and f"{moved} changed cluster" in capsys.readouterr().err
    LOG[LOG["Date"] >= "2026-06-01"].to_csv(tmp_path / "short.csv", index=False)
    command("assign", tmp_path / "p.covey", tmp_path / "short.csv", "--out", tmp_path / "out.csv")
    assert "covers 30 days" in capsys.readouterr().err


def test_moves_within_one_log():
    moves = moves_since(answer := Analyst(Work(PURCHASES)).answer, "2026-03-31")
    counts = moves.counts(answer.names())
    assert counts.loc["New"].sum() == (LOG.groupby("Customer ID")["Date"].min() >= "2026-04-01").sum()
    assert counts.sum().tolist() == [*answer.result.sizes, 0]


def test_work_on_customers_survives_conditions_edits_projects_links_and_scripts(tmp_path, monkeypatch):
    analyst = Analyst(Work(PURCHASES))
    start = analyst.do(name_rows, analyst.answer, [0], "Mine")
    kept = analyst.do(keep_only, Keep("Date", low="2026-03-01"), Keep("Quantity", high=10))
    passing = LOG[(LOG["Date"] >= "2026-03-01") & (LOG["Quantity"] <= 10)]
    assert len(kept.labels) == passing["Customer ID"].nunique() and len(kept.all_labels()) == 497
    summary = summary_for(PURCHASES, analyst.work.recipe)
    analyst.do(edit_summary, replace(summary, measures=summary.measures[:3]))
    answer = analyst.set_aside(np.arange(len(kept.labels)) < 5)
    project, result = open_project(analyst.saved())
    assert project.work.recipe == analyst.work.recipe and np.array_equal(result.labels, answer.result.labels)
    assert from_text(to_text(Analysis(PURCHASES, analyst.work.recipe))).recipe == analyst.work.recipe
    monkeypatch.chdir(tmp_path)
    exec(script_of(PURCHASES, answer), {})
    units = answer.result.prepared.units
    assert (
        pd.read_csv("labels.csv")["cluster"] == np.append(answer.all_labels(), -2)[units.places(units.log.lines())]
    ).all()
    analyst.do(go_back)
    assert analyst.do(go_back).own_names.keys() and ari(analyst.answer.labels, start.labels) == 1
    assert use_per(use_per(analyst.work, ""), "Customer ID").recipe == analyst.work.recipe


def test_a_project_that_clustered_a_logs_rows_still_does():
    saved = Analyst(Work(file_of(LOG[:900]), Recipe(method="kmeans", per=""))).saved()
    with zipfile.ZipFile(io.BytesIO(saved)) as new, zipfile.ZipFile(older := io.BytesIO(), "w") as old:
        contents = json.loads(new.read("project.json"))
        for part, names in (("recipe", ("per", "keep", "summary")), ("labeller", ("summary", "keep", "span"))):
            contents[part] = {name: value for name, value in contents[part].items() if name not in names}
        for name in new.namelist():
            old.writestr(name, json.dumps(contents) if name == "project.json" else new.read(name))
    assert summary_for(file_of(LOG[:900]), Recipe()) and len(open_project(older.getvalue())[1].labels) == 900


def test_a_condition_on_plain_rows_also_holds_for_new_ones(tmp_path):
    path = SAMPLES / "penguins.csv"
    command(
        "cluster", path, "--keep", "island=Biscoe,dream", "--keep", "body_mass_g=3000..", "--save", tmp_path / "p.covey"
    )
    (table := pd.read_csv(path)[::-1]).to_csv(tmp_path / "new.csv", index=False)
    command("assign", tmp_path / "p.covey", tmp_path / "new.csv", "--out", tmp_path / "out.csv")
    passes = (table["island"] != "Torgersen") & (table["body_mass_g"] >= 3000)
    assert (pd.read_csv(tmp_path / "out.csv")["cluster"] != -2).tolist() == passes.tolist()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"per": "Client"}, "no column “Client”"),
        ({"measures": [{"how": "median"}]}, "no measure"),
        ({"measures": [{"how": "total", "column": "Town"}]}, "needs numbers"),
        ({"measures": [{"how": "total", "column": "Quantity", "colour": 1}]}, "no 'colour'"),
        ({"when": ""}, "needs a column of dates"),
        ({"keep": [{"column": "Town", "low": 3}]}, "holds no numbers"),
        ({"keep": [{"column": "Date", "low": "May"}]}, "Write a date"),
        ({"keep": [{"column": "Town", "values": ["Paris"]}]}, "No row"),
    ],
)
def test_refusals_name_their_cause(settings, cause):
    with pytest.raises(CoveyError, match=cause):
        Summarise(**settings).fit_transform(LOG)


def test_summing_up_can_be_cancelled_between_batches(monkeypatch):
    monkeypatch.setattr("covey.data.steps.lines._BATCH_ROWS", 100)
    step, calls = Summarise().fit(LOG), []
    monkeypatch.setattr("covey.data.steps.grouping.checkpoint", lambda: calls.append(1) or covey.progress.checkpoint())
    watch = Watch(give_way=lambda: setattr(watch, "cancelled", len(calls) > 3))
    with watching(watch), pytest.raises(Cancelled):
        step.transform(LOG)
    assert 3 < len(calls) < 10


def test_the_first_sentence_says_what_was_clustered():
    assert verdict_of(run(PURCHASES, Recipe())).headline.startswith("4 clusters of 497 customers.")


def orders():
    """Forty customers, each with an order of 10 in each of three months."""
    rows = [(n, f"2026-0{month}-{10 + n % 10}", 10.0) for n in range(100, 140) for month in (1, 2, 3)]
    return pd.DataFrame(rows, columns=["user", "date", "amount"])


def summed_up(log):
    return Summarise().fit_transform(read(log.to_csv(index=False))).set_index("user")


@pytest.mark.parametrize("guest", [0, "000", 99999])
def test_guests_are_not_one_great_customer(guest):
    log = orders()
    pd.testing.assert_frame_equal(summed_up(pd.concat([log, log.assign(user=guest)])), summed_up(log))
    assert len(summed_up(pd.concat([log, log[:3].assign(user=guest)]))) == 41


def test_those_who_never_paid_are_no_customers():
    log = orders().assign(status="wc-completed")
    log.loc[:3, "status"] = "wc-cancelled"
    found = summed_up(log)
    assert found["Total spend"].tolist() == [20] + [30] * 38
    step = Summarise().fit(log)
    assert step.labels_of_rows(log, np.zeros(39, int)).tolist() == [-2] * 3 + [0] * 117


@pytest.mark.parametrize("typed", ["2062-02-01", "2027-02-01", "1900-01-01"])
def test_one_mistyped_year_changes_no_recency(typed):
    log = orders()
    log.loc[1, "date"] = typed
    pd.testing.assert_frame_equal(summed_up(log), summed_up(orders()))


@pytest.mark.parametrize("unit", ["s", "ms", "us"])
def test_unix_times_are_dates(unit):
    log = orders()
    times = log["date"].to_numpy(f"datetime64[{unit}]").astype(np.int64)
    pd.testing.assert_frame_equal(summed_up(log.assign(date=times)), summed_up(log))
    assert read(pd.DataFrame({"revenue": times}).to_csv(index=False))["revenue"].dtype.kind != "M"


def test_currencies_are_not_added_up():
    log = orders().assign(currency="USD")
    log.loc[:2, ["amount", "currency"]] = 1500, "JPY"
    assert summed_up(log)["Total spend"].fillna(-1).tolist() == [-1] + [30] * 39
    assert Summarise(keep=[{"column": "currency", "values": ["JPY"]}]).fit_transform(log)["Total spend"].tolist() == [
        4500
    ]
    assert summed_up(log.rename(columns={"amount": "amount_usd"}))["Total spend"].iloc[0] == 4500


@pytest.mark.parametrize(("name", "prefix"), [("Name", "#"), ("Rechnungsnr", "")])
def test_two_orders_on_one_day_are_two(name, prefix):
    log = pd.concat([orders(), orders()]).assign(**{name: [f"{prefix}{1000 + n}" for n in range(240)]})
    assert set(summed_up(log)["Orders"]) == {6}


def test_a_status_on_an_orders_first_line_holds_for_all():
    firsts = orders().assign(order=range(120), status=["refunded"] + ["paid"] * 119)
    log = pd.concat([firsts, firsts.assign(status=None, amount=5.0)]).sort_values("order", kind="stable")
    assert summed_up(log)[["Orders", "Total spend"]].to_numpy().tolist() == [[2, 30]] + [[3, 45]] * 39


def test_excels_day_numbers_are_dates_where_the_name_says_so():
    log = orders()
    days = (pd.to_datetime(log["date"]) - pd.Timestamp("1899-12-30")).dt.days
    pd.testing.assert_frame_equal(summed_up(log.assign(date=days)), summed_up(log))
    assert read(pd.DataFrame({"Sales to date": days}).to_csv(index=False))["Sales to date"].dtype.kind != "M"
