//! Runs the matcher over all that was read, and stores what it finds about the period.

use super::commit;
use crate::fiscal::Cents;
use crate::fiscal::matching::{self, Issued, Outcome, Paid, Quotes};
use crate::store::history::entries::{self, Entry, EntryDocument, Topic};
use crate::store::history::inputs::{self, PastDocument, SaleFacts};
use crate::store::history::{History, Stage};
use crate::work::{JobResult, Run};

/// Webhooks wait for the database while a batch is written.
const ENTRIES_PER_COMMIT: usize = 500;

pub(super) fn run(run: Run, history: History) -> JobResult<()> {
    let company = run.company;
    let mut sales = run.read(|db| inputs::sales(db, company.id))?;
    sales.sort_by(|one, other| (one.paid.day, &one.facts.id).cmp(&(other.paid.day, &other.facts.id)));
    let (facts, payments): (Vec<_>, Vec<_>) = sales.into_iter().map(|sale| (sale.facts, sale.paid)).unzip();
    let (issued, shown) = documents(run, &history)?;
    let matching = matching::match_up(&payments, &issued);

    let judged = facts.into_iter().zip(&payments).zip(matching.outcomes);
    let of_payments = judged.map(|((facts, paid), outcome)| payment_entry(facts, paid, outcome, &shown));
    let of_documents = matching.without_payment.iter().map(|&position| document_entry(&shown[position]));
    let mut found = of_payments.chain(of_documents).filter(|entry| (history.from..=history.to).contains(&entry.day));

    // An earlier try may have stored some.
    commit(run, history.clone(), |db| entries::clear(db, company.id))?;
    loop {
        let batch: Vec<Entry> = found.by_ref().take(ENTRIES_PER_COMMIT).collect();
        if batch.is_empty() {
            return commit(run, History { stage: Stage::Finished, ..history }, |_| Ok(()));
        }
        commit(run, history.clone(), |db| batch.iter().try_for_each(|entry| entries::add(db, company.id, entry)))?;
    }
}

/// Each as the matcher takes it and as an entry shows it. One that is on record as a sale's counts as quoting it.
fn documents(run: Run, history: &History) -> JobResult<(Vec<Issued>, Vec<EntryDocument>)> {
    let company = run.company;
    let owners = run.read(|db| entries::recorded_owners(db, company.id))?;
    let split = |PastDocument { mut issued, at_provider, is_simplified }| {
        let Issued { day, total, tax, .. } = issued;
        if let Some(sale) = owners.get(&(issued.number.clone(), day)) {
            issued.quotes = Quotes::of_sale(sale, &|text| company.fingerprint(text));
        }
        let shown = EntryDocument { number: issued.number.clone(), day, total, tax, at_provider, is_simplified };
        (issued, shown)
    };
    let mut documents = run.read(|db| inputs::documents(db, company.id))?;
    // A sale of the period can have been issued by us after the files end.
    if let Some(until) = history.files_until {
        let last_day = documents.last().map_or(until, |last| last.issued.day.max(until));
        documents.extend(run.read(|db| entries::recorded_after(db, company.id, last_day))?);
    }
    Ok(documents.into_iter().map(split).unzip())
}

fn payment_entry(facts: SaleFacts, paid: &Paid, outcome: Outcome, documents: &[EntryDocument]) -> Entry {
    Entry {
        topic: outcome.verdict.into(),
        sale: Some(facts),
        day: paid.day,
        total: paid.total,
        tax: paid.tax,
        documents: outcome.documents.iter().map(|&position| documents[position].clone()).collect(),
        why: outcome.why,
        vat_at_stake: outcome.vat_at_stake,
        uncredited: outcome.uncredited,
        uncredited_vat: outcome.uncredited_vat,
    }
}

/// It may well be a sale that was paid in another way, so no VAT is said to be at stake.
fn document_entry(document: &EntryDocument) -> Entry {
    Entry {
        topic: Topic::WithoutPayment,
        sale: None,
        day: document.day,
        total: document.total,
        tax: Some(document.tax),
        documents: vec![document.clone()],
        why: Vec::new(),
        vat_at_stake: Some(Cents::ZERO),
        uncredited: Cents::ZERO,
        uncredited_vat: Cents::ZERO,
    }
}
