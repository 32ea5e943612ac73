//! Stops a sale whose tax does not suit where its goods went, or where its buyer is. It never chooses a tax.

use super::reason::Reasons;
use super::tax_rules::{Basis, Resolver};
use super::{BuyerKind, Party, PlanLine, ProviderTax, Reason, StatedTax, Supplies, VatRegion};

/// The first digits of the NIFs of companies and of public bodies.
const COMPANY_NIF_PREFIXES: [char; 2] = ['5', '6'];

pub(super) fn check(resolver: &Resolver, party: &Party, lines: &[PlanLine], reasons: &mut Reasons) {
    check_shipment(resolver, lines, reasons);
    check_region(resolver, party, lines, reasons);
}

fn check_shipment(resolver: &Resolver, lines: &[PlanLine], reasons: &mut Reasons) {
    if resolver.sale.shipped_to.as_deref() != Some("PT") || resolver.decisions.goods_left_portugal {
        return;
    }
    for code in lines.iter().filter_map(|line| line.exemption.as_deref()) {
        // M05 also exempts services, such as international transport.
        if code == "M16" || (code == "M05" && may_have_goods(resolver)) {
            reasons.add(Reason::ShippedWithinPortugal { exemption: code.to_owned() });
        }
    }
}

fn may_have_goods(resolver: &Resolver) -> bool {
    resolver.sale.lines.iter().any(|line| {
        let supplies = resolver.policy.supplies_of(line.product.as_deref(), resolver.occasion.day);
        supplies.is_none_or(|supplies| supplies == Supplies::Goods)
    })
}

fn check_region(resolver: &Resolver, party: &Party, lines: &[PlanLine], reasons: &mut Reasons) {
    let Some(region) = region_of_company(party) else { return };
    if resolver.decisions.whoever_buys {
        return;
    }
    let day = resolver.occasion.day;
    for line in lines {
        let is_stated = matches!(line.basis, Basis::Stated(_)) && !is_stripes_rate(resolver, &line.provider_tax);
        if is_stated && is_of_another_region(resolver, &line.provider_tax, region) {
            reasons.add(Reason::RegionDiffers { region, is_standing: false, product: None });
        }
    }
    if !lines.iter().any(|line| matches!(line.basis, Basis::DefaultTax(_))) {
        return;
    }
    for line in resolver.sale.lines.iter().filter(|line| line.taxes.is_empty() && line.gross.is_positive()) {
        let product = line.product.as_deref();
        let Some(instruction) = resolver.policy.instruction_for(product, BuyerKind::Portugal, day) else { continue };
        let StatedTax::ProviderTax(id) = &instruction.tax else { continue };
        let differs = resolver.catalog.tax(id).is_some_and(|tax| is_of_another_region(resolver, tax, region));
        if differs && !resolver.policy.holds_whoever_buys(product, &instruction.tax, day) {
            reasons.add(Reason::RegionDiffers { region, is_standing: true, product: instruction.product.clone() });
        }
    }
}

/// A person who edits the lines usually keeps the rate that Stripe charged.
fn is_stripes_rate(resolver: &Resolver, tax: &ProviderTax) -> bool {
    resolver.sale.lines.iter().flat_map(|line| &line.taxes).any(|charged| charged.rate == tax.rate)
}

/// A tax to which the provider gives no region is taken for the seat's.
fn is_of_another_region(resolver: &Resolver, tax: &ProviderTax, buyers_region: VatRegion) -> bool {
    if tax.rate.is_zero() {
        return false;
    }
    let seat = resolver.policy.vat_on(resolver.occasion.day).map(|position| position.region).unwrap_or_default();
    match &tax.region {
        Some(region) => region.parse().is_ok_and(|region: VatRegion| region != buyers_region),
        None => seat != buyers_region,
    }
}

/// `None` unless the buyer has a company's NIF and a Portuguese postcode.
fn region_of_company(party: &Party) -> Option<VatRegion> {
    let tax_id = party.tax_id.as_ref()?;
    if BuyerKind::of(party) != BuyerKind::Portugal || !tax_id.number.starts_with(COMPANY_NIF_PREFIXES) {
        return None;
    }
    let digits: String = party.address.postcode.as_ref()?.chars().filter(char::is_ascii_digit).collect();
    if !matches!(digits.len(), 4 | 7) {
        return None;
    }
    match digits[..4].parse().ok()? {
        1000..=8999 => Some(VatRegion::Mainland),
        9000..=9499 => Some(VatRegion::Madeira),
        9500..=9999 => Some(VatRegion::Azores),
        _ => None,
    }
}
