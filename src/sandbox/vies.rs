//! VIES. Every well-formed number is valid until it is struck off.

use std::collections::HashSet;

use jiff::Timestamp;
use serde_json::json;

use super::faults::{Effect, Operation};
use super::service::{Api, Simulator};
use super::wire::{Answer, Reply, Request, text};
use crate::clock::Clock;

const STATES: &str = "AT BE BG CY CZ DE DK EE EL ES FI FR HR HU IE IT LT LU LV MT NL PL PT RO SE SI SK XI";

pub type ViesSim = Simulator<Register>;

#[derive(Default)]
pub struct Register {
    /// With their prefixes. Such a number is refused as a requester too.
    struck_off: HashSet<String>,
    consultations: usize,
}

impl ViesSim {
    pub fn new(clock: Clock) -> Self {
        Self::around(clock, Register::default())
    }

    pub fn strike_off(&self, number: &str) {
        self.state().struck_off.insert(number.to_owned());
    }

    pub fn register(&self, number: &str) {
        self.state().struck_off.remove(number);
    }

    /// The fault of answering with one of VIES's error codes, which come under status 200, 400 or 500.
    pub fn error(status: u16, code: &str) -> Effect {
        Effect::Answer(failure(status, code))
    }
}

fn failure(status: u16, code: &str) -> Reply {
    Reply::json(status, &json!({"actionSucceed": false, "errorWrappers": [{"error": code}]}))
}

impl Api for Register {
    fn classify(_: &Request) -> Operation {
        Operation::Read
    }

    fn answer(&mut self, request: &Request, now: Timestamp) -> Answer {
        if request.method != "POST" || !request.path.ends_with("/check-vat-number") {
            return Err(Reply::new(404, "text/html", "Not Found"));
        }
        let question = request.json();
        let state = text(&question["countryCode"]).unwrap_or_default();
        let number = text(&question["vatNumber"]).unwrap_or_default();
        if !STATES.split(' ').any(|known| known == state) || number.is_empty() || number.starts_with(&state) {
            return Err(failure(200, "INVALID_INPUT"));
        }
        let mut consultation = String::new();
        if let Some(requester) = text(&question["requesterNumber"]) {
            let requester_state = text(&question["requesterMemberStateCode"]).unwrap_or_default();
            if requester_state.is_empty() || self.struck_off.contains(&format!("{requester_state}{requester}")) {
                return Err(failure(200, "INVALID_REQUESTER_INFO"));
            }
            self.consultations += 1;
            consultation = format!("WAPISIMULADO{:04}", self.consultations);
        }
        let is_valid = !self.struck_off.contains(&format!("{state}{number}"));
        let reply = json!({"countryCode": state, "vatNumber": number, "requestDate": now, "valid": is_valid,
            "requestIdentifier": consultation, "name": "---", "address": "---"});
        Ok(Reply::json(200, &reply))
    }
}
