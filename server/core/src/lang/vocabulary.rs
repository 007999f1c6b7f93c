//! The words in which tests are written. Frameworks borrow them from each other, so languages may share a vocabulary.

pub struct Vocabulary {
    /// A call whose name starts with one of these is an assertion.
    pub assertion_prefixes: &'static [&'static str],
    /// Whether a name in an assertion belongs to the framework, and so says nothing of the project.
    pub is_assertion_wording: fn(&str) -> bool,
    /// Whether a name anywhere in a test belongs to the framework.
    pub is_test_wording: fn(&str) -> bool,
    /// Whether the text of a test suggests that a runner reports several cases of it.
    pub mentions_cases: fn(&str) -> bool,
    /// These marks limit an expected failure to some cases or platforms.
    pub failure_conditions: &'static [&'static str],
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
    mentions_cases,
    failure_conditions: &["marks=", "xfail(sys."],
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

/// How often the words occur in `text`, all told.
pub fn occurrences(text: &str, words: &[&str]) -> usize {
    words.iter().map(|word| text.matches(word).count()).sum()
}

fn is_assertion_wording(name: &str) -> bool {
    starts_with_any(name, &["assert", "expect", "toBe", "toEqual", "self", "ok", "equal"])
        && !name.starts_with("expected")
}

fn is_test_wording(name: &str) -> bool {
    starts_with_any(name, &["assert", "toBe", "toEqual"])
        || ["expect", "test", "it", "self", "ok", "equal", "t", "testing", "T"].contains(&name)
}

fn mentions_cases(test: &str) -> bool {
    let attributes = test.split("fn ").next().unwrap_or_default();
    contains_any(attributes, &["rstest", "case", "matrix", "parameterized"])
}
