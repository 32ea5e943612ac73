//! Where requests may go: the providers' own domains, and what the operator has listed.

use url::{Host, Url};

use crate::refusal::Refusal;

/// Endings of names that only mean something inside a network.
const PRIVATE_ENDINGS: &[&str] = &["localhost", "localdomain", "local", "internal", "lan", "home", "arpa"];

/// An address as it was typed, ready for a path to be appended.
pub fn base(typed: &str) -> String {
    let whole = if typed.contains("://") { typed.to_owned() } else { format!("https://{typed}") };
    let Ok(mut url) = Url::parse(&whole) else { return typed.to_owned() };
    url.set_query(None);
    url.set_fragment(None);
    let path = url.path().trim_end_matches('/');
    let path = path.strip_suffix("/api").unwrap_or(path).to_owned();
    url.set_path(&path);
    url.as_str().trim_end_matches('/').to_owned()
}

/// The one of these domains that the address is under.
pub fn domain_of(url: &Url, domains: &[&'static str]) -> Option<&'static str> {
    domains.iter().copied().find(|domain| url.domain().is_some_and(|name| name.ends_with(&format!(".{domain}"))))
}

pub fn allowed(address: &str, domains: &[&'static str], extra_hosts: &[String]) -> Result<Url, Refusal> {
    let url = Url::parse(address).ok().filter(|url| url.has_host() && !has_user(url));
    let url = url.ok_or(Refusal::ProviderUrlInvalid)?;
    if is_listed(&url, extra_hosts) || is_plain_https(&url) && domain_of(&url, domains).is_some() {
        return Ok(url);
    }
    let origin = url.origin().ascii_serialization();
    Err(Refusal::ProviderHostRefused { value: origin, domains: domains.join(", ") })
}

/// For a download from a file host that the provider chooses.
pub fn public(address: &str, extra_hosts: &[String]) -> Option<Url> {
    let url = Url::parse(address).ok().filter(|url| !has_user(url))?;
    let ending = url.domain().and_then(|name| name.trim_end_matches('.').rsplit_once('.'));
    let is_public = ending.is_some_and(|(_, ending)| !PRIVATE_ENDINGS.contains(&ending));
    (is_listed(&url, extra_hosts) || is_plain_https(&url) && is_public).then_some(url)
}

fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

fn is_plain_https(url: &Url) -> bool {
    url.scheme() == "https" && url.port().is_none()
}

fn is_listed(url: &Url, extra_hosts: &[String]) -> bool {
    let (Some(host), Some(port)) = (url.host(), url.port_or_known_default()) else { return false };
    let loopback = match host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    let listed = extra_hosts.iter().any(|extra| extra.trim().eq_ignore_ascii_case(&format!("{host}:{port}")));
    listed && (url.scheme() == "https" || url.scheme() == "http" && loopback)
}
