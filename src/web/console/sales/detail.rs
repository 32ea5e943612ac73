//! One sale's state and ways out, Stripe's side beside the document's, and its history.

use askama::Template;

use super::chosen;
use crate::actions::{self, links};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::lifecycle::{Request, SaleState, SaleStatus};
use crate::fiscal::tax_rules::Basis;
use crate::fiscal::withholding::WithholdingSize;
use crate::fiscal::{
    BuyerCorrection, Cents, Decisions, DocumentState, Line, Party, Plan, Remedy, Reversal, Sale, SkipReason, buyer,
    untaxed_reason,
};
use crate::store::Db;
use crate::store::billing::decisions;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sale_documents::SaleDocuments;
use crate::store::billing::sales::SaleRow;
use crate::store::billing::timeline::{self, Entry};
use crate::store::billing::vat_checks::{self, VatCheck};
use crate::store::review::findings::{self, Finding};
use crate::store::review::problems::{self, ProblemCode};
use crate::stripe::dashboard_url;
use crate::transitions::terms;
use crate::web::console::companies::condition_name;
use crate::web::console::format::Badge;
use crate::web::console::glance::{Glance, PrintedBuyer};
use crate::web::console::queue::buttons::Button;
use crate::web::console::queue::offers::Offers;
use crate::web::console::{Reply, RequestContext, outcome};
use crate::work::current;

#[derive(Template)]
#[template(path = "sales/detail.html")]
struct Page<'a> {
    context: &'a RequestContext,
    sale: SaleRow,
    /// Read live; `None` when Stripe does not answer.
    stripe: Option<Sale>,
    party: Option<Party>,
    /// The correction that its invoice carries or, without an invoice, that the next one would.
    correction: Option<BuyerCorrection>,
    decisions: Decisions,
    customer_correction: Option<BuyerCorrection>,
    vat_check: Option<VatCheck>,
    /// The numbers of the documents whose link waits for a draft's deletion.
    waiting_links: Vec<String>,
    documents: SaleDocuments,
    /// Of the invoices that stand for it, or of the one under way.
    plans: Vec<Plan>,
    refunds: Vec<RefundRow>,
    disputes: Vec<Reversal>,
    /// Each with the note that explains it, if one does.
    findings: Vec<(Finding, Option<String>)>,
    history: Vec<Entry>,
    offers: Option<Offers>,
    glance: Glance,
    /// As its first standing invoice names them.
    printed_buyer: Option<PrintedBuyer>,
    /// What holds up the whole company, in words.
    why_it_waits: Option<String>,
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(context)?;
    let mut page = context.read(|db| Page::read(context, db, sale.clone()))?;
    if context.can_write() {
        page.offers = Some(Offers::for_sale(context, &sale));
    }
    if !context.read(|db| problems::of_company(db, sale.company_id))?.contains(&ProblemCode::StripeUnavailable) {
        page.stripe = context.ask_briefly(move |company| Ok(current::read_sale(company, &sale)?));
    }
    page.party = page.stripe.as_ref().map(|stripe| buyer::party(&stripe.buyer, page.correction.as_ref()).0);
    let invoices: Vec<&DocumentRow> = page.documents.standing_invoices().take(1).collect();
    page.printed_buyer = context.printed_buyers(&invoices)?.pop();
    context.page(&format!("{} · {}", page.glance.sold, context.money(page.sale.total, &page.sale.currency)), &page)
}

impl<'a> Page<'a> {
    fn read(context: &'a RequestContext, db: &Db, sale: SaleRow) -> anyhow::Result<Self> {
        let documents = documents::of_sale(db, sale.id)?;
        let correction = decisions::shown_correction(db, &sale)?;
        let mut plans = Vec::new();
        for invoice in documents.current_invoices().filter(|row| row.step.state().is_some() && !row.is_cancelled()) {
            plans.extend(documents::plan(db, invoice.id)?);
        }
        let mut findings = Vec::new();
        for finding in findings::of_sale(db, sale.id)? {
            let note = if finding.explained_by.is_some() { findings::note(db, finding.id)? } else { None };
            findings.push((finding, note));
        }
        let waiting_links = decisions::request_details(db, sale.id)?.unwrap_or_default().links;
        Ok(Self {
            context,
            stripe: None,
            party: None,
            offers: None,
            printed_buyer: None,
            glance: context.glance(db, &sale)?,
            why_it_waits: outcome::why_it_waits(context, db, context.company())?,
            correction: correction.filter(BuyerCorrection::changes_the_party),
            decisions: decisions::own(db, sale.id)?,
            customer_correction: decisions::customer_correction(db, &sale)?,
            vat_check: vat_checks::of_sale(db, sale.id)?,
            waiting_links: waiting_links.into_iter().map(|made| made.number).collect(),
            refunds: refunds::of_sale(db, sale.id)?,
            disputes: refunds::disputes_of_sale(db, sale.id)?,
            history: timeline::of_sale(db, sale.id)?,
            documents,
            plans,
            findings,
            sale,
        })
    }

    /// Those that exist at the provider.
    fn listed_documents(&self) -> Vec<&DocumentRow> {
        self.documents.iter().filter(|row| row.step.state().is_some()).collect()
    }

    fn invoice_numbers(&self) -> String {
        self.documents.standing_invoices().map(DocumentRow::name).collect::<Vec<_>>().join(", ")
    }

    /// A form has just sent it on its way, so the script draws the page again when it arrives.
    fn is_awaited(&self) -> bool {
        let is_on_its_way = matches!(self.sale.state, SaleState::Pending | SaleState::Withdrawing(_));
        is_on_its_way && self.why_it_waits.is_none() && self.context.query.given("done").is_some()
    }

    fn can_unlink(&self) -> bool {
        links::linked_invoices(&self.documents).next().is_some() && self.sale.state.has_invoice()
            || !self.waiting_links.is_empty()
    }

    fn is_late(&self) -> bool {
        !self.sale.state.has_invoice() && self.sale.status() != SaleStatus::Skipped
    }

    /// The id of the other sale that took over its payment.
    fn superseded_by(&self) -> Option<&str> {
        let Some(SkipReason::Superseded { sale }) = self.sale.state.skip_reason() else { return None };
        Some(sale)
    }

    fn stripe_url(&self, id: &str) -> String {
        dashboard_url(id, self.sale.live)
    }

    fn refunded(&self) -> Cents {
        self.refunds.iter().filter(|refund| refund.stripe.succeeded()).map(|refund| refund.stripe.amount).sum()
    }

    /// Of an invoice that was issued ahead of its payments.
    fn still_owed(&self) -> Cents {
        terms::still_owed(&self.sale, &self.documents)
    }

    /// What is kept for the customer's later sales, in words.
    fn kept_for_customer(&self) -> Vec<String> {
        let Some(kept) = &self.customer_correction else { return Vec::new() };
        let mut sentences = Vec::new();
        if kept.changes_the_party() {
            sentences.push(self.context.t("sale-customer-correction"));
        }
        if let Some(usual) = kept.usual_withholding
            && let WithholdingSize::Rate(rate) = usual.size
        {
            sentences.push(self.context.t2(
                "sale-usual-withholding",
                "rate",
                self.context.rate(rate),
                "tax",
                usual.tax,
            ));
        }
        sentences
    }

    fn has_decisions(&self) -> bool {
        self.decisions != Decisions::default()
    }

    fn document_state(&self, document: &DocumentRow) -> Badge {
        match document.step.state() {
            Some(DocumentState::Cancelled) => self.context.badge("bad", "document-cancelled"),
            Some(DocumentState::Final) if document.replaced => self.context.badge("plain", "document-replaced"),
            Some(DocumentState::Final) => self.context.badge("good", "document-final"),
            Some(DocumentState::Draft) | None => self.context.badge("info", "state-draft"),
        }
    }

    /// The tax that Stripe applied to a line.
    fn stripe_tax(&self, line: &Line) -> String {
        let described = line.taxes.iter().map(|tax| {
            let place = self.context.place(tax.country.as_deref(), tax.state.as_deref()).unwrap_or_default();
            let reason =
                if tax.rate.is_zero() { untaxed_reason(&tax.reason, self.context.language) } else { String::new() };
            format!("{} {place} {reason}", self.context.rate(tax.rate)).trim_end().to_owned()
        });
        if line.taxes.is_empty() {
            self.context.t("sale-no-tax-data")
        } else {
            described.collect::<Vec<_>>().join(" + ")
        }
    }
}

impl RequestContext {
    /// Why a document's line has its tax.
    pub fn basis(&self, basis: &Basis) -> String {
        match basis {
            Basis::Rule(rule) => self.t1("basis-rule", "rule", condition_name(self, rule)),
            Basis::DefaultExemption => self.t("basis-default"),
            Basis::Stated(person) => {
                self.t1("basis-stated", "person", if person.is_empty() { self.actor() } else { person })
            }
            Basis::DefaultTax(person) => self.t1("basis-standing", "person", person),
            Basis::Document => self.t("basis-document"),
        }
    }
}

pub(super) fn pdf(context: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(context)?;
    let documents = context.read(|db| documents::of_sale(db, sale.id))?;
    let document = documents.iter().find(|row| Some(row.id) == context.params.parse("document")).ok_or(NotFound)?;
    let bytes = actions::documents::pdf(&context.app, context.company(), document)?;
    Ok(Reply::file(&format!("{}.pdf", document.name()), "application/pdf", bytes))
}
