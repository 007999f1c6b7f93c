//! Files that Ambit would read if their names were spelt as usual.

use crate::basics::path::RepoPath;
use crate::problem::{Code, Problem};

/// Says how to rename a task file or a config that Ambit overlooks, such as `fix.MD` or `config.yaml`.
pub fn misnamed(path: &RepoPath) -> Option<Problem> {
    let usual = usual_name(path)?;
    if usual == path.name() {
        return None;
    }
    let problem = Problem::new(Code::InvalidFile, "Ambit does not read a file of this name.");
    Some(problem.at(path, 1).hint(format!("Rename it to {usual}.")))
}

fn usual_name(path: &RepoPath) -> Option<String> {
    let lower_case = path.name().to_lowercase();
    if matches!(lower_case.as_str(), "config.yml" | "config.yaml" | "config.yml.txt") {
        return Some("config.yml".to_owned());
    }
    let lower_case_stem = [".md", ".markdown", ".md.txt"].iter().find_map(|ending| lower_case.strip_suffix(ending))?;
    if path.parent()?.name() != "tasks" {
        return None;
    }
    let stem = path.name().get(..lower_case_stem.len())?;
    Some(format!("{stem}.md"))
}
