//! Where the data, the master key and the backups are, and how files come to be there.

use std::fs::{DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, lchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use tempfile::TempPath;

use crate::refusal::StorageError;

const STAMP: &str = "%Y%m%dT%H%M%SZ";

#[derive(Clone, Debug)]
pub struct Location {
    pub data_dir: PathBuf,
    pub key_file: PathBuf,
    pub backup_dir: PathBuf,
}

impl Location {
    /// The occasion of the backups that the server makes, and removes, by itself.
    pub const DAILY: &str = "daily";

    pub fn within(data_dir: &Path) -> Self {
        Self { data_dir: data_dir.into(), key_file: data_dir.join("master.key"), backup_dir: data_dir.join("backups") }
    }

    pub fn database(&self) -> PathBuf {
        self.data_dir.join("faturista.db")
    }

    pub fn require_database(&self) -> Result<()> {
        let path = self.database();
        if !path.try_exists().with_context(|| format!("cannot open {}", path.display()))? {
            return Err(StorageError::DatabaseMissing { path }.into());
        }
        Ok(())
    }

    pub fn create_folder(&self) -> Result<()> {
        self.create_private(&self.data_dir)
    }

    /// Makes a folder that only the data's owner can enter, unless it exists.
    pub fn create_private(&self, folder: &Path) -> Result<()> {
        if folder.is_dir() {
            return Ok(());
        }
        let cannot_create = || format!("cannot create the folder {}", folder.display());
        DirBuilder::new().recursive(true).mode(0o700).create(folder).with_context(cannot_create)?;
        match_owner(folder, &self.data_dir).with_context(cannot_create)
    }

    /// Held for as long as the result lives. Two servers on one data folder could each issue the same sale.
    pub fn lock(&self) -> Result<File> {
        self.create_folder()?;
        let folder = File::open(&self.data_dir).with_context(|| format!("cannot open {}", self.data_dir.display()))?;
        match folder.try_lock() {
            Ok(()) => {
                self.remove_unfinished_restores()?;
                Ok(folder)
            }
            Err(TryLockError::WouldBlock) => {
                Err(StorageError::ServerRunning { path: self.data_dir.to_path_buf() }.into())
            }
            Err(TryLockError::Error(error)) => Err(error.into()),
        }
    }

    /// Waits for the lock of this name, and holds it while the result lives. A process that dies lets go of it.
    pub fn wait_for_lock(&self, name: &str) -> Result<File> {
        let locks = self.data_dir.join("locks");
        let path = locks.join(name);
        self.create_private(&locks)?;
        self.create_private(&path)?;
        let folder = File::open(&path).with_context(|| format!("cannot open {}", path.display()))?;
        folder.lock().with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(folder)
    }

    /// A restore holds the lock, so whoever gets it can only find the files of one that was killed.
    fn remove_unfinished_restores(&self) -> Result<()> {
        for entry in self.data_dir.read_dir()? {
            let entry = entry?;
            if entry.file_name().to_string_lossy().starts_with(NewFile::RESTORING) {
                std::fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    /// Whether a server holds the lock.
    pub fn is_served(&self) -> Result<bool> {
        match self.lock() {
            Ok(_) => Ok(false),
            Err(error) if matches!(error.downcast_ref(), Some(StorageError::ServerRunning { .. })) => Ok(true),
            Err(error) => Err(error),
        }
    }

    /// The name for a backup made now. Those of one `occasion` sort by age.
    pub fn new_backup(&self, occasion: &str, now: Timestamp) -> Result<PathBuf> {
        self.create_private(&self.backup_dir)?;
        Ok(unused_path(|stamp| self.backup_dir.join(format!("{occasion}-{stamp}.db")), now))
    }

    /// The files in the backups' folder whose names start so, oldest first.
    pub fn backups(&self, prefix: &str) -> Result<Vec<PathBuf>> {
        let entries = match self.backup_dir.read_dir() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.with_context(|| format!("cannot read {}", self.backup_dir.display()))?,
        };
        let mut found = entries.collect::<io::Result<Vec<_>>>()?;
        found.retain(|entry| entry.file_name().to_string_lossy().starts_with(prefix));
        found.sort_by_key(std::fs::DirEntry::file_name);
        Ok(found.iter().map(std::fs::DirEntry::path).collect())
    }

    /// With the time at which each was made, oldest first. A file that a person has renamed is not among them.
    pub fn daily_backups(&self) -> Result<Vec<(Timestamp, PathBuf)>> {
        let format = format!("{}-{STAMP}.db", Self::DAILY);
        let dated = |file: PathBuf| {
            let time = DateTime::strptime(&format, file.file_name()?.to_str()?).ok()?;
            Some((TimeZone::UTC.to_timestamp(time).ok()?, file))
        };
        Ok(self.backups(Self::DAILY)?.into_iter().filter_map(dated).collect())
    }
}

/// The path that `name` gives for this second, or else for the first later one that is free.
pub(in crate::store) fn unused_path(name: impl Fn(&str) -> PathBuf, now: Timestamp) -> PathBuf {
    let mut time = now;
    loop {
        let path = name(&time.strftime(STAMP).to_string());
        if !path.exists() {
            return path;
        }
        time += std::time::Duration::from_secs(1);
    }
}

/// A private file that takes its name only once it is whole, and disappears if it never is.
pub struct NewFile {
    partial: TempPath,
    target: PathBuf,
}

impl NewFile {
    /// How the name of an unfinished one starts.
    pub const PARTIAL: &str = ".partial-";

    /// The same, for the copy that a restore prepares.
    pub const RESTORING: &str = ".partial-restore-";

    /// Refused if `target` exists.
    pub fn at(target: &Path) -> Result<Self> {
        if target.symlink_metadata().is_ok() {
            return Err(StorageError::FileExists { path: target.to_path_buf() }.into());
        }
        Self::beside(target, Self::PARTIAL)
    }

    /// For `replace`.
    pub(in crate::store) fn over(target: &Path) -> Result<Self> {
        Self::beside(target, Self::RESTORING)
    }

    fn beside(target: &Path, prefix: &str) -> Result<Self> {
        let folder = folder_of(target);
        let cannot_write = || format!("cannot write in the folder {}", folder.display());
        folder.metadata().with_context(cannot_write)?;
        let partial = tempfile::Builder::new().prefix(prefix).tempfile_in(folder).with_context(cannot_write)?;
        match_owner(partial.path(), folder)?;
        Ok(Self { partial: partial.into_temp_path(), target: target.into() })
    }

    /// Where to write meanwhile.
    pub fn path(&self) -> &Path {
        &self.partial
    }

    pub fn keep(self) -> Result<()> {
        File::open(&self.partial)?.sync_all()?;
        let cannot_write = || format!("cannot write {}", self.target.display());
        self.partial.persist_noclobber(&self.target).map_err(io::Error::from).with_context(cannot_write)?;
        sync_folder_of(&self.target).with_context(cannot_write)
    }

    pub(in crate::store) fn replace(self) -> Result<()> {
        File::open(&self.partial)?.sync_all()?;
        self.partial.persist(&self.target)?;
        Ok(sync_folder_of(&self.target)?)
    }
}

pub(in crate::store) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."))
}

pub(in crate::store) fn sync_folder_of(file: &Path) -> io::Result<()> {
    File::open(folder_of(file))?.sync_all()
}

/// Gives what root has made to the owner of `like`, so that a command run with sudo never locks the service out.
pub(in crate::store) fn match_owner(made: &Path, like: &Path) -> io::Result<()> {
    let like = like.metadata()?;
    if rustix::process::geteuid().is_root() && like.uid() != 0 {
        lchown(made, Some(like.uid()), Some(like.gid()))?;
    }
    Ok(())
}

/// On the disk that holds `path`, for a user who is not root.
pub fn free_bytes(path: &Path) -> Result<u64> {
    let disk = rustix::fs::statvfs(path).with_context(|| format!("cannot measure the disk of {}", path.display()))?;
    Ok(disk.f_bavail.saturating_mul(disk.f_frsize))
}
