"""Cases, reports, and the project that runs land in."""

import csv
import datetime
import math
import subprocess
import sys
from pathlib import Path

import pandas
import pytest
from assay_eval import AssayError, Project, evaluate

PROJECT = """
datasets: {words: {path: words.csv}}
arms: {upper: {python: "app.py:upper", version: "1"}, lower: {python: "app.py:lower", version: "1"}}
criteria: {correct: {judge: {equals: "{{reference}}"}}}
redact: {patterns: [secret]}
"""
CONTRACT = """
contract_id: release
product: app.py
behavior: app.py
evaluation: words
requirements:
  - {id: right, statement: Most answers are right., level: outcome, category: correctness,
     metric: correct.pass_rate, at_least: 70%, min_cases: 10}
"""


@pytest.fixture
def project(words):
    Path("assay.yaml").write_text(PROJECT)
    Path("app.py").write_text("def upper(text): return text.upper()\ndef lower(text): return text\n")
    pandas.DataFrame(words).to_csv("words.csv", index=False)
    Path("data/contracts").mkdir(parents=True)
    Path("data/contracts/release.yaml").write_text(CONTRACT)
    return Project("assay.yaml")


def test_a_project_evaluates_reports_compares_and_gates(project):
    report = project.evaluate()
    assert list(report.to_pandas("rates")["point"]) == [0.75, 0]
    with pytest.raises(AssayError, match="report.of"):
        report["correct"]
    assert report.of("upper")["correct"].point == project.report("upper")["correct"].point == 0.75
    comparison = project.compare("upper", "lower")
    assert (comparison.verdict, comparison["correct"].point) == ("WORSE", -0.75)
    assert project.gate("release", "upper")
    assert not project.gate("release", "lower")


def test_a_closure_takes_the_projects_cases_criteria_and_redaction(project):
    project.evaluate("upper").promote("the version in production")
    same = project.evaluate(target=lambda text: text.upper())
    assert same.assert_no_worse_than("baseline").verdict == "INCONCLUSIVE"
    assert same.gate("release").accepted
    with pytest.raises(AssertionError, match="(?s)WORSE.*q1 "):
        project.evaluate(target=str.lower, name="broken").assert_no_worse_than()

    seen = []
    project.evaluate(target=seen.append, cases=["a secret"], criteria={"ok": lambda view: True})
    assert seen == ["a [REDACTED]"]
    assert project.evaluate("upper", cases=[{"input": "a", "reference": "A"}])["correct"].point == 1
    assert Path("assay.yaml").read_text() == PROJECT
    listed = project.report().data
    assert {run["arm"] for run in listed["runs"]} == {"upper", "target", "broken", "append"}


def test_an_arm_has_a_history():
    cases = [{"input": f"q{i}", "reference": f"Q{i}"} for i in range(40)]
    criteria = {"correct": lambda view: view["output"] == view["reference"]}
    evaluate(lambda text: text, cases, criteria, name="bot", note="echo")
    second = evaluate(lambda text: text.upper(), cases, criteria, name="bot", note="capitals")
    assert "bot is BETTER than bot~1" in str(second).splitlines()[-1]

    project = Project()
    listed = project.runs().data["runs"]
    assert [(run["name"], run["note"]) for run in listed] == [("bot", "capitals"), ("bot~1", "echo")]
    assert project.report("bot~1")["correct"].point == 0
    for comparison in project.compare("bot"), project.compare(second), second.compare("bot~1"):
        assert (comparison.verdict, comparison["correct"].point) == ("BETTER", 1)
    with pytest.raises(AssayError, match="compared with itself.*bot~1"):
        second.assert_no_worse_than("bot")


def test_unknown_verdicts_cannot_hide_a_fall():
    cases = [{"input": str(i)} for i in range(60)]
    criteria = {"good": lambda view: "UNKNOWN" if view["output"] == "garbage" else "PASS"}
    before = evaluate(lambda text: "fine", cases, criteria, name="before")
    one = evaluate(lambda text: "garbage" if text == "0" else "fine", cases, criteria, name="one")
    most = evaluate(lambda text: "garbage" if int(text) < 55 else "fine", cases, criteria, name="most")
    assert one.assert_no_worse_than(before).verdict == "INCONCLUSIVE"
    with pytest.raises(AssertionError, match="could hide"):
        most.assert_no_worse_than(before)


def test_the_command_line_labels_a_run_and_the_labels_correct_it():
    cases = [{"input": str(i)} for i in range(60)]
    lenient = {"good": {"question": "Is it good?", "judge": lambda view: int(view["input"]) >= 10}}
    report = evaluate(lambda text: f"answer {text}", cases, lenient, name="v1")
    assert report["good"] >= 0.8

    def assay(*arguments):
        return subprocess.run([sys.executable, "-m", "assay_eval", *arguments], capture_output=True, text=True)

    assert assay("labels", "draw", "--arm", "v1", "-n", "40", "--out", "sheet.csv").stderr.count("assay:") == 0
    sheet = pandas.read_csv("sheet.csv", dtype=str)
    sheet["label"] = ["pass" if int(text) >= 20 else "fail" for text in sheet["input"]]
    sheet.to_csv("sheet.csv", index=False, quoting=csv.QUOTE_ALL)
    assert assay("labels", "read", "sheet.csv", "--labeller", "rule", "--source", "rule").returncode == 0

    rate = report.refresh()["good"]
    assert rate.basis == "own_labels"
    assert rate.low < 40 / 60 < rate.high
    assert rate >= rate.low
    assert not rate >= rate.point
    assert "out_of_date" not in Project().report().data


def test_a_frame_keeps_its_values(exact, capsys):
    frame = pandas.DataFrame(
        {
            "id": ["a", "b"],
            "question": ["é😀\u2028", "{{x}}"],
            "reference": ["É😀\u2028", "{{X}}"],
            "count": pandas.array([2**60 + 1, None], dtype="Int64"),
            "score": pandas.Series([0.7, math.nan], dtype="float32"),
            "day": [datetime.datetime(2027, 1, 2), pandas.NaT],
        }
    ).set_index("id")
    report = evaluate(str.upper, frame, exact, fields={"input": "question"})
    first, second = report.rows()
    assert report["correct"].point == 1
    assert (first["id"], first["count"], first["day"]) == ("a", 2**60 + 1, "2027-01-02T00:00:00")
    assert [second.get(name) for name in ("count", "score", "day")] == [None] * 3
    assert first["score"] == 0.7
    table = report.to_pandas()
    assert list(table["correct_verdict"]) == ["PASS", "PASS"]
    assert list(table["count"]) == [2**60 + 1, None]
    assert "Wrote" not in capsys.readouterr().err


def test_a_breakdown_lasts_through_a_refresh(words, exact):
    evaluate(str.upper, [{**row, "plan": "free"} for row in words], exact)
    report = Project().report(by="plan").refresh()
    assert "correct by plan" in str(report)
    assert len(report.rows()) == 20


def test_cases_from_a_file_a_generator_or_with_their_outputs(words, exact):
    pandas.DataFrame(words).to_csv("my words.csv", index=False)
    assert evaluate(str.upper, Path("my words.csv"), exact, project="elsewhere")["correct"].point == 0.75
    assert evaluate(str.upper, iter(words), exact)["correct"].point == 0.75
    answered = [{**row, "output": row["input"].upper()} for row in words]
    assert evaluate({"recorded": {}}, answered, exact)["correct"].point == 0.75


def test_unknown_counts_against_a_threshold(words):
    rate = evaluate(str.upper, words, {"sure": lambda view: view["input"] == "w1" or "UNKNOWN"})["sure"]
    assert rate.point == 1
    assert rate >= 0.05
    assert not rate >= 0.06
    assert not rate == 1  # noqa: SIM201
    with pytest.raises(AssertionError, match="(?s)19 UNKNOWN.*q0"):
        rate.assert_at_least(0.9)
    with pytest.raises(ValueError, match="write 0.9"):
        rate.assert_at_least(90)


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ({"criteria": {"c": {"juge": "x"}}}, "invalid_file", r"^criteria\.c.*judge"),
        ({"criteria": {"c": {"judge": "absent"}}}, "invalid_file", r"^criteria\.c\.judge: "),
        ({"run": {"concurrency": 0}}, "invalid_file", r"^run\.concurrency"),
        ({"cases": [{"input": object()}]}, "invalid_request", "case 1"),
        ({"cases": {"train": [], "test": []}}, "invalid_request", "train, test"),
        ({"target": lambda text, history: text}, "stopped", "second parameter"),
        ({"criteria": {"c": lambda output: "sorry" not in output}}, "stopped", "the whole view"),
        ({"cases": [{"input": "a"}, {"input": None}]}, "invalid_file", "^dataset cases: case 2: input"),
        ({"criteria": {"c": lambda view: None}, "run": {"retries": 0}}, "incomplete", "with evaluate.*resume=True"),
    ],
)
def test_errors_have_codes_and_say_where(words, exact, arguments, code, message):
    with pytest.raises(AssayError, match=message) as raised:
        evaluate(**{"target": str.upper, "cases": words, "criteria": exact, **arguments})
    assert raised.value.code == code


def test_a_folder_is_no_project_until_something_is_evaluated_in_it():
    with pytest.raises(AssayError) as raised:
        Project().report()
    assert (raised.value.code, raised.value.command) == ("no_project", "assay init")
