//! What Ambit adds to each runtime's settings, and how that merges with the user's own.

use crate::basics::path::RepoPath;
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::{Value, json};

const PI_EXTENSION: &str = include_str!("pi_extension.js");
const INSTRUCTIONS: &str = "\
## Ambit

Where the `ambit` program is installed, it holds each piece of work to a task in `.ambit/tasks/`.

- `ambit brief` says what the task in focus needs. With none, see `ambit next`, or draft one with `ambit new`.
- Change only the task's files. For another, run `ambit request PATH --note \"WHY\"`.
- Write the test first, and run `ambit verify` before and after the change.
- The task is done only when `ambit close` accepts it. Only the user may approve, allow or attest.
";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Runtime {
    Claude,
    Codex,
    Gemini,
    Cursor,
    Copilot,
    Pi,
}

/// One thing that Ambit keeps in a file.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Under `hooks`, an entry for each event.
    Hooks(Vec<(&'static str, Value)>),
    /// Under this key, the server `ambit`.
    Server(&'static str),
    /// Text between two comments, which start and end so.
    Block(&'static str, &'static str, &'static str),
    WholeFile(&'static str),
}

impl Runtime {
    pub const ALL: [Self; 6] = [Self::Claude, Self::Codex, Self::Gemini, Self::Cursor, Self::Copilot, Self::Pi];

    pub fn name(self) -> &'static str {
        ["claude", "codex", "gemini", "cursor", "copilot", "pi"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|runtime| runtime.name().eq_ignore_ascii_case(name))
    }

    pub fn hook_file(self) -> RepoPath {
        let files = [
            ".claude/settings.json",
            ".codex/hooks.json",
            ".gemini/settings.json",
            ".cursor/hooks.json",
            ".github/hooks/ambit.json",
            ".pi/extensions/ambit.js",
        ];
        RepoPath::known(files[self as usize])
    }

    /// Whether a file can switch this runtime's hooks off.
    pub fn is_set_by(self, path: &RepoPath) -> bool {
        *path == self.hook_file()
            || matches!(
                (self, path.as_str()),
                (Self::Claude, ".claude/settings.local.json") | (Self::Codex, ".codex/config.toml")
            )
    }

    pub fn is_installed_in(hook_file: &str) -> bool {
        hook_file.contains("ambit hook")
    }

    /// What the user still has to do before the runtime will run the hooks.
    pub fn trust_step(self) -> &'static str {
        match self {
            Self::Claude => "Start Claude Code here, and trust the folder.",
            Self::Codex => "Trust the project in Codex, and approve each hook in `/hooks`.",
            Self::Gemini => "Start Gemini CLI here, and trust the folder.",
            Self::Cursor => "Open the folder in Cursor, and trust it.",
            Self::Copilot => "Trust the folder. For `copilot -p`, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true.",
            Self::Pi => "Trust the project in Pi. For `pi -p`, pass `--approve`.",
        }
    }

    /// Some runtimes deny every edit when a hook's program is missing.
    fn command(self) -> String {
        format!("command -v ambit >/dev/null 2>&1 || exit 0; exec ambit hook {}", self.name())
    }

    /// The setting in one of its files that turns all hooks off, if it is there.
    pub fn switched_off_by(settings: &str) -> Option<&'static str> {
        let settings = CstRootNode::parse(settings, &ParseOptions::default()).ok()?.to_serde_value()?;
        let switches = [
            (settings["disableAllHooks"] == true, "disableAllHooks"),
            (settings["hooksConfig"]["enabled"] == false, "hooksConfig.enabled"),
        ];
        switches.into_iter().find(|(is_off, _)| *is_off).map(|(_, name)| name)
    }

    pub fn parts(self) -> Vec<(RepoPath, Part)> {
        let command = self.command();
        let nested = |events: &[(&'static str, &str)]| {
            let entry = |matcher: &str| match json!([{ "type": "command", "command": command }]) {
                hooks if matcher.is_empty() => json!({ "hooks": hooks }),
                hooks => json!({ "matcher": matcher, "hooks": hooks }),
            };
            Part::Hooks(events.iter().map(|(event, matcher)| (*event, entry(matcher))).collect())
        };
        let flat = |events: &[&'static str], entry: Value| {
            Part::Hooks(events.iter().map(|event| (*event, entry.clone())).collect())
        };
        let (tools, instructions) =
            ("Edit|MultiEdit|Write|NotebookEdit|Bash|PowerShell", Part::Block("<!-- ", " -->", INSTRUCTIONS));
        let usual = [("SessionStart", ""), ("PreToolUse", tools), ("PostToolUse", tools), ("Stop", "")];
        let (hooks, others) = match self {
            Self::Claude => (
                nested(&[&usual[..], &[("PostToolUseFailure", "Bash|PowerShell")]].concat()),
                vec![(".mcp.json", Part::Server("mcpServers")), ("CLAUDE.md", instructions)],
            ),
            Self::Codex => {
                let server = Part::Block(
                    "# ",
                    "",
                    "[mcp_servers.ambit]\ncommand = \"ambit\"\nargs = [\"mcp\"]\ntool_timeout_sec = 1800\n",
                );
                (nested(&usual), vec![(".codex/config.toml", server), ("AGENTS.md", instructions)])
            }
            Self::Gemini => {
                let tools = "write_file|replace|run_shell_command";
                let events = [
                    ("SessionStart", ""),
                    ("BeforeTool", tools),
                    ("AfterTool", tools),
                    // `PreCompress` fires before every turn, whether or not anything is cut.
                    ("BeforeModel", ""),
                    ("AfterAgent", ""),
                ];
                (
                    nested(&events),
                    vec![(".gemini/settings.json", Part::Server("mcpServers")), ("GEMINI.md", instructions)],
                )
            }
            Self::Cursor => (
                flat(
                    &["sessionStart", "preToolUse", "postToolUse", "preCompact", "afterAgentResponse", "stop"],
                    json!({ "command": command }),
                ),
                vec![(".cursor/mcp.json", Part::Server("mcpServers")), ("AGENTS.md", instructions)],
            ),
            Self::Copilot => (
                flat(
                    &["sessionStart", "preToolUse", "postToolUse", "preCompact", "agentStop"],
                    json!({ "type": "command", "bash": command }),
                ),
                vec![
                    (".mcp.json", Part::Server("mcpServers")),
                    (".vscode/mcp.json", Part::Server("servers")),
                    ("AGENTS.md", instructions),
                ],
            ),
            Self::Pi => (Part::WholeFile(PI_EXTENSION), vec![("AGENTS.md", instructions)]),
        };
        [(self.hook_file(), hooks)]
            .into_iter()
            .chain(others.into_iter().map(|(path, part)| (RepoPath::known(path), part)))
            .collect()
    }
}

impl Part {
    /// `text` with this part, or without it. An empty result is a file that has nothing left.
    pub fn set(&self, text: &str, is_wanted: bool) -> Result<String, String> {
        match self {
            Self::WholeFile(_) if !text.is_empty() && !Runtime::is_installed_in(text) => {
                Err("it is not Ambit's".into())
            }
            // What the user has changed stays.
            Self::WholeFile(content) if !text.is_empty() && text != *content => Ok(text.to_owned()),
            Self::WholeFile(content) => Ok(if is_wanted { (*content).to_owned() } else { String::new() }),
            Self::Block(open, close, content) => set_block(
                text,
                [format!("{open}ambit: start{close}\n"), format!("{open}ambit: end{close}")],
                content,
                is_wanted,
            ),
            Self::Hooks(_) | Self::Server(_) if text.trim().is_empty() && !is_wanted => Ok(text.to_owned()),
            Self::Hooks(entries) => edit_json(text, "hooks", |root, hooks| {
                let is_flat = entries.iter().all(|(_, entry)| entry["hooks"].is_null());
                if is_flat && is_wanted && root.get("version").is_none() {
                    root.append("version", 1.into());
                }
                entries.iter().try_for_each(|(event, entry)| set_hook(hooks, event, is_wanted.then_some(entry)))
            }),
            Self::Server(key) => edit_json(text, key, |_, servers| {
                let usual = json!({ "command": "ambit", "args": ["mcp"] });
                match (servers.get("ambit"), is_wanted) {
                    (None, true) => drop(servers.append("ambit", input(&usual))),
                    (Some(own), false) if own.value().and_then(|it| it.to_serde_value()) == Some(usual) => own.remove(),
                    _ => {}
                }
                Ok(())
            }),
        }
    }
}

fn set_block(text: &str, [start, end]: [String; 2], content: &str, is_wanted: bool) -> Result<String, String> {
    let block = if is_wanted { format!("{start}{content}{end}\n") } else { String::new() };
    let Some((before, rest)) = text.split_once(&start) else {
        let is_inline =
            |line: &str| line.strip_prefix("mcp_servers").is_some_and(|rest| rest.trim_start().starts_with('='));
        if block.contains("[mcp_servers.") && text.lines().any(is_inline) {
            return Err("its `mcp_servers` is an inline table, which TOML lets nothing be added to".into());
        }
        let is_there = text.lines().any(|line| line.starts_with('[') && block.lines().any(|own| own == line.trim()));
        let gap = if text.is_empty() {
            ""
        } else if text.ends_with('\n') {
            "\n"
        } else {
            "\n\n"
        };
        return Ok(if is_there || block.is_empty() { text.to_owned() } else { format!("{text}{gap}{block}") });
    };
    let (inner, after) = rest.split_once(&end).ok_or(format!("it has `{}` and no `{end}`", start.trim()))?;
    // What the user has put between the marks stays.
    let block = match (is_wanted, inner.strip_prefix(content)) {
        (true, _) => return Ok(text.to_owned()),
        (false, Some(added))
            if added.trim().is_empty() || added.trim_start().starts_with('[') || !start.starts_with('#') =>
        {
            added.to_owned()
        }
        (false, _) => inner.to_owned(),
    };
    let before = before.strip_suffix('\n').filter(|rest| block.is_empty() && rest.ends_with('\n')).unwrap_or(before);
    Ok(format!("{before}{block}{}", after.strip_prefix('\n').unwrap_or(after)))
}

/// Edits the object under `key`, and keeps the comments, order and layout of all else.
fn edit_json(
    text: &str,
    key: &str,
    edit: impl FnOnce(&CstObject, &CstObject) -> Result<(), String>,
) -> Result<String, String> {
    let document =
        CstRootNode::parse(text, &ParseOptions::default()).map_err(|error| format!("it is not valid JSON: {error}"))?;
    let root = document.object_value_or_create().ok_or("it does not hold an object")?;
    let before = document.to_serde_value();
    let own = root.object_value_or_create(key).ok_or(format!("its `{key}` is not an object"))?;
    edit(&root, &own)?;
    root.get(key).filter(|_| own.properties().is_empty()).into_iter().for_each(|empty| empty.remove());
    let (after, edited) = (document.to_serde_value(), document.to_string());
    let is_bare = (after == Some(json!({})) || after == Some(json!({ "version": 1 }))) && !edited.contains('/');
    Ok(if after == before {
        text.to_owned()
    } else if is_bare {
        String::new()
    } else {
        edited
    })
}

/// An entry that the user has written or changed stays as it is.
fn set_hook(hooks: &CstObject, event: &str, wanted: Option<&Value>) -> Result<(), String> {
    let entries = hooks.array_value_or_create(event).ok_or(format!("its `{event}` is not a list"))?;
    let is_ours = |node: &CstNode| {
        let hook = node.to_serde_value().unwrap_or_default();
        Runtime::ALL.iter().any(|it| hook["command"] == it.command() || hook["bash"] == it.command())
    };
    let present: Vec<CstNode> =
        entries.elements().into_iter().filter(|it| Runtime::is_installed_in(&it.to_string())).collect();
    wanted.filter(|_| present.is_empty()).map(|entry| entries.append(input(entry)));
    for entry in present.into_iter().filter(|_| wanted.is_none()) {
        let inner = entry.as_object().and_then(|entry| entry.array_value("hooks")).map(|list| list.elements());
        match inner {
            Some(inner) if !inner.iter().all(is_ours) => inner.into_iter().filter(is_ours).for_each(CstNode::remove),
            None if !is_ours(&entry) => {}
            _ => entry.remove(),
        }
    }
    hooks.get(event).filter(|_| entries.elements().is_empty()).into_iter().for_each(|empty| empty.remove());
    Ok(())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        text => text.as_str().unwrap_or_default().into(),
    }
}
