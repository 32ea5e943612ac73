//! One cause in one company: its sales, refunds or findings, to be dealt with together.

use std::fmt::Display;

use std::str::FromStr;

use askama::Template;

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
use crate::store::review::findings::Finding;
use crate::store::review::worklist::{self, Topic};
use crate::store::{CompanyId, FindingId, SERVER};
use crate::web::console::{Reply, RequestContext};

const LISTED: i64 = 100;
/// The most that one click acts on. What is left stays in the queue.
pub(super) const MAX_AT_ONCE: i64 = 5000;

fn owner(v: &RequestContext) -> CompanyId {
    v.company.as_ref().map_or(SERVER, |company| company.id)
}

#[derive(Template)]
#[template(path = "queue/group.html")]
struct Page<'a> {
    v: &'a RequestContext,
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

    fn is_ticked(&self, id: impl Display, version: impl Display) -> bool {
        !self.v.is_post || self.v.form.all("item").contains(&format!("{id}:{version}").as_str())
    }
}

pub(super) fn show(v: &RequestContext) -> ActionResult<Reply> {
    let topic: Topic = v.query.parse("topic").ok_or(NotFound)?;
    let Some(group) = v.worklist()?.iter().find(|group| group.company_id == owner(v) && group.topic == topic) else {
        return Ok(Reply::done("/", "nothing_left"));
    };
    let mut page = v.read(|db| {
        let told = |finding: Finding| {
            let text = v.language.say(&format!("finding-{}", finding.kind), &finding.args);
            let sale = finding.sale_id.map(|id| sales::get(db, id)).transpose()?;
            Ok((finding, text, sale.map(|sale| sale.stripe_id)))
        };
        let (refunds, findings) = match topic {
            Topic::Credit(credit) => (worklist::refunds(db, owner(v), credit, LISTED)?, Vec::new()),
            Topic::Finding(kind) => (Vec::new(), worklist::findings(db, owner(v), kind, LISTED)?),
            _ => Default::default(),
        };
        let findings = findings.into_iter().map(told).collect::<anyhow::Result<_>>()?;
        let sales = worklist::sales(db, owner(v), &topic, LISTED)?;
        Ok(Page { v, entry: Entry::of(v, db, group)?, count: group.count, sales, offers: None, refunds, findings })
    })?;
    page.offers = page.sales.first().filter(|_| v.can_write()).map(|first| Offers::for_group(v, first, &page.sales));
    v.page(&page.entry.title, &page)
}

/// The ticked items, each as its id and the version that was on the page.
pub fn ticked<Id: FromStr>(v: &RequestContext) -> Result<Vec<(Id, i64)>, Refusal> {
    let parse =
        |item: &&str| item.split_once(':').and_then(|(id, version)| Some((id.parse().ok()?, version.parse().ok()?)));
    let items: Vec<_> = v.form.all("item").iter().filter_map(parse).take(MAX_AT_ONCE as usize).collect();
    if items.is_empty() { Err(Refusal::NothingTicked) } else { Ok(items) }
}

pub(super) fn act(v: &RequestContext) -> ActionResult<Reply> {
    let topic: Topic = v.query.parse("topic").ok_or(NotFound)?;
    // A preview names each item, so that what is confirmed is exactly what was shown.
    let everything = v.form.given("all").is_some();
    match topic {
        Topic::Review(_) | Topic::Late(_) if v.company.is_some() => {
            let whole =
                everything.then(|| v.read(|db| worklist::sales(db, owner(v), &topic, MAX_AT_ONCE))).transpose()?;
            let items = whole
                .map_or_else(|| ticked(v), |sales| Ok(sales.iter().map(|sale| (sale.id, sale.version)).collect()))?;
            review::submit(v, &items, "/")
        }
        Topic::Credit(credit) if v.company.is_some() => {
            let whole =
                everything.then(|| v.read(|db| worklist::refunds(db, owner(v), credit, MAX_AT_ONCE))).transpose()?;
            let items = whole
                .map_or_else(|| ticked(v), |refunds| Ok(refunds.iter().map(|it| (it.id, it.version)).collect()))?;
            refund::submit(v, &items, "/")
        }
        Topic::Finding(_) if v.form.text("do") == "retry" => {
            findings::try_now(&v.app, v.actor(), owner(v))?;
            Ok(Reply::done("/", "trying_again"))
        }
        Topic::Finding(kind) => {
            let mut open = v.read(|db| worklist::findings(db, owner(v), kind, MAX_AT_ONCE))?;
            if !everything {
                let items = ticked::<FindingId>(v)?;
                open.retain(|finding| items.iter().any(|(id, _)| *id == finding.id));
            }
            let count = actions::for_each(open, |finding| {
                findings::explain(&v.app, v.actor(), finding.id, v.form.text("note"))
            })?;
            Ok(Reply::done_for(count, "/", "explained"))
        }
        _ => Err(NotFound.into()),
    }
}
