//! A company's set-up as a list of tasks. It tries the credentials briefly, and opens without an answer.

use std::time::Duration;

use askama::Template;

use super::owners::Owners;
use super::seen::Seen;
use super::{LISTS_LIFETIME, document_summary, series_summary, vat_profile};
use crate::actions::readiness;
use crate::app::{ActionResult, Company};
use crate::fiscal::{DocumentPolicy, Reason};
use crate::store::firm::rehearsals::{self, Stage};
use crate::store::firm::setup;
use crate::store::history::{self, entries};
use crate::store::review::findings::FindingKind;
use crate::store::review::problems;
use crate::store::review::worklist::Topic;
use crate::web::console::format::Badge;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};
use crate::words::Language;
use crate::work::{accounts, selftest};

const MAX_WAIT: Duration = Duration::from_secs(4);

pub fn routes() -> Vec<Route> {
    vec![Section::Companies.get("/companies/{slug}/setup", Access::Write, show)]
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Status {
    Done,
    ToDo,
    /// It was done, and does not work.
    Failing,
    /// An earlier task has to be done first.
    Later,
    Optional,
}

impl Status {
    fn required(is_done: bool, is_possible: bool) -> Self {
        if is_done {
            Self::Done
        } else if is_possible {
            Self::ToDo
        } else {
            Self::Later
        }
    }

    fn optional(is_done: bool) -> Self {
        if is_done { Self::Done } else { Self::Optional }
    }
}

pub(super) struct Task {
    /// Its title is the message `step-{key}`, and `step-{key}-about` says what it is for.
    pub key: &'static str,
    pub href: String,
    status: Status,
    /// What was chosen, if anything.
    summary: String,
}

impl Task {
    /// Without a summary, it says what the task is for.
    fn new(context: &RequestContext, key: &'static str, page: &str, status: Status, summary: Option<String>) -> Self {
        let summary = match summary {
            Some(text) if !text.is_empty() => text,
            _ => context.t(format!("step-{key}-about")),
        };
        Self { key, href: context.own(page), status, summary }
    }

    /// A step that was done is not done while it has a fault.
    fn unless(self, fault: Option<String>) -> Self {
        match fault {
            Some(summary) if self.status == Status::Done => Self { status: Status::Failing, summary, ..self },
            _ => self,
        }
    }

    fn badge(&self, context: &RequestContext) -> Badge {
        let tone = match self.status {
            Status::Done => "good",
            Status::ToDo => "info",
            Status::Failing => "bad",
            Status::Later | Status::Optional => "plain",
        };
        context.badge(tone, format!("task-{}", self.status))
    }
}

/// What the outside services show to be wrong with each step, in words.
#[derive(Default)]
struct Faults {
    stripe: Option<String>,
    provider: Option<String>,
    series: Option<String>,
    taxes: Option<String>,
}

impl Faults {
    fn read(context: &RequestContext) -> ActionResult<Self> {
        // Renewing a token here could spend the one that another server holds.
        if context.company().is_archived || context.read(problems::awaits_takeover)? {
            return Ok(Self::default());
        }
        let language = context.language;
        Ok(context.ask_within(MAX_WAIT, move |company| Self::of(company, language)).unwrap_or_default())
    }

    fn of(company: &Company, language: Language) -> Self {
        std::thread::scope(|scope| {
            let stripe = scope.spawn(|| company.live.and_then(|_| readiness::stripe_fault(company)));
            let at_provider = Self::at_provider(company, language);
            let stripe = stripe.join().expect("a read does not panic");
            Self { stripe: stripe.map(|refusal| refusal.say(language)), ..at_provider }
        })
    }

    fn at_provider(company: &Company, language: Language) -> Self {
        let mut faults = Self::default();
        match company.catalog_within(LISTS_LIFETIME) {
            Err(failure) => {
                faults.provider = readiness::provider_fault(company, &failure).map(|refusal| refusal.say(language));
            }
            Ok(catalog) => {
                faults.provider = accounts::nif_fault(company, &catalog).map(|refusal| refusal.say(language));
                for reason in readiness::unusable(company, &catalog) {
                    let is_of_series = matches!(reason, Reason::SeriesMissing { .. });
                    let fault = if is_of_series { &mut faults.series } else { &mut faults.taxes };
                    fault.get_or_insert_with(|| reason.say(language));
                }
            }
        }
        faults
    }
}

/// The Connect platform lacks a secret, or the sweep has found that deliveries are refused or turned off.
fn webhook_fault(context: &RequestContext) -> ActionResult<Option<String>> {
    let company = context.company();
    if let Some(refusal) = readiness::connect_fault(company, context.directory.platform.as_ref()) {
        return Ok(Some(refusal.say(context.language)));
    }
    let broken = [FindingKind::WebhookRefused, FindingKind::WebhookDisabled].map(Topic::Finding);
    let found =
        context.worklist()?.iter().find(|group| group.company_id == company.id && broken.contains(&group.topic));
    Ok(found.map(|group| group.topic.title(context.language)))
}

pub(super) struct Tasks(Vec<Task>);

impl Tasks {
    pub fn read(context: &RequestContext) -> ActionResult<Self> {
        let company = context.company();
        let policy = company.policy();
        let settings = &company.settings;
        let owners = context.read(|db| Owners::read(db, company.id))?;
        let has_stripe = company.live.is_some();
        let has_provider = settings.provider.is_some();
        let has_webhook = settings.stripe.is_connect() || !settings.stripe.webhook_secrets.is_empty();
        let faults = Faults::read(context)?;
        let mut tasks = Vec::new();

        let summary = context.t1("step-details-summary", "day", context.day(policy.start_date));
        tasks.push(Task::new(context, "details", "/setup/details", Status::Done, Some(summary)));
        let status = Status::required(policy.has_vat_profile(), true);
        tasks.push(Task::new(context, "vat", vat_profile::PAGE, status, vat_profile::summary(context)));
        let stripe = Task::new(context, "stripe", "/setup/stripe", Status::required(has_stripe, true), owners.stripe);
        tasks.push(stripe.unless(faults.stripe));
        let webhook = Task::new(context, "webhook", "/setup/webhook", Status::required(has_webhook, has_stripe), None);
        tasks.push(webhook.unless(webhook_fault(context)?));

        let names: Vec<String> =
            settings.provider.iter().map(|provider| provider.title().to_owned()).chain(owners.provider).collect();
        let status = Status::required(has_provider, true);
        let provider = Task::new(context, "provider", "/setup/provider", status, Some(names.join(" · ")));
        tasks.push(provider.unless(faults.provider));

        let chose_documents = policy.document != DocumentPolicy::default()
            || settings.active
            || context.read(|db| setup::was_done(db, company.id, "documents_chosen"))?;
        let summary = chose_documents.then(|| document_summary(context, company));
        tasks.push(Task::new(
            context,
            "documents",
            "/setup/documents",
            Status::required(chose_documents, true),
            summary,
        ));

        let has_series = policy.series_name(company.today().year()).is_some();
        let status = Status::required(has_series, has_provider);
        tasks
            .push(Task::new(context, "series", "/series", status, Some(series_summary(company))).unless(faults.series));

        let buyers_set = settings.buyer_notices
            || !policy.tax_id_fields.is_empty()
            || policy.customer_balance.is_some()
            || policy.issue_connect_sales;
        tasks.push(Task::new(context, "buyers", "/setup/buyers", Status::optional(buyers_set), None));

        let exclusions = policy.exclusions.len();
        let summary = (exclusions > 0).then(|| context.tn("exclusions-count", exclusions));
        tasks.push(Task::new(context, "exclusions", "/setup/exclusions", Status::optional(exclusions > 0), summary));

        tasks.push(past_task(context)?);
        tasks.push(rehearsal_task(context, has_stripe && has_provider)?);
        tasks.push(taxes_task(context, has_provider)?.unless(faults.taxes));
        tasks.push(selftest_task(context, has_stripe && has_provider && has_series)?);

        let status = Status::required(settings.active, has_stripe && has_webhook && has_provider);
        tasks.push(Task::new(context, "activate", "/setup/activate", status, None));
        Ok(Self(tasks))
    }

    pub fn done(&self) -> usize {
        self.0.iter().filter(|task| task.status == Status::Done).count()
    }

    /// Leaves out the optional tasks that were passed over.
    pub fn total(&self) -> usize {
        self.0.iter().filter(|task| task.status != Status::Optional).count()
    }

    pub fn next(&self) -> Option<&Task> {
        self.0.iter().find(|task| matches!(task.status, Status::ToDo | Status::Failing))
    }
}

fn past_task(context: &RequestContext) -> ActionResult<Task> {
    let company = context.company().id;
    let (latest, sums) = context.read(|db| Ok((history::get(db, company)?, entries::sums(db, company)?)))?;
    let is_done = latest.is_some_and(|history| history.is_finished());
    let count = |topic| sums.iter().find(|sum| sum.topic == topic).map_or(0, |sum| sum.count);
    let (missing, twice) = (count(entries::Topic::Missing), count(entries::Topic::Duplicated));
    let summary = is_done.then(|| context.t2("step-past-summary", "missing", missing, "twice", twice));
    Ok(Task::new(context, "past", super::past::PAGE, Status::optional(is_done), summary))
}

fn rehearsal_task(context: &RequestContext, is_possible: bool) -> ActionResult<Task> {
    let company = context.company();
    let latest = context.read(|db| rehearsals::get(db, company.id))?;
    let finished = latest.filter(|rehearsal| rehearsal.stage == Stage::Finished);
    let status = if company.settings.active {
        Status::optional(finished.is_some())
    } else {
        Status::required(finished.is_some(), is_possible)
    };
    let summary = finished.map(|rehearsal| {
        let tally = rehearsal.tally;
        context.t2("step-rehearsal-summary", "issued", tally.issued.sales, "stopped", tally.stopped.sales)
    });
    Ok(Task::new(context, "rehearsal", "/rehearsal", status, summary))
}

fn selftest_task(context: &RequestContext, is_possible: bool) -> ActionResult<Task> {
    let company = context.company();
    let clearance = context.read(|db| selftest::clearance(db, company.id, &company.settings))?;
    let status = Status::required(clearance.allows_finalising(), is_possible);
    let summary = context.t1("step-selftest-summary", "state", <&str>::from(clearance));
    Ok(Task::new(context, "selftest", "/setup/selftest", status, Some(summary)))
}

fn taxes_task(context: &RequestContext, is_possible: bool) -> ActionResult<Task> {
    let policy = context.company().policy();
    let missing = Seen::read(context)?.missing(policy).len();
    let has_rules = policy.has_any_tax();
    let summary = (missing > 0).then(|| context.tn("rules-missing-count", missing));
    Ok(Task::new(context, "taxes", "/taxes", Status::required(has_rules && missing == 0, is_possible), summary))
}

#[derive(Template)]
#[template(path = "companies/tasks.html")]
struct Page<'a> {
    context: &'a RequestContext,
    tasks: Tasks,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    context.page(&context.t("tab-setup"), &Page { context, tasks: Tasks::read(context)? })
}
