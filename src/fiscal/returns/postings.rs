//! From one final document to the figures that it adds to.

use jiff::civil::Date;
use rust_decimal::Decimal;

use super::bands::{SERVICES, is_oss, recapitulative_type};
use super::{Amounts, Certainty, Field, Figure, Gap, ListedBuyer, Supply, Untaxed};
use crate::fiscal::calendar::Month;
use crate::fiscal::turnover::{self, SoldLine};
use crate::fiscal::{Cents, Period, Plan, Policy, Supplies, VatBand, VatRegion, money};

/// A final invoice or credit note. Its amounts are positive either way.
pub struct Record {
    pub is_credit: bool,
    pub date: Date,
    /// Its sale's.
    pub tax_point: Date,
    pub bands: Vec<Band>,
    /// `None` until it has been read, and for a document whose buyer no return lists.
    pub buyer: Option<ListedBuyer>,
    pub reconversion: Option<Reconversion>,
}

pub struct Band {
    pub vat: VatBand,
    /// Only OSS asks.
    pub supply: Supply,
}

/// What a document in another currency is worth at the rate of its quarter's last day.
#[derive(Clone, Copy)]
pub struct Reconversion {
    pub documented: Cents,
    /// In euros, unrounded.
    pub at_quarter_end: Decimal,
}

pub struct Posting {
    pub figure: Figure,
    /// Negative for a credit note, except in field 40 and its annex.
    pub amounts: Amounts,
    /// The VAT as the document has it, before any reconversion.
    pub documented_tax: Cents,
    /// It rests on a pairing that nobody has confirmed.
    pub is_unconfirmed: bool,
}

impl Posting {
    fn new(figure: Figure, amounts: Amounts) -> Self {
        Self { figure, amounts, documented_tax: amounts.tax, is_unconfirmed: false }
    }
}

impl Reconversion {
    fn of(self, amount: Cents) -> Cents {
        if self.documented.is_zero() {
            return amount;
        }
        money::euros_to_cents(self.at_quarter_end * Decimal::from(amount.0) / Decimal::from(self.documented.0))
    }
}

impl Record {
    pub fn postings(&self, policy: &Policy, seat: VatRegion) -> Vec<Posting> {
        let mut postings = Vec::new();
        for band in &self.bands {
            let vat = &band.vat;
            if vat.rate.is_zero() {
                postings.push(self.exempt(vat, policy, seat));
                postings.extend(self.recapitulative(vat));
            } else if let Ok(region) = vat.region.parse() {
                postings.extend(if self.is_credit { self.adjustment(vat, seat) } else { self.taxed(vat, region) });
            } else if is_oss(vat) {
                postings.push(self.paired(vat, Untaxed::Oss, policy, seat));
                postings.push(self.oss(band));
            } else {
                postings.push(self.unassigned(vat, Gap::ForeignTax));
            }
        }
        postings
    }

    fn signed(&self, vat: &VatBand) -> Amounts {
        let sign = if self.is_credit { -1 } else { 1 };
        Amounts { net: vat.net * sign, tax: vat.tax * sign }
    }

    fn unassigned(&self, vat: &VatBand, gap: Gap) -> Posting {
        let (region, exemption) = (vat.region.clone(), vat.exemption.clone());
        Posting::new(Figure::Unassigned { gap, region, rate: vat.rate.normalize(), exemption }, self.signed(vat))
    }

    fn taxed(&self, vat: &VatBand, region: VatRegion) -> Vec<Posting> {
        let Some((base, tax)) = Field::at_rate(region, vat.rate, self.tax_point) else {
            return vec![self.unassigned(vat, Gap::RateUnknown)];
        };
        [base, tax].map(|field| Posting::new(Figure::Field { region, field }, self.signed(vat))).into()
    }

    /// A taxed credit note lowers no base. Its VAT comes back in field 40, whatever its region.
    fn adjustment(&self, vat: &VatBand, seat: VatRegion) -> Vec<Posting> {
        let field = Figure::Field { region: seat, field: Field::Adjustments };
        let annex = Figure::Annex { month: Month::of(self.date), nif: self.buyer.as_ref().and_then(ListedBuyer::nif) };
        [field, annex].map(|figure| Posting::new(figure, Amounts { net: vat.net, tax: vat.tax })).into()
    }

    fn is_in_eu(&self) -> Option<bool> {
        self.buyer.as_ref()?.is_in_eu()
    }

    fn exempt(&self, vat: &VatBand, policy: &Policy, seat: VatRegion) -> Posting {
        let Some(sales) = vat.exemption.as_deref().and_then(|code| code.parse().ok()) else {
            return self.unassigned(vat, Gap::Unpaired);
        };
        match (sales, self.is_in_eu()) {
            (Untaxed::Code("M40"), None) => self.unassigned(vat, Gap::BuyerUnknown),
            (Untaxed::Code("M40"), Some(false)) => self.paired(vat, Untaxed::ServicesOutsideEu, policy, seat),
            _ => self.paired(vat, sales, policy, seat),
        }
    }

    /// The net value alone: another country's VAT is nowhere in the Portuguese return.
    fn paired(&self, vat: &VatBand, sales: Untaxed, policy: &Policy, seat: VatRegion) -> Posting {
        let Some((destination, certainty)) = policy.return_fields.destination(sales) else {
            return self.unassigned(vat, Gap::Unpaired);
        };
        let figure = match destination.field() {
            Some(field) => Figure::Field { region: seat, field },
            None => self.unassigned(vat, Gap::NoField).figure,
        };
        let amounts = Amounts { tax: Cents::ZERO, ..self.signed(vat) };
        Posting { is_unconfirmed: certainty == Certainty::Unconfirmed, ..Posting::new(figure, amounts) }
    }

    fn recapitulative(&self, vat: &VatBand) -> Option<Posting> {
        let kind = recapitulative_type(vat.exemption.as_deref()?)?;
        if kind == SERVICES && self.is_in_eu() != Some(true) {
            return None;
        }
        let (country, vat_number) = self.buyer.as_ref().map(ListedBuyer::vat_number).unwrap_or_default();
        Some(Posting::new(Figure::Recapitulative { country, vat_number, kind }, self.signed(vat)))
    }

    /// A credit note is netted only within its sale's quarter. Later, it corrects that quarter from its own.
    fn oss(&self, band: &Band) -> Posting {
        let country = band.vat.region.clone();
        let quarter = Period::quarter_of(self.tax_point);
        let figure = if self.is_credit && self.date > quarter.last_day() {
            Figure::OssCorrection { country, quarter }
        } else {
            Figure::Oss { country, supply: band.supply, rate: band.vat.rate.normalize() }
        };
        let mut posting = Posting::new(figure, self.signed(&band.vat));
        if let Some(reconversion) = self.reconversion {
            let Amounts { net, tax } = posting.amounts;
            posting.amounts = Amounts { net: reconversion.of(net), tax: reconversion.of(tax) };
        }
        posting
    }
}

impl Supply {
    /// An unstated kind counts as services.
    pub fn of(policy: &Policy, product: Option<&str>, day: Date) -> Self {
        if policy.supplies_of(product, day) == Some(Supplies::Goods) { Self::Goods } else { Self::Services }
    }
}

/// Shares a band between goods and services by the document's lines or, without its plan, by the sale's.
pub fn split_by_supply(vat: VatBand, plan: Option<&Plan>, sold: &[SoldLine], policy: &Policy, day: Date) -> Vec<Band> {
    let mut parts: Vec<(Option<&str>, Cents)> = Vec::new();
    if let Some(plan) = plan {
        for line in &plan.lines {
            if line.provider_tax.rate == vat.rate && line.provider_tax.region.as_ref() == Some(&vat.region) {
                parts.extend(turnover::by_product(plan, line, sold));
            }
        }
    }
    if !parts.iter().any(|(_, weight)| weight.is_positive()) {
        parts = sold.iter().map(|line| (line.product.as_deref(), line.gross)).collect();
    }
    let supplies = [Supply::Goods, Supply::Services];
    let weights = supplies.map(|supply| {
        let of_kind = parts.iter().filter(|(product, _)| Supply::of(policy, *product, day) == supply);
        of_kind.map(|(_, weight)| *weight).sum::<Cents>()
    });
    let (nets, taxes) = (money::apportion(vat.net, &weights), money::apportion(vat.tax, &weights));
    let mut bands = Vec::new();
    for (index, supply) in supplies.into_iter().enumerate() {
        if weights[index].is_positive() {
            bands.push(Band { vat: VatBand { net: nets[index], tax: taxes[index], ..vat.clone() }, supply });
        }
    }
    bands
}
