//! Approves the credit notes of one refund or many, after a preview, or dismisses them.

use askama::Template;

use crate::actions;
use crate::actions::credits::{self, Consent};
use crate::app::{ActionError, ActionResult, NotFound};
use crate::fiscal::{Cents, Plan, money};
use crate::refusal::Refusal;
use crate::store::RefundId;
use crate::store::billing::documents::DocumentRow;
use crate::store::billing::refunds::{self, RefundRow};
use crate::web::console::document::{Addressee, DocumentPreview};
use crate::web::console::{Reply, RequestContext, cards};

/// Beyond this many, a preview shows only the first ones.
const MAX_PREVIEWED: usize = 20;

#[derive(Clone, Copy, PartialEq, Eq, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
pub(super) enum Button {
    Approve,
    Dismiss,
    Link,
    Unlink,
    Reopen,
    CheckDraft,
}

impl cards::Button for Button {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Approve => &["part", "reason", "unrelated", "accept_shortfall"],
            Self::Dismiss => &["note"],
            Self::Link => &["number", "if_different"],
            Self::Unlink | Self::Reopen | Self::CheckDraft => &[],
        }
    }
}

#[derive(Template)]
#[template(path = "queue/credit_preview.html")]
struct Preview<'a> {
    context: &'a RequestContext,
    /// Those that would be approved.
    refunds: Vec<RefundRow>,
    /// How many credit notes they would get.
    count: usize,
    shown: Vec<DocumentPreview<'a>>,
    /// Those that need a look of their own, each with the reason in words.
    left_out: Vec<(RefundRow, String)>,
}

/// `items` are refunds' ids with the versions that were on the page.
pub(super) fn submit(context: &RequestContext, items: &[(RefundId, i64)], back: &str) -> ActionResult<Reply> {
    let (app, actor) = (&context.app, context.actor());
    let (refunds, mut overtaken) = split_by_version(context, items)?;
    if refunds.is_empty() {
        return context.with_overtaken(Reply::nothing_done(back), &overtaken);
    }
    let passed_over = match context.pressed()? {
        Button::Dismiss => actions::for_each(&refunds, |refund| {
            credits::dismiss(app, actor, refund.id, Some(refund.version), context.form.text("note"))
        })?,
        Button::CheckDraft => actions::for_each(&refunds, |refund| credits::check_draft(app, actor, refund.id))?,
        Button::Approve => {
            let consent = typed_consent(context, items.len())?;
            if !context.is_confirmed() {
                return preview(context, refunds, &consent);
            }
            actions::for_each(&refunds, |refund| {
                credits::approve(app, actor, refund.id, Some(refund.version), &consent)?;
                Ok(())
            })?
        }
        Button::Link | Button::Unlink | Button::Reopen => return Err(Refusal::ButtonMissing.into()),
    };
    let reply = if passed_over.len() == refunds.len() { Reply::nothing_done(back) } else { context.report(back)? };
    overtaken.extend(passed_over.iter().map(|refund| refund.stripe.id.clone()));
    context.with_overtaken(reply, &overtaken)
}

/// The refunds that nobody has changed since the page was drawn, and the Stripe ids of the others.
fn split_by_version(
    context: &RequestContext,
    items: &[(RefundId, i64)],
) -> ActionResult<(Vec<RefundRow>, Vec<String>)> {
    context.app.try_read(|db| {
        let mut unchanged = Vec::new();
        let mut changed = Vec::new();
        for &(id, seen) in items {
            let refund =
                refunds::get(db, id).ok().filter(|refund| refund.company_id == context.company().id).ok_or(NotFound)?;
            if refund.version == seen {
                unchanged.push(refund);
            } else {
                changed.push(refund.stripe.id);
            }
        }
        Ok((unchanged, changed))
    })
}

fn preview(context: &RequestContext, refunds: Vec<RefundRow>, consent: &Consent) -> ActionResult<Reply> {
    let is_alone = refunds.len() == 1;
    let mut page = Preview { context, refunds: Vec::new(), count: 0, shown: Vec::new(), left_out: Vec::new() };
    let mut notes = Vec::new();
    for refund in refunds {
        match context.app.try_read(|db| credits::preview(db, context.company(), &refund, consent)) {
            Ok(planned) => {
                page.count += planned.len();
                notes.extend(planned);
                notes.truncate(MAX_PREVIEWED);
                page.refunds.push(refund);
            }
            Err(ActionError::Refused(refusal)) if !is_alone => {
                page.left_out.push((refund, refusal.say(context.language)))
            }
            Err(error) => return Err(error),
        }
    }
    page.shown = whole_notes(context, notes)?;
    context.page(&context.t("preview-title"), &page)
}

/// Each is an invoice, and the plan of the note that corrects it.
fn whole_notes(context: &RequestContext, notes: Vec<(DocumentRow, Plan)>) -> ActionResult<Vec<DocumentPreview<'_>>> {
    let invoices: Vec<&DocumentRow> = notes.iter().map(|(invoice, _)| invoice).collect();
    let buyers = context.printed_buyers(&invoices)?;
    let whole = notes.into_iter().zip(buyers).map(|((invoice, plan), buyer)| DocumentPreview {
        context,
        plan,
        addressee: Addressee::BuyerOf { invoice: invoice.name().to_owned(), buyer },
    });
    Ok(whole.collect())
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
