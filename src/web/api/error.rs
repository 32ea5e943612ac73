//! Any failure as a status and `{"error": {"code", "message"}}`.

use actix_web::http::StatusCode;
use serde_json::json;

use super::Reply;
use crate::app::ActionError;
use crate::refusal::Refusal;

pub(super) fn reply(error: &ActionError) -> Reply {
    let (status, code, message) = match error {
        ActionError::Refused(refusal) => (status_of(refusal), refusal.code().to_string(), refusal.to_string()),
        // Without the service's own words, which are for the firm.
        ActionError::Upstream(failure) => {
            (StatusCode::BAD_GATEWAY, format!("{}_failed", failure.service), format!("{failure}."))
        }
        ActionError::NotFound => return reply(&Refusal::RouteUnknown.into()),
        ActionError::Internal(error) => {
            tracing::error!(error = format!("{error:#}"), "an API request failed");
            (StatusCode::INTERNAL_SERVER_ERROR, "internal".into(), "The server failed; its log has the cause.".into())
        }
    };
    Reply::json(status, &json!({ "error": { "code": code, "message": message } }))
}

fn status_of(refusal: &Refusal) -> StatusCode {
    match refusal {
        Refusal::TokenMissing | Refusal::TokenInvalid => StatusCode::UNAUTHORIZED,
        Refusal::TokenReadOnly | Refusal::SubscriptionWriteForbidden => StatusCode::FORBIDDEN,
        Refusal::RouteUnknown
        | Refusal::SubscriptionUnknown { .. }
        | Refusal::PaymentUnknown { .. }
        | Refusal::DocumentNotIssued => StatusCode::NOT_FOUND,
        Refusal::MethodWrong { .. } => StatusCode::METHOD_NOT_ALLOWED,
        Refusal::BodyTooLarge { .. } => StatusCode::PAYLOAD_TOO_LARGE,
        Refusal::TooManyRequests { .. } => StatusCode::TOO_MANY_REQUESTS,
        Refusal::ServerBusy => StatusCode::SERVICE_UNAVAILABLE,
        Refusal::RequestInvalid { .. }
        | Refusal::JsonInvalid { .. }
        | Refusal::PriceMissing
        | Refusal::SubscriptionItemNeeded { .. } => StatusCode::BAD_REQUEST,
        Refusal::SubscriptionOutcomeUnknown | Refusal::PdfNotReady => StatusCode::BAD_GATEWAY,
        _ => StatusCode::CONFLICT,
    }
}
