//! Requests as editor commands. A command's one argument is an object, which serde reads as the request.
//!
//! A field that only editors have is marked `#[arg(skip)]`, and one that they lack `#[serde(skip)]`. A field that the
//! command line requires is still optional in the type, since an editor may leave it for the server to ask.

use super::menu::Menu;
use crate::editor::Call;
use crate::editor::convert::{argument, path_argument};
use ambit_core::basics::path::FEATURES_DIR;
use ambit_core::problem::Refusal;
use ambit_core::project::Project;
use ambit_core::view::shown::Shown;
use ambit_core::view::targets::Targets;
use ambit_engine::Result;
use ambit_engine::use_case::Outcome;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

pub trait EditorRequest: DeserializeOwned + Send + 'static {
    /// How editors list the command and prompt for it, or `None` if only a code action offers it.
    const MENU: Option<Menu>;

    /// What the command may be meant for, if it was run by name and its fields leave that open.
    fn targets(&self, _call: &Call, _project: &Project) -> Result<Option<Targets>> {
        Ok(None)
    }

    /// Has the buffers saved that the request depends on, asks for what it still lacks, and runs it.
    fn run_in_editor(self, call: &Call) -> Result<Outcome>;
}

/// A type of request, as the language server sees it.
#[derive(Clone, Copy)]
pub struct EditorCommand {
    #[cfg_attr(not(test), expect(dead_code, reason = "a test generates the editors' tables from it"))]
    pub menu: Option<Menu>,
    read: fn(Fields) -> serde_json::Result<Run>,
}

/// A request that was read from an editor's command, and is ready to run.
pub struct EditorJob {
    pub common: CommonFields,
    pub run: Run,
}

/// The fields that any command may have.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CommonFields {
    root: Option<String>,
    path: Option<String>,
    pub task: Option<String>,
    pub note: Option<String>,
    pub shown: Option<Shown>,
    pub choose: bool,
}

type Fields = Map<String, Value>;
type Run = Box<dyn FnOnce(&Call) -> Result<Outcome> + Send>;

impl EditorCommand {
    pub const fn of<R: EditorRequest>() -> Self {
        Self { menu: R::MENU, read: read::<R> }
    }

    pub fn parse(&self, argument: Option<Value>) -> serde_json::Result<EditorJob> {
        let fields = match argument {
            None | Some(Value::Null) => Map::new(),
            Some(argument) => with_feature_as_task(serde_json::from_value(argument)?)?,
        };
        Ok(EditorJob { common: CommonFields::deserialize(&fields)?, run: (self.read)(fields)? })
    }
}

impl EditorJob {
    pub fn of(request: impl EditorRequest) -> Self {
        Self { common: CommonFields::default(), run: Box::new(|call| request.run_in_editor(call)) }
    }

    /// A path in the repository that the command is for, if it names one.
    pub fn place(&self) -> Option<&str> {
        self.common.root.as_deref().or(self.common.path.as_deref())
    }
}

/// Runs the request for the one of `targets` that the user means. It keeps those of `given` that the target lacks.
pub fn run_on_chosen<R: EditorRequest>(
    call: &Call,
    project: &Project,
    targets: Targets,
    mut given: Fields,
) -> Result<Outcome> {
    let chosen = call.choose_target(project, targets)?;
    if let Value::Object(target) = argument(&chosen, call.session.repo().root()) {
        given.extend(target);
    }
    let request = with_feature_as_task(given).and_then(|fields| R::deserialize(&fields));
    request.expect("a request reads the fields of its own actions").run_in_editor(call)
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

fn read<R: EditorRequest>(fields: Fields) -> serde_json::Result<Run> {
    let request = R::deserialize(&fields)?;
    Ok(Box::new(move |call| {
        // Where the project can't be read, as before `init`, the request says why itself.
        if call.chooses
            && let Ok(project) = call.session.store.load()
            && let Some(targets) = request.targets(call, &project)?
        {
            return run_on_chosen::<R>(call, &project, targets, fields);
        }
        request.run_in_editor(call)
    }))
}

/// Wherever a task may be named, a feature may be named in its place.
fn with_feature_as_task(mut fields: Fields) -> serde_json::Result<Fields> {
    let feature = fields.get("feature").map(Option::<String>::deserialize).transpose()?.flatten();
    if fields.get("task").is_none_or(Value::is_null)
        && let Some(feature) = feature
    {
        fields.insert("task".into(), format!("{FEATURES_DIR}/{feature}").into());
    }
    Ok(fields)
}
