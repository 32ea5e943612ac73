//! Reads all the entries of a month, and adds them up.

use std::collections::HashMap;

use anyhow::Result;

use super::difference::{Cause, Difference, DifferenceKind};
use super::entries::{Entry, Outcome, dispute, payment, refund};
use crate::app::Company;
use crate::fiscal::movement::Category;
use crate::fiscal::{Cents, DocumentKind, VatBand};
use crate::store::closing::clearing;
use crate::store::closing::closings::Figures;
use crate::store::closing::months::{self, IssuedDocument, Scope};
use crate::store::review::findings::{self, FindingKind};
use crate::store::{Db, SaleId};

#[derive(Default)]
pub(super) struct MonthEntries {
    pub payments: Vec<Entry>,
    pub refunds: Vec<Entry>,
    pub disputes: Vec<Entry>,
    pub credited: Cents,
}

impl MonthEntries {
    pub fn read(db: &Db, company: &Company, scope: &Scope) -> Result<Self> {
        let mut entries = Self::default();
        let mut by_sale = HashMap::<SaleId, Vec<IssuedDocument>>::new();
        for document in months::documents_of_payments(db, scope)? {
            if document.kind == DocumentKind::NC && document.stands() {
                entries.credited += document.total;
            }
            by_sale.entry(document.sale_id).or_default().push(document);
        }
        for sale in months::sales(db, scope)? {
            entries.payments.push(payment(db, &sale, by_sale.get(&sale.id).map_or(&[], Vec::as_slice))?);
        }
        entries.payments.extend(super::terms::payments(db, scope)?);
        for row in months::refunds(db, scope)? {
            entries.refunds.push(refund(db, company, &row)?);
        }
        for row in months::disputes(db, scope)? {
            entries.disputes.push(dispute(db, company, &row)?);
        }
        for movement in clearing::unmatched(db, scope)? {
            let mut entry = Entry::new(
                &movement.id,
                company.policy().day_of(movement.at),
                movement.amount.abs(),
                &movement.currency,
            );
            let finding = findings::find(db, company.id, FindingKind::ChargeWithoutSale, &movement.id)?;
            entry.apply_explanation(db, finding.as_ref(), Outcome::NoneNeeded)?;
            if movement.category == Category::Charge {
                entries.payments.push(entry);
            } else {
                entries.refunds.push(entry);
            }
        }
        Ok(entries)
    }

    pub fn figures(&self, vat: Vec<VatBand>, portuguese_vat: Cents) -> Figures {
        let euros = |entries: &[Entry]| entries.iter().filter_map(|entry| entry.euros).sum();
        let documented = |entries: &[Entry]| entries.iter().map(|entry| entry.documented).sum();
        Figures {
            portuguese_vat: Some(portuguese_vat),
            stripe_total: euros(&self.payments),
            documented_total: documented(&self.payments),
            refunded_total: euros(&self.refunds),
            refunds_credited_total: documented(&self.refunds),
            vat,
        }
    }

    /// The payments whose documents do not add up, found by arithmetic in case no finding was opened.
    pub fn gaps(&self) -> impl Iterator<Item = Difference> {
        self.payments.iter().filter(|entry| entry.outcome == Outcome::Differs).map(|entry| {
            let difference = Difference::new(DifferenceKind::TotalDiffers, &entry.id, Cause::Gap);
            difference.about(entry.sale_id, entry.day, entry.gap(), "eur")
        })
    }
}
