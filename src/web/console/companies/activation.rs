//! The last look at a company's settings before it starts, or starts again, to issue.

use askama::Template;

use super::owners::Owners;
use super::seen::Seen;
use super::{MAX_WAIT, chosen, series_summary, terms_choice};
use crate::actions::fix::{Fix, Step};
use crate::actions::forecast::Forecast;
use crate::actions::{checkup, companies, selftest};
use crate::app::{ActionError, ActionResult, Company, Settings};
use crate::fiscal::lifecycle::SaleStatus;
use crate::refusal::Refusal;
use crate::store::billing::sales;
use crate::store::closing::sync_cursors::{self, List};
use crate::store::firm::setup;
use crate::web::console::forecasts::Progress;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/activate", Access::Write, show),
        section.post("/companies/{slug}/setup/activate", Access::Write, activate).or_show(show),
    ]
}

/// The message that names it, the answer, and the page that changes it.
type Answer = (&'static str, String, &'static str);

#[derive(Template)]
#[template(path = "companies/activation.html")]
struct Page<'a> {
    context: &'a RequestContext,
    company: &'a Company,
    title: String,
    /// Why it cannot be activated at all.
    obstacle: Option<String>,
    /// What would keep sales from being issued.
    faults: Vec<String>,
    answers: Vec<Answer>,
    waiting: Waiting,
    /// Stripe's past payments have not all been read yet, so more may be waiting.
    is_reading: bool,
    finalises: bool,
    /// It is set to finalise, which has to wait for a self-test.
    needs_selftest: bool,
}

/// The sales that activation would let go.
enum Waiting {
    Planned(Forecast),
    /// So many of so many are planned. The page's next load goes on.
    Planning(usize, usize),
    /// A service did not answer.
    Unplanned(usize),
}

fn waiting(context: &RequestContext) -> ActionResult<Waiting> {
    let (app, company) = (&*context.app, &**context.company());
    let pending = context.read(|db| sales::open(db, company.id, SaleStatus::Pending))?;
    let named: Vec<_> = pending.iter().map(|sale| (sale.stripe_id.as_str(), sale)).collect();
    let retry = Fix { setting: None, step: Step::Retry };
    match context.forecast(&named, |sale| retry.verdict(app, company, company.policy(), sale)) {
        Ok(Progress::Finished(forecast)) => Ok(Waiting::Planned(forecast)),
        Ok(Progress::Unfinished(planned)) => Ok(Waiting::Planning(planned, pending.len())),
        Err(ActionError::Upstream(_)) => Ok(Waiting::Unplanned(pending.len())),
        Err(error) => Err(error),
    }
}

fn faults(context: &RequestContext) -> ActionResult<Vec<String>> {
    let app = context.app.clone();
    let language = context.language;
    let mut faults = match context.ask_within(2 * MAX_WAIT, move |company| checkup::check(&app, company, language)) {
        Some(checkup) => checkup?.faults,
        None => vec![context.t("activation-unchecked")],
    };
    let missing = Seen::read(context)?.missing(context.company().policy()).len();
    if missing > 0 {
        faults.push(context.tn("rules-missing-count", missing));
    }
    Ok(faults)
}

fn answers(context: &RequestContext) -> ActionResult<Vec<Answer>> {
    let company = context.company();
    let policy = context.company().policy();
    let settings = &company.settings;
    let document = &policy.document;
    let owners = context.read(|db| Owners::read(db, company.id))?;
    let joined = |parts: [Option<String>; 2]| parts.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let mode = company.live.map(|live| context.t(if live { "live-mode" } else { "test-mode" }));
    let provider = settings.provider.as_ref().map(|connection| connection.title().to_owned());
    let receipt = policy.issues_receipts(document.kind).then(|| context.t("with-receipt"));
    let default = policy.default_exemption.as_ref().map(|code| context.t1("default-exemption-is", "code", code));
    Ok(vec![
        ("answer-stripe", joined([owners.stripe, mode]), "/setup/stripe"),
        ("answer-provider", joined([provider, owners.provider]), "/setup/provider"),
        ("field-start-date", context.day(policy.start_date), "/setup/details"),
        (
            "field-document-type",
            joined([Some(context.name("invoice-type", document.kind)), receipt]),
            "/setup/documents",
        ),
        ("field-on-terms", context.name("on-terms", terms_choice(policy)), "/setup/documents"),
        ("field-finalize", context.name("finalize", document.finalize), "/setup/documents"),
        ("field-document-date", context.name("dated-on", document.date), "/setup/documents"),
        ("answer-email", context.t(if document.email { "yes" } else { "no" }), "/setup/documents"),
        ("tab-series", series_summary(company), "/series"),
        ("tab-taxes", joined([Some(context.tn("rules-count", policy.taxes.len())), default]), "/taxes"),
        ("step-exclusions", context.tn("exclusions-count", policy.exclusions.len()), "/setup/exclusions"),
        ("field-reviewer", settings.reviewer.clone().unwrap_or_else(|| context.t("reviewer-nobody")), "/setup/details"),
    ])
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company();
    let active = Settings { active: true, ..company.settings.clone() };
    let obstacle = active.check(context.directory.platform.as_ref(), &context.app.config.extra_provider_hosts).err();
    let faults = if obstacle.is_none() { faults(context)? } else { Vec::new() };
    let can_start = obstacle.is_none() && !company.settings.active;
    let waiting = if can_start { waiting(context)? } else { Waiting::Planned(Forecast::default()) };
    let (cursor, was_active) = context.read(|db| {
        Ok((sync_cursors::get(db, company.id, List::Movements)?, setup::was_ever_active(db, company.id)?))
    })?;
    let start = company.policy().start_of(company.policy().start_date);
    let title = context.t(if was_active && !company.settings.active { "company-resume" } else { "step-activate" });
    let page = Page {
        context,
        company,
        title: title.clone(),
        obstacle: obstacle.map(|refusal| refusal.say(context.language)),
        faults,
        answers: answers(context)?,
        waiting,
        is_reading: start < context.app.now()
            && !(cursor.settled && cursor.covers_from.is_some_and(|from| from <= start)),
        needs_selftest: context.read(|db| selftest::is_required(db, company.id, &active))?,
        finalises: company.finalises(company.live == Some(true)),
    };
    context.page(&title, &page)
}

/// A fault issues nothing wrong, since the sales that it touches wait, so a person may go ahead knowingly.
fn activate(context: &RequestContext) -> ActionResult<Reply> {
    if !context.company().settings.active && context.form.given("anyway").is_none() && !faults(context)?.is_empty() {
        return Err(Refusal::ActivationFaults.into());
    }
    companies::activate(&context.app, context.actor(), context.company(), chosen(context, "revision")?)?;
    Ok(Reply::done(&context.own(""), "activated"))
}
