//! What has changed in the returns that were marked as filed.

use anyhow::Result;
use sha2::{Digest, Sha256};

use super::tally::Tally;
use crate::app::Company;
use crate::fiscal::returns::{self, Amounts, Correction, Figure, Line, ReturnKind};
use crate::fiscal::{Cents, Period};
use crate::store::Db;
use crate::store::returns::filings::{self, Filing};

/// A company's filed returns.
pub struct Filings<'a> {
    db: &'a Db<'a>,
    company: &'a Company,
    pub current: Vec<Filing>,
    /// A digest of the settings that the figures depend on.
    pub basis: String,
}

impl<'a> Filings<'a> {
    pub fn of(db: &'a Db<'a>, company: &'a Company) -> Result<Self> {
        let policy = company.policy();
        let settings = serde_json::to_vec(&(&policy.vat, &policy.products, &policy.return_fields, company.live))?;
        let basis = hex::encode(&Sha256::digest(settings)[..12]);
        Ok(Self { db, company, current: filings::current(db, company.id)?, basis })
    }

    pub fn find(&self, kind: ReturnKind, period: Period) -> Option<&Filing> {
        self.current.iter().find(|filing| filing.kind == kind && filing.period == period)
    }

    /// A month of a filed quarter, or the quarter of a filed month.
    pub fn overlapping(&self, kind: ReturnKind, period: Period) -> Option<&Filing> {
        let mut others = self.current.iter().filter(|filing| filing.kind == kind && filing.period != period);
        others.find(|filing| filing.period.overlaps(period))
    }

    fn oss(&self) -> impl Iterator<Item = &Filing> {
        self.current.iter().filter(|filing| filing.kind == ReturnKind::Oss)
    }

    pub fn last_oss_quarter(&self) -> Option<Period> {
        self.oss().map(|filing| filing.period).max()
    }

    /// Nothing has happened that could change its figures, so its documents need not be read.
    fn is_untouched(&self, filing: &Filing) -> bool {
        filing.touches == 0 && filing.basis == self.basis
    }

    /// Those that had to be compared again, and have nothing to correct.
    pub fn touched_and_holding(&self) -> Result<Vec<Filing>> {
        let mut holding = Vec::new();
        for filing in self.current.iter().filter(|filing| !self.is_untouched(filing)) {
            if self.corrections(filing)?.is_empty() {
                holding.push(filing.clone());
            }
        }
        Ok(holding)
    }

    pub fn corrections(&self, filing: &Filing) -> Result<Vec<Correction>> {
        if self.is_untouched(filing) {
            return Ok(Vec::new());
        }
        let tally = match filing.kind {
            ReturnKind::Oss => Tally::of_oss(self.db, self.company, filing.period)?,
            ReturnKind::Periodic | ReturnKind::Recapitulative => Tally::of(self.db, self.company, filing.period)?,
        };
        self.compare(filing, &tally)
    }

    /// `tally` is that of the filing's period.
    pub fn compare(&self, filing: &Filing, tally: &Tally) -> Result<Vec<Correction>> {
        let filed = filings::figures(self.db, filing)?;
        let mut now = tally.lines(filing.kind);
        if filing.kind == ReturnKind::Oss {
            let mut declared = as_amendments(&filed.lines, filing.period);
            declared.extend(self.amendments_made(filing.period)?);
            return Ok(returns::corrections(&declared, &as_amendments(&now, filing.period)));
        }
        if !filed.has_buyers {
            now = now.into_iter().map(|(figure, amounts)| (figure.without_buyer(), amounts)).collect();
        }
        Ok(returns::corrections(&filed.lines, &now))
    }

    /// What later OSS returns have already declared of the changes to this one.
    fn amendments_made(&self, quarter: Period) -> Result<Vec<Line>> {
        let mut lines = Vec::new();
        for later in self.oss().filter(|filing| filing.period > quarter) {
            lines.extend(filings::figures(self.db, later)?.lines);
        }
        lines.retain(|(figure, _)| matches!(figure, Figure::OssAmendment { filed, .. } if *filed == quarter));
        Ok(lines)
    }

    /// The changes to filed OSS returns that this quarter's declares. Those still open go in the next one to be filed.
    pub fn amendments_in(&self, quarter: Period) -> Result<Vec<Line>> {
        if let Some(filing) = self.find(ReturnKind::Oss, quarter) {
            let mut lines = filings::figures(self.db, filing)?.lines;
            lines.retain(|(figure, _)| matches!(figure, Figure::OssAmendment { .. }));
            return Ok(lines);
        }
        let mut lines = Vec::new();
        if self.last_oss_quarter() != Some(quarter.plus(-1)) {
            return Ok(lines);
        }
        for earlier in self.oss() {
            for Correction { figure, filed, now } in self.corrections(earlier)? {
                lines.push((figure, Amounts { net: Cents::ZERO, tax: now - filed }));
            }
        }
        Ok(lines)
    }
}

fn as_amendments(lines: &[Line], filed: Period) -> Vec<Line> {
    lines.iter().filter_map(|(figure, amounts)| Some((figure.as_amendment(filed)?, *amounts))).collect()
}
