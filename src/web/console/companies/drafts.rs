//! The drafts that were made before finalising was turned on, and the offer to issue them.

use askama::Template;

use crate::actions::drafts::{self, Draft};
use crate::app::ActionResult;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

const MAX_LISTED: usize = 100;

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/drafts", Access::Write, show),
        section.post("/companies/{slug}/drafts", Access::Write, rebuild).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/drafts.html")]
struct Page<'a> {
    context: &'a RequestContext,
    drafts: Vec<Draft>,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let drafts = context.read(|db| drafts::rebuildable(db, context.company()))?;
    context.page(&context.t("drafts-title"), &Page { context, drafts })
}

fn rebuild(context: &RequestContext) -> ActionResult<Reply> {
    let count = drafts::rebuild(&context.app, context.actor(), context.company())?;
    if count == 0 {
        return Ok(Reply::nothing_done(&context.own("")));
    }
    context.report(&context.own(""))
}
