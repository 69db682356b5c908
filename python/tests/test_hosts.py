"""The package in pytest, in a notebook and as the manual shows it."""

import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat

SUITE = """
import pytest
from assay_eval import evaluate

CASES = [{"id": f"q{i}", "input": f"w{i}", "reference": f"W{i}" if i % 4 else "other"} for i in range(20)]

@pytest.fixture(scope="session")
def report():
    return evaluate(lambda text: text.upper(), CASES, {"correct": {"judge": {"equals": "{{reference}}"}}})

def test_passes(report):
    assert report["correct"] >= 0.75

def test_rate_fails(report):
    assert report["correct"] >= 0.9

def test_limit_fails(report):
    assert report["correct"].low >= 0.7
"""


def test_assertions_under_xdist():
    Path("test_suite.py").write_text(SUITE)
    is_installed = any(found.name == "assay-eval" for found in importlib.metadata.distributions())
    plugin = [] if is_installed else ["-p", "assay_eval._pytest"]
    done = subprocess.run([sys.executable, "-m", "pytest", "-n", "2", *plugin], capture_output=True, text=True)
    assert "2 failed, 1 passed" in done.stdout, done.stdout
    assert done.stdout.count("assay: the first failing cases") == 2
    assert done.stdout.count("q16 ") == 2
    assert 'target on "correct": 75.0% (53–' in done.stdout


def test_a_notebook():
    cells = [
        "import asyncio, assay_eval\nsuffix = ''",
        "async def answer(text):\n    await asyncio.sleep(0.5)\n    return text.upper() + suffix",
        "def right(view):\n    return view['output'] == view['input'].upper()",
        "report = assay_eval.evaluate(answer, ['a', 'b'], {'<b>right': right})\nreport",
        "suffix = '!'\n(await assay_eval.evaluate_async(answer, ['a', 'b'], {'right': right}))['right'].point",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    nbclient.execute(notebook, timeout=120)
    progress, shown = notebook.cells[3].outputs
    assert (progress.output_type, progress.data["text/plain"]) == ("display_data", "")
    assert "100%" in shown.data["text/plain"]
    assert "●" in shown.data["text/html"]
    assert "&lt;b&gt;right" in shown.data["text/html"]
    assert "<b>right" not in shown.data["text/html"]
    assert notebook.cells[4].outputs[-1].data["text/plain"] == "0.0"


def test_the_manual_runs_and_shows_real_output(capsys):
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
    scope = {"__name__": "__main__"}
    for language, block in re.findall(r"```(python|text)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(block, scope)
        elif not block.startswith(">"):
            assert block.strip() in capsys.readouterr().out
    tests = [function for name, function in scope.items() if name.startswith("test_")]
    assert tests
    for test in tests:
        test(scope["report"])
