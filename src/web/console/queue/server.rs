//! What stops the whole server, and the confirmation that no other server is running.

use askama::Template;

use crate::actions::takeover;
use crate::app::ActionResult;
use crate::refusal::Refusal;
use crate::store::SERVER;
use crate::store::review::problems;
use crate::web::console::companies::ProblemRow;
use crate::web::console::{Reply, RequestContext};

pub const PAGE: &str = "/server/problems";

#[derive(Template)]
#[template(path = "queue/server.html")]
struct Page<'a> {
    context: &'a RequestContext,
    problems: Vec<ProblemRow>,
    awaits_takeover: bool,
}

pub(super) fn show(context: &RequestContext) -> ActionResult<Reply> {
    let problems = context.read(|db| ProblemRow::of(db, SERVER))?;
    let awaits_takeover = context.read(problems::awaits_takeover)?;
    context.page(&context.t("queue-server"), &Page { context, problems, awaits_takeover })
}

pub(super) fn take_over(context: &RequestContext) -> ActionResult<Reply> {
    if context.form.given("is_only_server").is_none() {
        return Err(Refusal::TakeoverNotTicked.in_field("is_only_server").into());
    }
    let is_confirmed = takeover::confirm(&context.app, context.actor())?;
    Ok(Reply::done("/", if is_confirmed { "took_over" } else { "took_over_already" }))
}
