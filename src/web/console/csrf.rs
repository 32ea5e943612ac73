//! The token that shows a form to come from a page of ours.

use sha2::{Digest, Sha256};

pub(super) fn csrf_token_of(session_token: &str) -> String {
    hex::encode(Sha256::digest(format!("csrf {session_token}")))
}
