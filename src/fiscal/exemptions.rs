//! AT's table of VAT exemption codes, version 4.0 of 2026-06-18.

pub struct Exemption {
    pub code: &'static str,
    /// The wording that the document carries.
    pub mention: &'static str,
    pub legal_basis: &'static str,
}

const fn entry(code: &'static str, mention: &'static str, legal_basis: &'static str) -> Exemption {
    Exemption { code, mention, legal_basis }
}

pub const ALL: &[Exemption] = &[
    entry("M01", "Artigo 16.º, n.º 6 do CIVA", "Artigo 16.º, n.º 6, alíneas a) a d) do CIVA"),
    entry(
        "M02",
        "Artigo 6.º do Decreto-Lei n.º 198/90, de 19 de junho",
        "Artigo 6.º do Decreto-Lei n.º 198/90, de 19 de junho",
    ),
    entry("M04", "Isento artigo 13.º do CIVA", "Artigo 13.º do CIVA"),
    entry("M05", "Isento artigo 14.º do CIVA", "Artigo 14.º do CIVA"),
    entry("M06", "Isento artigo 15.º do CIVA", "Artigo 15.º do CIVA"),
    entry("M07", "Isento artigo 9.º do CIVA", "Artigo 9.º do CIVA"),
    entry("M09", "IVA - não confere direito a dedução", "Artigo 62.º alínea b) do CIVA"),
    entry("M10", "IVA - regime de isenção", "Artigo 53.º n.º 1 do CIVA"),
    entry("M11", "Regime particular do tabaco", "Decreto-Lei n.º 346/85, de 23 de agosto"),
    entry("M12", "Regime da margem de lucro - Agências de viagens", "Decreto-Lei n.º 221/85, de 3 de julho"),
    entry("M13", "Regime da margem de lucro - Bens em segunda mão", "Decreto-Lei n.º 199/96, de 18 de outubro"),
    entry("M14", "Regime da margem de lucro - Objetos de arte", "Decreto-Lei n.º 199/96, de 18 de outubro"),
    entry(
        "M15",
        "Regime da margem de lucro - Objetos de coleção e antiguidades",
        "Decreto-Lei n.º 199/96, de 18 de outubro",
    ),
    entry("M16", "Isento artigo 14.º do RITI", "Artigo 14.º do RITI"),
    entry("M19", "Outras isenções", "Isenções temporárias determinadas em diploma próprio"),
    entry("M20", "IVA - regime forfetário", "Artigo 59.º-D n.º 2 do CIVA"),
    entry("M21", "IVA - não confere direito à dedução", "Artigo 72.º n.º 4 do CIVA"),
    entry("M25", "Mercadorias à consignação", "Artigo 38.º n.º 1 alínea a) do CIVA"),
    entry("M26", "Isenção de IVA com direito à dedução no cabaz alimentar", "Lei n.º 17/2023, de 14 de abril"),
    entry("M30", "IVA - autoliquidação", "Artigo 2.º n.º 1 alínea i) do CIVA"),
    entry("M31", "IVA - autoliquidação", "Artigo 2.º n.º 1 alínea j) do CIVA"),
    entry("M32", "IVA - autoliquidação", "Artigo 2.º n.º 1 alínea l) do CIVA"),
    entry("M33", "IVA - autoliquidação", "Artigo 2.º n.º 1 alínea m) do CIVA"),
    entry("M34", "IVA - autoliquidação", "Artigo 2.º n.º 1 alínea n) do CIVA"),
    entry("M35", "IVA - autoliquidação", "Artigo 2.º n.º 1 alínea j) do CIVA - Verba 2.42 da Lista I"),
    entry("M40", "IVA - autoliquidação", "Artigo 6.º n.º 6 alínea a) do CIVA, a contrário"),
    entry("M41", "IVA - autoliquidação", "Artigo 8.º n.º 3 do RITI"),
    entry("M42", "IVA - autoliquidação", "Decreto-Lei n.º 21/2007, de 29 de janeiro"),
    entry("M43", "IVA - autoliquidação", "Decreto-Lei n.º 362/99, de 16 de setembro"),
    entry("M44", "IVA - Regras específicas - artigo 6.º", "Artigo 6.º do CIVA - Regras específicas"),
    entry("M45", "IVA - regime transfronteiriço de isenção", "Artigo 58.º-A do CIVA"),
    entry("M46", "IVA - e-TaxFree", "Decreto-Lei n.º 19/2017, de 14 de fevereiro"),
    entry("M99", "Não sujeito ou não tributado", "Outras situações de não liquidação do imposto"),
];

pub fn find(code: &str) -> Option<&'static Exemption> {
    ALL.iter().find(|exemption| exemption.code == code)
}

pub fn rests_on_buyer_abroad(code: &str) -> bool {
    matches!(code, "M05" | "M16" | "M40" | "M41" | "M44" | "M45" | "M46")
}

/// The buyer accounts for the VAT, so within the EU the document must carry their tax id.
pub fn is_reverse_charge(code: &str) -> bool {
    matches!(code, "M16" | "M30" | "M31" | "M32" | "M33" | "M34" | "M35" | "M40" | "M41" | "M42" | "M43")
}
