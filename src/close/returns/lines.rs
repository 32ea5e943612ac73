//! The rows of each return. Amounts are euro cents.

use std::collections::BTreeMap;

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;

use super::tally::{Source, Tally, Total};
use crate::fiscal::calendar::Month;
use crate::fiscal::returns::{Amounts, Field, Figure, Form, Gap, Supply, TRIANGULAR};
use crate::fiscal::{Cents, Period, VatRegion, money};

#[derive(Default, Serialize)]
pub struct Lines {
    /// The seat's region first, and then each annex R.
    pub vat_return: Vec<FieldLine>,
    pub unassigned: Vec<UnassignedLine>,
    pub annex_40: Vec<AnnexLine>,
    pub recapitulative: Vec<RecapitulativeLine>,
    pub oss: Vec<OssLine>,
    pub oss_corrections: Vec<OssCorrectionLine>,
    pub oss_rates: Vec<RateLine>,
}

#[derive(Serialize)]
pub struct FieldLine {
    pub region: VatRegion,
    /// Its number on the period's form.
    pub field: &'static str,
    #[serde(skip)]
    pub meaning: Field,
    pub amount: Cents,
    /// For a field of VAT charged: its base times its rate, which the portal checks it against.
    pub base_times_rate: Option<Cents>,
    pub unconfirmed: bool,
    #[serde(skip)]
    pub source: Option<Source>,
}

#[derive(Serialize)]
pub struct UnassignedLine {
    pub why: Gap,
    pub region: String,
    pub rate: Decimal,
    pub exemption: Option<String>,
    #[serde(flatten)]
    pub amounts: Amounts,
    pub unconfirmed: bool,
    #[serde(skip)]
    pub source: Option<Source>,
}

#[derive(Serialize)]
pub struct AnnexLine {
    pub month: Month,
    /// Empty for the buyers without a Portuguese NIF, and `None` while it is not known.
    pub nif: Option<String>,
    #[serde(flatten)]
    pub amounts: Amounts,
    #[serde(skip)]
    pub source: Option<Source>,
}

#[derive(Serialize)]
pub struct RecapitulativeLine {
    pub country: String,
    /// Without its prefix. Empty where it is not known.
    pub vat_number: String,
    #[serde(rename = "type")]
    pub kind: u8,
    pub amount: Cents,
    #[serde(skip)]
    pub source: Option<Source>,
}

#[derive(Serialize)]
pub struct OssLine {
    pub country: String,
    pub supplies: Supply,
    pub rate: Decimal,
    #[serde(flatten)]
    pub amounts: Amounts,
    /// The VAT as the documents have it, each at its own day's exchange rate.
    pub documented_tax: Cents,
    #[serde(skip)]
    pub source: Option<Source>,
}

#[derive(Serialize)]
pub struct OssCorrectionLine {
    pub country: String,
    /// The quarter that it corrects.
    pub period: Period,
    pub tax: Cents,
    /// The part of `tax` that comes from changes to a return already filed, not from this quarter's credit notes.
    pub changed_after_filing: Cents,
    /// The VAT of this quarter's credit notes as they have it, each at its own invoice's exchange rate.
    pub documented_tax: Cents,
    #[serde(skip)]
    pub source: Option<Source>,
}

#[derive(Serialize)]
pub struct RateLine {
    pub currency: String,
    pub period: Period,
    /// Both are `None` while the ECB's rate is not known. The documents' own euros are used meanwhile.
    pub per_euro: Option<Decimal>,
    pub day: Option<Date>,
}

impl RecapitulativeLine {
    /// As the statement takes it.
    pub fn whole_euros(&self) -> Cents {
        money::round(money::major(self.amount, "eur")) * 100
    }
}

impl Lines {
    pub(super) fn of(tally: &Tally, period: Period, seat: VatRegion) -> Self {
        let mut lines = Self::default();
        for (figure, total) in &tally.totals {
            lines.add(figure.clone(), total, period);
        }
        lines.vat_return.sort_by_key(|line| line.region != seat);
        for ((currency, quarter), exchange) in &tally.rates {
            lines.oss_rates.push(RateLine {
                currency: currency.clone(),
                period: *quarter,
                per_euro: exchange.as_ref().map(|exchange| exchange.per_euro),
                day: exchange.as_ref().and_then(|exchange| exchange.day),
            });
        }
        lines
    }

    fn add(&mut self, figure: Figure, total: &Total, period: Period) {
        let Total { amounts, documented_tax, is_unconfirmed: unconfirmed, source } = *total;
        let amount = figure.declared(amounts);
        match figure {
            Figure::Field { region, field } => self.vat_return.push(FieldLine {
                region,
                field: Form::of(period).number(field),
                meaning: field,
                amount,
                base_times_rate: field.rate(region, period.last_day()).map(|rate| money::tax_on(amounts.net, rate)),
                unconfirmed,
                source,
            }),
            Figure::Unassigned { gap, region, rate, exemption } => {
                self.unassigned.push(UnassignedLine { why: gap, region, rate, exemption, amounts, unconfirmed, source })
            }
            Figure::Annex { month, nif } => self.annex_40.push(AnnexLine { month, nif, amounts, source }),
            Figure::Recapitulative { country, vat_number, kind } => {
                self.recapitulative.push(RecapitulativeLine { country, vat_number, kind, amount, source })
            }
            Figure::Oss { country, supply, rate } => {
                self.oss.push(OssLine { country, supplies: supply, rate, amounts, documented_tax, source })
            }
            Figure::OssCorrection { country, quarter } => {
                let line = self.oss_correction(country, quarter);
                line.tax += amount;
                line.documented_tax = documented_tax;
                line.source = source;
            }
            Figure::OssAmendment { country, quarter, .. } => {
                let line = self.oss_correction(country, quarter);
                line.tax += amount;
                line.changed_after_filing += amount;
            }
        }
    }

    /// The return has one row for a country and a quarter, whatever the cause.
    fn oss_correction(&mut self, country: String, period: Period) -> &mut OssCorrectionLine {
        let lines = &mut self.oss_corrections;
        let index = match lines.binary_search_by(|line| (&line.country, line.period).cmp(&(&country, period))) {
            Ok(index) => index,
            Err(index) => {
                let [tax, changed_after_filing, documented_tax] = [Cents::ZERO; 3];
                lines.insert(
                    index,
                    OssCorrectionLine { country, period, tax, changed_after_filing, documented_tax, source: None },
                );
                index
            }
        };
        &mut lines[index]
    }

    /// Across the seat's region and the annexes.
    pub fn sum_of(&self, is_wanted: impl Fn(Field) -> bool) -> Cents {
        self.vat_return.iter().filter(|line| is_wanted(line.meaning)).map(|line| line.amount).sum()
    }

    /// The Portuguese VAT of the period's invoices, with any at a rate that no field takes.
    pub fn vat_charged(&self) -> Cents {
        let at_other_rates = self.unassigned.iter().filter(|line| line.why == Gap::RateUnknown);
        let in_fields = self.sum_of(Field::is_vat_charged);
        in_fields + at_other_rates.map(|line| line.amounts.tax).sum::<Cents>()
    }

    /// The Portuguese VAT of the period's credit notes.
    pub fn vat_credited(&self) -> Cents {
        self.sum_of(|field| field == Field::Adjustments)
    }

    /// Unrounded and without triangular operations, which is what field 7 must equal.
    pub fn recapitulative_total(&self) -> Cents {
        self.recapitulative.iter().filter(|line| line.kind != TRIANGULAR).map(|line| line.amount).sum()
    }

    /// What the quarter's OSS return pays. A country's negative balance is refunded by it, and offsets no other's.
    pub fn oss_payable(&self) -> Cents {
        self.oss_by_country().into_values().filter(|tax| tax.is_positive()).sum()
    }

    pub fn oss_by_country(&self) -> BTreeMap<&str, Cents> {
        let mut balances = BTreeMap::new();
        for line in &self.oss {
            *balances.entry(line.country.as_str()).or_default() += line.amounts.tax;
        }
        for line in &self.oss_corrections {
            *balances.entry(line.country.as_str()).or_default() += line.tax;
        }
        balances
    }
}
