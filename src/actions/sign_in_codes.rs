//! Checks and spends an authenticator's code or a recovery code.

use crate::app::ActionResult;
use crate::refusal::Refusal;
use crate::store::Db;
use crate::store::access::users::{self, User};
use crate::store::access::{audit, recovery_codes};

pub fn totp(secret: &[u8]) -> ActionResult<totp_rs::Totp> {
    Ok(totp_rs::Builder::new().with_secret(secret.to_vec()).build()?)
}

/// Spends a code of either kind, if the user has two-step sign-in.
pub(super) fn check(db: &Db, user: &User, typed: &str) -> ActionResult<()> {
    let Some(secret) = users::totp_secret(db, user.id)? else { return Ok(()) };
    let code: String = typed.to_lowercase().chars().filter(char::is_ascii_alphanumeric).collect();
    if code.is_empty() {
        return Err(Refusal::CodeNeeded.into());
    }
    if recovery_codes::spend(db, user.id, &code)? {
        return Ok(audit::record(db, &user.email, None, "recovery_code_used", &user.email)?);
    }
    spend_totp_code(db, user, &secret, &code)
}

pub(super) fn spend_totp_code(db: &Db, user: &User, secret: &[u8], code: &str) -> ActionResult<()> {
    let digits: String = code.split_whitespace().collect();
    let step = totp(secret)?.check(&digits, db.now.as_second().unsigned_abs()).ok_or(Refusal::CodeWrong)?;
    let was_unused = users::spend_totp_step(db, user.id, step.try_into()?)?;
    if !was_unused {
        return Err(Refusal::CodeWrong.into());
    }
    Ok(())
}
