//! Proving who one is, by a password and a one-time code.

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};

use super::throttle::{Guesser, Throttle};
use crate::app::{ActionResult, App};
use crate::limits::heavy;
use crate::refusal::Refusal;
use crate::store::access::users::{self, User};
use crate::store::access::{audit, browsers};
use crate::store::{Db, UserId};
use crate::vault::random_token;

const MIN_PASSWORD_CHARS: usize = 12;
const MAX_PASSWORD_CHARS: usize = 256;

pub(super) fn hash_new_password(password: &str) -> ActionResult<String> {
    if !(MIN_PASSWORD_CHARS..=MAX_PASSWORD_CHARS).contains(&password.chars().count()) {
        return Err(Refusal::PasswordLength { least: MIN_PASSWORD_CHARS, most: MAX_PASSWORD_CHARS }.into());
    }
    let _turn = heavy::take_turn();
    let hash = Argon2::default().hash_password(password.as_bytes()).map_err(|error| anyhow!("{error}"))?;
    Ok(hash.to_string())
}

/// Takes as long for an account that does not exist.
fn is_password(password: &str, hash: Option<&str>) -> bool {
    let _turn = heavy::take_turn();
    match hash.and_then(|hash| PasswordHash::new(hash).ok()) {
        Some(hash) => Argon2::default().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            std::hint::black_box(Argon2::default().hash_password(password.as_bytes()).ok());
            false
        }
    }
}

/// The tokens that a browser gets on signing in.
pub struct SignedIn {
    pub session: String,
    /// Outlasts the session, so that the browser is known at the next sign-in.
    pub browser: String,
}

/// Where a guess comes from, and what limits it.
#[derive(Clone, Copy)]
pub struct Authenticator<'a> {
    pub app: &'a App,
    pub throttle: &'a Throttle,
    pub address: &'a str,
    /// The tokens in the request's cookies. Neither has been checked.
    pub browser: Option<&'a str>,
    pub session: &'a str,
}

impl<'a> Authenticator<'a> {
    fn guesser(self, db: &Db, email: &str) -> anyhow::Result<Guesser<'a>> {
        let stranger = Guesser::Stranger { address: self.address };
        let Some(owner) = users::by_email(db, email)? else { return Ok(stranger) };
        if let Some(token) = self.browser
            && browsers::is_known(db, token, owner.id)?
        {
            return Ok(Guesser::Known { token });
        }
        if users::signed_in(db, self.session)?.is_some_and(|(user, _)| user.id == owner.id) {
            return Ok(Guesser::Known { token: self.session });
        }
        Ok(stranger)
    }

    /// `then` runs in the transaction that spends the one-time code. A `code` of `None` is not asked for.
    fn verify<T>(
        self,
        email: &str,
        password: &str,
        code: Option<&str>,
        then: impl FnOnce(&Db, &User) -> ActionResult<T>,
    ) -> ActionResult<T> {
        let guesser = self.app.store.read(|db| self.guesser(db, email))?;
        let guess = self.throttle.admit(email, guesser, self.app.now())?;
        let checked_hash = self.app.store.read(|db| credentials(db, email))?.map(|(_, hash)| hash);
        if !is_password(password, checked_hash.as_deref()) {
            return Err(Refusal::PasswordWrong.into());
        }
        let result = self.app.try_write(|db| {
            // Checking takes a while, in which the account may have been reset or disabled.
            let (user, hash) = credentials(db, email)?.ok_or(Refusal::PasswordWrong)?;
            if Some(hash) != checked_hash {
                return Err(Refusal::PasswordWrong.into());
            }
            if let Some(code) = code
                && let Some(secret) = users::totp_secret(db, user.id)?
            {
                spend_code(db, &user, &secret, code)?;
            }
            then(db, &user)
        })?;
        guess.was_right();
        Ok(result)
    }

    pub fn sign_in(self, email: &str, password: &str, code: &str) -> ActionResult<SignedIn> {
        self.verify(email, password, Some(code), |db, user| self.start_session(db, user.id, &user.email))
    }

    /// For someone who has just proved themselves with a one-use link.
    pub fn admit(self, user: UserId) -> ActionResult<SignedIn> {
        self.app.try_write(|db| {
            let email = users::get(db, user)?.map(|user| user.email).unwrap_or_default();
            self.start_session(db, user, &email)
        })
    }

    fn start_session(self, db: &Db, user: UserId, email: &str) -> ActionResult<SignedIn> {
        // The browser's token is new each time, so that one which was copied or planted stops being known.
        let tokens = SignedIn { session: random_token(), browser: random_token() };
        if let Some(old) = self.browser {
            browsers::change_token(db, old, &tokens.browser)?;
        }
        browsers::remember(db, &tokens.browser, user)?;
        users::start_session(db, user, &tokens.session, self.address)?;
        audit::record(db, email, None, "signed_in", self.address)?;
        Ok(tokens)
    }

    /// Ends every session but `keep`.
    pub fn change_password(self, user: &User, current: &str, new: &str, keep: i64) -> ActionResult<()> {
        let hash = hash_new_password(new)?;
        self.verify(&user.email, current, None, |db, user| {
            users::set_password_hash(db, user.id, Some(&hash), Some(keep))?;
            audit::record(db, &user.email, None, "password_set", &user.email)?;
            Ok(())
        })
    }

    /// Turns the second factor on with a secret and a code made from it, or off with neither.
    pub fn set_second_factor(
        self,
        user: &User,
        password: &str,
        secret_and_code: Option<(&[u8], &str)>,
    ) -> ActionResult<()> {
        self.verify(&user.email, password, None, |db, user| {
            let mut action = "totp_off";
            if let Some((secret, code)) = secret_and_code {
                spend_code(db, user, secret, code)?;
                action = "totp_on";
            }
            users::set_totp_secret(db, user.id, secret_and_code.map(|(secret, _)| secret))?;
            audit::record(db, &user.email, None, action, &user.email)?;
            Ok(())
        })
    }
}

/// The user with this address and their password's hash, if they may sign in.
fn credentials(db: &Db, email: &str) -> anyhow::Result<Option<(User, String)>> {
    let Some(user) = users::by_email(db, email)? else { return Ok(None) };
    if user.disabled {
        return Ok(None);
    }
    let hash = users::password_hash(db, user.id)?;
    Ok(hash.map(|hash| (user, hash)))
}

pub fn totp(secret: &[u8]) -> ActionResult<totp_rs::Totp> {
    Ok(totp_rs::Builder::new().with_secret(secret.to_vec()).build()?)
}

fn spend_code(db: &Db, user: &User, secret: &[u8], code: &str) -> ActionResult<()> {
    let digits: String = code.split_whitespace().collect();
    let step = totp(secret)?.check(&digits, db.now.as_second().unsigned_abs()).ok_or(Refusal::CodeWrong)?;
    let was_unused = users::spend_totp_step(db, user.id, step.try_into()?)?;
    if !was_unused {
        return Err(Refusal::CodeWrong.into());
    }
    Ok(())
}
