//! Lists every series at the provider, and finds out which invoice each credit note corrects.

use jiff::ToSpan;
use jiff::civil::Date;

use super::commit;
use crate::fiscal::matching::Issued;
use crate::store::history::inputs::{self, PastDocument};
use crate::store::history::{History, Stage};
use crate::work::{JobResult, Run, accounts};

/// Each costs two calls. A credit note that is for none of them is left to the matcher's guess.
const MAX_INVOICES_ASKED: u32 = 6;

/// A month at a time, so that no listing is deep, and up to today, since a credit note can come much later.
pub(super) fn list(run: Run, mut history: History, from: Date, number: u32) -> JobResult<()> {
    let Run { app, company, .. } = run;
    let catalog = company.catalog()?;
    let to = from.last_of_month();
    let page = company.provider()?.list_sales(from, to, number)?;
    let mut documents = Vec::new();
    for document in &page.documents {
        if let Some(issued) = Issued::of(document, &|text| company.fingerprint(text))
            && !accounts::is_anothers(app, company, &catalog, document)?
        {
            let at_provider = (!document.is_simplified).then(|| (document.kind, document.id.clone()));
            documents.push(PastDocument { issued, at_provider, is_simplified: document.is_simplified });
        }
    }
    history.account.clone_from(&catalog.account);
    history.stage = if page.more {
        Stage::ListingDocuments { from, page: number + 1 }
    } else if to < company.today() {
        Stage::ListingDocuments { from: to + 1.day(), page: 1 }
    } else {
        Stage::ReadingCredits
    };
    commit(run, history, |db| documents.iter().try_for_each(|document| inputs::add_document(db, company.id, document)))
}

/// For one credit note that the listing did not tie to its invoice.
pub(super) fn seek_an_invoice(run: Run, history: History) -> JobResult<()> {
    let company = run.company;
    let Some(note) = run.read(|db| inputs::next_note_without_invoice(db, company.id))? else {
        return commit(run, History { stage: Stage::ListingInvoices(None), ..history }, |_| Ok(()));
    };
    let provider = company.provider()?;
    if let Some((kind, id)) = &note.at_provider
        && let Some(invoice) = provider.read(*kind, id)?.and_then(|whole| whole.parent_number)
    {
        return commit(run, history, |db| inputs::end_search(db, company.id, &note.issued.number, Some(&invoice)));
    }
    let candidates = run.read(|db| inputs::likeliest_invoices(db, company.id, &note.issued, MAX_INVOICES_ASKED))?;
    for PastDocument { issued, at_provider, .. } in candidates {
        let Some((kind, id)) = at_provider else { continue };
        let Some(invoice) = provider.read(kind, &id)? else { continue };
        let notes = provider.credit_notes(&invoice)?;
        let numbers: Vec<String> = notes.into_iter().filter_map(|note| note.number).collect();
        commit(run, history.clone(), |db| {
            inputs::mark_asked(db, company.id, &issued.number)?;
            numbers.iter().try_for_each(|note| inputs::end_search(db, company.id, note, Some(&issued.number)))
        })?;
        if numbers.contains(&note.issued.number) {
            return Ok(());
        }
    }
    commit(run, history, |db| inputs::end_search(db, company.id, &note.issued.number, None))
}
