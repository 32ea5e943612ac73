//! What people have decided, noted each time that the product accepts an action.
//!
//! The product keeps all of this in its data folder, so a rollback restores it to the same snapshot.

use std::collections::{BTreeMap, HashSet};

use faturista::fiscal::BuyerCorrection;
use faturista::sandbox::HeldDocument;
use jiff::Timestamp;

use super::judge::{Sold, Verdict, require, stripe_id};
use super::rules::Rules;

#[derive(Clone, Default)]
pub struct Intentions {
    /// `None` until the company is set up.
    rules: Option<Rules>,
    former_rules: Vec<(Rules, Replaced)>,
    /// By the sale's id at Stripe.
    pub sales: BTreeMap<String, Decided>,
    /// The refunds that were approved, and not dismissed since.
    pub approved: HashSet<String>,
    /// The sales with a decision that a restore undid, until a person says that they are to be issued.
    pub undone: HashSet<String>,
}

/// When a company's rules gave way to others.
#[derive(Clone, Copy)]
pub struct Replaced {
    pub sales_so_far: usize,
    /// By the server's clock, as far as that may be slow without being noticed.
    pub at: Timestamp,
}

/// What stands of the decisions about one sale.
#[derive(Clone, Debug, Default)]
pub struct Decided {
    pub hold: Option<Hold>,
    /// A person said that nothing else invoices it, or asked for a replacement.
    pub is_wanted: bool,
    pub name: Option<String>,
    /// `Some(None)` is the final consumer.
    pub tax_id: Option<Option<String>>,
}

/// Why the product may not issue a sale.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hold {
    Excluded,
    /// To the documents with these ids.
    Linked(Vec<String>),
    AwaitsConfirmation,
}

impl Decided {
    pub fn correct(&mut self, correction: &BuyerCorrection) {
        if correction.name.is_some() {
            self.name.clone_from(&correction.name);
        }
        if correction.final_consumer || correction.tax_id.is_some() {
            self.tax_id = Some(correction.tax_id.clone());
        }
    }

    pub fn lift(&mut self, hold: &Hold) {
        if self.hold.as_ref() == Some(hold) {
            self.hold = None;
        }
    }
}

impl Intentions {
    pub fn rules(&self) -> &Rules {
        self.rules.as_ref().expect("the company is set up")
    }

    pub fn set_rules(&mut self, rules: Rules, replaced: Replaced) {
        if let Some(former) = self.rules.replace(rules) {
            self.former_rules.push((former, replaced));
        }
    }

    /// Goes back to `earlier`, as a restored backup does, and remembers what that undid.
    pub fn restore(&mut self, earlier: &Self) {
        let later = std::mem::replace(self, earlier.clone());
        self.approved.retain(|refund| later.approved.contains(refund));
        self.undone.extend(later.undone);
        for (sale, decided) in later.sales {
            let before = self.sales.get(&sale).cloned().unwrap_or_default();
            let is_newly_held = decided.hold.is_some() && decided.hold != before.hold;
            let is_corrected = decided.name.is_some() || decided.tax_id.is_some();
            let is_newly_corrected = is_corrected && (decided.name != before.name || decided.tax_id != before.tax_id);
            if is_newly_held || is_newly_corrected {
                self.undone.insert(sale);
            }
        }
    }

    pub fn about(&mut self, sale: &str) -> &mut Decided {
        self.sales.entry(sale.to_owned()).or_default()
    }

    pub fn allow_invoice(&self, draft: &HeldDocument, sold: &Sold) -> Verdict {
        let decided = self.sales.get(stripe_id(draft)).cloned().unwrap_or_default();
        require(!self.undone.contains(stripe_id(draft)), "finalised although a restore undid a decision about it")?;
        match decided.hold {
            Some(Hold::Excluded) => return Err("finalised although a person excluded it"),
            Some(Hold::Linked(_)) => return Err("finalised although a person linked it"),
            Some(Hold::AwaitsConfirmation) => return Err("finalised without the confirmation that it awaited"),
            None => {}
        }
        if !decided.is_wanted {
            require(!self.rules().skip(sold), "finalised although the settings skip it")?;
            require(!self.once_skipped(sold), "finalised unconfirmed, although earlier settings skipped it")?;
        }
        self.check_buyer(draft, sold, &decided)
    }

    fn once_skipped(&self, sold: &Sold) -> bool {
        let was_before = |replaced: &Replaced| sold.position < replaced.sales_so_far && sold.made_at <= replaced.at;
        self.former_rules.iter().any(|(rules, replaced)| was_before(replaced) && rules.skip(sold))
    }

    fn check_buyer(&self, draft: &HeldDocument, sold: &Sold, decided: &Decided) -> Verdict {
        let shown = &draft.buyer;
        let has_right_tax_id = match &decided.tax_id {
            Some(corrected) => shown.tax_id == *corrected,
            None => shown.tax_id.as_deref() == sold.tax_id || self.is_inherited(&shown.tax_id, sold),
        };
        require(has_right_tax_id, "finalised with the wrong NIF")?;
        // A provider can make the name distinct with a suffix.
        let has_right_name = decided.name.as_ref().is_none_or(|name| shown.name.starts_with(name));
        require(has_right_name || shown.tax_id.is_none(), "finalised without the corrected name")
    }

    /// A sale that takes over a payment also takes the correction made on the sale that had it.
    fn is_inherited(&self, tax_id: &Option<String>, sold: &Sold) -> bool {
        let mut others = sold.covers.iter().filter_map(|id| self.sales.get(id));
        others.any(|other| other.tax_id.as_ref() == Some(tax_id))
    }
}
