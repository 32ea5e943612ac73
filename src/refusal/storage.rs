//! What can be wrong with the database, a backup or the master key.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::{Serialize, Serializer};

use super::fields_as_args;
use crate::words::Language;

/// Only an operator meets one, in a terminal or the log, so it travels as an `io::Error` does.
/// Its message is `refusal-{code}` too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, strum::IntoStaticStr)]
#[serde(untagged)]
#[strum(serialize_all = "snake_case")]
#[rustfmt::skip]
pub enum StorageError {
    ServerRunning { #[serde(serialize_with = "lossy")] path: PathBuf },
    DatabaseInUse { #[serde(serialize_with = "lossy")] path: PathBuf },
    DatabaseMissing { #[serde(serialize_with = "lossy")] path: PathBuf },
    DatabaseDamaged { #[serde(serialize_with = "lossy")] path: PathBuf, cause: String },
    DatabaseNewer { found: usize, known: usize },
    FileExists { #[serde(serialize_with = "lossy")] path: PathBuf },
    DiskShort { #[serde(serialize_with = "lossy")] path: PathBuf, free: u64, needed: u64 },
    BackupDamaged { #[serde(serialize_with = "lossy")] path: PathBuf, cause: String },
    BackupKeyWrong { #[serde(serialize_with = "lossy")] path: PathBuf, #[serde(serialize_with = "lossy")] key: PathBuf },
    KeyMalformed { #[serde(serialize_with = "lossy")] path: PathBuf },
    KeyNotLost { #[serde(serialize_with = "lossy")] path: PathBuf },
    KeyMissing { #[serde(serialize_with = "lossy")] path: PathBuf },
    KeyWrong { #[serde(serialize_with = "lossy")] path: PathBuf },
}

impl StorageError {
    pub fn code(&self) -> &'static str {
        self.into()
    }

    pub fn is_about_the_key(&self) -> bool {
        matches!(
            self,
            Self::KeyMalformed { .. } | Self::KeyNotLost { .. } | Self::KeyMissing { .. } | Self::KeyWrong { .. }
        )
    }
}

impl fmt::Display for StorageError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&Language::En.say(&format!("refusal-{}", self.code()), &fields_as_args(self)))
    }
}

impl std::error::Error for StorageError {}

/// serde's own way fails on a path that is not UTF-8.
fn lossy<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(&path.display())
}
