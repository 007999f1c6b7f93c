//! Answers an agent's hook. Before an edit it starts no process unless the answer needs git.

use super::Session;
use crate::disk;
use crate::error::{Error, Result};
use crate::git::Repo;
use crate::store;
use crate::store::Store;
use crate::tree::{WorkTree, may_be_left_out};
use crate::use_case::query::base_text;
use crate::use_case::setup::has_hooks;
use ambit_core::agent::{self, Edit, Memory, Moment, Objection, Reply};
use ambit_core::basics::change::Change;
use ambit_core::basics::files::Files;
use ambit_core::basics::path::RepoPath;
use ambit_core::lang::manifest::is_lock_file;
use ambit_core::lang::syntax::Source;
use ambit_core::problem::Problem;
use ambit_core::project::Project;
use ambit_core::runtime::Runtime;
use ambit_core::status::next_step::how_to_begin;
use ambit_core::stored::actor::Via;
use ambit_core::survey::scope::{Reach, Scope, ScopeVerdict, Sides};
use std::path::{Path, PathBuf};

pub struct Call {
    pub runtime: Runtime,
    pub session: String,
    /// The agent's working folder.
    pub folder: PathBuf,
    pub moment: Moment<PathBuf>,
}

/// It never fails. A fault denies an edit, and at any other moment is told once.
pub fn hook(call: &Call) -> Reply {
    let repo = governing(&call.folder);
    if let Some((repo, name)) = repo.as_ref().zip(call.moment.name()) {
        store::note_call(repo, &format!("{}.{name}", call.runtime.name()));
    }
    let Moment::BeforeEdit(edits) = &call.moment else {
        let Some(session) = repo.map(|repo| Session::quiet(Store::new(repo), Via::Script)) else {
            return Reply::Nothing;
        };
        return answer_moment(&session, call)
            .unwrap_or_else(|error| tell_of_fault(session.repo(), call, &error.problems()));
    };
    if edits.is_empty() && repo.is_some() {
        return Reply::Deny(
        "Ambit: it can't tell which file this call would change, so it does not allow it. Make the call again in a plainer form, or with another tool.".into(),
    );
    }
    let mut reasons = vec![];
    for (path, edit) in edits {
        let file = disk::real_path(&call.folder.join(path));
        let Some((path, repo)) = governing(&file).and_then(|repo| Some((repo.relative(&file)?, repo))) else {
            continue;
        };
        let reason = edit_objection(&Session::quiet(Store::new(repo), Via::Script), call, &path, edit);
        reasons.extend(
            reason
                .unwrap_or_else(|error| Some(agent::unreadable_state(&error.problems())))
                .filter(|it| !reasons.contains(it)),
        );
    }
    if reasons.is_empty() { Reply::Nothing } else { Reply::Deny(format!("Ambit: {}", reasons.join("\n"))) }
}

fn governing(path: &Path) -> Option<Repo> {
    Repo::governing(path).ok().filter(store::is_set_up)
}

fn answer_moment(session: &Session, call: &Call) -> Result<Reply> {
    let repo = session.repo();
    match &call.moment {
        Moment::BeforeShell(command) => {
            let policy = || {
                session
                    .store
                    .load()
                    .and_then(|project| session.context(&project))
                    .map(|it| it.policy)
                    .unwrap_or_default()
            };
            return Ok(agent::shell_objection(command, policy).map_or(Reply::Nothing, Reply::Deny));
        }
        Moment::Compaction(summary) => {
            return store::remember(repo, &call.session, |memory| memory.compacted(summary.as_deref()))
                .map(|()| Reply::Nothing);
        }
        Moment::Said(words) => {
            return store::remember(repo, &call.session, |memory| memory.is_asking = agent::asks_a_question(words))
                .map(|()| Reply::Nothing);
        }
        _ => {}
    }
    let (project, mut tree) = WorkTree::load_and_scan(&session.store)?;
    let survey = tree.survey(&project)?;
    let brief = || match project.focus() {
        Some(focus) => agent::brief(&project, repo, focus.id, &survey),
        None => format!(
            "This repository uses Ambit, and no task is in focus, so no code may be edited yet. {}",
            how_to_begin(&project)
        ),
    };
    store::remember(repo, &call.session, |memory| match &call.moment {
        Moment::Stop(words) => {
            memory.is_asking = words.as_deref().map_or(memory.is_asking, agent::asks_a_question);
            memory.stop(&project, &survey).map_or(Reply::Nothing, Reply::GoOn)
        }
        Moment::AfterTool if !memory.needs_brief => memory.news(&project, &survey).map_or(Reply::Nothing, Reply::Tell),
        _ => {
            memory.begin(&project, &survey);
            Reply::Tell(brief())
        }
    })
}

/// If what was told can't be kept, a stop is let through, or it would be held for ever.
fn tell_of_fault(repo: &Repo, call: &Call, problems: &[Problem]) -> Reply {
    let said = store::remember(repo, &call.session, |memory| memory.fault(problems));
    let said = match (&call.moment, said) {
        (Moment::Stop(_), Ok(said)) => return said.map_or(Reply::Nothing, Reply::GoOn),
        (Moment::Start | Moment::AfterTool, Ok(said)) => said,
        (Moment::Start | Moment::AfterTool, Err(_)) => Memory::default().fault(problems),
        _ => None,
    };
    said.map_or(Reply::Nothing, Reply::Tell)
}

fn edit_objection(session: &Session, call: &Call, path: &RepoPath, edit: &Edit) -> Result<Option<String>> {
    let repo = session.repo();
    let project = if path.is_ambit_file() { session.store.load()? } else { store::load_focus(&session.store)? };
    if project.approved_config().is_none() && project.config_file.config.is_none() {
        return Err(Error::Refused(project.config_file.problems.clone()));
    }
    let now = || repo.text(path).unwrap_or_default();
    let holds_hooks =
        Runtime::ALL.into_iter().any(|runtime| runtime.is_set_by(path) && has_hooks(session.repo(), runtime));
    let reason = match agent::objection(&project, path, || edit.result(&now()), holds_hooks) {
        None => return Ok(None),
        Some(Objection::Firm(reason)) => return Ok(Some(reason)),
        Some(Objection::IfItCounts(reason)) if is_plain_stray(session.repo(), call, &project, path) => {
            return Ok(Some(reason));
        }
        Some(Objection::IfItCounts(reason)) => Some(reason),
        Some(Objection::IfItStrays) => None,
    };
    let may_be_companion =
        project.focus().is_some_and(|focus| is_lock_file(path) || !focus.config.companions.is_empty());
    let mut tree = if may_be_companion {
        WorkTree::scan(repo, &project)?
    } else {
        WorkTree::open(repo, &project, project.baseline())?
    };
    if tree.is_suspended()
        || !tree.counts(path)?
        || (may_be_companion && tree.survey(&project)?.scope.reach(path) == Reach::Whole)
    {
        return Ok(None);
    }
    let Some(focus) = project.focus() else { return Ok(reason) };
    let (now, base) = (now(), base_text(session, path.as_str())?.1);
    let result = edit.result(&now);
    if agent::is_nearer_to_base(&base, &now, result.as_deref()) {
        return Ok(None);
    }
    let Some(result) = result.filter(|_| reason.is_none()) else { return Ok(reason) };
    let sides = Sides { before: &Source::new(path, now), after: &Source::new(path, result), is_being_typed: false };
    Ok(
        match Scope::new(&focus.contract.files, focus.config).judge(
            path,
            &Change { before: None, after: None },
            Some(&sides),
        ) {
            ScopeVerdict::Inside => None,
            ScopeVerdict::Outside(spots) => {
                Some(agent::stray_objection(focus, path, spots.iter().find_map(|spot| spot.symbol.as_deref())))
            }
        },
    )
}

/// Whether nothing that git knows could excuse an edit to a path outside the scope.
fn is_plain_stray(repo: &Repo, call: &Call, project: &Project, path: &RepoPath) -> bool {
    project.focus().is_some_and(|focus| {
        let baseline = &focus.work.baseline;
        repo.plain_branch().is_some_and(|branch| baseline.is_own_branch(&branch))
            && !is_lock_file(path)
            && focus.config.companions.is_empty()
            && !may_be_left_out(repo, baseline, path)
            && !store::recall(repo, &call.session).knows_stray(path)
    })
}
