//! What a fix would lead to, for every sale that it is applied to.

use askama::Template;

use crate::actions::fix::{Fix, Setting, Step};
use crate::actions::forecast::Forecast;
use crate::app::ActionResult;
use crate::fiscal::Reason;
use crate::store::billing::sales::SaleRow;
use crate::web::console::forecasts::{Counts, Progress, Sample};
use crate::web::console::glance::Glance;
use crate::web::console::{Reply, RequestContext, outcome};

/// Besides those whose documents are shown whole.
const MAX_LISTED: usize = 50;

#[derive(Template)]
#[template(path = "queue/preview.html")]
struct Page<'a> {
    context: &'a RequestContext,
    sales: &'a [SaleRow],
    /// The setting that is saved first, in words.
    setting: Option<String>,
    /// `None` when they all have their invoice.
    counts: Option<Counts<'a>>,
    /// Those that keep their invoice, and have only the receipt or the e-mail sent again.
    follow_ups: usize,
    may_stop_again: usize,
    already_invoiced: usize,
    why_they_wait: Option<String>,
    samples: Vec<Sample<'a>>,
    others: Vec<(&'a SaleRow, Glance)>,
    button: String,
}

impl Page<'_> {
    fn unlisted(&self) -> usize {
        self.sales.len() - self.samples.len() - self.others.len()
    }
}

/// `sales` is not empty.
pub fn show(context: &RequestContext, fix: &Fix, sales: &[SaleRow]) -> ActionResult<Reply> {
    let (app, company) = (&*context.app, &**context.company());
    let policy = fix.policy(company)?;
    let gets_an_invoice = |sale: &&SaleRow| !sale.state.has_invoice() || matches!(fix.step, Step::Replace { .. });
    let to_issue: Vec<_> = sales.iter().filter(gets_an_invoice).map(|sale| (sale.stripe_id.as_str(), sale)).collect();
    let forecast = match context.forecast(&to_issue, |sale| fix.verdict(app, company, &policy, sale))? {
        Progress::Finished(forecast) => forecast,
        Progress::Unfinished(planned) => return context.planning_page(planned, to_issue.len()),
    };

    let mut samples = Vec::new();
    let mut others = Vec::new();
    for sale in sales {
        if let Some((_, verdict)) = forecast.samples.iter().find(|(id, _)| *id == sale.stripe_id) {
            let heading = format!("{} · {}", context.money(sale.total, &sale.currency), context.day(sale.tax_point));
            samples.push(context.sample(heading, verdict)?);
        } else if others.len() < MAX_LISTED {
            others.push(sale);
        }
    }
    let glances = context.named_glances(others.iter().copied())?;
    let page = Page {
        context,
        sales,
        setting: fix.setting.as_ref().map(|setting| say_saved(context, setting)),
        counts: (!to_issue.is_empty()).then(|| context.counts(&forecast)),
        follow_ups: sales.len() - to_issue.len(),
        may_stop_again: to_issue.iter().filter(|(_, sale)| may_stop_again(fix, sale)).count(),
        already_invoiced: to_issue.iter().filter(|(_, sale)| sale.state.knows_of_an_invoice()).count(),
        why_they_wait: context.read(|db| outcome::why_it_waits(context, db, company))?,
        samples,
        others: others.into_iter().zip(glances).collect(),
        button: button(context, &forecast, sales[0].live),
    };
    context.page(&context.t("preview-title"), &page)
}

fn say_saved(context: &RequestContext, setting: &Setting) -> String {
    match setting {
        Setting::Rule(_) => context.t("preview-saves-rule"),
        Setting::Series { .. } => context.t("preview-saves-series"),
        _ => context.t("preview-saves-default"),
    }
}

/// A plan cannot tell what the provider or VIES will answer this time.
fn may_stop_again(fix: &Fix, sale: &SaleRow) -> bool {
    let came_from_outside = |reason: &Reason| {
        use crate::fiscal::ReasonCode::{ProviderFailed, ProviderMismatch, ProviderRefused, VatIdInvalid};
        matches!(reason.code(), ProviderFailed | ProviderMismatch | ProviderRefused | VatIdInvalid)
            || matches!(reason, Reason::Lookalike { .. })
    };
    matches!(fix.step, Step::Retry) && sale.state.reasons().iter().any(came_from_outside)
}

fn button(context: &RequestContext, forecast: &Forecast, live: bool) -> String {
    match forecast.kinds[..] {
        _ if forecast.planned() == 0 => context.t("preview-send-again"),
        [] => context.t("preview-save"),
        _ if !context.company().finalises(live) => context.tn("preview-draft", forecast.documents),
        [kind] => context.tn(format!("preview-issue-{kind}"), forecast.documents),
        _ => context.tn("preview-issue-documents", forecast.documents),
    }
}
