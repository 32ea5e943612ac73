//! What a person typed into a search box, on its way through an address.
//!
//! A search is posted, and answered with a redirect to a page whose address holds the text sealed under the browser's
//! session. So Back and Reload work, and neither a log nor the browser's history holds a name, a NIF or an e-mail address.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};

use super::{Reply, RequestContext};
use crate::app::{ActionResult, Company};
use crate::fiscal::text;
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
    pub fn email(&self) -> Option<&str> {
        let words = self.text.split(|letter: char| letter.is_whitespace() || "<>\"(),;:[]".contains(letter));
        let address = words.rev().find(|word| word.contains('@'))?;
        Some(address.trim_matches(['\'', '.']))
    }

    /// The hashes of the words that come before any address.
    pub fn name_hashes(&self, company: &Company) -> Vec<Hash> {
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
