//! Where requests may go: the providers' own domains, and what the operator has listed.

use serde::{Deserialize, Deserializer};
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

/// `base`, for a field of a provider's settings.
pub fn deserialize_base<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let typed = String::deserialize(deserializer)?;
    Ok(base(&typed))
}

/// The one of these domains that the address is under.
pub fn domain_of(url: &Url, domains: &[&'static str]) -> Option<&'static str> {
    let name = url.domain()?;
    domains.iter().copied().find(|domain| name.ends_with(&format!(".{domain}")))
}

pub fn allowed(address: &str, domains: &[&'static str], extra_hosts: &[String]) -> Result<Url, Refusal> {
    let url = Url::parse(address).map_err(|_| Refusal::ProviderUrlInvalid)?;
    if !url.has_host() || has_user(&url) {
        return Err(Refusal::ProviderUrlInvalid);
    }
    let is_the_providers = is_plain_https(&url) && domain_of(&url, domains).is_some();
    if is_the_providers || is_listed(&url, extra_hosts) {
        return Ok(url);
    }
    let origin = url.origin().ascii_serialization();
    Err(Refusal::ProviderHostRefused { value: origin, domains: domains.join(", ") })
}

/// For a download from a file host that the provider chooses.
pub fn public(address: &str, extra_hosts: &[String]) -> Option<Url> {
    let url = Url::parse(address).ok()?;
    if has_user(&url) {
        return None;
    }
    let is_public = is_plain_https(&url) && has_public_name(&url);
    (is_public || is_listed(&url, extra_hosts)).then_some(url)
}

fn has_public_name(url: &Url) -> bool {
    let Some(name) = url.domain() else { return false };
    let Some((_, ending)) = name.trim_end_matches('.').rsplit_once('.') else { return false };
    !PRIVATE_ENDINGS.contains(&ending)
}

fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}

pub fn is_plain_https(url: &Url) -> bool {
    url.scheme() == "https" && url.port().is_none()
}

/// Even a listed host needs HTTPS, unless it is this machine.
pub fn is_listed(url: &Url, extra_hosts: &[String]) -> bool {
    let Some(host) = url.host() else { return false };
    let Some(port) = url.port_or_known_default() else { return false };
    let host_and_port = format!("{host}:{port}");
    if !extra_hosts.iter().any(|extra| extra.trim().eq_ignore_ascii_case(&host_and_port)) {
        return false;
    }
    match url.scheme() {
        "https" => true,
        "http" => is_loopback(&host),
        _ => false,
    }
}

fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}
