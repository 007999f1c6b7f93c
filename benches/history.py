#!/usr/bin/env python3
"""Does each of a project's last commits again as a task, and lists those that a close refuses.

The commit's new tests are the task's proofs. This runs the project's tests, so read them first. $AMBIT is the program,
and $SETUP a shell command that installs a fresh clone's packages. It prints a line of JSON for each commit, and a tally.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

Json = dict[str, Any]

MOST_PROOFS = 3
SCRIPT_TEST = r"""^\s*(?:it|test)\((?P<quote>['"])(?P<name>(?:(?!(?P=quote))[^\\\n])+)(?P=quote),"""
TEST_HEADS = {
    ".py": r"^\s*(?:async )?def (?P<name>test\w+)",
    ".go": r"^func (?P<name>Test\w+)\(\w+ \*testing\.T\)",
    ".rs": r"#\[test\]\s+fn (?P<name>\w+)",
    ".js": SCRIPT_TEST,
    ".ts": SCRIPT_TEST,
}
# A new test may guard old behaviour, or need what this machine lacks. These say that it was a poor choice of proof.
ABOUT_A_PROOF = {"no-red", "failed", "proof-error"}
KEPT_VARIABLES = ["PATH", "CARGO_HOME", "RUSTUP_HOME", "GOCACHE", "GOPROXY", "SSL_CERT_FILE"]


class Clone:
    def __init__(self, source: Path, home: Path) -> None:
        self.root = home / "project"
        self.env = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        self.env |= {"HOME": str(home), "LANG": "C.UTF-8", "GOTOOLCHAIN": "local"}
        (home / ".gitconfig").write_text("[user]\nname = History\nemail = history@example.invalid\n")
        subprocess.run(["git", "clone", "--quiet", "--shared", source, self.root], check=True)
        self.go_module = self.git("show", "HEAD:go.mod")
        (self.root / ".git/info").mkdir(exist_ok=True)
        (self.root / ".git/info/exclude").write_text("/node_modules\n/.venv\n/target\nCargo.lock\n")
        subprocess.run(os.environ.get("SETUP", ":"), shell=True, cwd=self.root, check=True, stdout=subprocess.DEVNULL)

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )

    def git(self, *args: str) -> str:
        return self.run("git", *args).stdout

    def ambit(self, *args: str) -> Json:
        done = self.run(os.environ["AMBIT"], "--json", *args)
        if done.stdout.startswith("{"):
            return dict(json.loads(done.stdout))
        return {"problems": [{"code": "crash", "path": None, "message": done.stderr}]}

    def new_tests(self, commit: str, files: list[str]) -> list[str]:
        tests = []
        for path in files:
            if head := TEST_HEADS.get(Path(path).suffix):
                before, after = (
                    [match["name"] for match in re.finditer(head, self.git("show", f"{side}:{path}"), re.MULTILINE)]
                    for side in (f"{commit}^", commit)
                )
                tests += [f"{path}::{name}" for name in after if name not in before and after.count(name) == 1]
        return tests[:MOST_PROOFS]

    def changed_files(self, commit: str) -> list[str]:
        return self.git("diff", "--name-only", "--no-renames", "-z", f"{commit}^", commit).split("\0")[:-1]

    def do_as_task(self, commit: str, files: list[str], tests: list[str]) -> None:
        """Starts a task on the commit's parent, and makes the commit's change. What suites have shown is kept."""
        self.git("checkout", "--quiet", "--force", "--detach", f"{commit}^")
        self.git("clean", "-qffdx", "-e/node_modules", "-e/.venv", "-e/target")
        for state in (self.root / ".git/ambit").glob("*"):
            if state.is_file():
                state.unlink()
            elif state.name != "suites":
                shutil.rmtree(state)
        # Today's Go runs no test of a commit from before modules.
        if self.go_module and not (self.root / "go.mod").exists():
            (self.root / "go.mod").write_text(self.go_module)
        self.ambit("init", "--unattended")
        config = self.root / ".ambit/config.yml"
        # The packages are those of the last commit, since older lock files often no longer install.
        text = re.sub(r"(?m)^    install: .*$", "    install: 'true'", config.read_text())
        config.write_text(re.sub(r"(?m)^    command: (uv|poetry|pdm) run ", "    command: .venv/bin/python -m ", text))
        proofs = [f"--test={test}" for test in tests] or ["--run=true"]
        self.ambit("new", "Replay", *(f"--file={file}" for file in files), *proofs, "--start")
        self.git("read-tree", "-u", "--reset", commit)
        self.git("reset", "--quiet")


def is_about_a_proof(problem: Json) -> bool:
    return problem["code"] in ABOUT_A_PROOF and str(problem["path"]).startswith(".ambit/tasks/")


def replay(clone: Clone, commit: str) -> Json:
    files = clone.changed_files(commit)
    tests = clone.new_tests(commit, files)
    began = time.monotonic()
    clone.do_as_task(commit, files, tests)
    closed = clone.ambit("close")
    if any(is_about_a_proof(problem) for problem in closed["problems"]):
        tests = []
        clone.do_as_task(commit, files, tests)
        closed = clone.ambit("close")
    problems = [{key: problem[key] for key in ("code", "path", "message")} for problem in closed["problems"]]
    _, _, suites = str(closed.get("summary")).partition("Other tests\n")
    return {
        "commit": commit,
        "proofs": tests,
        "seconds": round(time.monotonic() - began, 1),
        "has_run_a_suite": bool(problems) or " passed" in suites,
        "problems": problems,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("count", type=int, help="how many of the last commits")
    parser.add_argument("--only", nargs="+", default=[], help="just the commits that start so")
    args = parser.parse_args()
    tally = Counter[str]()
    with tempfile.TemporaryDirectory(prefix="history-") as home:
        clone = Clone(args.repository.resolve(), Path(home))
        commits = clone.git("rev-list", "--no-merges", "--min-parents=1", f"--max-count={args.count}", "HEAD").split()
        for commit in reversed(commits):
            if args.only and not commit.startswith(tuple(args.only)):
                continue
            row = replay(clone, commit)
            print(json.dumps(row), flush=True)
            tally.update({problem["code"] for problem in row["problems"]})
            tally.update(["commits", "refused" if row["problems"] else "closed"])
    print(json.dumps(tally))


if __name__ == "__main__":
    main()
