//! Source code that a tool generates and git ignores, in a project of any language.

use super::workspace::Sources;
use crate::basics::path::RepoPath;
use crate::lang::vocabulary::contains_any;

const IGNORED_MARKS: &[&str] = &["generated", "_pb2", "_pb.", ".pb.", ".gen.", "_gen.", "/gen/"];
const MAKE_TARGETS: &[&str] = &["generate", "codegen", "gen", "proto", "protos", "protobuf"];

/// Whether code is usually generated from such a file.
pub fn is_schema(path: &RepoPath) -> bool {
    matches!(path.extension(), Some("proto" | "prisma" | "graphql" | "gql" | "thrift" | "fbs"))
}

/// Whether a folder's `.gitignore` has a rule for generated code.
pub fn is_ignored_in(sources: Sources, dir: &RepoPath) -> bool {
    let text = sources.text(&dir.join(".gitignore"));
    let mut rules = text.lines().map(str::trim).filter(|line| !line.starts_with(['#', '!']));
    rules.any(|rule| contains_any(&format!("/{rule}/"), IGNORED_MARKS))
}

/// The command that generates the ignored code of a folder, if it has both.
pub fn command(sources: Sources, dir: &RepoPath) -> Option<String> {
    if !dir.and_folders().any(|folder| is_ignored_in(sources, &folder)) {
        return None;
    }
    let makefile = sources.text(&dir.join("Makefile"));
    let has_target = |target: &&&str| makefile.lines().any(|line| line.starts_with(&format!("{target}:")));
    if let Some(target) = MAKE_TARGETS.iter().find(has_target) {
        return Some(format!("make {target}"));
    }
    if sources.has(&dir.join("buf.gen.yaml")) {
        return Some("buf generate".to_owned());
    }
    if sources.has(&dir.join("go.mod")) {
        return Some("go generate ./...".to_owned());
    }
    None
}
