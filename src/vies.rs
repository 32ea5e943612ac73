//! The European Commission's register of VAT ids. It throttles concurrent requests, so it gets one at a time.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use crate::clock::Clock;
use crate::fiscal::text;
use crate::fiscal::vat_proof::{Checker, Validity, VatNumber, VatVerdict};
use crate::net::{self, Request, Service, Transport};

const MAX_ANSWER_TIME: Duration = Duration::from_secs(10);
const MAX_CONSULTATION_CHARS: usize = 60;
const MAX_REMEMBERED_VERDICTS: usize = 5000;
const DAY: Duration = Duration::from_secs(24 * 3600);

/// Why VIES gave no verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum NoVerdict {
    /// All of VIES is down, slow or too busy.
    Unavailable,
    /// The same, of the buyer's member state.
    StateUnavailable,
    /// It will not answer about this number.
    NumberBlocked,
    /// It will not answer this server.
    ServerBlocked,
    RequesterRefused,
    /// Nothing was sent, because of an earlier failure.
    Paused,
}

pub struct Vies {
    transport: Arc<dyn Transport>,
    clock: Clock,
    url: Url,
    timeout: Duration,
    /// How long a failure keeps further questions back.
    pause: Duration,
    /// Locked for the whole of a question.
    pauses: Mutex<Pauses>,
    /// Only for `recall_or_ask`.
    remembered: Mutex<HashMap<VatNumber, VatVerdict>>,
}

/// When each ends, by the steady clock.
#[derive(Default)]
struct Pauses {
    of_all: Option<Timestamp>,
    by_state: HashMap<String, Timestamp>,
}

impl Vies {
    pub fn new(transport: Arc<dyn Transport>, clock: Clock, base: &Url, timeout: Duration, pause: Duration) -> Self {
        let mut url = base.clone();
        url.set_path(&format!("{}/check-vat-number", base.path().trim_end_matches('/')));
        let timeout = timeout.min(MAX_ANSWER_TIME);
        Self { transport, clock, url, timeout, pause, pauses: Mutex::default(), remembered: Mutex::default() }
    }

    pub fn pause(&self) -> Duration {
        self.pause
    }

    /// `requester` is the asking company's NIF.
    pub fn ask(&self, number: &VatNumber, requester: Option<&str>) -> Result<VatVerdict, NoVerdict> {
        let mut pauses = self.pauses.lock();
        let paused_until = pauses.of_all.max(pauses.by_state.get(number.prefix()).copied());
        if paused_until > Some(self.clock.steady().now()) {
            return Err(NoVerdict::Paused);
        }
        let answer = self.send(number, requester);
        let now = self.clock.steady().now();
        match answer {
            Err(NoVerdict::Unavailable) => pauses.of_all = Some(now + self.pause),
            Err(NoVerdict::ServerBlocked) => pauses.of_all = Some(now + DAY),
            Err(NoVerdict::StateUnavailable) => {
                pauses.by_state.insert(number.prefix().to_owned(), now + self.pause);
            }
            Ok(_) | Err(NoVerdict::NumberBlocked | NoVerdict::RequesterRefused | NoVerdict::Paused) => {}
        }
        answer
    }

    /// For a rehearsal, which meets the same buyer in many sales and needs no consultation number.
    pub fn recall_or_ask(&self, number: &VatNumber) -> Option<VatVerdict> {
        let known = self.remembered.lock().get(number).cloned();
        if known.as_ref().is_some_and(|verdict| verdict.checked_at + DAY > self.clock.now()) {
            return known;
        }
        let verdict = self.ask(number, None).ok()?;
        let mut remembered = self.remembered.lock();
        if remembered.len() >= MAX_REMEMBERED_VERDICTS {
            remembered.clear();
        }
        remembered.insert(number.clone(), verdict.clone());
        Some(verdict)
    }

    fn send(&self, number: &VatNumber, requester: Option<&str>) -> Result<VatVerdict, NoVerdict> {
        let mut question = json!({ "countryCode": number.prefix(), "vatNumber": number.without_prefix() });
        if let Some(nif) = requester {
            question["requesterMemberStateCode"] = json!("PT");
            question["requesterNumber"] = json!(nif);
        }
        let request = Request::new(Service::Vies, "POST", self.url.clone())
            .body("application/json", question.to_string())
            .within(self.timeout);
        let response = self.transport.send(request).map_err(|_| NoVerdict::Unavailable)?;
        let reply: Value = serde_json::from_slice(&response.body).map_err(|_| NoVerdict::Unavailable)?;
        let consultation = net::text(&reply["requestIdentifier"]);
        Ok(VatVerdict {
            checker: Checker::Vies,
            validity: validity(&reply, response.is_success())?,
            checked_at: self.clock.now(),
            consultation: text::field(consultation.as_deref(), MAX_CONSULTATION_CHARS),
        })
    }
}

/// A failure can come under any status, so its code is read first.
fn validity(reply: &Value, is_success: bool) -> Result<Validity, NoVerdict> {
    if let Some(code) = reply["errorWrappers"][0]["error"].as_str() {
        return match code {
            "INVALID_INPUT" => Ok(Validity::Malformed),
            "INVALID_REQUESTER_INFO" => Err(NoVerdict::RequesterRefused),
            "VAT_BLOCKED" => Err(NoVerdict::NumberBlocked),
            "IP_BLOCKED" => Err(NoVerdict::ServerBlocked),
            "MS_UNAVAILABLE" | "TIMEOUT" | "MS_MAX_CONCURRENT_REQ" | "MS_MAX_CONCURRENT_REQ_TIME" => {
                Err(NoVerdict::StateUnavailable)
            }
            // `SERVICE_UNAVAILABLE`, the two `GLOBAL_MAX_CONCURRENT_REQ` codes, and any new one.
            _ => Err(NoVerdict::Unavailable),
        };
    }
    if !is_success || reply["actionSucceed"] == false {
        return Err(NoVerdict::Unavailable);
    }
    match reply["valid"] {
        Value::Bool(true) => Ok(Validity::Valid),
        Value::Bool(false) => Ok(Validity::Invalid),
        _ => Err(NoVerdict::Unavailable),
    }
}
