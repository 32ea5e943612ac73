//! What every request passes before its handler: the session, the CSRF token, the role, access to the company,
//! and that its form is neither a repeat nor stale.

use std::cell::OnceCell;
use std::time::Duration;

use actix_web::cookie::{self, Cookie, SameSite};
use actix_web::http::{StatusCode, header};
use actix_web::web::{self, Data, Payload, ServiceConfig};
use actix_web::{HttpRequest, HttpResponse};
use subtle::ConstantTimeEq;

use super::assets::asset;
use super::context::Complaint;
use super::question::Question;
use super::stamp::{CSRF, EDIT};
use super::{Access, Fields, Reply, RequestContext, Route, Section, form, layout, repeats};
use crate::actions::checkup::say_cause;
use crate::app::{ActionError, ActionResult, NotFound};
use crate::refusal::Refusal;
use crate::store::access::{audit, users};
use crate::vault::random_token;
use crate::web::{State, client_address};
use crate::words::Language;

const SESSION_COOKIE: &str = "faturista";
const BROWSER_COOKIE: &str = "faturista_browser";
/// The longest that browsers allow.
const BROWSER_COOKIE_LIFETIME: cookie::time::Duration = cookie::time::Duration::days(400);
/// A session's last use is written no more often than this.
const TOUCH_EVERY: Duration = Duration::from_secs(300);

pub(in crate::web) fn configure(config: &mut ServiceConfig, routes: &[Route]) {
    let serving = |route: Route| move |state, request, body| serve(state, route.clone(), request, body);
    for route in routes {
        config.route(route.path, if route.is_post { web::post() } else { web::get() }.to(serving(route.clone())));
    }
    for route in routes.iter().filter_map(|route| route.way_up(routes)) {
        config.route(route.path, web::get().to(serving(route.clone())));
    }
    let fallback = Section::Account.get("", Access::Read, |_| Err(NotFound.into()));
    config.route("/static/{name}", web::get().to(asset)).default_service(web::to(serving(fallback)));
}

async fn serve(state: Data<State>, route: Route, request: HttpRequest, body: Payload) -> HttpResponse {
    let cookie = token_in_cookie(&request, SESSION_COOKIE);
    let token = cookie.clone().unwrap_or_else(random_token);
    let (form, uploads) = match form::receive(&state, &route, &request, &token, body).await {
        Ok(received) => received,
        Err(error) => return error.response(),
    };
    let header = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let secure = state.app.config.is_https();
    let context = RequestContext {
        app: state.app.clone(),
        directory: state.app.directory(),
        language: if header(header::ACCEPT_LANGUAGE).starts_with("en") { Language::En } else { Language::Pt },
        path: request.path().to_owned(),
        params: Fields(request.match_info().iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect()),
        query: Fields::decode(request.query_string().as_bytes()),
        form,
        uploads,
        is_post: route.is_post,
        section: route.section,
        route: route.path,
        address: client_address(&request, &state.app.config.trusted_proxies),
        origin: format!("http://{}", header(header::HOST)),
        token: token.clone(),
        browser: token_in_cookie(&request, BROWSER_COOKIE),
        signed_in: None,
        last_act: 0,
        company: None,
        complaint: None,
        worklist: OnceCell::new(),
        state,
    };
    let answering = move || repeats::answer_once(context, |context| answer(context, &route));
    let reply = match web::block(answering).await.map_err(ActionError::from).flatten() {
        Ok(reply) => reply,
        Err(error) => {
            tracing::error!(%error, route = request.match_pattern(), "a page could not be drawn");
            return HttpResponse::InternalServerError().body("Erro interno / Internal error\n");
        }
    };
    let mut response = HttpResponse::Ok();
    let first_token = if cookie.is_none() { Some(token) } else { None };
    if let Some(token) = reply.token.clone().or(first_token) {
        response.cookie(new_cookie(SESSION_COOKIE, token, secure));
    }
    if let Some(token) = reply.browser.clone() {
        let mut cookie = new_cookie(BROWSER_COOKIE, token, secure);
        cookie.set_max_age(BROWSER_COOKIE_LIFETIME);
        response.cookie(cookie);
    }
    reply.send(response)
}

fn token_in_cookie(request: &HttpRequest, name: &str) -> Option<String> {
    request.cookie(name).map(|cookie| cookie.value().to_owned()).filter(|token| token.len() == 64)
}

fn new_cookie(name: &'static str, token: String, secure: bool) -> Cookie<'static> {
    Cookie::build(name, token).path("/").http_only(true).same_site(SameSite::Lax).secure(secure).finish()
}

fn answer(mut context: RequestContext, route: &Route) -> ActionResult<Reply> {
    context.catch_up()?;
    context.signed_in = context.read(|db| users::signed_in(db, &context.token))?;
    if let Some((user, session)) = &context.signed_in {
        context.language = user.language;
        if session.last_seen_at + TOUCH_EVERY < context.app.now() {
            // Pages must still open on a full disk.
            context.app.store.write(|db| users::touch_session(db, session.id)).ok();
        }
    }
    let role = context.signed_in.as_ref().map(|(user, _)| user.role);
    if role.is_none() && route.access != Access::Public {
        return Ok(redirect_to_sign_in(&context, route));
    }
    if route.is_post && !bool::from(context.form.raw(CSRF).as_bytes().ct_eq(context.csrf_token().as_bytes())) {
        return layout::error(&context, StatusCode::FORBIDDEN, "error-expired");
    }
    if role < route.access.least_role() {
        return layout::error(&context, StatusCode::FORBIDDEN, "error-forbidden");
    }
    match run_handler(&mut context, route) {
        Ok(reply) => Ok(reply),
        Err(error) => show_error(context, route, error),
    }
}

fn redirect_to_sign_in(context: &RequestContext, route: &Route) -> Reply {
    if ["/", "", "/logout"].contains(&route.path) {
        return Reply::redirect("/login");
    }
    let wanted = context.url_with("", "");
    let next: String = url::form_urlencoded::byte_serialize(wanted.trim_end_matches('?').as_bytes()).collect();
    let sign_in = format!("/login?next={next}");
    if route.is_post { Reply::done(&sign_in, "session_ended") } else { Reply::redirect(&sign_in) }
}

fn run_handler(context: &mut RequestContext, route: &Route) -> ActionResult<Reply> {
    context.find_company()?;
    if context.form.given(EDIT).is_some() {
        return route.on_refusal.as_ref().ok_or(NotFound)?(context);
    }
    let turn = route.rests_on.applies(context).then(|| context.state.console.turns.of(context));
    let _turn = turn.as_ref().map(|turn| turn.lock());
    if turn.is_some() {
        context.catch_up()?;
        context.find_company()?;
        route.rests_on.check(context)?;
    }
    if let Some(key) = route.question
        && !context.is_confirmed()
    {
        return Question::before(context, key).ask();
    }
    let mut reply = (route.handler)(context)?;
    if reply.did_nothing() && reply.names_nobody() {
        reply = reply.overtaken_by(&route.rests_on.acts_meanwhile(context)?);
    }
    context.go_back(reply)
}

impl RequestContext {
    /// The audit trail is read first, so that a change in between counts as made after the page was drawn.
    fn catch_up(&mut self) -> ActionResult<()> {
        self.last_act = self.read(audit::latest_id)?;
        self.directory = self.app.refresh()?;
        Ok(())
    }

    fn find_company(&mut self) -> Result<(), NotFound> {
        if let Some(slug) = self.params.given("slug") {
            self.company = Some(self.company_by_slug(slug)?.clone());
        }
        Ok(())
    }
}

fn show_error(mut context: RequestContext, route: &Route, error: ActionError) -> ActionResult<Reply> {
    let (status, complaint) = match error {
        ActionError::Refused(refusal) => (StatusCode::UNPROCESSABLE_ENTITY, complaint_of(&context, route, &refusal)?),
        ActionError::Upstream(failure) => {
            let text = say_cause(&failure, context.language);
            (StatusCode::BAD_GATEWAY, Complaint { text, detail: failure.detail, ..Complaint::default() })
        }
        ActionError::NotFound => return layout::error(&context, StatusCode::NOT_FOUND, "error-missing"),
        ActionError::Internal(error) => {
            tracing::error!(error = format!("{error:#}"), route = route.path, "a page failed");
            return layout::error(&context, StatusCode::INTERNAL_SERVER_ERROR, "error-internal");
        }
    };
    context.complaint = Some(complaint);
    match route.on_refusal.as_ref().map(|page| page(&context)) {
        Some(Ok(reply)) if reply.status.is_success() => Ok(reply.with_status(status)),
        _ => layout::error(&context, status, "error-refused"),
    }
}

fn complaint_of(context: &RequestContext, route: &Route, refusal: &Refusal) -> ActionResult<Complaint> {
    let is_overtaken = *refusal.cause() == Refusal::ChangedMeanwhile;
    Ok(Complaint {
        field: refusal.field().map(str::to_owned),
        text: refusal.say(context.language),
        changes: if is_overtaken { route.rests_on.say_changes(context)? } else { Vec::new() },
        detail: String::new(),
        offers_blank_form: *refusal.cause() == Refusal::TypedElsewhere,
    })
}
