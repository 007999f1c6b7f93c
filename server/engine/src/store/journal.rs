//! The journal's files: JSON lines, only ever appended to. When a file grows long, the next one
//! starts with the state so far, so reading the state costs the same after years of use.

use crate::disk;
use crate::error::{Doing, Error, Result};
use crate::git::Repo;
use ambit_core::stored::journal::{Event, Journal, Line, UnreadableLine};
use ambit_core::stored::record::FORMAT;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

const FILE_BYTES: usize = 128 << 10;

/// The number of the last file, and the length of its whole lines. It moves with each append.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct End(u32, usize);

pub fn read(repo: &Repo) -> Result<Journal> {
    let Some(latest) = files(repo)?.pop() else { return Ok(Journal::default()) };
    let lines = parse(&latest, &whole_lines(&latest)?)?;
    Ok(fold(lines))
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
    let Some(latest) = files(repo)?.pop() else { return disk::write(&numbered_file(repo, 1), &line) };
    let kept = whole_lines(&latest)?;
    if !is_full(&kept) {
        return write_at(&latest, kept.len(), &line).doing("write", &latest);
    }
    let state = fold(parse(&latest, &kept)?);
    let checkpoint = encode(vec![Event::Checkpoint(Box::new(state))]);
    let next = numbered_file(repo, number_of(&latest).unwrap_or(0) + 1);
    disk::write(&next, &[checkpoint, line].concat())
}

pub(super) fn end(repo: &Repo) -> Result<End> {
    let Some(latest) = files(repo)?.pop() else { return Ok(End(0, 0)) };
    Ok(End(number_of(&latest).unwrap_or(0), whole_lines(&latest)?.len()))
}

/// The journal's files, oldest first.
pub(super) fn files(repo: &Repo) -> Result<Vec<PathBuf>> {
    files_in(&repo.state_dir())
}

pub(super) fn files_in(state_dir: &Path) -> Result<Vec<PathBuf>> {
    let children = disk::list(state_dir).doing("read", state_dir)?;
    let mut files: Vec<PathBuf> = children.into_iter().map(|(name, _)| state_dir.join(name.as_str())).collect();
    files.retain(|file| number_of(file).is_some());
    files.sort_by_key(|file| number_of(file));
    Ok(files)
}

fn numbered_file(repo: &Repo, number: u32) -> PathBuf {
    repo.state_dir().join(format!("journal-{number:06}.jsonl"))
}

fn number_of(file: &Path) -> Option<u32> {
    file.file_name()?.to_str()?.strip_prefix("journal-")?.strip_suffix(".jsonl")?.parse().ok()
}

/// The limit grows with the first line, so that a large checkpoint does not fill its file at once.
fn is_full(content: &[u8]) -> bool {
    let first_line_length = content.iter().position(|&byte| byte == b'\n').unwrap_or(0);
    content.len() > FILE_BYTES + 2 * first_line_length
}

/// Writes `line` in place of whatever follows `offset`, and returns once it is on the disk.
fn write_at(file: &Path, offset: usize, line: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).open(file)?;
    file.set_len(offset as u64)?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(line)?;
    file.sync_data()
}

/// A last line with no end was cut off by a crash, and never happened.
fn whole_lines(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = fs::read(file).doing("read", file)?;
    let length = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
    bytes.truncate(length);
    Ok(bytes)
}

fn parse(file: &Path, bytes: &[u8]) -> Result<Vec<Line>> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines.zip(1..).map(|(json, number)| parse_line(file, number, json)).collect()
}

fn parse_line(file: &Path, number: u32, json: &[u8]) -> Result<Line> {
    let place = || format!("Line {number} of {}", file.display());
    Line::parse(json).map_err(|unreadable| match unreadable {
        UnreadableLine::Damaged(cause) => Error::failed(
            format!("{} is damaged: {cause}.", place()),
            "Delete that line, or move the folder aside and start the task again. The ledger is not affected.",
        ),
        UnreadableLine::Newer => {
            Error::failed(format!("{} is in a newer format than this Ambit reads.", place()), "Upgrade Ambit.")
        }
    })
}

fn fold(lines: Vec<Line>) -> Journal {
    let mut journal = Journal::default();
    for event in lines.into_iter().flat_map(|line| line.events) {
        journal.apply(event);
    }
    journal
}

fn encode(events: Vec<Event>) -> Vec<u8> {
    let line = Line { format: FORMAT, at: Timestamp::now(), events };
    let mut bytes = serde_json::to_vec(&line).expect("events have text keys");
    bytes.push(b'\n');
    bytes
}
