//! The console: server-rendered pages, which load nothing from elsewhere and work without `static/console.js`.
//!
//! A page is a file here with a `routes()` listed in [`routes`], a handler for each route, and a template that holds
//! `context: &RequestContext`. A handler is a `fn(&RequestContext) -> ActionResult<Reply>`. It runs off the HTTP
//! workers, so it may block.
//!
//! - `gate` checks the session, the CSRF token and the role, and turns `{slug}` into `context.company()` or a 404.
//!   Anything else that a request names must be looked up within that company, or checked with `User::sees`.
//! - `context.page(title, &template)` wraps a template in the layout. `t`, `money`, `day` and the rest are in
//!   `format`; `context.field(..)` draws a form's field, with its hint, its error and what was typed.
//! - A POST ends in `Reply::done(path, "key")`, which shows the message `done-key`. When it is refused or an outside
//!   service fails, its route's `or_show` page is drawn again under an error summary; `Refusal::in_field` names the
//!   field at fault.
//! - `upload` says how a form sends files.

mod account;
mod close;
pub mod companies;
mod context;
mod events;
mod field;
mod form;
mod format;
mod gate;
mod layout;
mod mail;
mod outside;
mod people;
mod queue;
mod reply;
mod returns;
mod route;
mod sales;
mod sign_in;
mod subscriptions;
mod tokens;
mod upload;

pub use context::{Fields, RequestContext};
pub use field::Field;
pub(super) use gate::configure;
pub use reply::Reply;
pub use route::{Access, Route, Section};
pub use sign_in::welcome_path;

pub fn routes() -> Vec<Route> {
    [
        sign_in::routes(),
        account::routes(),
        people::routes(),
        queue::routes(),
        sales::routes(),
        events::routes(),
        companies::routes(),
        subscriptions::routes(),
        tokens::routes(),
        mail::routes(),
        close::routes(),
        returns::routes(),
    ]
    .concat()
}
