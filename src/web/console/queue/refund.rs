//! A refund and its proposed credit note: approve it, change its split, link one made by hand, or dismiss it.

use anyhow::Result;
use askama::Template;

use crate::actions::{self, credits};
use crate::fiscal::{Cents, Plan, PlanLine, money};
use crate::refusal::Refusal;
use crate::store::RefundId;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, Credit, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::web::console::{Missing, Reply, RequestContext};

/// Beyond this many, a preview shows the first ones and the sum.
const SHOWN: usize = 20;

fn chosen(v: &RequestContext) -> Result<RefundRow> {
    Ok(v.read(|db| refunds::find(db, v.company().id, v.params.text("id")))?.ok_or(Missing)?)
}

#[derive(Template)]
#[template(path = "queue/refund.html")]
struct Page<'a> {
    v: &'a RequestContext,
    refund: RefundRow,
    sale: Option<SaleRow>,
    note: Option<DocumentRow>,
    invoice_number: String,
    /// Each line of the invoice, what is left of it, and what is proposed.
    lines: Vec<(PlanLine, Cents, Cents)>,
}

pub fn show(v: &RequestContext) -> Result<Reply> {
    let refund = chosen(v)?;
    let page = v.read(|db| {
        let documents = refund.sale_id.map_or(Ok(Vec::new()), |sale| documents::of_sale(db, sale))?;
        let is_open = matches!(refund.credit, Credit::Proposed | Credit::Review);
        let proposal = credits::proposal(db, &refund)?.filter(|_| is_open);
        let lines = proposal.iter().flat_map(|proposal| {
            let creditable = proposal.ledger.creditable();
            creditable
                .lines()
                .zip(&proposal.split)
                .map(|((line, left), part)| (line.clone(), left, *part))
                .collect::<Vec<_>>()
        });
        Ok(Page {
            v,
            sale: refund.sale_id.map(|sale| sales::get(db, sale)).transpose()?,
            note: documents.into_iter().rfind(|note| note.refund_id == Some(refund.id) && note.number.is_some()),
            lines: lines.collect(),
            invoice_number: proposal.and_then(|proposal| proposal.ledger.invoice.number).unwrap_or_default(),
            refund: refund.clone(),
        })
    })?;
    v.page(&v.t("refund-title"), &page)
}

pub fn act(v: &RequestContext) -> Result<Reply> {
    let refund = chosen(v)?;
    let seen = super::group::ticked::<RefundId>(v)?[0].1;
    match v.form.text("do") {
        "link" => {
            let accept = v.form.given("accept_difference").is_some();
            credits::link(&v.app, v.actor(), v.company(), refund.id, Some(seen), v.form.text("number"), accept)?;
            Ok(Reply::done(&v.path, "linked"))
        }
        "reopen" => credits::reopen(&v.app, v.actor(), refund.id, Some(seen)).map(|()| Reply::done(&v.path, "saved")),
        _ => submit(v, &[(refund.id, seen)], &v.path),
    }
}

#[derive(Template)]
#[template(path = "queue/credit_preview.html")]
struct Preview<'a> {
    v: &'a RequestContext,
    refunds: Vec<RefundRow>,
    plans: Vec<Plan>,
}

/// Approves, after a preview, or dismisses. `items` are refunds' ids with the versions that were on the page.
pub(super) fn submit(v: &RequestContext, items: &[(RefundId, i64)], back: &str) -> Result<Reply> {
    let mut refunds = Vec::new();
    for &(id, seen) in items {
        let refund = v
            .read(|db| refunds::get(db, id))
            .ok()
            .filter(|refund| refund.company_id == v.company().id)
            .ok_or(Missing)?;
        refunds.extend(Some(refund).filter(|refund| refund.version == seen));
    }
    if v.form.text("do") == "dismiss" {
        let dismiss = |it: RefundRow| credits::dismiss(&v.app, v.actor(), it.id, Some(it.version), v.form.text("note"));
        return Ok(Reply::done_for(actions::for_each(refunds, dismiss)?, back, "dismissed"));
    }
    let reason = v.form.given("reason").ok_or_else(|| Refusal::NoteMissing.in_field("reason"))?;
    let split = typed_split(v)?.filter(|_| items.len() == 1);
    if v.form.given("confirmed").is_some() || refunds.is_empty() {
        let approve = |it: RefundRow| {
            credits::approve(&v.app, v.actor(), it.id, Some(it.version), split.clone(), reason).map(drop)
        };
        return Ok(Reply::done_for(actions::for_each(refunds, approve)?, back, "approved"));
    }
    let plans = v.read(|db| {
        refunds.iter().take(SHOWN).map(|it| credits::preview(db, v.company(), it, split.as_deref(), reason)).collect()
    })?;
    v.page(&v.t("preview-title"), &Preview { v, refunds, plans })
}

fn typed_split(v: &RequestContext) -> Result<Option<Vec<Cents>>, Refusal> {
    let parts = v.form.pairs().filter(|(name, _)| name.starts_with("part")).map(|(name, text)| match text.trim() {
        "" => Ok(Cents::ZERO),
        text => money::parse_amount(text, "eur").map_err(|refusal| refusal.in_field(name)),
    });
    Ok(Some(parts.collect::<Result<Vec<_>, _>>()?).filter(|parts| !parts.is_empty()))
}
