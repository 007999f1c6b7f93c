//! The requirements that a Markdown file states, and how a task names one.

use super::Project;
use crate::authored::document::Requirement;
use crate::basics::id::TaskId;
use crate::basics::path::RepoPath;
use std::collections::BTreeMap;

impl Project {
    /// The file that an entry of a task's `requirements` is in, and its id there:
    /// `docs/spec.md#FR-001`, or in a feature, a bare id of that feature's spec.
    pub fn locate<'a>(&self, task: &TaskId, written: &'a str) -> Option<(RepoPath, &'a str)> {
        match written.rsplit_once('#') {
            Some((file, id)) => Some((RepoPath::parse(file).ok()?, id.trim())),
            None => Some((self.spec_of(&task.feature()?), written)),
        }
    }

    pub fn requirement(&self, task: &TaskId, written: &str) -> Option<(&RepoPath, &Requirement)> {
        let (path, id) = self.locate(task, written)?;
        let (path, document) = self.documents.get_key_value(&path)?;
        Some((path, document.requirement(id)?))
    }

    /// For each requirement of a file, by its id in capitals, the tasks that name it and are not dropped.
    pub fn tasks_by_requirement(&self, path: &RepoPath) -> BTreeMap<String, Vec<&TaskId>> {
        let mut tasks: BTreeMap<String, Vec<&TaskId>> = BTreeMap::new();
        for task in self.ids() {
            let written = self.task_file(task).map(|file| &file.contract).or_else(|| self.contract(task));
            for (_, id) in written
                .iter()
                .flat_map(|it| &it.requirements)
                .filter_map(|it| self.locate(task, it))
                .filter(|(file, _)| file == path)
            {
                if self.state(task) != super::State::Dropped {
                    tasks.entry(id.to_uppercase()).or_default().push(task);
                }
            }
        }
        tasks
    }
}

#[cfg(test)]
mod tests {
    use crate::authored::document::Document;

    #[test]
    fn each_way_to_write_one_reads_the_same() {
        for written in [
            "- **FR-001**: Limit the\n  UTF-8 rate",
            "- [x] **FR-001:** Limit the\nUTF-8 <!-- why? -->rate",
            "- ✅ <a id=\"x\"></a>**FR\u{2011}001**: Limit the UTF-8 rate",
            "**FR-001**: Limit the\nUTF-8 rate",
            "-\u{a0}FR-001:\u{a0}Limit the UTF-8 rate",
            "• FR-001: Limit the UTF-8 rate",
            "- FR-001 Limit\n\n  the UTF-8 rate",
            "### FR-001 — Limit\n\nthe UTF-8 rate",
            "| Id | Text |\n|-|-|\n| FR-001 | Limit the UTF-8 rate |",
            "1. `FR-001`. Limit the UTF-8 rate",
            "> - FR-001: Limit the\n>   UTF-8 rate",
            "- [FR-001 Limits](#fr-001)\n\n### FR-001: Limit the UTF-8 rate",
        ] {
            let rest = "### FR-2.1: Other\n```\n- FR-003: no\n```\n- SHA-256 is used\n<!--\n- FR-004: no\n-->\n";
            let found = Document::parse(&format!("---\nx: 1\n---\n# Spec\n{written}\n\n{rest}")).requirements;
            assert_eq!(found.iter().map(|it| &it.id).collect::<Vec<_>>(), ["FR-001", "FR-2.1"], "{written}");
            assert_eq!(found[0].text, "Limit the UTF-8 rate", "{written}");
        }
    }

    #[test]
    fn a_heading_holds_all_that_is_under_it() {
        let found = Document::parse("# Spec\n## FR-1 Limit\n### Details\nFive a minute.\n## Other\nNo.\n").requirements;
        assert_eq!(
            (found[0].text.as_str(), found[0].lines.first, found[0].lines.last),
            ("Limit ### Details Five a minute.", 2, 4)
        );
    }

    #[test]
    fn the_list_of_requirements_has_the_statement() {
        let text = "# Spec\n## Scenarios\n- FR-1: Given\n## Requirements\n- FR-1: Limit\n- FR-2: A\n- FR-2: B\n";
        let found = Document::parse(text).requirements;
        assert_eq!(
            found.iter().map(|it| (it.text.as_str(), it.twin)).collect::<Vec<_>>(),
            [("Limit", None), ("A", Some(7))]
        );
    }
}
