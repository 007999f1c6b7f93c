//! Where a work tree and its git directory are. Finding them runs nothing.

use crate::disk;
use crate::error::{Doing, Error, Result};
use crate::platform;
use ambit_core::basics::id::Digest;

use ambit_core::basics::files::Files;
use ambit_core::basics::path::{AMBIT_DIR, RepoPath};
use ambit_core::problem::Refusal;
use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone)]
pub struct Repo {
    /// With symlinks resolved.
    root: PathBuf,
    /// This work tree's own; a linked work tree has one inside `common_dir`.
    git_dir: PathBuf,
    common_dir: PathBuf,
    /// Whether git finds its directory only by `GIT_DIR`, since the work tree has no `.git`.
    is_git_dir_elsewhere: bool,
    /// The folder that takes the state folder's place, if this process can write only to the work tree.
    stand_in: Option<PathBuf>,
}

impl Repo {
    /// The work tree that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let folder = dunce::canonicalize(folder).doing("find", folder)?;
        folder.ancestors().find_map(Self::at).ok_or_else(|| {
            Error::failed(
                format!("{} is not in a git repository.", folder.display()),
                "Go to your project, or run `git init` here.",
            )
        })
    }

    /// The same, unless `GIT_DIR` names a git directory that is kept elsewhere, as it does for that one's hooks.
    pub fn of_this_process(folder: &Path) -> Result<Self> {
        let found = Self::discover(folder);
        let named = |variable: &str| dunce::canonicalize(folder.join(std::env::var_os(variable)?)).ok();
        let root =
            named("GIT_WORK_TREE").or_else(|| if found.is_ok() { None } else { dunce::canonicalize(folder).ok() });
        let elsewhere = root.zip(named("GIT_DIR")).and_then(|(root, git_dir)| Self::with_git_dir(&root, git_dir));
        match elsewhere {
            Some(repo) if folder.starts_with(&repo.root) && Self::at(&repo.root).is_none() => {
                Ok(Self { is_git_dir_elsewhere: true, ..repo })
            }
            _ => found,
        }
    }

    /// What git has to be told in order to find this repository.
    pub(crate) fn locating_variables(&self) -> Vec<(&'static str, &Path)> {
        if self.is_git_dir_elsewhere { vec![("GIT_DIR", &self.git_dir), ("GIT_WORK_TREE", &self.root)] } else { vec![] }
    }

    /// The work tree whose tasks cover a file or folder, which need not exist: in a submodule
    /// that is not set up itself, the one round it.
    pub fn governing(path: &Path) -> Result<Self> {
        let nearest = Self::discover(path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path))?;
        let mut outer = nearest
            .root
            .ancestors()
            .filter_map(Self::at)
            .take_while(|repo| repo.root == nearest.root || repo.common_dir != nearest.common_dir);
        Ok(outer.find(Self::has_ambit_dir).unwrap_or(nearest))
    }

    pub(crate) fn at(root: &Path) -> Option<Self> {
        let git_dir = follow(root, ".git", "gitdir:").or_else(|| dunce::canonicalize(root.join(".git")).ok())?;
        Self::with_git_dir(root, git_dir)
    }

    fn with_git_dir(root: &Path, git_dir: PathBuf) -> Option<Self> {
        let common_dir = follow(&git_dir, "commondir", "").unwrap_or_else(|| git_dir.clone());
        if !git_dir.join("HEAD").exists() {
            return None;
        }
        let mut repo = Self { root: root.to_owned(), git_dir, common_dir, is_git_dir_elsewhere: false, stand_in: None };
        if !repo.can_write_state() && platform::is_writable(root) {
            repo.stand_in = Some(stand_in_for(&repo.git_dir));
        }
        Some(repo)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn git_dir(&self) -> &Path {
        &self.git_dir
    }

    pub(crate) fn common_dir(&self) -> &Path {
        &self.common_dir
    }

    /// The folder of the journal, the runs' output and the private objects.
    pub fn state_dir(&self) -> PathBuf {
        self.stand_in.clone().unwrap_or_else(|| self.real_state_dir())
    }

    pub(crate) fn real_state_dir(&self) -> PathBuf {
        self.git_dir.join("ambit")
    }

    pub(crate) fn uses_stand_in(&self) -> bool {
        self.stand_in.is_some()
    }

    pub(crate) fn can_write_state(&self) -> bool {
        let state_dir = self.real_state_dir();
        platform::is_writable(if state_dir.exists() { &state_dir } else { &self.git_dir })
    }

    pub fn has_ambit_dir(&self) -> bool {
        self.root.join(AMBIT_DIR).is_dir()
    }

    pub fn file(&self, path: &RepoPath) -> PathBuf {
        if path.is_root() { self.root.clone() } else { self.root.join(disk::os_path(path)) }
    }

    /// The file that `path` stands for: itself, or the one that its links lead to. A link that someone else
    /// committed must not get a private file read, so it has to lead to one that the repository shares.
    pub(crate) fn target_of(&self, path: &RepoPath) -> io::Result<RepoPath> {
        let is_link = |path: &RepoPath| !path.is_root() && self.file(path).is_symlink();
        if !is_link(path) && !path.folders().any(|folder| is_link(&folder)) {
            return Ok(path.clone());
        }
        let real = disk::real_path(&self.file(path));
        let Ok(target) = real.strip_prefix(&self.root).map(disk::repo_path) else {
            return Err(io::Error::other("it is a link that leaves the repository"));
        };
        let mut listing = self.git(&["ls-files", "--cached"]);
        if target.extension() == path.extension() {
            listing = listing.args(["--others", "--exclude-standard"]);
        }
        let is_shared = || listing.args(["--"]).args([disk::os_path(&target)]).text().is_ok_and(|it| !it.is_empty());
        if target.is_within(".git") || (real.exists() && !is_shared()) {
            return Err(io::Error::other(format!("it is a link to {target}, which git does not track")));
        }
        Ok(target)
    }

    /// The repository path of an absolute one, which need not exist and may lead through symlinks.
    pub fn relative(&self, absolute: &Path) -> Option<RepoPath> {
        let real = if absolute.is_dir() { dunce::canonicalize(absolute).ok()? } else { real_parent(absolute)? };
        RepoPath::try_from(disk::repo_path(real.strip_prefix(&self.root).ok()?).as_str().to_owned()).ok()
    }

    /// A path or pattern that was typed in `folder`. Messages print paths from the root, so one
    /// that leads nowhere from `folder` and somewhere from the root is taken from the root.
    pub fn typed_path(&self, folder: &RepoPath, typed: &str) -> Result<RepoPath> {
        let refuse = |cause: String| Refusal::request(format!("{cause}."), "Give a path inside the repository.");
        if Path::new(typed).is_absolute() {
            let lexical =
                Path::new(typed).strip_prefix(&self.root).ok().and_then(|rest| RepoPath::parse(rest.to_str()?).ok());
            let found = lexical.or_else(|| self.relative(Path::new(typed)));
            return Ok(found.ok_or_else(|| refuse(format!("`{typed}` leaves the repository")))?);
        }
        // A space at the end is a slip, unless a file has just that name.
        if typed.ends_with(' ') && !typed.contains("./") && self.file(&folder.join(typed)).is_file() {
            return Ok(folder.join(typed));
        }
        let from_here = RepoPath::parse(folder.join(typed).as_str())
            .map_err(|_| refuse(format!("`{typed}` leaves the repository")))?;
        let missing_parts = |path: &RepoPath| {
            let file = RepoPath::known(path.as_str().split('#').next().unwrap_or_default());
            [file].into_iter().chain(path.folders()).take_while(|part| !self.file(part).exists()).count()
        };
        let from_root = RepoPath::parse(typed).ok().filter(|_| !typed.starts_with("./") && typed != ".");
        Ok(from_root.filter(|from_root| missing_parts(from_root) < missing_parts(&from_here)).unwrap_or(from_here))
    }
}

/// Every process of this user's finds the same place, whatever its environment. A new clone gets a new one.
pub(crate) fn stand_in_for(git_dir: &Path) -> PathBuf {
    let created = git_dir.metadata().and_then(|meta| meta.created()).ok();
    let name = Digest::of(&(git_dir.to_string_lossy(), created));
    platform::shared_temporary_folder().join(format!("ambit-state-{}", platform::user())).join(name.short())
}

/// The folder that a one-line file of git's names, after its `prefix`.
fn follow(from: &Path, file: &str, prefix: &str) -> Option<PathBuf> {
    dunce::canonicalize(from.join(disk::read_text(&from.join(file))?.strip_prefix(prefix)?.trim())).ok()
}

/// `path` with the symlinks of its folders resolved, as far as they exist.
fn real_parent(path: &Path) -> Option<PathBuf> {
    path.ancestors()
        .skip(1)
        .find_map(|folder| Some(dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?)))
}

impl Files for Repo {
    fn text(&self, path: &RepoPath) -> Option<String> {
        disk::read_text(&self.file(&self.target_of(path).ok()?))
    }

    fn children(&self, folder: &RepoPath) -> Vec<(RepoPath, bool)> {
        disk::children(&self.file(folder))
    }
}
