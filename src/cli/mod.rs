//! The command line: parse, call an action or a query, print.

mod backup;
mod close;
mod company;
#[cfg(feature = "demo")]
mod demo;
mod doctor;
mod download;
mod history;
mod installed;
mod key;
mod manual;
mod output;
mod refunds;
mod rehearsal;
mod returns;
mod saft;
mod sales;
mod selftest;
mod serve;
mod statement;
mod status;
mod subscriptions;
mod support;
mod token;
mod user;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use clap::parser::ValueSource;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::actions::checkup::say_failure;
use crate::app::{ActionError, ActionResult, App, Config};
use crate::limits::allocator;
use crate::refusal::Refusal;
use crate::store::Location;
use crate::words::Language;

/// Who the audit trail names for what is done from a terminal.
const ACTOR: &str = "cli";

/// Issues one Portuguese fiscal document per Stripe payment, in InvoiceXpress, TOConline or Moloni
#[derive(Parser)]
#[command(name = "faturista", version, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Receive webhooks, issue documents and serve the console
    Serve(serve::Serve),
    /// Try it out with simulated services and invented companies, in a temporary folder
    #[cfg(feature = "demo")]
    Demo(demo::DemoCommand),
    /// Create the database and the master key, unless they exist
    Init,
    /// Save, show or check a company's settings; export or erase one that leaves
    #[command(subcommand)]
    Company(company::CompanyCommand),
    /// Set up the Stripe Connect platform
    #[command(subcommand)]
    Connect(company::ConnectCommand),
    /// Add people to the console, or let one back in
    #[command(subcommand)]
    User(user::UserCommand),
    /// Show the queue of jobs and each company's problems
    Status,
    /// List sales, and deal with those in review
    #[command(subcommand)]
    Sales(sales::SalesCommand),
    /// Deal with the credit notes proposed for refunds
    #[command(subcommand)]
    Refunds(refunds::RefundsCommand),
    /// Write a verified copy of the database. Works while serving
    Backup(backup::Backup),
    /// Put a backup in the database's place, keeping what it replaces. Needs the server stopped
    Restore(backup::Restore),
    /// Confirm that no other server runs on a copy of this data, so that this one issues
    Takeover,
    /// Save, check, change or reset the master key
    #[command(subcommand)]
    Key(key::KeyCommand),
    /// Check the key, database, disk, backups, clock, public address and every company, and say how to mend each
    Doctor,
    /// Write a file for whoever helps from afar: versions, checks and failed calls, with no secret and no buyer's data
    SupportBundle {
        /// The file to write, which must not exist yet
        file: PathBuf,
    },
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages to a folder
    Manual { folder: PathBuf },
    /// Look now for payments that no webhook brought, and for changes made in the invoicing program
    Reconcile(close::Reconcile),
    /// Show whether a month balances, export it, or sign it off
    Close(close::Close),
    /// Show Stripe's share of a period's VAT returns, export it, or mark a return as filed
    Returns(returns::ReturnsCommand),
    /// Sum up a billing SAF-T, or check it against a company's documents
    Saft(saft::Saft),
    /// Show a month's Stripe statement, journal, fees and deferred revenue, or export them
    Statement(statement::Statement),
    /// Write every company's returns and books for a period to one zip
    Download(download::Download),
    /// Audit a company's past: which payments were invoiced once, twice or never. It issues nothing
    History(history::HistoryCommand),
    /// List subscriptions, and pause, resume, cancel or change one at Stripe
    #[command(subcommand)]
    Subscriptions(subscriptions::SubscriptionsCommand),
    /// Make, list or revoke the tokens of the API
    #[command(subcommand)]
    Token(token::TokenCommand),
}

/// What every command is given.
#[derive(clap::Args)]
struct Context {
    /// Print one JSON value instead of text for people
    #[arg(long, global = true, display_order = 100)]
    json: bool,

    /// Folder of the database, created when first needed
    #[arg(long, global = true, env = "FATURISTA_DATA_DIR", value_name = "FOLDER", default_value = "./data")]
    #[arg(help_heading = "Server settings")]
    data_dir: PathBuf,

    /// The master key [default: master.key in the data folder]
    #[arg(long, global = true, env = "FATURISTA_KEY_FILE", value_name = "FILE", help_heading = "Server settings")]
    key_file: Option<PathBuf>,

    /// Folder of the automatic backups [default: backups in the data folder]
    #[arg(long, global = true, env = "FATURISTA_BACKUP_DIR", value_name = "FOLDER", help_heading = "Server settings")]
    backup_dir: Option<PathBuf>,

    #[command(flatten)]
    config: Config,
}

impl Context {
    fn location(&self) -> Location {
        let within = Location::within(&self.data_dir);
        Location {
            key_file: self.key_file.clone().unwrap_or(within.key_file),
            backup_dir: self.backup_dir.clone().unwrap_or(within.backup_dir),
            ..within
        }
    }

    fn open_or_create(&self) -> Result<Arc<App>> {
        App::open(&self.location(), self.config.clone())
    }

    /// A mistyped folder must not pass for a server with nothing to report.
    fn open(&self) -> Result<Arc<App>> {
        self.location().require_database()?;
        self.open_or_create()
    }
}

/// A flag counts first, then a variable, then the installed service's setting.
fn parse() -> Result<Cli> {
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches)?;
    if matches!(matches.subcommand_name(), Some("demo" | "completions" | "manual")) {
        return Ok(cli);
    }
    let is_given = matches.value_source("data_dir") != Some(ValueSource::DefaultValue);
    for (name, value) in installed::settings(is_given.then_some(&cli.context.data_dir))? {
        // SAFETY: no other thread exists yet.
        unsafe { std::env::set_var(name, value) };
    }
    Ok(Cli::parse())
}

pub fn main() -> ExitCode {
    allocator::configure();
    crate::store::configure();
    let message = match run() {
        Ok(()) => return ExitCode::SUCCESS,
        // Whoever reads the output has closed it, as `head` does.
        Err(ActionError::Internal(error)) if is_broken_pipe(&error) => return ExitCode::SUCCESS,
        Err(ActionError::Internal(error)) => format!("{error:#}"),
        Err(ActionError::Refused(refusal)) => refusal.say(Language::En),
        Err(ActionError::Upstream(failure)) => say_failure(&failure, Language::En),
        Err(error @ ActionError::NotFound) => error.to_string(),
    };
    eprintln!("error: {message}");
    ExitCode::FAILURE
}

fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
}

fn run() -> ActionResult<()> {
    let Cli { command, context } = parse()?;
    match command {
        Command::Serve(serve) => serve.run(&context),
        #[cfg(feature = "demo")]
        Command::Demo(command) => command.run(&context),
        Command::Init => init(&context),
        Command::Company(command) => command.run(&context),
        Command::Connect(command) => command.run(&context),
        Command::Close(command) => command.run(&context),
        Command::Saft(command) => command.run(&context),
        Command::Returns(command) => command.run(&context),
        Command::History(command) => command.run(&context),
        Command::Reconcile(command) => command.run(&context),
        Command::Statement(command) => command.run(&context),
        Command::Download(command) => command.run(&context),
        Command::User(command) => command.run(&context),
        Command::Status => status::run(&context),
        Command::Sales(command) => command.run(&context),
        Command::Subscriptions(command) => command.run(&context),
        Command::Token(command) => command.run(&context),
        Command::Refunds(command) => command.run(&context),
        Command::Backup(command) => command.run(&context),
        Command::Restore(command) => command.run(&context),
        Command::Takeover => backup::take_over(&context),
        Command::Key(command) => command.run(&context),
        Command::Doctor => doctor::run(&context),
        Command::SupportBundle { file } => support::run(&context, &file),
        Command::Completions { shell } => manual::completions(shell),
        Command::Manual { folder } => manual::pages(&folder),
    }
}

fn init(context: &Context) -> ActionResult<()> {
    context.open_or_create()?;
    context.done(format!("The database is in {}.", context.location().database().display()))
}

/// Ends a command with a message that only the command line has.
fn fail<T>(message: impl Into<String>) -> ActionResult<T> {
    Err(ActionError::Internal(anyhow::Error::msg(message.into())))
}

/// Lets clap show a refusal from a value's parser.
impl From<Refusal> for Box<dyn std::error::Error + Send + Sync> {
    fn from(refusal: Refusal) -> Self {
        refusal.to_string().into()
    }
}
