"""Functions that run in the caller's process."""

import argparse
import asyncio
import collections
import contextvars
import os
import queue
import signal
import sqlite3
import string
import threading
import time

import httpx
import numpy
import pandas
import pytest
from assay_eval import AssayError, evaluate, evaluate_async
from assay_eval._digest import Digest


def test_closures_as_target_judge_and_metric(words):
    places = set()

    def answer(text, context):
        places.add((os.getpid(), threading.current_thread(), context["turn"]))
        return text.upper()

    def is_right(view):
        return {"verdict": view["output"] == view["reference"], "reason": "compared"}

    report = evaluate(answer, words, {"correct": is_right}, metrics={"size": lambda view: len(view["output"])})
    rate = report["correct"]
    assert places == {(os.getpid(), threading.current_thread(), 1)}
    assert (rate.point, rate.n, rate.basis) == (0.75, 20, "as_judged")
    assert (rate.low, rate.high) == pytest.approx((0.53, 0.89), abs=0.011)
    assert report.metric("size").point == 2.5
    assert report.rows()[0]["correct_reason"] == "compared"


def test_a_closure_that_changed_gets_no_old_results(words, exact):
    switch = threading.Event()  # a library's object, whose state no digest sees

    def answer(text):
        return text if switch.is_set() else text.upper()

    def judge(view):
        return not switch.is_set()

    before = evaluate(answer, words, {**exact, "own": judge})
    switch.set()
    after = evaluate(answer, words, {**exact, "own": judge})
    assert [r[c].point for r in (before, after) for c in ("correct", "own")] == [0.75, 1, 0, 0]


def test_a_version_reuses_results_until_what_the_closure_holds_changes(words, exact):
    calls, settings = [], {"suffix": ""}

    def answer(text):
        calls.append(text)
        return text.upper() + settings["suffix"]

    def run():
        return evaluate({"python": answer, "version": "1"}, words, exact)["correct"].point

    assert (run(), run(), len(calls)) == (0.75, 0.75, 20)
    settings["suffix"] = "!"
    assert (run(), len(calls)) == (0, 40)


def long_list(middle):
    return [0] * 2000 + [middle] + [0] * 2000


@pytest.mark.parametrize(
    "holding",
    [
        numpy.int64,
        lambda n: numpy.array(long_list(n)),
        lambda n: numpy.array([f"text {n}", None]),
        lambda n: pandas.DataFrame({"score": long_list(n), "text": "a"}),
        lambda n: pandas.DataFrame({"text": [f"text {n}", None], "day": pandas.Timestamp(0, tz="UTC")}),
        lambda n: pandas.Series([0], index=[f"row {n}"]),
        lambda n: collections.deque([n]),
        lambda n: string.Template(f"$question {n}"),
        lambda n: argparse.Namespace(temperature=n),
    ],
)
def test_a_digest_sees_into_arrays_tables_and_the_like(holding):
    def digest(n):
        held = holding(n)
        return str(Digest(lambda text: held))

    assert digest(1) == digest(1) != digest(2)


def test_runs_by_different_judges_are_not_compared(words):
    def longer_than(n):
        return {"long": lambda view: len(view["output"]) > n}

    first = evaluate(str.upper, words, longer_than(2))
    assert evaluate(str.lower, words, longer_than(2)).compare(first).verdict == "INCONCLUSIVE"
    report = evaluate(str.lower, words, longer_than(0))
    with pytest.raises(AssayError) as raised:
        report.compare(first)
    assert raised.value.code == "mismatch"
    advice = next(line.strip() for line in raised.value.message.splitlines() if "report.command" in line)
    assert [run["criteria"][0]["judged"]["point"] for run in eval(advice).data["runs"]] == [1, 1]


def test_two_judges_that_look_alike_stay_apart(words):
    yes, no = threading.Event(), threading.Event()
    yes.set()
    judges = [lambda view, event=event: event.is_set() for event in (yes, no)]
    assert evaluate(str.upper, words, {"both": {"judge": {"all": judges}}})["both"].point == 0


def test_a_judge_cannot_pass_on_steps_that_were_not_reported(words):
    def no_tools(view):
        return not any(step["kind"] == "tool_call" for step in dict(view)["steps"])

    rate = evaluate(str.upper, words, {"no_tools": no_tools})["no_tools"]
    assert rate.data["verdicts"] == {"pass": 0, "fail": 0, "unknown": 20}
    assert not rate >= 0


def test_an_exception_is_the_applications_failure_and_a_judges_error(words, exact):
    def answer(text):
        if text == "w1":
            raise SystemExit("gave up")
        return text.upper()

    report = evaluate(answer, words, exact)
    assert (report["correct"].point, report.data["runs"][0]["application_failures"]) == (0.7, 1)
    with pytest.raises(AssayError, match="ZeroDivisionError") as raised:
        evaluate(str.upper, words, {"odd": lambda view: 1 / (view["input"] != "w1") > 0})
    assert (raised.value.code, raised.value.report.data["runs"][0]["errors"]) == ("incomplete", 1)


@pytest.mark.parametrize("in_loop", [False, True])
def test_async_functions_overlap_and_see_context_variables(words, exact, in_loop):
    suffix, waiting = contextvars.ContextVar("suffix"), []

    async def answer(text):
        waiting.append(text)
        while len(waiting) < 16:
            await asyncio.sleep(0.001)
        return text.upper() + suffix.get()

    def run():
        suffix.set("")
        return evaluate({"python": answer, "timeout": "20s"}, words, exact)

    async def cell():
        return run()

    assert (asyncio.run(cell()) if in_loop else run())["correct"].point == 0.75


def test_evaluate_async_uses_the_callers_loop_and_can_be_cancelled(words, exact):
    async def main():
        loop, started, ended = asyncio.get_running_loop(), asyncio.Event(), asyncio.Event()

        async def answer(text):
            return text.upper() if asyncio.get_running_loop() is loop else ""

        async def hang(text):
            started.set()
            try:
                await asyncio.sleep(60)
            finally:
                ended.set()

        assert (await evaluate_async(answer, words, exact))["correct"].point == 0.75
        task = asyncio.ensure_future(evaluate_async(hang, words, exact))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        await asyncio.wait_for(ended.wait(), 20)

    asyncio.run(main())


def test_plain_functions_overlap_only_when_asked(words, exact):
    database, together = sqlite3.connect(":memory:"), threading.Barrier(4, timeout=20)

    def query(text):
        return database.execute("select upper(?)", [text]).fetchone()[0]

    def meet(text):
        together.wait()
        return text.upper()

    assert evaluate(query, words, exact)["correct"].point == 0.75
    assert evaluate(meet, words, exact, concurrency=4)["correct"].point == 0.75
    with pytest.raises(AssayError, match="SQLite connection from another thread"):
        evaluate(query, words, exact, concurrency=4)
    database.close()


@pytest.mark.parametrize("kind", ["plain", "threads", "async"])
def test_a_timeout_fails_only_its_case(words, exact, kind):
    release = threading.Event()

    def plain(text):
        if text == "w1":
            release.wait(60)
        return text.upper()

    async def waiting(text):
        await asyncio.sleep(60 if text == "w1" else 0)
        return text.upper()

    target = {"python": waiting if kind == "async" else plain, "timeout": "1s"}
    report = evaluate(target, words, exact, concurrency=4 if kind == "threads" else None)
    release.set()
    assert report.data["runs"][0]["statuses"] == {"completed": 19, "timed_out": 1}


@pytest.mark.parametrize("concurrency", [1, 4])
def test_ctrl_c_stops_and_is_no_answer(words, exact, concurrency):
    handler, stop = signal.getsignal(signal.SIGINT), threading.Event()

    def answer(text):
        try:
            if text == "w9" and not stop.is_set():
                stop.set()
                os.kill(os.getpid(), signal.SIGINT)
                time.sleep(5)
        except BaseException:
            return "sorry"
        return text.upper()

    with pytest.raises(KeyboardInterrupt):
        evaluate(answer, words, exact, concurrency=concurrency)
    assert signal.getsignal(signal.SIGINT) is handler
    resumed = evaluate(answer, words, exact, concurrency=concurrency, resume=True)
    assert resumed["correct"].point == 0.75
    assert "sorry" not in [row["output"] for row in resumed.rows()]

    stop.clear()
    with pytest.raises(KeyboardInterrupt):
        evaluate(answer, words, exact, concurrency=concurrency)
    assert evaluate(answer, words, exact, concurrency=concurrency)["correct"].point == 0.75


def question(text):
    return {"model": "m", "messages": [{"role": "user", "content": text}]}


def test_model_calls_are_relayed_priced_reused_and_capped(words, exact, provider):
    client = httpx.Client()

    def answer(text):
        return client.post(provider.url, json=question(text)).json()

    async def judge(view):
        async with httpx.AsyncClient(verify=False) as asking:
            return (await asking.post(provider.url, json=question("pass"))).json()["choices"][0]["message"]["content"]

    target = {"python": answer, "reuse_calls": True}
    report = evaluate(target, words, {**exact, "asked": judge}, models=provider.models)
    assert (report["correct"].point, report["asked"].point) == (0.75, 1)
    assert report.metric("cost").point == pytest.approx(0.003)
    assert report.data["runs"][0]["spent_usd"] == pytest.approx(40 * 0.003)

    provider.calls.clear()
    assert evaluate(target, words, exact, models=provider.models)["correct"].point == 0.75
    assert provider.calls == []
    with pytest.raises(AssayError) as raised:
        evaluate(answer, words, exact, models=provider.models, max_cost_usd=0.01)
    assert raised.value.code == "stopped"
    assert len(provider.calls) <= 4
    assert answer("afterwards")["choices"][0]["message"]["content"] == "AFTERWARDS"


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_model_call_by_the_programs_own_worker_is_metered_or_said_not_to_be(words, exact, provider, concurrency):
    jobs, client = queue.SimpleQueue(), httpx.Client()

    def work():
        for text, reply in iter(jobs.get, None):
            reply.put(client.post(provider.url, json=question(text)).json())

    def answer(text):
        reply = queue.SimpleQueue()
        jobs.put((text, reply))
        return reply.get(timeout=20)

    threading.Thread(target=work, daemon=True).start()
    report = evaluate(answer, words, exact, models=provider.models, concurrency=concurrency)
    jobs.put(None)
    assert report["correct"].point == 0.75
    if concurrency == 1:
        assert report.data["runs"][0]["spent_usd"] == pytest.approx(20 * 0.003)
    else:
        assert "belongs to no running case" in " ".join(str(report).split())
