//! Untracked files that tools leave about. They are nobody's change, even with no `.gitignore`.

use super::vocabulary::ends_with_any;

/// Files whose presence says that a tool owns their folder.
pub const FOLDER_MARKERS: &[&str] = &[CACHE_MARKER, "pyvenv.cfg"];
pub const CACHE_MARKER: &str = "CACHEDIR.TAG";
/// Names whose presence says that their folder is an environment of installed packages.
pub const PACKAGE_MARKERS: &[&str] = &["pyvenv.cfg", "conda-meta"];

/// Whether an ignored folder of this name holds installed packages.
pub fn is_package_folder(name: &str) -> bool {
    matches!(name, "node_modules" | "vendor" | "deps" | "Pods" | ".yarn" | ".pixi" | "__pypackages__")
}

/// Whether a tool keeps its cache here, among the installed packages.
pub fn is_package_cache(parent_name: &str, name: &str) -> bool {
    parent_name == "node_modules" && name.starts_with('.') && (is_build_state(name) || name == ".tmp")
}

pub fn is_program_folder(name: &str) -> bool {
    matches!(name, "bin" | ".bin" | "Scripts")
}

pub fn is_tool_folder(name: &str) -> bool {
    matches!(name, ".git" | "__pycache__" | "node_modules") || name.ends_with(".egg-info")
}

/// Whether a build keeps its state in this folder, with paths and times that suit no other tree.
pub fn is_build_state(name: &str) -> bool {
    matches!(
        name,
        "__pycache__" | "target" | "build" | "_build" | "obj" | ".gradle" | ".cache" | ".tox" | ".vite" | ".vite-temp"
    )
}

/// Whether a new folder's own `.gitignore` is the kind that a tool writes to hide its output: it
/// hides everything, and the folder is a dot folder or the file says where it comes from.
pub fn hides_tool_output(folder_name: &str, gitignore: &str) -> bool {
    let is_signed = gitignore.lines().any(|line| line.trim().starts_with('#'));
    let hides_everything = gitignore.lines().any(|line| line.trim() == "*");
    hides_everything && (is_signed || folder_name.starts_with(['.', '_']))
}

/// Whether this is an editor's swap, lock or backup file, or a file manager's note on a folder.
pub fn is_editor_file(name: &str) -> bool {
    is_swap_file(name)
        || name.ends_with('~')
        || name.starts_with(".#")
        || (name.starts_with('#') && name.ends_with('#'))
        // Vim creates `4913` for a moment, to see whether it may write in a folder.
        || matches!(name, "4913" | ".DS_Store" | "Thumbs.db")
}

/// Whether a folder of this name is where a tool puts what it generates.
pub fn is_output_folder(name: &str) -> bool {
    const WORDS: &[&str] =
        &["build", "cache", "coverage", "gen", "generated", "output", "report", "reports", "results", "temp", "tmp"];
    let has_word = name.to_lowercase().split(['-', '_', '.']).any(|word| WORDS.contains(&word));
    let is_hidden = name.starts_with('.') && !matches!(name, ".ambit" | ".github");
    has_word || is_hidden || is_usual_output_folder(name)
}

/// Whether builds usually write a folder of this name. A new ignore rule for it is honoured at once, while a
/// new rule for anything else may be hiding a stray.
pub fn is_usual_output_folder(name: &str) -> bool {
    const FOLDERS: &[&str] = &[
        "target",
        "build",
        "_build",
        "dist",
        "out",
        "obj",
        "coverage",
        "htmlcov",
        "venv",
        ".venv",
        ".next",
        ".nuxt",
        ".cache",
        ".gradle",
        ".turbo",
        ".svelte-kit",
        ".tox",
    ];
    FOLDERS.contains(&name)
}

/// Whether builds usually write a file of this name, so that a new ignore rule for it is honoured at once.
pub fn is_usual_output_file(name: &str) -> bool {
    ends_with_any(name, &[".o", ".so", ".pyc", ".class", ".log", ".tsbuildinfo", ".coverage", ".eslintcache"])
}

/// Vim names these `.NAME.swp`, `.NAME.swo` and so on.
fn is_swap_file(name: &str) -> bool {
    let Some((_, last_letter)) = name.rsplit_once(".sw") else { return false };
    name.starts_with('.') && matches!(last_letter.as_bytes(), [b'a'..=b'z'])
}
