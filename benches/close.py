#!/usr/bin/env python3
"""Times a close of a real commit, done again as a task, beside the project's own command for its whole suite.

$AMBIT and $SETUP are as for history.py. The scratch copy is warm, and no result of an earlier close is kept.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from history import Clone

ROUNDS = 3


def seconds_of(work: Callable[[], object]) -> float:
    began = time.monotonic()
    work()
    return time.monotonic() - began


def close(clone: Clone) -> None:
    closed = clone.ambit("close")
    if closed["problems"]:
        raise SystemExit(f"The task did not close: {closed['problems']}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("commit")
    parser.add_argument("suite", help="the shell command that builds the project and runs its whole suite")
    args = parser.parse_args()
    times: dict[str, list[float]] = {"the bare suite": [], "a close after `verify`": [], "a close alone": []}
    with tempfile.TemporaryDirectory(prefix="close-") as home:
        clone = Clone(args.repository.resolve(), Path(home))
        files = clone.changed_files(args.commit)
        tests = clone.new_tests(args.commit, files)

        def begin() -> None:
            shutil.rmtree(clone.root / ".git/ambit/suites", ignore_errors=True)
            clone.do_as_task(args.commit, files, tests)

        # The first round only warms the copy and the builds.
        for _ in range(ROUNDS + 1):
            begin()
            times["a close alone"].append(seconds_of(lambda: close(clone)))
            begin()
            clone.ambit("verify")
            times["a close after `verify`"].append(seconds_of(lambda: close(clone)))
            times["the bare suite"].append(seconds_of(lambda: clone.run("sh", "-c", args.suite)))
    bare = statistics.median(times["the bare suite"][1:])
    for what, seconds in times.items():
        median = statistics.median(seconds[1:])
        print(f"{what}: {median:.1f} s, {median / bare:.2f} times")


if __name__ == "__main__":
    main()
