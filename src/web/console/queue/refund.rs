//! A refund and its proposed credit notes: approve them, change their split, link ones made by hand, or dismiss it.

use askama::Template;
use strum::VariantArray;

use crate::actions;
use crate::actions::credit_links::{self, IfDifferent};
use crate::actions::credits::{self, Consent};
use crate::app::{ActionError, ActionResult, NotFound};
use crate::fiscal::lifecycle::CreditState;
use crate::fiscal::{Cents, Plan, PlanLine, credit, money};
use crate::refusal::Refusal;
use crate::store::RefundId;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::web::console::{Reply, RequestContext};
use crate::work::crediting::{self, Proposal};

/// Beyond this many, a preview shows only the first ones.
const MAX_PREVIEWED: usize = 20;

/// The value of the button that was pressed.
#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
enum Button {
    Approve,
    Dismiss,
    Link,
    Unlink,
    Reopen,
}

fn chosen(context: &RequestContext) -> ActionResult<RefundRow> {
    Ok(context.read(|db| refunds::find(db, context.company().id, context.params.text("id")))?.ok_or(NotFound)?)
}

/// One invoice's part of the proposal.
struct InvoicePart<'a> {
    number: &'a str,
    lines: Vec<LinePart<'a>>,
}

struct LinePart<'a> {
    /// Counted across all the invoices. It names the form's field.
    index: usize,
    line: &'a PlanLine,
    left: Cents,
    proposed: Cents,
}

#[derive(Template)]
#[template(path = "queue/refund.html")]
struct Page<'a> {
    context: &'a RequestContext,
    refund: RefundRow,
    sale: Option<SaleRow>,
    /// Those that are issued for this refund.
    notes: Vec<DocumentRow>,
    /// `None` unless it waits for approval.
    proposal: Option<Proposal>,
}

impl Page<'_> {
    fn usual_reason(&self) -> &'static str {
        if self.refund.stripe.is_voiding() { credit::VOIDING_REASON } else { credit::REFUND_REASON }
    }

    fn parts(&self) -> Vec<InvoicePart<'_>> {
        let Some(proposal) = &self.proposal else { return Vec::new() };
        let mut parts = Vec::new();
        let mut index = 0;
        for (invoice, share) in proposal.invoices.iter().zip(&proposal.shares) {
            let mut lines = Vec::new();
            for ((line, left), &proposed) in invoice.creditable.lines().zip(&share.split) {
                lines.push(LinePart { index, line, left, proposed });
                index += 1;
            }
            parts.push(InvoicePart { number: invoice.row.name(), lines });
        }
        parts
    }

    fn unassigned_notes(&self) -> &[DocumentRow] {
        self.proposal.as_ref().map_or(&[], |proposal| &proposal.unassigned_notes)
    }

    fn has_linked_note(&self) -> bool {
        self.notes.iter().any(|note| crediting::is_linked(note, &self.refund))
    }

    fn unrelated_options(&self) -> Vec<(String, String)> {
        let label = |note: &DocumentRow| self.context.t1("refund-unrelated-note", "number", note.name());
        self.unassigned_notes().iter().map(|note| (note.name().to_owned(), label(note))).collect()
    }

    /// What to fill the field for linking with.
    fn likely_numbers(&self) -> String {
        self.unassigned_notes().iter().map(DocumentRow::name).collect::<Vec<_>>().join(", ")
    }
}

pub fn show(context: &RequestContext) -> ActionResult<Reply> {
    let refund = chosen(context)?;
    let page = context.read(|db| {
        let mut page = Page { context, refund: refund.clone(), sale: None, notes: Vec::new(), proposal: None };
        if let Some(sale) = refund.sale_id {
            page.sale = Some(sales::get(db, sale)?);
            page.notes = documents::of_sale(db, sale)?.standing_notes_for(refund.id).cloned().collect();
        }
        if refund.credit.awaits_approval() {
            page.proposal = Some(Proposal::of(db, &refund)?);
        }
        Ok(page)
    })?;
    context.page(&context.refund_title(page.refund.stripe.is_voiding()), &page)
}

pub fn act(context: &RequestContext) -> ActionResult<Reply> {
    let refund = chosen(context)?;
    let (_, seen) = super::group::ticked::<RefundId>(context)?[0];
    match context.form.parse("do").ok_or(Refusal::ChoiceMissing)? {
        Button::Link => {
            let numbers = context.form.text("number");
            let if_different = context.form.parse("if_different").unwrap_or(IfDifferent::Refuse);
            credit_links::link(
                &context.app,
                context.actor(),
                context.company(),
                refund.id,
                Some(seen),
                numbers,
                if_different,
            )?;
            Ok(Reply::done(&context.path, "linked"))
        }
        Button::Unlink => {
            credit_links::unlink(&context.app, context.actor(), refund.id, Some(seen))?;
            Ok(Reply::done(&context.path, "unlinked"))
        }
        Button::Reopen => {
            credits::reopen(&context.app, context.actor(), refund.id, Some(seen))?;
            Ok(Reply::done(&context.path, "saved"))
        }
        Button::Approve | Button::Dismiss => submit(context, &[(refund.id, seen)], &context.path),
    }
}

#[derive(Template)]
#[template(path = "queue/credit_preview.html")]
struct Preview<'a> {
    context: &'a RequestContext,
    /// Those that would be approved.
    refunds: Vec<RefundRow>,
    /// Their credit notes.
    plans: Vec<Plan>,
    /// Those that need a look of their own, each with the reason in words.
    left_out: Vec<(RefundRow, String)>,
}

impl Preview<'_> {
    fn shown(&self) -> &[Plan] {
        &self.plans[..self.plans.len().min(MAX_PREVIEWED)]
    }
}

/// Approves, after a preview, or dismisses. `items` are refunds' ids with the versions that were on the page.
pub(super) fn submit(context: &RequestContext, items: &[(RefundId, i64)], back: &str) -> ActionResult<Reply> {
    let refunds = unchanged_refunds(context, items)?;
    if context.form.parse("do") == Some(Button::Dismiss) {
        let note = context.form.text("note");
        let count = actions::for_each(refunds, |refund| {
            credits::dismiss(&context.app, context.actor(), refund.id, Some(refund.version), note)
        })?;
        return Ok(Reply::acted_on(count, back, "dismissed"));
    }
    let consent = typed_consent(context, items.len())?;
    if context.form.given("confirmed").is_none() && !refunds.is_empty() {
        return preview(context, refunds, &consent);
    }
    let count = actions::for_each(refunds, |refund| {
        credits::approve(&context.app, context.actor(), refund.id, Some(refund.version), &consent)?;
        Ok(())
    })?;
    Ok(Reply::acted_on(count, back, "approved"))
}

fn unchanged_refunds(context: &RequestContext, items: &[(RefundId, i64)]) -> ActionResult<Vec<RefundRow>> {
    context.app.try_read(|db| {
        let mut unchanged = Vec::new();
        for &(id, seen) in items {
            let refund =
                refunds::get(db, id).ok().filter(|refund| refund.company_id == context.company().id).ok_or(NotFound)?;
            if refund.version == seen {
                unchanged.push(refund);
            }
        }
        Ok(unchanged)
    })
}

fn preview(context: &RequestContext, refunds: Vec<RefundRow>, consent: &Consent) -> ActionResult<Reply> {
    let is_alone = refunds.len() == 1;
    let mut page = Preview { context, refunds: Vec::new(), plans: Vec::new(), left_out: Vec::new() };
    for refund in refunds {
        match context.app.try_read(|db| credits::preview(db, context.company(), &refund, consent)) {
            Ok(plans) => {
                page.plans.extend(plans);
                page.refunds.push(refund);
            }
            Err(ActionError::Refused(refusal)) if !is_alone => {
                page.left_out.push((refund, refusal.say(context.language)))
            }
            Err(error) => return Err(error),
        }
    }
    context.page(&context.t("preview-title"), &page)
}

/// Only the reason applies to several refunds at once.
fn typed_consent(context: &RequestContext, refund_count: usize) -> Result<Consent, Refusal> {
    let reason = context.form.given("reason").ok_or_else(|| Refusal::NoteMissing.in_field("reason"))?.to_owned();
    if refund_count > 1 {
        return Ok(Consent { reason, ..Consent::default() });
    }
    Ok(Consent {
        reason,
        split: typed_split(context)?,
        unrelated_notes: context.form.all("unrelated").into_iter().map(str::to_owned).collect(),
        accept_shortfall: context.form.given("accept_shortfall").is_some(),
    })
}

fn typed_split(context: &RequestContext) -> Result<Option<Vec<Cents>>, Refusal> {
    let mut split = Vec::new();
    for (name, text) in context.form.pairs().filter(|(name, _)| name.starts_with("part")) {
        if text.trim().is_empty() {
            split.push(Cents::ZERO);
        } else {
            split.push(money::parse_amount(text, "eur").map_err(|refusal| refusal.in_field(name))?);
        }
    }
    if split.is_empty() {
        return Ok(None);
    }
    Ok(Some(split))
}
