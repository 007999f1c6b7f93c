"""A pytest plugin that records which tests run which lines, and then runs tests again on request.

The files through which it talks to Ambit are described in ../exchange.rs.
"""

import gc
import json
import os
import select
import signal
import sys
import threading
import time

import ambit_marks
import ambit_swap
import pytest

FOLDER = os.environ["AMBIT_PROBE"]
# The ordinary run leaves in this file the most seconds of the processor that any one test took.
BUSIEST = "busiest.json"

if not __debug__:
    raise RuntimeError("this Python leaves out the assertions that pytest has not rewritten")

records = []
failures = []
busiest = 0.0


def publish(name, value):
    draft = os.path.join(FOLDER, f"draft-{os.getpid()}")
    with open(draft, "w", encoding="utf-8") as file:
        json.dump(value, file)
    os.replace(draft, os.path.join(FOLDER, name))


def load(name):
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return json.load(file)


def wait_for(name):
    began = time.monotonic()
    while not os.path.exists(os.path.join(FOLDER, name)):
        time.sleep(min(0.0005 + (time.monotonic() - began) / 20, 0.02))
    return load(name)


def file_of(item):
    return str(getattr(item, "path", None) or item.fspath)


def pytest_collection_finish():
    records.append({"lines": ambit_marks.take_lines()})


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    global busiest
    began = time.monotonic()
    busy_before = time.process_time()
    del failures[:]
    yield
    busiest = max(busiest, time.process_time() - busy_before)
    lines = ambit_marks.take_lines()
    if lines and not failures:
        unit = {"id": item.nodeid, "file": file_of(item), "seconds": time.monotonic() - began}
        records.append({"lines": lines, "unit": unit})


def pytest_runtest_logreport(report):
    if report.failed:
        failures.append(report)


def pytest_sessionfinish():
    publish(f"ran-{os.getpid()}.json", [*records, {"lines": ambit_marks.unseen_lines()}])
    publish(BUSIEST, busiest)


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    """A fork goes on as the ordinary run, so that this process stays as it was when it had collected the tests."""
    is_distributed = session.config.pluginmanager.has_plugin("dsession") or hasattr(session.config, "workerinput")
    if is_distributed or not hasattr(os, "fork") or threading.active_count() > 1 or sys.platform == "darwin":
        return
    sys.stdout.flush()
    gc.freeze()
    child = os.fork()
    if child == 0:
        return
    _, status = os.waitpid(child, 0)
    code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
    try:
        Server(session).serve(code)
    finally:
        os._exit(code)


class Server:
    def __init__(self, session):
        self.session = session
        self.items = {item.nodeid: item for item in session.items}
        # A test that keeps the processor busy for longer is most likely in an endless loop. Any test may be the first
        # to need some slow set-up, so all have the same limit.
        self.most_busy_seconds = 0.25 + 3 * load(BUSIEST)
        # Each fork starts from the same state, so what has passed with no fault need not run again.
        self.passing = set()
        ambit_marks.stop()
        for plugin in session.config.pluginmanager.get_plugins():
            if type(plugin).__name__ == "LogXML":
                session.config.pluginmanager.unregister(plugin)
        gc.unfreeze()
        ambit_swap.find_functions()
        gc.freeze()

    def serve(self, exit_code):
        publish("ready.json", exit_code)
        for number in range(sys.maxsize):
            question = wait_for(f"question-{number}.json")
            if question is None:
                return
            publish(f"answer-{number}.json", "unable" if question == "whole" else self.answer(question["part"]))

    def answer(self, part):
        units = tuple(part["units"])
        if part["file"] is None and units in self.passing:
            return "passed"
        try:
            swaps = ambit_swap.swaps_for(part["file"])
        except (KeyError, SyntaxError, ValueError):
            return "unable"
        answer = in_fork(lambda: self.run(swaps, units), part["seconds"])
        if part["file"] is None and answer == "passed":
            self.passing.add(units)
        return answer

    def run(self, swaps, units):
        undos = [(function, function.__code__) for function, _ in swaps]
        ambit_swap.make(swaps)
        chosen = [self.items[unit] for unit in units]
        answer = "passed"
        for item, following in zip(chosen, chosen[1:] + [None]):
            message = self.failure_of(item, following)
            if message is None:
                continue
            failed = {"unit": item.nodeid, "file": file_of(item), "name": item.nodeid.partition("::")[2]}
            # To check it here spares two more forks, each of which would have to set the test up afresh.
            is_sure = bool(swaps) and not self.fails_with(undos, item) and self.fails_with(swaps, item)
            answer = {"failed": dict(failed, message=message, is_no_chance=is_sure, passes_without_fault=is_sure)}
            break
        self.session._setupstate.teardown_exact(None)
        return answer

    def fails_with(self, swaps, item):
        ambit_swap.make(swaps)
        return self.failure_of(item, None) is not None

    def failure_of(self, item, following):
        """What the test shares with the one that is said to follow it is not torn down."""
        if following is None and len(self.items) > 1:
            following = self.session.items[self.session.items.index(item) - 1]
        # To lay out a traceback takes longer than most tests.
        item._repr_failure_py = lambda error, *_, **__: error.exconly(tryshort=True)
        del failures[:]
        signal.setitimer(signal.ITIMER_PROF, self.most_busy_seconds)
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        return str(failures[0].longrepr)[:500] if failures else None


def in_fork(answer, seconds):
    """Any error on the way ends the fork with no answer, and Ambit then asks a fresh process."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.write(writer, json.dumps(answer()).encode())
        finally:
            os._exit(0)
    os.close(writer)
    has_ended = select.select([reader], [], [], seconds)[0]
    written = os.read(reader, 1 << 16) if has_ended else b""
    os.close(reader)
    os.kill(child, signal.SIGKILL)
    _, status = os.waitpid(child, 0)
    if written:
        return json.loads(written)
    was_too_busy = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGPROF
    return "timed-out" if was_too_busy or not has_ended else "unable"


ambit_marks.start(load("wanted.json"))
