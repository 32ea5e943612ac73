//! What a document adds to the totals that the thresholds look at. Everything is net of VAT, in euro cents.
//!
//! An entry records facts. Whether they make a distance sale is judged when they are added up, so a company that
//! states its kinds of supply later has its earlier sales counted accordingly.

use jiff::civil::Date;
use rust_decimal::Decimal;
use strum::{EnumString, IntoStaticStr};

use super::calendar::Month;
use super::{BuyerKind, Cents, Party, Plan, PlanLine, Policy, Sale, Supplies, VatBand, money, tax_id};

/// The exemption of art. 53.
pub const SMALL_BUSINESS_CODE: &str = "M10";
/// The same exemption, used in another member state.
const CROSS_BORDER_CODE: &str = "M45";

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Measure {
    /// Exempt under art. 53.
    Exempt,
    /// With Portuguese VAT.
    Taxed,
    /// Any other exemption, and foreign VAT.
    Other,
    /// Sold to consumers in other member states. It is in one of the above too.
    EuConsumers,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Of the sale's tax point.
    pub month: Month,
    pub measure: Measure,
    /// An entry with a product repeats that product's part of the entry without one.
    pub product: Option<String>,
    pub net: Cents,
}

/// What is kept of a line that was sold to a consumer in another member state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SoldLine {
    pub id: Option<String>,
    pub product: Option<String>,
    pub gross: Cents,
}

/// A shipping address comes before the buyer's own: a present sent to Porto from Paris never leaves Portugal.
fn is_to_eu_consumer(sale: &Sale, party: &Party) -> bool {
    match (BuyerKind::of(party), sale.shipped_to.as_deref()) {
        (BuyerKind::EuBusiness | BuyerKind::OtherBusiness, _) => false,
        (_, Some(country)) => country != "PT" && tax_id::is_eu(country),
        (kind, None) => kind == BuyerKind::EuConsumer,
    }
}

/// Empty for any other sale than one to a consumer in another member state.
pub fn eu_consumer_lines(sale: &Sale, party: &Party) -> Vec<SoldLine> {
    if !is_to_eu_consumer(sale, party) {
        return Vec::new();
    }
    let priced = sale.lines.iter().filter(|line| line.gross.is_positive());
    priced.map(|line| SoldLine { id: line.id.clone(), product: line.product.clone(), gross: line.gross }).collect()
}

fn measure(region: &str, rate: Decimal, exemption: Option<&str>) -> Measure {
    if exemption == Some(SMALL_BUSINESS_CODE) {
        Measure::Exempt
    } else if !rate.is_zero() && region.starts_with("PT") {
        Measure::Taxed
    } else {
        Measure::Other
    }
}

pub fn of_plan(plan: &Plan, eu_lines: &[SoldLine], tax_point: Date) -> Vec<Entry> {
    let mut entries = of_bands(&plan.vat(plan.tax()), tax_point);
    entries.extend(to_eu_consumer(plan, eu_lines, tax_point));
    entries
}

pub fn of_bands(bands: &[VatBand], tax_point: Date) -> Vec<Entry> {
    let month = Month::of(tax_point);
    let mut entries = Vec::new();
    for band in bands {
        let measure = measure(&band.region, band.rate, band.exemption.as_deref());
        entries.push(Entry { month, measure, product: None, net: band.net });
    }
    entries
}

pub fn to_eu_consumer(plan: &Plan, eu_lines: &[SoldLine], tax_point: Date) -> Vec<Entry> {
    let month = Month::of(tax_point);
    let mut entries = Vec::new();
    for line in plan.lines.iter().filter(|line| may_be_distance_sale(line)) {
        for (product, net) in by_product(plan, line, eu_lines) {
            let whole = Entry { month, measure: Measure::EuConsumers, product: None, net };
            if let Some(product) = product {
                entries.push(Entry { product: Some(product.to_owned()), ..whole.clone() });
            }
            entries.push(whole);
        }
    }
    entries
}

/// What is exempt by its nature, such as health care, is exempt in the buyer's country too.
fn may_be_distance_sale(line: &PlanLine) -> bool {
    matches!(line.exemption.as_deref(), None | Some(SMALL_BUSINESS_CODE | CROSS_BORDER_CODE))
}

/// Lines that a person wrote name none of Stripe's, so they are shared among all the sale's products.
pub(super) fn by_product<'a>(plan: &Plan, line: &PlanLine, eu_lines: &'a [SoldLine]) -> Vec<(Option<&'a str>, Cents)> {
    let follows_stripe = plan.lines.iter().any(|line| line.stripe_line.is_some());
    let mut sources: Vec<&SoldLine> = eu_lines.iter().filter(|sold| sold.id == line.stripe_line).collect();
    if !follows_stripe || sources.is_empty() {
        sources = eu_lines.iter().collect();
    }
    let weights: Vec<Cents> = sources.iter().map(|sold| sold.gross).collect();
    let parts = money::apportion(line.gross - line.tax, &weights);
    sources.iter().map(|sold| sold.product.as_deref()).zip(parts).collect()
}

/// Whether a distance sale on it has Portuguese VAT, or Portugal's exemption of art. 53.
pub fn has_distance_sale_placed_in_portugal(policy: &Policy, plan: &Plan, eu_lines: &[SoldLine], day: Date) -> bool {
    plan.lines.iter().filter(|line| is_placed_in_portugal(line)).any(|line| {
        let parts = by_product(plan, line, eu_lines);
        parts.iter().any(|(product, _)| is_distance_sale(policy, *product, day))
    })
}

fn is_placed_in_portugal(line: &PlanLine) -> bool {
    let tax = &line.provider_tax;
    measure(tax.region.as_deref().unwrap_or("PT"), tax.rate, line.exemption.as_deref()) != Measure::Other
}

/// An unstated kind of supply is taken to be one.
pub fn is_distance_sale(policy: &Policy, product: Option<&str>, day: Date) -> bool {
    policy.supplies_of(product, day) != Some(Supplies::Services)
}

/// A month in which the kind of supply changes counts whole.
fn counts_in(policy: &Policy, product: Option<&str>, month: Month) -> bool {
    is_distance_sale(policy, product, month.first_day()) || is_distance_sale(policy, product, month.last_day())
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct YearTotals {
    pub exempt: Cents,
    pub taxed: Cents,
    /// Invoiced in Portugal by other means, as the company states it.
    pub elsewhere: Cents,
    /// It does not count for art. 53.
    pub other: Cents,
    /// With what the company states that it sold by other means.
    pub distance: Cents,
}

impl YearTotals {
    pub fn of(policy: &Policy, entries: &[Entry]) -> Self {
        let mut totals = Self::default();
        for entry in entries {
            match entry.measure {
                Measure::Exempt => totals.exempt += entry.net,
                Measure::Taxed => totals.taxed += entry.net,
                Measure::Other => totals.other += entry.net,
                Measure::EuConsumers => totals.add_eu_consumers(policy, entry),
            }
        }
        totals
    }

    /// The whole counts by the company's kind of supply. A product's entry then corrects that for its own part.
    fn add_eu_consumers(&mut self, policy: &Policy, entry: &Entry) {
        if counts_in(policy, entry.product.as_deref(), entry.month) {
            self.distance += entry.net;
        }
        if entry.product.is_some() && counts_in(policy, None, entry.month) {
            self.distance -= entry.net;
        }
    }

    pub fn with_other_turnover(mut self, policy: &Policy, year: i16) -> Self {
        let stated = policy.other_turnover_in(year);
        self.elsewhere += stated.domestic;
        self.distance += stated.eu_consumers;
        self
    }

    pub fn add(&mut self, more: &Self) {
        self.exempt += more.exempt;
        self.taxed += more.taxed;
        self.elsewhere += more.elsewhere;
        self.other += more.other;
        self.distance += more.distance;
    }

    pub fn domestic(&self) -> Cents {
        self.exempt + self.taxed + self.elsewhere
    }
}
