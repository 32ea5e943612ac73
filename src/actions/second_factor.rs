//! Turns two-step sign-in on and off, and makes the recovery codes.

use super::sign_in::Authenticator;
use super::sign_in_codes::spend_totp_code;
use crate::app::ActionResult;
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::access::users::{self, User};
use crate::store::access::{audit, recovery_codes};
use crate::vault::random_bytes;

const RECOVERY_CODES: usize = 10;
/// Too many to find from a copy of the database, where only a quick hash protects them.
const RECOVERY_BYTES: usize = 10;

/// Takes a code made from the secret, to show that the authenticator has it. Returns the recovery codes.
pub fn turn_on(by: Authenticator, user: &User, password: &str, secret: &[u8], code: &str) -> ActionResult<Vec<String>> {
    by.verify(&user.email, password, |db, user| {
        if user.has_totp {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        spend_totp_code(db, user, secret, code)?;
        users::set_totp_secret(db, user.id, Some(secret))?;
        audit::record(db, &user.email, None, "totp_on", &user.email)?;
        new_recovery_codes(db, user)
    })
}

pub fn turn_off(by: Authenticator, user: &User, password: &str) -> ActionResult<()> {
    by.verify(&user.email, password, |db, user| {
        if !user.has_totp {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        users::set_totp_secret(db, user.id, None)?;
        Ok(audit::record(db, &user.email, None, "totp_off", &user.email)?)
    })
}

/// The earlier ones stop working.
pub fn renew_recovery_codes(by: Authenticator, user: &User, password: &str) -> ActionResult<Vec<String>> {
    by.verify(&user.email, password, |db, user| {
        if !user.has_totp {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        audit::record(db, &user.email, None, "recovery_codes_made", &user.email)?;
        new_recovery_codes(db, user)
    })
}

/// In groups of five characters.
fn new_recovery_codes(db: &Db, user: &User) -> ActionResult<Vec<String>> {
    let codes: Vec<String> = (0..RECOVERY_CODES).map(|_| hex::encode(random_bytes::<RECOVERY_BYTES>())).collect();
    recovery_codes::replace(db, user.id, &codes)?;
    Ok(codes.iter().map(|code| [&code[..5], &code[5..10], &code[10..15], &code[15..]].join("-")).collect())
}
