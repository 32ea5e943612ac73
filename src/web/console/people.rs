//! For administrators: who can sign in, what each may do, and the audit trail.

use anyhow::Result;
use askama::Template;
use strum::IntoEnumIterator;

use super::{Access, Missing, Reply, RequestContext, Route, Section};
use crate::actions::people;
use crate::refusal::Refusal;
use crate::store::UserId;
use crate::store::access::audit::{self, AuditEntry};
use crate::store::access::users::{self, Role, User};

const LIST: &str = "/settings/people";
const AUDIT_PAGE: usize = 100;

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
    v: &'a RequestContext,
    users: Vec<User>,
}

fn list(v: &RequestContext) -> Result<Reply> {
    v.page(&v.t("tab-people"), &List { v, users: v.read(users::all)? })
}

fn chosen(v: &RequestContext) -> Result<User> {
    let id = v.params.parse("id").ok_or(Missing)?;
    Ok(v.read(|db| users::get(db, id))?.ok_or(Missing)?)
}

#[derive(Template)]
#[template(path = "people/form.html")]
struct Form<'a> {
    v: &'a RequestContext,
    user: User,
    roles: Vec<(String, String)>,
    companies: Vec<(String, String)>,
}

fn form(v: &RequestContext) -> Result<Reply> {
    let user = if v.params.given("id").is_some() { chosen(v)? } else { User::new("", "", Role::Accountant) };
    let companies =
        v.companies().iter().map(|company| (company.id.to_string(), company.settings.name.clone())).collect();
    let title = if user.id == UserId(0) { v.t("people-add") } else { user.name.clone() };
    v.page(&title, &Form { v, user, roles: v.options("role-choice", Role::iter()), companies })
}

fn as_typed(v: &RequestContext, user: User) -> Result<User, Refusal> {
    let companies: Vec<_> = v.form.all("companies").iter().filter_map(|id| id.parse().ok()).collect();
    Ok(User {
        name: v.form.text("name").to_owned(),
        role: v.form.parse("role").ok_or_else(|| Refusal::ChoiceMissing.in_field("role"))?,
        companies: Some(companies).filter(|companies| !companies.is_empty()),
        disabled: v.form.given("disabled").is_some(),
        ..user
    })
}

#[derive(Template)]
#[template(path = "people/link.html")]
struct Link<'a> {
    v: &'a RequestContext,
    email: &'a str,
    link: String,
}

fn show_link(v: &RequestContext, email: &str, path: &str) -> Result<Reply> {
    v.page(&v.t("people-link"), &Link { v, email, link: v.link(path) })
}

fn add(v: &RequestContext) -> Result<Reply> {
    let email = v.form.text("email");
    let user = as_typed(v, User { language: v.language, ..User::new(email, "", Role::Reader) })?;
    show_link(v, email, &people::add(&v.app, v.actor(), user)?)
}

fn save(v: &RequestContext) -> Result<Reply> {
    people::update(&v.app, v.actor(), as_typed(v, chosen(v)?)?)?;
    Ok(Reply::done(LIST, "saved"))
}

fn reset(v: &RequestContext) -> Result<Reply> {
    let user = chosen(v)?;
    show_link(v, &user.email, &people::reset(&v.app, v.actor(), &user.email)?)
}

fn end_sessions(v: &RequestContext) -> Result<Reply> {
    people::end_sessions(&v.app, v.actor(), &chosen(v)?, Some(v.session_id()))?;
    Ok(Reply::done(LIST, "sessions_ended"))
}

#[derive(Template)]
#[template(path = "people/audit.html")]
struct Trail<'a> {
    v: &'a RequestContext,
    deeds: Vec<AuditEntry>,
    older: Option<String>,
}

fn trail(v: &RequestContext) -> Result<Reply> {
    let company = v.query.given("company").map(|slug| v.company_by_slug(slug)).transpose()?.map(|company| company.id);
    let mut deeds = v.read(|db| audit::latest(db, company, v.query.parse("before"), AUDIT_PAGE + 1))?;
    let older = v.next_page(&mut deeds, AUDIT_PAGE, |deed| deed.id);
    v.page(&v.t("tab-audit"), &Trail { v, deeds, older })
}
