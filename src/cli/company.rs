//! `company` and `connect`.

use std::fmt::Write;
use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;
use std::sync::Arc;

use clap::Subcommand;

use super::output::{read_json, table};
use super::{ACTOR, Context, fail};
use crate::actions::checkup::Checkup;
use crate::actions::companies::Saved;
use crate::actions::{checkup, companies, drafts, offboarding, removal};
use crate::app::{ActionError, ActionResult, App, Company};
use crate::refusal::Refusal;
use crate::store::NewFile;
use crate::words::Language;

#[derive(Subcommand)]
pub enum CompanyCommand {
    /// Create or replace a company's settings. Makes no network call; an omitted secret keeps its stored value
    Apply {
        /// The settings as JSON, or - for standard input
        file: PathBuf,
    },
    /// Print a company's settings without its secrets, in the form that `apply` takes
    Show { slug: String },
    /// Try a company's credentials, Stripe permissions, series and taxes, and list the provider's
    Check { slug: String },
    /// Run its recent Stripe payments through the planner, writing nothing to the provider
    Rehearse(super::rehearsal::Rehearse),
    /// Try its real accounts with reads and with drafts that are deleted again. Needs the server running
    ///
    /// Nothing is finalised or e-mailed, and no receipt is issued. The provider may keep two test clients, and the
    /// item that sales use anyway.
    Selftest(super::selftest::SelftestCommand),
    /// Write a company's sales, documents, timeline, settings history and audit trail as JSON
    Export {
        slug: String,
        /// The file to write, which must not exist yet
        file: PathBuf,
    },
    /// Erase a company's credentials, tokens and corrections, and leave it inactive. Its records are kept
    Erase {
        slug: String,
        /// Accept that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// Delete the drafts made before `document.finalize` was turned on, and issue their documents as final
    RebuildDrafts { slug: String },
    /// For a company that has issued nothing: forget its Stripe connection and all that was read from it
    Reset {
        slug: String,
        /// Accept that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// Delete a company that has issued nothing, and its drafts at the provider
    Delete {
        slug: String,
        /// Accept that this cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// Stop all of a company's work, take it out of the queue and free its accounts. Its records are kept
    Archive {
        slug: String,
        /// Accept that some of its sales or refunds lack their document
        #[arg(long)]
        leave_unissued: bool,
    },
    /// Bring an archived company back, inactive
    Unarchive { slug: String },
}

#[derive(Subcommand)]
pub enum ConnectCommand {
    /// Save the platform's {"api_key", "webhook_secrets": [], "client_id"}
    Apply {
        /// The settings as JSON, or - for standard input
        file: PathBuf,
    },
}

impl CompanyCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        match self {
            Self::Apply { file } => {
                let given = read_json(&file)?;
                let app = context.open_or_create()?;
                let Saved { company, skipped } = companies::apply(&app, ACTOR, given).or_else(with_operators_cure)?;
                let settings = &company.settings;
                let state = if settings.active { "active" } else { "inactive" };
                let path =
                    if settings.stripe.is_connect() { "-connect".to_owned() } else { format!("/{}", settings.slug) };
                let mut text = format!("Saved {} ({state}). Its webhooks go to /webhooks/stripe{path}", settings.slug);
                if !skipped.is_empty() {
                    let ids: Vec<&str> = skipped.iter().map(|sale| sale.stripe_id.as_str()).collect();
                    text.push_str(&format!("\nThe later start date skips these waiting sales: {}", ids.join(", ")));
                }
                let drafts = app.store.read(|db| drafts::rebuildable(db, &company))?.len();
                if drafts > 0 {
                    let command = format!("faturista company rebuild-drafts {}", settings.slug);
                    write!(text, "\nEarlier drafts that still wait for a person: {drafts}. To issue them: {command}")?;
                }
                context.done(text)
            }
            Self::RebuildDrafts { slug } => {
                let app = context.open()?;
                let count = drafts::rebuild(&app, ACTOR, &*app.company_by_slug(&slug)?)?;
                context.done(format!("Drafts queued to be made again as final documents: {count}."))
            }
            Self::Reset { slug, yes } => {
                let app = context.open()?;
                let company =
                    confirmed(&app, &slug, yes, "forgets the Stripe connection, the sales and the drafts of")?;
                removal::reset(&app, ACTOR, &company)?;
                context.done(format!(
                    "{} is reset, and inactive. Connect its Stripe account again.",
                    company.settings.name
                ))
            }
            Self::Delete { slug, yes } => {
                let app = context.open()?;
                let company = confirmed(&app, &slug, yes, "deletes the settings, the sales and the drafts of")?;
                removal::delete(&app, ACTOR, &company)?;
                context.done(format!(
                    "{} is deleted. Revoke its keys, and delete its webhook at Stripe.",
                    company.settings.name
                ))
            }
            Self::Archive { slug, leave_unissued } => {
                let app = context.open()?;
                let company = app.company_by_slug(&slug)?;
                removal::archive(&app, ACTOR, &company, leave_unissued).or_else(with_operators_cure)?;
                context.done(format!("{} is archived.", company.settings.name))
            }
            Self::Unarchive { slug } => {
                let app = context.open()?;
                let company = app.company_by_slug(&slug)?;
                removal::unarchive(&app, ACTOR, &company)?;
                context.done(format!("{} is no longer archived.", company.settings.name))
            }
            Self::Rehearse(rehearse) => rehearse.run(context),
            Self::Selftest(selftest) => selftest.run(context),
            Self::Show { slug } => {
                let (shown, _) = context.open()?.company_by_slug(&slug)?.settings.split();
                context.print(&shown, format_args!("{shown:#}"))
            }
            Self::Export { slug, file } => {
                let app = context.open()?;
                let company = app.company_by_slug(&slug)?;
                let new = NewFile::at(&file)?;
                let sales = offboarding::export(&app, ACTOR, &company, BufWriter::new(File::create(new.path())?))?;
                new.keep()?;
                let text = format!("Wrote {}. Sales: {sales}.", file.display());
                context.print(&serde_json::json!({ "file": file, "sales": sales }), text)
            }
            Self::Erase { slug, yes } => {
                let app = context.open()?;
                let company = confirmed(&app, &slug, yes, "stops all invoicing for")?;
                let name = &company.settings.name;
                offboarding::erase(&app, ACTOR, company.id)?;
                context.done(format!(
                    "The credentials, tokens and corrections of {name} are erased, and it is inactive.\n\
                     Backups made until now still hold them, so revoke its keys at Stripe and at the provider too."
                ))
            }
            Self::Check { slug } => {
                let app = context.open()?;
                let checkup = checkup::check(&app, &*app.company_by_slug(&slug)?, Language::En)?;
                context.print(&checkup, describe(&checkup)?)?;
                if !checkup.faults.is_empty() {
                    return fail(format!("the company is not ready to issue:\n  {}", checkup.faults.join("\n  ")));
                }
                Ok(())
            }
        }
    }
}

impl ConnectCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let Self::Apply { file } = self;
        let given = read_json(&file)?;
        companies::apply_platform(&*context.open_or_create()?, ACTOR, given)?;
        context.done("Saved the platform. Its webhooks go to /webhooks/stripe-connect")
    }
}

/// The company, for a command that cannot be undone. `effect` is followed by its name.
fn confirmed(app: &App, slug: &str, yes: bool, effect: &str) -> ActionResult<Arc<Company>> {
    let company = app.company_by_slug(slug)?;
    if !yes {
        let name = &company.settings.name;
        return fail(format!("this {effect} {name}, and cannot be undone. To go ahead, repeat it with --yes"));
    }
    Ok(company)
}

/// Adds the cure that only someone at the terminal can apply.
fn with_operators_cure<T>(error: ActionError) -> ActionResult<T> {
    let ActionError::Refused(refusal) = &error else { return Err(error) };
    let cure = match refusal.cause() {
        Refusal::ProviderHostRefused { .. } => "To allow another host, list it in FATURISTA_EXTRA_PROVIDER_HOSTS.",
        Refusal::SalesUnissued { .. } => "To confirm, repeat it with --leave-unissued.",
        _ => return Err(error),
    };
    fail(format!("{refusal} {cure}"))
}

fn describe(checkup: &Checkup) -> ActionResult<String> {
    let mut text = format!("Stripe account: {}\n", checkup.stripe_account.as_deref().unwrap_or("not known"));
    if let Some(catalog) = &checkup.catalog {
        let taxes = catalog.taxes.iter().map(|tax| {
            [tax.id.clone(), format!("{}%", tax.rate), tax.region.clone().unwrap_or_default(), tax.name.clone()]
        });
        let series = catalog.series.iter().map(|series| {
            [series.name.clone(), series.kind.to_string(), if series.registered { "yes" } else { "no" }.to_owned()]
        });
        writeln!(text, "Provider account: {}\n", catalog.owner.as_ref().unwrap_or(&catalog.account))?;
        writeln!(text, "{}", table(["TAX", "RATE", "REGION", "NAME"], taxes))?;
        writeln!(text, "{}", table(["SERIES", "TYPE", "REGISTERED WITH AT"], series))?;
    }
    if checkup.faults.is_empty() {
        text.push_str("Ready to issue.");
    }
    Ok(text)
}
