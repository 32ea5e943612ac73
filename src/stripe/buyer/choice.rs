//! Makes one party of all that Stripe says about a buyer. The name and the address go with the tax id.

use crate::fiscal::{Address, Buyer, GivenTaxId, Origin, TaxId, tax_id, text};

const WHOLE_ADDRESS_PARTS: usize = 4;
/// Words that only an organisation's name has. "SA" is not one: it is also the surname Sá on a card.
const LEGAL_FORMS: [&str; 7] = ["lda", "limitada", "unipessoal", "crl", "associacao", "fundacao", "cooperativa"];

/// What one of Stripe's objects says of the buyer.
#[derive(Default)]
pub(super) struct Mention {
    pub origin: Origin,
    pub name: Option<String>,
    /// Checkout asked for it as such. Its other name is often the one on the card.
    pub is_business_name: bool,
    pub email: Option<String>,
    pub address: Address,
    pub tax_ids: Vec<GivenTaxId>,
}

impl Mention {
    pub fn new(origin: Origin) -> Self {
        Self { origin, ..Self::default() }
    }

    /// No other object could add to it, or name the buyer better.
    pub fn is_complete(&self) -> bool {
        let country = self.address.country.as_deref();
        let is_valid = |id: &GivenTaxId| TaxId::parse(&id.text, id.issuer.as_deref(), country).is_ok();
        self.name.is_some()
            && (self.origin == Origin::Invoice || self.is_business_name)
            && parts(&self.address) == WHOLE_ADDRESS_PARTS
            && self.tax_ids.first().is_some_and(is_valid)
    }

    fn holds(&self, id: &GivenTaxId) -> bool {
        self.tax_ids.iter().any(|own| key(own) == key(id))
    }

    /// It has a tax id, and not this one.
    fn contradicts(&self, id: &GivenTaxId) -> bool {
        !self.holds(id) && self.tax_ids.iter().any(|own| has_digit(own) && !is_fragment_of(own, id))
    }

    /// The seller keeps it for the buyer, whoever pays.
    fn is_customer_record(&self) -> bool {
        matches!(self.origin, Origin::Invoice | Origin::Customer)
    }

    fn name_words(&self) -> Vec<String> {
        text::plain_words(self.name.as_deref().unwrap_or_default())
    }

    fn has_legal_form(&self) -> bool {
        let Some(name) = &self.name else { return false };
        let name = name.to_uppercase();
        let is_public_company = name.trim_end_matches('.').ends_with(" S.A") || name.ends_with(", SA");
        is_public_company || self.name_words().iter().any(|word| LEGAL_FORMS.contains(&word.as_str()))
    }

    /// How well it names the holder of a tax id. The lowest is the best.
    fn rank(&self) -> u8 {
        match self.origin {
            Origin::Invoice => 0,
            _ if self.is_business_name => 1,
            Origin::Customer => 2,
            Origin::Checkout => 3,
            _ => 4,
        }
    }
}

pub(super) fn one_party(mentions: &[Mention]) -> Buyer {
    let tax_id = choose_tax_id(mentions);
    let eligible = match tax_id {
        Some(id) => eligible_for(id, mentions),
        None => mentions.iter().collect(),
    };
    let named = choose_named(&eligible, tax_id);
    let party = same_party(eligible, named, tax_id);

    let mut name = named.and_then(|mention| mention.name.clone());
    // A business may be called by one word of its owner's name.
    if tax_id.is_none_or(is_persons_nif) {
        name = name.map(|name| full_name(name, &party));
    }
    let mut address = choose_address(&party);
    // The country decides which instructions cover the sale, and how a number without a prefix is read.
    if address.country.is_none() && !tax_id.is_some_and(names_its_country) {
        address.country = mentions.iter().find_map(|mention| mention.address.country.clone());
    }
    let email = party.iter().copied().chain(mentions).find_map(|mention| mention.email.clone());
    let origin = named.or(mentions.last()).map(|mention| mention.origin).unwrap_or_default();
    Buyer { name, email, address, tax_id: tax_id.cloned(), origin, ..Buyer::default() }
}

/// The first that is a whole number. A word such as "sim" is kept only when nothing else was given, to stop the sale.
fn choose_tax_id(mentions: &[Mention]) -> Option<&GivenTaxId> {
    let all: Vec<&GivenTaxId> = mentions.iter().flat_map(|mention| &mention.tax_ids).collect();
    let is_whole = |id: &GivenTaxId| has_digit(id) && !all.iter().any(|other| is_fragment_of(id, other));
    all.iter().find(|id| is_whole(id)).or(all.first()).copied()
}

/// Those that may describe the holder of the tax id.
fn eligible_for<'a>(id: &GivenTaxId, mentions: &'a [Mention]) -> Vec<&'a Mention> {
    let mut eligible: Vec<&Mention> = mentions.iter().filter(|mention| !mention.contradicts(id)).collect();
    eligible.retain(|mention| mention.origin != Origin::Charge || may_be_holders_card(mention, id, mentions));
    eligible
}

/// Anyone's card can pay for a Customer, so the card describes the holder of a Customer's tax id only if it has the
/// same name, or if the Customer is a person whose name the seller did not keep.
fn may_be_holders_card(card: &Mention, id: &GivenTaxId, mentions: &[Mention]) -> bool {
    let holders: Vec<&Mention> =
        mentions.iter().filter(|mention| mention.is_customer_record() && mention.holds(id)).collect();
    if holders.is_empty() || holders.iter().any(|holder| have_same_name(holder, card)) {
        return true;
    }
    is_persons_nif(id) && holders.iter().all(|holder| holder.name.is_none())
}

/// The one whose name the document takes.
fn choose_named<'a>(eligible: &[&'a Mention], tax_id: Option<&GivenTaxId>) -> Option<&'a Mention> {
    let mut named = eligible.iter().copied().filter(|mention| mention.name.is_some());
    let Some(id) = tax_id else {
        return named.min_by_key(|mention| mention.origin == Origin::Charge);
    };
    let best = named.clone().min_by_key(|mention| (!mention.holds(id), mention.rank()))?;
    if best.origin != Origin::Checkout || best.is_business_name || best.has_legal_form() {
        return Some(best);
    }
    let record = named.find(|mention| mention.is_customer_record() && names_holder_better(mention, best, id));
    Some(record.unwrap_or(best))
}

/// Checkout's name is often the one on the card, and cannot be corrected for a subscription's renewals.
/// The seller's record is better if it has that name at least as fully, or an organisation's for an organisation's NIF.
fn names_holder_better(record: &Mention, checkout: &Mention, id: &GivenTaxId) -> bool {
    if have_same_name(record, checkout) {
        return record.name_words().len() >= checkout.name_words().len();
    }
    // Where Checkout itself collects a tax id, it asks for the holder's name too.
    let is_organisations_nif = nif(id).is_some() && !is_persons_nif(id);
    id.origin == Origin::CustomField && is_organisations_nif && record.has_legal_form()
}

/// Those that name nobody else, in the order in which their addresses count.
fn same_party<'a>(
    mut party: Vec<&'a Mention>,
    named: Option<&Mention>,
    tax_id: Option<&GivenTaxId>,
) -> Vec<&'a Mention> {
    let Some(named) = named else { return party };
    party.retain(|mention| mention.name.is_none() || have_same_name(mention, named));
    if let Some(id) = tax_id {
        party.sort_by_key(|mention| (mention.origin != Origin::Invoice, !mention.holds(id), mention.rank()));
    }
    party
}

/// All the words of one name are in the other, as "RUI SILVA" is in "Rui Sá da Silva".
fn have_same_name(one: &Mention, other: &Mention) -> bool {
    if one.name.is_none() || other.name.is_none() {
        return false;
    }
    let one = one.name_words();
    let other = other.name_words();
    one.iter().all(|word| other.contains(word)) || other.iter().all(|word| one.contains(word))
}

/// A single word gives way to a longer name of the same party.
fn full_name(name: String, party: &[&Mention]) -> String {
    if name.contains(' ') {
        return name;
    }
    let mut names = party.iter().filter_map(|mention| mention.name.clone());
    names.find(|other| other.contains(' ')).unwrap_or(name)
}

/// The first address or, if that is a fragment, the fullest one in its country. Streets and towns are never mixed.
fn choose_address(party: &[&Mention]) -> Address {
    let first = party.iter().find(|mention| mention.address.country.is_some());
    let first_country = first.and_then(|mention| mention.address.country.clone());
    // A card form that asks only for the country presets it.
    let is_preset = first.is_some_and(|mention| mention.origin == Origin::Charge);
    let mut chosen = first.map(|mention| mention.address.clone()).unwrap_or_default();
    for Mention { address, .. } in party {
        let is_in_country = is_preset || address.country.is_none() || address.country == first_country;
        if is_in_country && parts(address) > parts(&chosen) {
            chosen = address.clone();
        }
    }
    chosen.country = chosen.country.or(first_country);
    chosen
}

fn parts(address: &Address) -> usize {
    [&address.street, &address.postcode, &address.city, &address.country].into_iter().flatten().count()
}

fn key(id: &GivenTaxId) -> String {
    tax_id::search_key(&id.text)
}

/// `None` unless it is a valid Portuguese one.
fn nif(id: &GivenTaxId) -> Option<String> {
    let parsed = TaxId::parse(&id.text, id.issuer.as_deref(), Some("PT")).ok()??;
    Some(parsed.number)
}

fn is_persons_nif(id: &GivenTaxId) -> bool {
    nif(id).is_some_and(|number| number.starts_with(['1', '2', '3']) || number.starts_with("45"))
}

fn has_digit(id: &GivenTaxId) -> bool {
    id.text.contains(|c: char| c.is_ascii_digit())
}

/// It was cut short from the other, which is valid.
fn is_fragment_of(id: &GivenTaxId, other: &GivenTaxId) -> bool {
    let is_valid = |id: &GivenTaxId| TaxId::parse(&id.text, id.issuer.as_deref(), None).is_ok();
    key(id) != key(other) && key(other).contains(&key(id)) && is_valid(other) && !is_valid(id)
}

fn names_its_country(id: &GivenTaxId) -> bool {
    id.issuer.is_some() || tax_id::has_eu_prefix(&id.text)
}
