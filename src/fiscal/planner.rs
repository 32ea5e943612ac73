//! A sale and a company's policy become a plan for one document, or every reason why they cannot.

use jiff::civil::Date;

use super::amount_reasons::paid_differs;
use super::money::{self, Exchange};
use super::reason::Reasons;
use super::tax_rules::{Basis, Resolver};
use super::{
    AmountChoice, Catalog, Cents, Decisions, DocumentKind, Doubt, MAX_NOTES_CHARS, Party, Plan, PlanLine, Policy,
    Reason, Sale, Series, Settlement, SkipReason, buyer, calendar, lines, terms, text, withholding,
};
use super::{dating, destination, regime};

/// All that a plan depends on, beside the sale.
pub struct PlanContext<'a> {
    pub policy: &'a Policy,
    pub catalog: &'a Catalog,
    pub decisions: &'a Decisions,
    /// The ECB's rate for the tax point, for a sale in another currency.
    pub exchange: Option<&'a Exchange>,
    /// What the records, beyond the sale itself, suggest about someone else invoicing it.
    pub doubts: &'a [Doubt],
    pub today: Date,
    /// The date of the last document in the series that the tax point would use.
    pub series_last_date: Option<Date>,
    pub month_signed_off: bool,
}

#[derive(Debug)]
pub enum Verdict {
    Issue(Box<Plan>, Box<Party>),
    Review(Vec<Reason>),
    Skip(SkipReason),
}

pub fn plan(sale: &Sale, context: &PlanContext) -> Verdict {
    let PlanContext { policy, decisions, .. } = *context;
    if let Some(reason) = skip_reason(sale, policy, decisions).or(terms::skip_reason(sale)) {
        return Verdict::Skip(reason);
    }
    let mut reasons = Reasons::default();
    check_origin(sale, context, &mut reasons);
    if terms::needs_the_choice(sale, policy) {
        reasons.add(Reason::TermsUndecided);
    }
    let amount = amount_to_issue(sale, context, &mut reasons);
    if amount.is_zero() {
        return Verdict::Skip(SkipReason::ZeroTotal);
    }

    let (party, tax_id_valid) = buyer::party(&sale.buyer, decisions.buyer.as_ref());
    let resolver = Resolver::new(sale, context, &party);
    let (mut lines, netted_credits) = match &decisions.lines {
        Some(edits) => (lines::from_edits(edits, amount, &resolver, &mut reasons), Vec::new()),
        None => lines::from_sale(sale, &resolver, &mut reasons),
    };
    regime::check(policy, resolver.occasion.day, &lines, &mut reasons);
    destination::check(&resolver, &party, &lines, &mut reasons);
    let codes = exemption_codes(&lines);
    if codes.len() > 1 {
        reasons.add(Reason::ExemptionsMixed { codes: codes.clone() });
    }
    buyer::check(&party, tax_id_valid, &codes, &mut reasons);
    let withholding = withholding::check(sale, decisions, &party, &lines, &mut reasons);

    let tax_point = policy.day_of(sale.arose_at);
    let date =
        policy.document.date.choose(tax_point, context.today, context.series_last_date, context.month_signed_off);
    let kind = policy.kind_for(sale);
    let series = choose_series(context, kind, date, &mut reasons);
    let exchange = choose_exchange(sale, context, &mut reasons);
    let series = match series {
        Some(series) if reasons.is_empty() => series,
        _ => return Verdict::Review(reasons.into_vec()),
    };

    let total = exchange.as_ref().map_or(amount, |exchange| exchange.to_euro_cents(amount, &sale.currency));
    if total.is_zero() {
        return Verdict::Skip(SkipReason::ZeroTotal);
    }
    if exchange.is_some() || lines.iter().map(|line| line.gross).sum::<Cents>() != total {
        lines::scale(&mut lines, total);
    }
    lines.iter_mut().for_each(lines::settle_quantity);
    lines.iter_mut().for_each(dating::state_period);

    // In Portuguese, like the document. What the law asks for comes first, so that only the credits can be cut.
    let mut notes = Vec::new();
    if tax_point != date {
        notes
            .push(format!("Data da operação: {} (art. 36.º, n.º 5, al. f) do CIVA).", calendar::portuguese(tax_point)));
    }
    if let Some(exchange) = &exchange {
        notes.push(exchange_note(amount, &sale.currency, exchange));
    }
    if !netted_credits.is_empty() {
        notes.push(lines::credits_note(&netted_credits, &sale.currency));
    }
    let notes = text::fit(&notes.join(" "), MAX_NOTES_CHARS);

    let is_stated = lines.iter().any(|line| matches!(line.basis, Basis::Stated(_) | Basis::DefaultTax(_)));
    let is_as_stripe = exchange.is_none() && amount == sale.total && !is_stated;
    let stripe_tax = is_as_stripe.then_some(sale.tax);
    let due_date = terms::due_date(sale, policy, date);
    let mut plan = Plan {
        kind,
        series,
        date,
        due_date,
        lines,
        notes,
        method: sale.method(),
        amount,
        stripe_tax,
        withholding: None,
    };
    if let Some(withholding) = withholding {
        withholding.add_to(&mut plan);
    }
    Verdict::Issue(Box::new(plan), Box::new(party))
}

/// A person's word that nothing else invoices the sale overrides the start date and the exclusions.
fn skip_reason(sale: &Sale, policy: &Policy, decisions: &Decisions) -> Option<SkipReason> {
    if decisions.override_skipping() && !sale.total.is_zero() {
        return None;
    }
    policy.skips(sale)
}

/// Signs that someone else has invoiced the sale, or will.
fn check_origin(sale: &Sale, context: &PlanContext, reasons: &mut Reasons) {
    if context.decisions.not_invoiced_elsewhere {
        return;
    }
    let policy = context.policy;
    if sale.awaits_invoice {
        reasons.add(Reason::InvoiceMissing);
    }
    let mut doubts = context.doubts.to_vec();
    if policy.excludes_a_product_of(sale) {
        doubts.push(Doubt::PartlyExcluded);
    }
    if sale.stripe_is_merchant {
        doubts.push(Doubt::MerchantOfRecord);
    }
    if sale.is_for_another_account && !policy.issue_connect_sales {
        doubts.push(Doubt::ConnectedAccount);
    }
    if sale.first_issued_at.is_some_and(|time| policy.day_of(time) < policy.start_date) {
        doubts.push(Doubt::FinalisedBeforeStart);
    }
    for doubt in doubts {
        reasons.add(Reason::MaybeInvoicedElsewhere { doubt });
    }
}

fn amount_to_issue(sale: &Sale, context: &PlanContext, reasons: &mut Reasons) -> Cents {
    if sale.total.is_negative() {
        reasons.add(Reason::NegativeAmount { lines: Vec::new() });
        return sale.total;
    }
    if withholding::stated(sale, context.decisions).is_some() {
        return sale.total;
    }
    let mut choice = context.decisions.amount;
    if sale.settlement == Settlement::CustomerBalance {
        choice = choice.or(context.policy.customer_balance);
    }
    if choice == Some(AmountChoice::Paid) {
        return sale.expected();
    }
    if choice.is_none() && sale.expected() != sale.total {
        reasons.add(paid_differs(sale));
    }
    sale.total
}

fn exemption_codes(lines: &[PlanLine]) -> Vec<String> {
    let mut codes: Vec<String> = lines.iter().filter_map(|line| line.exemption.clone()).collect();
    codes.sort_unstable();
    codes.dedup();
    codes
}

/// An FT is not issued unless its receipt has a series too.
fn choose_series(context: &PlanContext, kind: DocumentKind, date: Date, reasons: &mut Reasons) -> Option<Series> {
    let PlanContext { policy, catalog, .. } = *context;
    let series = match policy.series_for(catalog, kind, date) {
        Ok(series) => series,
        Err(reason) => {
            reasons.add(reason);
            return None;
        }
    };
    if policy.issues_receipts(kind)
        && let Err(reason) = policy.series_for(catalog, DocumentKind::RC, date)
    {
        reasons.add(reason);
    }
    Some(series)
}

/// `None` for euros. A rate that a person typed beats the ECB's.
fn choose_exchange(sale: &Sale, context: &PlanContext, reasons: &mut Reasons) -> Option<Exchange> {
    if sale.currency == "eur" {
        return None;
    }
    if let Some(per_euro) = context.decisions.exchange_rate {
        return Some(Exchange { per_euro, day: None });
    }
    if context.exchange.is_none() {
        reasons.add(Reason::ExchangeRateMissing { currency: sale.currency.to_uppercase() });
    }
    context.exchange.cloned()
}

fn exchange_note(amount: Cents, currency: &str, exchange: &Exchange) -> String {
    let original = money::with_comma(money::major(amount, currency));
    let code = currency.to_uppercase();
    let rate = money::with_comma(exchange.per_euro);
    let source = exchange.day.map(|day| format!(" (BCE, {})", calendar::portuguese(day))).unwrap_or_default();
    format!("Valor original: {original} {code}; câmbio 1 EUR = {rate} {code}{source}.")
}
