//! The ways out for a sale that waits for a person. `seen` is the sale's version when they looked.

use anyhow::Result;
use rust_decimal::Decimal;

use super::{check_version, euros, read_by_number};
use crate::app::{App, Company};
use crate::fiscal::money::{self, Exchange};
use crate::fiscal::{
    Cents, Decisions, DocumentKind, Policy, ReasonCode, StatedTax, TaxId, Verdict, buyer, exemptions, text,
};
use crate::refusal::Refusal;
use crate::store::access::audit;
use crate::store::billing::documents::{self, DocumentRow, Mail};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::TimelineEvent;
use crate::store::{CompanyId, Db, SaleId};
use crate::work::issuing::record::ByHand;
use crate::work::planning;
use crate::work::requests::{self, Request};

pub const MAX_LINES: usize = 1000;
const MAX_LINKS: usize = 20;

/// Loads the sale, checks its version, acts on it and records who did.
pub(super) fn act<T>(
    app: &App,
    actor: &str,
    (id, seen): (SaleId, Option<i64>),
    action: &str,
    change: impl FnOnce(&Db, &SaleRow, &[DocumentRow]) -> Result<T>,
) -> Result<T> {
    app.store.write(|db| {
        let sale = sales::get(db, id)?;
        check_version(sale.version, seen)?;
        audit::record(db, actor, Some(sale.company_id), action, &sale.stripe_id)?;
        change(db, &sale, &documents::of_sale(db, id)?)
    })
}

fn refuse_issued(sale: &SaleRow, documents: &[DocumentRow]) -> Result<(), Refusal> {
    match documents.iter().find(|document| document.is_live_invoice()) {
        Some(invoice) => Err(Refusal::AlreadyIssued { number: invoice.number.clone().unwrap_or_default() }),
        None if sale.reason(ReasonCode::Superseded).is_some() => Err(Refusal::SaleSuperseded),
        None => Ok(()),
    }
}

/// Sending it again takes a person's word that they checked.
fn needs_confirming(sale: &SaleRow) -> bool {
    let lost_decision = sale.reason(ReasonCode::OutcomeUnknown).is_some_and(|it| it.arg("step") == Some("decision"));
    lost_decision || sale.reason(ReasonCode::DraftDeleted).is_some()
}

/// Plans the sale again under today's settings, replacing its draft if it has one; it also undoes an exclusion.
/// Returns whether there was anything to do: an issued sale is left as it is.
pub fn retry(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> Result<bool> {
    act(app, actor, (id, seen), "sale_retried", |db, sale, _| match sale.state {
        SaleState::Issued => Ok(false),
        _ if needs_confirming(sale) => Err(Refusal::ConfirmFirst.into()),
        _ if sale.reason(ReasonCode::Superseded).is_some() => Err(Refusal::SaleSuperseded.into()),
        _ => requests::submit(db, sale, actor, Request::Retry).map(|()| true),
    })
}

/// Retries the company's sales in review that `wanted` picks, and returns how many.
pub fn retry_all(app: &App, actor: &str, company: CompanyId, wanted: impl Fn(&SaleRow) -> bool) -> Result<usize> {
    let mut stuck = app.store.read(|db| sales::open(db, company, SaleState::Review))?;
    stuck.retain(|sale| !needs_confirming(sale) && wanted(sale));
    let mut count = 0;
    // In batches, so that webhooks are not kept waiting for the database.
    for batch in stuck.chunks(100) {
        app.store.write(|db| {
            for sale in batch {
                if sales::get(db, sale.id)?.version == sale.version {
                    requests::submit(db, sale, actor, Request::Retry)?;
                    audit::record(db, actor, Some(company), "sale_retried", &sale.stripe_id)?;
                    count += 1;
                }
            }
            Ok(())
        })?;
    }
    Ok(count)
}

/// Reversible with `retry`.
pub fn exclude(app: &App, actor: &str, id: SaleId, seen: Option<i64>, note: &str) -> Result<()> {
    let note = super::note(note)?;
    act(app, actor, (id, seen), "sale_excluded", |db, sale, documents| {
        refuse_issued(sale, documents)?;
        requests::submit(db, sale, actor, Request::Exclude { note })
    })
}

/// Normalises what a person typed, and refuses what could not be issued whatever else is true of the sale.
pub fn check_decisions(sale: &SaleRow, mut decisions: Decisions) -> Result<Decisions, Refusal> {
    if let Some(correction) = &mut decisions.buyer {
        correction.name = text::field(correction.name.as_deref(), 100);
        correction.tax_id = text::field(correction.tax_id.as_deref(), 60).filter(|_| !correction.final_consumer);
        correction.country = text::field(correction.country.as_deref(), 60).map(|code| code.to_uppercase());
        if let Some(country) = correction.country.as_ref().filter(|code| !buyer::is_country_code(code)) {
            return Err(Refusal::CountryInvalid { value: country.to_string() });
        }
        if correction
            .tax_id
            .as_ref()
            .is_some_and(|typed| TaxId::parse(typed, None, correction.country.as_deref()).is_err())
        {
            return Err(Refusal::TaxIdInvalid);
        }
    }
    if decisions.exchange_rate.is_some_and(|rate| !(Decimal::new(1, 4)..=Decimal::from(10_000_000)).contains(&rate)) {
        return Err(Refusal::ExchangeRateInvalid);
    }
    if let Some(lines) = &decisions.lines {
        let faulty = |line: &crate::fiscal::EditedLine| {
            text::clean(&line.description).chars().count() < 2 || line.gross <= Cents::ZERO || line.quantity < 1
        };
        if let Some(index) = lines.iter().position(faulty).or((lines.len() > MAX_LINES).then_some(MAX_LINES)) {
            return Err(Refusal::LineInvalid { line: index + 1, limit: MAX_LINES });
        }
        let sum = Cents(lines.iter().fold(0, |sum: i64, line| sum.saturating_add(line.gross.0)));
        if lines.is_empty() || ![sale.total, sale.paid].contains(&sum) {
            let total = money::with_comma(money::major(sale.total, &sale.currency));
            return Err(Refusal::LinesTotal { total, currency: sale.currency.to_uppercase() });
        }
    }
    for stated in decisions.lines.iter_mut().flatten().map(|line| &mut line.tax).chain(&mut decisions.stated_tax) {
        if let StatedTax::Exemption(code) = stated {
            *code = code.trim().to_uppercase();
            exemptions::find(code).ok_or_else(|| Refusal::ExemptionUnknown { value: code.clone() })?;
        }
    }
    Ok(decisions)
}

/// Adds decisions about the sale and plans it again. `for_customer` keeps a buyer's correction for their later sales.
pub fn decide(
    app: &App,
    actor: &str,
    id: SaleId,
    seen: Option<i64>,
    decisions: Decisions,
    for_customer: bool,
) -> Result<()> {
    act(app, actor, (id, seen), "sale_decided", |db, sale, documents| {
        refuse_issued(sale, documents)?;
        let decisions = check_decisions(sale, decisions)?;
        keep_for_customer(db, sale, &decisions, for_customer)?;
        requests::submit(db, sale, actor, Request::Decide(Some(Box::new(decisions))))
    })
}

pub(super) fn keep_for_customer(db: &Db, sale: &SaleRow, decisions: &Decisions, wanted: bool) -> Result<()> {
    match (&sale.customer, &decisions.buyer) {
        (Some(customer), Some(correction)) if wanted => {
            sales::correct_customer(db, sale.company_id, customer, Some(correction))
        }
        _ => Ok(()),
    }
}

/// Withdraws every decision about the sale, and any standing correction of its customer.
pub fn undo_decisions(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> Result<()> {
    act(app, actor, (id, seen), "sale_undecided", |db, sale, documents| {
        if let Some(customer) = &sale.customer {
            sales::correct_customer(db, sale.company_id, customer, None)?;
        }
        if refuse_issued(sale, documents).is_ok() {
            requests::submit(db, sale, actor, Request::Decide(None))
        } else {
            Ok(())
        }
    })
}

/// What would be issued under `policy` with these decisions added, or for `None` with no decision at all. Writes nothing.
pub fn preview(
    app: &App,
    company: &Company,
    policy: &Policy,
    row: &SaleRow,
    added: Option<Decisions>,
) -> Result<Verdict> {
    let decisions = match added {
        Some(added) => app.store.read(|db| sales::decisions(db, row))?.followed_by(check_decisions(row, added)?),
        None => Decisions::default(),
    };
    let sale = planning::read_sale(company, row)?;
    let exchange = if decisions.exchange_rate.is_some() { None } else { exchange_of(app, company, row)? };
    Ok(planning::verdict(app, company, policy, &sale, &decisions, exchange.as_ref())?.0)
}

fn exchange_of(app: &App, company: &Company, sale: &SaleRow) -> Result<Option<Exchange>> {
    sale.exchange
        .clone()
        .map_or_else(|| planning::exchange(app, company.policy(), &sale.currency, sale.paid_on), |rate| Ok(Some(rate)))
}

/// After `outcome_unknown` or a deleted draft, a person has looked at the provider. With `send_again`, nothing is
/// there and the step is repeated; without it, the issued invoice goes without its receipt or e-mail.
pub fn confirm(app: &App, actor: &str, id: SaleId, seen: Option<i64>, send_again: bool) -> Result<()> {
    act(app, actor, (id, seen), "sale_confirmed", |db, sale, documents| {
        let invoice = documents.iter().find(|document| document.is_live_invoice());
        let in_doubt = needs_confirming(sale) || sale.reason(ReasonCode::OutcomeUnknown).is_some();
        if sale.state != SaleState::Review || !(if send_again { in_doubt } else { invoice.is_some() }) {
            return Err(Refusal::NothingToConfirm.into());
        }
        let open = documents.iter().filter(|document| document.is_open() && document.refund_id.is_none());
        open.into_iter().try_for_each(|intent| documents::discard(db, intent.id))?;
        if let Some(mut invoice) = invoice.cloned() {
            let stranded = requests::is_stranded(sale);
            match (send_again && !stranded, invoice.wants_receipt && !stranded) {
                (true, _) if invoice.mail == Mail::Sending => invoice.mail = Mail::Due,
                (true, _) => {}
                (false, true) => invoice.wants_receipt = false,
                (false, false) => (invoice.wants_receipt, invoice.mail) = (false, Mail::None),
            }
            documents::save(db, &mut invoice)?;
        }
        TimelineEvent::Confirmed.note().by(actor).with("again", send_again).add(db, id)?;
        requests::resume(db, sale)
    })
}

/// For `payment_conflict`: this sale takes the payment from the other, which must have no standing document.
pub fn take_payment(app: &App, actor: &str, id: SaleId, seen: Option<i64>) -> Result<()> {
    act(app, actor, (id, seen), "payment_taken", |db, sale, documents| {
        refuse_issued(sale, documents)?;
        for payment in &sale.payments {
            let Some(holder) = sales::owner_of(db, sale.company_id, payment)?.filter(|holder| holder.id != id) else {
                continue;
            };
            let stands = |it: &DocumentRow| it.is_live_invoice() || (it.kind.is_invoice() && it.is_open());
            if documents::of_sale(db, holder.id)?.iter().any(stands) {
                return Err(Refusal::HolderHasDocument { sale: holder.stripe_id.clone() }.into());
            }
            requests::retire(db, &holder)?;
            requests::supersede(db, &holder, sale)?;
        }
        requests::submit(db, sale, actor, Request::Retry)
    })
}

/// Documents made by hand, read from the provider and set beside the sale.
pub struct Links {
    pub documents: Vec<ByHand>,
    /// In euro cents. Unknown for a foreign sale without an exchange rate.
    pub sale_total: Option<Cents>,
}

impl Links {
    pub fn total(&self) -> Cents {
        self.documents.iter().map(|document| document.plan.total()).sum()
    }

    pub fn agrees(&self) -> bool {
        self.sale_total == Some(self.total())
    }
}

/// `numbers` are separated by commas, semicolons or line breaks.
pub fn read_links(app: &App, company: &Company, sale: &SaleRow, numbers: &str) -> Result<Links> {
    let numbers: Vec<&str> =
        numbers.split([',', ';', '\n']).map(str::trim).filter(|number| !number.is_empty()).collect();
    if !(1..=MAX_LINKS).contains(&numbers.len()) {
        return Err(Refusal::NumbersMissing { limit: MAX_LINKS }.into());
    }
    let mut found = numbers
        .iter()
        .map(|number| read_by_number(app, company, number, DocumentKind::INVOICES))
        .collect::<Result<Vec<_>>>()?;
    found.sort_by(|one, other| one.id.cmp(&other.id));
    found.dedup_by(|one, other| one.id == other.id);
    let (catalog, total) = (company.catalog()?, found.iter().map(|document| document.total).sum());
    let in_euros = sale.currency == "eur";
    let scale = if in_euros { (Cents(1), Cents(1)) } else { (sale.total, total) };
    Ok(Links {
        documents: found.iter().map(|document| ByHand::new(company, &catalog, document, scale)).collect(),
        sale_total: match in_euros {
            true => Some(sale.total),
            false => exchange_of(app, company, sale)?.map(|rate| rate.to_euro_cents(sale.total, &sale.currency)),
        },
    })
}

/// Records documents made by hand as this sale's. A total that differs takes `accept_difference`.
pub fn link(
    app: &App,
    actor: &str,
    id: SaleId,
    seen: Option<i64>,
    links: Links,
    accept_difference: bool,
) -> Result<()> {
    if !links.agrees() && !accept_difference {
        let sale = links.sale_total.map_or_else(|| "?".to_owned(), euros);
        return Err(Refusal::LinkTotal { documents: euros(links.total()), sale }.into());
    }
    act(app, actor, (id, seen), "sale_linked", |db, sale, documents| {
        refuse_issued(sale, documents)?;
        for document in &links.documents {
            if documents::at_provider(db, &document.account, &document.provider_id)?.is_some() {
                return Err(Refusal::DocumentTaken { number: document.number.clone() }.into());
            }
        }
        requests::submit(db, sale, actor, Request::Link(links.documents))
    })
}
