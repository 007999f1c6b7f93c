//! The language of a file, by its name.

use crate::basics::path::RepoPath;

const EXTENSIONS: &[(&str, &[&str])] = &[
    ("c", &["c", "h"]),
    ("cpp", &["cc", "cpp", "cxx", "hh", "hpp", "h"]),
    ("csharp", &["cs"]),
    ("css", &["css", "scss", "less"]),
    ("elixir", &["ex", "exs"]),
    ("go", &["go"]),
    ("html", &["html", "htm"]),
    ("java", &["java"]),
    ("javascript", &["js", "jsx", "mjs", "cjs", "vue", "svelte"]),
    ("kotlin", &["kt", "kts"]),
    ("lua", &["lua"]),
    ("markdown", &["md", "mdx"]),
    ("php", &["php"]),
    ("python", &["py", "pyi"]),
    ("ruby", &["rb"]),
    ("rust", &["rs"]),
    ("scala", &["scala"]),
    ("shell", &["sh", "bash", "zsh"]),
    ("sql", &["sql"]),
    ("swift", &["swift"]),
    ("typescript", &["ts", "tsx", "mts", "cts", "vue", "svelte"]),
    ("yaml", &["yml", "yaml"]),
];

/// The names that a gate's `languages` may use.
pub fn names() -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().map(|(name, _)| *name)
}

pub fn is_written_in(path: &RepoPath, language: &str) -> bool {
    let extension = path.extension().unwrap_or_default().to_lowercase();
    EXTENSIONS.iter().any(|(name, extensions)| *name == language && extensions.contains(&&*extension))
}
