//! Compares what the provider holds with what we recorded, a month at a time.
//!
//! The list only confirms: it lags, and its pages shift. Whatever it does not confirm is read by its id before
//! anything is concluded. Each run makes one such step and goes to the back of the lane, so that sales go first.

mod ours;
mod unknown_documents;

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use self::unknown_documents::Examined;
use super::Run;
use super::error::MAX_ATTEMPTS;
use super::issuing::rivals;
use super::sweep::mark_unverified_on_error;
use crate::app::Company;
use crate::close::{self, Report};
use crate::fiscal::calendar::Month;
use crate::fiscal::{Catalog, Document, DocumentKind, DocumentState};
use crate::queue::{Next, jobs};
use crate::store::billing::series_dates::{self, SeriesKey};
use crate::store::billing::{documents, sales};
use crate::store::closing::closings::{self, LateChange};
use crate::store::closing::compared::{self, ToRead};
use crate::store::closing::sync_cursors::{self, List};
use crate::store::review::findings::{self, FindingKind, NewFinding};
use crate::store::{Db, stored_struct};
use crate::words;
use crate::work::JobResult;

const OPEN_MONTH_INTERVAL: Duration = Duration::from_secs(6 * 3600);
const OLDER_MONTH_INTERVAL: Duration = Duration::from_secs(14 * 24 * 3600);
/// Further back, a month is read again only when a person asks.
const MAX_MONTHS_WATCHED: i32 = 12;

struct Pass {
    month: Month,
    account: String,
    started_at: Timestamp,
    /// `None` once the list is read.
    page: Option<u32>,
}

stored_struct!(PassV1 for Pass { month: Month, account: String, started_at: Timestamp, page: Option<u32> });

pub(super) fn run(run: Run) -> JobResult<Next> {
    let under_way = run.progress::<Pass>();
    let month = match &under_way {
        Some(pass) => Some(pass.month),
        None => run.read(|db| due_month(db, run.company))?,
    };
    let Some(month) = month else { return Ok(Next::Done) };
    let next = mark_unverified_on_error(run, List::Documents(month), step(run, month, under_way));
    // One month that cannot be read must not keep the others from their turn.
    if next.is_err() && run.job.attempts + 1 >= MAX_ATTEMPTS {
        run.write(|db| jobs::save_progress(db, run.job, None))?;
    }
    next
}

/// What a person asked for comes first, then the latest month, and last one whose reading failed.
fn due_month(db: &Db, company: &Company) -> Result<Option<Month>> {
    let current = Month::of(company.today());
    let mut due = None;
    let mut failed = None;
    for month in close::months(db, company)? {
        let cursor = sync_cursors::get(db, company.id, List::Documents(month))?;
        if cursor.asked_from.is_some() {
            return Ok(Some(month));
        }
        let is_open = month >= current.plus(-1) && !closings::is_signed_off(db, company.id, month)?;
        let end = close::span(company, month).end;
        let is_stale = cursor.covers_to.is_none_or(|to| {
            let interval = if is_open { OPEN_MONTH_INTERVAL } else { OLDER_MONTH_INTERVAL };
            let has_ended_since = to < end && end <= db.now;
            let is_watched = month >= current.plus(-MAX_MONTHS_WATCHED);
            has_ended_since || (is_watched && to + interval <= db.now)
        });
        if !cursor.settled && !cursor.account.is_empty() {
            failed = failed.or(Some(month));
        } else if is_stale || !cursor.settled {
            due = due.or(Some(month));
        }
    }
    Ok(due.or(failed))
}

fn step(run: Run, month: Month, under_way: Option<Pass>) -> JobResult<Next> {
    let Run { app, company, .. } = run;
    let catalog = company.catalog()?;
    let pass = match under_way.filter(|pass| pass.account == catalog.account) {
        Some(pass) => pass,
        None => run.write(|db| begin(db, run, month, &catalog))?,
    };
    if let Some(page) = pass.page {
        list(run, &catalog, pass, page)?;
    } else if let Some(ToRead { provider_id: id, kind }) = run.read(|db| compared::next_to_read(db, company.id))? {
        match run.read(|db| documents::at_provider(db, &catalog.account, &id))? {
            Some(row) if row.company_id == company.id => ours::examine(run, &row)?,
            Some(_) => run.write(|db| unknown_documents::close_finding(db, company, &id))?,
            None => {
                let examined = unknown_documents::examine(run, &catalog, &id, kind)?;
                if examined == Examined::TooEarly {
                    return Ok(Next::Again(run.next_look(pass.started_at)));
                }
            }
        }
        run.write(|db| compared::mark_checked(db, company.id, &id))?;
    } else {
        finish(run, &pass)?;
    }
    Ok(Next::Again(app.now()))
}

fn begin(db: &Db, run: Run, month: Month, catalog: &Catalog) -> Result<Pass> {
    let company = run.company.id;
    compared::clear(db, company)?;
    sync_cursors::change(db, company, List::Documents(month), |cursor| {
        cursor.asked_from = None;
        cursor.account = catalog.account.clone();
    })?;
    for finding in findings::of_kind(db, company, FindingKind::DocumentWithoutPayment)? {
        if let Some(kind) = finding.document_kind
            && Month::of(finding.day) == month
        {
            compared::mark_to_read(db, company, &finding.subject, kind)?;
        }
    }
    let pass = Pass { month, account: catalog.account.clone(), started_at: db.now, page: Some(1) };
    run.save_progress(db, Some(&pass))?;
    Ok(pass)
}

fn list(run: Run, catalog: &Catalog, pass: Pass, number: u32) -> JobResult<()> {
    let company = run.company;
    let page = company.provider()?.list(pass.month.first_day(), pass.month.last_day(), number)?;
    for document in page.documents.iter().filter(|document| document.writer.is_some()) {
        refuse_rival(run, catalog, document)?;
    }
    run.write(|db| {
        for document in page.documents.iter().filter(|document| document.kind != DocumentKind::RC) {
            if document.state != DocumentState::Draft
                && let Some(series) = &document.series
            {
                let key =
                    SeriesKey { company: company.id, account: &catalog.account, name: series, kind: document.kind };
                series_dates::advance(db, &key, document.date)?;
            }
            match documents::at_provider(db, &catalog.account, &document.id)? {
                Some(row) if row.company_id != company.id => {}
                Some(row) if ours::is_confirmed(db, &row, document)? => {
                    ours::update_findings(db, row.id, Some(document))?;
                    compared::mark_checked(db, company.id, &document.id)?;
                }
                Some(_) => compared::mark_to_read(db, company.id, &document.id, document.kind)?,
                None => unknown_documents::note_listed(db, company, &catalog.account, document)?,
            }
        }
        if !page.more {
            compared::mark_unlisted_to_read(db, company.id, &pass.account, pass.month, pass.started_at)?;
        }
        run.save_progress(db, Some(&Pass { page: page.more.then_some(number + 1), ..pass }))
    })?;
    Ok(())
}

/// Another firm's server may use the same provider account, so only a document for one of our own sales counts.
fn refuse_rival(run: Run, catalog: &Catalog, document: &Document) -> JobResult<()> {
    let Err(rival) = rivals::refuse_rival(run.app, document) else { return Ok(()) };
    let is_for_our_sale = run.read(|db| {
        let sale = sales::find(db, run.company.id, sales::stripe_id_in(&document.reference))?;
        Ok(sale.is_some() && documents::at_provider(db, &catalog.account, &document.id)?.is_none())
    })?;
    if is_for_our_sale { Err(rival) } else { Ok(()) }
}

fn finish(run: Run, pass: &Pass) -> Result<()> {
    let company = run.company;
    let month = pass.month;
    let figures = run.read(|db| Report::figures_of(db, company, month))?;
    let elsewhere = run.read(|db| compared::in_other_accounts(db, company.id, &pass.account, month))?;
    let name = month.to_string();
    run.write(|db| {
        let args = words::args([("count", &elsewhere), ("month", &month)]);
        let finding = NewFinding::new(company.id, FindingKind::DocumentsOutOfReach, &name, month.last_day(), args);
        // A month that was signed off had been compared while its account was still connected.
        findings::set(db, elsewhere > 0 && !closings::is_signed_off(db, company.id, month)?, &finding)?;
        compared::clear(db, company.id)?;
        sync_cursors::complete(db, company.id, List::Documents(month), pass.started_at)?;
        closings::save_figures(db, company.id, month, &figures)?;
        // Fallback: flag a signed-off month whose figures changed unnoticed.
        let is_changed =
            closings::get(db, company.id, month)?.is_some_and(|signed| signed.figures.differ_from(&figures));
        if is_changed && closings::flags(db, company.id, month)?.is_empty() {
            let at = close::span(company, month).start;
            closings::flag(db, company.id, LateChange { at, subject: &name, document: None, description: "figures" })?;
        }
        jobs::save_progress(db, run.job, None)
    })
}
