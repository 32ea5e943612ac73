//! Portuguese NIFs and foreign tax ids, however they were typed.

/// Stands for "no NIF" in SAF-T, and never identifies anyone.
pub const FINAL_CONSUMER: &str = "999999990";

/// Each member state with the shapes of its VAT number: `9` a digit, `A` a letter, `*` either, anything else itself.
const EU_SHAPES: [(&str, &[&str]); 27] = [
    ("AT", &["U99999999"]),
    ("BE", &["0999999999", "1999999999"]),
    ("BG", &["999999999", "9999999999"]),
    ("CY", &["99999999A"]),
    ("CZ", &["99999999", "999999999", "9999999999"]),
    ("DE", &["999999999"]),
    ("DK", &["99999999"]),
    ("EE", &["999999999"]),
    ("ES", &["*9999999*"]),
    ("FI", &["99999999"]),
    ("FR", &["**999999999"]),
    ("GR", &["999999999"]),
    ("HR", &["99999999999"]),
    ("HU", &["99999999"]),
    ("IE", &["9999999A", "9999999AA", "9*99999A"]),
    ("IT", &["99999999999"]),
    ("LT", &["999999999", "999999999999"]),
    ("LU", &["99999999"]),
    ("LV", &["99999999999"]),
    ("MT", &["99999999"]),
    ("NL", &["999999999B99"]),
    ("PL", &["9999999999"]),
    ("PT", &["999999999"]),
    ("RO", &["99", "999", "9999", "99999", "999999", "9999999", "99999999", "999999999", "9999999999"]),
    ("SE", &["999999999901"]),
    ("SI", &["99999999"]),
    ("SK", &["9999999999"]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TaxId {
    /// The country that issued it, as ISO alpha-2.
    pub country: String,
    /// As a document prints it: nine digits for a NIF, with its prefix for another EU VAT id.
    pub number: String,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Invalid;

pub fn is_eu(country: &str) -> bool {
    EU_SHAPES.iter().any(|(member, _)| *member == country)
}

pub fn member_states() -> [&'static str; 27] {
    EU_SHAPES.map(|(member, _)| member)
}

pub fn is_nif(number: &str) -> bool {
    let digits: Vec<u32> = number.chars().map_while(|character| character.to_digit(10)).collect();
    if number.len() != 9 || digits.len() != 9 || digits[0] == 0 {
        return false;
    }
    let remainder = digits.iter().zip((2..=9).rev()).map(|(digit, weight)| digit * weight).sum::<u32>() % 11;
    let check_digit = if remainder < 2 { 0 } else { 11 - remainder };
    digits[8] == check_digit
}

fn has_vat_shape(country: &str, number: &str) -> bool {
    let matches = |shape: &&str| {
        shape.len() == number.len()
            && shape.chars().zip(number.chars()).all(|(wanted, found)| match wanted {
                '9' => found.is_ascii_digit(),
                'A' => found.is_ascii_uppercase(),
                '*' => true,
                _ => wanted == found,
            })
    };
    EU_SHAPES.iter().any(|(member, shapes)| *member == country && shapes.iter().any(matches))
}

/// Capitals and digits only, without a label typed in front.
fn normalise(typed: &str) -> String {
    let text: String = typed
        .chars()
        .filter(|character| character.is_alphanumeric() || *character == '+')
        .collect::<String>()
        .to_uppercase();
    let label = ["NIPC", "NIF", "VAT", "CONTRIBUINTE"].iter().find_map(|label| text.strip_prefix(label));
    let number = label.unwrap_or(&text);
    number.strip_prefix("Nº").unwrap_or(number).to_owned()
}

fn split_eu_prefix(text: &str) -> Option<(&str, &str)> {
    let (prefix, rest) = text.split_at_checked(2)?;
    let country = if prefix == "EL" { "GR" } else { prefix };
    if is_eu(country) { Some((country, rest)) } else { None }
}

pub fn has_eu_prefix(typed: &str) -> bool {
    split_eu_prefix(&normalise(typed)).is_some()
}

/// The one form in which a tax id is hashed and compared, with or without its prefix. Empty for "no NIF".
pub fn search_key(typed: &str) -> String {
    let text = normalise(typed);
    let number = split_eu_prefix(&text).map_or(text.as_str(), |(_, rest)| rest);
    if number == FINAL_CONSUMER { String::new() } else { number.to_owned() }
}

impl TaxId {
    /// `issuer` is the country that Stripe's type of id names; `address` is the buyer's country.
    /// A blank and 999999990 both mean that no id was given.
    pub fn parse(typed: &str, issuer: Option<&str>, address: Option<&str>) -> Result<Option<Self>, Invalid> {
        let text = normalise(typed);
        if text.is_empty() || text.trim_start_matches("PT") == FINAL_CONSUMER {
            return Ok(None);
        }
        let tax_id = match (issuer.filter(|&country| country != "PT"), split_eu_prefix(&text)) {
            (Some(country), _) => Self::national(country, &text),
            (None, Some((country, number))) if has_vat_shape(country, number) => Self::vat(country, number),
            (None, _) => Self::unprefixed(&text, issuer.or(address).unwrap_or("PT")),
        };
        let tax_id = tax_id.ok_or(Invalid)?;
        // A buyer with a Portuguese address needs a NIF.
        if address == Some("PT") && tax_id.country != "PT" {
            return Err(Invalid);
        }
        Ok(Some(tax_id))
    }

    fn vat(country: &str, number: &str) -> Option<Self> {
        let number = match country {
            "PT" if !is_nif(number) => return None,
            "PT" => number.to_owned(),
            "GR" => format!("EL{number}"),
            _ => format!("{country}{number}"),
        };
        Some(Self { country: country.to_owned(), number })
    }

    /// An id whose rules we do not know.
    fn national(country: &str, text: &str) -> Option<Self> {
        let plausible =
            (5..=30).contains(&text.len()) && text.is_ascii() && text.contains(|c: char| c.is_ascii_digit());
        plausible.then(|| Self { country: country.to_owned(), number: text.to_owned() })
    }

    /// Portuguese buyers abroad type their NIF too. A number that could be either country's is left to a person.
    fn unprefixed(text: &str, country: &str) -> Option<Self> {
        if country == "PT" {
            return Self::vat("PT", text);
        }
        let could_be_local = has_vat_shape(country, text);
        if is_nif(text) {
            return if could_be_local { None } else { Self::vat("PT", text) };
        }
        if could_be_local {
            return Self::vat(country, text);
        }
        if is_eu(country) || text.starts_with("PT") {
            return None;
        }
        Self::national(country, text)
    }
}
