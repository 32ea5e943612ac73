//! Proving who one is, by a password and a one-time code.

use anyhow::anyhow;
use argon2::Argon2;
use argon2::password_hash::{PasswordHasher, PasswordVerifier, phc::PasswordHash};

use super::sign_in_codes;
use super::throttle::{Guess, Guesser, Throttle};
use crate::app::{ActionError, ActionResult, App};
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

    /// `then` runs in the transaction that finds the password still right, and may ask for more.
    pub(super) fn verify<T>(
        self,
        email: &str,
        password: &str,
        then: impl FnOnce(&Db, &User) -> ActionResult<T>,
    ) -> ActionResult<T> {
        let (outcome, guess) = self.guess(email, password, then)?;
        match &outcome {
            Ok(_) => guess.take_back(),
            Err(ActionError::Refused(Refusal::PasswordWrong)) => return Err(Refusal::OwnPasswordWrong.into()),
            Err(_) => {}
        }
        outcome
    }

    /// Fails by itself only when the guess is not even checked.
    fn guess<T>(
        self,
        email: &str,
        password: &str,
        then: impl FnOnce(&Db, &User) -> ActionResult<T>,
    ) -> ActionResult<(ActionResult<T>, Guess<'a>)> {
        let guesser = self.app.store.read(|db| self.guesser(db, email))?;
        let checked_hash = self.app.store.read(|db| credentials(db, email))?.map(|(_, hash)| hash);
        let guess = self.throttle.admit(email, checked_hash.as_deref(), guesser, self.app.now())?;
        if !is_password(password, checked_hash.as_deref()) {
            return Ok((Err(Refusal::PasswordWrong.into()), guess));
        }
        let outcome = self.app.try_write(|db| {
            // Checking takes a while, in which the account may have been reset or disabled.
            let (user, hash) = credentials(db, email)?.ok_or(Refusal::PasswordWrong)?;
            if Some(hash) != checked_hash {
                return Err(Refusal::PasswordWrong.into());
            }
            then(db, &user)
        });
        Ok((outcome, guess))
    }

    /// With two-step sign-in and no `code`, a right password is refused as `CodeNeeded`.
    pub fn sign_in(self, email: &str, password: &str, code: &str) -> ActionResult<SignedIn> {
        let (outcome, guess) = self.guess(email, password, |db, user| {
            sign_in_codes::check(db, user, code)?;
            self.start_session(db, user.id, &user.email)
        })?;
        match &outcome {
            Ok(_) => guess.clear_earlier(),
            // Clearing here would let someone who has the password guess codes without end.
            Err(ActionError::Refused(Refusal::CodeNeeded)) => guess.take_back(),
            Err(ActionError::Refused(_)) => self.record_failure(email),
            Err(_) => {}
        }
        outcome
    }

    /// A full disk must not change the answer.
    fn record_failure(self, email: &str) {
        let recorded = self.app.store.write(|db| {
            let actor = match users::by_email(db, email)? {
                Some(user) => user.email,
                None if self.throttle.may_record_stranger(db.now) => audit::STRANGER.to_owned(),
                None => return Ok(()),
            };
            audit::record(db, &actor, None, "sign_in_failed", self.address)
        });
        if let Err(error) = recorded {
            tracing::warn!(%error, "a failed sign-in could not be recorded");
        }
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
        self.verify(&user.email, current, |db, user| {
            users::set_password_hash(db, user.id, Some(&hash), Some(keep))?;
            audit::record(db, &user.email, None, "password_set", &user.email)?;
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
