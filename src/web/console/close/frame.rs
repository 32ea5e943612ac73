//! What every page of a company's month has: its name, its buttons and its tabs.
//!
//! A new tab is a line of `TABS` and the message `close-tab-{name}`. A tab of the report's tables needs nothing else.
//! A tab without tables brings its own route, whose handler ends in [`page`].

use askama::Template;

use super::path;
use crate::app::ActionResult;
use crate::close;
use crate::close::tables::Topic;
use crate::fiscal::calendar::Month;
use crate::web::console::{Reply, RequestContext};

pub struct Tab {
    name: &'static str,
    pub route: &'static str,
    pub topics: &'static [Topic],
}

/// The first is shown for any page that belongs to no other.
pub const TABS: &[Tab] = &[
    Tab { name: "overview", route: "/companies/{slug}/close/{month}", topics: &[] },
    Tab {
        name: "summary",
        route: "/companies/{slug}/close/{month}/summary",
        topics: &[Topic::Summary, Topic::Accounted, Topic::Disputes, Topic::Unpaid],
    },
    Tab { name: "payments", route: "/companies/{slug}/close/{month}/payments", topics: &[Topic::Payments] },
    Tab { name: "documents", route: "/companies/{slug}/close/{month}/documents", topics: &[Topic::Documents] },
    Tab {
        name: "vat",
        route: "/companies/{slug}/close/{month}/vat",
        topics: &[Topic::Vat, Topic::Bridge, Topic::Late, Topic::DatedElsewhere, Topic::ReverseCharge, Topic::Oss],
    },
    Tab { name: "stripe", route: "/companies/{slug}/close/{month}/stripe", topics: &[Topic::Clearing, Topic::Payouts] },
];

impl Tab {
    fn href(&self, context: &RequestContext, month: &Month) -> String {
        self.route.replace("{slug}", context.params.text("slug")).replace("{month}", &month.to_string())
    }

    /// The one that shows the table, or leads to it.
    pub fn of(topic: Topic) -> &'static Self {
        let listed = if topic == Topic::PayoutLines { Topic::Payouts } else { topic };
        TABS.iter().find(|tab| tab.topics.contains(&listed)).unwrap_or(&TABS[0])
    }

    /// The one that the request's path is, or is under.
    pub fn current(context: &RequestContext) -> &'static Self {
        let segment = |path: &str| path.split('/').nth(5).map(str::to_owned);
        TABS.iter().find(|tab| segment(tab.route) == segment(&context.path)).unwrap_or(&TABS[0])
    }
}

#[derive(Template)]
#[template(path = "close/frame.html")]
struct Frame<'a> {
    context: &'a RequestContext,
    month: Month,
    home: String,
    previous: Option<Month>,
    next: Option<Month>,
    current: &'a Tab,
    content: String,
}

/// The template's headings start at `<h2>`.
pub fn page(context: &RequestContext, month: Month, content: &impl Template) -> ActionResult<Reply> {
    page_under(context, month, Tab::current(context), content)
}

pub fn page_under(context: &RequestContext, month: Month, tab: &Tab, content: &impl Template) -> ActionResult<Reply> {
    let company = context.company();
    let months = context.read(|db| close::months(db, company))?;
    let neighbour = |step| Some(month.plus(step)).filter(|other| months.contains(other));
    let frame = Frame {
        context,
        month,
        home: path(company, month),
        previous: neighbour(-1),
        next: neighbour(1),
        current: tab,
        content: content.render()?,
    };
    let name = context.name("close-tab", tab.name);
    context.page(&format!("{name} · {} · {}", context.month(month), company.settings.name), &frame)
}
