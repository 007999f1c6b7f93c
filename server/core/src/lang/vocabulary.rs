//! The words in which tests are written. Frameworks borrow them from each other, so languages may share a vocabulary.

pub struct Vocabulary {
    /// A call whose name starts with one of these is an assertion.
    pub assertion_prefixes: &'static [&'static str],
    /// Whether a name in an assertion belongs to the framework, and so says nothing of the project.
    pub is_assertion_wording: fn(&str) -> bool,
    /// Whether a name anywhere in a test belongs to the framework. The token before it comes first.
    pub is_test_wording: fn(&str, &str) -> bool,
    /// The calls whose first argument is the title of a subtest.
    pub subtest_calls: &'static [&'static str],
    /// Whether the text of a test suggests that a runner reports several cases of it.
    pub mentions_cases: fn(&str) -> bool,
    /// These marks limit an expected failure to some cases or platforms.
    pub failure_conditions: &'static [&'static str],
    /// In a test's head, these skip it on every machine, whatever the code does.
    pub unconditional_skips: &'static [&'static str],
    /// A helper with one of these in its head, in lower case, runs round tests that do not name it.
    pub hooks: &'static [&'static str],
    /// These words, in lower case, are counted in a file that does not parse.
    pub skip_words: &'static [&'static str],
    pub assertion_words: &'static [&'static str],
    pub test_words: &'static [&'static str],
}

/// The words of cargo, pytest, unittest, `go test`, jest and their like, taken together.
pub(super) const COMMON_VOCABULARY: Vocabulary = Vocabulary {
    assertion_prefixes: &["assert", "debug_assert", "prop_assert", "_assert"],
    is_assertion_wording,
    is_test_wording,
    subtest_calls: &["Run", "subTest", "test"],
    mentions_cases,
    failure_conditions: &["marks=", "xfail(sys."],
    unconditional_skips: &[".skip(", ".skip.", "mark.skip ", ".todo(", "xit(", "xdescribe(", "#[ignore"],
    hooks: &["autouse", "setup", "teardown", "testmain", "init(", "pytestmark", "__test__", "pytest_"],
    skip_words: &["skip", "xfail", "#[ignore", ".only", "todo", "expectedfailure", "__test__"],
    assertion_words: &["assert", "expect(", "raises", "t.error", "t.fatal"],
    test_words: &["def test", "func test", "#[test", "test(", "it("],
};

pub(super) fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

pub fn ends_with_any(text: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| text.ends_with(ending))
}

pub fn contains_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| text.contains(word))
}

/// Whether the code that handles an error may pass that on, check it, or keep it for a later check.
pub fn may_report_a_failure(handler: &str) -> bool {
    let words = ["raise", "throw", "assert", "expect", "fail", "done", "reject", "append", "push", "add", "="];
    contains_any(&handler.to_lowercase(), &words)
}

/// Whether a name in a test suggests that it waits, races or draws lots.
pub fn suggests_chance(name: &str) -> bool {
    let name = name.to_lowercase();
    contains_any(&name, &["sleep", "delay", "timeout", "elapsed", "thread", "spawn", "concurrent", "random", "shuffle"])
        || ["now", "time", "rand", "randint", "rng", "waitgroup"].contains(&name.as_str())
}

/// How often the words occur in `text`, all told.
pub fn occurrences(text: &str, words: &[&str]) -> usize {
    words.iter().map(|word| text.matches(word).count()).sum()
}

fn is_assertion_wording(name: &str) -> bool {
    starts_with_any(name, &["assert", "expect", "toBe", "toEqual", "self", "ok", "equal"])
        && !name.starts_with("expected")
}

/// A project may well have an `ok` or an `equal` of its own, so most of these words count only as members.
fn is_test_wording(before: &str, name: &str) -> bool {
    const MEMBERS: &[&str] = &["ok", "equal", "Equal", "strictEqual", "deepEqual", "deepStrictEqual", "T", "Run"];
    const NAMES: &[&str] = &["assert", "assert_eq", "assert_ne", "expect", "test", "it", "self", "t", "testing"];
    if before != "." {
        return NAMES.contains(&name);
    }
    let is_unittest = name.strip_prefix("assert").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    is_unittest
        || starts_with_any(name, &["toBe", "toEqual", "toStrictEqual", "Errorf", "Fatal"])
        || MEMBERS.contains(&name)
}

/// How many arguments of an assertion come before its message. A call that only fails the test has none.
pub(super) fn operands_of(verb: &str) -> usize {
    const UNARY: &[&str] = &["", "expect", "ok", "true", "false", "nil", "notnil", "noerror", "isnone", "isnotnone"];
    if ["Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow", "fail", "panic"].contains(&verb) {
        return 0;
    }
    if UNARY.contains(&verb.trim_start_matches("assert").to_lowercase().as_str()) { 1 } else { 2 }
}

/// Whether an assertion or a matcher of this name holds when its two values are equal.
pub(super) fn is_check_of_equality(verb: &str) -> bool {
    let verb = verb.to_lowercase();
    !verb.contains("not")
        && (ends_with_any(&verb, &["equal", "equals", "_eq"]) || ["assertis", "tobe"].contains(&verb.as_str()))
}

/// Whether a function's name says that it checks something.
pub(super) fn is_name_of_a_check(name: &str) -> bool {
    let name = name.trim_start_matches('_').to_lowercase();
    starts_with_any(&name, &["assert", "check", "verify", "expect", "ensure"])
        && !name.starts_with("checkout")
        && !["assert", "expect", "assert_eq", "assert_ne", "assertequals"].contains(&name.as_str())
}

fn mentions_cases(test: &str) -> bool {
    let attributes = test.split("fn ").next().unwrap_or_default();
    contains_any(attributes, &["rstest", "case", "matrix", "parameterized"])
}
