//! Tells a shell command from other words, and a command that checks from one that only does something.

use crate::authored::task_file::inline::{has_any_word, is_among};

/// These programs are run for their verdict, whatever their arguments.
const CHECKERS: &str = "actionlint, ava, bandit, bats, behave, clippy, cmp, ctest, cucumber, diff, eslint, flake8, \
    golangci-lint, grep, hadolint, jest, markdownlint, mocha, mypy, nox, phpstan, phpunit, pre-commit, pylint, \
    pyright, pytest, rg, rspec, rubocop, shellcheck, staticcheck, stylelint, test, tox, tsc, vitest, yamllint";
const OTHER_PROGRAMS: &str = "!, [, bash, bazel, biome, black, bun, bundle, cargo, cat, cd, cmake, composer, coverage, \
    curl, cypress, dart, deno, docker, dotnet, echo, env, exit, false, find, flutter, git, go, gofmt, gradle, gradlew, \
    hatch, helm, isort, java, jq, just, kubectl, ls, make, mix, mkdocs, mvn, mvnw, node, npm, npx, pdm, php, pipenv, \
    playwright, pnpm, poetry, prettier, python, python3, rails, rake, ruby, ruff, sbt, sh, swift, terraform, timeout, \
    true, uv, uvx, yarn";
/// A sentence may start with these too.
const ENGLISH_WORDS: &str =
    "black, bundle, coverage, diff, exit, false, find, go, just, make, mix, node, test, timeout, true";
const CHECKING_WORDS: &str = "audit, bench, build, check, e2e, lint, nextest, spec, test, tests, typecheck, unittest, \
    validate, verify, vet";
/// A command line has none of these, unless it is in quotes.
const WORDS_OF_A_SENTENCE: &str = "a, an, and, are, exits, fails, in, is, must, passes, should, succeeds, that, the";

/// Whether this, which its writer set apart as code, is a command.
pub fn is_command(code: &str) -> bool {
    let Some(first) = code.split_whitespace().find(|word| !is_assignment(word)) else { return false };
    if first.contains("::") {
        return false;
    }
    let name = first.rsplit('/').next().unwrap_or_default();
    let has_arguments = !code.trim_end().ends_with(first);
    let is_known = is_among(name, CHECKERS) || is_among(name, OTHER_PROGRAMS);
    let is_script =
        name.ends_with(".sh") || ((first.starts_with("./") || first.starts_with("bin/")) && !name.contains('.'));
    is_script || (is_known && (has_arguments || name == first)) || has_shape_of_command(code)
}

/// No list has every program, so a command is also known by an option, or by a word such as "lint" at its start.
fn has_shape_of_command(code: &str) -> bool {
    let words: Vec<&str> = code.split(['"', '\'']).next().unwrap_or_default().split_whitespace().collect();
    let [program, arguments @ ..] = &words[..] else { return false };
    let is_a_name = program.starts_with(|c: char| c.is_ascii_alphabetic())
        && program.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let is_option =
        |word: &&str| word.starts_with('-') && word.trim_start_matches('-').starts_with(char::is_alphabetic);
    let starts_as_a_check = program.starts_with(char::is_lowercase)
        && arguments.first().is_some_and(|first| is_among(first, CHECKING_WORDS) || program.ends_with("lint"));
    let is_sentence = words.iter().any(|word| is_among(word, WORDS_OF_A_SENTENCE) || word.contains("::"));
    is_a_name && !is_sentence && (arguments.iter().take(3).any(is_option) || starts_as_a_check)
}

/// Whether this, which has no backticks round it, is a command and no sentence.
pub fn is_bare_command(text: &str) -> bool {
    let words: Vec<&str> = text.split(['"', '\'']).next().unwrap_or_default().split_whitespace().collect();
    let is_sentence = words.iter().any(|word| is_among(word.trim_end_matches('.'), WORDS_OF_A_SENTENCE));
    if is_sentence || !is_command(text) {
        return false;
    }
    let [first, arguments @ ..] = &words[..] else { return false };
    let is_technical = |word: &&str| word.contains(['-', '/', '=']) || is_among(word, CHECKING_WORDS);
    !is_among(first, ENGLISH_WORDS) || arguments.len() < 2 || arguments.iter().any(is_technical)
}

/// Whether this is a command whose exit code is its whole point, such as a run of tests or of a linter.
pub fn is_checking_command(code: &str) -> bool {
    let is_checker = |word| is_among(word, CHECKERS);
    let installs = code.split_whitespace().any(|word| matches!(word, "install" | "add" | "i"));
    let is_a_linter = code.split(' ').next().is_some_and(|program| program.ends_with("lint"));
    let checks = is_a_linter || code.split_whitespace().any(is_checker) || has_any_word(code, CHECKING_WORDS);
    is_command(code) && checks && !installs && code != "test"
}

/// The commands of a code block as one, which fails when any of them does. Prompts and comments are left out.
pub fn joined_commands<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut joined = String::new();
    let mut joint = "";
    for line in lines.filter(|line| !line.starts_with('#')) {
        let line = line.strip_prefix("$ ").unwrap_or(line);
        let command = if line.contains(['"', '\'']) { line } else { line.split(" #").next().unwrap_or_default() };
        joined += joint;
        joined += command.trim_end_matches('\\').trim_end();
        joint = if command.ends_with(['\\', '|']) || command.ends_with("&&") { " " } else { " && " };
    }
    joined
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| name.chars().all(|c| c.is_ascii_uppercase() || c == '_'))
}
