//! Checks everything that the server depends on, and says how to mend what is wrong.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;

use super::checkup;
use crate::app::{App, Company, MAX_CLOCK_ERROR};
use crate::net::{self, Request, Service};
use crate::refusal::StorageError;
use crate::store::database::{backup, keys};
use crate::store::free_bytes;
use crate::words::Language;

const MEBIBYTE: u64 = 1024 * 1024;
const MIN_FREE_BYTES: u64 = 500 * MEBIBYTE;
const MAX_BACKUP_AGE: Duration = Duration::from_secs(26 * 3600);
const OWN_SERVER_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_COMPANIES_AT_ONCE: usize = 8;

#[derive(Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub ok: bool,
    /// What was found, or what is wrong and how to mend it.
    pub detail: String,
    /// The detail can hold the words of Stripe or a provider.
    #[serde(skip)]
    pub quotes_services: bool,
}

impl Check {
    fn new(name: &str, found: Result<String>) -> Self {
        Self {
            name: name.to_owned(),
            ok: found.is_ok(),
            detail: found.unwrap_or_else(|error| format!("{error:#}")),
            quotes_services: false,
        }
    }
}

/// Takes the outcome of opening the database, since a failure to open is the first thing to explain.
pub fn examine(opened: Result<Arc<App>>) -> Vec<Check> {
    let app = match &opened {
        Ok(app) => app,
        Err(error) => {
            let is_key = error.downcast_ref().is_some_and(StorageError::is_about_the_key);
            let name = if is_key { "key" } else { "database" };
            return vec![Check {
                name: name.to_owned(),
                ok: false,
                detail: format!("{error:#}"),
                quotes_services: false,
            }];
        }
    };
    let mut checks = vec![
        Check::new("key", key(app)),
        Check::new("database", database(app)),
        Check::new("disk", disk(app)),
        Check::new("backups", backups(app)),
        Check::new("clock", clock(app)),
        Check::new("server", server(app)),
        Check::new("public address", public_address(app)),
    ];
    let companies: Vec<_> = app.directory().in_use().cloned().collect();
    for batch in companies.chunks(MAX_COMPANIES_AT_ONCE) {
        std::thread::scope(|scope| {
            let running: Vec<_> =
                batch.iter().map(|company| (company, scope.spawn(|| connections(app, company)))).collect();
            for (company, thread) in running {
                let found = thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                let check = Check::new(&format!("company {}", company.settings.slug), found);
                checks.push(Check { quotes_services: true, ..check });
            }
        });
    }
    checks
}

fn key(app: &App) -> Result<String> {
    let location = app.store.location();
    let file = keys::file_in_use(location)?;
    let path = file.display();
    let usual = location.key_file.display();
    ensure!(file == location.key_file, "A change of key was cut short, and {path} is in use. Rename it to {usual}.");
    ensure!(file.metadata()?.permissions().mode() & 0o007 == 0, "Every user can read the key. Run: chmod 600 {path}");
    ensure!(
        app.store.read(keys::has_copy)?,
        "No saved copy of the key has been tried, and backups cannot be restored without one. \
         Run `faturista key show`, save it away from this server, then run `faturista key check`."
    );
    Ok(format!("{path} opens the database, and so did your saved copy."))
}

fn database(app: &App) -> Result<String> {
    backup::verify(&app.store)?;
    Ok(format!("{} is whole.", app.store.location().database().display()))
}

fn disk(app: &App) -> Result<String> {
    let location = app.store.location();
    // Room for the next backup, and as much again to grow.
    let wanted = (location.database().metadata()?.len() * 2).max(MIN_FREE_BYTES) / MEBIBYTE;
    let free = free_bytes(&location.data_dir)? / MEBIBYTE;
    let folder = location.data_dir.display();
    ensure!(free >= wanted, "Only {free} MiB are free for {folder}. Free at least {wanted} MiB, or enlarge the disk.");
    Ok(format!("{free} MiB free."))
}

fn backups(app: &App) -> Result<String> {
    let location = app.store.location();
    let latest = location.daily_backups()?.pop();
    if app.config.backups_kept == 0 {
        return Ok("Daily backups are turned off.".to_owned());
    }
    if let Some((made_at, file)) = latest
        && app.now() < made_at + MAX_BACKUP_AGE
    {
        return Ok(format!("The latest is {}.", file.display()));
    }
    bail!(
        "{} has no backup from the last day. The server makes them: start it, or see why it failed in its log.",
        location.backup_dir.display()
    )
}

/// Any answer of Stripe's carries its time, even to a request without a key.
fn clock(app: &App) -> Result<String> {
    let answer = app.transport.send(Request::new(Service::Stripe, "GET", app.config.stripe_url.join("v1/account")?));
    let answer = answer.map_err(|failure| {
        anyhow::anyhow!(
            "Stripe gave no answer ({}). Check DNS, the date, and that outgoing HTTPS is allowed.",
            failure.detail
        )
    })?;
    let date = answer.date().context("Stripe's answer has no date. Check FATURISTA_STRIPE_URL.")?;
    let drift = app.now().duration_since(date).unsigned_abs();
    let seconds = drift.as_secs();
    ensure!(
        drift <= MAX_CLOCK_ERROR,
        "The clock is {seconds} s from Stripe's, so nothing is issued. Run: timedatectl set-ntp true"
    );
    Ok(format!("{seconds} s from Stripe's."))
}

fn ask_health(url: &str) -> Result<()> {
    let answer = net::read_own_page(url, OWN_SERVER_TIMEOUT)?;
    ensure!(answer.trim() == "ok", "something else answers there");
    Ok(())
}

fn server(app: &App) -> Result<String> {
    let listen = app.config.listen.trim();
    match ask_health(&format!("http://{listen}/healthz")) {
        Ok(()) => Ok(format!("Running and healthy on {listen}.")),
        Err(error) if app.store.check_writable().is_err() => {
            bail!("No healthy server on {listen} ({error}). The disk is full: free some space first.")
        }
        Err(error) => bail!(
            "No healthy server on {listen} ({error}). Run `systemctl restart faturista`, then `journalctl -u faturista`."
        ),
    }
}

fn public_address(app: &App) -> Result<String> {
    let url = app.config.link("/healthz");
    ensure!(
        app.config.is_https(),
        "Stripe delivers only to HTTPS. Set FATURISTA_DOMAIN, or an https:// FATURISTA_PUBLIC_URL behind a proxy."
    );
    match ask_health(&url) {
        Ok(()) => Ok(format!("{url} answers, with a valid certificate.")),
        Err(error) if app.store.check_writable().is_err() => {
            bail!("{url} is not healthy ({error}). The disk is full: free some space first.")
        }
        Err(error) => bail!(
            "{url} does not answer ({error}). Point the domain's DNS records at this machine and open port 443. \
             The server's log says why a certificate was not obtained."
        ),
    }
}

fn connections(app: &App, company: &Company) -> Result<String> {
    if !company.settings.active {
        return Ok("Inactive, so not tried.".to_owned());
    }
    let faults = checkup::check(app, company, Language::En)?.faults;
    ensure!(faults.is_empty(), "{} Mend it in the company's settings.", faults.join(" "));
    Ok("Stripe and the provider answer, and the series and taxes are there.".to_owned())
}
