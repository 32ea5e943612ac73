//! `user`: the way in when nobody can sign in.

use clap::Subcommand;
use serde_json::json;

use super::output::table;
use super::{ACTOR, Context};
use crate::actions::people;
use crate::app::ActionResult;
use crate::store::access::users::{self, Role, User};
use crate::web::console::welcome_path;

#[derive(Subcommand)]
pub enum UserCommand {
    /// Add a person, and print the one-use link at which they choose a password
    Add {
        email: String,
        #[arg(long, default_value = "")]
        name: String,
        /// administrator, accountant or reader
        #[arg(long, default_value = "accountant", value_parser = role)]
        role: Role,
        /// Limit them to this company; may be repeated
        #[arg(long = "company", value_name = "SLUG")]
        companies: Vec<String>,
    },
    /// End a person's password, second factor and sessions, and print a new one-use link
    ResetPassword { email: String },
    /// List the people who can sign in
    List,
}

fn role(text: &str) -> Result<Role, &'static str> {
    match text.trim().to_lowercase().as_str() {
        "admin" => Ok(Role::Administrator),
        "read-only" => Ok(Role::Reader),
        name => name.parse().map_err(|_| "choose administrator, accountant or reader"),
    }
}

impl UserCommand {
    pub(super) fn run(self, context: &Context) -> ActionResult<()> {
        let app = if matches!(self, Self::Add { .. }) { context.open_or_create() } else { context.open() }?;
        let token = match self {
            Self::Add { email, name, role, companies } => {
                let ids =
                    companies.iter().map(|slug| Ok(app.company_by_slug(slug)?.id)).collect::<ActionResult<Vec<_>>>()?;
                people::add(
                    &app,
                    ACTOR,
                    User { companies: Some(ids).filter(|ids| !ids.is_empty()), ..User::new(&email, &name, role) },
                )?
            }
            Self::ResetPassword { email } => people::reset(&app, ACTOR, &email)?,
            Self::List => {
                let all = app.store.read(users::all)?;
                let listed = all
                    .iter()
                    .map(|user| json!({ "email": user.email, "name": user.name, "role": user.role, "disabled": user.disabled }));
                let rows = all.iter().map(|user| {
                    [
                        user.email.clone(),
                        user.name.clone(),
                        if user.disabled { "disabled".to_owned() } else { user.role.to_string() },
                    ]
                });
                return context.print(&listed.collect::<Vec<_>>(), table(["E-MAIL", "NAME", "ROLE"], rows));
            }
        };
        let link = app.config.link(&welcome_path(&token));
        context.print(&json!({ "link": link }), format!("Send them this link. It works once, within 3 days:\n{link}"))
    }
}
