//! Tells each reviewer what is new and urgent in the queue, and once a day all that is open.
//!
//! An e-mail holds only companies' names, causes and counts, so it can hold no buyer's data.

mod news;

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use jiff::civil::Date;

use self::news::{News, Told};
use super::mailer;
use crate::app::{App, Directory};
use crate::fiscal::{calendar, deadline, lisbon};
use crate::mail::{DeliveryOutcome, Email, Mailer};
use crate::queue::Next;
use crate::store::access::users::{self, Role, User};
use crate::store::review::findings::{self, Finding, FindingKind, NewFinding};
use crate::store::review::worklist::{self, Group, Topic};
use crate::store::review::{mail, problems};
use crate::store::{CompanyId, Db, SERVER};
use crate::words::{self, Args, Language};

const CHECK_INTERVAL: Duration = Duration::from_secs(5 * 60);
const RETRY_WAIT: Duration = Duration::from_secs(15 * 60);
/// A problem that ends sooner than this has held up nothing that matters.
const MIN_PROBLEM_AGE: Duration = Duration::from_secs(15 * 60);
/// A problem, or a finding of the server, that comes back within this time is not mailed again.
const REPEAT_AFTER: Duration = Duration::from_secs(6 * 3600);
/// In Lisbon.
const DIGEST_HOUR: i8 = 8;

/// One person's share of the queue.
#[derive(Default)]
struct Inbox {
    language: Language,
    groups: Vec<Group>,
}

struct Alert {
    recipient: String,
    /// `None` when they know all of it already.
    email: Option<Email>,
    /// What they know once it is sent.
    told: Vec<Told>,
}

struct Undelivered {
    recipient: String,
    detail: String,
}

pub(super) fn run(app: &App) -> Result<Next> {
    let directory = app.refresh()?;
    if app.store.read(mailer::settings)?.is_none() {
        app.store.write(|db| close_mail_findings(db, &directory))?;
        return Ok(Next::Done);
    }
    let (alerts, server_findings) = app.store.read(|db| {
        let mut alerts = Vec::new();
        for (recipient, inbox) in inboxes(db, &directory)? {
            alerts.push(alert(db, app, &directory, recipient, &inbox)?);
        }
        Ok((alerts, findings::unexplained(db, SERVER)?))
    })?;
    // With nothing to send, the server is tried only to see whether its finding can close.
    let needs_mailer = alerts.iter().any(|alert| alert.email.is_some())
        || server_findings.iter().any(|finding| is_about_mail_server(finding.kind));
    let mailer = if needs_mailer { mailer::open(app)? } else { None };

    let mut undelivered = Vec::new();
    for alert in &alerts {
        undelivered.extend(send(app, mailer.as_ref(), alert)?);
    }
    if needs_mailer && mailer.is_none() {
        return Ok(Next::Again(app.now() + RETRY_WAIT));
    }
    app.store.write(|db| {
        report_undelivered(db, &server_findings, &undelivered)?;
        mail::forget_before(db, db.now - REPEAT_AFTER)?;
        mail::forget_settled_sales(db)?;
        let wait = if undelivered.is_empty() { CHECK_INTERVAL } else { RETRY_WAIT };
        Ok(Next::Again(db.now + wait))
    })
}

fn send(app: &App, mailer: Option<&Mailer>, alert: &Alert) -> Result<Option<Undelivered>> {
    let Some(email) = &alert.email else {
        mark_told(app, alert)?;
        return Ok(None);
    };
    let Some(mailer) = mailer else { return Ok(None) };
    let sent = mailer.send(email);
    let Err(failure) = sent else {
        mark_told(app, alert)?;
        return Ok(None);
    };
    // An e-mail that may have arrived is not repeated: the next digest has all that it had.
    if failure.outcome == DeliveryOutcome::Unknown {
        mark_told(app, alert)?;
    }
    Ok(Some(Undelivered { recipient: alert.recipient.clone(), detail: failure.detail }))
}

fn mark_told(app: &App, alert: &Alert) -> Result<()> {
    app.store.write(|db| {
        for told in &alert.told {
            told.record(db, &alert.recipient)?;
        }
        Ok(())
    })
}

fn report_undelivered(db: &Db, server_findings: &[Finding], undelivered: &[Undelivered]) -> Result<()> {
    let kind = FindingKind::AlertUndelivered;
    for finding in server_findings.iter().filter(|finding| finding.kind == kind) {
        if undelivered.iter().all(|failure| failure.recipient != finding.subject) {
            findings::close(db, SERVER, kind, &finding.subject)?;
        }
    }
    for Undelivered { recipient, detail } in undelivered {
        let args = words::args([("recipient", recipient), ("detail", detail)]);
        findings::open(db, &NewFinding::of_server(db, kind, recipient, args))?;
    }
    Ok(())
}

/// Reaching the mail server closes these findings.
fn is_about_mail_server(kind: FindingKind) -> bool {
    matches!(kind, FindingKind::MailFailed | FindingKind::MailNotSetUp)
}

/// For when no mail server is set up. The finding that says so stays while a company wants buyer notices.
fn close_mail_findings(db: &Db, directory: &Directory) -> Result<()> {
    let wants_notices = directory.companies.iter().any(|company| company.settings.buyer_notices);
    for finding in findings::unexplained(db, SERVER)? {
        let is_over = match finding.kind {
            FindingKind::MailNotSetUp => !wants_notices,
            FindingKind::MailFailed | FindingKind::AlertUndelivered => true,
            _ => false,
        };
        if is_over {
            findings::close(db, SERVER, finding.kind, &finding.subject)?;
        }
    }
    Ok(())
}

/// The company's reviewer, or else the administrators.
fn recipients(users: &[User], directory: &Directory, company: CompanyId) -> Vec<String> {
    if let Some(reviewer) = directory.by_id(company).and_then(|company| company.settings.reviewer.clone()) {
        let user = users.iter().find(|user| user.email == reviewer);
        let has_lost_access = user.is_some_and(|user| user.disabled || !user.sees(company));
        if !has_lost_access {
            return vec![reviewer];
        }
    }
    let administrators = users.iter().filter(|user| user.role == Role::Administrator && !user.disabled);
    administrators.map(|user| user.email.clone()).collect()
}

/// Everyone who could be written to, by address.
fn inboxes(db: &Db, directory: &Directory) -> Result<BTreeMap<String, Inbox>> {
    let users = users::all(db)?;
    let mut inboxes = BTreeMap::new();
    for company in directory.companies.iter().map(|company| company.id).chain([SERVER]) {
        for address in recipients(&users, directory, company) {
            let user = users.iter().find(|user| user.email == address);
            let language = user.map(|user| user.language).unwrap_or_default();
            inboxes.insert(address, Inbox { language, groups: Vec::new() });
        }
    }
    let mut recent_problems = problems::all(db)?;
    recent_problems.retain(|problem| db.now < problem.since + MIN_PROBLEM_AGE);
    for group in worklist::groups(db)? {
        let is_left_out = match group.topic {
            Topic::Problem(code) => {
                recent_problems.iter().any(|problem| problem.company_id == group.company_id && problem.code == code)
            }
            Topic::Finding(kind) => is_about_mail_server(kind),
            _ => false,
        };
        if is_left_out {
            continue;
        }
        for address in recipients(&users, directory, group.company_id) {
            inboxes.entry(address).or_default().groups.push(group.clone());
        }
    }
    Ok(inboxes)
}

fn alert(db: &Db, app: &App, directory: &Directory, recipient: String, inbox: &Inbox) -> Result<Alert> {
    let mut told = Vec::new();
    let mut is_digest = false;
    let now = lisbon().to_datetime(db.now);
    if now.hour() >= DIGEST_HOUR {
        let digest = format!("digest {}", now.date());
        is_digest = !mail::was_told(db, &recipient, &digest)?;
        told.push(Told::Topic(digest));
    }
    let mut shown = Vec::new();
    for group in &inbox.groups {
        let news = News::of(db, directory, &recipient, group)?;
        told.extend(news.still_holds);
        if is_digest || news.is_urgent {
            told.extend(news.if_mailed);
            shown.push(group);
        }
    }
    let email = if shown.is_empty() { None } else { Some(email(app, &recipient, inbox.language, &shown, is_digest)) };
    Ok(Alert { recipient, email, told })
}

/// The groups of each company together, and the most pressing company first.
fn email(app: &App, to: &str, language: Language, groups: &[&Group], is_digest: bool) -> Email {
    let directory = app.directory();
    let opening = if is_digest { "alert-digest-opening" } else { "alert-opening" };
    let mut parts = vec![format!("{}\n", language.say(opening, &Args::new()))];
    let mut sorted = groups.to_vec();
    sorted.sort_by_cached_key(|group| groups.iter().position(|first| first.company_id == group.company_id));
    for of_company in sorted.chunk_by(|one, other| one.company_id == other.company_id) {
        let name = company_name(&directory, of_company[0].company_id, language);
        let company = directory.by_id(of_company[0].company_id);
        let today = company.map_or_else(|| lisbon().to_datetime(app.now()).date(), |company| company.today());
        let paragraphs: String = of_company.iter().map(|group| paragraph(group, today, language)).collect();
        parts.push(format!("{name}\n{paragraphs}"));
    }
    if app.config.public_url.is_some() {
        parts.push(format!("{}\n{}\n", language.say("alert-open-queue", &Args::new()), app.config.link("/")));
    }
    let subject = subject(&directory, language, groups, is_digest);
    Email { sender: "Faturista".into(), to: to.into(), subject, body: parts.join("\n") }
}

fn subject(directory: &Directory, language: Language, groups: &[&Group], is_digest: bool) -> String {
    let company = company_name(directory, groups[0].company_id, language);
    let title = groups[0].topic.title(language);
    if is_digest {
        let items: i64 = groups.iter().map(|group| group.count).sum();
        let args = words::args([("company", &company), ("title", &title), ("count", &items)]);
        return language.say("alert-digest-subject", &args);
    }
    let other_groups = groups.len() - 1;
    language.say("alert-subject", &words::args([("company", &company), ("title", &title), ("count", &other_groups)]))
}

fn company_name(directory: &Directory, id: CompanyId, language: Language) -> String {
    match directory.by_id(id) {
        Some(company) => company.settings.name.clone(),
        None => language.say("alert-server", &Args::new()),
    }
}

fn paragraph(group: &Group, today: Date, language: Language) -> String {
    let since = calendar::portuguese(group.oldest);
    let notes: Vec<String> = deadline::notes(group.oldest, today).iter().map(|note| note.say(language)).collect();
    let deadline = notes.join(". ");
    let key = match &group.topic {
        Topic::Problem(_) => "alert-since",
        topic if topic.has_deadline() => "alert-sales",
        _ => "alert-items",
    };
    let facts = language.say(key, &words::args([("count", &group.count), ("since", &since), ("deadline", &deadline)]));
    format!("- {} ({facts})\n  {}\n", group.topic.title(language), group.topic.advice(language))
}
