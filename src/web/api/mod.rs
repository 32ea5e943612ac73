//! `/api/v1`, for a company's own site. The token alone names the company, so no request can reach another.

mod error;
mod limits;
mod payments;
mod subscriptions;

use std::sync::Arc;
use std::time::Duration;

use actix_web::http::header::{self, HeaderValue};
use actix_web::http::{Method, StatusCode};
use actix_web::web::{self, Data, Payload};
use actix_web::{HttpRequest, HttpResponse};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::State;
use super::bodies::{BodyError, BodyLimit};
use crate::actions::tokens;
use crate::app::{ActionError, ActionResult, App, Company};
use crate::fiscal::text;
use crate::limits::KIBIBYTE;
use crate::refusal::Refusal;
use crate::store::access::tokens::Token;
pub(super) use limits::Limits;

const BODY: BodyLimit = BodyLimit { bytes: 16 * KIBIBYTE, time: Duration::from_secs(10) };

/// One authorised request.
struct Call<'a> {
    app: &'a App,
    limits: &'a Limits,
    company: Arc<Company>,
    token: Token,
    query: &'a str,
    body: &'a [u8],
}

struct Reply {
    status: StatusCode,
    content_type: &'static str,
    file_name: Option<String>,
    body: Vec<u8>,
}

impl Reply {
    fn json(status: StatusCode, value: &impl Serialize) -> Self {
        let body = serde_json::to_vec(value).expect("replies have text keys");
        Self { status, content_type: "application/json", file_name: None, body }
    }
}

/// A mistyped or unknown parameter is refused: left out, a filter would answer with other buyers' subscriptions.
fn invalid(cause: impl ToString) -> Refusal {
    Refusal::RequestInvalid { cause: text::fit(&cause.to_string(), 300) }
}

impl Call<'_> {
    fn query<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        serde_path_to_error::deserialize(serde_html_form::Deserializer::from_bytes(self.query.as_bytes()))
            .map_err(invalid)
    }

    /// No body is the same as `{}`.
    fn body<T: DeserializeOwned>(&self) -> Result<T, Refusal> {
        let text = std::str::from_utf8(self.body).map_err(invalid)?.trim();
        let object = crate::app::parse_json(if text.is_empty() { "{}" } else { text })?;
        serde_path_to_error::deserialize(object).map_err(invalid)
    }
}

/// For a query or a body that must be empty.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

pub fn routes(config: &mut web::ServiceConfig) {
    config.service(web::resource("/api/{path:.*}").to(serve));
}

fn route(call: &Call, method: &Method, path: &str) -> ActionResult<Reply> {
    let segments: Vec<&str> = path.split('/').collect();
    match segments[..] {
        ["v1", "subscriptions"] => {
            require_method(method, Method::GET)?;
            subscriptions::list(call)
        }
        ["v1", "subscriptions", id] => {
            require_method(method, Method::GET)?;
            subscriptions::show(call, id)
        }
        ["v1", "subscriptions", id, verb] => {
            require_method(method, Method::POST)?;
            let _place = call.start_outside_call()?;
            subscriptions::command(call, id, verb)
        }
        ["v1", "payments", id] => {
            require_method(method, Method::GET)?;
            payments::show(call, id)
        }
        ["v1", "payments", id, "pdf"] => {
            require_method(method, Method::GET)?;
            let _place = call.start_outside_call()?;
            call.count_pdf()?;
            payments::pdf(call, id)
        }
        _ => Err(Refusal::RouteUnknown.into()),
    }
}

fn require_method(method: &Method, allowed: Method) -> Result<(), Refusal> {
    if *method != allowed {
        return Err(Refusal::MethodWrong { method: allowed.to_string() });
    }
    Ok(())
}

async fn serve(state: Data<State>, request: HttpRequest, body: Payload) -> HttpResponse {
    let answered = answer(state, &request, body).await;
    let mut response = HttpResponse::Ok();
    if let Err(ActionError::Refused(Refusal::TooManyRequests { seconds })) = answered {
        response.insert_header((header::RETRY_AFTER, seconds));
    }
    let reply = answered.unwrap_or_else(|error| error::reply(&error));
    response.status(reply.status).content_type(reply.content_type);
    response
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .insert_header((header::X_CONTENT_TYPE_OPTIONS, "nosniff"));
    if reply.status == StatusCode::UNAUTHORIZED {
        response.insert_header((header::WWW_AUTHENTICATE, "Bearer"));
    }
    if let Some(name) = reply.file_name {
        response.insert_header(header::ContentDisposition::attachment(name));
    }
    response.body(reply.body)
}

fn bearer(header: &HeaderValue) -> Option<String> {
    let (scheme, secret) = header.to_str().ok()?.trim().split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| secret.trim().to_owned())
}

async fn answer(state: Data<State>, request: &HttpRequest, body: Payload) -> ActionResult<Reply> {
    let secret = request.headers().get(header::AUTHORIZATION).and_then(bearer);
    let secret = secret.ok_or(Refusal::TokenMissing)?;
    let body = match state.bodies.read(request, body, BODY).await {
        Ok(body) => body,
        Err(BodyError::TooLarge) => return Err(Refusal::BodyTooLarge { limit: BODY.bytes / KIBIBYTE }.into()),
        Err(BodyError::Incomplete) => return Err(invalid("the body did not arrive whole").into()),
        Err(BodyError::Displaced) => return Err(Refusal::ServerBusy.into()),
    };
    let method = request.method().clone();
    let query = request.query_string().to_owned();
    let path = request.match_info().query("path").to_owned();
    web::block(move || {
        let app = &state.app;
        let token = tokens::recognise(app, &secret)?.ok_or(Refusal::TokenInvalid)?;
        let company = app.company(token.company_id)?;
        let call = Call { app, limits: &state.api_limits, company, token, query: &query, body: &body };
        call.count_request()?;
        route(&call, &method, &path)
    })
    .await?
}
