//! Stripe's deliveries. A 200 follows a synced commit of the event.

use std::time::Duration;

use actix_web::http::{StatusCode, header};
use actix_web::web::{Data, Payload};
use actix_web::{HttpRequest, HttpResponse};

use super::State;
use super::bodies::{BodyError, BodyLimit};
use crate::limits::MEBIBYTE;
use crate::store::billing::events::IgnoredDelivery;
use crate::work::intake::{self, Admission, Endpoint};

const BODY: BodyLimit = BodyLimit { bytes: 2 * MEBIBYTE, time: Duration::from_secs(30) };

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
    if !endpoint.exists(&state.app) {
        return unknown_endpoint();
    }
    let body = match state.bodies.read(request, body, BODY).await {
        Ok(body) => body,
        Err(BodyError::TooLarge) => return refuse(StatusCode::PAYLOAD_TOO_LARGE, "the body is over 2 MiB\n"),
        Err(BodyError::Incomplete) => return refuse(StatusCode::BAD_REQUEST, "the body did not arrive whole\n"),
        Err(BodyError::Displaced) => {
            return refuse(StatusCode::SERVICE_UNAVAILABLE, "the server is busy; send the event again\n");
        }
    };
    let signature = request.headers().get(const { header::HeaderName::from_static("stripe-signature") });
    let signature = signature.and_then(|value| value.to_str().ok()).unwrap_or_default();
    let admission = intake::admit(&state.app, endpoint, signature, &body);
    // Not held while the event waits for the disk.
    drop(body);
    match admission {
        Admission::UnknownEndpoint => unknown_endpoint(),
        Admission::Unavailable => refuse(StatusCode::SERVICE_UNAVAILABLE, "the company's settings cannot be read\n"),
        Admission::Refused(IgnoredDelivery::Malformed) => {
            refuse(StatusCode::BAD_REQUEST, "the body is not a Stripe event\n")
        }
        Admission::Refused(IgnoredDelivery::StaleSignature) => {
            refuse(StatusCode::BAD_REQUEST, "the signature's time is over 5 minutes from this server's clock\n")
        }
        Admission::Refused(_) => refuse(StatusCode::BAD_REQUEST, "the signature matches no saved webhook secret\n"),
        Admission::Dropped => HttpResponse::new(StatusCode::OK),
        Admission::Genuine(event) => {
            let is_stored = state.inbox.store(event).await;
            if !is_stored {
                return refuse(StatusCode::SERVICE_UNAVAILABLE, "the event could not be stored; send it again\n");
            }
            HttpResponse::new(StatusCode::OK)
        }
    }
}

fn unknown_endpoint() -> HttpResponse {
    refuse(StatusCode::NOT_FOUND, "no company has this address\n")
}

/// Stripe's dashboard shows the text beside the failed delivery.
fn refuse(status: StatusCode, why: &'static str) -> HttpResponse {
    HttpResponse::build(status).content_type("text/plain").body(why)
}
