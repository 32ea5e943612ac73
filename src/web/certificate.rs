//! Gets and renews the domain's certificate by ACME, answering the challenge on the HTTPS port itself.

use std::io;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use futures_util::StreamExt;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore, ServerConfig};
use rustls_acme::caches::DirCache;
use rustls_acme::{AcmeConfig, AcmeState, EventOk};
use url::Url;

use crate::app::App;
use crate::queue;
use crate::store::review::findings::{self, FindingKind};
use crate::words;

/// One failure is common and harmless, since renewal starts weeks ahead.
const FAILURES_BEFORE_ALERT: u32 = 3;

/// Settings for TLS whose certificate is kept valid for as long as the process lives.
/// `root` is the certificate to trust a private authority's `directory` by.
pub fn manage(app: &Arc<App>, domain: &str, directory: &Url, root: Option<&Path>) -> Result<ServerConfig> {
    let location = app.store.location();
    let folder = location.data_dir.join("certificates");
    location.create_private(&folder)?;
    let acme = match root {
        Some(root) => AcmeConfig::new_with_client_config([domain], client_config_trusting(root)?),
        None => AcmeConfig::new([domain]),
    };
    let acme = acme.directory(directory).cache(DirCache::new(folder)).state();
    let tls = Arc::unwrap_or_clone(acme.challenge_rustls_config());
    let app = app.clone();
    let domain = domain.to_owned();
    let renewal = move || actix_web::rt::System::new().block_on(renew(&app, &domain, acme));
    std::thread::Builder::new().name("certificate".into()).spawn(renewal)?;
    Ok(tls)
}

fn client_config_trusting(root: &Path) -> Result<Arc<ClientConfig>> {
    let certificates = CertificateDer::pem_file_iter(root).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.with_context(|| format!("cannot read {}", root.display()))?);
    ensure!(!roots.is_empty(), "{} holds no certificate in PEM format", root.display());
    let config = ClientConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
    Ok(Arc::new(config.with_safe_default_protocol_versions()?.with_root_certificates(roots).with_no_client_auth()))
}

async fn renew(app: &App, domain: &str, mut acme: AcmeState<io::Error>) {
    let mut failures = 0;
    while let Some(event) = acme.next().await {
        match event {
            Ok(EventOk::DeployedCachedCert | EventOk::DeployedNewCert) => {
                tracing::info!(domain, "serving HTTPS");
                failures = 0;
                report(app, domain, false);
            }
            Ok(_) => {}
            Err(error) => {
                tracing::error!(domain, %error, "no certificate was obtained");
                failures += 1;
                if failures >= FAILURES_BEFORE_ALERT {
                    report(app, domain, true);
                }
                // The library would try again within seconds, and the authority allows few failures an hour.
                tokio::time::sleep(queue::backoff(app.config.retry_wait * 6, failures, 0)).await;
            }
        }
    }
}

fn report(app: &App, domain: &str, is_failing: bool) {
    let kind = FindingKind::CertificateFailed;
    let args = words::args([("domain", &domain)]);
    if let Err(error) = app.store.write(|db| findings::set_for_server(db, is_failing, kind, args)) {
        tracing::error!(%error, "the certificate's state could not be recorded");
    }
}
