//! Whether a metadata entry or a custom field gives the buyer's tax id.
//!
//! The lists are in lower case and without accents, with commas between their entries.

use crate::fiscal::{tax_id, text};

/// Names that can only mean a tax id.
const CLEAR_NAMES: &str = "nif,nipc,contribuinte,identificacao fiscal,numero fiscal,n fiscal,no fiscal,nr fiscal,\
    num fiscal,id fiscal,fiscal number,fiscal id,numero de iva,numero iva,n de iva,vatin,vat number,vat no,vat nr,\
    vat num,vat reg no,vat registration number,vat identification,tax number,tax no,tax identification,taxpayer id,\
    taxpayer number,taxpayer identification";
/// Names that shops also give to an amount, a rate, a switch or a record of their own.
const AMBIGUOUS_NAMES: &str = "vat,iva,tin,vat id,tax id,taxpayer";
/// What may stand around one of those names. Any other word, such as "seller" or "amount", makes it something else.
const QUALIFIERS: &str = "customer,client,buyer,user,billing,invoice,company,business,your,optional,number,id,eu,pt,\
    or,for,cliente,comprador,adquirente,utilizador,empresa,fatura,factura,faturacao,facturacao,opcional,numero,num,nr,\
    no,n,o,seu,de,do,da,para,ou,nif,nipc,vat,fiscal,contribuinte,payer,pagador";
/// A label with one of these may ask for something else about the taxpayer.
const OTHER_DETAILS: &str = "nome,name,morada,address,pais,country,email";
/// What is typed in place of a tax id that is not given, without spaces or punctuation.
const NO_TAX_ID: &str = "n,na,nd,naotenho,nenhum,nada,semnif,snif,sn,consumidor,consumidorfinal,cf,particular,none,\
    nil,null,undefined,false,notapplicable,notprovided,novat,finalconsumer";
/// An answer with one of these words, and no digit, declines to give a tax id.
const NEGATIONS: &str = "nao,sem,no,not,don,dont";
const CURRENCIES: &str = "eur,euro,euros,usd,gbp,chf,brl,cad,aud,nzd,sek,nok,dkk,kr,pln,czk,huf,ron,jpy,cny,inr,mxn,\
    aed,aoa,cve,mzn";

/// A plain number with fewer digits is more likely an amount in cents.
const MIN_PLAIN_DIGITS: usize = 8;
const MIN_DIGITS_WITH_LETTERS: usize = 6;
/// Longer text is an address, or the id of a record.
const MAX_TAX_ID_CHARS: usize = 20;
const NIF_DIGITS: usize = 9;

pub(super) struct Field {
    pub name: String,
    /// What the buyer saw beside a field of Checkout.
    pub label: Option<String>,
    pub value: String,
}

/// How surely a field is meant for a tax id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Meaning {
    Other,
    Ambiguous,
    Clear,
}

impl Field {
    /// Under a clear name, any value is taken, so that a mistyped one stops the sale.
    pub fn gives_tax_id(&self, own_names: &[String]) -> bool {
        let mut meaning = meaning_of_name(&self.name, own_names);
        if let Some(label) = &self.label {
            meaning = meaning.max(meaning_of_name(label, own_names)).max(meaning_of_label(label));
        }
        match meaning {
            Meaning::Clear => true,
            Meaning::Ambiguous => looks_like_tax_id(&self.value),
            Meaning::Other => false,
        }
    }

    /// The value, if it has the shape of a NIF.
    pub fn nine_digits(&self) -> Option<String> {
        let number = tax_id::search_key(&self.value);
        let has_shape = number.len() == NIF_DIGITS && number.bytes().all(|byte| byte.is_ascii_digit());
        has_shape.then_some(number)
    }
}

pub(super) fn says_none(answer: &str) -> bool {
    let number = tax_id::search_key(answer);
    let is_filler = ['0', '9', 'X'].iter().any(|&filler| number.chars().all(|c| c == filler));
    let has_negation = text::plain_words(answer).iter().any(|word| is_listed(NEGATIONS, word));
    let declines = has_negation && digits_of(answer).is_empty();
    is_filler || declines || is_listed(NO_TAX_ID, &joined(answer))
}

fn is_listed(list: &str, word: &str) -> bool {
    list.split(',').any(|entry| entry == word)
}

/// Its plain words with nothing between them, so that `customerNif` and "Customer N.I.F." are the same.
fn joined(name: &str) -> String {
    text::plain_words(name).concat()
}

fn meaning_of_name(name: &str, own_names: &[String]) -> Meaning {
    let name = joined(name);
    if is_qualified(&name, CLEAR_NAMES) {
        return Meaning::Clear;
    }
    if is_qualified(&name, AMBIGUOUS_NAMES) {
        return Meaning::Ambiguous;
    }
    if !name.is_empty() && own_names.iter().any(|own| joined(own) == name) {
        return Meaning::Clear;
    }
    Meaning::Other
}

/// The buyer fills in a labelled field, so it is about them whatever else the label says.
fn meaning_of_label(label: &str) -> Meaning {
    let spaced = format!(" {} ", text::plain_words(&label.replace('.', "")).join(" "));
    let has_any = |list: &str| list.split(',').any(|phrase| spaced.contains(&format!(" {phrase} ")));
    let is_clear = has_any(CLEAR_NAMES) || has_any("tax id,vat id");
    if is_clear && !has_any(OTHER_DETAILS) {
        return Meaning::Clear;
    }
    if is_clear || has_any(AMBIGUOUS_NAMES) {
        return Meaning::Ambiguous;
    }
    Meaning::Other
}

/// Whether it is one of the listed names, with only qualifiers around it.
fn is_qualified(name: &str, list: &str) -> bool {
    for listed in list.split(',') {
        let Some((before, after)) = name.split_once(&listed.replace(' ', "")) else { continue };
        if is_only_qualifiers(before) && is_only_qualifiers(after) {
            return true;
        }
    }
    false
}

fn is_only_qualifiers(text: &str) -> bool {
    // For each position, whether qualifiers alone lead up to it.
    let mut is_reached = vec![false; text.len() + 1];
    is_reached[0] = true;
    for start in 0..text.len() {
        if !is_reached[start] {
            continue;
        }
        for qualifier in QUALIFIERS.split(',') {
            if text[start..].starts_with(qualifier) {
                is_reached[start + qualifier.len()] = true;
            }
        }
    }
    is_reached[text.len()]
}

/// Not an amount, a rate, a yes or no, or the id of a record.
fn looks_like_tax_id(value: &str) -> bool {
    let has_currency = text::plain_words(&value.replace(|c: char| c.is_ascii_digit(), " "))
        .iter()
        .any(|word| is_listed(CURRENCIES, word));
    if has_currency || value.contains(['%', '€', '$', '£', '_', '{', '[']) {
        return false;
    }
    let digits = digits_of(value);
    if tax_id::search_key(value).chars().count() > MAX_TAX_ID_CHARS {
        // A name and a NIF in one field stop the sale, so that the NIF is not lost.
        return tax_id::is_nif(&digits);
    }
    if value.contains(char::is_alphabetic) {
        return digits.len() >= MIN_DIGITS_WITH_LETTERS;
    }
    digits.len() >= MIN_PLAIN_DIGITS && !has_decimals(value)
}

fn digits_of(value: &str) -> String {
    value.chars().filter(char::is_ascii_digit).collect()
}

/// As in `230.000000` and `1.234.567,89`, and not in `599.999.993`.
fn has_decimals(number: &str) -> bool {
    let Some((whole, fraction)) = number.rsplit_once(['.', ',']) else { return false };
    let is_only_mark = !whole.contains(['.', ',']);
    fraction.bytes().all(|byte| byte.is_ascii_digit()) && (is_only_mark || fraction.len() <= 2)
}
