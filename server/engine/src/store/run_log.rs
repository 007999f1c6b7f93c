//! The output of runs, kept beside the journal so that no secret in it reaches git.

use crate::error::{Doing, Result};
use crate::git::Repo;
use jiff::Timestamp;
use std::fs;

const LOGS_KEPT: usize = 500;
const HEAD_BYTES: usize = 64 << 10;
const TAIL_BYTES: usize = 192 << 10;

/// Returns the file's path from the state folder.
pub fn save_output(repo: &Repo, command: &str, output: &str) -> Result<String> {
    let dir = repo.state_dir().join("runs");
    crate::disk::create_private_folder(&dir).doing("create", &dir)?;
    let mut old: Vec<_> = fs::read_dir(&dir).doing("read", &dir)?.flatten().map(|entry| entry.path()).collect();
    old.sort();
    for file in old.iter().rev().skip(LOGS_KEPT) {
        fs::remove_file(file).doing("remove", file)?;
    }
    let text = if output.len() > HEAD_BYTES + TAIL_BYTES {
        let (head, tail) =
            (output.floor_char_boundary(HEAD_BYTES), output.floor_char_boundary(output.len() - TAIL_BYTES));
        format!("$ {command}\n{}\n[output left out]\n{}", &output[..head], &output[tail..])
    } else {
        format!("$ {command}\n{output}")
    };
    let name = format!("{}.log", Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ"));
    fs::write(dir.join(&name), text).doing("write", &dir.join(&name))?;
    Ok(format!("runs/{name}"))
}
