//! A refund and its proposed credit notes: approve them, change their split, link ones made by hand, or dismiss it.

use askama::Template;
use strum::VariantArray;

use super::credits::{Button, submit};
use crate::actions::credit_links::{self, IfDifferent};
use crate::actions::credits;
use crate::app::{ActionResult, NotFound};
use crate::fiscal::lifecycle::{CreditState, CreditStatus};
use crate::fiscal::{Cents, PlanLine, credit};
use crate::store::RefundId;
use crate::store::billing::documents::{self, DocumentRow};
use crate::store::billing::refunds::{self, RefundRow};
use crate::store::billing::sales::{self, SaleRow};
use crate::web::console::glance::Glance;
use crate::web::console::{Reply, RequestContext};
use crate::work::crediting::{self, Proposal};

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
    glance: Option<Glance>,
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
    let mut page = context.read(|db| {
        let mut page =
            Page { context, refund: refund.clone(), sale: None, glance: None, notes: Vec::new(), proposal: None };
        if let Some(sale) = refund.sale_id {
            page.sale = Some(sales::get(db, sale)?);
            page.notes = documents::of_sale(db, sale)?.standing_notes_for(refund.id).cloned().collect();
        }
        if refund.credit.awaits_approval() {
            page.proposal = Some(Proposal::of(db, &refund)?);
        }
        Ok(page)
    })?;
    page.glance = context.named_glances(&page.sale)?.pop();
    context.page(&context.refund_title(page.refund.stripe.is_voiding()), &page)
}

pub fn act(context: &RequestContext) -> ActionResult<Reply> {
    let refund = chosen(context)?;
    let (_, seen) = super::selection::ticked::<RefundId>(context)?[0];
    match context.pressed()? {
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
        Button::Approve | Button::Dismiss | Button::CheckDraft => submit(context, &[(refund.id, seen)], &context.path),
    }
}
