//! A company's month for its books, with a tab for each part.

mod files;
mod pages;
mod settings;
mod summary;

use anyhow::Result;
use askama::Template;
use askama::filters::HtmlSafe;

use super::{Access, RequestContext, RestsOn, Route, Section};
use crate::app::{ActionResult, NotFound};
use crate::close;
use crate::fiscal::calendar::Month;

const PAGE_SIZE: usize = 100;

pub fn routes() -> Vec<Route> {
    let close = Section::Close;
    vec![
        close.get("/companies/{slug}/books/{month}", Access::Read, pages::statement),
        close.get("/companies/{slug}/books/{month}/journal", Access::Read, pages::journal),
        close.get("/companies/{slug}/books/{month}/fees", Access::Read, pages::fees),
        close
            .get("/companies/{slug}/books/{month}/deferred", Access::Read, pages::deferred)
            .or_show(pages::day_refused),
        close.get("/companies/{slug}/books/{month}/summary", Access::Read, summary::show),
        close.post("/companies/{slug}/books/{month}/summary", Access::Write, summary::send).or_show(summary::show),
        close
            .post("/companies/{slug}/books/{month}/owner", Access::Write, summary::save)
            .or_show(summary::show)
            .rests_on(RestsOn::CompanySettings),
        close.get("/companies/{slug}/books/{month}/settings", Access::Write, settings::show),
        close
            .post("/companies/{slug}/books/{month}/settings", Access::Write, settings::save)
            .or_show(settings::show)
            .rests_on(RestsOn::CompanySettings),
        close.get("/companies/{slug}/books/{month}/csv", Access::Read, files::csv),
        close.get("/companies/{slug}/books/{month}/workbook", Access::Read, files::workbook),
        close.get("/close/download", Access::Read, files::firm),
    ]
}

/// Each has the message `books-tab-{name}`.
#[derive(Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumIter)]
#[strum(serialize_all = "snake_case")]
enum Tab {
    Statement,
    Journal,
    Fees,
    Deferred,
    Summary,
    Settings,
}

/// The heading and the tabs that every page of the books starts with.
#[derive(Template)]
#[template(path = "books/head.html")]
struct Head<'a> {
    context: &'a RequestContext,
    month: Month,
    tab: Tab,
    previous: Option<Month>,
    next: Option<Month>,
}

impl HtmlSafe for Head<'_> {}

impl<'a> Head<'a> {
    /// The month in the address must be one that the company has.
    fn read(context: &'a RequestContext, tab: Tab) -> ActionResult<Self> {
        let months = context.read(|db| close::months(db, context.company()))?;
        let known = |month: Month| months.contains(&month).then_some(month);
        let month = context.params.parse("month").and_then(known).ok_or(NotFound)?;
        Ok(Self { context, month, tab, previous: known(month.plus(-1)), next: known(month.plus(1)) })
    }

    fn title(&self) -> String {
        let context = self.context;
        format!(
            "{} · {} · {}",
            context.name("books-tab", self.tab),
            context.month(self.month),
            context.company().settings.name
        )
    }

    fn path(&self, month: Month, tab: Tab) -> String {
        let home = format!("/companies/{}/books/{month}", self.context.company().settings.slug);
        if tab == Tab::Statement { home } else { format!("{home}/{tab}") }
    }

    fn home(&self) -> String {
        self.path(self.month, Tab::Statement)
    }

    fn here(&self) -> String {
        self.path(self.month, self.tab)
    }

    /// This tab in the months on either side, each with its name.
    fn neighbours(&self) -> Vec<(String, String)> {
        let months = [self.previous, self.next].into_iter().flatten();
        months.map(|month| (self.path(month, self.tab), self.context.month(month))).collect()
    }

    /// Each with its address, its name, and whether it is this page's.
    fn tabs(&self) -> Vec<(String, String, bool)> {
        let open =
            <Tab as strum::IntoEnumIterator>::iter().filter(|tab| *tab != Tab::Settings || self.context.can_write());
        open.map(|tab| (self.path(self.month, tab), self.context.name("books-tab", tab), tab == self.tab)).collect()
    }

    fn sale_path(&self, sale: &str) -> String {
        format!("/companies/{}/sales/{sale}", self.context.company().settings.slug)
    }
}

/// Keeps the rows of the page in `?page=` as they stream by, or of the last page if there are fewer.
struct Paged<T> {
    wanted: usize,
    page: usize,
    count: usize,
    rows: Vec<T>,
}

impl<T> Paged<T> {
    fn new(context: &RequestContext) -> Self {
        Self { wanted: context.query.parse("page").unwrap_or(1).max(1), page: 1, count: 0, rows: Vec::new() }
    }

    fn offer(&mut self, row: T) -> Result<()> {
        let page = self.count / PAGE_SIZE + 1;
        self.count += 1;
        if page > self.wanted {
            return Ok(());
        }
        if page > self.page {
            self.page = page;
            self.rows.clear();
        }
        self.rows.push(row);
        Ok(())
    }

    fn pages(&self) -> usize {
        self.count.div_ceil(PAGE_SIZE).max(1)
    }
}
