//! A sale and a company's policy become a plan for one document, or every reason why they cannot.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::money::{self, Exchange};
use super::reason::Reasons;
use super::tax_rules::{self, Basis, Resolver};
use super::{
    AmountChoice, Catalog, Cents, Decisions, Document, DocumentKind, Party, PaymentMethod, Policy, ProviderTax, Reason,
    ReasonCode, Sale, Series, Settlement, VatBand, buyer, calendar, lines, text,
};

pub const NOTES_LIMIT: usize = 400;

/// Everything that a document says, in euro cents, apart from who the buyer is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub kind: DocumentKind,
    pub series: Series,
    pub date: Date,
    /// Each is positive, and its quantity divides both its gross and its net.
    pub lines: Vec<PlanLine>,
    pub notes: String,
    pub method: PaymentMethod,
    /// What the document covers, in the sale's currency.
    pub amount: Cents,
    /// The VAT that Stripe charged, when the document is of the whole sale, in euros and taxed as Stripe did.
    pub stripe_tax: Option<Cents>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlanLine {
    pub description: String,
    pub quantity: i64,
    pub gross: Cents,
    pub tax: Cents,
    pub provider_tax: ProviderTax,
    pub exemption: Option<String>,
    pub basis: Basis,
    pub stripe_line: Option<String>,
}

impl Plan {
    pub fn total(&self) -> Cents {
        self.lines.iter().map(|line| line.gross).sum()
    }

    pub fn tax(&self) -> Cents {
        self.lines.iter().map(|line| line.tax).sum()
    }

    /// How far a document's VAT is from Stripe's, or from the planned one where Stripe has none to compare.
    pub fn rounding(&self, issued_tax: Cents) -> Cents {
        issued_tax - self.stripe_tax.unwrap_or_else(|| self.tax())
    }

    pub fn exemption(&self) -> Option<&str> {
        self.lines.iter().find_map(|line| line.exemption.as_deref())
    }

    /// The plan that a document made or changed by hand would have had, so that it can be credited and reported.
    pub fn describing(document: &Document, catalog: &Catalog, policy: &Policy) -> Self {
        let lines = document.lines.iter().filter(|line| line.gross.is_positive()).map(|line| {
            let listed = line.tax_id.as_deref().and_then(|id| catalog.tax(id));
            let exempt = tax_rules::exempt_tax(policy, catalog).filter(|_| line.rate.is_zero());
            let alike = catalog.taxes.iter().find(|tax| tax.rate == line.rate && tax.region == line.region);
            let unlisted = || ProviderTax { rate: line.rate, region: line.region.clone(), ..ProviderTax::default() };
            PlanLine {
                description: text::clean(&line.description),
                quantity: 1,
                gross: line.gross,
                tax: line.tax,
                provider_tax: listed.or(exempt).or(alike).cloned().unwrap_or_else(unlisted),
                exemption: document.exemption.clone().filter(|_| line.rate.is_zero()),
                ..PlanLine::default()
            }
        });
        let mut lines: Vec<PlanLine> = lines.collect();
        if lines.iter().map(|line| line.gross).sum::<Cents>() != document.total {
            lines::scale(&mut lines, document.total);
        }
        let series = Series { name: document.series.clone().unwrap_or_default(), ..Series::default() };
        Self { kind: document.kind, series, date: document.date, lines, amount: document.total, ..Self::default() }
    }

    /// The VAT by rate. What the provider's rounding made of it, `issued_tax`, is spread over the taxed bands.
    pub fn vat(&self, issued_tax: Cents) -> Vec<VatBand> {
        let mut bands: Vec<VatBand> = Vec::new();
        for line in &self.lines {
            let region = line.provider_tax.region.clone().unwrap_or_else(|| "PT".to_owned());
            let band = VatBand {
                region,
                rate: line.provider_tax.rate,
                exemption: line.exemption.clone(),
                net: Cents::ZERO,
                tax: Cents::ZERO,
            };
            let same = |known: &VatBand| {
                (&known.region, known.rate, &known.exemption) == (&band.region, band.rate, &band.exemption)
            };
            let index = bands.iter().position(same).unwrap_or_else(|| {
                bands.push(band);
                bands.len() - 1
            });
            bands[index].net += line.gross - line.tax;
            bands[index].tax += line.tax;
        }
        let weights: Vec<Cents> =
            bands.iter().map(|band| if band.rate.is_zero() { Cents::ZERO } else { band.tax.max(Cents(1)) }).collect();
        let roundings = money::apportion(issued_tax - self.tax(), &weights);
        for (band, rounding) in bands.iter_mut().zip(roundings) {
            band.tax += rounding;
            band.net -= rounding;
        }
        bands
    }
}

/// All that a plan depends on, beside the sale.
pub struct PlanContext<'a> {
    pub policy: &'a Policy,
    pub catalog: &'a Catalog,
    pub decisions: &'a Decisions,
    /// The ECB's rate for the payment's day, for a sale in another currency.
    pub exchange: Option<&'a Exchange>,
    pub today: Date,
    /// The date of the last document in the series that the payment's day would use.
    pub series_last_date: Option<Date>,
    pub month_signed_off: bool,
}

#[derive(Debug)]
pub enum Verdict {
    Issue(Box<Plan>, Box<Party>),
    Review(Vec<Reason>),
    Skip(Reason),
}

pub fn plan(sale: &Sale, given: &PlanContext) -> Verdict {
    let PlanContext { policy, catalog, decisions, .. } = *given;
    if let Some(reason) = policy.skips(sale).filter(|_| !decisions.not_invoiced_elsewhere || sale.total.is_zero()) {
        return Verdict::Skip(reason);
    }
    let mut reasons = Reasons::default();
    check_origin(sale, given, &mut reasons);
    let amount = amount_to_issue(sale, given, &mut reasons);
    if amount.is_zero() {
        return Verdict::Skip(ReasonCode::ZeroTotal.into());
    }

    let (party, tax_id_valid) = buyer::party(&sale.buyer, decisions.buyer.as_ref());
    let resolver = Resolver { policy, catalog, decisions, buyer_country: party.address.country.as_deref() };
    let (mut lines, credits) = match &decisions.lines {
        Some(edits) => (lines::from_edits(edits, amount, &resolver, &mut reasons), Vec::new()),
        None => lines::from_sale(sale, &resolver, &mut reasons),
    };
    let mut codes: Vec<&str> = lines.iter().filter_map(|line| line.exemption.as_deref()).collect();
    codes.sort_unstable();
    codes.dedup();
    if codes.len() > 1 {
        reasons.add(ReasonCode::ExemptionsMixed.with("codes", codes.join(", ")));
    }
    buyer::check(&party, tax_id_valid, &codes, &mut reasons);

    let paid_on = policy.day_of(sale.arose_at);
    let date = calendar::document_date(paid_on, given.today, given.series_last_date, given.month_signed_off);
    let kind = policy.document.kind;
    let series = policy.series_for(catalog, kind, date).map_err(|reason| reasons.add(reason)).ok();
    if series.is_some() && kind == DocumentKind::FT && policy.document.receipt {
        policy.series_for(catalog, DocumentKind::RC, date).map_err(|reason| reasons.add(reason)).ok();
    }
    let typed = decisions.exchange_rate.map(|per_euro| Exchange { per_euro, day: None });
    let exchange = typed.as_ref().or(given.exchange).filter(|_| sale.currency != "eur");
    if sale.currency != "eur" && exchange.is_none() {
        reasons.add(ReasonCode::ExchangeRateMissing.with("currency", sale.currency.to_uppercase()));
    }
    let (Some(series), true) = (series, reasons.0.is_empty()) else {
        return Verdict::Review(reasons.0);
    };

    let total = exchange.map_or(amount, |exchange| exchange.to_euro_cents(amount, &sale.currency));
    if total.is_zero() {
        return Verdict::Skip(ReasonCode::ZeroTotal.into());
    }
    if exchange.is_some() || lines.iter().map(|line| line.gross).sum::<Cents>() != total {
        lines::scale(&mut lines, total);
    }
    lines.iter_mut().for_each(lines::settle_quantity);
    let notes =
        notes(Some(paid_on).filter(|&day| day != date), exchange.map(|rate| (amount, &*sale.currency, rate)), &credits);
    let is_stated = lines.iter().any(|line| matches!(line.basis, Basis::Stated(_) | Basis::Standing(_)));
    let stripe_tax = (exchange.is_none() && amount == sale.total && !is_stated).then_some(sale.tax);
    let plan = Plan { kind, series, date, lines, notes, method: sale.method(), amount, stripe_tax };
    Verdict::Issue(Box::new(plan), Box::new(party))
}

/// Signs that someone else has invoiced the sale, or will.
fn check_origin(sale: &Sale, given: &PlanContext, reasons: &mut Reasons) {
    if given.decisions.not_invoiced_elsewhere {
        return;
    }
    if sale.awaits_invoice {
        reasons.add(ReasonCode::InvoiceMissing);
    }
    if given.policy.excluded_products(sale).0 > 0 {
        reasons.add(ReasonCode::MaybeInvoicedElsewhere.with("why", "partly_excluded"));
    }
    if sale.stripe_is_merchant {
        reasons.add(ReasonCode::MaybeInvoicedElsewhere.with("why", "merchant_of_record"));
    }
    if sale.finalised_at.is_some_and(|time| given.policy.day_of(time) < given.policy.start_date) {
        reasons.add(ReasonCode::MaybeInvoicedElsewhere.with("why", "finalised_before_start"));
    }
}

fn amount_to_issue(sale: &Sale, given: &PlanContext, reasons: &mut Reasons) -> Cents {
    if sale.total.is_negative() {
        reasons.add(ReasonCode::NegativeAmount);
        return sale.total;
    }
    let by_policy = given.policy.customer_balance.filter(|_| sale.settlement == Settlement::CustomerBalance);
    match (given.decisions.amount.or(by_policy), sale.settlement) {
        (Some(AmountChoice::Paid), _) => return sale.paid(),
        (Some(AmountChoice::Total), _) => {}
        (None, _) if sale.paid() == sale.total => {}
        (None, Settlement::OutsideStripe) => reasons.add(ReasonCode::PaidOutsideStripe),
        (None, settlement) => reasons.add(ReasonCode::PaidDiffers.with("settlement", settlement)),
    }
    sale.total
}

/// In Portuguese, like the document. What the law asks for comes first, so that only the credits can be cut.
fn notes(operation_day: Option<Date>, foreign: Option<(Cents, &str, &Exchange)>, credits: &[String]) -> String {
    let mut notes = Vec::new();
    if let Some(day) = operation_day {
        notes.push(format!("Data da operação: {} (art. 36.º, n.º 5, al. f) do CIVA).", calendar::portuguese(day)));
    }
    if let Some((amount, currency, exchange)) = foreign {
        let (original, code) = (money::with_comma(money::major(amount, currency)), currency.to_uppercase());
        let source = exchange.day.map(|day| format!(" (BCE, {})", calendar::portuguese(day))).unwrap_or_default();
        let rate = money::with_comma(exchange.per_euro);
        notes.push(format!("Valor original: {original} {code}; câmbio 1 EUR = {rate} {code}{source}."));
    }
    if !credits.is_empty() {
        notes.push(format!("Crédito deduzido: {}.", credits.join("; ")));
    }
    text::fit(&notes.join(" "), NOTES_LIMIT)
}
