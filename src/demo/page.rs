//! The console's Demo page, which makes things happen in the simulators, and the link that signs straight in.

use std::sync::Arc;
use std::time::Duration;

use askama::Template;
use jiff::Timestamp;
use strum::IntoEnumIterator;
use subtle::ConstantTimeEq;

use super::seller::{Account, Scene, Seller};
use super::stage::Stage;
use crate::app::{ActionResult, NotFound};
use crate::queue::lanes;
use crate::sandbox::{Effect, Fault};
use crate::store::access::users::{self, User};
use crate::store::billing::documents;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::{CompanyId, Db};
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const PAGE: &str = "/demo";
const MAX_LISTED: usize = 8;
/// The page loads itself again for this long after a click, to show the outcome.
const UNDER_WAY: Duration = Duration::from_secs(2);

pub fn routes(stage: &Arc<Stage>) -> Vec<Route> {
    let on_stage = |handler: fn(&Stage, &RequestContext) -> ActionResult<Reply>| {
        let stage = stage.clone();
        move |context: &RequestContext| handler(&stage, context)
    };
    let section = Section::Demo;
    vec![
        section.get("/demo/enter/{token}", Access::Public, on_stage(enter)),
        section.get(PAGE, Access::Admin, on_stage(show)),
        section.post(PAGE, Access::Admin, on_stage(play)).or_show(on_stage(show)),
        section.post("/demo/outage", Access::Admin, on_stage(outage)),
    ]
}

/// The console then speaks the browser's language.
fn enter(stage: &Stage, context: &RequestContext) -> ActionResult<Reply> {
    let is_ours = bool::from(context.params.text("token").as_bytes().ct_eq(stage.entry_token.as_bytes()));
    if !is_ours {
        return Err(NotFound.into());
    }
    let user = context.read(|db| users::by_email(db, super::EMAIL))?.ok_or(NotFound)?;
    let id = context.app.store.write(|db| users::save(db, &User { language: context.language, ..user }))?;
    Ok(Reply::redirect("/").signed_in(context.authenticator().admit(id)?))
}

struct Played {
    at: Timestamp,
    company: &'static str,
    scene: Scene,
    /// With its documents' numbers, once the product knows it.
    sale: Option<(SaleRow, Vec<String>)>,
}

/// A service, and the keys and values of its settings.
type Credentials = (&'static str, Vec<(&'static str, String)>);

#[derive(Template)]
#[template(path = "demo.html")]
struct Page<'a> {
    context: &'a RequestContext,
    sellers: Vec<(String, String)>,
    scenes: Vec<(String, String)>,
    played: Vec<Played>,
    outages: Vec<&'static str>,
    newcomer: &'a Seller,
    credentials: Vec<Credentials>,
}

fn credentials(seller: &Seller) -> Vec<Credentials> {
    let of = |account: &Account, keys: &[&'static str]| {
        let settings = account.settings();
        keys.iter().map(|&key| (key, settings[key].as_str().unwrap_or_default().to_owned())).collect()
    };
    vec![
        ("Stripe", vec![("stripe_key", seller.shop.api_key()), ("webhook_secret", seller.shop.webhook_secret())]),
        ("InvoiceXpress", of(&seller.accounts[0], &["url", "api_key"])),
        ("TOConline", of(&seller.accounts[1], &["api_url", "oauth_url", "client_id", "client_secret", "redirect_uri"])),
        ("Moloni", of(&seller.accounts[2], &["client_id", "client_secret", "redirect_uri", "api_url"])),
    ]
}

fn with_numbers(db: &Db, company: CompanyId, id: &str) -> anyhow::Result<Option<(SaleRow, Vec<String>)>> {
    let Some(sale) = sales::find(db, company, id)? else { return Ok(None) };
    let documents = documents::of_sale(db, sale.id)?;
    let numbers = documents.iter().filter_map(|row| row.step.number()).map(str::to_owned).collect();
    Ok(Some((sale, numbers)))
}

fn show(stage: &Stage, context: &RequestContext) -> ActionResult<Reply> {
    let latest: Vec<_> = stage.played.lock().iter().rev().take(MAX_LISTED).cloned().collect();
    let outcome = |(at, slug, scene, id): (Timestamp, &str, Scene, String)| {
        let seller = stage.seller(slug).ok_or(NotFound)?;
        let sale = stage.company(seller).map(|company| context.read(|db| with_numbers(db, company.id, &id)));
        Ok(Played { at, company: seller.profile.name, scene, sale: sale.transpose()?.flatten() })
    };
    let played: Vec<Played> = latest.into_iter().map(outcome).collect::<ActionResult<_>>()?;
    let is_under_way = played.first().is_some_and(|last| context.app.now() < last.at + UNDER_WAY);
    let choice = |seller: &Seller| (seller.profile.slug.to_owned(), seller.profile.name.to_owned());
    let page = Page {
        context,
        sellers: stage.sellers.iter().map(choice).collect(),
        scenes: context.options("demo-scene", Scene::iter()),
        played,
        outages: stage.outages.lock().clone(),
        newcomer: stage.newcomer(),
        credentials: credentials(stage.newcomer()),
    };
    let reply = context.page(&context.t("nav-demo"), &page)?;
    Ok(if is_under_way && !context.is_post { reply.refreshing(2) } else { reply })
}

fn chosen<'a>(stage: &'a Stage, context: &RequestContext) -> Result<&'a Seller, NotFound> {
    stage.seller(context.form.text("seller")).ok_or(NotFound)
}

fn play(stage: &Stage, context: &RequestContext) -> ActionResult<Reply> {
    let seller = chosen(stage, context)?;
    let scene = context.form.parse("scene").ok_or(NotFound)?;
    let sale = seller.play(scene)?;
    stage.played.lock().push((context.app.now(), seller.profile.slug, scene, sale.id));
    Ok(Reply::done(&format!("{PAGE}?seller={}", seller.profile.slug), "demo_played"))
}

fn outage(stage: &Stage, context: &RequestContext) -> ActionResult<Reply> {
    let seller = chosen(stage, context)?;
    let begins = context.form.given("begin").is_some();
    let mut outages = stage.outages.lock();
    outages.retain(|slug| *slug != seller.profile.slug);
    for account in &seller.accounts {
        account.books.faults().clear();
    }
    if begins {
        outages.push(seller.profile.slug);
        for account in &seller.accounts {
            account.books.faults().add(Fault::any(Effect::Status(503)));
        }
    } else if let Some(company) = stage.company(seller) {
        // It would resume by itself, but a visitor should not have to sit out the back-off.
        context.app.store.write(|db| lanes::release(db, company.id.into()))?;
    }
    Ok(Reply::done(PAGE, if begins { "demo_outage" } else { "demo_outage_over" }))
}
