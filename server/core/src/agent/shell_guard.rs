//! Objections to a shell command, before it is run.
//!
//! Shell is not parsed. Only a command that plainly runs one of a person's acts is denied, and that act refuses an
//! agent by itself too.

use super::facts::Facts;
use crate::authored::config::Approvals;

const PERSONS_ACTS: &[&str] =
    &["approve", "reject", "allow", "disown", "accept", "attest", "revert", "drop", "reconcile"];
/// Words that can stand before the program that a command runs.
const PREFIXES: &[&str] = &["env", "command", "exec", "sudo", "time", "timeout", "nohup", "then", "do", "!", "{"];
const HARMLESS_FLAGS: &[&str] = &["--help", "-h", "--dry-run"];

pub(super) fn objection(facts: &impl Facts, script: &str) -> Option<String> {
    let act = persons_act_in_script(script)?;
    if facts.policy().unwrap_or_default() != Approvals::Person {
        return None;
    }
    Some(format!(
        "`ambit {act}` needs a person, so an agent can't run it. \
         Ask the user to run it in their own terminal or editor."
    ))
}

fn persons_act_in_script(script: &str) -> Option<&'static str> {
    let before_here_document = script.split("<<").next().unwrap_or_default();
    let words = shlex::split(&before_here_document.replace(['\n', ';', '|', '&', '(', ')'], " ; "))?;
    words.split(|word| word == ";").find_map(persons_act_in_command)
}

fn persons_act_in_command(words: &[String]) -> Option<&'static str> {
    let start = words.iter().position(|word| !is_prefix(word))?;
    let (program, arguments) = words[start..].split_first()?;
    if program.rsplit('/').next() != Some("ambit") {
        return None;
    }
    if arguments.iter().any(|argument| HARMLESS_FLAGS.contains(&argument.as_str())) {
        return None;
    }
    let subcommand = arguments.iter().find(|argument| !argument.starts_with('-'))?;
    PERSONS_ACTS.iter().copied().find(|act| act == subcommand)
}

/// Whether a word sets a variable, is a number such as a time limit, or runs the words after it.
fn is_prefix(word: &str) -> bool {
    word.contains('=') || word.starts_with(|first: char| first.is_ascii_digit()) || PREFIXES.contains(&word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_plainly_runs_a_persons_act_is_found() {
        let cases = [
            ("ambit approve", Some("approve")),
            ("cd x && A=1 ./bin/ambit --json allow 'a b'", Some("allow")),
            ("true\nambit attest AC1 --note x", Some("attest")),
            ("yes|env ambit drop", Some("drop")),
            ("timeout 5 ambit revert a", Some("revert")),
            ("ambit close", None),
            ("echo 'x; ambit approve'", None),
            ("git commit -m \"ambit allow\"", None),
            ("ambit allow --help", None),
            ("cat > a <<E\nambit approve\nE", None),
            ("rm -r src", None),
            ("echo '", None),
        ];
        for (script, act) in cases {
            assert_eq!(persons_act_in_script(script), act, "{script}");
        }
    }
}
