//! One cause in one company: its sales, refunds or findings, to be dealt with together.

use std::fmt::Display;
use std::str::FromStr;

use askama::Template;

use super::fix_form::Button;
use super::home::Entry;
use super::offers::Offers;
use super::{refund, review};
use crate::actions::{self, findings};
use crate::app::{ActionResult, NotFound};
use crate::fiscal::Remedy;
use crate::fiscal::lifecycle::Request;
use crate::refusal::Refusal;
use crate::store::billing::refunds::RefundRow;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::review::findings::{Finding, FindingKind};
use crate::store::review::worklist::{self, Topic};
use crate::store::{CompanyId, FindingId, SERVER};
use crate::web::console::{Reply, RequestContext};

const MAX_LISTED: i64 = 100;
/// The most that one click acts on. What is left stays in the queue.
pub(super) const MAX_AT_ONCE: i64 = 5000;

fn owner(context: &RequestContext) -> CompanyId {
    context.company.as_ref().map_or(SERVER, |company| company.id)
}

#[derive(Template)]
#[template(path = "queue/group.html")]
struct Page<'a> {
    context: &'a RequestContext,
    entry: Entry,
    count: i64,
    sales: Vec<SaleRow>,
    offers: Option<Offers>,
    refunds: Vec<RefundRow>,
    /// Each with its words, and its sale's Stripe id.
    findings: Vec<(Finding, String, Option<String>)>,
}

impl Page<'_> {
    fn listed(&self) -> i64 {
        (self.sales.len() + self.refunds.len() + self.findings.len()) as i64
    }

    fn selftest_url(&self) -> Option<String> {
        let (finding, ..) = self.findings.first()?;
        let slug = &self.context.company.as_ref()?.settings.slug;
        (finding.kind == FindingKind::SelftestDue).then(|| format!("/companies/{slug}/setup/selftest"))
    }

    fn vat_profile_url(&self) -> Option<String> {
        use FindingKind::{ThresholdNear, ThresholdPassed, VatProfileMissing};
        let (finding, ..) = self.findings.first()?;
        let slug = &self.context.company.as_ref()?.settings.slug;
        let is_about_vat = matches!(finding.kind, VatProfileMissing | ThresholdNear | ThresholdPassed);
        is_about_vat.then(|| format!("/companies/{slug}/setup/vat"))
    }

    fn terms_url(&self) -> Option<String> {
        let (finding, ..) = self.findings.first()?;
        let slug = &self.context.company.as_ref()?.settings.slug;
        (finding.kind == FindingKind::InvoiceOnTerms).then(|| format!("/companies/{slug}/setup/documents"))
    }

    fn is_ticked(&self, id: impl Display, version: impl Display) -> bool {
        !self.context.is_post || self.context.form.all("item").contains(&format!("{id}:{version}").as_str())
    }
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let topic: Topic = context.query.parse("topic").ok_or(NotFound)?;
    let Some(group) =
        context.worklist()?.iter().find(|group| group.company_id == owner(context) && group.topic == topic)
    else {
        return Ok(Reply::done("/", "nothing_left"));
    };
    let mut page = context.read(|db| {
        let told = |finding: Finding| {
            let text = context.language.say(&format!("finding-{}", finding.kind), &finding.args);
            let sale = finding.sale_id.map(|id| sales::get(db, id)).transpose()?;
            Ok((finding, text, sale.map(|sale| sale.stripe_id)))
        };
        let (refunds, findings) = match topic {
            Topic::Credit(credit) => (worklist::refunds(db, owner(context), credit, MAX_LISTED)?, Vec::new()),
            Topic::Finding(kind) => (Vec::new(), worklist::findings(db, owner(context), kind, MAX_LISTED)?),
            _ => Default::default(),
        };
        let findings = findings.into_iter().map(told).collect::<anyhow::Result<_>>()?;
        let sales = worklist::sales(db, owner(context), &topic, MAX_LISTED)?;
        Ok(Page {
            context,
            entry: Entry::of(context, db, group)?,
            count: group.count,
            sales,
            offers: None,
            refunds,
            findings,
        })
    })?;
    if context.can_write()
        && let Some(first) = page.sales.first()
    {
        page.offers = Some(Offers::for_group(context, first, &page.sales));
    }
    context.page(&page.entry.title, &page)
}

/// The ticked items, each as its id and the version that was on the page.
pub fn ticked<Id: FromStr>(context: &RequestContext) -> Result<Vec<(Id, i64)>, Refusal> {
    let items: Vec<_> =
        context.form.all("item").into_iter().filter_map(parse_item).take(MAX_AT_ONCE as usize).collect();
    if items.is_empty() {
        return Err(Refusal::NothingTicked);
    }
    Ok(items)
}

fn parse_item<Id: FromStr>(item: &str) -> Option<(Id, i64)> {
    let (id, version) = item.split_once(':')?;
    Some((id.parse().ok()?, version.parse().ok()?))
}

pub(super) fn act(context: &RequestContext) -> ActionResult<Reply> {
    let topic: Topic = context.query.parse("topic").ok_or(NotFound)?;
    // A preview names each item, so that what is confirmed is exactly what was shown.
    let everything = context.form.given("all").is_some();
    match topic {
        Topic::Review(_) | Topic::Late(_) if context.company.is_some() => {
            let items = if everything {
                let sales = context.read(|db| worklist::sales(db, owner(context), &topic, MAX_AT_ONCE))?;
                sales.iter().map(|sale| (sale.id, sale.version)).collect()
            } else {
                ticked(context)?
            };
            review::submit(context, &items, "/")
        }
        Topic::Credit(credit) if context.company.is_some() => {
            let items = if everything {
                let refunds = context.read(|db| worklist::refunds(db, owner(context), credit, MAX_AT_ONCE))?;
                refunds.iter().map(|refund| (refund.id, refund.version)).collect()
            } else {
                ticked(context)?
            };
            refund::submit(context, &items, "/")
        }
        Topic::Finding(_) if context.form.text("do") == "retry" => {
            findings::try_now(&context.app, context.actor(), owner(context))?;
            Ok(Reply::done("/", "trying_again"))
        }
        Topic::Finding(kind) => {
            let mut open = context.read(|db| worklist::findings(db, owner(context), kind, MAX_AT_ONCE))?;
            if !everything {
                let items = ticked::<FindingId>(context)?;
                open.retain(|finding| items.iter().any(|(id, _)| *id == finding.id));
            }
            let count = actions::for_each(open, |finding| {
                findings::explain(&context.app, context.actor(), finding.id, context.form.text("note"))
            })?;
            Ok(Reply::acted_on(count, "/", "explained"))
        }
        _ => Err(NotFound.into()),
    }
}
