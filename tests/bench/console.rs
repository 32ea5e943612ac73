//! An administrator at the console, and a walk that finds addresses for its routes.

use std::collections::{BTreeMap, HashSet, VecDeque};

use anyhow::{Context, Result};
use faturista::actions::people;
use faturista::net::Response;
use faturista::store::access::users::{self, Role, User};
use faturista::vault::random_token;
use faturista::web::console::{self, Access};

use crate::firm::{ACTOR, Firm};
use crate::process::Server;

/// For each route, set of query parameters and topic of the queue.
const ADDRESSES_KEPT: usize = 3;
const READS_STRIPE: [&str; 2] = ["/companies/{slug}/sales/{id}/lines", "/companies/{slug}/sales/{id}/replace"];

pub struct Console<'a> {
    server: &'a Server,
    pub cookie: String,
}

/// The GET routes that answer with a page to someone signed in.
pub fn page_routes() -> Vec<&'static str> {
    let routes = console::routes().into_iter().filter(|route| !route.is_post && route.access != Access::Public);
    routes.map(|route| route.path).collect()
}

fn matches(route: &str, path: &str) -> bool {
    let (route, path) = (route.split('/'), path.split('/'));
    route.clone().count() == path.clone().count()
        && route.zip(path).all(|(is, given)| is.starts_with('{') || is == given)
}

fn is_below(path: &str, page: &str) -> bool {
    path.rsplit_once('/').is_some_and(|(above, _)| above == page)
}

pub fn values_after<'a>(html: &'a str, start: &'a str) -> impl Iterator<Item = String> + 'a {
    html.split(start)
        .skip(1)
        .filter_map(|rest| rest.split('"').next())
        .map(|value| value.replace("&#38;", "&").replace("&amp;", "&"))
}

impl<'a> Console<'a> {
    pub fn sign_in(firm: &Firm, server: &'a Server) -> Result<Self> {
        let token = random_token();
        people::add(&firm.app, ACTOR, User::new(ACTOR, "Ana Exemplo", Role::Administrator))
            .expect("the address is free");
        firm.app.store.write(|db| {
            let user = users::by_email(db, ACTOR)?.context("she was just added")?;
            users::start_session(db, user.id, &token, "127.0.0.1")
        })?;
        Ok(Self { server, cookie: format!("faturista={token}") })
    }

    pub fn get(&self, address: &str) -> Result<Response> {
        self.server.send("GET", address, &[("Cookie", &self.cookie)], "")
    }

    pub fn csrf_token(&self) -> Result<String> {
        let page = String::from_utf8(self.get("/account")?.body)?;
        values_after(&page, r#"name="csrf" value=""#).next().context("the page has a form")
    }

    pub fn post(&self, path: &str, fields: &[(&str, &str)]) -> Result<Response> {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        let headers = [("Cookie", &*self.cookie), ("Content-Type", "application/x-www-form-urlencoded")];
        self.server.send("POST", path, &headers, &body)
    }

    /// Submits a search, and follows it to its results.
    pub fn search(&self, path: &str, csrf: &str, text: &str) -> Result<()> {
        let mut response = self.post(path, &[("csrf", csrf), ("q", text)])?;
        while let Some(address) = response.header("location") {
            response = self.get(address)?;
        }
        Ok(())
    }

    /// Follows links from `seeds`, which all count, and gives the addresses found for each of `routes`.
    /// Those that start with one of `shunned` are left out.
    pub fn walk(
        &self,
        routes: &[&'static str],
        seeds: &[String],
        shunned: &[&str],
    ) -> Result<BTreeMap<&'static str, Vec<String>>> {
        let mut found: BTreeMap<_, Vec<String>> = routes.iter().map(|route| (*route, Vec::new())).collect();
        let (mut waiting, mut seen, mut shapes) = (VecDeque::from(seeds.to_vec()), HashSet::new(), BTreeMap::new());
        while let Some(address) = waiting.pop_front() {
            let (path, query) = address.split_once('?').unwrap_or((&address, ""));
            let Some(route) = page_routes().into_iter().find(|route| matches(route, path)) else { continue };
            let name = |pair: &str| {
                if pair.starts_with("topic=") { pair } else { pair.split('=').next().unwrap_or(pair) }.to_owned()
            };
            let names: Vec<_> = query.split('&').map(name).collect();
            let count: &mut usize = shapes.entry((route, names)).or_default();
            let is_wanted = routes.contains(&route) && (*count < ADDRESSES_KEPT || seeds.contains(&address));
            let is_shunned = shunned.iter().any(|start| address.starts_with(start));
            // Stripe knows only the sales among the seeds, and these pages cannot be drawn without it.
            let is_unknown_to_stripe = READS_STRIPE.contains(&route) && !seeds.iter().any(|seed| is_below(path, seed));
            if is_wanted && !is_shunned && !is_unknown_to_stripe && seen.insert(address.clone()) {
                *count += 1;
                let page = self.get(&address)?;
                let page = String::from_utf8_lossy(&page.body);
                waiting
                    .extend(values_after(&page, r#"href=""#).filter_map(|link| link.split('#').next().map(Into::into)));
                found.entry(route).or_default().push(address);
            }
        }
        Ok(found)
    }
}
