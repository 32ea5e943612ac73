//! The demo's invented companies, what they sell and who buys it.

use fastrand::Rng;

use crate::sandbox::{BuyerSpec, LineSpec, TaxSpec};

/// A description, a price in cents and a Portuguese VAT rate.
type Product = (&'static str, i64, &'static str);

/// In place of a rate, for a product that Stripe has no tax data on.
const UNTAXED: &str = "";

#[derive(Clone, Copy)]
pub enum ProviderKind {
    InvoiceXpress,
    TocOnline,
    Moloni,
}

pub struct Profile {
    pub slug: &'static str,
    pub name: &'static str,
    pub provider: ProviderKind,
    /// `FT` or `FR`.
    pub document: &'static str,
    pub finalize: bool,
    pub prices_include_vat: bool,
    pub products: &'static [Product],
    pub plans: &'static [Product],
}

/// A web shop.
pub const OFICINA: Profile = Profile {
    slug: "oficina",
    name: "Oficina Exemplo, Lda",
    provider: ProviderKind::InvoiceXpress,
    document: "FR",
    finalize: true,
    prices_include_vat: true,
    products: &[
        ("Caneca de grés", 1500, "23"),
        ("Jarra pintada à mão", 4850, "23"),
        ("Conjunto de 4 azulejos", 3200, "23"),
        ("Travessa oval", 6400, "23"),
        ("Vinho tinto, garrafa de 75 cl", 1190, "13"),
        ("Livro «Barro e Fogo»", 2200, "6"),
    ],
    plans: &[("Clube da cerâmica, mensalidade", 2500, "23")],
};

/// A coach who is exempt under art. 53, and close to its limit.
pub const TREINO: Profile = Profile {
    slug: "treino",
    name: "Sofia Simulada, treino pessoal",
    provider: ProviderKind::Moloni,
    products: &[
        ("Sessão de treino", 4000, UNTAXED),
        ("Pacote de 3 sessões", 11000, UNTAXED),
        ("Avaliação física", 2500, UNTAXED),
    ],
    plans: &[("Treino semanal, mensalidade", 12000, UNTAXED)],
    ..OFICINA
};

/// Software by subscription.
pub const NUVEM: Profile = Profile {
    slug: "nuvem",
    name: "Nuvem Fictícia, S.A.",
    provider: ProviderKind::TocOnline,
    document: "FT",
    finalize: true,
    prices_include_vat: false,
    products: &[
        ("Migração de dados", 18000, "23"),
        ("Hora de consultoria", 6500, "23"),
        ("Pacote de 5000 mensagens", 3990, "23"),
    ],
    plans: &[("Plano Base", 1900, "23"), ("Plano Equipa", 4900, "23"), ("Plano Empresa", 14900, "23")],
};

/// A school whose accountant finalises each draft by hand.
pub const ESCOLA: Profile = Profile {
    slug: "escola",
    name: "Escola Modelo, Unipessoal Lda",
    provider: ProviderKind::Moloni,
    document: "FR",
    finalize: false,
    prices_include_vat: true,
    products: &[("Curso de fotografia", 12000, "23"), ("Aula individual", 3500, "23"), ("Manual do curso", 1800, "6")],
    plans: &[("Aulas semanais, mensalidade", 6000, "23")],
};

/// A consultancy that sends invoices to be paid in 30 days.
pub const CONSULTORA: Profile = Profile {
    slug: "consultora",
    name: "Consultora Suposta, Lda",
    provider: ProviderKind::InvoiceXpress,
    products: &[
        ("Estudo de mercado", 200_000, "23"),
        ("Dia de consultoria", 65_000, "23"),
        ("Relatório trimestral", 38_000, "23"),
    ],
    plans: &[("Avença mensal", 45_000, "23")],
    ..NUVEM
};

/// The client that a visitor can set up, with any provider.
pub const LIVRARIA: Profile = Profile {
    slug: "livraria",
    name: "Livraria Inventada, Lda",
    products: &[("Romance de bolso", 1250, "6"), ("Atlas ilustrado", 3900, "6"), ("Caderno cosido", 950, "23")],
    plans: &[("Livro do mês", 1600, "6")],
    ..OFICINA
};

const GIVEN_NAMES: [&str; 8] = ["Rita", "Bruno", "Carla", "Duarte", "Inês", "João", "Marta", "Tiago"];
const SURNAMES: [&str; 3] = ["Exemplo", "Modelo", "Amostra"];
const FIRMS: [&str; 4] =
    ["Padaria Imaginária, Lda", "Atelier Suposto, Lda", "Transportes Hipotéticos, S.A.", "Clínica Fingida, Lda"];
const PLACES: [(&str, &str); 4] =
    [("1000-001", "Lisboa"), ("4000-001", "Porto"), ("3000-001", "Coimbra"), ("8000-001", "Faro")];

impl Profile {
    pub fn tax(&self, rate: &str, country: &str) -> TaxSpec {
        let tax = TaxSpec::new(rate, country);
        if self.prices_include_vat { tax.inclusive() } else { tax }
    }

    /// `tax` replaces the product's own.
    pub fn line(&self, &(description, price, rate): &Product, quantity: i64, tax: Option<TaxSpec>) -> LineSpec {
        let product = format!("prod_{}{price}", self.slug);
        let line = LineSpec::new(description, price * quantity).quantity(quantity).product(&product);
        match tax {
            Some(tax) => line.tax(tax),
            None if rate == UNTAXED => line.untaxed(),
            None => line.tax(self.tax(rate, "PT")),
        }
    }
}

/// Eight digits and their check digit.
pub fn nif(start: usize) -> String {
    let digits = start.to_string();
    let sum: usize = digits.bytes().zip((2..=9).rev()).map(|(digit, weight)| usize::from(digit - b'0') * weight).sum();
    format!("{digits}{}", if sum % 11 < 2 { 0 } else { 11 - sum % 11 })
}

fn in_portugal(name: &str, number: usize) -> BuyerSpec {
    let (postal_code, city) = PLACES[number % PLACES.len()];
    BuyerSpec::new(name).address("PT", postal_code, city)
}

/// Two in three give their NIF.
pub fn person(rng: &mut Rng) -> BuyerSpec {
    let number = rng.usize(..GIVEN_NAMES.len() * SURNAMES.len());
    let name = format!("{} {}", GIVEN_NAMES[number % GIVEN_NAMES.len()], SURNAMES[number / GIVEN_NAMES.len()]);
    let buyer = in_portugal(&name, number);
    if number.is_multiple_of(3) { buyer } else { buyer.custom_field("nif", &nif(19_999_900 + number)) }
}

pub fn firm(rng: &mut Rng) -> BuyerSpec {
    let number = rng.usize(..FIRMS.len());
    in_portugal(FIRMS[number], number).tax_id("eu_vat", &format!("PT{}", nif(59_999_900 + number)))
}

pub fn person_with_wrong_nif() -> BuyerSpec {
    in_portugal("Vasco Engano", 1).custom_field("nif", "123 456 780")
}

pub fn spaniard(rng: &mut Rng) -> BuyerSpec {
    let name = ["Lucía Ejemplo", "Pablo Ejemplo", "Carmen Muestra"][rng.usize(..3)];
    BuyerSpec::new(name).address("ES", "28001", "Madrid")
}

pub fn german_firm() -> BuyerSpec {
    BuyerSpec::new("Beispiel GmbH").address("DE", "10115", "Berlin").tax_id("eu_vat", "DE123456788")
}

pub fn american_firm() -> BuyerSpec {
    BuyerSpec::new("Example Inc.").address("US", "10001", "New York")
}
