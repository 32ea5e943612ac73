//! A rehearsal: starting it, its progress, and what it found.

use std::sync::Arc;

use askama::Template;
use strum::IntoEnumIterator;

use super::lists::Lists;
use super::rules::{self, Gap};
use super::seen::Seen;
use super::{catalog, chosen, in_field, releasable};
use crate::actions::rehearsal::{self, PERIODS};
use crate::app::ActionResult;
use crate::fiscal::rehearsal::{Case, Count};
use crate::fiscal::{Reason, Remedy, TaxRule};
use crate::store::firm::rehearsals::{self, Rehearsal, Stage};
use crate::stripe::dashboard_url;
use crate::web::console::{Access, Reply, RequestContext, RestsOn, Route, Section};

const REFRESH_SECONDS: u32 = 2;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/rehearsal", Access::Read, show),
        section.post("/companies/{slug}/rehearsal", Access::Write, start).or_show(show),
        section.post("/companies/{slug}/rehearsal/stop", Access::Write, stop),
        section
            .post("/companies/{slug}/rehearsal/rules", Access::Write, |context| rules::fill_gaps(context, "/rehearsal"))
            .or_show(show)
            .rests_on(RestsOn::CompanySettings),
    ]
}

#[derive(Template)]
#[template(path = "companies/rehearsing.html")]
struct Running<'a> {
    context: &'a RequestContext,
    rehearsal: Rehearsal,
    percent: i64,
}

#[derive(Template)]
#[template(path = "companies/rehearsal.html")]
struct Page<'a> {
    context: &'a RequestContext,
    rehearsal: Option<Rehearsal>,
    /// Why it did not reach the end.
    unfinished: Option<String>,
    is_connected: bool,
    periods: Vec<(String, String)>,
    catalog: Lists,
    releasable: usize,
    wanted: Vec<(TaxRule, i64)>,
    gaps: Vec<Gap>,
    cases: Vec<Case>,
}

impl Page<'_> {
    /// Each id, with its page in Stripe.
    fn examples<'a>(&self, count: &'a Count) -> Vec<(&'a str, String)> {
        let live = self.context.company().live != Some(false);
        count.examples.iter().map(|id| (id.as_str(), dashboard_url(id, live))).collect()
    }

    fn is_mended(&self, reason: &Reason) -> bool {
        let Reason::TaxUnmapped { condition, .. } = reason else { return false };
        self.wanted.iter().all(|(still, _)| *still != **condition)
    }

    /// The page of the settings that could remove this reason.
    fn remedy_url(&self, reason: &Reason) -> Option<String> {
        let page = reason.remedies().iter().find_map(settings_page)?;
        self.context.can_write().then(|| self.context.own(page))
    }
}

fn settings_page(remedy: &Remedy) -> Option<&'static str> {
    match remedy {
        Remedy::StateTax { .. } => Some("/taxes#untaxed"),
        Remedy::WhoeverBuys { .. } => Some("/taxes#untaxed"),
        Remedy::AdaptToRegime { .. } => Some("/setup/regime-rules"),
        Remedy::MendRule { .. } => Some("/taxes"),
        Remedy::ChooseSeries { .. } => Some("/series"),
        Remedy::AnswerThreshold { .. } => Some(super::vat_profile::PAGE),
        Remedy::SetDescription | Remedy::ChooseTerms => Some("/setup/documents"),
        Remedy::ChooseAmount { is_customer_balance: true } | Remedy::IssueConnectSales => Some("/setup/buyers"),
        Remedy::ChooseAmount { is_customer_balance: false } => None,
        // The rehearsal's own page takes the missing rules.
        Remedy::SaveRule { .. } => None,
        Remedy::StateTaxOnce
        | Remedy::ConfirmGoodsLeft
        | Remedy::TypeExchangeRate
        | Remedy::EditLines
        | Remedy::CorrectBuyer
        | Remedy::IssueToFinalConsumer
        | Remedy::VouchForVatId
        | Remedy::StateWithholding
        | Remedy::IssueAnyway
        | Remedy::TakePayment
        | Remedy::Confirm
        | Remedy::Replace => None,
    }
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let title = context.t("tab-rehearsal");
    let (mut rehearsal, percent) =
        context.read(|db| Ok((rehearsals::get(db, company.id)?, rehearsals::percent_done(db, company.id)?)))?;
    if let Some(rehearsal) = rehearsal.take_if(|rehearsal| rehearsal.is_running()) {
        return Ok(context.page(&title, &Running { context, rehearsal, percent })?.refreshing(REFRESH_SECONDS));
    }
    if let Some(rehearsal) = &mut rehearsal {
        rehearsal.tally.stops.sort_by_key(|(_, count)| -count.sales);
        rehearsal.tally.vat.sort_by_key(|band| -band.rate);
    }
    let unfinished = rehearsal.as_ref().and_then(|rehearsal| match &rehearsal.stage {
        Stage::Failed(args) => Some(context.language.say("failure", args)),
        Stage::Stopped => Some(context.t("rehearsal-stopped")),
        _ => None,
    });
    let catalog = if rehearsal.is_some() { catalog(context) } else { Ok(Arc::default()) };
    let wanted = Seen::read(context)?.still_wanted(company.policy());
    let page = Page {
        context,
        unfinished,
        is_connected: company.live.is_some() && company.provider().is_ok(),
        periods: PERIODS.iter().map(|days| (days.to_string(), context.t1("rehearsal-period", "days", days))).collect(),
        releasable: if rehearsal.is_some() { releasable(context, &catalog)? } else { 0 },
        gaps: rules::gaps(context, wanted.clone(), &catalog),
        wanted,
        cases: Case::iter().collect(),
        rehearsal,
        catalog,
    };
    context.page(&title, &page)
}

fn start(context: &RequestContext) -> ActionResult<Reply> {
    in_field("days", rehearsal::start(&context.app, context.actor(), context.company(), chosen(context, "days")?))?;
    Ok(Reply::redirect(&context.own("/rehearsal")))
}

fn stop(context: &RequestContext) -> ActionResult<Reply> {
    rehearsal::stop(&context.app, context.actor(), context.company())?;
    Ok(Reply::redirect(&context.own("/rehearsal")))
}
