//! Every column that is sealed with the master key.

/// A sealed value opens only under its label and its row's id, so it cannot be moved to another row.
#[derive(Clone, Copy)]
pub struct Sealed {
    /// Part of the stored format. It stays the same when the table or the column is renamed.
    pub label: &'static str,
    pub table: &'static str,
    pub column: &'static str,
}

impl Sealed {
    pub const fn new(label: &'static str, table: &'static str, column: &'static str) -> Self {
        Self { label, table, column }
    }

    /// What the value in this row is bound to.
    pub fn binding(self, id: i64) -> String {
        format!("{} {id}", self.label)
    }
}

pub const SERVER_SETTING: Sealed = Sealed::new("server_settings.value_sealed", "server_settings", "value_sealed");
pub const COMPANY_SECRETS: Sealed = Sealed::new("companies.secrets_sealed", "companies", "secrets_sealed");
pub const COMPANY_HASH_KEY: Sealed = Sealed::new("companies.hash_key_sealed", "companies", "hash_key_sealed");
pub const ADAPTER_CACHE: Sealed = Sealed::new("provider_memory.value_sealed", "adapter_cache", "value_sealed");
pub const PROBLEM_DETAIL: Sealed = Sealed::new("problems.detail_sealed", "problems", "detail_sealed");
pub const SELFTEST_REPORT: Sealed = Sealed::new("self-test report", "selftests", "report_sealed");
pub const OVERRIDE_NOTE: Sealed = Sealed::new("self-test override", "selftests", "override_note_sealed");
pub const SALE_DECISIONS: Sealed = Sealed::new("sale decisions", "sales", "decisions_sealed");
pub const SALE_SUMMARY: Sealed = Sealed::new("sale summary", "sale_summaries", "summary_sealed");
pub const SALE_REQUEST: Sealed = Sealed::new("sale request", "sales", "request_sealed");
pub const CUSTOMER_CORRECTION: Sealed =
    Sealed::new("buyer_corrections.correction_sealed", "buyer_corrections", "correction_sealed");
pub const VAT_CHECK_NUMBER: Sealed = Sealed::new("VAT id to check", "vat_checks", "number_sealed");
pub const REFUND_APPROVAL: Sealed = Sealed::new("refund approval", "refunds", "approval_sealed");
pub const DOCUMENT_PLAN: Sealed = Sealed::new("documents.plan_sealed", "documents", "plan_sealed");
pub const DOCUMENT_CORRECTION: Sealed = Sealed::new("document correction", "documents", "correction_sealed");
pub const LISTED_TAX_ID: Sealed = Sealed::new("listed tax id", "listed_buyers", "tax_id_sealed");
pub const FILED_FIGURES: Sealed = Sealed::new("filed figures", "filings", "figures_sealed");
pub const TIMELINE_DETAIL: Sealed = Sealed::new("timeline.detail_sealed", "timeline", "detail_sealed");
pub const FINDING_NOTE: Sealed = Sealed::new("findings.note_sealed", "findings", "note_sealed");
pub const CLOSING_NOTE: Sealed = Sealed::new("closings.note_sealed", "closings", "note_sealed");
pub const REOPENED_NOTE: Sealed = Sealed::new("withdrawn sign-off note", "reopenings", "note_sealed");
pub const HISTORY_SALE: Sealed = Sealed::new("audited sale", "history_payments", "sale_sealed");
pub const HISTORY_DOCUMENT: Sealed = Sealed::new("audited document", "history_documents", "document_sealed");
pub const USER_TOTP: Sealed = Sealed::new("users.totp_sealed", "users", "totp_sealed");
pub const SUBSCRIPTION_PRIVATE: Sealed = Sealed::new("subscriptions.private_sealed", "subscriptions", "private_sealed");
pub const CLIENT_REFERENCE: Sealed =
    Sealed::new("client_references.reference_sealed", "client_references", "reference_sealed");

/// What a change of key goes through.
pub const ALL: [Sealed; 26] = [
    SERVER_SETTING,
    COMPANY_SECRETS,
    COMPANY_HASH_KEY,
    ADAPTER_CACHE,
    PROBLEM_DETAIL,
    SELFTEST_REPORT,
    OVERRIDE_NOTE,
    SALE_DECISIONS,
    SALE_SUMMARY,
    SALE_REQUEST,
    CUSTOMER_CORRECTION,
    VAT_CHECK_NUMBER,
    REFUND_APPROVAL,
    DOCUMENT_PLAN,
    DOCUMENT_CORRECTION,
    LISTED_TAX_ID,
    FILED_FIGURES,
    TIMELINE_DETAIL,
    FINDING_NOTE,
    CLOSING_NOTE,
    REOPENED_NOTE,
    HISTORY_SALE,
    HISTORY_DOCUMENT,
    USER_TOTP,
    SUBSCRIPTION_PRIVATE,
    CLIENT_REFERENCE,
];

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::clock::Clock;
    use crate::store::{Location, Store};

    #[test]
    fn every_sealed_column_is_listed_under_a_label_of_its_own() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Location::within(folder.path()), Clock::system()).unwrap();
        let sql = "SELECT t.name || '.' || c.name AS name FROM sqlite_schema t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND c.name GLOB '*_sealed'";
        let in_schema: Vec<String> = store.read(|db| db.values(sql, [])).unwrap();
        let listed = ALL.map(|sealed| format!("{}.{}", sealed.table, sealed.column));
        assert_eq!(BTreeSet::from_iter(in_schema), BTreeSet::from(listed));
        assert_eq!(BTreeSet::from(ALL.map(|sealed| sealed.label)).len(), ALL.len());
    }
}
