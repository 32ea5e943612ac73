//! For administrators: resetting, deleting and archiving a company.

use askama::Template;

use crate::actions::removal;
use crate::app::ActionResult;
use crate::refusal::Refusal;
use crate::store;
use crate::web::console::{Access, Reply, RequestContext, Route, Section};

pub fn routes() -> Vec<Route> {
    let section = Section::Companies;
    vec![
        section.get("/companies/{slug}/setup/remove", Access::Admin, show),
        section.post("/companies/{slug}/setup/remove/reset", Access::Admin, reset).or_show(show),
        section.post("/companies/{slug}/setup/remove/delete", Access::Admin, delete).or_show(show),
        section.post("/companies/{slug}/setup/remove/archive", Access::Admin, archive).or_show(show),
        section.post("/companies/{slug}/setup/remove/unarchive", Access::Admin, unarchive).or_show(show),
    ]
}

#[derive(Template)]
#[template(path = "companies/removal.html")]
struct Page<'a> {
    context: &'a RequestContext,
    has_issued: bool,
    sales: usize,
    drafts: usize,
    unissued: usize,
}

fn show(context: &RequestContext) -> ActionResult<Reply> {
    let company = context.company().id;
    let page = context.read(|db| {
        Ok(Page {
            context,
            has_issued: store::firm::removal::has_issued(db, company)?,
            sales: store::firm::removal::count_sales(db, company)?,
            drafts: store::firm::removal::open_documents(db, company)?.len(),
            unissued: store::firm::removal::count_unissued(db, company)?,
        })
    })?;
    context.page(&context.t("removal-title"), &page)
}

/// Typing its short name shows that the person knows which company this is.
fn check_named(context: &RequestContext) -> Result<(), Refusal> {
    let slug = &context.company().settings.slug;
    if !context.form.text("short_name").eq_ignore_ascii_case(slug) {
        return Err(Refusal::SlugNotTyped { slug: slug.clone() }.in_field("short_name"));
    }
    Ok(())
}

fn reset(context: &RequestContext) -> ActionResult<Reply> {
    check_named(context)?;
    removal::reset(&context.app, context.actor(), context.company())?;
    Ok(Reply::done(&context.own("/setup/stripe"), "company_reset"))
}

fn delete(context: &RequestContext) -> ActionResult<Reply> {
    check_named(context)?;
    removal::delete(&context.app, context.actor(), context.company())?;
    Ok(Reply::done("/companies", "company_deleted"))
}

fn archive(context: &RequestContext) -> ActionResult<Reply> {
    let leave_unissued = context.form.given("leave_unissued").is_some();
    removal::archive(&context.app, context.actor(), context.company(), leave_unissued)?;
    Ok(Reply::done("/companies", "company_archived"))
}

fn unarchive(context: &RequestContext) -> ActionResult<Reply> {
    removal::unarchive(&context.app, context.actor(), context.company())?;
    Ok(Reply::done(&context.own(""), "company_unarchived"))
}
