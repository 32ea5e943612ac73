//! The notice at the top of the page that follows a form. Its address says what to report.

use askama::Template;
use askama::filters::HtmlSafe;

use super::notice_query::{ACTS, BY, LEFT};
use super::outcome::Tone;
use super::{Reply, RequestContext, outcome};
use crate::app::ActionResult;
use crate::store::SERVER;
use crate::store::access::audit::{self, AuditEntry};

const MAX_ACTS_NAMED: usize = 5;
/// These report that the form changed nothing.
const NO_CHANGE: [&str; 5] =
    [Reply::NOTHING_DONE, "session_ended", "nothing_left", "took_over_already", "endpoint_found"];

#[derive(Default, Template)]
#[template(path = "parts/notice.html")]
pub(super) struct Notice {
    tone: Tone,
    lines: Vec<String>,
    /// While something is still waiting: the words and the address of the link that looks again.
    refresh: Option<(String, String)>,
}

impl HtmlSafe for Notice {}

impl Notice {
    pub fn of(context: &RequestContext) -> ActionResult<Option<Self>> {
        if context.is_post {
            return Ok(None);
        }
        let mut notice = Self::default();
        let done = context.query.text("done");
        let key = format!("done-{done}");
        if context.language.knows(&key) {
            let tone = if NO_CHANGE.contains(&done) { Tone::Warn } else { Tone::Good };
            notice.add(tone, context.tn(key, context.query.parse::<u32>("count").unwrap_or(1)));
        }
        if context.signed_in.is_some() {
            notice.add_outcomes(context)?;
            notice.add_overtaken(context)?;
        }
        Ok((!notice.lines.is_empty()).then_some(notice))
    }

    fn add(&mut self, tone: Tone, line: String) {
        self.tone = self.tone.max(tone);
        if !self.lines.contains(&line) {
            self.lines.push(line);
        }
    }

    fn add_outcomes(&mut self, context: &RequestContext) -> ActionResult<()> {
        let Some((after, last)) = context.query.text(ACTS).split_once('-') else { return Ok(()) };
        let (Ok(after), Ok(last)) = (after.parse(), last.parse()) else { return Ok(()) };
        for (outcome, line) in outcome::say(context, after, last)? {
            self.add(outcome.tone(), line);
            if outcome.is_awaited() {
                self.refresh = Some((context.t("sale-refresh"), context.address()));
            }
        }
        Ok(())
    }

    fn add_overtaken(&mut self, context: &RequestContext) -> ActionResult<()> {
        if let Some(count) = context.query.parse::<u32>(LEFT) {
            self.add(Tone::Warn, context.tn("notice-left", count));
        }
        for id in context.query.text(BY).split(',').filter_map(|id| id.parse().ok()).take(MAX_ACTS_NAMED) {
            let Some(act) = context.read(|db| audit::get(db, id))? else { continue };
            if context.user().sees(act.company_id.unwrap_or(SERVER)) {
                self.add(Tone::Warn, context.say_act(&act));
            }
        }
        Ok(())
    }
}

impl Reply {
    /// Has the notice name those who got there first.
    pub(super) fn overtaken_by(self, acts: &[AuditEntry]) -> Self {
        let ids: Vec<String> = acts.iter().map(|act| act.id.to_string()).collect();
        self.telling(BY, &ids.join(","))
    }

    pub(super) fn names_nobody(&self) -> bool {
        !self.location().contains(&format!("&{BY}="))
    }
}

impl RequestContext {
    /// A redirect to a page that says how the sales or refunds that this request acted on stand by then.
    pub fn report(&self, to: &str) -> ActionResult<Reply> {
        let last = self.read(audit::latest_id)?;
        Ok(Reply::done(to, "acted").telling(ACTS, &format!("{}-{last}", self.last_act)))
    }

    /// Adds to a notice that the items with these Stripe ids were left alone, and who had changed them.
    pub fn with_overtaken(&self, reply: Reply, ids: &[String]) -> ActionResult<Reply> {
        if ids.is_empty() {
            return Ok(reply);
        }
        let acts = self.acts_meanwhile(|act| ids.contains(&act.subject))?;
        let reply = if reply.did_nothing() { reply } else { reply.telling(LEFT, &ids.len().to_string()) };
        Ok(reply.overtaken_by(&acts))
    }
}
