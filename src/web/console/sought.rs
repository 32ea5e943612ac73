//! What a person typed into a search box, on its way through an address.
//!
//! A search is posted, and answered with a redirect to a page whose address holds the text sealed under the browser's
//! session. So Back and Reload work, and neither a log nor the browser's history holds a name, a NIF or an e-mail address.

use std::cmp::Reverse;
use std::sync::Arc;

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::{Reply, RequestContext};
use crate::app::{ActionResult, Company};
use crate::fiscal::text;
use crate::store::billing::search_keys;
use crate::store::views::listing;
use crate::store::{Db, SaleId};
use crate::vault::{Hash, Vault};

const MAX_CHARS: usize = 300;
const BINDING: &str = "search";

pub struct Sought {
    pub text: String,
}

impl Sought {
    /// An address pasted from Stripe's dashboard ends in the id.
    pub fn id(&self) -> &str {
        let path = self.text.split(['?', '#']).next().unwrap_or_default();
        path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    /// Also out of `Name <address>`, as mail programs copy it.
    fn email(&self) -> Option<&str> {
        let words = self.text.split(|letter: char| letter.is_whitespace() || "<>\"(),;:[]".contains(letter));
        let address = words.rev().find(|word| word.contains('@'))?;
        Some(address.trim_matches(['\'', '.']))
    }

    /// The latest sales to a buyer with this tax id or e-mail address, or else with this name.
    pub fn sales_of_buyer(&self, db: &Db, companies: &[&Arc<Company>], limit: usize) -> Result<Vec<SaleId>> {
        let mut places = Vec::new();
        for company in companies {
            let hash = match self.email() {
                Some(email) => Some(company.email_hash(email)),
                None => company.tax_id_hash(&self.text),
            };
            if let Some(hash) = hash {
                places.extend(listing::by_buyer(db, hash, limit)?);
            }
        }
        // In `Name <address>` the address decides. The name is for a buyer who paid under another one.
        if places.is_empty() {
            return self.sales_by_name(db, companies, limit);
        }
        places.sort_unstable_by_key(|&place| Reverse(place));
        Ok(places.into_iter().take(limit).map(|(_, id)| id).collect())
    }

    /// Once there are enough, the other companies are searched only for later ones.
    fn sales_by_name(&self, db: &Db, companies: &[&Arc<Company>], limit: usize) -> Result<Vec<SaleId>> {
        let mut ids: Vec<SaleId> = Vec::new();
        for company in companies {
            let floor = ids.get(limit - 1).copied().unwrap_or(SaleId(0));
            ids.extend(search_keys::with_all(db, &self.name_hashes(company), floor, limit)?);
            ids.sort_unstable_by_key(|&id| Reverse(id));
            ids.truncate(limit);
        }
        Ok(ids)
    }

    /// The hashes of the words that come before any address.
    fn name_hashes(&self, company: &Company) -> Vec<Hash> {
        let Some(email) = self.email() else { return company.name_hashes(&self.text) };
        company.name_hashes(self.text.split(email).next().unwrap_or_default())
    }
}

impl RequestContext {
    /// Answers a form with the field `q` by a redirect to `page`, with these of its other fields as the query.
    pub fn redirect_to_results(&self, page: &str, filters: &[&str]) -> ActionResult<Reply> {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(filters.iter().filter_map(|name| Some((name, self.form.given(name)?))));
        let typed: String = text::one_line(self.form.text("q")).chars().take(MAX_CHARS).collect();
        if !typed.is_empty() {
            let sealed = self.search_vault().seal(BINDING, typed.as_bytes());
            query.append_pair("s", &BASE64_URL_SAFE_NO_PAD.encode(sealed));
        }
        Ok(Reply::redirect(format!("{page}?{}", query.finish()).trim_end_matches('?')))
    }

    /// `None` without a search, and for one that was made in another session.
    pub fn sought(&self) -> Option<Sought> {
        let sealed = BASE64_URL_SAFE_NO_PAD.decode(self.query.given("s")?).ok()?;
        let text = String::from_utf8(self.search_vault().open(BINDING, &sealed).ok()?).ok()?;
        Some(Sought { text })
    }

    /// What to show in the search box.
    pub fn sought_text(&self) -> String {
        self.sought().map(|sought| sought.text).unwrap_or_default()
    }

    pub fn search_has_expired(&self) -> bool {
        self.query.given("s").is_some() && self.sought().is_none()
    }

    fn search_vault(&self) -> Vault {
        Vault::with_key(Sha256::digest(format!("search {}", self.token)).into())
    }
}
