//! Tells each reviewer what is new and urgent in the queue, and once a day all that is open.
//!
//! A letter holds only companies' names, causes and counts, so it can hold no buyer's data.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;

use super::mailer;
use crate::app::{App, Directory};
use crate::fiscal::{calendar, lisbon};
use crate::mail::{DeliveryOutcome, Email};
use crate::queue::Next;
use crate::store::access::users::{self, Role};
use crate::store::review::findings::{self, FindingKind};
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::review::{mail, problems};
use crate::store::{Db, SERVER};
use crate::words::{self, Args, Language};

const EVERY: Duration = Duration::from_secs(5 * 60);
const AFTER_FAILURE: Duration = Duration::from_secs(15 * 60);
/// A problem that ends sooner than this has held up nothing that matters.
const BLIP: Duration = Duration::from_secs(15 * 60);
/// A cause that comes back within this time is not news again.
const MEMORY: Duration = Duration::from_secs(6 * 3600);
/// In Lisbon.
const DIGEST_HOUR: i8 = 8;

/// One person's share of the queue.
#[derive(Default)]
struct Reader {
    language: Language,
    /// Each with the topic under which it is worth a letter at once, if it is.
    groups: Vec<(Group, Option<String>)>,
}

struct Bulletin {
    recipient: String,
    /// `None` when they know all of it already.
    email: Option<Email>,
    /// What they know once it is sent.
    topics: Vec<String>,
}

pub(super) fn run(app: &App) -> Result<Next> {
    let directory = app.refresh()?;
    if app.store.read(mailer::settings)?.is_none() {
        return app.store.write(|db| stand_down(db, &directory)).map(|()| Next::Done);
    }
    let (bulletins, troubles) = app.store.read(|db| {
        let bulletins = readers(db, &directory)?.into_iter().map(|(to, reader)| bulletin(db, app, to, &reader));
        Ok((bulletins.collect::<Result<Vec<_>>>()?, findings::unexplained(db, SERVER)?))
    })?;
    // With nothing to send, the server is tried only to see whether its finding can close.
    let is_needed = bulletins.iter().any(|bulletin| bulletin.email.is_some())
        || troubles.iter().any(|finding| is_about_the_post(finding.kind));
    let mailer = if is_needed { mailer::open(app)? } else { None };

    let mut undelivered = Vec::new();
    for Bulletin { recipient, email, topics } in &bulletins {
        let sent = match (email, &mailer) {
            (None, _) => Ok(()),
            (Some(email), Some(mailer)) => mailer.send(email),
            (Some(_), None) => continue,
        };
        // A letter that may have arrived is not repeated: the next digest has all that it had.
        if sent.as_ref().err().is_none_or(|failure| failure.outcome == DeliveryOutcome::Unknown) {
            app.store.write(|db| topics.iter().try_for_each(|topic| mail::mark_told(db, recipient, topic)))?;
        }
        undelivered.extend(sent.err().map(|failure| (recipient, failure.detail)));
    }
    if is_needed && mailer.is_none() {
        return Ok(Next::Again(app.now() + AFTER_FAILURE));
    }
    app.store.write(|db| {
        let kind = FindingKind::AlertUndelivered;
        let is_over = |subject: &String| undelivered.iter().all(|(recipient, _)| *recipient != subject);
        for finding in troubles.iter().filter(|finding| finding.kind == kind && is_over(&finding.subject)) {
            findings::close(db, SERVER, kind, &finding.subject)?;
        }
        for (recipient, detail) in &undelivered {
            let args = words::args([("recipient", recipient), ("detail", detail)]);
            findings::open(db, &mailer::server_finding(db, kind, recipient, args))?;
        }
        mail::forget_before(db, db.now - MEMORY)?;
        Ok(Next::Again(db.now + if undelivered.is_empty() { EVERY } else { AFTER_FAILURE }))
    })
}

/// A letter that arrives shows these to be over.
fn is_about_the_post(kind: FindingKind) -> bool {
    matches!(kind, FindingKind::MailFailed | FindingKind::MailNotSetUp)
}

/// With no mail server, nothing can fail to use it.
fn stand_down(db: &Db, directory: &Directory) -> Result<()> {
    let is_missed = directory.companies.iter().any(|company| company.settings.buyer_notices);
    let is_over = |kind| match kind {
        FindingKind::MailNotSetUp => !is_missed,
        kind => matches!(kind, FindingKind::MailFailed | FindingKind::AlertUndelivered),
    };
    let mut over = findings::unexplained(db, SERVER)?.into_iter().filter(|finding| is_over(finding.kind));
    over.try_for_each(|finding| findings::close(db, SERVER, finding.kind, &finding.subject))
}

/// Everyone who could be written to, by address.
fn readers(db: &Db, directory: &Directory) -> Result<BTreeMap<String, Reader>> {
    let (users, problems) = (users::all(db)?, problems::all(db)?);
    let user = |address: &str| users.iter().find(|user| user.email == address);
    let recipients = |company| {
        let reviewer = directory.by_id(company).and_then(|company| company.settings.reviewer.clone());
        // One who has left the firm, or no longer has the company, is as good as none.
        match reviewer.filter(|address| user(address).is_none_or(|user| !user.disabled && user.sees(company))) {
            Some(reviewer) => vec![reviewer],
            None => (users.iter().filter(|user| user.role == Role::Administrator && !user.disabled))
                .map(|user| user.email.clone())
                .collect(),
        }
    };
    let mut readers = BTreeMap::new();
    for address in directory.companies.iter().map(|company| company.id).chain([SERVER]).flat_map(recipients) {
        let language = user(&address).map(|user| user.language).unwrap_or_default();
        readers.insert(address, Reader { language, groups: Vec::new() });
    }
    for group in worklist::groups(db)? {
        let is_blip = |code| {
            problems.iter().any(|it| (it.company_id, it.code) == (group.company_id, code) && db.now < it.since + BLIP)
        };
        match group.topic {
            Topic::Problem(code) if is_blip(code) => continue,
            Topic::Finding(kind) if is_about_the_post(kind) => continue,
            _ => {}
        }
        let urgency = urgency(&group, directory);
        for address in recipients(group.company_id) {
            readers.entry(address).or_default().groups.push((group.clone(), urgency.clone()));
        }
    }
    Ok(readers)
}

/// A sale in review is usually due on the day it was paid, so its cause is news at once, and again on the law's last day.
fn urgency(group: &Group, directory: &Directory) -> Option<String> {
    let stage = match (directory.by_id(group.company_id), &group.topic) {
        (Some(company), _) if !company.settings.active => return None,
        (Some(company), topic) if topic.has_deadline() && calendar::deadline(group.oldest) <= company.today() => "due",
        (None, _) | (_, Topic::Problem(_) | Topic::Review(_)) => "new",
        _ => return None,
    };
    Some(format!("{stage} {} {}", group.company_id, group.topic))
}

fn bulletin(db: &Db, app: &App, recipient: String, reader: &Reader) -> Result<Bulletin> {
    let now = lisbon().to_datetime(db.now);
    let digest = (now.hour() >= DIGEST_HOUR).then(|| format!("digest {}", now.date()));
    let is_news = |topic: &Option<String>| match topic {
        Some(topic) => mail::was_told(db, &recipient, topic).map(|told| !told),
        None => Ok(false),
    };
    let is_digest = is_news(&digest)?;
    let (mut shown, mut topics) = (Vec::new(), Vec::from_iter(digest));
    for (group, urgency) in &reader.groups {
        if is_digest || is_news(urgency)? {
            shown.push(group);
        }
        // A group whose oldest sale is settled goes back from due to new, which is no news.
        topics.extend(urgency.iter().flat_map(|topic| [topic.clone(), topic.replacen("due ", "new ", 1)]));
    }
    let email = (!shown.is_empty()).then(|| email(app, &recipient, reader.language, &shown, is_digest));
    Ok(Bulletin { recipient, email, topics })
}

/// The groups of each company together, and the most pressing company first.
fn email(app: &App, to: &str, language: Language, groups: &[&Group], is_digest: bool) -> Email {
    let (directory, say) = (app.directory(), |key: &str| language.say(key, &Args::new()));
    let name = |id| directory.by_id(id).map_or_else(|| say("alert-server"), |company| company.settings.name.clone());
    let paragraph = |group: &&Group| {
        let (since, deadline) =
            (calendar::portuguese(group.oldest), calendar::portuguese(calendar::deadline(group.oldest)));
        let args = words::args([("count", &group.count), ("since", &since), ("deadline", &deadline)]);
        let facts = match &group.topic {
            Topic::Problem(_) => "alert-since",
            topic if topic.has_deadline() => "alert-sales",
            _ => "alert-items",
        };
        format!(
            "- {} ({})\n  {}\n",
            group.topic.title(language),
            language.say(facts, &args),
            group.topic.advice(language)
        )
    };
    let mut sorted = groups.to_vec();
    sorted.sort_by_cached_key(|group| groups.iter().position(|first| first.company_id == group.company_id));
    let mut parts = vec![format!("{}\n", say(if is_digest { "alert-digest-opening" } else { "alert-opening" }))];
    for own in sorted.chunk_by(|one, other| one.company_id == other.company_id) {
        parts.push(format!("{}\n{}", name(own[0].company_id), own.iter().map(paragraph).collect::<String>()));
    }
    parts.extend(
        app.config.public_url.as_ref().map(|_| format!("{}\n{}\n", say("alert-open-queue"), app.config.link("/"))),
    );
    let args = words::args([
        ("company", &name(groups[0].company_id)),
        ("title", &groups[0].topic.title(language)),
        ("count", &if is_digest { groups.iter().map(|group| group.count).sum() } else { groups.len() as i64 - 1 }),
    ]);
    let subject = language.say(if is_digest { "alert-digest-subject" } else { "alert-subject" }, &args);
    Email { sender: "Faturista".into(), to: to.into(), subject, body: parts.join("\n") }
}
