//! Stripe's errors: of a request, and of an attempt to pay.

use serde::Deserialize;

use super::Text;

#[derive(Deserialize)]
pub struct ErrorReply {
    pub error: ApiError,
}

#[derive(Default, Deserialize)]
pub struct ApiError {
    pub code: Option<ErrorCode>,
    pub message: Text,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    AccountInvalid,
    AuthenticationRequired,
    #[serde(other)]
    Other,
}
