//! What happened to this one? A sale's state and ways out, Stripe's side beside the document's, and its history.

use anyhow::Result;
use askama::Template;

use super::chosen;
use crate::actions;
use crate::fiscal::tax_rules::Basis;
use crate::fiscal::{Cents, Decisions, Line, Party, Plan, Reversal, Sale, buyer};
use crate::store::billing::documents::{self, DocumentRow, Step};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow, SaleState};
use crate::store::billing::timeline::{self, Entry};
use crate::store::review::findings::{self, Finding};
use crate::store::review::problems::{self, ProblemCode};
use crate::stripe::dashboard_url;
use crate::web::console::queue::offers::Offers;
use crate::web::console::{Missing, Reply, RequestContext};
use crate::work::planning;

#[derive(Template)]
#[template(path = "sales/detail.html")]
struct Page<'a> {
    v: &'a RequestContext,
    sale: SaleRow,
    /// Read live; `None` when Stripe does not answer.
    stripe: Option<Sale>,
    party: Option<Party>,
    decisions: Decisions,
    documents: Vec<DocumentRow>,
    /// Of the invoice that stands for it, or is under way.
    plan: Option<Plan>,
    refunds: Vec<RefundRow>,
    disputes: Vec<Reversal>,
    /// Each with the note that explains it, if one does.
    findings: Vec<(Finding, Option<String>)>,
    history: Vec<Entry>,
    offers: Option<Offers>,
}

pub(super) fn show(v: &RequestContext) -> Result<Reply> {
    let sale = chosen(v)?;
    let (mut page, stripe_is_down) = v.read(|db| {
        let mut documents = documents::of_sale(db, sale.id)?;
        documents.retain(|document| document.state().is_some());
        let current = documents.iter().rfind(|document| document.kind.is_invoice() && !document.replaced);
        let explained = |finding: Finding| {
            Ok((finding.clone(), findings::note(db, finding.id)?.filter(|_| finding.explained_by.is_some())))
        };
        let page = Page {
            v,
            stripe: None,
            party: None,
            decisions: sales::decisions(db, &sale)?,
            plan: current.map_or(Ok(None), |invoice| documents::plan(db, invoice.id))?,
            refunds: refunds::of_sale(db, sale.id)?,
            disputes: refunds::disputes_of_sale(db, sale.id)?,
            findings: findings::of_sale(db, sale.id)?.into_iter().map(explained).collect::<Result<_>>()?,
            history: timeline::of_sale(db, sale.id)?,
            offers: None,
            sale: sale.clone(),
            documents,
        };
        Ok((page, problems::of_company(db, sale.company_id)?.contains(&ProblemCode::StripeUnavailable)))
    })?;
    page.offers = v.can_write().then(|| Offers::for_sale(v, &sale, page.invoice().is_some()));
    page.stripe = (!stripe_is_down).then(|| v.promptly(move |company| planning::read_sale(company, &sale))).flatten();
    page.party = page.stripe.as_ref().map(|stripe| buyer::party(&stripe.buyer, page.decisions.buyer.as_ref()).0);
    v.page(&page.sale.stripe_id, &page)
}

impl Page<'_> {
    fn invoice(&self) -> Option<&DocumentRow> {
        self.documents.iter().find(|document| document.is_live_invoice())
    }

    /// It has, or had, an issued document that a new one could take the place of.
    fn is_replaceable(&self) -> bool {
        let issued = |document: &DocumentRow| document.kind.is_invoice() && !document.is_open() && !document.replaced;
        self.documents.iter().any(issued)
            || self.sale.reasons.iter().any(|reason| reason.arg("document").is_some_and(|it| it != "draft"))
    }

    fn is_late(&self) -> bool {
        self.invoice().is_none() && matches!(self.sale.state, SaleState::Pending | SaleState::Draft | SaleState::Review)
    }

    fn stripe_url(&self, id: &str) -> String {
        dashboard_url(id, self.sale.live)
    }

    fn refunded(&self) -> Cents {
        self.refunds.iter().filter(|refund| refund.stripe.succeeded()).map(|refund| refund.stripe.amount).sum()
    }

    fn has_decisions(&self) -> bool {
        self.decisions != Decisions::default()
    }

    fn document_state(&self, document: &DocumentRow) -> crate::web::console::format::Badge {
        match document.step {
            Step::Cancelled => self.v.badge("bad", "document-cancelled"),
            _ if document.replaced => self.v.badge("plain", "document-replaced"),
            Step::Final => self.v.badge("good", "document-final"),
            _ => self.v.badge("info", "state-draft"),
        }
    }

    /// The tax that Stripe applied to a line.
    fn stripe_tax(&self, line: &Line) -> String {
        let described = line.taxes.iter().map(|tax| {
            let place = [&tax.country, &tax.state].into_iter().flatten().cloned().collect::<Vec<_>>().join("-");
            let worded = Some(format!("untaxed-{}", tax.reason)).filter(|key| self.v.language.knows(key));
            let reason = worded.map_or(tax.reason.clone(), |key| self.v.t(key));
            let reason = if tax.rate.is_zero() { reason.as_str() } else { "" };
            format!("{} {place} {reason}", self.v.rate(tax.rate)).trim_end().to_owned()
        });
        if line.taxes.is_empty() { self.v.t("sale-no-tax-data") } else { described.collect::<Vec<_>>().join(" + ") }
    }
}

impl RequestContext {
    /// Why a document's line has its tax.
    pub fn basis(&self, basis: &Basis) -> String {
        match basis {
            Basis::Rule(rule) => {
                let parts = [
                    &rule.rate.map(|rate| self.rate(rate)),
                    &rule.reason,
                    &rule.tax_rate_id,
                    &rule.country,
                    &rule.state,
                    &rule.product,
                ];
                self.t1("basis-rule", "rule", parts.into_iter().flatten().cloned().collect::<Vec<_>>().join(" "))
            }
            Basis::DefaultExemption => self.t("basis-default"),
            Basis::Stated(person) => {
                self.t1("basis-stated", "person", if person.is_empty() { self.actor() } else { person })
            }
            Basis::Standing(person) => self.t1("basis-standing", "person", person),
            Basis::Document => self.t("basis-document"),
        }
    }
}

pub(super) fn pdf(v: &RequestContext) -> Result<Reply> {
    let sale = chosen(v)?;
    let mut documents = v.read(|db| documents::of_sale(db, sale.id))?.into_iter();
    let document = documents.find(|document| Some(document.id) == v.params.parse("document")).ok_or(Missing)?;
    let bytes = actions::documents::pdf(&v.app, v.company(), &document)?;
    Ok(Reply::file(&format!("{}.pdf", document.number.unwrap_or_default()), "application/pdf", bytes))
}
