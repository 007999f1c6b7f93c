//! The journal's files: JSON lines, only ever appended to. When a file grows long, the next one
//! starts with the state so far, so reading the state costs the same after years of use.

use crate::disk;
use crate::error::{Doing, Error, Result};
use crate::git::Repo;
use ambit_core::stored::journal::{Event, Journal, Line};
use ambit_core::stored::record::FORMAT;
use jiff::Timestamp;
use serde::Deserialize;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const FILE_BYTES: usize = 128 << 10;

pub fn read(repo: &Repo) -> Result<Journal> {
    let Some(latest) = files(repo)?.pop() else { return Ok(Journal::default()) };
    Ok(fold(parse(&latest, &whole_lines(&latest)?)?))
}

pub fn all_lines(repo: &Repo) -> Result<Vec<Line>> {
    let mut lines = vec![];
    for file in files(repo)? {
        lines.extend(parse(&file, &whole_lines(&file)?)?);
    }
    Ok(lines)
}

/// The caller holds the lock.
pub fn append(repo: &Repo, events: Vec<Event>) -> Result<()> {
    let line = encode(events);
    let files = files(repo)?;
    let name = |number: u32| repo.state_dir().join(format!("journal-{number:06}.jsonl"));
    let Some(latest) = files.last() else { return disk::write(&name(1), &line) };
    let kept = whole_lines(latest)?;
    let first_line = kept.iter().position(|&byte| byte == b'\n').unwrap_or(0);
    if kept.len() > FILE_BYTES + 2 * first_line {
        let checkpoint = encode(vec![Event::Checkpoint(Box::new(fold(parse(latest, &kept)?)))]);
        return disk::write(&name(number(latest).unwrap_or(0) + 1), &[checkpoint, line].concat());
    }
    let attempt = || {
        let mut file = File::options().write(true).open(latest)?;
        file.set_len(kept.len() as u64)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(&line)?;
        file.sync_data()
    };
    attempt().doing("write", latest)
}

/// The number of the last file, and the length of its whole lines. It moves with each append.
pub(super) fn end(repo: &Repo) -> Result<(u32, usize)> {
    files(repo)?.pop().map_or(Ok((0, 0)), |file| Ok((number(&file).unwrap_or(0), whole_lines(&file)?.len())))
}

pub(super) fn files(repo: &Repo) -> Result<Vec<PathBuf>> {
    files_in(&repo.state_dir())
}

pub(super) fn files_in(state_dir: &Path) -> Result<Vec<PathBuf>> {
    let names = disk::list(state_dir).doing("read", state_dir)?;
    let all = names.into_iter().map(|(name, _)| state_dir.join(name.as_str()));
    let mut files: Vec<PathBuf> = all.filter(|file| number(file).is_some()).collect();
    files.sort_by_key(|file| number(file));
    Ok(files)
}

fn number(file: &Path) -> Option<u32> {
    file.file_name()?.to_str()?.strip_prefix("journal-")?.strip_suffix(".jsonl")?.parse().ok()
}

/// A last line with no end was cut off by a crash, and never happened.
fn whole_lines(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = fs::read(file).doing("read", file)?;
    bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
    Ok(bytes)
}

fn parse(file: &Path, bytes: &[u8]) -> Result<Vec<Line>> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    let parse_line = |(text, number): (&[u8], u32)| {
        let place = format!("Line {number} of {}", file.display());
        match serde_json::from_slice::<Line>(text) {
            Ok(line) if line.format <= FORMAT => Ok(line),
            Err(error) if !serde_json::from_slice::<Versioned>(text).is_ok_and(|line| line.format > FORMAT) => {
                Err(Error::failed(
                    format!("{place} is damaged: {error}."),
                    "Delete that line, or move the folder aside and start the task again. The ledger is not affected.",
                ))
            }
            _ => Err(Error::failed(format!("{place} is in a newer format than this Ambit reads."), "Upgrade Ambit.")),
        }
    };
    bytes.split_inclusive(|&byte| byte == b'\n').zip(1..).map(parse_line).collect()
}

fn fold(lines: Vec<Line>) -> Journal {
    let mut journal = Journal::default();
    lines.into_iter().flat_map(|line| line.events).for_each(|event| journal.apply(event));
    journal
}

fn encode(events: Vec<Event>) -> Vec<u8> {
    let mut bytes =
        serde_json::to_vec(&Line { format: FORMAT, at: Timestamp::now(), events }).expect("events have text keys");
    bytes.push(b'\n');
    bytes
}
