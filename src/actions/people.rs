//! The firm's people: adding them, what they may see, and how they get a password. There is no default one.

use std::time::Duration;

use anyhow::Context;

use super::sign_in::hash_new_password;
use crate::app::{ActionResult, App};
use crate::fiscal::text;
use crate::refusal::Refusal;
use crate::store::access::users::{self, Invitation, Role, User};
use crate::store::access::{audit, browsers};
use crate::store::{Db, UserId};
use crate::vault::random_token;
use crate::words::Language;

const MAX_EMAIL_BYTES: usize = 254;
const MAX_NAME_CHARS: usize = 100;
const FIRST_LINK_LIFETIME: Duration = Duration::from_secs(30 * 60);
const LINK_LIFETIME: Duration = Duration::from_secs(3 * 24 * 3600);

/// Returns the token of a one-use link.
fn invite(db: &Db, user: Option<UserId>, lifetime: Duration) -> anyhow::Result<String> {
    let token = random_token();
    users::invite(db, user, &token, lifetime)?;
    Ok(token)
}

/// While there is no administrator: the token of a one-use link that creates the first.
pub fn first_link(app: &App) -> ActionResult<Option<String>> {
    if app.store.read(users::has_administrator)? {
        return Ok(None);
    }
    let token = app.store.write(|db| invite(db, None, FIRST_LINK_LIFETIME))?;
    Ok(Some(token))
}

fn checked(user: User) -> Result<User, Refusal> {
    let email = user.email.trim().to_lowercase();
    if email.len() > MAX_EMAIL_BYTES || email.parse::<lettre::Address>().is_err() {
        return Err(Refusal::EmailInvalid);
    }
    Ok(User { name: text::field(Some(&user.name), MAX_NAME_CHARS).unwrap_or_else(|| email.clone()), email, ..user })
}

/// For the audit trail: who, and what they can reach.
fn describe_access(app: &App, user: &User) -> String {
    let directory = app.directory();
    let limit = user.limit().map(|ids| {
        let slugs = ids.iter().filter_map(|&id| Some(directory.by_id(id)?.settings.slug.as_str()));
        format!(" of [{}]", slugs.collect::<Vec<_>>().join(", "))
    });
    let disabled = if user.disabled { ", disabled" } else { "" };
    format!("{} ({}{}{disabled})", user.email, user.role, limit.unwrap_or_default())
}

fn insert(app: &App, db: &Db, actor: &str, user: &User) -> ActionResult<UserId> {
    if users::by_email(db, &user.email)?.is_some() {
        return Err(Refusal::EmailTaken { email: user.email.clone() }.into());
    }
    audit::record(db, actor, None, "user_added", &describe_access(app, user))?;
    Ok(users::save(db, user)?)
}

/// Returns the token of the one-use link at which they choose their password.
pub fn add(app: &App, actor: &str, user: User) -> ActionResult<String> {
    let user = checked(user)?;
    app.try_write(|db| {
        let id = insert(app, db, actor, &user)?;
        Ok(invite(db, Some(id), LINK_LIFETIME)?)
    })
}

pub fn update(app: &App, actor: &str, user: User) -> ActionResult<()> {
    let user = checked(user)?;
    app.try_write(|db| {
        let had_administrator = users::has_administrator(db)?;
        let id = users::save(db, &user)?;
        if had_administrator && !users::has_administrator(db)? {
            return Err(Refusal::LastAdministrator.into());
        }
        if user.disabled {
            users::end_sessions(db, id, None)?;
        }
        audit::record(db, actor, None, "user_changed", &describe_access(app, &user))?;
        Ok(())
    })
}

/// What a person may change about themselves. The rest is read afresh, in case an administrator has just changed it.
pub fn set_profile(app: &App, user: &User, name: &str, language: Language) -> ActionResult<()> {
    app.try_write(|db| {
        let stored = users::get(db, user.id)?.context("users are never deleted")?;
        users::save(db, &checked(User { name: name.to_owned(), language, ..stored })?)?;
        audit::record(db, &user.email, None, "user_changed", &user.email)?;
        Ok(())
    })
}

/// Ends their password, second factor and sessions, and forgets their browsers. Returns the token of a new link.
pub fn reset(app: &App, actor: &str, email: &str) -> ActionResult<String> {
    app.try_write(|db| {
        let user =
            users::by_email(db, email)?.ok_or_else(|| Refusal::UserUnknown { email: email.trim().to_owned() })?;
        users::set_password_hash(db, user.id, None, None)?;
        users::set_totp_secret(db, user.id, None)?;
        browsers::forget_all(db, user.id)?;
        audit::record(db, actor, None, "user_reset", &user.email)?;
        Ok(invite(db, Some(user.id), LINK_LIFETIME)?)
    })
}

fn open_invitation(db: &Db, token: &str) -> ActionResult<Invitation> {
    Ok(users::invitation(db, token)?.ok_or(Refusal::LinkSpent)?)
}

/// Spends a link. `first` is who to create if it is the first administrator's. Returns the user's id.
pub fn accept(app: &App, token: &str, first: User, password: &str) -> ActionResult<UserId> {
    let first = match app.try_read(|db| open_invitation(db, token))? {
        Invitation::FirstAdministrator => checked(User { role: Role::Administrator, ..first })?,
        Invitation::Of(user) => user,
    };
    let hash = hash_new_password(password)?;
    app.try_write(|db| {
        let id = match open_invitation(db, token)? {
            Invitation::FirstAdministrator => insert(app, db, &first.email, &first)?,
            Invitation::Of(user) => user.id,
        };
        users::set_password_hash(db, id, Some(&hash), None)?;
        audit::record(db, &first.email, None, "password_set", &first.email)?;
        Ok(id)
    })
}

/// Signs the user out everywhere but in the session `keep`.
pub fn end_sessions(app: &App, actor: &str, user: &User, keep: Option<i64>) -> ActionResult<()> {
    app.try_write(|db| {
        users::end_sessions(db, user.id, keep)?;
        audit::record(db, actor, None, "sessions_ended", &user.email)?;
        Ok(())
    })
}
