//! Connecting a company's Stripe account, by a restricted key or through Connect.

use askama::Template;
use sha2::{Digest, Sha256};
use strum::IntoEnumIterator;
use subtle::ConstantTimeEq;

use super::{ask, in_field};
use crate::actions::connections::{self, StripeTrial};
use crate::actions::readiness;
use crate::app::{ActionResult, Company, NotFound};
use crate::net::Service;
use crate::refusal::Refusal;
use crate::stripe::permissions::{Grant, Permission, Permissions};
use crate::stripe::setup;
use crate::web::console::format::Badge;
use crate::web::console::held::{self, HoldingField};
use crate::web::console::question::Question;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};
use crate::words::{self, Language};

pub(super) const CONNECT_RETURN: &str = "/connect/return";
const PAGE: &str = "/setup/stripe";
const KEY: &str = "api_key";
/// The account whose owner has just agreed to Connect.
const CONNECTED: &str = "connect_account";
const MAX_PRODUCTS_SHOWN: usize = 5;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/stripe", Access::Write, account),
        section.post("/companies/{slug}/setup/stripe", Access::Write, save).or_show(account),
        section.post("/companies/{slug}/setup/stripe/disconnect", Access::Write, disconnect).or_show(account),
        section.get(CONNECT_RETURN, Access::Write, returned),
        section.get("/companies/{slug}/setup/stripe/connected", Access::Write, connected).or_show(account),
    ]
}

struct Probed {
    /// Its id and name, as far as Stripe tells.
    account: Option<(String, Option<String>)>,
    permissions: Permissions,
}

#[derive(Template)]
#[template(path = "companies/stripe.html")]
struct Account<'a> {
    context: &'a RequestContext,
    /// `None` until there is a key.
    probed: Option<Result<Probed, String>>,
    key: HoldingField<'a>,
    /// For the client, in Portuguese and in English.
    letters: [String; 2],
    consent_url: Option<String>,
}

fn badge(context: &RequestContext, grant: &Grant) -> Badge {
    let tone = match grant {
        Grant::Granted => "good",
        Grant::Missing => "bad",
        Grant::Untried => "plain",
    };
    context.badge(tone, format!("permission-{grant}"))
}

fn account(context: &RequestContext) -> ActionResult<Reply> {
    let probe = |company: &Company| {
        Ok(Probed { account: company.stripe.account()?, permissions: readiness::permissions(company)? })
    };
    let probed = context.company().live.map(|_| ask(context, Service::Stripe, probe));
    let names = Permission::names(Permission::iter());
    let letters = [Language::Pt, Language::En]
        .map(|language| language.say("key-letter", &words::args([("permissions", &names)])));
    let consent_url =
        context.directory.platform.as_ref().and_then(|platform| platform.client_id.as_ref()).map(|client| {
            let state = connect_state(context, &context.company().settings.slug);
            setup::consent_url(&context.app.config.stripe_connect_url, client, &context.link(CONNECT_RETURN), &state)
        });
    let key = held::secret_field(context, KEY, "field-stripe-key", false);
    context.page(&context.t("step-stripe"), &Account { context, probed, key, letters, consent_url })
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    let trial = match held::held(context, &context.form, CONNECTED) {
        Some(account) => connections::try_connected_account(&context.app, context.company(), account)?,
        None => {
            let key = held::secret(context, KEY).unwrap_or_default();
            in_field(KEY, connections::try_stripe_key(&context.app, context.company(), key))?
        }
    };
    if !trial.is_same_account {
        let question = whose(context, &trial);
        if !question.is_agreed() {
            return question.ask();
        }
    }
    connections::save_stripe(&context.app, context.actor(), trial)?;
    Ok(Reply::done(&context.own(PAGE), "stripe_connected"))
}

fn whose<'a>(context: &'a RequestContext, trial: &StripeTrial) -> Question<'a> {
    let tried = &trial.company;
    let mut facts = stripe_facts(context, trial.account.as_ref(), tried.live);
    // Products tell an account that has no name, or whose name is a brand.
    let products = tried.stripe.products().unwrap_or_default().listed;
    let names: Vec<String> = products.into_iter().take(MAX_PRODUCTS_SHOWN).map(|product| product.name).collect();
    facts.push(("answer-products", names.join(", ")));

    let mut warnings = Vec::new();
    if trial.is_another_account {
        warnings.push(context.t("whose-stripe-changes"));
    }
    if !trial.missing.is_empty() {
        let names = Permission::names(trial.missing.iter().copied());
        warnings.push(Refusal::PermissionsMissing { names }.say(context.language));
    }
    let credentials = match &tried.settings.stripe.connect_account {
        Some(account) => held::hold(context, CONNECTED, account),
        None => held::hold(context, KEY, tried.settings.stripe.api_key.expose()),
    };
    Question {
        context,
        title: context.t1("whose-title", "name", &tried.settings.name),
        facts,
        warnings,
        effect: Some(context.t1("whose-stripe-effect", "day", context.day(tried.policy().start_date))),
        yes: context.t("whose-yes"),
        fields: vec![credentials],
        action: context.own(PAGE),
    }
}

fn disconnect(context: &RequestContext) -> ActionResult<Reply> {
    connections::disconnect_stripe(&context.app, context.actor(), context.company())?;
    Ok(Reply::done(&context.own(PAGE), "stripe_disconnected"))
}

/// Only this session can make it, and it holds for one company.
fn connect_state(context: &RequestContext, slug: &str) -> String {
    format!("{slug}.{}", hex::encode(Sha256::digest(format!("connect {slug} {}", context.token))))
}

fn returned(context: &RequestContext) -> ActionResult<Reply> {
    let state = context.query.text("state");
    let slug = state.split_once('.').ok_or(NotFound)?.0;
    context.company_by_slug(slug)?;
    if !bool::from(state.as_bytes().ct_eq(connect_state(context, slug).as_bytes())) {
        return Err(Refusal::ConnectOtherSession.into());
    }
    let code = context.query.given("code").ok_or(Refusal::ConnectDeclined)?;
    let account = connections::redeem_connect_code(&context.app, code)?;
    let (name, value) = held::hold(context, CONNECTED, &account);
    Ok(Reply::redirect(&format!("/companies/{slug}{PAGE}/connected?{name}={value}")))
}

/// The browser may have been signed in to another client's Stripe account.
fn connected(context: &RequestContext) -> ActionResult<Reply> {
    let account = held::held(context, &context.query, CONNECTED).ok_or(Refusal::ConnectOtherSession)?;
    let trial = connections::try_connected_account(&context.app, context.company(), account)?;
    whose(context, &trial).ask()
}

/// Such as `Oficina Exemplo (acct_exemplo)`, and its mode.
pub(super) fn stripe_facts(
    context: &RequestContext,
    account: Option<&(String, Option<String>)>,
    live: Option<bool>,
) -> Vec<(&'static str, String)> {
    let name = match account {
        Some((id, Some(name))) => format!("{name} ({id})"),
        Some((id, None)) => id.clone(),
        None => context.t("account-unknown"),
    };
    let mode = context.t(if live == Some(true) { "live-mode" } else { "test-mode" });
    vec![("answer-stripe", name), ("answer-mode", mode)]
}
