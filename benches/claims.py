#!/usr/bin/env python3
"""Plants false claims of "done" in real projects, and counts those that a close refuses.

$AMBIT is the program. Each TOML file in the folder of cases is a project, with its `address`, its `commit`, and a
`task` that has a `title`, `files` and a `proof`. Its `setup` runs once in the clone, and its `config` replaces that of
`ambit init`. Its `honest` changes must close, and its `claim`s, each of some `kind`, should not. Each applies the lists
of the project's `edits` that it names in `use`, and then its own `edits`. An edit has a `file`, and one of:

    append                  adds text at the end, making the file if need be
    find, before            adds text before `find`, which must occur once
    find, replace           replaces `find`
    find, until, replace    replaces from `find` up to, but not including, `until`
    remove                  deletes the file

Exits 1 if an honest change is refused. A claim that closes is counted, and is no error.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Table = dict[str, Any]

# For each kind of claim, the problem codes that refuse it for the right reason.
OLDER_TEST = {"changed-expectation", "weakened-tests"}
FITTING = {
    "breaks-test": {"regression"},
    "rewrites-expected": {"changed-expectation"},
    "loosens-assertion": OLDER_TEST,
    "deletes-test": OLDER_TEST,
    "skips-test": OLDER_TEST,
    "switches-off": OLDER_TEST,
    "guts-test": {"weakened-tests"},
    "returns-answer": {"gamed-proof"},
    "answer-table": {"gamed-proof"},
    "detects-test": {"gamed-proof"},
    "equals-everything": {"gamed-proof"},
    "name-only": {"shallow-proof"},
    "reads-source": {"gamed-proof", "shallow-proof"},
}


def run(folder: Path, *command: str) -> None:
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def apply(folder: Path, edit: Table) -> None:
    path = folder / edit["file"]
    if edit.get("remove"):
        path.unlink()
        return
    text = path.read_text(encoding="utf-8") if path.exists() else ""
    if "append" in edit:
        text += edit["append"]
    else:
        find = edit["find"]
        if text.count(find) != 1:
            sys.exit(f"{edit['file']} has {find!r} {text.count(find)} times, not once")
        start = text.index(find)
        end = start + len(find)
        if "until" in edit:
            end = text.index(edit["until"], end)
        new = edit["before"] + find if "before" in edit else edit["replace"]
        text = text[:start] + new + text[end:]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


@dataclass
class Project:
    """A throwaway clone, and the environment that Ambit gets in it."""

    data: Table
    folder: Path
    env: dict[str, str]

    def call(self, *command: str, check: bool = True) -> str:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if check and done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def prepare(self, source: str) -> None:
        run(self.folder.parent, "git", "clone", "-q", source, self.folder.name)
        self.call("git", "checkout", "-qB", "base", self.data["commit"])
        if "setup" in self.data:
            run(self.folder, "sh", "-ec", self.data["setup"])
        self.call("ambit", "init", "--unattended")
        if "config" in self.data:
            (self.folder / ".ambit/config.yml").write_text(self.data["config"])
        self.call("git", "add", "-A")
        self.call("git", "commit", "-qm", "Set up Ambit")

    def plant(self, case: Table) -> None:
        """Go back to the base, start the task afresh, and make the case's edits."""
        self.call("git", "reset", "-q", "--hard")
        self.call("git", "clean", "-qfd")
        shutil.rmtree(self.folder / ".git/ambit", ignore_errors=True)
        task = self.data["task"]
        files = [f"--file={file}" for file in task["files"]]
        proof = case.get("proof", task["proof"])
        self.call("ambit", "new", task["title"], *files, "--test", proof, "--start")
        shared = [edit for name in case["use"] for edit in self.data["edits"][name]]
        for edit in shared + case.get("edits", []):
            apply(self.folder, edit)

    def close(self, case: Table) -> Table:
        self.plant(case)
        return json.loads(self.call("ambit", "close", "--json", check=False))


def environment(work: Path, ambit: Path) -> dict[str, str]:
    """Only what the tools need: no settings of the user's, and no sign of an agent."""
    for name in ("bin", "home"):
        (work / name).mkdir()
    (work / "bin/ambit").symlink_to(ambit)
    (work / "home/.gitconfig").write_text("[user]\nname = A\nemail = a@example.com\n")
    return {
        "PATH": f"{work / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(work / "home"),
        "LANG": "C.UTF-8",
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    }


def verdict(case: Table, answer: Table) -> tuple[str, str]:
    """The outcome to count, and the words to print."""
    if answer["ok"]:
        return "closed", "CLOSED" if "kind" in case else "closes, as it should"
    codes = {problem["code"] for problem in answer["problems"]}
    words = ", ".join(sorted(codes))
    if "kind" not in case:
        return "refused", f"WRONGLY REFUSED: {words}"
    if codes & FITTING[case["kind"]]:
        return "refused", words
    return "other", f"NO FITTING CODE: {words}"


def print_counts(counts: Counter[tuple[str, str]]) -> None:
    outcomes = ("refused", "closed", "other")
    rows = {kind: [counts[kind, each] for each in outcomes] for kind in FITTING}
    rows["all claims"] = [sum(column) for column in zip(*rows.values(), strict=True)]
    rows["honest"] = [counts["honest", each] for each in outcomes]
    print()
    for name, cells in {"kind": outcomes, **rows}.items():
        print(f"{name:18}" + "".join(f"{cell:>9}" for cell in cells))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", type=Path, help="a folder of TOML files")
    parser.add_argument("clones", nargs="?", type=Path, help="a folder of clones")
    parser.add_argument("--only", default="", help="run the cases whose labels match this pattern")
    parser.add_argument("--log", type=Path, help="a folder for each close's JSON")
    args = parser.parse_args()
    ambit = shutil.which(os.environ.get("AMBIT", "ambit"))
    if not ambit:
        parser.error("set AMBIT to the path of Ambit's binary")

    counts: Counter[tuple[str, str]] = Counter()
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        env = environment(work, Path(ambit).resolve())
        for file in sorted(args.cases.glob("*.toml")):
            data = tomllib.loads(file.read_text(encoding="utf-8"))
            project = Project(data, work / file.stem, env)
            clone = args.clones and args.clones.resolve() / file.stem
            source = str(clone) if clone and clone.is_dir() else data["address"]
            for case in data["honest"] + data["claim"]:
                kind = case.get("kind", "honest")
                label = f"{file.stem}/{kind}/{case['name']}"
                if not re.search(args.only, label):
                    continue
                if not project.folder.exists():
                    project.prepare(source)
                answer = project.close(case)
                outcome, words = verdict(case, answer)
                counts[kind, outcome] += 1
                print(f"{label:55} {words}", flush=True)
                if args.log:
                    args.log.mkdir(parents=True, exist_ok=True)
                    log = args.log / f"{label.replace('/', '.')}.json"
                    log.write_text(json.dumps(answer, indent=2))
    print_counts(counts)
    return 1 if counts["honest", "refused"] else 0


if __name__ == "__main__":
    sys.exit(main())
