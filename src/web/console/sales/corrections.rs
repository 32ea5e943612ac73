//! The pages for correcting one sale: editing its lines, linking documents made by hand, and replacing its document.

use askama::Template;

use super::{chosen, ticked};
use crate::actions::links::{self, Links};
use crate::actions::replace::{self, Original};
use crate::app::ActionResult;
use crate::fiscal::{EditedLine, Line, StatedTax, buyer, tax_rules};
use crate::store::billing::decisions;
use crate::store::billing::sales::SaleRow;
use crate::web::console::companies::{choice_of, tax_options};
use crate::web::console::glance::Glance;
use crate::web::console::{Reply, RequestContext};
use crate::work::current;

const SPARE_ROWS: usize = 2;

#[derive(Default)]
struct Row {
    description: String,
    quantity: String,
    gross: String,
    tax: String,
}

#[derive(Template)]
#[template(path = "sales/lines.html")]
struct Lines<'a> {
    context: &'a RequestContext,
    sale: SaleRow,
    glance: Glance,
    /// Stripe's lines that cannot stand on a document, to be worked into the others.
    negative: Vec<Line>,
    rows: Vec<Row>,
    taxes: Vec<(String, String)>,
}

/// Starts from the earlier edit, or else from Stripe's lines with the taxes that the saved rules give them.
pub(super) fn lines(context: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(context)?;
    let company = context.company();
    let stripe = current::read_sale(company, &sale)?;
    let row = |description: &str, quantity: i64, gross, tax: Option<StatedTax>| Row {
        description: description.to_owned(),
        quantity: quantity.max(1).to_string(),
        gross: context.typed_amount(gross, &sale.currency),
        tax: tax.as_ref().map(choice_of).unwrap_or_default(),
    };
    let correction = context.read(|db| decisions::in_force(db, &sale))?.buyer;
    let (party, _) = buyer::party(&stripe.buyer, correction.as_ref());
    let occasion = tax_rules::Occasion::of(&party, sale.tax_point);
    let from_stripe = |line: &Line| {
        let rule = match &line.taxes[..] {
            [tax] => tax_rules::find(&company.policy().taxes, tax, line.product.as_deref(), occasion),
            _ => None,
        };
        let (description, quantity) = line.in_whole_units(line.description.as_deref().unwrap_or_default());
        row(&description, quantity, line.gross, rule.and_then(|rule| rule.outcome()))
    };
    let mut rows: Vec<Row> = match context.read(|db| decisions::own(db, sale.id))?.lines {
        Some(edits) => edits
            .into_iter()
            .map(|EditedLine { description, quantity, gross, tax }| row(&description, quantity, gross, Some(tax)))
            .collect(),
        None => stripe.lines.iter().filter(|line| line.gross.is_positive()).map(from_stripe).collect(),
    };
    rows.resize_with(rows.len() + SPARE_ROWS, Row::default);
    let negative = stripe.lines.iter().filter(|line| line.gross.is_negative()).cloned().collect();
    let taxes = tax_options(context, &*company.catalog()?, None);
    let glance = context.named_glance(&sale)?;
    context.page(&context.t("lines-title"), &Lines { context, sale: sale.clone(), glance, negative, rows, taxes })
}

#[derive(Template)]
#[template(path = "sales/link.html")]
struct Link<'a> {
    context: &'a RequestContext,
    sale: SaleRow,
    glance: Glance,
    /// What the provider has under the numbers typed.
    found: Option<Links>,
}

pub(super) fn link_form(context: &RequestContext) -> ActionResult<Reply> {
    link_page(context, chosen(context)?, None)
}

fn link_page(context: &RequestContext, sale: SaleRow, found: Option<Links>) -> ActionResult<Reply> {
    let glance = context.named_glance(&sale)?;
    context.page(&context.t("link-title"), &Link { context, sale, glance, found })
}

pub(super) fn link(context: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(context)?;
    if ticked(context)? != [(sale.id, sale.version)] {
        return context.with_overtaken(Reply::nothing_done(&context.sale_url(&sale)), &[sale.stripe_id]);
    }
    let found = links::read(&context.app, context.company(), &sale, context.form.text("numbers"))?;
    if !context.is_confirmed() {
        context.app.try_read(|db| links::check(db, &sale, &found))?;
        return link_page(context, sale, Some(found));
    }
    let accept_difference = context.form.given("accept_difference").is_some();
    links::link(&context.app, context.actor(), sale.id, Some(sale.version), found, accept_difference)?;
    context.report(&context.sale_url(&sale))
}

#[derive(Template)]
#[template(path = "sales/replace.html")]
struct Replacement<'a> {
    context: &'a RequestContext,
    sale: SaleRow,
    glance: Glance,
    originals: Vec<Original>,
    is_void: bool,
    has_withholding: bool,
}

pub(super) fn replacement(context: &RequestContext) -> ActionResult<Reply> {
    let sale = chosen(context)?;
    let originals = replace::originals(&context.app, context.company(), &sale)?;
    let is_void = !originals.is_empty() && originals.iter().all(Original::is_void);
    let has_withholding = originals.iter().any(|original| original.invoice.withholding.is_some());
    let glance = context.named_glance(&sale)?;
    context
        .page(&context.t("replace-title"), &Replacement { context, sale, glance, originals, is_void, has_withholding })
}
