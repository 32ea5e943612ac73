//! The server's own settings: where the outside services are, and how long to wait for things.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use url::{Host, Url};

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Server settings")]
pub struct Config {
    /// Serve HTTPS for this domain, such as faturas.example.com, getting and renewing its certificate
    #[arg(long, global = true, env = "FATURISTA_DOMAIN", value_name = "DOMAIN", value_parser = domain)]
    pub domain: Option<String>,

    /// The address at which people and Stripe reach this server through a proxy [default: https:// and the domain]
    #[arg(long, global = true, env = "FATURISTA_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub public_url: Option<Url>,

    /// Comma-separated IP addresses of the proxies whose X-Forwarded-For is believed
    #[arg(long, global = true, env = "FATURISTA_TRUSTED_PROXIES", value_name = "ADDRESSES", value_delimiter = ',')]
    #[arg(value_parser = |text: &str| text.trim().parse::<IpAddr>().map(|address| address.to_canonical()))]
    pub trusted_proxies: Vec<IpAddr>,

    /// Address to listen on for plain HTTP
    #[arg(long, global = true, env = "FATURISTA_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    pub listen: String,

    /// How many daily backups to keep; 0 makes none
    #[arg(long, global = true, env = "FATURISTA_BACKUPS_KEPT", value_name = "COUNT", default_value = "7")]
    pub backups_kept: u16,

    /// How many days to keep the record of an event that has been dealt with; Stripe can resend one for 30
    #[arg(long, global = true, env = "FATURISTA_EVENT_DAYS", value_name = "DAYS", default_value = "90")]
    #[arg(value_parser = clap::value_parser!(u16).range(31..))]
    pub event_days: u16,

    /// Stripe's API
    #[arg(
        long,
        global = true,
        env = "FATURISTA_STRIPE_URL",
        value_name = "URL",
        default_value = "https://api.stripe.com"
    )]
    pub stripe_url: Url,

    /// Stripe Connect's OAuth pages
    #[arg(long, global = true, env = "FATURISTA_STRIPE_CONNECT_URL", value_name = "URL")]
    #[arg(default_value = "https://connect.stripe.com")]
    pub stripe_connect_url: Url,

    /// The ECB's file of reference rates
    #[arg(long, global = true, env = "FATURISTA_ECB_URL", value_name = "URL")]
    #[arg(default_value = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist-90d.xml")]
    pub ecb_url: Url,

    /// VIES, the EU's register of VAT ids
    #[arg(long, global = true, env = "FATURISTA_VIES_URL", value_name = "URL")]
    #[arg(default_value = "https://ec.europa.eu/taxation_customs/vies/rest-api")]
    pub vies_url: Url,

    /// Comma-separated host:port pairs allowed as provider URLs; plain HTTP only on loopback
    #[arg(long, global = true, env = "FATURISTA_EXTRA_PROVIDER_HOSTS", value_name = "HOSTS", value_delimiter = ',')]
    #[arg(value_parser = host)]
    pub extra_provider_hosts: Vec<String>,

    /// The root certificate, in PEM format, of a mail server that no public authority vouches for
    #[arg(long, global = true, env = "FATURISTA_SMTP_ROOT", value_name = "FILE")]
    pub smtp_root: Option<PathBuf>,

    /// How long a payment with no invoice and no Checkout Session waits before it counts as standalone
    #[arg(long, global = true, env = "FATURISTA_SETTLE_WAIT", value_name = "TIME", default_value = "2m", value_parser = wait)]
    pub settle_wait: Duration,

    /// First retry or re-check delay; doubles with jitter up to 180 times this
    #[arg(long, global = true, env = "FATURISTA_RETRY_WAIT", value_name = "TIME", default_value = "5s", value_parser = wait)]
    pub retry_wait: Duration,

    /// Wait before searching the provider after a lost reply or a start; longer than its search lags
    #[arg(long, global = true, env = "FATURISTA_RECOVERY_WAIT", value_name = "TIME", default_value = "60s", value_parser = wait)]
    pub recovery_wait: Duration,

    /// Limit on one outbound request
    #[arg(long, global = true, env = "FATURISTA_HTTP_TIMEOUT", value_name = "TIME", default_value = "60s", value_parser = wait)]
    pub http_timeout: Duration,
}

impl Config {
    /// Fills in what follows from the other settings.
    pub(super) fn with_implied(self) -> Self {
        let of_domain = self.domain.as_deref().and_then(|domain| origin(domain).ok());
        Self { public_url: self.public_url.or(of_domain), ..self }
    }

    /// The absolute address of a path of ours.
    pub fn link(&self, path: &str) -> String {
        match &self.public_url {
            Some(url) => format!("{}{path}", url.origin().ascii_serialization()),
            None => format!("http://{}{path}", self.listen.trim()),
        }
    }

    pub fn is_https(&self) -> bool {
        self.public_url.as_ref().is_some_and(|url| url.scheme() == "https")
    }
}

/// The documented defaults, whatever the environment says.
impl Default for Config {
    fn default() -> Self {
        use clap::{Args, FromArgMatches};
        let command = Self::augment_args(clap::Command::new("defaults")).mut_args(|arg| arg.env(None));
        Self::from_arg_matches(&command.get_matches_from([""])).expect("every setting has a default")
    }
}

/// A scheme, a host and perhaps a port. A bare host means HTTPS.
fn origin(text: &str) -> Result<Url, String> {
    let text = text.trim();
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("https://{text}")) };
    let is_origin = |url: &Url| url.as_str() == format!("{}/", url.origin().ascii_serialization());
    let url = url.ok().filter(|url| is_origin(url) && matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| "write an address without a path, such as https://faturas.example.com".to_owned())
}

fn domain(text: &str) -> Result<String, String> {
    let is_name =
        |name: &str| name.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '-' | '.'));
    match origin(text).ok().filter(|url| url.port().is_none()).as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) if is_name(name) => Ok(name.trim_end_matches('.').to_owned()),
        _ => Err("write one domain name, such as faturas.example.com".to_owned()),
    }
}

fn host(text: &str) -> Result<String, String> {
    let text = text.trim().to_lowercase();
    let is_pair =
        text.rsplit_once(':').is_some_and(|(host, port)| Host::parse(host).is_ok() && port.parse::<u16>().is_ok());
    if is_pair || text.is_empty() {
        Ok(text)
    } else {
        Err("write host:port, such as faturas.example.com:443".to_owned())
    }
}

fn wait(text: &str) -> Result<Duration, String> {
    const MAX_DURATION: Duration = Duration::from_secs(24 * 3600);
    let wait = humantime::parse_duration(&text.trim().replace(',', ".").to_lowercase()).ok();
    let wait = wait.filter(|wait| (Duration::from_millis(1)..=MAX_DURATION).contains(wait));
    wait.ok_or_else(|| "write a time from 1ms to 24h, such as 200ms, 5s or 2m".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_domain_is_taken_as_people_type_it_and_gives_the_public_address() {
        for typed in ["faturas.example.com", " Faturas.Example.com. ", "https://faturas.example.com/"] {
            let config = Config { domain: domain(typed).ok(), ..Config::default() }.with_implied();
            assert_eq!(config.link("/healthz"), "https://faturas.example.com/healthz", "{typed}");
        }
        for typed in
            ["", "192.0.2.1", "a.example.com,b.example.com", "*.example.com", "example.com:8443", "example.com/a"]
        {
            assert!(domain(typed).is_err(), "{typed}");
        }
        assert!(origin("https://example.com/faturista").is_err() && origin("ftp://example.com").is_err());
    }
}
