//! Credentials, and TOConline's tokens.

use std::time::Duration;

use faturista::fiscal::Cents;
use faturista::fiscal::DocumentKind::FR;
use faturista::net::Cause;
use faturista::sandbox::{Effect, Operation, Quirks, Request};
use faturista::vault::Split;
use serde_json::json;

use super::rig::{Rig, cause, connection, every_rig};

fn token_calls(rig: &Rig) -> usize {
    rig.books.faults().calls(Operation::Token)
}

#[test]
fn rejected_credentials_are_cured_by_new_settings() {
    for mut rig in every_rig() {
        rig.books.change_credentials();
        assert_eq!(cause(rig.provider.probe()), Cause::Credentials);
        rig.reopen();
        assert_eq!(rig.issue("in_1", &rig.plan(FR)).total, Cents(1500));
    }
}

#[test]
fn no_call_is_made_without_a_secret_or_to_a_host_that_is_not_allowed() {
    for rig in every_rig() {
        let bare = json!(connection(rig.books.settings(rig.url)).split().shown);
        assert!(!connection(bare.clone()).has_credentials());
        let calls = rig.calls_made_by(|| {
            assert_eq!(cause(connection(bare).open(rig.deps.clone()).probe()), Cause::Credentials);
            let elsewhere = connection(rig.books.settings("https://example.com")).open(rig.deps.clone());
            assert!(elsewhere.probe().unwrap_err().detail.contains("is not the provider's address"));
        });
        assert_eq!(calls, 0);
    }
}

#[test]
fn access_lasts_through_days_and_nights_with_or_without_rotation() {
    for (rotates_refresh_token, renewal_calls) in [(false, [0, 1, 3, 3]), (true, [0, 1, 1, 3])] {
        let mut rig = Rig::toconline(Quirks { rotates_refresh_token, ..Quirks::default() });
        let calls = [1, 4, 4, 9].map(|hours| {
            rig.deps.clock.advance(Duration::from_hours(hours));
            rig.reopen();
            rig.calls_made_by(|| rig.provider.probe().unwrap()) - 1
        });
        assert_eq!(calls, renewal_calls, "none, a refresh, or a failed refresh and a new authorisation");
    }
}

#[test]
fn threads_share_one_renewal() {
    let rig = Rig::toconline(Quirks { rotates_refresh_token: true, ..Quirks::default() });
    rig.deps.clock.advance(Duration::from_hours(5));
    let before = token_calls(&rig);
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| rig.provider.probe().unwrap());
        }
    });
    assert_eq!(token_calls(&rig) - before, 1);
}

#[test]
fn a_write_that_meets_a_dead_token_is_sent_again_once() {
    let rig = Rig::toconline(Quirks::default());
    let draft = rig.draft("in_1", &rig.plan(FR));
    (0..2).for_each(|_| rig.once(Operation::Finalise, Effect::Status(401)));
    assert_eq!(cause(rig.provider.finalise(&draft)), Cause::Credentials);
    rig.books.expire_tokens();
    assert_eq!(rig.provider.finalise(&draft).unwrap().number.as_deref(), Some("FR WEB/1"));
    assert_eq!(rig.books.faults().calls(Operation::Finalise), 4);
}

#[test]
fn a_lost_token_reply_means_that_the_write_never_left() {
    let rig = Rig::toconline(Quirks { rotates_refresh_token: true, ..Quirks::default() });
    let draft = rig.draft("in_1", &rig.plan(FR));
    rig.deps.clock.advance(Duration::from_hours(5));
    rig.once(Operation::Token, Effect::LoseReply);
    assert_eq!(cause(rig.provider.finalise(&draft)), Cause::NotSent);
    assert!(rig.provider.finalise(&draft).is_ok());
}

#[test]
fn a_person_can_authorise_with_the_address_or_just_the_code() {
    let rig = Rig::toconline(Quirks::default());
    rig.books.set_quirks(Quirks { auth_needs_person: true, ..Quirks::default() });
    for whole_address in [true, false] {
        rig.books.expire_tokens();
        assert_eq!(cause(rig.provider.probe()), Cause::Credentials);
        // Through another adapter, as from the command line while the server runs.
        let other = connection(rig.books.settings(rig.url)).open(rig.deps.clone());
        let visit = Request::new("GET", &other.authorisation_url().unwrap(), Vec::new(), Vec::new());
        let page = String::from_utf8(rig.books.handle(visit).unwrap().body).unwrap();
        let address = page.split('"').nth(1).unwrap();
        for wrong in ["", "errado", "https://oauth.example.com/callback?error=access_denied"] {
            assert_eq!(cause(other.authorise(wrong)), Cause::Credentials);
        }
        let pasted = if whole_address { address } else { address.split("code=").nth(1).unwrap() };
        other.authorise(&format!(" {pasted}\r\n")).unwrap();
        rig.provider.probe().unwrap();
    }
}
