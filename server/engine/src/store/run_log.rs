//! The output of runs, kept beside the journal so that no secret in it reaches git.

use crate::disk;
use crate::error::{Doing, Result};
use crate::git::Repo;
use jiff::Timestamp;
use std::fs;
use std::path::{Path, PathBuf};

const LOGS_KEPT: usize = 500;
const HEAD_BYTES: usize = 64 << 10;
const TAIL_BYTES: usize = 192 << 10;

/// Returns the file's path from the state folder.
pub fn save_output(repo: &Repo, command: &str, output: &str) -> Result<String> {
    let folder = repo.state_dir().join("runs");
    disk::create_private_folder(&folder).doing("create", &folder)?;
    remove_oldest_logs(&folder)?;
    let name = format!("{}.log", Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ"));
    let file = folder.join(&name);
    fs::write(&file, log_text(command, output)).doing("write", &file)?;
    Ok(format!("runs/{name}"))
}

fn remove_oldest_logs(folder: &Path) -> Result<()> {
    let entries = fs::read_dir(folder).doing("read", folder)?;
    let mut logs: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    // Each is named by its time.
    logs.sort();
    for log in logs.iter().rev().skip(LOGS_KEPT) {
        fs::remove_file(log).doing("remove", log)?;
    }
    Ok(())
}

fn log_text(command: &str, output: &str) -> String {
    if output.len() <= HEAD_BYTES + TAIL_BYTES {
        return format!("$ {command}\n{output}");
    }
    let head = &output[..output.floor_char_boundary(HEAD_BYTES)];
    let tail = &output[output.floor_char_boundary(output.len() - TAIL_BYTES)..];
    format!("$ {command}\n{head}\n[output left out]\n{tail}")
}
