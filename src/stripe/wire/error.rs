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

/// Connect's OAuth errors are flat.
#[derive(Deserialize)]
pub struct OAuthError {
    error: Text,
    error_description: Text,
}

impl From<OAuthError> for ApiError {
    fn from(flat: OAuthError) -> Self {
        let is_described = flat.error_description.as_str().is_some();
        Self { code: None, message: if is_described { flat.error_description } else { flat.error } }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorCode {
    AccountInvalid,
    AuthenticationRequired,
    #[serde(other)]
    Other,
}
