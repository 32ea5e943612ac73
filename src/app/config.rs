//! The server's own settings: where the outside services are, and how long to wait for things.

use std::time::Duration;

use url::Url;

#[derive(Clone, Debug, clap::Args)]
#[command(next_help_heading = "Server settings")]
pub struct Config {
    /// The address at which people and Stripe reach this server, such as https://faturas.example.com
    #[arg(long, global = true, env = "FATURISTA_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<Url>,

    /// Address to listen on
    #[arg(long, global = true, env = "FATURISTA_LISTEN", value_name = "ADDRESS", default_value = "127.0.0.1:8080")]
    pub listen: String,

    /// Stripe's API
    #[arg(
        long,
        global = true,
        env = "FATURISTA_STRIPE_URL",
        value_name = "URL",
        default_value = "https://api.stripe.com"
    )]
    pub stripe_url: Url,

    /// The ECB's file of reference rates
    #[arg(long, global = true, env = "FATURISTA_ECB_URL", value_name = "URL")]
    #[arg(default_value = "https://www.ecb.europa.eu/stats/eurofxref/eurofxref-hist-90d.xml")]
    pub ecb_url: Url,

    /// Comma-separated host:port pairs allowed as provider URLs; plain HTTP only on loopback
    #[arg(long, global = true, env = "FATURISTA_EXTRA_PROVIDER_HOSTS", value_name = "HOSTS", value_delimiter = ',')]
    #[arg(value_parser = host)]
    pub extra_provider_hosts: Vec<String>,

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

fn host(text: &str) -> Result<String, String> {
    Ok(text.trim().to_lowercase())
}

fn wait(text: &str) -> Result<Duration, String> {
    const LONGEST: Duration = Duration::from_secs(24 * 3600);
    let wait = humantime::parse_duration(&text.trim().replace(',', ".").to_lowercase()).ok();
    let wait = wait.filter(|wait| (Duration::from_millis(1)..=LONGEST).contains(wait));
    wait.ok_or_else(|| "write a time from 1ms to 24h, such as 200ms, 5s or 2m".to_owned())
}
