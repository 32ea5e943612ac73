//! Sealing and keyed hashes: what keeps secrets and buyers' data out of the database in the clear.

mod secret;
mod spool;

use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use hmac::{Hmac, Mac};
use sha2::Sha256;

pub use secret::{Halves, Secret, Split, exposed_json};
pub(crate) use secret::{SealedField, ShownField, split_by_type};
pub use spool::Spool;

use crate::refusal::StorageError;

const NONCE_BYTES: usize = 24;

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

/// 256 random bits as text, for sessions, links and API tokens.
pub fn random_token() -> String {
    hex::encode(random_bytes::<32>())
}

/// The master key.
pub struct Vault(XChaCha20Poly1305);

impl Vault {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        let vault = Self::parse(&bytes).ok_or_else(|| StorageError::KeyMalformed { path: path.to_path_buf() })?;
        Ok(vault)
    }

    /// A key as a person may have saved it: in either case, with spaces, line breaks or a BOM.
    pub fn parse(saved: &[u8]) -> Option<Self> {
        let text = str::from_utf8(saved).ok()?.trim_start_matches('\u{feff}');
        let digits: String = text.split_whitespace().collect();
        let mut key = [0; 32];
        hex::decode_to_slice(digits, &mut key).ok()?;
        Some(Self::with_key(key))
    }

    pub fn with_key(key: [u8; 32]) -> Self {
        Self(XChaCha20Poly1305::new(&key.into()))
    }

    /// Writes a new key to a file that must not exist yet.
    pub fn create(path: &Path) -> Result<Self> {
        write_new_key(path).with_context(|| format!("cannot create the master key {}", path.display()))?;
        Self::load(path)
    }

    /// The result opens only for the same `place`, so it cannot be moved to another row.
    pub fn seal(&self, place: &str, plain: &[u8]) -> Vec<u8> {
        let nonce = random_bytes::<NONCE_BYTES>();
        let payload = Payload { msg: plain, aad: place.as_bytes() };
        let ciphertext = self.0.encrypt(&XNonce::from(nonce), payload).expect("the text is within the cipher's limit");
        [&nonce[..], &ciphertext].concat()
    }

    pub fn open(&self, place: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        self.decrypt(place, sealed).ok_or_else(|| anyhow!("the master key does not open {place}"))
    }

    fn decrypt(&self, place: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, ciphertext) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        let payload = Payload { msg: ciphertext, aad: place.as_bytes() };
        self.0.decrypt(&XNonce::from(*nonce), payload).ok()
    }
}

fn write_new_key(path: &Path) -> std::io::Result<()> {
    let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
    writeln!(file, "{}", random_token())?;
    file.sync_all()?;

    // The file's name survives a power cut only once its folder is synced too.
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(Path::new("/"));
    File::open(folder)?.sync_all()
}

/// One company's key for hashes that allow a search without keeping the value.
#[derive(Clone)]
pub struct HashKey(pub(crate) [u8; 32]);

pub type Hash = [u8; 16];

impl HashKey {
    pub fn generate() -> Self {
        Self(random_bytes())
    }

    pub fn hash(&self, value: &str) -> Hash {
        let mut mac = Hmac::<Sha256>::new_from_slice(&self.0).expect("HMAC takes a key of any length");
        mac.update(value.as_bytes());
        *mac.finalize().into_bytes().first_chunk().expect("a digest has 32 bytes")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_in_its_place_and_with_its_key() {
        let folder = tempfile::tempdir().unwrap();
        let vault = Vault::create(&folder.path().join("one")).unwrap();
        let other = Vault::create(&folder.path().join("two")).unwrap();
        let sealed = vault.seal("sales 1", b"texto");
        assert_eq!(vault.open("sales 1", &sealed).unwrap(), b"texto");
        assert!(vault.open("sales 2", &sealed).is_err());
        assert!(other.open("sales 1", &sealed).is_err());
        assert!(Vault::create(&folder.path().join("one")).is_err(), "a key is never overwritten");
    }
}
