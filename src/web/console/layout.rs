//! The frame around every page: menu, tabs, notices and the error summary.

use std::sync::LazyLock;

use actix_web::http::StatusCode;
use askama::Template;

use super::assets::Assets;
use super::notice::Notice;
use super::{Access, Reply, RequestContext, Section, help_address};
use crate::app::ActionResult;

const MENU: [(Section, &str); 9] = [
    (Section::Queue, "/"),
    (Section::Sales, "/sales"),
    (Section::Subscriptions, "/subscriptions"),
    (Section::Close, "/close"),
    (Section::Returns, "/returns"),
    (Section::Companies, "/companies"),
    (Section::Events, "/events"),
    (Section::Settings, "/settings/people"),
    (Section::Demo, "/demo"),
];
/// Each tab's message, and its route. A tab shows to those who may open its route.
const COMPANY_TABS: &[(&str, &str)] = &[
    ("tab-overview", "/companies/{slug}"),
    ("tab-setup", "/companies/{slug}/setup"),
    ("tab-taxes", "/companies/{slug}/taxes"),
    ("tab-series", "/companies/{slug}/series"),
    ("tab-rehearsal", "/companies/{slug}/rehearsal"),
    ("tab-past", "/companies/{slug}/history"),
    ("tab-changes", "/companies/{slug}/changes"),
    ("tab-tokens", "/companies/{slug}/tokens"),
];
const SETTINGS_TABS: &[(&str, &str)] = &[
    ("tab-people", "/settings/people"),
    ("tab-mail", "/settings/mail"),
    ("tab-connect", "/settings/connect"),
    ("tab-audit", "/settings/audit"),
];

static STYLE_VERSION: LazyLock<String> = LazyLock::new(|| version_of("console.css"));
static SCRIPT_VERSION: LazyLock<String> = LazyLock::new(|| version_of("console.js"));

fn version_of(asset: &str) -> String {
    Assets::get(asset).map(|file| hex::encode(&file.metadata.sha256_hash()[..6])).unwrap_or_default()
}

struct Link {
    text: String,
    href: String,
    is_current: bool,
    count: i64,
}

#[derive(Template)]
#[template(path = "layout.html")]
struct Layout<'a> {
    context: &'a RequestContext,
    title: &'a str,
    content: String,
    menu: Vec<Link>,
    tabs: Vec<Link>,
    help: String,
    notice: Option<Notice>,
    style_version: &'a str,
    script_version: &'a str,
}

#[derive(Template)]
#[template(path = "error.html")]
struct ErrorPage<'a> {
    context: &'a RequestContext,
    key: &'a str,
}

impl RequestContext {
    /// The template brings its own `<h1>`; `title` is for the browser's tab.
    pub fn page(&self, title: &str, content: &impl Template) -> ActionResult<Reply> {
        let (menu, tabs) = if self.signed_in.is_some() { (self.menu()?, self.tabs()) } else { Default::default() };
        let layout = Layout {
            context: self,
            title,
            content: content.render()?,
            menu,
            tabs,
            help: help_address(self.route),
            notice: Notice::of(self)?,
            style_version: &STYLE_VERSION,
            script_version: &SCRIPT_VERSION,
        };
        Ok(Reply::html(layout.render()?))
    }

    fn may_open(&self, path: &str) -> bool {
        let allows = |access: Access| Some(self.user().role) >= access.least_role();
        self.state.routes.iter().any(|route| route.path == path && !route.is_post && allows(route.access))
    }

    fn menu(&self) -> ActionResult<Vec<Link>> {
        let waiting = self.worklist()?.iter().map(|group| group.count).sum();
        let entry = |&(section, path): &(Section, &str)| Link {
            text: self.t(format!("nav-{section}")),
            href: path.to_owned(),
            is_current: section == self.section,
            count: if section == Section::Queue { waiting } else { 0 },
        };
        Ok(MENU.iter().filter(|(_, path)| self.may_open(path)).map(entry).collect())
    }

    fn tabs(&self) -> Vec<Link> {
        let tabs = match (self.section, &self.company) {
            (Section::Companies, Some(_)) => COMPANY_TABS,
            (Section::Settings, _) => SETTINGS_TABS,
            _ => &[],
        };
        let tab = |(key, path): &(&str, &str)| {
            let href = path.replace("{slug}", self.params.text("slug"));
            let is_current = self.path == href || (!path.ends_with("{slug}") && self.path.starts_with(&href));
            Link { text: self.t(key), href, is_current, count: 0 }
        };
        tabs.iter().filter(|(_, path)| self.may_open(path)).map(tab).collect()
    }
}

pub(super) fn error(context: &RequestContext, status: StatusCode, key: &str) -> ActionResult<Reply> {
    Ok(context.page(&context.t(key), &ErrorPage { context, key })?.with_status(status))
}
