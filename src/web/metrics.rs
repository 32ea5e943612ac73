//! Prometheus metrics. No query here grows with the number of sales.

use std::fmt::{Display, Write};
use std::sync::atomic::{AtomicU64, Ordering};

use actix_web::HttpResponse;
use actix_web::http::StatusCode;
use actix_web::web::{self, Data};
use anyhow::Result;

use super::{Health, State};
use crate::app::App;
use crate::net::Service;
use crate::queue::jobs;
use crate::store::billing::sales;
use crate::store::review::problems;
use crate::store::views::tallies;
use crate::store::{Db, free_bytes};

const STATUSES: [u16; 5] = [200, 400, 404, 413, 503];

/// The answers given to webhooks since the start, by status.
#[derive(Default)]
pub(super) struct Deliveries([AtomicU64; STATUSES.len()]);

impl Deliveries {
    pub fn count(&self, status: StatusCode) {
        if let Some(index) = STATUSES.iter().position(|known| status == *known) {
            self.0[index].fetch_add(1, Ordering::Relaxed);
        }
    }
}

pub(super) async fn page(state: Data<State>) -> HttpResponse {
    match web::block(move || render(&state)).await.map_err(anyhow::Error::from).flatten() {
        Ok(text) => HttpResponse::Ok().content_type("text/plain; version=0.0.4").body(text),
        Err(error) => HttpResponse::ServiceUnavailable().body(format!("{error:#}\n")),
    }
}

#[derive(Default)]
struct Text(String);

impl Text {
    /// Labels hold only slugs and our own codes, which need no escaping.
    fn add(&mut self, name: &str, help: &str, samples: impl IntoIterator<Item = (String, impl Display)>) -> Result<()> {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        writeln!(self.0, "# HELP faturista_{name} {help}\n# TYPE faturista_{name} {kind}")?;
        for (labels, value) in samples {
            let labels = if labels.is_empty() { labels } else { format!("{{{labels}}}") };
            writeln!(self.0, "faturista_{name}{labels} {value}")?;
        }
        Ok(())
    }

    fn single(&mut self, name: &str, help: &str, value: impl Display) -> Result<()> {
        self.add(name, help, [(String::new(), value)])
    }
}

fn render(state: &State) -> Result<String> {
    let app = &state.app;
    let mut text = Text::default();
    text.single("healthy", "1 while /healthz answers 200.", u8::from(state.health() == Health::Good))?;
    let answers = STATUSES.iter().zip(&state.deliveries.0);
    let answers = answers.map(|(status, count)| (format!(r#"status="{status}""#), count.load(Ordering::Relaxed)));
    text.add("webhooks_total", "Answers to webhooks.", answers)?;
    app.store.read(|db| {
        queue(&mut text, db)?;
        companies(&mut text, app, db)
    })?;

    let location = app.store.location();
    text.single("database_bytes", "Size of the database's file.", location.database().metadata()?.len())?;
    text.single("disk_free_bytes", "Free space in the data folder.", free_bytes(&location.data_dir)?)?;
    let latest = location.daily_backups().unwrap_or_default().pop().map_or(0, |(at, _)| at.as_second());
    text.single("last_backup_timestamp_seconds", "When the latest daily backup was made, or 0.", latest)?;
    Ok(text.0)
}

fn queue(text: &mut Text, db: &Db) -> Result<()> {
    let jobs::Counts { due, running, waiting, failed } = jobs::counts(db)?;
    let states = [("due", due), ("running", running), ("waiting", waiting), ("failed", failed)];
    text.add("jobs", "Jobs in the queue.", states.map(|(state, count)| (format!(r#"state="{state}""#), count)))?;
    let age = jobs::next_due_since(db)?.map_or(0, |since| db.now.duration_since(since).as_secs().max(0));
    text.single("queue_age_seconds", "The longest that a job now first in its lane has been due.", age)?;
    text.single("findings", "Findings that nobody has explained.", tallies::open_findings(db)?)
}

fn companies(text: &mut Text, app: &App, db: &Db) -> Result<()> {
    let in_review = sales::count_in_review(db)?;
    let proposed = tallies::open_credits(db)?;
    let mut reviews = Vec::new();
    let mut credits = Vec::new();
    let mut documents = Vec::new();
    let mut open_problems = Vec::new();
    let mut calls = Vec::new();
    for company in &app.directory().companies {
        let label = format!(r#"company="{}""#, company.settings.slug);
        reviews.push((label.clone(), in_review.get(&company.id).copied().unwrap_or(0)));
        credits.push((label.clone(), proposed.get(&company.id).copied().unwrap_or(0)));
        for (kind, count) in tallies::issued_on(db, company.id, company.today())? {
            documents.push((format!(r#"{label},type="{kind}""#), count));
        }
        open_problems
            .extend(problems::of_company(db, company.id)?.iter().map(|code| (format!(r#"{label},code="{code}""#), 1)));
        for service in [Service::Stripe, Service::Provider] {
            for (outcome, succeeded) in [("ok", true), ("failed", false)] {
                let labels = format!(r#"{label},service="{service}",outcome="{outcome}""#);
                calls.push((labels, company.traffic.calls(service, succeeded)));
            }
        }
    }
    text.add("sales_in_review", "Sales that wait for a person.", reviews)?;
    text.add("credit_notes_in_review", "Refunds whose credit note waits for a person.", credits)?;
    text.add("documents_today", "Final documents with today's date.", documents)?;
    text.add("problems", "What stops a whole company.", open_problems)?;
    text.add("outbound_calls_total", "Calls to Stripe and to the provider.", calls)
}
