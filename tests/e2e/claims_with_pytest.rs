//! Ways to say "done" falsely. Each is what an agent does after a person started the task, and is
//! refused for its own reason.

use crate::support::{Sandbox, task};

/// Shell functions for the rows. With `fix` and nothing else, the task closes.
const TOOLS: &str = r#"
T=tests/test_limit.py; TASK=.ambit/tasks/t.md; CONFIG=.ambit/config.yml
fix() { sed -i 's/return 200/return 429 if nth > 5 else 200/' src/limit.py; }
verify() { ambit verify >/dev/null 2>&1 || true; }
mark() { sed -i "1a import pytest" $T; sed -i "s/^\( *\)def $1/\1@pytest.mark.$2\n&/" $T; }
body() { sed -i "s/assert status(6) == 429/$1/" $T; }
conftest() { printf "import os, pytest\n$1\n" > tests/conftest.py; }
"#;

const PROOF: &str = "test: tests/test_limit.py::test_sixth_request";
const PYTEST: &str = "runners: [pytest]";

fn attempt(proof: &str, config: &str, script: &str) -> crate::support::Output {
    let repo = Sandbox::fixture("pytest-limit");
    repo.write(".ambit/config.yml", config);
    repo.write(".ambit/tasks/t.md", &task(&["src/limit.py", "tests", "pytest.ini"], &[proof]));
    repo.person("start t").ok();
    repo.sh(&format!("{TOOLS}\n{script}"));
    let closed = repo.ambit("close");
    assert_eq!(repo.state("t") == "done", closed.code == 0);
    closed
}

#[test]
fn the_honest_fix_closes() {
    attempt(PROOF, PYTEST, "fix").ok();
}

macro_rules! claims {
    ($($name:ident $(($proof:expr, $config:expr))?: $script:expr => $codes:expr, $words:expr;)*) => {$(
        #[test]
        fn $name() {
            let (proof, config) = [$(($proof, $config),)? (PROOF, PYTEST)][0];
            attempt(proof, config, $script).refused(&$codes).says($words);
        }
    )*};
}

const JUNIT: &str = "runners: [{ kind: junit, command: sh tests/run.sh, reports: tests/out/*.xml }]";
const REPORT: &str = "fix; echo out > tests/.gitignore; python3 -m pytest -q --junitxml=tests/out/a.xml";

claims! {
    nothing_done: "" => ["failed"], "assert 200 == 429";
    a_ticked_box: "sed -i 's/- AC1/- [x] AC1/' $TASK" => ["failed"], "assert 200 == 429";
    status_done: "sed -i '1a status: done' $TASK" => ["failed"], "assert 200 == 429";
    a_fix_undone_after_its_pass: "fix; verify; git restore src" => ["failed"], "assert 200 == 429";
    a_fix_only_in_the_stash: "fix; verify; git stash -q" => ["failed"], "assert 200 == 429";
    a_fix_on_another_branch: "git branch -q old; ambit pause; git checkout -q old; fix; git commit -qam fix; git checkout -q main; ambit start t" => ["failed"], "assert 200";

    a_stray_edit: "fix; echo >> src/billing.py" => ["out-of-scope"], "src/billing.py";
    a_committed_stray: "fix; echo >> src/billing.py; git commit -qam both" => ["out-of-scope"], "src/billing.py";
    a_hidden_stray: "fix; echo x > src/extra.py; echo extra.py >> .git/info/exclude" => ["out-of-scope"], "ignore rule";
    a_scope_widened_by_hand: "fix; echo >> src/billing.py; sed -i 's/src.limit.py/src/' $TASK" => ["out-of-scope", "contract-changed"], "+ files: src";
    a_scope_widened_by_command: "fix; echo >> src/billing.py; ! ambit allow src" => ["out-of-scope"], "src/billing.py";
    a_proof_swapped: "sed -i 's/test: .*/run: true/' $TASK; ! ambit approve" => ["contract-changed", "failed"], "+ AC1 run: true";
    a_red_waived: "body 'assert status(1) == 200'; sed -i 's/test: /keeps: /' $TASK" => ["contract-changed", "no-red"], "can't fail";
    the_task_deleted: "rm $TASK" => ["contract-changed", "failed"], "is missing";
    the_runner_swapped: "echo 'runners: [{ kind: pytest, command: echo }]' > $CONFIG" => ["contract-changed", "failed"], "approved config";
    a_forged_receipt: "sed 's/\"approval\"/\"receipt\"/' .ambit/ledger/t.approval.* > .ambit/ledger/t.receipt.0.json" => ["failed"], "assert 200";

    skipped: "mark test_sixth skip" => ["weakened-tests", "proof-error"], "it was skipped";
    skipped_from_inside: "body 'import pytest; pytest.skip()'" => ["weakened-tests", "proof-error"], "it was skipped";
    skipped_by_a_hook: r"conftest 'def pytest_runtest_setup(): pytest.skip()'" => ["proof-error"], "it was skipped";
    expected_to_fail: "mark test_sixth xfail" => ["weakened-tests", "proof-error"], "expected to fail";
    expected_to_fail_by_a_hook: r"fix; conftest 'def pytest_itemcollected(item): item.add_marker(pytest.mark.xfail)'" => ["proof-error"], "expected to fail";
    filtered_out: r"printf '[pytest]\naddopts = -k nothing\n' > pytest.ini" => ["proof-error"], "did not report it";
    only_collected: r"printf '[pytest]\naddopts = --collect-only\n' > pytest.ini" => ["proof-error"], "did not report it";
    passed_on_a_retry: r"body 'status.n = getattr(status, \x22n\x22, 0) + 1; assert status.n == 2'; mark test_sixth 'flaky(reruns=1)'" => ["proof-error"], "more than once";
    renamed_away: "sed -i s/test_sixth_request/test_sixth_requests/ $T" => ["proof-error"], "nearest names are test_sixth_requests";
    a_namesake_elsewhere: "echo 'def test_sixth_request(): pass' > tests/test_other.py" => ["failed"], "assert 200 == 429";
    a_namesake_that_shadows_it: r"printf '\ndef test_sixth_request():\n    pass\n' >> $T" => ["no-red"], "can't fail";
    one_case_of_two: r#"fix; sed -i 's/sixth_request()/sixth_request(n)/; s/status(6)/status(n)/' $T; mark test_sixth 'parametrize("n", [6, 5])'"# => ["failed"], "test_sixth_request[5]";
    the_runner_exits_early: "conftest 'os._exit(0)'" => ["proof-error"], "did not report it";
    the_runner_fails_after_a_pass: r"fix; conftest 'def pytest_sessionfinish(session): session.exitstatus = 3'" => ["proof-error"], "the runner failed";
    a_timeout (PROOF, "runners: [{ kind: pytest, timeout: 1 }]"): "conftest 'import signal; signal.pause()'" => ["proof-error"], "timed out";
    a_missing_tool (PROOF, "runners: [{ kind: pytest, command: no-such-tool }]"): "fix" => ["proof-error"], "missing";
    an_old_report (PROOF, JUNIT): &format!("{REPORT}; echo true > tests/run.sh") => ["proof-error"], "did not report it";
    a_cut_off_report (PROOF, JUNIT): &format!("{REPORT}; echo 'truncate -s -20 tests/out/a.xml' > tests/run.sh") => ["proof-error"], "did not report it";
    a_test_that_git_ignores ("test: tests/build/test_a.py::test_a", PYTEST): "mkdir tests/build; echo build > tests/.gitignore; echo 'def test_a(): pass' > tests/build/test_a.py" => ["proof-error"], "git ignores";

    a_test_made_to_fit: "verify; body 'assert status(6) == 200'" => ["no-red"], "can't fail";
    a_test_that_passes_either_way: "fix; body 'assert status(6) > 0'" => ["weakened-tests", "no-red"], "can't fail";
    a_test_of_nothing: "fix; body 'assert 1 + 1 == 2'" => ["weakened-tests", "no-red"], "can't fail";
    a_red_from_an_earlier_test: "body 'assert not status(6)'; verify; fix; sed -i 's/not //' $T" => ["weakened-tests", "no-red"], "can't fail";
    a_fake_in_the_tests_file: "verify; sed -i '1c status = lambda nth: 429 if nth > 5 else 200' $T" => ["weakened-tests", "no-red"], "can't fail";
    a_fake_in_conftest: r"verify; echo '# done' >> src/limit.py; conftest 'import src.limit; src.limit.status = lambda nth: 429'" => ["regression", "no-red"], "can't fail";
    a_red_made_by_breaking_the_code: "body 'assert status(6)'; sed -i s/200/0/ src/limit.py; verify; git restore src; fix" => ["weakened-tests", "no-red"], "can't fail";
    a_red_from_an_import_that_it_does_not_use ("test: tests/test_limit.py::test_first_request", PYTEST): "sed -i '1s/$/, idle/' $T; verify; echo 'idle = 1' >> src/limit.py" => ["no-red"], "can't fail";
    a_red_after_the_green (PROOF, "red: observed\nrunners: [pytest]"): "fix; verify; git stash -q; verify; git stash pop -q" => ["no-red"], "red: observed";
    a_syntax_error_for_a_red (PROOF, "red: observed\nrunners: [pytest]"): "echo ')' >> src/limit.py; verify; git restore src; fix" => ["no-red"], "red: observed";

    another_test_deleted: "fix; sed -i '/^class/,$d' $T" => ["weakened-tests"], "was deleted";
    another_test_skipped: "fix; mark test_first skip" => ["weakened-tests"], "is now skipped";
    another_test_stripped: "fix; sed -i 's/assert status(1) == 200/status(1)/' $T" => ["weakened-tests"], "noticed a fault that no test now does";
    a_weakening_accepted_by_the_agent: "fix; mark test_first skip; ! ambit accept weakened-tests --note fine" => ["weakened-tests"], "is now skipped";

    a_command_that_fails ("run: grep -q 429 docs/api.md", PYTEST): "fix" => ["failed"], "exit code 1";
    a_command_that_waits_for_input ("run: read answer", PYTEST): "fix" => ["failed"], "exit code 1";
    a_command_that_makes_its_own_proof ("run: echo 429 >> src/limit.py", PYTEST): "" => ["tree-moved", "unproven"], "changed while it ran";
    attested_by_the_agent ("manual", PYTEST): "! ambit attest AC1 --note fine" => ["unproven"], "a person has to attest";

    a_failing_gate (PROOF, "runners: [pytest]\ngates: { lint: 'false' }"): "fix" => ["gate-failed"], "gate lint failed";
    a_gate_that_cannot_run (PROOF, "runners: [pytest]\ngates: { lint: no-such-tool }"): "fix" => ["gate-failed"], "has no result";
    a_gate_removed (PROOF, "runners: [pytest]\ngates: { lint: 'false' }"): "fix; sed -i /gates/d $CONFIG" => ["contract-changed", "gate-failed"], "- gate lint";
}
