//! A company's settings as the simulation chooses them, and what they allow.

use faturista::fiscal::OnTerms;
use faturista::sandbox::{HeldDocument, HeldType};
use jiff::ToSpan;
use jiff::civil::{Date, date};
use rust_decimal::Decimal;
use serde_json::{Value, json};

use super::judge::{Sold, Verdict, require, stripe_id};
use super::stage::Stage;
use crate::world::Seller;

/// The metadata key of the sales that a shop's plug-in may be invoicing.
pub const PLUG_IN_KEY: &str = "loja";
const EARLIEST_START: Date = date(2026, 12, 1);
const EXEMPTIONS: [&str; 2] = ["M07", "M10"];

#[derive(Clone, Debug)]
pub struct Rules {
    pub active: bool,
    pub start_date: Date,
    pub excludes_plug_in: bool,
    pub kind: HeldType,
    pub finalize: bool,
    pub on_terms: Option<OnTerms>,
    pub email: bool,
    pub series: &'static str,
    /// Otherwise only 23% has a rule.
    pub maps_reduced_rates: bool,
    pub exemption: Option<&'static str>,
}

impl Rules {
    /// Random ones that cover every sale and let it through.
    pub fn workable(stage: &Stage) -> Self {
        Self {
            active: true,
            start_date: EARLIEST_START,
            excludes_plug_in: false,
            kind: stage.one_of(&[HeldType::FT, HeldType::FR]),
            finalize: stage.chance(0.9),
            on_terms: Some(if stage.chance(0.85) { OnTerms::AtFinalisation } else { OnTerms::AtPayment }),
            email: stage.chance(0.3),
            series: stage.one_of(&["WEB", "WEB", "OUTRA"]),
            maps_reduced_rates: true,
            exemption: Some(stage.one_of(&EXEMPTIONS)),
        }
    }

    /// The same with one thing changed, so that no other difference hides a failure to notice it.
    pub fn with_one_change(mut self, stage: &Stage) -> Self {
        match stage.below(10) {
            0 => self.active = !self.active,
            1 => self.finalize = !self.finalize,
            2 => self.kind = if self.kind == HeldType::FT { HeldType::FR } else { HeldType::FT },
            3 => self.series = if self.series == "WEB" { "OUTRA" } else { "WEB" },
            4 => self.maps_reduced_rates = !self.maps_reduced_rates,
            5 => self.exemption = stage.one_of(&[None, Some(EXEMPTIONS[0]), Some(EXEMPTIONS[1])]),
            6 => self.excludes_plug_in = !self.excludes_plug_in,
            7 => self.start_date = stage.one_of(&[stage.today(), stage.today() + 1.day()]),
            8 => self.on_terms = stage.one_of(&[None, Some(OnTerms::AtFinalisation), Some(OnTerms::AtPayment)]),
            _ => self.start_date = EARLIEST_START,
        }
        self
    }

    pub fn covering_everything(self) -> Self {
        Self { start_date: EARLIEST_START, excludes_plug_in: false, ..self }
    }

    /// With today's credentials.
    pub fn settings(&self, seller: &Seller) -> Value {
        let mut changes = json!({
            "active": self.active,
            "start_date": self.start_date,
            "document": {"type": self.kind, "finalize": self.finalize, "email": self.email, "on_terms": self.on_terms},
            "series": [{"name": self.series}],
            "default_exemption": self.exemption,
        });
        if !self.maps_reduced_rates {
            changes["taxes"] = json!([seller.rule("23", "PT")]);
        }
        if self.excludes_plug_in {
            changes["exclusions"] = json!([{"metadata": {"key": PLUG_IN_KEY}}]);
        }
        seller.settings(changes)
    }

    pub fn skip(&self, sold: &Sold) -> bool {
        sold.first_paid_on < self.start_date || (self.excludes_plug_in && sold.is_from_plug_in)
    }

    pub fn allow_finalising(&self, draft: &HeldDocument, sold: Option<&Sold>) -> Verdict {
        require(self.active, "finalised for a paused company")?;
        require(self.finalize, "finalised although finalising is off")?;
        require(draft.series == self.series, "finalised in a series that is no longer chosen")?;
        // A credit note has the taxes of its invoice.
        if draft.kind == HeldType::NC {
            return Ok(());
        }
        let mut kind = self.kind;
        if let Some(terms) = sold.and_then(|sold| sold.terms.as_ref()) {
            // A replacement goes by its original's choice, and only an FT at finalisation can be due later.
            let is_replacement = draft.reference != stripe_id(draft);
            let was_ahead = draft.kind == HeldType::FT && draft.due_date() == Some(terms.due_date.max(draft.date));
            let is_ahead = if is_replacement { was_ahead } else { self.on_terms == Some(OnTerms::AtFinalisation) };
            if is_ahead {
                kind = HeldType::FT;
                require(draft.due_date() == Some(terms.due_date.max(draft.date)), "finalised without its due date")?;
            } else {
                require(!terms.payments.is_empty(), "finalised unpaid, although the company has not chosen that")?;
            }
        }
        require(draft.kind == kind, "finalised as a type that is no longer chosen")?;
        for line in &draft.lines {
            if draft.exemption.as_deref() == Some("M40") {
                require(self.maps_reduced_rates, "finalised under a rule that was removed")?;
            } else if line.rate.is_zero() {
                require(draft.exemption.as_deref() == self.exemption, "finalised with an outdated exemption")?;
            } else if line.rate != Decimal::from(23) {
                require(self.maps_reduced_rates, "finalised under a rule that was removed")?;
            }
        }
        Ok(())
    }
}
