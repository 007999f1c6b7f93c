"""A pytest plugin that records which tests run which lines, and then runs tests again on request.

The files through which it talks to Ambit are described in ../exchange.rs.
"""

import ast
import collections
import gc
import json
import os
import select
import signal
import sys
import threading
import time
import types

import pytest

FOLDER = os.environ["AMBIT_PROBE"]
POLL_SECONDS = 0.001
# Python keeps the lower numbers for debuggers and their like.
MONITOR = 4
# Tracing makes a long test many times slower, so it ends there. Ambit checks by a run what it has not seen.
MOST_STALE_EVENTS = 50_000

with open(os.path.join(FOLDER, "wanted.json"), encoding="utf-8") as listing:
    WANTED = set(json.load(listing))


class WantedPaths(dict):
    """The wanted file that a code object's file name stands for, or None."""

    def __missing__(self, name):
        path = os.path.realpath(name)
        self[name] = path if path in WANTED else None
        return self[name]


paths = WantedPaths()
lines_run = set()
records = []
failures = []
is_tracing = False
has_silenced_lines = False
stale_events = 0
# What runs on import has to be known in full, since a fork does not run it again.
most_stale_events = sys.maxsize


def trace_call(frame, _event, _argument):
    global stale_events
    stale_events += 1
    if stale_events > most_stale_events:
        sys.settrace(None)
    return trace_line if paths[frame.f_code.co_filename] else None


def trace_line(frame, _event, _argument):
    if is_stale(frame.f_code, frame.f_lineno):
        sys.settrace(None)
    return trace_line


def monitor_line(code, line):
    global has_silenced_lines
    if not paths[code.co_filename]:
        return sys.monitoring.DISABLE
    if is_stale(code, line):
        has_silenced_lines = True
        return sys.monitoring.DISABLE
    return None


def is_stale(code, line):
    """Notes that a line has run, and says whether the test has gone on for long with no new one."""
    global stale_events
    place = (code.co_filename, line)
    stale_events = stale_events + 1 if place in lines_run else 0
    lines_run.add(place)
    return stale_events > most_stale_events


def start_tracing():
    global is_tracing
    if hasattr(sys, "monitoring") and sys.monitoring.get_tool(MONITOR) is None:
        sys.monitoring.use_tool_id(MONITOR, "ambit")
        sys.monitoring.register_callback(MONITOR, sys.monitoring.events.LINE, monitor_line)
        sys.monitoring.set_events(MONITOR, sys.monitoring.events.LINE)
    else:
        is_tracing = True
        threading.settrace(trace_call)
        sys.settrace(trace_call)


def resume_tracing():
    """Python also drops a tracer that meets an error, such as too deep a recursion."""
    global has_silenced_lines, stale_events
    stale_events = 0
    if has_silenced_lines:
        has_silenced_lines = False
        sys.monitoring.restart_events()
    if is_tracing and sys.gettrace() is None:
        sys.settrace(trace_call)


def stop_tracing():
    global is_tracing
    is_tracing = False
    if hasattr(sys, "monitoring") and sys.monitoring.get_tool(MONITOR) == "ambit":
        sys.monitoring.set_events(MONITOR, 0)
    elif sys.gettrace() is trace_call:
        threading.settrace(None)
        sys.settrace(None)


def record_lines(**about):
    lines = collections.defaultdict(list)
    while lines_run:
        name, line = lines_run.pop()
        lines[paths[name]].append(line or 0)
    if lines:
        records.append({"lines": lines, **about})


def publish(name, value):
    draft = os.path.join(FOLDER, f"draft-{os.getpid()}")
    with open(draft, "w", encoding="utf-8") as file:
        json.dump(value, file)
    os.replace(draft, os.path.join(FOLDER, name))


def file_of(item):
    return str(getattr(item, "path", None) or item.fspath)


def pytest_collection_finish():
    global most_stale_events
    most_stale_events = MOST_STALE_EVENTS
    record_lines()


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    began = time.monotonic()
    del failures[:]
    resume_tracing()
    yield
    if failures:
        lines_run.clear()
    record_lines(unit={"id": item.nodeid, "file": file_of(item), "seconds": time.monotonic() - began})


def pytest_runtest_logreport(report):
    if report.failed:
        failures.append(report)


def pytest_sessionfinish():
    stop_tracing()
    publish(f"ran-{os.getpid()}.json", records)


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
    stop_tracing()
    _, status = os.waitpid(child, 0)
    code = os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)
    try:
        serve(session, code)
    finally:
        os._exit(code)


def serve(session, exit_code):
    session.config.option.tbstyle = "no"
    items = {item.nodeid: item for item in session.items}
    gc.unfreeze()
    functions = collections.defaultdict(list)
    for value in gc.get_objects():
        if type(value) is types.FunctionType and paths[value.__code__.co_filename]:
            functions[paths[value.__code__.co_filename]].append(value)
    places = {path: places_of(found, path) for path, found in functions.items()}
    gc.freeze()
    publish("ready.json", exit_code)
    for number in range(sys.maxsize):
        question = wait_for(f"question-{number}.json")
        if question is None:
            return
        publish(f"answer-{number}.json", answer_in_fork(question, items, places))


def wait_for(name):
    path = os.path.join(FOLDER, name)
    while not os.path.exists(path):
        time.sleep(POLL_SECONDS)
    with open(path, encoding="utf-8") as file:
        return json.load(file)


def answer_in_fork(question, items, places):
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            os.write(writer, json.dumps(answer(question, items, places)).encode())
        finally:
            os._exit(0)
    os.close(writer)
    has_answered = select.select([reader], [], [], question["seconds"])[0]
    written = os.read(reader, 1 << 16) if has_answered else b'"timed-out"'
    os.close(reader)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    return json.loads(written or '"unable"')


def answer(question, items, places):
    """Any error on the way ends the fork with no answer, and Ambit then asks a fresh process."""
    if question["file"] in places:
        swap_code(question["file"], places[question["file"]])
    chosen = [items[unit] for unit in question["units"]]
    for item, following in zip(chosen, chosen[1:] + [None]):
        item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
        if failures:
            item.session._setupstate.teardown_exact(None)
            name = item.nodeid.partition("::")[2]
            crash = getattr(failures[0].longrepr, "reprcrash", None)
            message = crash.message if crash else str(failures[0].longrepr)
            return {"failed": {"unit": item.nodeid, "file": file_of(item), "name": name, "message": message[:500]}}
    return "passed"


def swap_code(path, placed):
    """Gives each function that has been made so far the code that its file has now."""
    name = placed[0][0].__code__.co_filename
    code_at = compiled(read(path), name)
    if any(function.__code__.co_freevars != code_at[place].co_freevars for function, place in placed):
        code_at = compiled(with_closures_kept(read(path), [function.__code__ for function, _ in placed]), name)
    for function, place in placed:
        if function.__code__.co_freevars != code_at[place].co_freevars:
            raise ValueError("its closure does not fit")
        function.__code__ = code_at[place]


def with_closures_kept(source, old_codes):
    """A fault may take away the last use of an outer variable, so each one gets a use that never runs."""
    outer_names = {(code.co_name, code.co_firstlineno): code.co_freevars for code in old_codes}
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            first_line = min(part.lineno for part in [node, *node.decorator_list])
            for name in outer_names.get((node.name, first_line), ()):
                node.body.extend(ast.increment_lineno(ast.parse(f"if False: {name}"), node.lineno - 1).body)
    return tree


def places_of(functions, path):
    """Each function with its place in the file. One whose code a tool has rewritten has no place."""
    place_of = {code: place for place, code in compiled(read(path), path).items()}
    return [(function, place_of.get(function.__code__)) for function in functions]


def read(path):
    with open(path, "rb") as file:
        return file.read()


def compiled(source, name):
    return dict(nested_code(compile(source, name, "exec", dont_inherit=True), ()))


def nested_code(code, place):
    """A place does not depend on line numbers, since a fault may move the lines after it."""
    yield place, code
    by_name = collections.defaultdict(list)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            by_name[constant.co_name].append(constant)
    for name, namesakes in by_name.items():
        for number, inner in enumerate(namesakes):
            yield from nested_code(inner, (*place, name, number, len(namesakes)))


start_tracing()
