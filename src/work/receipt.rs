//! What follows a final document: its receipt and its e-mail. Neither has a draft or a key, so neither is ever
//! repeated blindly: it is looked for, and if that is inconclusive a person is asked.

use anyhow::{Context, Result};

use super::issuing::{Flow, Steps, mismatch, record};
use super::{Run, planning};
use crate::fiscal::{Cents, Document, DocumentKind, DocumentState, Reason, ReasonCode, buyer};
use crate::net::{Cause, Failure};
use crate::provider::Receipt;
use crate::store::DocumentId;
use crate::store::billing::documents::{self, DocumentRow, Mail};
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::TimelineEvent;
use crate::store::review::findings::{self, FindingKind};
use crate::words;

pub(super) fn follow_up(steps: &Steps, sale: &SaleRow, row: &DocumentRow, documents: &[DocumentRow]) -> Result<Flow> {
    let unsure = documents.iter().find(|other| other.kind == DocumentKind::RC && other.is_open());
    if let Some(until) = steps.lag(unsure, sale.paid_at)?.filter(|_| row.wants_receipt) {
        return Ok(Flow::Wait(until));
    }
    let document = steps.provider.read(row.kind, row.provider_id.as_deref().context("the document has no id")?)?;
    match document.filter(|document| document.state == DocumentState::Final) {
        None => steps.run.write(|db| record::cancelled(db, &mut row.clone()))?,
        Some(invoice) if row.wants_receipt => receipt(steps, sale, row, &invoice, unsure)?,
        Some(document) => email(steps, sale, row, &document)?,
    }
    Ok(Flow::Moved)
}

fn stop(run: Run, row: &DocumentRow, reason: Reason, detail: &str) -> Result<()> {
    run.write(|db| record::stopped(db, row, reason, detail))
}

fn receipt(
    steps: &Steps,
    sale: &SaleRow,
    row: &DocumentRow,
    invoice: &Document,
    unsure: Option<&DocumentRow>,
) -> Result<()> {
    let Run { app, company, .. } = steps.run;
    let mut intent = unsure.cloned().unwrap_or_else(|| DocumentRow {
        company_id: company.id,
        sale_id: sale.id,
        parent_id: Some(row.id),
        kind: DocumentKind::RC,
        reference: row.reference.clone(),
        account: row.account.clone(),
        total: invoice.total,
        finalise: true,
        created_at: app.now(),
        ..DocumentRow::default()
    });
    let mut found = steps.provider.receipts(invoice)?;
    found.retain(|receipt| receipt.state == DocumentState::Final);
    match (found.first(), found.iter().map(|receipt| receipt.total).sum::<Cents>()) {
        (Some(_), paid) if paid == invoice.total => {
            return keep(steps.run, row, intent, &found, TimelineEvent::Adopted);
        }
        (Some(other), _) => {
            return stop(steps.run, row, mismatch("receipt", other.number.as_deref().unwrap_or(&other.id)), "");
        }
        (None, _) if unsure.is_some() => {
            return stop(steps.run, row, ReasonCode::OutcomeUnknown.with("step", "receipt"), "");
        }
        (None, _) => {}
    }

    // A receipt takes its invoice's date, unless its own series has moved past that.
    let name = company.policy().series_name(invoice.date.year()).unwrap_or_default();
    let (reached, plan) = steps.run.read(|db| {
        Ok((
            documents::series_date(db, company.id, &row.account, name, DocumentKind::RC)?,
            documents::plan(db, row.id)?,
        ))
    })?;
    intent.date = if reached > Some(invoice.date) { company.today() } else { invoice.date };
    let series = match company.policy().series_for(steps.catalog, DocumentKind::RC, intent.date) {
        Ok(series) => series,
        Err(reason) => return stop(steps.run, row, reason, "").map(|()| company.forget_catalog()),
    };
    intent.series.clone_from(&series.name);
    steps.run.write(|db| documents::save(db, &mut intent))?;
    let method = plan.map(|plan| plan.method).unwrap_or_default();
    let order =
        Receipt { reference: &row.reference, series: &series, date: intent.date, amount: invoice.total, method };
    let failure = match steps.provider.create_receipt(invoice, &order) {
        Ok(receipt) => return keep(steps.run, row, intent, &[receipt], TimelineEvent::Issued),
        Err(failure) if failure.cause == Cause::NoAnswer => return Err(failure.into()),
        Err(failure) => failure,
    };
    steps.run.write(|db| documents::discard(db, intent.id))?;
    steps.refused(&intent, failure).map(drop)
}

fn keep(run: Run, invoice: &DocumentRow, intent: DocumentRow, receipts: &[Document], how: TimelineEvent) -> Result<()> {
    run.write(|db| {
        for (index, receipt) in receipts.iter().enumerate() {
            let mut row = if index == 0 {
                intent.clone()
            } else {
                DocumentRow { id: DocumentId(0), by_hand: true, ..intent.clone() }
            };
            record::save_issued(db, &mut row, &Document { tax: Cents::ZERO, ..receipt.clone() }, None)?;
            how.note().with("document", receipt.number.as_deref().unwrap_or_default()).add(db, row.sale_id)?;
        }
        documents::save(db, &mut DocumentRow { wants_receipt: false, ..documents::get(db, invoice.id)? })
    })
}

fn email(steps: &Steps, sale: &SaleRow, row: &DocumentRow, document: &Document) -> Result<()> {
    let run = steps.run;
    let mark = |mail| run.write(|db| documents::save(db, &mut DocumentRow { mail, ..documents::get(db, row.id)? }));
    if row.mail == Mail::Sending {
        return stop(run, row, ReasonCode::OutcomeUnknown.with("step", "email"), "");
    }
    let (party, _) = buyer::party(&planning::recent_sale(run.app, run.company, sale)?.buyer, None);
    let Some(address) = party.email else { return mark(Mail::None) };
    mark(Mail::Sending)?;
    match steps.provider.email(document, &address) {
        Ok(()) => {
            mark(Mail::Sent)?;
            let note = TimelineEvent::Emailed.note().with("document", row.number.as_deref().unwrap_or_default());
            run.write(|db| note.add(db, sale.id))
        }
        Err(failure @ Failure { cause: Cause::NoAnswer, .. }) => Err(failure.into()),
        // The document stands without it, so this is no reason for review.
        Err(Failure { cause: Cause::Refused | Cause::NotFound, .. }) => {
            run.write(|db| findings::open(db, &record::finding(row, FindingKind::EmailRefused, words::Args::new())))?;
            mark(Mail::None)
        }
        Err(failure) => mark(Mail::Due).and(Err(failure.into())),
    }
}
