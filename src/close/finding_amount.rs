//! How much money a finding is about.

use anyhow::Result;

use super::entries;
use crate::fiscal::{Cents, money};
use crate::store::Db;
use crate::store::billing::{documents, refunds};
use crate::store::closing::clearing::MovementRow;
use crate::store::closing::months;
use crate::store::review::findings::{Finding, FindingKind};

/// With its currency.
type Amount = (Cents, String);

/// `None` where no single amount is at stake. `unmatched` are the month's movements that belong to no sale.
pub(super) fn of(db: &Db, finding: &Finding, unmatched: &[MovementRow]) -> Result<Option<Amount>> {
    use FindingKind::*;
    let euros = match finding.kind {
        DisputeLost => return dispute(db, finding),
        ChargeWithoutSale => return Ok(movement(finding, unmatched)),
        RefundOfSkippedSale | RefundFailedAfterCredit => {
            let refund = refunds::find(db, finding.company_id, &finding.subject)?;
            let amount = refund.map(|refund| (refund.stripe.amount, refund.stripe.currency));
            return Ok(amount.or_else(|| movement(finding, unmatched)));
        }
        InvoiceOnTerms | InvoiceWrittenOff | SettledWithoutPayment => return Ok(stated_amount(finding)),
        DocumentWithoutPayment | UnknownDocument | MissingFromSaft => total_at_provider(finding),
        DocumentCancelled | DocumentDuplicated | DocumentMissing | CreditWithoutRefund => recorded_total(db, finding)?,
        DocumentChanged => {
            let totals = recorded_total(db, finding)?.zip(total_at_provider(finding));
            totals.map(|(recorded, shown)| recorded - shown)
        }
        TotalDiffers | PaidAfterIssue => gap(db, finding)?,
        RequestTooLate | PaymentInvoicedTwice => invoiced(db, finding)?,
        _ => None,
    };
    Ok(euros.filter(|euros| !euros.is_zero()).map(|euros| (euros, "eur".to_owned())))
}

fn dispute(db: &Db, finding: &Finding) -> Result<Option<Amount>> {
    let Some(sale) = finding.sale_id else { return Ok(None) };
    let dispute = refunds::disputes_of_sale(db, sale)?.into_iter().find(|dispute| dispute.id == finding.subject);
    Ok(dispute.map(|dispute| (dispute.amount, dispute.currency)))
}

fn movement(finding: &Finding, unmatched: &[MovementRow]) -> Option<Amount> {
    let movement = unmatched.iter().find(|movement| movement.id == finding.subject)?;
    Some((movement.amount.abs(), movement.currency.clone()))
}

/// Its message has it, as in `12,30 EUR`.
fn stated_amount(finding: &Finding) -> Option<Amount> {
    let (number, currency) = finding.args.get("amount")?.split_once(' ')?;
    let currency = currency.to_lowercase();
    Some((money::parse_amount(number, &currency).ok()?, currency))
}

/// Its message is the only record of what the provider shows.
fn total_at_provider(finding: &Finding) -> Option<Cents> {
    money::parse_amount(finding.args.get("total")?, "eur").ok()
}

fn recorded_total(db: &Db, finding: &Finding) -> Result<Option<Cents>> {
    let Some(sale) = finding.sale_id else { return Ok(None) };
    let documents = documents::of_sale(db, sale)?;
    let document = documents.iter().find(|row| row.step.provider_id() == Some(finding.subject.as_str()));
    Ok(document.map(|row| row.total))
}

fn invoiced(db: &Db, finding: &Finding) -> Result<Option<Cents>> {
    let Some(sale) = finding.sale_id else { return Ok(None) };
    Ok(Some(documents::of_sale(db, sale)?.standing_invoices().map(|invoice| invoice.total).sum()))
}

/// What was paid less what was invoiced. On terms, that is only what is still owed.
fn gap(db: &Db, finding: &Finding) -> Result<Option<Cents>> {
    let Some(sale) = months::sale(db, finding.sale_id)? else { return Ok(None) };
    let entry = entries::payment_with_documents(db, &sale, &months::documents_of_sale(db, sale.id)?)?;
    if sale.is_on_terms || entry.documents.is_empty() {
        return Ok(None);
    }
    Ok(Some(entry.gap() + entry.withheld))
}
