//! Code lenses and code actions.

use super::workspace::{Workspace, shown_lines};
use crate::editor::{Editor, convert};
use ambit_core::basics::id::TaskId;
use ambit_core::basics::list_path::is_task_list;
use ambit_core::basics::path::RepoPath;
use ambit_core::basics::text::Lines;
use ambit_core::problem::Problem;
use ambit_core::problem::action::Action;
use ambit_core::view::feature_lens::document_lenses;
use ambit_core::view::lens::{
    Lens, finding_lenses, item_lenses, other_rulings, proof_offers, task_lenses, test_lenses,
};
use ambit_core::view::shown::BoundAction;
use tower_lsp_server::gen_lsp_types::{CodeActionResponse, CodeLens, Diagnostic, Range, TextEdit};

impl Workspace {
    fn lenses(&self, path: &RepoPath) -> Vec<Lens> {
        let Some(project) = self.project() else { return vec![] };
        if let Some(task) = TaskId::of_file(path) {
            return task_lenses(project, self.focus(), &task);
        }
        if is_task_list(path) {
            return item_lenses(project, self.focus(), path);
        }
        let mut lenses = vec![];
        if project.reads(path) {
            lenses = document_lenses(project, self.focus(), path);
        }
        let Some(document) = self.documents.get(path) else { return lenses };
        if !project.reads(path) {
            lenses = test_lenses(project, self.focus(), path, document.buffer.source());
        }
        lenses.extend(finding_lenses(project, path, document.buffer.source().text()));
        lenses
    }

    pub fn code_lenses(&self, editor: &Editor, path: &RepoPath) -> Vec<CodeLens> {
        let Some(project) = self.project() else { return vec![] };
        let rope = self.documents.get(path).map(|document| document.rope.clone()).unwrap_or_default();
        let mut code_lenses = vec![];
        for lens in self.lenses(path) {
            let range = editor.abilities.encoding.range(&rope, Lines::one(lens.line));
            let command = convert::command(&BoundAction::of(project, lens.action), self.store.repo().root());
            code_lenses.push(CodeLens { range, command: Some(command), data: None });
        }
        code_lenses
    }

    /// The quick fixes of the problems in `range`, then its lenses, for editors that have none.
    pub fn code_actions(&self, editor: &Editor, path: &RepoPath, range: Range) -> Vec<CodeActionResponse> {
        let Some(project) = self.project() else { return vec![] };
        let lines = Lines { first: range.start.line.saturating_add(1), last: range.end.line.saturating_add(1) };
        let mut problems = self.problems_of(path);
        problems.retain(|problem| shown_lines(problem).overlaps(lines));

        let mut code_actions = vec![];
        let mut offers = Offers::default();
        for (problem, diagnostic) in problems.iter().zip(self.diagnostics(editor, path, &problems)) {
            if let Some(edit) = self.edit_action(editor, path, problem, &diagnostic) {
                code_actions.push(edit);
            }
            for action in &problem.actions {
                let fix = BoundAction::fixing(project, &|path| self.text_once_saved(path), problem, action.clone());
                offers.add(fix, Some(&diagnostic));
            }
        }
        let text = self.documents.get(path).map_or("", |document| document.buffer.source().text());
        let others = self.proof_offers(path, lines.first).into_iter().chain(other_rulings(project, path, text, lines));
        for action in self.lens_actions(path, lines).chain(others) {
            offers.add(BoundAction::of(project, action), None);
        }
        for Offer { bound, fixes } in offers.0 {
            code_actions.push(convert::code_action(&bound, self.store.repo().root(), fixes));
        }
        code_actions
    }

    /// The quick fix that edits the text, if the problem has one.
    fn edit_action(
        &self,
        editor: &Editor,
        path: &RepoPath,
        problem: &Problem,
        diagnostic: &Diagnostic,
    ) -> Option<CodeActionResponse> {
        let document = self.documents.get(path)?;
        let (bytes, new_text) = problem.fix.clone()?;
        let range = document.range_of(bytes, editor.abilities.encoding)?;
        let edit = TextEdit { range, new_text };
        Some(convert::edit_action(problem.fix_title.as_deref(), document.uri.clone(), edit, diagnostic.clone()))
    }

    /// The actions of the lenses over `lines`, with those of a criterion first.
    fn lens_actions(&self, path: &RepoPath, lines: Lines) -> impl Iterator<Item = Action> {
        let mut lenses = self.lenses(path);
        lenses.retain(|lens| lens.span.overlaps(lines));
        lenses.sort_by_key(|lens| lens.action.criterion.is_none());
        lenses.into_iter().map(Lens::into_menu_item)
    }

    /// Offers the test on `line` as a proof for the focus, or with none, for the tasks that are open in the editor.
    fn proof_offers(&self, path: &RepoPath, line: u32) -> Vec<Action> {
        let Some(project) = self.project() else { return vec![] };
        let Some(document) = self.documents.get(path) else { return vec![] };
        let tasks = match self.focus() {
            Some(focus) => vec![focus.id.clone()],
            None => self.documents.keys().filter_map(TaskId::of_file).collect(),
        };
        tasks.iter().flat_map(|task| proof_offers(project, task, path, document.buffer.source(), line)).collect()
    }
}

/// Actions of which no two do the same.
#[derive(Default)]
struct Offers(Vec<Offer>);

struct Offer {
    bound: BoundAction,
    fixes: Option<Diagnostic>,
}

impl Offers {
    fn add(&mut self, bound: BoundAction, fixes: Option<&Diagnostic>) {
        if !self.0.iter().any(|offer| offer.bound.action.does_the_same_as(&bound.action)) {
            self.0.push(Offer { bound, fixes: fixes.cloned() });
        }
    }
}
