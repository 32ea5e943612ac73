//! `token`: the keys with which a company's own site calls the API.

use clap::{Args, Subcommand};
use serde_json::json;

use super::output::table;
use super::{ACTOR, Context};
use crate::actions;
use crate::app::ActionResult;
use crate::store::access::tokens::{self, Token};

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Make a token and print it. It cannot be shown again
    Create {
        #[command(flatten)]
        target: Target,
        /// Let it pause, resume, cancel and change subscriptions, as well as read
        #[arg(long)]
        write: bool,
    },
    /// List a company's tokens
    List {
        #[arg(long, value_name = "SLUG")]
        company: String,
    },
    /// End a token's access at once
    Revoke(Target),
}

#[derive(Args)]
pub struct Target {
    #[arg(long, value_name = "SLUG")]
    company: String,
    /// What the token is for, such as "site"
    name: String,
}

impl TokenCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = &*context.open()?;
        match self {
            Self::Create { target, write } => {
                let company = app.company_by_slug(&target.company)?;
                let token = actions::tokens::create(app, ACTOR, company.id, &target.name, write)?;
                context.print(&json!({ "token": token.expose() }), token.expose())
            }
            Self::List { company } => {
                let company = app.company_by_slug(&company)?;
                let tokens = app.store.read(|db| tokens::of_company(db, company.id))?;
                let day = |time| company.policy().day_of(time).to_string();
                let line = |token: &Token| {
                    let access = if token.writes { "read and write" } else { "read" };
                    let used = token.used_at.map_or_else(|| "never".to_owned(), day);
                    [token.name.clone(), access.to_owned(), day(token.created_at), used]
                };
                context.print(&tokens, table(["NAME", "ACCESS", "CREATED", "LAST USED"], tokens.iter().map(line)))
            }
            Self::Revoke(target) => {
                actions::tokens::revoke(app, ACTOR, app.company_by_slug(&target.company)?.id, &target.name)?;
                context.done("Revoked.")
            }
        }
    }
}
