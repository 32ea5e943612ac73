//! For administrators: who can sign in, and what each may do.

use askama::Template;
use strum::IntoEnumIterator;

use super::{Access, Reply, RequestContext, RestsOn, Route, Section, welcome_path};
use crate::actions::people;
use crate::app::{ActionResult, NotFound};
use crate::refusal::Refusal;
use crate::store::access::users::{self, Role, User};
use crate::store::{CompanyId, UserId};

const LIST: &str = "/settings/people";

pub fn routes() -> Vec<Route> {
    let section = Section::Settings;
    vec![
        section.get(LIST, Access::Admin, list),
        section.get("/settings/people/new", Access::Admin, form),
        section.post("/settings/people/new", Access::Admin, add).or_show(form),
        section.get("/settings/people/{id}", Access::Admin, form),
        section.post("/settings/people/{id}", Access::Admin, save).or_show(form).rests_on(RestsOn::Person),
        section
            .post("/settings/people/{id}/reset", Access::Admin, reset)
            .or_show(form)
            .asks("reset")
            .rests_on(RestsOn::Person),
        section.post("/settings/people/{id}/sessions", Access::Admin, end_sessions),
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

impl Form<'_> {
    /// Nothing is chosen for a new person.
    fn reach(&self) -> Option<&'static str> {
        (self.user.id != UserId(0)).then_some(if self.user.companies.is_some() { "ticked" } else { "all" })
    }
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
    let role = context.form.parse("role").ok_or_else(|| Refusal::ChoiceMissing.in_field("role"))?;
    Ok(User {
        name: context.form.text("name").to_owned(),
        role,
        companies: if role == Role::Administrator { None } else { typed_companies(context)? },
        disabled: context.form.given("disabled").is_some(),
        ..user
    })
}

/// `None` for all of them.
fn typed_companies(context: &RequestContext) -> Result<Option<Vec<CompanyId>>, Refusal> {
    let ticked: Vec<_> = context.form.all("companies").iter().filter_map(|id| id.parse().ok()).collect();
    match context.form.text("reach") {
        "ticked" => Ok(Some(ticked)),
        "all" if !ticked.is_empty() && context.is_typed("companies") => {
            Err(Refusal::AllAndSomeCompanies.in_field("reach"))
        }
        "all" => Ok(None),
        _ => Err(Refusal::ChoiceMissing.in_field("reach")),
    }
}

#[derive(Template)]
#[template(path = "people/link.html")]
struct Link<'a> {
    context: &'a RequestContext,
    email: &'a str,
    link: String,
}

fn show_link(context: &RequestContext, email: &str, token: &str) -> ActionResult<Reply> {
    let link = context.link(&welcome_path(token));
    Ok(context.page(&context.t("people-link"), &Link { context, email, link })?.one_time())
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
    // Were the link lost, the only administrator would be locked out.
    if user.id == context.user().id {
        return Err(Refusal::ResetOfSelf.into());
    }
    let token = people::reset(&context.app, context.actor(), &user.email)?;
    show_link(context, &user.email, &token)
}

fn end_sessions(context: &RequestContext) -> ActionResult<Reply> {
    people::end_sessions(&context.app, context.actor(), &chosen(context)?, Some(context.session_id()))?;
    Ok(Reply::done(LIST, "sessions_ended"))
}
