//! What tests and the demo can see and do in either simulated provider, apart from its API.

use jiff::civil::Date;
use rust_decimal::Decimal;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::held::{HeldCustomer, HeldDocument, HeldState, HeldType, Quirks, SentEmail};
use super::ledger::{self, Ledger, TAXES};
use super::service::{Api, Service, Simulator};

/// A one-line document as a person types it.
#[derive(Clone, Copy, Default)]
pub struct Typed<'a> {
    pub kind: HeldType,
    pub date: Date,
    pub series: &'a str,
    pub reference: &'a str,
    pub notes: &'a str,
    pub total: i64,
    /// One of mainland Portugal's.
    pub rate: i64,
    pub name: Option<&'a str>,
    pub tax_id: Option<&'a str>,
    /// A document's id.
    pub parent: Option<&'a str>,
}

/// The `_by_hand` methods act as a person in the provider's own site. They panic on an unknown id,
/// and answer whether the provider allowed it.
pub trait Books: Service {
    /// A company's `provider` setting for this simulator at `base_url`, with today's credentials.
    fn settings(&self, base_url: &str) -> Value;
    fn set_quirks(&self, quirks: Quirks);
    /// Everything that the account holds, without quirks or faults.
    fn save(&self) -> Value;
    /// Replaces everything with what `save` gave.
    fn load(&self, saved: &Value);
    /// Oldest first, without deleted drafts.
    fn documents(&self) -> Vec<HeldDocument>;
    /// Those with this reference, and their receipts.
    fn documents_for(&self, reference: &str) -> Vec<HeldDocument>;
    /// Those created or changed since this was last asked, deleted drafts included.
    fn changed_documents(&self) -> Vec<HeldDocument>;
    fn customers(&self) -> Vec<HeldCustomer>;
    fn emails(&self) -> Vec<SentEmail>;
    /// The id of a tax, such as `("22", "PT-MA")` or `("0", "PT")`.
    fn tax_id(&self, rate: &str, region: &str) -> String;
    /// Adds a series for every document type, or changes whether it is registered with AT.
    fn add_series(&self, name: &str, registered: bool);
    /// Rejects the credentials and tokens given out so far; `settings` has the new ones.
    fn change_credentials(&self);
    /// Ends every OAuth access and refresh token.
    fn expire_tokens(&self);
    fn set_quota_exhausted(&self, exhausted: bool);
    /// Issues a one-line document at 23% in series WEB. `parent` is a document's id.
    fn issue_by_hand(
        &self,
        kind: HeldType,
        date: Date,
        reference: &str,
        total: i64,
        parent: Option<&str>,
    ) -> HeldDocument;
    /// The same, with more to choose.
    fn type_in(&self, typed: &Typed) -> HeldDocument;
    fn finalise_by_hand(&self, id: &str) -> bool;
    /// Raises the price of the draft's first line by one euro.
    fn edit_draft_by_hand(&self, id: &str) -> bool;
    fn delete_by_hand(&self, id: &str) -> bool;
    fn cancel_by_hand(&self, id: &str) -> bool;
    /// Makes an issued document a draft again, as Moloni allows.
    fn reopen_by_hand(&self, id: &str) -> bool;
}

pub trait Provider: Api + Serialize + DeserializeOwned {
    /// Whether a person types prices with VAT in them.
    const PRICES_INCLUDE_VAT: bool;
    fn ledger(&mut self) -> &mut Ledger;
    fn settings(&self, base_url: &str) -> Value;
    fn expire_tokens(&mut self) {}
}

impl<P: Provider> Simulator<P> {
    fn by_hand(&self, id: &str, action: impl FnOnce(&mut Ledger, usize) -> bool) -> bool {
        let mut state = self.state();
        let at = state.ledger().find(id).expect("the provider holds this document");
        action(state.ledger(), at)
    }
}

impl<P: Provider> Books for Simulator<P> {
    fn settings(&self, base_url: &str) -> Value {
        self.state().settings(base_url)
    }

    fn set_quirks(&self, quirks: Quirks) {
        self.state().ledger().quirks = quirks;
    }

    fn save(&self) -> Value {
        json!(*self.state())
    }

    fn load(&self, saved: &Value) {
        let mut loaded = P::deserialize(saved).expect("this provider's simulator saved it");
        let mut state = self.state();
        loaded.ledger().totals = state.ledger().totals;
        *state = loaded;
    }

    fn documents(&self) -> Vec<HeldDocument> {
        self.state().ledger().documents.iter().filter(|held| held.state != HeldState::Deleted).cloned().collect()
    }

    fn documents_for(&self, reference: &str) -> Vec<HeldDocument> {
        let mut state = self.state();
        let ledger = state.ledger();
        let mut found = ledger.with_reference(reference);
        let children = found.iter().flat_map(|at| &ledger.documents[*at].children).copied();
        found.extend(children.filter(|at| ledger.documents[*at].kind == HeldType::RC).collect::<Vec<_>>());
        found.sort_unstable();
        found.dedup();
        found.iter().map(|at| &ledger.documents[*at]).filter(|held| held.state != HeldState::Deleted).cloned().collect()
    }

    fn changed_documents(&self) -> Vec<HeldDocument> {
        let mut state = self.state();
        let ledger = state.ledger();
        std::mem::take(&mut ledger.changed).into_iter().map(|at| ledger.documents[at].clone()).collect()
    }

    fn customers(&self) -> Vec<HeldCustomer> {
        self.state().ledger().customers.clone()
    }

    fn emails(&self) -> Vec<SentEmail> {
        self.state().ledger().emails.clone()
    }

    fn tax_id(&self, rate: &str, region: &str) -> String {
        let tax = TAXES
            .iter()
            .position(|&(known_region, known_rate, _)| known_region == region && rate.parse() == Ok(known_rate));
        ledger::tax_id(tax.expect("the provider has this tax")).to_string()
    }

    fn add_series(&self, name: &str, registered: bool) {
        self.state().ledger().add_series(name, registered);
    }

    fn change_credentials(&self) {
        let mut state = self.state();
        state.ledger().credentials_changed += 1;
        state.expire_tokens();
    }

    fn expire_tokens(&self) {
        self.state().expire_tokens();
    }

    fn set_quota_exhausted(&self, exhausted: bool) {
        self.state().ledger().quota_exhausted = exhausted;
    }

    fn issue_by_hand(
        &self,
        kind: HeldType,
        date: Date,
        reference: &str,
        total: i64,
        parent: Option<&str>,
    ) -> HeldDocument {
        self.type_in(&Typed { kind, date, series: "WEB", reference, total, rate: 23, parent, ..Typed::default() })
    }

    fn type_in(&self, typed: &Typed) -> HeldDocument {
        let Typed { kind, date, reference, total, rate, parent, .. } = *typed;
        let tax = TAXES.iter().position(|tax| (tax.0, tax.1) == ("PT", rate)).expect("the provider has this tax");
        let mut state = self.state();
        let ledger = state.ledger();
        let mut line = ledger.line("Venda registada à mão".into(), Decimal::ONE, Decimal::ZERO, tax);
        let divisor = if P::PRICES_INCLUDE_VAT { Decimal::ONE } else { Decimal::new(100 + rate, 2) };
        line.unit_price = (Decimal::new(total, 2) / divisor).round_dp(6);
        let anyone = HeldCustomer {
            name: typed.name.unwrap_or("Consumidor Final").into(),
            tax_id: typed.tax_id.map(Into::into),
            country: Some("PT".into()),
            ..Default::default()
        };
        let buyer = match parent {
            Some(id) => ledger.documents[ledger.find(id).expect("the provider holds the parent")].buyer.clone(),
            None => {
                let at = ledger.add_customer(anyone);
                ledger.customers[at].clone()
            }
        };
        let document = HeldDocument {
            kind,
            date,
            total,
            reference: reference.into(),
            notes: typed.notes.into(),
            series: typed.series.into(),
            buyer,
            lines: if kind == HeldType::RC { Vec::new() } else { vec![line] },
            parent: parent.map(Into::into),
            by_hand: true,
            prices_include_vat: P::PRICES_INCLUDE_VAT,
            ..Default::default()
        };
        let at = ledger.add(document, self.now());
        ledger.give_number(at);
        ledger.documents[at].total = total;
        ledger.documents[at].clone()
    }

    fn finalise_by_hand(&self, id: &str) -> bool {
        self.by_hand(id, |ledger, at| ledger.finalise(at).is_ok())
    }

    fn edit_draft_by_hand(&self, id: &str) -> bool {
        self.by_hand(id, |ledger, at| {
            let allowed = ledger.documents[at].state == HeldState::Draft && !ledger.documents[at].lines.is_empty();
            if allowed {
                ledger.edit(at, |draft| draft.lines[0].unit_price += Decimal::ONE);
            }
            allowed
        })
    }

    fn delete_by_hand(&self, id: &str) -> bool {
        self.by_hand(id, |ledger, at| ledger.change_state(at, HeldState::Draft, HeldState::Deleted))
    }

    fn reopen_by_hand(&self, id: &str) -> bool {
        self.by_hand(id, |ledger, at| {
            let allowed = ledger.change_state(at, HeldState::Final, HeldState::Draft);
            if allowed && !ledger.quirks.reopened_keeps_number {
                ledger.edit(at, |draft| draft.number = None);
            }
            allowed
        })
    }

    fn cancel_by_hand(&self, id: &str) -> bool {
        self.by_hand(id, |ledger, at| ledger.change_state(at, HeldState::Final, HeldState::Cancelled))
    }
}
