//! Replies that are errors, or that are not JSON objects.

use super::*;

/// Gives every request this status and body.
struct Always(u16, &'static str);

impl Transport for Always {
    fn send(&self, _: Request) -> Result<Response> {
        Ok(Response::new(self.0, Vec::new(), self.1.into()))
    }
}

#[test]
fn a_success_that_is_not_one_json_object_is_no_answer() {
    for body in ["", "[]", "null", "<html>", r#"{"id": "in_1", "metadata": {"Rita"#, "{} {}"] {
        let result = stripe_through(Always(200, body)).has_sale("in_1");
        assert_eq!(no_answer(result), "the reply is not a JSON object");
    }
}

#[test]
fn an_error_of_any_shape_keeps_its_cause_and_never_quotes_the_key() {
    let cases = [
        (401, r#"{"error": {"message": "Invalid key sk_test_ex**le"}}"#, Cause::Credentials, "HTTP 401: Invalid key"),
        (403, r#"{"error": {"code": "account_invalid"}}"#, Cause::Credentials, "HTTP 403: "),
        (403, r#"{"error": {"code": "novelty", "message": "No."}}"#, Cause::Permission, "HTTP 403: No."),
        (400, r#"{"error": "invalid_grant"}"#, Cause::Refused, "HTTP 400: invalid_grant"),
        (400, r#"{"error": "invalid_grant", "error_description": "Expired."}"#, Cause::Refused, "HTTP 400: Expired."),
        (502, "<html>", Cause::NoAnswer, "HTTP 502: "),
    ];
    for (status, body, cause, detail) in cases {
        let failure = stripe_through(Always(status, body)).refund("re_1").unwrap_err();
        assert_eq!(failure.cause, cause);
        assert_eq!(failure.detail, detail);
    }
}
