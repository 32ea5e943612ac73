//! A form that arrives twice, as after a double click, is acted on once. The second request gets the first one's answer.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

use super::stamp::SUBMISSION;
use super::{Reply, RequestContext};
use crate::app::ActionResult;

/// An answer can hold a one-use link or a token, so it is not kept long.
const LIFETIME: Duration = Duration::from_secs(600);
const MAX_BROWSERS: usize = 1000;

type Digested = [u8; 32];

/// Each browser's latest form only. After any other form, the same one is a new request.
#[derive(Default)]
pub struct Repeats(Mutex<HashMap<Digested, Arc<Submission>>>);

struct Submission {
    form: Digested,
    received_at: Timestamp,
    /// Locked while the form is being acted on.
    answer: Mutex<Option<Reply>>,
}

pub(super) fn answer_once(
    context: RequestContext,
    answer: impl FnOnce(RequestContext) -> ActionResult<Reply>,
) -> ActionResult<Reply> {
    if context.form.given(SUBMISSION).is_none() {
        return answer(context);
    }
    let state = context.state.clone();
    let browser = Sha256::digest(&context.token).into();
    let submission = state.console.repeats.find(browser, digest(&context), context.app.store.clock().steady().now());

    let mut kept = submission.answer.lock();
    if let Some(reply) = kept.as_ref().and_then(Reply::for_a_repeat) {
        return Ok(reply);
    }
    let reply = answer(context);
    *kept = reply.as_ref().ok().and_then(Reply::for_a_repeat);
    if kept.is_none() {
        state.console.repeats.forget(browser, &submission);
    }
    reply
}

fn digest(context: &RequestContext) -> Digested {
    let files: Vec<&str> = context.uploads().unwrap_or_default().iter().map(|file| file.name.as_str()).collect();
    Sha256::digest(serde_json::json!([context.path, context.query.0, context.form.0, files]).to_string()).into()
}

impl Repeats {
    fn find(&self, browser: Digested, form: Digested, now: Timestamp) -> Arc<Submission> {
        let mut latest = self.0.lock();
        latest.retain(|_, submission| now < submission.received_at + LIFETIME);
        if let Some(submission) = latest.get(&browser).filter(|submission| submission.form == form) {
            return submission.clone();
        }
        let submission = Arc::new(Submission { form, received_at: now, answer: Mutex::default() });
        if latest.len() < MAX_BROWSERS || latest.contains_key(&browser) {
            latest.insert(browser, submission.clone());
        }
        submission
    }

    /// So that strangers' refused forms take no room.
    fn forget(&self, browser: Digested, submission: &Arc<Submission>) {
        let mut latest = self.0.lock();
        if latest.get(&browser).is_some_and(|known| Arc::ptr_eq(known, submission)) {
            latest.remove(&browser);
        }
    }
}
