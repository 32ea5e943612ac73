//! Invoices that are sent to the buyer, and paid later or never.

use serde_json::json;

use super::{Sale, Shop};
use crate::sandbox::stripe::account::{Account, as_str};
use crate::sandbox::stripe::spec::SaleSpec;

const SECONDS_IN_A_DAY: i64 = 24 * 3600;

impl Shop {
    /// An open `send_invoice` invoice. `pay` and `pay_part` pay it.
    pub fn send_invoice(&self, spec: &SaleSpec, days_until_due: i64) -> Sale {
        self.sell(spec, |account| {
            let id = account.open_invoice(spec, None);
            let due_date = account.now + days_until_due * SECONDS_IN_A_DAY;
            account.update(&id, json!({"collection_method": "send_invoice", "due_date": due_date}));
            account.record("invoice.finalized", &id);
            id
        })
    }

    pub fn void(&self, invoice: &Sale) -> Sale {
        self.advance(invoice, |account| {
            if let Some(unused) = account.open_payment(&invoice.id) {
                account.update(as_str(&unused["id"]), json!({"status": "canceled"}));
                account.update(as_str(&unused["payment"]["payment_intent"]), json!({"status": "canceled"}));
            }
            set_status(account, &invoice.id, "void", "voided");
        })
    }

    /// It can still be paid or voided.
    pub fn write_off(&self, invoice: &Sale) -> Sale {
        self.advance(invoice, |account| set_status(account, &invoice.id, "uncollectible", "marked_uncollectible"))
    }

    /// A webhook endpoint that sends only these types. Returns its id.
    pub fn add_endpoint(&self, url: &str, events: &[&str]) -> String {
        let fields = json!({"url": url, "enabled_events": events, "status": "enabled"});
        self.with(|account| account.create("we", "webhook_endpoint", fields))
    }
}

fn set_status(account: &mut Account, id: &str, status: &str, transition: &str) {
    let mut transitions = account.get(id)["status_transitions"].take();
    transitions[format!("{transition}_at")] = json!(account.now);
    account.update(id, json!({"status": status, "status_transitions": transitions}));
    account.record(&format!("invoice.{transition}"), id);
}
