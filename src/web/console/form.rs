//! Receiving a request's form, and how large that may be. A stranger may send only what signing in takes.

use std::time::Duration;

use actix_web::web::{self, Data, Payload};
use actix_web::{HttpMessage, HttpRequest, HttpResponse};

use super::upload::{self, Uploads};
use super::{Access, Fields, Route};
use crate::limits::{KIBIBYTE, MEBIBYTE};
use crate::store::access::users::{self, Role};
use crate::web::State;
use crate::web::bodies::{BodyError, BodyLimit};

const TIMEOUT: Duration = Duration::from_secs(30);
const USERS_FORM: BodyLimit = BodyLimit { bytes: MEBIBYTE, time: TIMEOUT };
/// Holds the longest password twice.
const PUBLIC_FORM: BodyLimit = BodyLimit { bytes: 16 * KIBIBYTE, time: TIMEOUT };
const MAX_ADDRESS_BYTES: usize = 8 * KIBIBYTE;
/// In a query or a public form. Decoded, a short field takes forty times its length.
const MAX_PUBLIC_FIELDS: usize = 100;

pub(super) enum FormError {
    AddressTooLong,
    Body(BodyError),
}

impl FormError {
    pub fn response(&self) -> HttpResponse {
        match self {
            Self::AddressTooLong => HttpResponse::UriTooLong().body("the address is too long\n"),
            Self::Body(BodyError::TooLarge) => HttpResponse::PayloadTooLarge().body("the form is too large\n"),
            Self::Body(BodyError::Incomplete) => HttpResponse::BadRequest().body("the form did not arrive whole\n"),
            Self::Body(BodyError::Displaced) => {
                HttpResponse::ServiceUnavailable().body("the server is busy; send the form again\n")
            }
        }
    }
}

/// The form and its files. It is left unread, and is empty, where the gate will send its sender to sign in.
pub(super) async fn receive(
    state: &Data<State>,
    route: &Route,
    request: &HttpRequest,
    token: &str,
    body: Payload,
) -> Result<(Fields, Uploads), FormError> {
    let query = request.query_string();
    if request.path().len() + query.len() > MAX_ADDRESS_BYTES || has_too_many_fields(query.as_bytes()) {
        return Err(FormError::AddressTooLong);
    }
    if route.is_post && route.access != Access::Public {
        let Some(role) = role_of(state, token).await else { return Ok(Default::default()) };
        if route.takes_files && request.content_type() == "multipart/form-data" {
            if Some(role) < route.access.least_role() {
                return Ok(Default::default());
            }
            return Ok(upload::receive(state, request, token, body).await);
        }
        let form = state.bodies.read(request, body, USERS_FORM).await.map_err(FormError::Body)?;
        return Ok((Fields::decode(&form), Uploads::default()));
    }
    let form = state.bodies.read(request, body, PUBLIC_FORM).await.map_err(FormError::Body)?;
    if has_too_many_fields(&form) {
        return Err(FormError::Body(BodyError::TooLarge));
    }
    Ok((Fields::decode(&form), Uploads::default()))
}

fn has_too_many_fields(encoded: &[u8]) -> bool {
    encoded.split(|byte| *byte == b'&').count() > MAX_PUBLIC_FIELDS
}

/// `None` for a stranger, and also when the session cannot be read. The gate reads it again, and reports the failure.
async fn role_of(state: &Data<State>, token: &str) -> Option<Role> {
    let store = state.app.store.clone();
    let token = token.to_owned();
    let session = web::block(move || store.read(|db| users::signed_in(db, &token))).await;
    let (user, _) = session.ok()?.ok()??;
    Some(user.role)
}
