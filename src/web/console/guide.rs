//! The accountants' guide, drawn from the Markdown files in `docs/guia`.

use askama::Template;
use pulldown_cmark::{CowStr, Event, HeadingLevel, Options, Parser, Tag, TagEnd, html};

use super::{Access, Reply, RequestContext, Route, Section};
use crate::app::{ActionResult, NotFound};
use crate::words::Language;

pub(super) const INDEX: &str = "README.md";
const HOME: &str = "/guide";

#[derive(rust_embed::Embed)]
#[folder = "docs/guia"]
struct Files;

pub fn routes() -> Vec<Route> {
    vec![
        Section::Guide.get(HOME, Access::Read, |context| show(context, INDEX)),
        Section::Guide.get("/guide/{page}", Access::Read, |context| {
            show(context, &format!("{}.md", context.params.text("page")))
        }),
    ]
}

/// The console's address for a link as the guide's files write it, such as `cada-dia.md#pendentes`.
pub(super) fn address(link: &str) -> String {
    if let Some(anchor) = link.strip_prefix(INDEX) {
        return format!("{HOME}{anchor}");
    }
    match link.split_once(".md") {
        Some((page, anchor)) => format!("{HOME}/{page}{anchor}"),
        None => link.to_owned(),
    }
}

struct Heading {
    level: HeadingLevel,
    text: String,
}

impl Heading {
    /// The one that starts at the first event, if any does.
    fn starting(events: &[Event]) -> Option<Self> {
        let Some(Event::Start(Tag::Heading { level, .. })) = events.first() else { return None };
        let inside = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let text = inside.filter_map(|event| if let Event::Text(text) = event { Some(text.as_ref()) } else { None });
        Some(Self { level: *level, text: text.collect() })
    }

    /// As GitHub makes it, so that one link works there and here.
    fn anchor(&self) -> String {
        let hyphenated = self.text.to_lowercase().replace(' ', "-");
        hyphenated.chars().filter(|letter| letter.is_alphanumeric() || *letter == '-').collect()
    }
}

#[derive(Template)]
#[template(path = "guide.html")]
struct Page<'a> {
    context: &'a RequestContext,
    body: String,
    sections: Vec<&'a Heading>,
}

fn show(context: &RequestContext, name: &str) -> ActionResult<Reply> {
    let file = Files::get(name).ok_or(NotFound)?;
    let markdown = String::from_utf8_lossy(&file.data);
    let mut events: Vec<Event> = Parser::new_ext(&markdown, Options::ENABLE_TABLES).collect();
    events.iter_mut().for_each(point_at_console);
    let headings = anchor_headings(&mut events);
    let title = &headings.first().ok_or(NotFound)?.text;
    let sections = headings.iter().filter(|heading| heading.level == HeadingLevel::H2).collect();
    let mut body = String::new();
    html::push_html(&mut body, events.into_iter());
    context.page(title, &Page { context, body, sections })
}

fn point_at_console(event: &mut Event) {
    if let Event::Start(Tag::Link { dest_url, .. }) = event {
        *dest_url = address(dest_url).into();
    }
}

/// Gives each heading its anchor, and returns them all.
fn anchor_headings(events: &mut [Event]) -> Vec<Heading> {
    let mut headings = Vec::new();
    for start in 0..events.len() {
        let Some(heading) = Heading::starting(&events[start..]) else { continue };
        if let Event::Start(Tag::Heading { id, .. }) = &mut events[start] {
            *id = Some(CowStr::from(heading.anchor()));
        }
        headings.push(heading);
    }
    headings
}
