//! Stripe's deliveries. A 200 follows a synced commit of the event and its job.

use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};

use super::State;
use crate::store::billing::events::IgnoredDelivery;
use crate::work::intake::{self, Admission, Endpoint};

const MAX_BODY_BYTES: usize = 2 * 1024 * 1024;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);

pub async fn company(state: Data<State>, request: HttpRequest, body: Payload) -> HttpResponse {
    let slug = request.match_info().unprocessed().strip_prefix('/').unwrap_or_default();
    receive(&state, Endpoint::Company(slug), &request, body).await
}

pub async fn connect(state: Data<State>, request: HttpRequest, body: Payload) -> HttpResponse {
    receive(&state, Endpoint::Connect, &request, body).await
}

async fn receive(state: &State, endpoint: Endpoint<'_>, request: &HttpRequest, body: Payload) -> HttpResponse {
    let response = answer(state, endpoint, request, body).await;
    state.deliveries.count(response.status());
    response
}

async fn answer(state: &State, endpoint: Endpoint<'_>, request: &HttpRequest, body: Payload) -> HttpResponse {
    let text = |name| request.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let too_large = || refuse(StatusCode::PAYLOAD_TOO_LARGE, "the body is over 2 MiB\n");
    if text(header::CONTENT_LENGTH).parse().is_ok_and(|length: usize| length > MAX_BODY_BYTES) {
        return too_large();
    }
    let body = match tokio::time::timeout(BODY_TIMEOUT, body.to_bytes_limited(MAX_BODY_BYTES)).await {
        Ok(Ok(Ok(body))) => body,
        Ok(Err(_)) => return too_large(),
        Ok(Ok(Err(_))) | Err(_) => return refuse(StatusCode::BAD_REQUEST, "the body did not arrive whole\n"),
    };
    let signature = text(const { header::HeaderName::from_static("stripe-signature") });
    match intake::admit(&state.app, endpoint, signature, &body) {
        Admission::UnknownEndpoint => refuse(StatusCode::NOT_FOUND, "no company has this address\n"),
        Admission::Unavailable => refuse(StatusCode::SERVICE_UNAVAILABLE, "the company's settings cannot be read\n"),
        Admission::Refused(IgnoredDelivery::Malformed) => {
            refuse(StatusCode::BAD_REQUEST, "the body is not a Stripe event\n")
        }
        Admission::Refused(IgnoredDelivery::StaleSignature) => {
            refuse(StatusCode::BAD_REQUEST, "the signature's time is over 5 minutes from this server's clock\n")
        }
        Admission::Refused(_) => refuse(StatusCode::BAD_REQUEST, "the signature matches no saved webhook secret\n"),
        Admission::Dropped => HttpResponse::new(StatusCode::OK),
        Admission::Genuine(incoming) => {
            let is_stored = state.inbox.store(incoming).await;
            if !is_stored {
                return refuse(StatusCode::SERVICE_UNAVAILABLE, "the event could not be stored; send it again\n");
            }
            HttpResponse::new(StatusCode::OK)
        }
    }
}

/// Stripe's dashboard shows the text beside the failed delivery.
fn refuse(status: StatusCode, why: &'static str) -> HttpResponse {
    HttpResponse::build(status).content_type("text/plain").body(why)
}
