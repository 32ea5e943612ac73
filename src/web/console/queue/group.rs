//! One cause in one company: its sales, refunds or findings, to be dealt with together.

use std::borrow::Borrow;
use std::fmt::Display;

use askama::Template;

use super::buttons::Button;
use super::entry::Entry;
use super::offers::Offers;
use super::selection::MAX_AT_ONCE;
use super::{credits, review, rows};
use crate::actions::{self, findings};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::Remedy;
use crate::fiscal::lifecycle::{CreditStatus, Request};
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::findings::{Finding, FindingKind};
use crate::store::review::worklist::{self, Topic};
use crate::store::{CompanyId, SERVER};
use crate::web::console::glance::Glance;
use crate::web::console::{Reply, RequestContext, cards};

const MAX_LISTED: i64 = 100;

fn owner(context: &RequestContext) -> CompanyId {
    context.company.as_ref().map_or(SERVER, |company| company.id)
}

#[derive(Template)]
#[template(path = "queue/group.html")]
struct Page<'a> {
    context: &'a RequestContext,
    topic: Topic,
    entry: Entry,
    /// What happened, and whether a document exists.
    story: String,
    count: i64,
    sales: Vec<(SaleRow, Glance)>,
    /// One tax is asked for, and the sales may need different ones.
    is_mixed: bool,
    offers: Option<Offers>,
    refunds: Vec<(RefundRow, Option<Glance>)>,
    /// Each with its words, and its sale's Stripe id.
    findings: Vec<(Finding, String, Option<String>)>,
}

impl Page<'_> {
    fn listed_ids(&self) -> Vec<String> {
        let sales = self.sales.iter().map(|(sale, _)| sale.id.to_string());
        let refunds = self.refunds.iter().map(|(refund, _)| refund.id.to_string());
        sales.chain(refunds).chain(self.findings.iter().map(|(finding, ..)| finding.id.to_string())).collect()
    }

    fn unlisted(&self) -> i64 {
        self.count - self.listed_ids().len() as i64
    }

    /// The page of the set-up that settles these findings, and the message that names it.
    fn setup_step(&self) -> Option<(String, &'static str)> {
        use FindingKind::{InvoiceOnTerms, SelftestDue, ThresholdNear, ThresholdPassed, VatProfileMissing};
        let (step, key) = match self.topic {
            Topic::Finding(SelftestDue) => ("selftest", "selftest-open"),
            Topic::Finding(VatProfileMissing | ThresholdNear | ThresholdPassed) => ("vat", "step-vat"),
            Topic::Finding(InvoiceOnTerms) => ("documents", "fix-terms-title"),
            _ => return None,
        };
        Some((format!("/companies/{}/setup/{step}", self.context.company.as_ref()?.settings.slug), key))
    }

    fn note(&self, sale: &SaleRow) -> String {
        let has_others = sale.state.reasons().len() > 1;
        let invoiced = sale.state.knows_of_an_invoice().then(|| self.context.t("group-has-invoice"));
        let notes =
            [invoiced, self.context.paid_differs(sale), has_others.then(|| self.context.t("group-other-reasons"))];
        notes.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }

    fn refund_note(&self, refund: &RefundRow) -> String {
        refund.credit.reason().map(|reason| reason.say(self.context.language)).unwrap_or_default()
    }

    /// One that is not usual starts unticked.
    fn is_ticked(&self, id: impl Display, version: impl Display, is_usual: impl Borrow<bool>) -> bool {
        if self.context.is_post {
            return self.context.form.all("item").contains(&format!("{id}:{version}").as_str());
        }
        self.context.query.given("tick").map_or(*is_usual.borrow() && !self.is_mixed, |which| which == "all")
    }
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let topic: Topic = context.query.parse("topic").ok_or(NotFound)?;
    let owner = owner(context);
    let Some(group) = context.worklist()?.iter().find(|group| group.company_id == owner && group.topic == topic) else {
        return Ok(Reply::done(&super::home_url(context), "nothing_left"));
    };
    let mut page = Page {
        context,
        topic: topic.clone(),
        entry: Entry::of(context, group, None),
        story: context.read(|db| super::entry::story(context, db, group))?,
        count: group.count,
        sales: Vec::new(),
        is_mixed: false,
        offers: None,
        refunds: Vec::new(),
        findings: Vec::new(),
    };
    match topic {
        Topic::Credit(credit) => {
            let refunds = context.read(|db| worklist::refunds(db, owner, credit, MAX_LISTED))?;
            let glances = rows::refund_glances(context, &refunds)?;
            page.refunds = refunds.into_iter().zip(glances).collect();
        }
        Topic::Finding(kind) => page.findings = told_findings(context, kind)?,
        _ => {
            let sales = context.read(|db| worklist::sales(db, owner, &topic, MAX_LISTED))?;
            let glances = context.named_glances(&sales)?;
            if let Some(first) = sales.first().filter(|_| context.can_write()) {
                let offers = Offers::for_group(context, first, &sales);
                page.is_mixed = rows::may_need_different_taxes(&offers.remedies, &glances);
                page.offers = Some(offers);
            }
            page.sales = sales.into_iter().zip(glances).collect();
        }
    }
    context.page(&page.entry.title, &page)
}

fn told_findings(context: &RequestContext, kind: FindingKind) -> ActionResult<Vec<(Finding, String, Option<String>)>> {
    context.read(|db| {
        let told = |finding: Finding| {
            let text = context.language.say(&format!("finding-{kind}"), &finding.args);
            let sale = finding.sale_id.map(|id| sales::get(db, id)).transpose()?;
            Ok((finding, text, sale.map(|sale| sale.stripe_id)))
        };
        worklist::findings(db, owner(context), kind, MAX_LISTED)?.into_iter().map(told).collect()
    })
}

pub(super) fn act(context: &RequestContext) -> ActionResult<Reply> {
    let topic: Topic = context.query.parse("topic").ok_or(NotFound)?;
    let owner = owner(context);
    let back = super::home_url(context);
    match topic {
        Topic::Review(_) | Topic::Late(_) if context.company.is_some() => {
            let items = rows::chosen(context, || {
                let sales = context.read(|db| worklist::sales(db, owner, &topic, MAX_AT_ONCE))?;
                Ok(sales.iter().map(|sale| (sale.id, sale.version)).collect())
            })?;
            review::submit(context, &items, &back)
        }
        Topic::Credit(credit) if context.company.is_some() => {
            let items = rows::chosen(context, || {
                let refunds = context.read(|db| worklist::refunds(db, owner, credit, MAX_AT_ONCE))?;
                Ok(refunds.iter().map(|refund| (refund.id, refund.version)).collect())
            })?;
            credits::submit(context, &items, &back)
        }
        Topic::Finding(kind) => act_on_findings(context, kind, &back),
        _ => Err(NotFound.into()),
    }
}

#[derive(Clone, Copy, strum::EnumString, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
enum FindingButton {
    Explain,
    Retry,
}

impl cards::Button for FindingButton {
    fn fields(self) -> &'static [&'static str] {
        match self {
            Self::Explain => &["note"],
            Self::Retry => &[],
        }
    }
}

fn act_on_findings(context: &RequestContext, kind: FindingKind, back: &str) -> ActionResult<Reply> {
    let (app, actor) = (&context.app, context.actor());
    if let FindingButton::Retry = context.pressed()? {
        findings::try_now(app, actor, owner(context))?;
        return Ok(Reply::done(back, "trying_again"));
    }
    let mut open = context.read(|db| worklist::findings(db, owner(context), kind, MAX_AT_ONCE))?;
    let items = rows::chosen(context, || Ok(open.iter().map(|finding| (finding.id, 0)).collect()))?;
    open.retain(|finding| items.iter().any(|(id, _)| *id == finding.id));
    let note = context.form.text("note");
    let passed_over = actions::for_each(&open, |finding| findings::explain(app, actor, finding.id, note))?;
    Ok(Reply::acted_on(open.len() - passed_over.len(), back, "explained"))
}
