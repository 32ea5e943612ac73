//! A company's set-up as a list of tasks. It asks no outside service, so it always opens.

use askama::Template;

use super::overview::Owners;
use super::seen::Seen;
use super::{document_summary, series_summary};
use crate::app::ActionResult;
use crate::fiscal::DocumentPolicy;
use crate::store::firm::rehearsals::{self, Stage};
use crate::store::firm::setup;
use crate::web::console::format::Badge;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    vec![Section::Companies.get("/companies/{slug}/setup", Access::Write, show)]
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
enum Status {
    Done,
    ToDo,
    /// An earlier task has to be done first.
    Later,
    Optional,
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
    fn badge(&self, v: &RequestContext) -> Badge {
        let tone = match self.status {
            Status::Done => "good",
            Status::ToDo => "info",
            Status::Later | Status::Optional => "plain",
        };
        v.badge(tone, format!("task-{}", self.status))
    }
}

pub(super) struct Tasks(Vec<Task>);

impl Tasks {
    pub fn read(v: &RequestContext) -> ActionResult<Self> {
        let company = v.company();
        let policy = v.company().policy();
        let settings = &company.settings;
        let (owners, rehearsal, chose_documents) = v.read(|db| {
            let chose = policy.document != DocumentPolicy::default()
                || settings.active
                || setup::was_done(db, company.id, "documents_chosen")?;
            Ok((Owners::read(db, company.id)?, rehearsals::get(db, company.id)?, chose))
        })?;
        let has_stripe = company.live.is_some();
        let has_provider = settings.provider.is_some();
        let has_webhook = settings.stripe.is_connect() || !settings.stripe.webhook_secrets.is_empty();
        let provider = settings.provider.iter().map(|it| it.title().to_owned()).chain(owners.provider.clone());
        let missing = Seen::read(v)?.missing(policy).len();
        let has_rules =
            !policy.taxes.is_empty() || policy.default_exemption.is_some() || !policy.standing_taxes.is_empty();
        let rehearsed = rehearsal.filter(|it| it.stage == Stage::Finished);
        let outcome = |it: &rehearsals::Rehearsal| {
            v.t2("step-rehearsal-summary", "issued", it.tally.issued.sales, "stopped", it.tally.stopped.sales)
        };

        let task = |key, page: &str, (is_done, is_possible), summary: Option<String>| Task {
            key,
            href: v.own(page),
            status: match (is_done, is_possible) {
                (true, _) => Status::Done,
                (false, true) => Status::ToDo,
                (false, false) => Status::Later,
            },
            summary: summary.filter(|text| !text.is_empty()).unwrap_or_else(|| v.t(format!("step-{key}-about"))),
        };
        let optional =
            |task: Task| if task.status == Status::Done { task } else { Task { status: Status::Optional, ..task } };
        let details = v.t1("step-details-summary", "day", v.day(policy.start_date));
        let provider_works = has_provider && (owners.provider.is_some() || settings.active);
        let taxes = if missing > 0 { Some(v.tn("rules-missing-count", missing)) } else { None };
        let exclusions =
            Some(policy.exclusions.len()).filter(|&count| count > 0).map(|count| v.tn("exclusions-count", count));
        let buyers_set =
            settings.buyer_notices || !policy.tax_id_fields.is_empty() || policy.customer_balance.is_some();
        let rehearsal = task(
            "rehearsal",
            "/rehearsal",
            (rehearsed.is_some(), has_stripe && has_provider),
            rehearsed.as_ref().map(outcome),
        );
        Ok(Self(vec![
            task("details", "/setup/details", (true, true), Some(details)),
            task("stripe", "/setup/stripe", (has_stripe, true), owners.stripe),
            task("webhook", "/setup/webhook", (has_webhook, has_stripe), None),
            task("provider", "/setup/provider", (provider_works, true), Some(provider.collect::<Vec<_>>().join(" · "))),
            task(
                "documents",
                "/setup/documents",
                (chose_documents, true),
                chose_documents.then(|| document_summary(v, company)),
            ),
            task(
                "series",
                "/series",
                (policy.series_name(company.today().year()).is_some(), has_provider),
                Some(series_summary(company)),
            ),
            optional(task("buyers", "/setup/buyers", (buyers_set, true), None)),
            optional(task("exclusions", "/setup/exclusions", (exclusions.is_some(), true), exclusions)),
            if settings.active { optional(rehearsal) } else { rehearsal },
            task("taxes", "/taxes", (has_rules && missing == 0, has_provider), taxes),
            task("activate", "/setup/activate", (settings.active, has_stripe && has_webhook && has_provider), None),
        ]))
    }

    pub fn done(&self) -> usize {
        self.0.iter().filter(|task| task.status == Status::Done).count()
    }

    /// Leaves out the optional tasks that were passed over.
    pub fn total(&self) -> usize {
        self.0.iter().filter(|task| task.status != Status::Optional).count()
    }

    pub fn next(&self) -> Option<&Task> {
        self.0.iter().find(|task| task.status == Status::ToDo)
    }
}

#[derive(Template)]
#[template(path = "companies/tasks.html")]
struct Page<'a> {
    v: &'a RequestContext,
    tasks: Tasks,
}

fn show(v: &RequestContext) -> ActionResult<Reply> {
    v.page(&v.t("tab-setup"), &Page { v, tasks: Tasks::read(v)? })
}
