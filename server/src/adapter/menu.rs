//! How editors list a command, and what they ask for before they send it.
//!
//! `AMBIT_UPDATE=1 cargo test reference` writes this into the VS Code, Neovim and Emacs clients.

use serde::Serialize;

#[derive(Clone, Copy, Serialize)]
pub struct Menu {
    /// The command's name in VS Code's palette.
    pub title: &'static str,
    /// The name of a codicon, for a command that is also a button.
    pub icon: Option<&'static str>,
    /// In the order in which they are asked for, or typed after `:Ambit NAME`.
    pub fields: &'static [Field],
    /// A field that is turned on by typing `--NAME` first. Neovim then asks for nothing.
    pub flag: Option<&'static str>,
}

/// A field of the command's argument.
#[derive(Clone, Copy, Serialize)]
pub struct Field {
    name: &'static str,
    input: Input,
    need: Need,
    question: Option<&'static str>,
    /// A sentence after the question, for an editor that has room for one.
    advice: Option<&'static str>,
    /// What there is to pick from, for [`Input::Choice`].
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    choices: &'static [Choice],
}

/// Where a field's value comes from.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Input {
    Text,
    /// A path, by default that of the file that is being edited.
    File,
    /// Several of the repository's files. Only VS Code has a picker for them.
    Files,
    /// One of the field's own choices. Only VS Code asks for it.
    Choice,
    Task,
    OpenTask,
    FinishedTask,
    Criterion,
    ManualCriterion,
    Feature,
}

#[derive(Clone, Copy, Serialize)]
pub struct Choice {
    pub id: &'static str,
    pub text: &'static str,
}

impl Menu {
    pub const fn titled(title: &'static str) -> Self {
        Self { title, icon: None, fields: &[], flag: None }
    }

    pub const fn icon(self, icon: &'static str) -> Self {
        Self { icon: Some(icon), ..self }
    }

    pub const fn fields(self, fields: &'static [Field]) -> Self {
        Self { fields, ..self }
    }

    pub const fn flag(self, name: &'static str) -> Self {
        Self { flag: Some(name), ..self }
    }
}

impl Field {
    /// The field `path`, which the file that is being edited fills.
    pub const CURRENT_FILE: Self = Self { need: Need::Required, ..Self::optional("path", Input::File) };

    /// A field that may be typed after the command, and is never asked for.
    pub const fn optional(name: &'static str, input: Input) -> Self {
        Self { name, input, need: Need::Optional, question: None, advice: None, choices: &[] }
    }

    /// A field that is asked for when it is missing.
    pub const fn required(name: &'static str, input: Input, question: &'static str) -> Self {
        Self { need: Need::Required, question: Some(question), ..Self::optional(name, input) }
    }

    /// Text that may be typed after the command. `question` is only for an editor that the server can't ask.
    pub const fn deferred(name: &'static str, question: &'static str) -> Self {
        Self { need: Need::Deferred, ..Self::required(name, Input::Text, question) }
    }

    /// Text that may be left empty. It is asked for only where it can't be typed after the command.
    pub const fn invited(name: &'static str, question: &'static str) -> Self {
        Self { need: Need::Invited, ..Self::required(name, Input::Text, question) }
    }

    pub const fn one_of(name: &'static str, question: &'static str, choices: &'static [Choice]) -> Self {
        Self { choices, ..Self::required(name, Input::Choice, question) }
    }

    pub const fn advice(self, advice: &'static str) -> Self {
        Self { advice: Some(advice), ..self }
    }
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Need {
    Optional,
    Invited,
    /// The server asks for it, once it knows the target and can name that.
    Deferred,
    Required,
}
