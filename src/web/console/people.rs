//! For administrators: who can sign in, what each may do, and the audit trail.

use askama::Template;
use strum::IntoEnumIterator;

use super::{Access, Reply, RequestContext, Route, Section, welcome_path};
use crate::actions::people;
use crate::app::{ActionResult, NotFound};
use crate::refusal::Refusal;
use crate::store::UserId;
use crate::store::access::audit::{self, AuditEntry};
use crate::store::access::users::{self, Role, User};

const LIST: &str = "/settings/people";
const AUDIT_PAGE_SIZE: usize = 100;

pub fn routes() -> Vec<Route> {
    let section = Section::Settings;
    vec![
        section.get(LIST, Access::Admin, list),
        section.get("/settings/people/new", Access::Admin, form),
        section.post("/settings/people/new", Access::Admin, add).or_show(form),
        section.get("/settings/people/{id}", Access::Admin, form),
        section.post("/settings/people/{id}", Access::Admin, save).or_show(form),
        section.post("/settings/people/{id}/reset", Access::Admin, reset),
        section.post("/settings/people/{id}/sessions", Access::Admin, end_sessions),
        section.get("/settings/audit", Access::Admin, trail),
    ]
}

#[derive(Template)]
#[template(path = "people/list.html")]
struct List<'a> {
    context: &'a RequestContext,
    users: Vec<User>,
}

fn list(context: &RequestContext) -> ActionResult<Reply> {
    context.page(&context.t("tab-people"), &List { context, users: context.read(users::all)? })
}

fn chosen(context: &RequestContext) -> ActionResult<User> {
    let id = context.params.parse("id").ok_or(NotFound)?;
    Ok(context.read(|db| users::get(db, id))?.ok_or(NotFound)?)
}

#[derive(Template)]
#[template(path = "people/form.html")]
struct Form<'a> {
    context: &'a RequestContext,
    user: User,
    roles: Vec<(String, String)>,
    companies: Vec<(String, String)>,
}

fn form(context: &RequestContext) -> ActionResult<Reply> {
    let user =
        if context.params.given("id").is_some() { chosen(context)? } else { User::new("", "", Role::Accountant) };
    let companies =
        context.companies().iter().map(|company| (company.id.to_string(), company.settings.name.clone())).collect();
    let title = if user.id == UserId(0) { context.t("people-add") } else { user.name.clone() };
    context.page(&title, &Form { context, user, roles: context.options("role-choice", Role::iter()), companies })
}

fn as_typed(context: &RequestContext, user: User) -> Result<User, Refusal> {
    let companies: Vec<_> = context.form.all("companies").iter().filter_map(|id| id.parse().ok()).collect();
    Ok(User {
        name: context.form.text("name").to_owned(),
        role: context.form.parse("role").ok_or_else(|| Refusal::ChoiceMissing.in_field("role"))?,
        companies: Some(companies).filter(|companies| !companies.is_empty()),
        disabled: context.form.given("disabled").is_some(),
        ..user
    })
}

#[derive(Template)]
#[template(path = "people/link.html")]
struct Link<'a> {
    context: &'a RequestContext,
    email: &'a str,
    link: String,
}

fn show_link(context: &RequestContext, email: &str, token: &str) -> ActionResult<Reply> {
    context.page(&context.t("people-link"), &Link { context, email, link: context.link(&welcome_path(token)) })
}

fn add(context: &RequestContext) -> ActionResult<Reply> {
    let email = context.form.text("email");
    let user = as_typed(context, User { language: context.language, ..User::new(email, "", Role::Reader) })?;
    let token = people::add(&context.app, context.actor(), user)?;
    show_link(context, email, &token)
}

fn save(context: &RequestContext) -> ActionResult<Reply> {
    people::update(&context.app, context.actor(), as_typed(context, chosen(context)?)?)?;
    Ok(Reply::done(LIST, "saved"))
}

fn reset(context: &RequestContext) -> ActionResult<Reply> {
    let user = chosen(context)?;
    let token = people::reset(&context.app, context.actor(), &user.email)?;
    show_link(context, &user.email, &token)
}

fn end_sessions(context: &RequestContext) -> ActionResult<Reply> {
    people::end_sessions(&context.app, context.actor(), &chosen(context)?, Some(context.session_id()))?;
    Ok(Reply::done(LIST, "sessions_ended"))
}

#[derive(Template)]
#[template(path = "people/audit.html")]
struct Trail<'a> {
    context: &'a RequestContext,
    entries: Vec<AuditEntry>,
    older: Option<String>,
}

fn trail(context: &RequestContext) -> ActionResult<Reply> {
    let company = match context.query.given("company") {
        Some(slug) => Some(context.company_by_slug(slug)?.id),
        None => None,
    };
    let mut entries =
        context.read(|db| audit::latest(db, company, context.query.parse("before"), AUDIT_PAGE_SIZE + 1))?;
    let older = context.next_page(&mut entries, AUDIT_PAGE_SIZE, |entry| entry.id);
    context.page(&context.t("tab-audit"), &Trail { context, entries, older })
}
