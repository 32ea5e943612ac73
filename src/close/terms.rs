//! Sales that are invoiced ahead of their payments: each payment in its own month, and what is owed at a month's end.

use anyhow::Result;
use jiff::civil::Date;
use serde::Serialize;

use super::entries::{self, Entry};
use crate::fiscal::Cents;
use crate::fiscal::calendar::Month;
use crate::fiscal::receipts::{self, Invoiced};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::{documents, terms};
use crate::store::closing::months::{self, MonthSale, Scope};
use crate::store::{Db, SaleId};

/// An invoice on terms that Stripe still showed as unpaid when the month ended. In euro cents.
#[derive(Serialize)]
pub struct Unpaid {
    pub id: String,
    #[serde(skip)]
    pub sale_id: SaleId,
    pub documents: Vec<String>,
    pub tax_point: Date,
    /// Less any withholding.
    pub total: Cents,
    /// Through Stripe, by the month's end.
    pub received: Cents,
    pub outstanding: Cents,
}

/// A person may have linked several invoices to one sale.
fn invoiced(documents: &SaleDocuments) -> Invoiced {
    Invoiced {
        payable: documents.standing_invoices().map(|invoice| invoice.payable()).sum(),
        amount: documents.standing_invoices().map(|invoice| invoice.amount).sum(),
    }
}

/// The month's payments of such sales. Each is documented by its part of the invoice, whatever that one's date.
pub(super) fn payments(db: &Db, scope: &Scope) -> Result<Vec<Entry>> {
    let mut found = Vec::new();
    for sale in months::sales_on_terms_paid(db, scope)? {
        let issued = months::documents_of_sale(db, sale.id)?;
        let documents = documents::of_sale(db, sale.id)?;
        let invoiced = invoiced(&documents);
        let total = documents.standing_invoices().map(|invoice| invoice.total).sum();
        let before_withholding = Invoiced { payable: total, ..invoiced };
        let mut paid = Cents::ZERO;
        for payment in terms::payments(db, sale.id)? {
            let paid_before = paid;
            paid += payment.amount;
            if Month::of(payment.paid_on) != scope.month {
                continue;
            }
            let part = MonthSale { paid: payment.amount, paid_on: payment.paid_on, ..sale.clone() };
            let mut entry = entries::payment_with_documents(db, &part, &issued)?;
            if !entry.documents.is_empty() {
                let share_of = |whole| receipts::total(whole, paid) - receipts::total(whole, paid_before);
                entry.documented = share_of(before_withholding);
                entry.withheld = entry.documented - share_of(invoiced);
                // Converting each payment by itself could round another way than its receipt.
                if sale.currency != "eur" && paid <= invoiced.amount {
                    entry.euros = Some(share_of(invoiced));
                }
            }
            found.push(entries::with_outcome(db, entry, &part, &issued)?);
        }
    }
    Ok(found)
}

/// Those with an invoice. One that lacks it is a difference instead.
pub(super) fn unpaid(db: &Db, scope: &Scope) -> Result<Vec<Unpaid>> {
    let mut found = Vec::new();
    for sale in months::sales_on_terms_open(db, scope)? {
        let documents = documents::of_sale(db, sale.id)?;
        if !documents.has_standing_invoice() {
            continue;
        }
        let invoiced = invoiced(&documents);
        let mut payments = terms::payments(db, sale.id)?;
        payments.retain(|payment| payment.paid_on <= scope.month.last_day());
        let received = receipts::total(invoiced, payments.iter().map(|payment| payment.amount).sum());
        // Stripe goes on asking for what the buyer withheld.
        if received == invoiced.payable {
            continue;
        }
        found.push(Unpaid {
            id: sale.stripe_id,
            sale_id: sale.id,
            documents: documents.standing_invoices().map(|invoice| invoice.name().to_owned()).collect(),
            tax_point: sale.tax_point,
            total: invoiced.payable,
            received,
            outstanding: invoiced.payable - received,
        });
    }
    Ok(found)
}
