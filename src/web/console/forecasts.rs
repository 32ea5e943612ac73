//! What a preview says of many sales. A list too long for one request is planned over several.

use std::collections::VecDeque;
use std::time::Duration;

use askama::Template;
use askama::filters::HtmlSafe;
use jiff::Timestamp;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::document::{Addressee, DocumentPreview, PrintedName};
use super::{Reply, RequestContext};
use crate::actions::forecast::Forecast;
use crate::app::ActionResult;
use crate::fiscal::Verdict;

const MAX_UNFINISHED: usize = 8;
/// From one round to the next.
const MAX_PAUSE: Duration = Duration::from_secs(300);

/// By a digest of the request that began each, with the time of its last round.
#[derive(Default)]
pub struct Unfinished(Mutex<VecDeque<([u8; 32], Timestamp, Forecast)>>);

pub enum Progress {
    Finished(Forecast),
    /// How many are planned so far.
    Unfinished(usize),
}

#[derive(Template)]
#[template(path = "parts/forecast.html")]
pub struct Counts<'a> {
    context: &'a RequestContext,
    forecast: &'a Forecast,
}

impl HtmlSafe for Counts<'_> {}

/// What one sale would become.
#[derive(Template)]
#[template(path = "parts/sample.html")]
pub struct Sample<'a> {
    context: &'a RequestContext,
    heading: String,
    document: Option<DocumentPreview<'a>>,
    /// Why it would get no document, in words.
    reasons: Vec<String>,
}

impl HtmlSafe for Sample<'_> {}

#[derive(Template)]
#[template(path = "queue/planning.html")]
struct Planning<'a> {
    context: &'a RequestContext,
    planned: usize,
    count: usize,
}

impl RequestContext {
    /// Plans a round of these sales, each given with its Stripe id. The same request goes on where it stopped.
    pub fn forecast<T: Sync>(
        &self,
        sales: &[(&str, T)],
        plan: impl Fn(&T) -> ActionResult<Verdict> + Sync,
    ) -> ActionResult<Progress> {
        let ids: Vec<&str> = sales.iter().map(|(id, _)| *id).collect();
        let request =
            serde_json::json!([self.token, self.path, self.company().revision, self.sent_fields().fields, ids]);
        let key = Sha256::digest(request.to_string()).into();
        let now = self.app.store.clock().steady().now();
        let unfinished = &self.state.console.forecasts;

        let mut forecast = unfinished.take(key, now).unwrap_or_default();
        let outcome = forecast.advance(sales, plan);
        if let Ok(true) = outcome {
            return Ok(Progress::Finished(forecast));
        }
        let planned = forecast.planned();
        unfinished.keep(key, now, forecast);
        outcome.map(|_| Progress::Unfinished(planned))
    }

    pub fn counts<'a>(&'a self, forecast: &'a Forecast) -> Counts<'a> {
        Counts { context: self, forecast }
    }

    /// The page between two rounds. Its button sends the same form again.
    pub fn planning_page(&self, planned: usize, count: usize) -> ActionResult<Reply> {
        self.page(&self.t("preview-title"), &Planning { context: self, planned, count })
    }

    pub fn sample(&self, heading: String, verdict: &Verdict) -> ActionResult<Sample<'_>> {
        let mut sample = Sample { context: self, heading, document: None, reasons: Vec::new() };
        match verdict {
            Verdict::Issue(plan, party) => {
                let printed_name = match self.company().provider()?.printed_name(party) {
                    Ok(None) => PrintedName::Own,
                    Ok(Some(name)) => PrintedName::Altered(name),
                    Err(_) => PrintedName::Unknown,
                };
                let addressee = Addressee::Buyer { party: party.clone(), printed_name };
                sample.document = Some(DocumentPreview { context: self, plan: (**plan).clone(), addressee });
            }
            Verdict::Review(reasons) => sample.reasons.extend(reasons.iter().map(|reason| reason.say(self.language))),
            Verdict::Skip(reason) => sample.reasons.push(reason.say(self.language)),
        }
        Ok(sample)
    }
}

impl Unfinished {
    fn take(&self, key: [u8; 32], now: Timestamp) -> Option<Forecast> {
        let mut kept = self.0.lock();
        kept.retain(|(_, last_round, _)| now < *last_round + MAX_PAUSE);
        let place = kept.iter().position(|(known, ..)| *known == key)?;
        kept.remove(place).map(|(.., forecast)| forecast)
    }

    fn keep(&self, key: [u8; 32], now: Timestamp, forecast: Forecast) {
        let mut kept = self.0.lock();
        kept.push_front((key, now, forecast));
        kept.truncate(MAX_UNFINISHED);
    }
}
