//! Finds the assertions that compare some code with the very same code, as `assert total == total` does.

use super::AssertionReader;
use crate::lang::vocabulary::is_check_of_equality;
use std::ops::Range;
use tree_sitter::Node;

/// That two calls give different results is a real check, as of random ids. So only these count.
const HOLD_IF_EQUAL: &[&str] = &["==", "===", "is", "<=", ">="];
const HOLD_IF_UNEQUAL: &[&str] = &["!=", "!=="];
/// With one of these as its name or among its matchers, an assertion wants its comparison to fail.
const NEGATIONS: &[&str] = &["not", "false", "toBeFalsy", "assertFalse", "False"];

impl AssertionReader<'_> {
    /// `at` is the place of the assertion's first token.
    pub(super) fn is_reflexive(&self, at: usize, statement: Node) -> bool {
        if let Some(guard) = self.guard_of_failure(at, statement) {
            return self.is_guard_reflexive(&guard);
        }
        let (verb, arguments) = self.verb_and_arguments(at, statement);
        if is_check_of_equality(verb) {
            return self.are_first_two_alike(&arguments);
        }
        let Some(subject) = arguments.first() else { return false };
        let mut rest = self.places_of(&(subject.end..statement.end_byte()));
        if NEGATIONS.contains(&verb) || rest.clone().any(|at| NEGATIONS.contains(&self.text_at(at))) {
            return false;
        }
        if self.has_like_sides(subject, HOLD_IF_EQUAL) {
            return true;
        }
        let matcher = rest.find(|at| is_check_of_equality(self.text_at(*at)));
        let expected = matcher.map(|at| self.arguments(at + 1)).unwrap_or_default();
        expected.first().is_some_and(|expected| self.are_alike(subject, expected))
    }

    /// Go's `if` may run a statement before its condition, which may be a call such as `reflect.DeepEqual`.
    fn is_guard_reflexive(&self, guard: &Range<usize>) -> bool {
        let after_keyword = self.places_of(guard).start + 1;
        let Some(condition) = self.split_at(&[";"], after_keyword, guard.end).pop() else { return false };
        let mut tokens = self.places_of(&condition);
        if self.text_at(tokens.start) != "!" {
            return self.has_like_sides(&condition, HOLD_IF_UNEQUAL);
        }
        let call = tokens.find(|at| is_check_of_equality(self.text_at(*at)));
        call.is_some_and(|at| self.are_first_two_alike(&self.arguments(at + 1)))
    }

    fn has_like_sides(&self, comparison: &Range<usize>, operators: &[&str]) -> bool {
        let sides = self.split_at(operators, self.places_of(comparison).start, comparison.end);
        sides.len() == 2 && self.are_first_two_alike(&sides)
    }

    fn are_first_two_alike(&self, parts: &[Range<usize>]) -> bool {
        matches!(parts, [first, second, ..] if self.are_alike(first, second))
    }

    fn are_alike(&self, one: &Range<usize>, other: &Range<usize>) -> bool {
        let texts = |bytes: &Range<usize>| self.places_of(bytes).map(|at| self.text_at(at));
        texts(one).eq(texts(other))
    }
}
