//! A form that was drawn before someone changed what it rests on is refused, and says who changed what.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::route::RestsOn;
use super::stamp::{DRAWN, REVISION};
use super::{RequestContext, companies};
use crate::app::ActionResult;
use crate::refusal::Refusal;
use crate::store::access::audit::{self, AuditEntry};
use crate::store::access::users;
use crate::store::{CompanyId, SERVER};

const MAX_NAMED: usize = 3;

/// Held from the check until the change is made, so that of two people at once the second is checked against the first.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<CompanyId, Arc<Mutex<()>>>>);

impl RestsOn {
    pub(super) fn applies(self, context: &RequestContext) -> bool {
        match self {
            Self::Nothing => false,
            Self::Preview => context.is_confirmed() && context.company.is_some(),
            Self::CompanySettings => context.company.is_some(),
            Self::ServerSettings(_) | Self::Person => true,
        }
    }

    pub(super) fn check(self, context: &RequestContext) -> ActionResult<()> {
        let is_stale = match self {
            Self::Nothing => false,
            Self::CompanySettings | Self::Preview => {
                context.form.parse::<i64>(REVISION).is_some_and(|seen| seen != context.company().revision)
            }
            Self::ServerSettings(_) | Self::Person => !self.acts_meanwhile(context)?.is_empty(),
        };
        if is_stale {
            return Err(Refusal::ChangedMeanwhile.into());
        }
        Ok(())
    }

    /// The latest that can have overtaken the form, newest first.
    pub(super) fn acts_meanwhile(self, context: &RequestContext) -> ActionResult<Vec<AuditEntry>> {
        match self {
            Self::ServerSettings(actions) => context.acts_meanwhile(|act| actions.contains(&act.action.as_str())),
            Self::Person => {
                let Some(id) = context.params.parse("id") else { return Ok(Vec::new()) };
                let email = context.read(|db| users::get(db, id))?.map(|user| user.email);
                let is_theirs = |act: &AuditEntry| act.subject.split(' ').next() == email.as_deref();
                context.acts_meanwhile(|act| ["user_changed", "user_reset"].contains(&&*act.action) && is_theirs(act))
            }
            _ if context.company.is_none() => Ok(Vec::new()),
            _ => context.acts_meanwhile(|_| true),
        }
    }

    /// Who did what, and then each setting before and after.
    pub(super) fn say_changes(self, context: &RequestContext) -> ActionResult<Vec<String>> {
        let acts = self.acts_meanwhile(context)?;
        let mut lines: Vec<String> = acts.iter().map(|act| context.say_act(act)).collect();
        if let Some(oldest) = acts.last()
            && context.company.is_some()
        {
            lines.extend(companies::say_changes_since(context, oldest.at)?);
        }
        Ok(lines)
    }
}

impl Turns {
    pub(super) fn of(&self, context: &RequestContext) -> Arc<Mutex<()>> {
        let owner = context.company.as_ref().map_or(SERVER, |company| company.id);
        self.0.lock().entry(owner).or_default().clone()
    }
}

impl RequestContext {
    /// The latest few that were recorded for this page's company, or for the server, since the form was drawn.
    pub(super) fn acts_meanwhile(&self, is_wanted: impl Fn(&AuditEntry) -> bool) -> ActionResult<Vec<AuditEntry>> {
        let Some(drawn) = self.form.parse(DRAWN) else { return Ok(Vec::new()) };
        let company = self.company.as_ref().map(|company| company.id);
        let mut acts = Vec::new();
        self.read(|db| {
            audit::each_between(db, drawn, self.last_act, |act| {
                if acts.len() < MAX_NAMED && act.company_id == company && is_wanted(&act) {
                    acts.push(act);
                }
            })
        })?;
        Ok(acts)
    }
}
