//! Sealing and keyed hashes: what keeps secrets and buyers' data out of the database in the clear.

use std::fmt;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use hmac::{Hmac, Mac};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha2::Sha256;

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
        Ok(Self::parse(&bytes).ok_or_else(|| StorageError::KeyMalformed { path: path.to_path_buf() })?)
    }

    /// A key as a person may have saved it: in either case, with spaces, line breaks or a BOM.
    pub fn parse(saved: &[u8]) -> Option<Self> {
        let digits: String = str::from_utf8(saved).ok()?.trim_start_matches('\u{feff}').split_whitespace().collect();
        let mut key = [0; 32];
        hex::decode_to_slice(digits, &mut key).ok()?;
        Some(Self(XChaCha20Poly1305::new(&key.into())))
    }

    /// Writes a new key to a file that must not exist yet.
    pub fn create(path: &Path) -> Result<Self> {
        let write = || -> std::io::Result<()> {
            let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
            writeln!(file, "{}", random_token())?;
            file.sync_all()?;
            File::open(std::path::absolute(path)?.parent().unwrap_or(Path::new("/")))?.sync_all()
        };
        write().with_context(|| format!("cannot create the master key {}", path.display()))?;
        Self::load(path)
    }

    /// The result opens only for the same `place`, so it cannot be moved to another row.
    pub fn seal(&self, place: &str, plain: &[u8]) -> Vec<u8> {
        let nonce = random_bytes::<NONCE_BYTES>();
        let sealed = self.0.encrypt(&XNonce::from(nonce), Payload { msg: plain, aad: place.as_bytes() });
        [&nonce[..], &sealed.expect("the text is far below the cipher's limit")].concat()
    }

    pub fn open(&self, place: &str, sealed: &[u8]) -> Result<Vec<u8>> {
        let opened = sealed.split_first_chunk::<NONCE_BYTES>().and_then(|(nonce, text)| {
            self.0.decrypt(&XNonce::from(*nonce), Payload { msg: text, aad: place.as_bytes() }).ok()
        });
        opened.ok_or_else(|| anyhow!("the master key does not open {place}"))
    }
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

/// A credential. It is hidden from `Debug`, and serialised only on its way to being sealed.
#[derive(Clone, Default)]
pub struct Secret(SecretString);

impl Secret {
    /// Pasted secrets often come with a space or a line break.
    pub fn new(text: &str) -> Self {
        Self(text.trim().into())
    }

    pub fn expose(&self) -> &str {
        self.0.expose_secret()
    }

    pub fn is_empty(&self) -> bool {
        self.expose().is_empty()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("[secret]")
    }
}

impl Serialize for Secret {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.expose())
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|text| Self::new(&text))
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
