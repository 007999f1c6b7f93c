//! The words with which people announce a proof.

use crate::authored::task_file::inline::{is_among, name_in};

const TEST: &str = "test, tests, tested, prueba, pruebas, teste, тест, тесты, 测试, テスト, 테스트";
const COMMAND: &str = "run, command, commands, cmd, shell, befehl, comando, commande, команда, 命令, コマンド";
const ANY_PROOF: &str = "proof, proofs, proved, proven, prove, verify, verified, verification, check, checks, checked, \
    validate, validated, validation, evidence, covered, confirm, assert, nachweis, prüfung, verificación, \
    vérification, preuve, verificação, проверка, 验证, 検証";
const BY_HAND: &str = "manual, manually, human, visual, qa";
/// These may go with any of the words above, as in "also verified by" or "unit test".
const COMPANIONS: &str = "additional, also, and, automated, by, case, e2e, extra, file, how, in, integration, it, \
    method, name, new, or, regression, running, second, smoke, then, to, unit, using, via, with";
const NO_PROOF: &str = "and, but, context, e g, example, examples, given, input, note, notes, output, see, then, \
    usage, when, why";
const KINDS_OF_CHECK: &str = "audit, bench, benchmark, build, ci, coverage, e2e, ensure, format, gate, integration, \
    lint, linter, perf, performance, regression, script, security, smoke, type check, typecheck, types, unit";
const OUTPUT: &str = "expect, expects, expected, expected output, expected result";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Label {
    Test,
    Keeps,
    Command,
    /// It says that a proof follows, and not of which kind.
    AnyProof,
    ByHand,
}

impl Label {
    pub fn of(label: &str) -> Option<Self> {
        let name = name_in(label);
        if name == "keeps" {
            return Some(Self::Keeps);
        }
        let kinds =
            [(BY_HAND, Self::ByHand), (COMMAND, Self::Command), (TEST, Self::Test), (ANY_PROOF, Self::AnyProof)];
        let words: Vec<&str> = name.split(' ').filter(|word| !is_among(word, COMPANIONS)).collect();
        if !words.iter().all(|word| kinds.iter().any(|(names, _)| is_among(word, names))) {
            return None;
        }
        let (_, kind) = kinds.into_iter().find(|(names, _)| words.iter().any(|word| is_among(word, names)))?;
        // "Test or command" says no more than "proof" does.
        let has_both = kind == Self::Command && words.iter().any(|word| is_among(word, TEST));
        Some(if has_both { Self::AnyProof } else { kind })
    }
}

/// Whether a command under this label is only shown, as an example is.
pub fn rules_out_a_proof(label: &str) -> bool {
    is_among(&name_in(label), NO_PROOF)
}

/// Whether a command under this label is likely to be a check, though the label does not say "proof".
pub fn names_a_kind_of_check(label: &str) -> bool {
    is_among(&name_in(label), KINDS_OF_CHECK)
}

/// Whether this label announces what a command is to print.
pub fn announces_output(label: &str) -> bool {
    is_among(&name_in(label), OUTPUT)
}
