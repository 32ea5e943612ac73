//! Any failure as a status and `{"error": {"code", "message"}}`.

use actix_web::http::StatusCode;
use serde_json::json;

use super::Reply;
use crate::net::Failure;
use crate::words::Refusal;

pub(super) fn reply(error: &anyhow::Error) -> Reply {
    let (status, code, message) = match (error.downcast_ref::<Refusal>(), error.downcast_ref::<Failure>()) {
        (Some(refusal), _) => (status_of(refusal.code), refusal.code.to_string(), refusal.to_string()),
        // Without the service's own words, which are for the firm.
        (_, Some(failure)) => (StatusCode::BAD_GATEWAY, format!("{}_failed", failure.service), format!("{failure}.")),
        _ => {
            tracing::error!(error = format!("{error:#}"), "an API request failed");
            (StatusCode::INTERNAL_SERVER_ERROR, "internal".into(), "The server failed; its log has the cause.".into())
        }
    };
    Reply::json(status, &json!({ "error": { "code": code, "message": message } }))
}

fn status_of(code: &str) -> StatusCode {
    match code {
        "token_missing" | "token_invalid" => StatusCode::UNAUTHORIZED,
        "token_read_only" | "subscription_write_forbidden" => StatusCode::FORBIDDEN,
        "route_unknown" | "subscription_unknown" | "payment_unknown" | "document_not_issued" => StatusCode::NOT_FOUND,
        "method_wrong" => StatusCode::METHOD_NOT_ALLOWED,
        "body_too_large" => StatusCode::PAYLOAD_TOO_LARGE,
        "request_invalid" | "json_invalid" | "price_missing" | "subscription_item_needed" => StatusCode::BAD_REQUEST,
        "subscription_outcome_unknown" | "pdf_not_ready" => StatusCode::BAD_GATEWAY,
        _ => StatusCode::CONFLICT,
    }
}
