//! Requests as editor commands. A command's one argument is an object, which serde reads as the request.
//!
//! A field that only editors have is marked `#[arg(skip)]`, and one that they lack `#[serde(skip)]`. A field that the
//! command line requires is still optional in the type, since an editor may leave it for the server to ask.

use super::menu::Menu;
use crate::editor::Call;
use crate::editor::convert::path_argument;
use ambit_core::basics::path::FEATURES_DIR;
use ambit_core::problem::Refusal;
use ambit_engine::Result;
use ambit_engine::use_case::Outcome;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

pub trait EditorRequest: DeserializeOwned + Send + 'static {
    /// How editors list the command and prompt for it, or `None` if only a code action offers it.
    const MENU: Option<Menu>;

    /// Has the buffers saved that the request depends on, asks for what it still lacks, and runs it.
    fn run_in_editor(self, call: &Call) -> Result<Outcome>;
}

/// A type of request, as the language server sees it.
#[derive(Clone, Copy)]
pub struct EditorCommand {
    #[cfg_attr(not(test), expect(dead_code, reason = "a test generates the editors' tables from it"))]
    pub menu: Option<Menu>,
    read: fn(Value) -> serde_json::Result<Run>,
}

/// A request that was read from an editor's command, and is ready to run.
pub struct EditorJob {
    /// A path in the repository that the command is for, if it names one.
    pub place: Option<String>,
    pub note: Option<String>,
    pub run: Run,
}

type Run = Box<dyn FnOnce(&Call) -> Result<Outcome> + Send>;

impl EditorCommand {
    pub const fn of<R: EditorRequest>() -> Self {
        Self { menu: R::MENU, read: |argument| Ok(boxed(serde_json::from_value::<R>(argument)?)) }
    }

    pub fn parse(&self, argument: Option<Value>) -> serde_json::Result<EditorJob> {
        let mut fields = match argument {
            None | Some(Value::Null) => Map::new(),
            Some(argument) => serde_json::from_value(argument)?,
        };
        let common = CommonFields::deserialize(&fields)?;
        // Wherever a task may be named, a feature may be named in its place.
        if common.task.is_none()
            && let Some(feature) = common.feature
        {
            fields.insert("task".into(), format!("{FEATURES_DIR}/{feature}").into());
        }
        Ok(EditorJob { place: common.root.or(common.path), note: common.note, run: (self.read)(fields.into())? })
    }
}

impl EditorJob {
    pub fn of(request: impl EditorRequest) -> Self {
        Self { place: None, note: None, run: boxed(request) }
    }
}

/// Reads a field of which the command line takes several, and an editor one or none.
pub fn at_most_one<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<String>, D::Error> {
    Ok(match Option::deserialize(deserializer)? {
        Some(only) => vec![only],
        None => vec![],
    })
}

/// Refuses a command whose argument lacks the field `name`.
pub fn required<T>(field: Option<T>, name: &str) -> Result<T> {
    field.ok_or_else(|| {
        Refusal::request(format!("This command needs a {name}."), format!("Pass `{name}` in its argument.")).into()
    })
}

/// The field `path`, which may be a file URI, as a user would type it.
pub fn typed_path(path: &str) -> String {
    path_argument(path).display().to_string()
}

/// The one path that an editor's command must give, as a user would type it.
pub fn required_path(paths: &[String]) -> Result<String> {
    Ok(typed_path(required(paths.first(), "path")?))
}

/// The fields that any command may have.
#[derive(Deserialize)]
struct CommonFields {
    root: Option<String>,
    path: Option<String>,
    task: Option<String>,
    feature: Option<String>,
    note: Option<String>,
}

fn boxed(request: impl EditorRequest) -> Run {
    Box::new(|call| request.run_in_editor(call))
}
