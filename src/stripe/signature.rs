//! The `Stripe-Signature` header, checked on the raw bytes.

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::vault::Secret;

/// In both directions: a clock can be ahead as well as behind.
const TOLERANCE_SECONDS: u64 = 300;

#[derive(Debug, PartialEq, Eq)]
pub enum Rejection {
    /// Missing, malformed, or made with none of the secrets.
    Invalid,
    /// Genuine, but too far from our clock.
    Stale,
}

pub fn verify(header: &str, body: &[u8], secrets: &[Secret], now: Timestamp) -> Result<(), Rejection> {
    let time = values(header, "t=").next().ok_or(Rejection::Invalid)?;
    let mut usable_secrets = secrets.iter().filter(|secret| !secret.is_empty());
    if !usable_secrets.any(|secret| is_signed_with(secret, header, time, body)) {
        return Err(Rejection::Invalid);
    }
    let seconds: i64 = time.parse().map_err(|_| Rejection::Invalid)?;
    if seconds.abs_diff(now.as_second()) > TOLERANCE_SECONDS {
        return Err(Rejection::Stale);
    }
    Ok(())
}

/// Those of the secrets that signed a delivery. While one is rolled, Stripe signs with both.
pub fn signers<'a>(header: &str, body: &[u8], secrets: &'a [Secret]) -> Vec<&'a Secret> {
    let Some(time) = values(header, "t=").next() else { return Vec::new() };
    secrets.iter().filter(|secret| is_signed_with(secret, header, time, body)).collect()
}

/// The header's values that follow a prefix such as `t=`.
fn values<'a>(header: &'a str, prefix: &'static str) -> impl Iterator<Item = &'a str> {
    header.split(',').filter_map(move |part| part.trim().strip_prefix(prefix))
}

fn is_signed_with(secret: &Secret, header: &str, time: &str, body: &[u8]) -> bool {
    let mac = Hmac::<Sha256>::new_from_slice(secret.expose().as_bytes()).expect("HMAC takes a key of any length");
    let expected = mac.chain_update(time).chain_update(".").chain_update(body).finalize().into_bytes();
    let mut given = [0; 32];
    values(header, "v1=")
        .any(|text| hex::decode_to_slice(text, &mut given).is_ok() && given.ct_eq(&expected[..]).into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const BODY: &[u8] = br#"{"id":"evt_test","object":"event"}"#;
    const TIME: i64 = 1_798_761_600;
    const V1: &str = "a06227904c6d073c62f540f8435dfffc1497f4d3603f6f8f37f6700e0d756051";

    fn check(header: &str, secrets: &[&str], now: i64) -> Result<(), Rejection> {
        let secrets: Vec<Secret> = secrets.iter().map(|secret| Secret::new(secret)).collect();
        verify(header, BODY, &secrets, Timestamp::from_second(now).unwrap())
    }

    #[test]
    fn any_signature_may_match_any_secret() {
        let header = format!("t={TIME},v1={},v1={V1},v0=00", "0".repeat(64));
        assert_eq!(check(&header, &["whsec_old", "whsec_example"], TIME), Ok(()));
        assert_eq!(check(&header, &["whsec_old", ""], TIME), Err(Rejection::Invalid));
    }

    #[test]
    fn time_is_bounded_in_both_directions() {
        for (offset, wanted) in
            [(300, Ok(())), (-300, Ok(())), (301, Err(Rejection::Stale)), (-301, Err(Rejection::Stale))]
        {
            assert_eq!(check(&format!("t={TIME},v1={V1}"), &["whsec_example"], TIME + offset), wanted);
        }
    }

    #[test]
    fn other_schemes_and_cut_signatures_are_refused() {
        for header in
            [format!("t={TIME},v0={V1}"), format!("t={TIME},v1={}", &V1[..32]), format!("v1={V1}"), String::new()]
        {
            assert_eq!(check(&header, &["whsec_example"], TIME), Err(Rejection::Invalid), "{header}");
        }
    }

    proptest! {
        #![proptest_config(crate::fiscal::tests::seeded())]

        #[test]
        fn no_arbitrary_header_passes(header in "\\PC{0,40}|((t|v1|v0)=(1798761600|-?[0-9]{0,25}|[0-9a-f]{63,65}),? ?){0,4}") {
            prop_assert_eq!(check(&header, &["whsec_example"], TIME), Err(Rejection::Invalid));
        }

        #[test]
        fn a_genuine_header_passes_among_other_parts_and_only_for_its_body(extra in "\\PC{0,40}", at in 0..BODY.len(), flip in 1..=255_u8) {
            let header = format!("t={TIME},{extra},v1={V1},{extra}");
            let mut body = BODY.to_vec();
            prop_assert_eq!(check(&header, &["whsec_example"], TIME), Ok(()));
            body[at] ^= flip;
            let now = Timestamp::from_second(TIME).unwrap();
            prop_assert_eq!(verify(&header, &body, &[Secret::new("whsec_example")], now), Err(Rejection::Invalid));
        }
    }
}
