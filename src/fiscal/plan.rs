//! What a document is to say.

use jiff::civil::Date;

use super::tax_rules::{self, Basis};
use super::withholding::Withheld;
use super::{
    Catalog, Cents, Document, DocumentKind, DocumentLine, PaymentMethod, Policy, ProviderTax, Series, ServicePeriod,
    VatBand, lines, money, text,
};

pub const MAX_NOTES_CHARS: usize = 400;

/// Everything that a document says, in euro cents, apart from who the buyer is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Plan {
    pub kind: DocumentKind,
    pub series: Series,
    pub date: Date,
    /// Only for an invoice that is issued ahead of its payment.
    pub due_date: Option<Date>,
    /// Each is positive, and its quantity divides both its gross and its net.
    pub lines: Vec<PlanLine>,
    pub notes: String,
    pub method: PaymentMethod,
    /// What the document covers, in the sale's currency, less any withholding.
    pub amount: Cents,
    /// The VAT that Stripe charged, when the document is of the whole sale, in euros and taxed as Stripe did.
    pub stripe_tax: Option<Cents>,
    pub withholding: Option<Withheld>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlanLine {
    pub description: String,
    /// The description states it too.
    pub period: Option<ServicePeriod>,
    pub quantity: i64,
    pub gross: Cents,
    pub tax: Cents,
    pub provider_tax: ProviderTax,
    pub exemption: Option<String>,
    pub basis: Basis,
    pub stripe_line: Option<String>,
    pub item: Item,
    /// For a credit note, the place of the invoice's line that it credits.
    pub credited_line: Option<usize>,
}

/// What a line is in the provider's list of items.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub is_goods: bool,
    /// The provider's own item. Without it, the adapter uses a generic one.
    pub code: Option<String>,
}

impl Plan {
    pub fn total(&self) -> Cents {
        self.lines.iter().map(|line| line.gross).sum()
    }

    /// What the buyer pays.
    pub fn payable(&self) -> Cents {
        self.total() - Withheld::amount_of(self.withholding)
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
        let priced = document.lines.iter().filter(|line| line.gross.is_positive());
        let mut lines: Vec<PlanLine> =
            priced.map(|line| PlanLine::describing(line, document, catalog, policy)).collect();
        if lines.iter().map(|line| line.gross).sum::<Cents>() != document.total {
            lines::scale(&mut lines, document.total);
        }
        let series = Series { name: document.series.clone().unwrap_or_default(), ..Series::default() };
        Self {
            kind: document.kind,
            series,
            date: document.date,
            lines,
            amount: document.payable(),
            withholding: document.withholding,
            ..Self::default()
        }
    }

    /// The VAT by rate. What the provider's rounding made of it, `issued_tax`, is spread over the taxed bands.
    pub fn vat(&self, issued_tax: Cents) -> Vec<VatBand> {
        let mut bands: Vec<VatBand> = Vec::new();
        for line in &self.lines {
            let band = VatBand {
                region: line.provider_tax.region.clone().unwrap_or_else(|| "PT".to_owned()),
                rate: line.provider_tax.rate,
                exemption: line.exemption.clone(),
                net: line.gross - line.tax,
                tax: line.tax,
            };
            band.add_to(&mut bands);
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

impl PlanLine {
    fn describing(line: &DocumentLine, document: &Document, catalog: &Catalog, policy: &Policy) -> Self {
        let mut tax = line.tax_id.as_deref().and_then(|id| catalog.tax(id));
        let mut exemption = None;
        if line.rate.is_zero() {
            tax = tax.or(tax_rules::exempt_tax(policy, catalog));
            exemption.clone_from(&document.exemption);
        }
        let tax = tax.or(catalog.taxes.iter().find(|tax| tax.rate == line.rate && tax.region == line.region));
        let unlisted = ProviderTax { rate: line.rate, region: line.region.clone(), ..ProviderTax::default() };
        Self {
            description: text::clean(&line.description),
            quantity: 1,
            gross: line.gross,
            tax: line.tax,
            provider_tax: tax.cloned().unwrap_or(unlisted),
            exemption,
            item: policy.item_for(None, document.date),
            ..Self::default()
        }
    }
}
