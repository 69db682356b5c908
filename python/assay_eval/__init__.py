"""Evaluate LLM applications and agents, and say how sure each number is.

    report = assay_eval.evaluate(target=answer, cases=rows, criteria={"correct": is_correct})
    assert report["correct"] >= 0.9

The package runs the assay binary that it ships with, which does all the work.
"""

from ._command import Progress
from ._errors import AssayError
from ._project import Project, evaluate, evaluate_async
from ._rate import Estimate, Rate
from ._report import Report
from ._results import Comparison, Decision, Result

__all__ = [
    "AssayError",
    "Comparison",
    "Decision",
    "Estimate",
    "Progress",
    "Project",
    "Rate",
    "Report",
    "Result",
    "evaluate",
    "evaluate_async",
]
