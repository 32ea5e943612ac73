//! What is stored in place of a token or a recovery code.

use sha2::{Digest, Sha256};

pub(in crate::store) fn hash(token: &str) -> [u8; 32] {
    Sha256::digest(token).into()
}
