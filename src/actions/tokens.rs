//! Making, revoking and recognising the tokens with which a company's own site calls the API.

use std::time::Duration;

use crate::app::{ActionResult, App};
use crate::fiscal::text;
use crate::refusal::Refusal;
use crate::store::CompanyId;
use crate::store::access::audit;
use crate::store::access::tokens::{self, Token};
use crate::vault::{Secret, random_token};

const MAX_NAME_CHARS: usize = 60;
/// A use is noted no more often than this, so that reads do not each cost a synced write.
const USE_PRECISION: Duration = Duration::from_secs(3600);

/// The token itself, which cannot be shown again.
pub fn create(app: &App, actor: &str, company: CompanyId, name: &str, writes: bool) -> ActionResult<Secret> {
    let name = text::clean(name);
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Err(Refusal::TokenNameInvalid { limit: MAX_NAME_CHARS }.into());
    }
    let secret = Secret::new(&format!("faturista_{}", random_token()));
    app.try_write(|db| {
        if tokens::by_name(db, company, &name)?.is_some() {
            return Err(Refusal::TokenNameTaken { name: name.clone() }.into());
        }
        tokens::add(db, company, &name, secret.expose(), writes)?;
        audit::record(db, actor, Some(company), "token_created", &name)?;
        Ok(())
    })?;
    Ok(secret)
}

pub fn revoke(app: &App, actor: &str, company: CompanyId, name: &str) -> ActionResult<()> {
    let name = text::clean(name);
    app.try_write(|db| {
        let unknown = || Refusal::TokenUnknown { name: text::fit(&name, MAX_NAME_CHARS) };
        let token = tokens::by_name(db, company, &name)?.ok_or_else(unknown)?;
        tokens::remove(db, token.id)?;
        audit::record(db, actor, Some(company), "token_revoked", &token.name)?;
        Ok(())
    })
}

pub fn recognise(app: &App, secret: &str) -> ActionResult<Option<Token>> {
    let Some(token) = app.store.read(|db| tokens::by_secret(db, secret))? else { return Ok(None) };
    if token.used_at.is_none_or(|used_at| used_at + USE_PRECISION <= app.now())
        && let Err(error) = app.store.write(|db| tokens::mark_used(db, token.id))
    {
        // A full disk should not lock buyers out of the company's site.
        tracing::warn!(%error, "the use of a token could not be noted");
    }
    Ok(Some(token))
}
