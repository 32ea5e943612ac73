//! `company` and `connect`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Subcommand;

use super::output::{read_json, table};
use super::{ACTOR, Context};
use crate::actions::companies::{self, Checkup};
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
    /// Try a company's credentials, series and taxes, and list the provider's
    Check { slug: String },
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
    pub(super) fn run(self, context: &Context) -> Result<()> {
        match self {
            Self::Apply { file } => {
                let given = read_json(&file)?;
                let company = companies::apply(&*context.open()?, ACTOR, given)?;
                let settings = &company.settings;
                let state = if settings.active { "active" } else { "inactive" };
                let path =
                    if settings.stripe.is_connect() { "-connect".to_owned() } else { format!("/{}", settings.slug) };
                context.done(format!("Saved {} ({state}). Its webhooks go to /webhooks/stripe{path}", settings.slug))
            }
            Self::Show { slug } => {
                let (shown, _) = context.open()?.company_by_slug(&slug)?.settings.split();
                context.print(&shown, format_args!("{shown:#}"))
            }
            Self::Check { slug } => {
                let app = context.open()?;
                let checkup = companies::check(&app, &*app.company_by_slug(&slug)?, Language::En)?;
                context.print(&checkup, describe(&checkup)?)?;
                if !checkup.faults.is_empty() {
                    bail!("the company is not ready to issue:\n  {}", checkup.faults.join("\n  "));
                }
                Ok(())
            }
        }
    }
}

impl ConnectCommand {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let Self::Apply { file } = self;
        let given = read_json(&file)?;
        companies::apply_platform(&*context.open()?, ACTOR, given)?;
        context.done("Saved the platform. Its webhooks go to /webhooks/stripe-connect")
    }
}

fn describe(checkup: &Checkup) -> Result<String> {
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
