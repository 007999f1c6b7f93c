//! The names that people give to the parts of a task: as a key, a heading or a label.

use super::inline::{is_among, name_in};

const FILES: &str = "scope, in scope, touches, also touches, may change, may modify, may edit, allowed changes, \
    allowedfiles, dateien, archivos, ficheros, fichiers, arquivos, файлы, 文件, 可修改的文件, 修改文件, 涉及文件, \
    ファイル, 対象ファイル, 変更ファイル, 파일";
/// A name made of "files" or "paths" and these words is about what may change. "Related files" is not.
const WORDS_ABOUT_FILES: &str = "affected, allowed, and, are, be, can, change, changed, create, created, edit, \
    editable, edited, in, involved, is, it, may, modifiable, modified, modify, new, of, or, scope, target, task, \
    that, the, this, to, touch, touched, update, which, will, writable, you";
const DEPENDENCIES: &str = "blocked by, blockedby, blockers, depends, depends on, dependson, depends upon, \
    dependencies, dependency, task dependencies, deps, requires, prerequisites, prerequisite tasks, waits for, \
    what it depends on, abhängigkeiten, hängt ab von, dependencias, depende de, dépendances, dépend de, \
    dependências, зависимости, 依赖, 依存, 依存関係, 의존성";
const CRITERIA: &str = "acceptance, acceptancecriteria, criteria, ac, acs, success criteria, exit criteria, \
    completion criteria, done criteria, definition of done, dod, done when, done means, akzeptanzkriterien, \
    abnahmekriterien, criterios de aceptación, criterios de aceptacion, critères d acceptation, \
    critérios de aceitação, critérios de aceite, criteri di accettazione, критерии приемки, критерии приёмки, \
    验收标准, 验收条件, 受け入れ条件, 受け入れ基準, 完了条件, 인수 조건";
const WORDS_AFTER_ACCEPTANCE: &str = "criteria, criterion, tests, checks, checklist, scenarios, conditions";
const WORDS_FOR_MORE: &str = "more, additional, further, other, extra";
const CHECKS: &str = "verification, verify, verification commands, verification steps, validation, proof, proofs, \
    tests, test, test plan, testing, test commands, how to test, how to verify, checks";
const EXCLUSIONS: &str = "out of scope, not in scope, outside the scope, non goals, non goal, nongoals, \
    not included, not required, excluded, exclusions, future work, won t do, nicht im umfang, fuera de alcance, \
    hors périmètre, fora do escopo, 范围外, 対象外";
const NOTES: &str = "note, notes, implementation notes, technical notes, hints, references, context";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Topic {
    Files,
    Dependencies,
    Criteria,
    /// Tests and commands that are listed apart from the criteria.
    Checks,
    /// What the task is not to do.
    Exclusions,
    Notes,
}

impl Topic {
    pub fn of(label: &str) -> Option<Self> {
        let name = name_in(label);
        let words: Vec<&str> = name.split(' ').collect();
        if is_about_files(&words) {
            return Some(Self::Files);
        }
        if is_about_acceptance(&words) {
            return Some(Self::Criteria);
        }
        let names = [
            (FILES, Self::Files),
            (DEPENDENCIES, Self::Dependencies),
            (CRITERIA, Self::Criteria),
            (CHECKS, Self::Checks),
            (EXCLUSIONS, Self::Exclusions),
            (NOTES, Self::Notes),
        ];
        names.into_iter().find(|(names, _)| is_among(&name, names)).map(|(_, topic)| topic)
    }
}

fn is_about_files(words: &[&str]) -> bool {
    let means_files = |word: &&str| matches!(*word, "files" | "paths");
    words.iter().any(means_files) && words.iter().all(|word| means_files(word) || is_among(word, WORDS_ABOUT_FILES))
}

fn is_about_acceptance(words: &[&str]) -> bool {
    match words {
        ["acceptance", second] | ["acceptance", second, "and" | "for" | "with" | "proof" | "proofs", ..] => {
            is_among(second, WORDS_AFTER_ACCEPTANCE)
        }
        ["acceptance", "criteria", third] => is_among(third, CHECKS) || *third == "checklist",
        [first, "acceptance", "criteria"] => is_among(first, WORDS_FOR_MORE) || first.ends_with("functional"),
        _ => false,
    }
}
