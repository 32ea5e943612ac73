//! `sales`: listing them, and the ways out of review.

use std::fmt::Write as _;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;
use clap::{Args, Subcommand};

use super::output::{amount, read_json};
use super::{ACTOR, Context, fail};
use crate::actions::report::SaleReport;
use crate::actions::review::{self, Retried};
use crate::actions::{decisions, links, replace, withholding};
use crate::app::{ActionResult, App, Company};
use crate::fiscal::Release;
use crate::fiscal::withholding::{IncomeTax, Withholding};
use crate::fiscal::{AmountChoice, BuyerCorrection, Decisions, EditedLine, StatedTax, money};
use crate::refusal::Refusal;
use crate::store::SaleId;
use crate::store::billing::sales::{self, SaleRow};
use crate::store::billing::timeline;
use crate::transitions::request::Progress;
use crate::words::Language;

const LIST_BATCH: usize = 500;

#[derive(Subcommand)]
pub enum SalesCommand {
    /// List every sale of a company, oldest first
    List {
        #[arg(long, value_name = "SLUG")]
        company: String,
    },
    /// Show one sale, why it waits, and what has happened to it
    Show(Target),
    /// Queue sales in review again, under today's settings. No effect on an issued one
    Retry {
        #[arg(long, value_name = "SLUG")]
        company: String,
        /// The sale's id, or one of its payments'
        #[arg(required_unless_present = "all", conflicts_with = "all")]
        id: Option<String>,
        /// Every sale in review
        #[arg(long)]
        all: bool,
    },
    /// Decide what Stripe's data leaves open, and queue the sale again
    Decide {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        choices: Choices,
    },
    /// Have the later sales of this sale's customer carry a withholding. The sale itself stays as it is
    KeepWithholding {
        #[command(flatten)]
        target: Target,
        /// The percentage of the net, such as 23 or 11,5
        #[arg(long, value_name = "PERCENT")]
        rate: String,
        #[arg(long, value_name = "irs|irc", default_value = "irs")]
        tax: IncomeTax,
    },
    /// Issue nothing for a sale. `retry` undoes it
    Exclude {
        #[command(flatten)]
        target: Target,
        #[arg(long)]
        reason: String,
    },
    /// Record documents made by hand as a sale's
    Link {
        #[command(flatten)]
        target: Target,
        /// Such as "FR WEB/12"
        #[arg(required = true)]
        numbers: Vec<String>,
        /// Even if their total is not the sale's
        #[arg(long)]
        accept_difference: bool,
    },
    /// Undo `link`. The sale then waits for `confirm`, another link or `exclude`
    Unlink(Target),
    /// Say that you checked the provider, as the sale's reason asks, and send it again
    Confirm {
        #[command(flatten)]
        target: Target,
        /// Go without the receipt or the e-mail instead
        #[arg(long)]
        skip: bool,
    },
    /// Give a sale the payment that another sale, without a document, has claimed
    TakePayment(Target),
    /// Issue a new document, once the provider shows the original cancelled or fully credited
    Replace {
        #[command(flatten)]
        target: Target,
        #[command(flatten)]
        choices: Choices,
    },
}

#[derive(Args)]
pub struct Target {
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// The sale's id, or one of its payments'
    id: String,
}

#[derive(Args)]
pub struct Choices {
    /// The buyer's NIF or VAT id
    #[arg(long)]
    tax_id: Option<String>,
    /// The buyer's name
    #[arg(long)]
    name: Option<String>,
    /// The buyer's country, in two letters
    #[arg(long)]
    country: Option<String>,
    /// Issue without a tax id
    #[arg(long, conflicts_with = "tax_id")]
    final_consumer: bool,
    /// Keep the buyer's correction, or the withholding rate, for that customer's later sales
    #[arg(long)]
    for_customer: bool,
    /// Issue for the sale's `total`, or for what was `paid`
    #[arg(long, value_name = "total|paid")]
    amount: Option<AmountChoice>,
    /// The buyer withheld this percentage of the net, such as 23 or 11,5
    #[arg(long, value_name = "PERCENT", group = "withholding", conflicts_with = "amount")]
    withholding_rate: Option<String>,
    /// Or this amount, such as 230,00
    #[arg(long, value_name = "AMOUNT", group = "withholding", conflicts_with = "amount")]
    withholding_amount: Option<String>,
    /// The tax that was withheld [default: irs]
    #[arg(long, value_name = "irs|irc", requires = "withholding")]
    withholding_tax: Option<IncomeTax>,
    /// Keep the reverse charge although the VAT id failed its check, and say what shows that it is good
    #[arg(long, value_name = "TEXT")]
    vat_id_evidence: Option<String>,
    /// The provider's tax that a price without tax data includes
    #[arg(long, value_name = "ID", conflicts_with = "exemption")]
    provider_tax: Option<String>,
    /// Or its exemption code
    #[arg(long, value_name = "CODE")]
    exemption: Option<String>,
    /// The stated rate holds although the buyer is a company of another VAT region
    #[arg(long)]
    whoever_buys: bool,
    /// You have proof that the goods left Portugal, although they were shipped to an address in it
    #[arg(long)]
    goods_left_portugal: bool,
    /// Foreign units per euro
    #[arg(long, value_name = "RATE", value_parser = money::parse_number)]
    exchange_rate: Option<rust_decimal::Decimal>,
    /// Why the sale does not count towards the limits of art. 53 and of distance sales
    #[arg(long, value_name = "REASON")]
    outside_thresholds: Option<String>,
    /// JSON that replaces the lines: {"lines": [{"description", "quantity", "gross", "tax": {"provider_tax": ID}}]}
    #[arg(long, value_name = "FILE")]
    lines: Option<PathBuf>,
    /// You checked that nothing else invoices this sale
    #[arg(long)]
    not_invoiced_elsewhere: bool,
}

impl Choices {
    fn withholding(&self, currency: &str) -> Result<Option<Withholding>, Refusal> {
        let rate = self.withholding_rate.as_deref();
        let amount = self.withholding_amount.as_deref();
        withholding::parse(self.withholding_tax.unwrap_or_default(), rate, amount, currency)
    }

    fn decisions(self, currency: &str) -> ActionResult<Decisions> {
        let withholding = self.withholding(currency)?;
        let Self { name, tax_id, country, final_consumer, .. } = self;
        let buyer = BuyerCorrection { name, tax_id, country, final_consumer, usual_withholding: None };
        let lines = match &self.lines {
            Some(file) => Some(read_lines(file)?),
            None => None,
        };
        Ok(Decisions {
            buyer: Some(buyer).filter(|buyer| *buyer != BuyerCorrection::default()),
            amount: self.amount,
            withholding,
            vat_id_evidence: self.vat_id_evidence,
            lines,
            stated_tax: self
                .provider_tax
                .map(|id| StatedTax::ProviderTax(id.trim().to_owned()))
                .or(self.exemption.map(StatedTax::Exemption)),
            whoever_buys: self.whoever_buys,
            goods_left_portugal: self.goods_left_portugal,
            exchange_rate: self.exchange_rate,
            outside_thresholds: self.outside_thresholds,
            not_invoiced_elsewhere: self.not_invoiced_elsewhere,
            ..Decisions::default()
        })
    }
}

fn read_lines(file: &Path) -> ActionResult<Vec<EditedLine>> {
    let lines = read_json(file)?["lines"].take();
    Ok(serde_json::from_value(lines).context("\"lines\" is not right")?)
}

impl Target {
    fn sale_id(&self, app: &App) -> ActionResult<SaleId> {
        let (_, sale) = self.find(app)?;
        Ok(sale.id)
    }

    fn find(&self, app: &App) -> ActionResult<(Arc<Company>, SaleRow)> {
        let company = app.company_by_slug(&self.company)?;
        let sale = app.store.read(|db| sales::find_by_any_id(db, company.id, self.id.trim()))?;
        Ok((company, sale.ok_or_else(|| Refusal::SaleUnknown { id: self.id.trim().to_owned() })?))
    }
}

impl SalesCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = &*context.open()?;
        match self {
            Self::List { company } => list(app, &*app.company_by_slug(&company)?, context.json),
            Self::Show(target) => show(context, app, target.find(app)?.1),
            Self::Retry { company, id: None, .. } => {
                let count = review::retry_all(app, ACTOR, app.company_by_slug(&company)?.id, |_| true)?;
                context.done(format!("Sales queued again: {count}"))
            }
            Self::Retry { company, id: Some(id), .. } => {
                match review::retry(app, ACTOR, Target { company, id }.sale_id(app)?, None)? {
                    Retried::Queued => context.done("Queued."),
                    Retried::AlreadyIssued => context.done("It is issued already, so nothing was done."),
                }
            }
            Self::Decide { target, choices } => {
                let for_customer = choices.for_customer;
                let (_, sale) = target.find(app)?;
                let added = choices.decisions(&sale.currency)?;
                if added == Decisions::default() {
                    return fail("nothing was decided; `faturista sales decide --help` lists the choices");
                }
                let id = sale.id;
                decisions::decide(app, ACTOR, id, None, added, for_customer)?;
                if app.store.read(|db| sales::get(db, id))?.state.release() == Release::Confirmation {
                    return context.done("Saved. The sale still waits for `faturista sales confirm`.");
                }
                context.done("Queued.")
            }
            Self::KeepWithholding { target, rate, tax } => {
                withholding::keep(app, ACTOR, target.sale_id(app)?, None, withholding::parse_usual(tax, &rate)?)?;
                context.done("Saved for that customer's later sales.")
            }
            Self::Exclude { target, reason } => {
                match review::exclude(app, ACTOR, target.sale_id(app)?, None, &reason)? {
                    Progress::Done => context.done("Excluded."),
                    Progress::AwaitsDeletion => {
                        context.done("It will be excluded once the provider has deleted its draft.")
                    }
                }
            }
            Self::Link { target, numbers, accept_difference } => {
                let (company, sale) = target.find(app)?;
                let found = links::read(app, &company, &sale, &numbers.join(","))?;
                match links::link(app, ACTOR, sale.id, None, found, accept_difference)? {
                    Progress::Done => context.done("Linked."),
                    Progress::AwaitsDeletion => {
                        context.done("It will be linked once the provider has deleted its draft.")
                    }
                }
            }
            Self::Unlink(target) => {
                links::unlink(app, ACTOR, target.sale_id(app)?, None)?;
                context.done("Unlinked. The sale waits in review.")
            }
            Self::Confirm { target, skip: true } => {
                review::skip_follow_up(app, ACTOR, target.sale_id(app)?, None)?;
                context.done("The step was dropped.")
            }
            Self::Confirm { target, skip: false } => {
                review::confirm(app, ACTOR, target.sale_id(app)?, None)?;
                context.done("Queued.")
            }
            Self::TakePayment(target) => {
                review::take_payment(app, ACTOR, target.sale_id(app)?, None)?;
                context.done("Queued.")
            }
            Self::Replace { target, choices } => {
                let (company, sale) = target.find(app)?;
                let for_customer = choices.for_customer;
                replace::replace(app, ACTOR, &company, &sale, None, choices.decisions(&sale.currency)?, for_customer)?;
                context.done("Queued.")
            }
        }
    }
}

/// Streams, so the columns have fixed widths. No snapshot is open while it prints: one that waited for a slow reader
/// would keep the server from emptying the database's log.
fn list(app: &App, company: &Company, json: bool) -> ActionResult<()> {
    let mut out = BufWriter::with_capacity(64 * 1024, io::stdout().lock());
    if json {
        write!(out, "[")?;
    } else {
        writeln!(out, "{:10}  {:29}  {:>14}  {:7}  DOCUMENTS OR REASONS", "PAID", "SALE", "TOTAL", "STATE")?;
    }
    let mut separator = "\n";
    let ids = app.store.read(|db| sales::ids_of_company(db, company.id))?;
    for batch in ids.chunks(LIST_BATCH) {
        for sale in app.store.read(|db| SaleReport::of_all(db, sales::get_all(db, batch)?))? {
            if json {
                out.write_all(separator.as_bytes())?;
                separator = ",\n";
                serde_json::to_writer(&mut out, &sale).map_err(io::Error::from)?;
                continue;
            }
            let paid_on = sale.paid_on.map(|day| day.to_string()).unwrap_or_default();
            let total = amount(sale.total, &sale.currency);
            writeln!(out, "{paid_on:10}  {:29}  {total:>14}  {:7}  {}", sale.id, sale.state, outcome(&sale))?;
        }
    }
    if json {
        writeln!(out, "\n]")?;
    }
    Ok(out.flush()?)
}

/// Its documents' numbers and its reasons' codes.
pub(super) fn outcome(sale: &SaleReport) -> String {
    let documents = sale.documents.iter().map(|document| match (&document.number, document.state) {
        (Some(number), crate::fiscal::DocumentState::Final) => number.clone(),
        (number, state) => format!("{} ({state})", number.clone().unwrap_or_else(|| document.kind.to_string())),
    });
    documents.chain(sale.reasons.iter().map(ToString::to_string)).collect::<Vec<_>>().join(", ")
}

fn show(context: &Context, app: &App, row: SaleRow) -> ActionResult<()> {
    let mut reasons: Vec<String> = row.state.reasons().iter().map(|reason| reason.say(Language::En)).collect();
    reasons.extend(row.state.skip_reason().map(|reason| reason.say(Language::En)));
    let (entries, sale) = app.store.read(|db| Ok((timeline::of_sale(db, row.id)?, SaleReport::of(db, row)?)))?;
    let mut text = format!("{}  {}  {}  {}\n", sale.id, amount(sale.total, &sale.currency), sale.state, outcome(&sale));
    for reason in reasons {
        writeln!(text, "{reason}")?;
    }
    for entry in entries {
        let by = entry.actor.as_ref().map(|actor| format!(" ({actor})")).unwrap_or_default();
        let detail = entry
            .detail
            .as_ref()
            .map(|detail| format!(" “{}”", crate::fiscal::text::clean(detail)))
            .unwrap_or_default();
        write!(text, "\n{:.0}  {}{by}{detail}", entry.at, entry.say(Language::En))?;
    }
    context.print(&sale, text)
}
