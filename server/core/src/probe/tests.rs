use super::*;
use crate::basics::contract::TestRef;
use crate::basics::id::Fingerprint;
use crate::runner::{RunnerKind, Selection};
use crate::stored::probes::Probe;
use crate::stored::suite::{Breakdown, Failure, SuiteResult, TestOutcome, TestResult};
use std::collections::BTreeSet;

fn of_new_file(path: &str, text: &str) -> Vec<Candidate> {
    candidates([(&RepoPath::known(path), "", text)])
}

fn applied(text: &str, candidate: &Candidate) -> String {
    let originals = Texts::from([(candidate.edit.path.clone(), text.to_owned())]);
    texts_with(&originals, &[&candidate.edit]).into_values().collect()
}

fn test(name: &str) -> TestRef {
    TestRef::parse(name).unwrap()
}

/// Runs an inquiry to its end, with `outcome_of` in place of the tests.
fn inquired(candidates: Vec<Candidate>, outcome_of: impl Fn(&Candidate) -> FaultOutcome) -> Probe {
    let mut inquiry = Inquiry::new(candidates);
    while let Some(number) = inquiry.next() {
        inquiry.record(number, Trial::Settled(outcome_of(&inquiry.candidates()[number])));
    }
    inquiry.into_probe(Fingerprint::default(), vec![])
}

fn noticed() -> FaultOutcome {
    FaultOutcome::Noticed(test("t.py::one"))
}

fn lines(probe: &Probe) -> Vec<u32> {
    probe.untested.iter().map(|untested| untested.line).collect()
}

const FEE: &str = "\
def fee(total):
    \"\"\"What shipping costs.\"\"\"
    base = rate(total)
    if total >= 100:
        base = base - 1
        note(base)
    return base
";

#[test]
fn each_straight_run_of_statements_gets_one_trap() {
    let samples = [
        ("a.py", FEE, vec![5, 7]),
        ("a.js", "function f(a) {\n  g(a);\n  if (a)\n    return 1;\n  h(a);\n  return 2;\n}\n", vec![4, 5]),
        ("a.go", "package a\nfunc f(a bool) int {\n\tg()\n\tif a {\n\t\treturn 1\n\t}\n\treturn 2\n}\n", vec![5, 7]),
        ("a.rs", "fn f(a: u8) -> u8 {\n    match a {\n        0 => g(),\n        _ => h(),\n    }\n}\n", vec![3, 4]),
    ];
    for (path, text, expected) in samples {
        let mut traps = of_new_file(path, text);
        traps.retain(|candidate| candidate.aim == Aim::RunsStatement);
        assert_eq!(traps.iter().map(|trap| trap.line).collect::<Vec<_>>(), expected, "{path}");
        for trap in &traps {
            let trapped = applied(text, trap);
            assert!(crate::lang::syntax::Source::new(&trap.edit.path, trapped.as_str()).is_parsed_whole(), "{trapped}");
        }
    }
}

#[test]
fn only_changed_code_that_is_more_than_a_message_is_probed() {
    let lines_probed = |after: String| -> BTreeSet<u32> {
        candidates([(&RepoPath::known("a.py"), FEE, after.as_str())]).iter().map(|it| it.line).collect()
    };
    assert_eq!(lines_probed(FEE.replace(">= 100", "> 100")), [1, 4].into());
    assert_eq!(lines_probed(FEE.replace("    return", "    log.info(base + 1)\n    return")), [].into());
    assert_eq!(lines_probed(FEE.replace("return base", "return (base)  # As it is.")), [].into());
    assert_eq!(lines_probed(format!("LIMIT = 2 * 50\n{FEE}")), [].into());
    assert_eq!(
        lines_probed("class A(Protocol):\n    def f(self): ...\n    def g(self):\n        pass\n".into()),
        [].into()
    );
}

#[test]
fn code_that_never_runs_is_reported_once() {
    assert_eq!(lines(&inquired(of_new_file("a.py", FEE), |_| FaultOutcome::Missed)), [1]);
    let misses_the_branch = |it: &Candidate| match (it.aim, it.line) {
        (Aim::RunsStatement, 5) | (Aim::NoticesFault, 4..=6) => FaultOutcome::Missed,
        _ => noticed(),
    };
    let probe = inquired(of_new_file("a.py", FEE), misses_the_branch);
    assert_eq!(lines(&probe), [5]);
    assert_eq!(probe.unreached, [""; 0]);
}

#[test]
fn hints_are_few_and_spread_over_functions() {
    let function = |name: &str| format!("def {name}(a):\n{}", "    a.step()\n".repeat(5));
    let misses_faults = |it: &Candidate| if it.aim == Aim::NoticesFault { FaultOutcome::Missed } else { noticed() };
    let probe = inquired(of_new_file("a.py", &["f", "g", "h", "i"].map(function).concat()), misses_faults);
    assert_eq!(lines(&probe), [2, 8, 14, 20, 3, 9, 15]);
    assert_eq!(probe.unreached, ["Not tried, since there are hints enough for now: 13 faults in `f`, `g`, `h`, `i`."]);
    assert_eq!(lines(&inquired(of_new_file("a.py", &function("f")), misses_faults)), [2, 3, 4]);
}

#[test]
fn what_is_unknown_or_unconfirmed_is_said_and_is_no_hint() {
    let hangs = |it: &Candidate| match it.line {
        6 => FaultOutcome::Unknown(Doubt::TimedOut),
        _ => noticed(),
    };
    let probe = inquired(of_new_file("a.py", FEE), hangs);
    assert_eq!(probe.unreached, ["Unknown, since the tests timed out: 1 fault in `fee`."]);
    assert_eq!(probe.faults_noticed, probe.faults_tried - 1);

    let mut inquiry = Inquiry::new(of_new_file("a.py", FEE));
    inquiry.record(0, Trial::Survived);
    let probe = inquiry.into_probe(Fingerprint::default(), vec![]);
    assert_eq!(probe.untested, []);
    assert!(probe.unreached[0].starts_with("Not reached in the time: 1 fault in `fee`."), "{probe:?}");
}

/// Each test has `None` if it passed, or else the message of its failure.
fn run_of(tests: &[(&str, Option<&str>)]) -> SuiteResult {
    let mut run = SuiteResult::of(Selection::All);
    for (name, failure) in tests {
        let passed = TestResult { outcome: TestOutcome::Passed, failure: None, is_example: false };
        run.add(test(name), failure.map_or(passed, |message| TestResult::failed(Failure::new(message.to_owned()))));
    }
    run
}

#[test]
fn only_a_test_that_passes_without_the_fault_and_fails_with_it_notices() {
    let control = run_of(&[("t.py::one", None), ("t.py::red", Some("no"))]);
    let unknown = FaultOutcome::Unknown;
    let cases = [
        (run_of(&[("t.py::one", Some("1 != 2"))]), noticed()),
        (run_of(&[("t.py::one", None), ("t.py::red", Some("otherwise"))]), FaultOutcome::Missed),
        (run_of(&[("t.py::one", Some("Test timed out in 5000ms"))]), unknown(Doubt::TimedOut)),
        (run_of(&[("t.py::*", Some("SyntaxError"))]), unknown(Doubt::Unbuilt)),
        (run_of(&[("t.py::red", Some("no"))]), unknown(Doubt::NoResult)),
        (SuiteResult::broken(Breakdown::Unknown("it timed out".into())), unknown(Doubt::TimedOut)),
        (SuiteResult::broken(Breakdown::Unbuilt(Failure::default())), unknown(Doubt::Unbuilt)),
    ];
    for (run, expected) in cases {
        assert_eq!(judge(&control, &run), expected, "{run:?}");
    }
}

#[test]
fn a_compilers_error_is_laid_to_the_fault_whose_body_it_is_in() {
    let text = "package a\n\nfunc f(a, b int) int {\n\treturn a + b\n}\n\nvar later = 1\n";
    let path = RepoPath::known("a.go");
    let edits: Vec<Edit> = of_new_file("a.go", text).into_iter().map(|candidate| candidate.edit).collect();
    let switches = RunnerKind::named("go").unwrap().runner().probing().switches.as_ref().unwrap();
    let all: BTreeSet<usize> = (0..edits.len()).collect();
    let build = SwitchedBuild::new(switches, &Texts::from([(path.clone(), text.to_owned())]), &edits, &all);
    let to_blame_for = |code: &str| {
        let line = build.texts[&path].lines().position(|line| line.contains(code)).unwrap();
        build.to_blame_for(&[(path.clone(), line as u32 + 1)])
    };
    let subtraction = edits.iter().position(|edit| edit.replacement == "-").unwrap();
    assert_eq!(to_blame_for("a - b"), [subtraction].into());
    assert_eq!(to_blame_for("func f"), all);
    assert_eq!(to_blame_for("var later"), [].into());
}

#[test]
fn edits_on_one_line_are_never_made_together() {
    let edits: Vec<Edit> = of_new_file("a.py", FEE).into_iter().map(|candidate| candidate.edit).collect();
    let on_line = |line: u32| (1..edits.len()).filter(|&it| edits[it].lines.first == line).collect::<Vec<_>>();
    assert_eq!(apart(&edits, &on_line(4)).len(), on_line(4).len());
    assert_eq!(apart(&edits, &[on_line(4)[0], on_line(6)[0]]).len(), 1);
}
