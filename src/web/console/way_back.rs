//! Leaving the queue or a month's close to fix something, and coming back to it.
//!
//! The place travels in the address: `?close=2027-03`, or `?queue=4` with the queue's filters. A form posts to its own
//! address, so it is kept through a preview or a refusal; a link to a further page adds `way_back`.

use super::{Reply, RequestContext, queue};
use crate::app::ActionResult;

const PARAMETERS: [&str; 4] = ["close", queue::PLACE, "company", "reviewer"];

impl RequestContext {
    /// What to add to a link so that its page comes back too. `separator` is `?` or `&`.
    pub fn way_back(&self, separator: &str) -> String {
        if self.close_month().is_none() && self.query.given(queue::PLACE).is_none() {
            return String::new();
        }
        format!("{separator}{}", self.query_of(&PARAMETERS))
    }

    /// The same, added to an address that may have a query.
    pub fn with_way_back(&self, address: &str) -> String {
        format!("{address}{}", self.way_back(if address.contains('?') { "&" } else { "?" }))
    }

    /// Sends the answer to a form on to where its fix was begun.
    pub(super) fn go_back(&self, reply: Reply) -> ActionResult<Reply> {
        if let Some(close) = self.close_url() {
            return Ok(reply.done_at(&close));
        }
        match self.query.parse(queue::PLACE) {
            Some(place) if reply.is_done() => Ok(reply.done_at(&queue::next_url(self, place)?)),
            _ => Ok(reply),
        }
    }
}
