//! Temporary folders. One may hold a whole copy of a work tree, so those that a killed Ambit left are cleared away.

use crate::error::{Doing, Result};
use crate::platform;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Once;

const PREFIX: &str = "ambit-scratch-";
/// Locked for as long as its folder is in use, and empty until it is.
const CLAIM: &str = ".claim";

/// A folder that only this user can read, and that is removed when the value is dropped.
pub struct Scratch {
    _claim: File,
    folder: tempfile::TempDir,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static SWEEP: Once = Once::new();
        SWEEP.call_once(sweep);
        let attempt = || {
            let mut builder = tempfile::Builder::new();
            platform::with_mode(builder.prefix(PREFIX), 0o700);
            let folder = builder.tempdir_in(dunce::canonicalize(std::env::temp_dir())?)?;
            let mut claim = File::create(folder.path().join(CLAIM))?;
            claim.lock().and_then(|()| claim.write_all(b"\n"))?;
            io::Result::Ok(Self { _claim: claim, folder })
        };
        attempt().doing("create a folder in", &std::env::temp_dir())
    }

    /// With symlinks resolved.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn sweep() {
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
    for folder in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX)).map(|it| it.path()) {
        let claim = folder.join(CLAIM);
        if claim.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
            && File::open(claim).is_ok_and(|it| it.try_lock().is_ok())
        {
            let _ = fs::remove_dir_all(folder);
        }
    }
}
