//! The stored form of a filed return's figures.

use rust_decimal::Decimal;

use super::states::VatRegionV2;
use super::{stored_enum, stored_struct};
use crate::fiscal::Period;
use crate::fiscal::calendar::Month;
use crate::fiscal::returns::{Amounts, Field, Figure, Gap, Supply};

stored_struct!(AmountsV2 for Amounts { net: i64, tax: i64 });

stored_enum!(FigureV2 for Figure {
    Field { region: VatRegionV2, field: FieldV2 },
    Unassigned { gap: GapV2, region: String, rate: Decimal, exemption: Option<String> },
    Annex { month: Month, nif: Option<String> },
    Recapitulative { country: String, vat_number: String, kind: u8 },
    Oss { country: String, supply: SupplyV2, rate: Decimal },
    OssCorrection { country: String, quarter: Period },
    OssAmendment { country: String, quarter: Period, filed: Period },
});

stored_enum!(FieldV2 for Field {
    ReducedBase,
    ReducedTax,
    IntermediateBase,
    IntermediateTax,
    StandardBase,
    StandardTax,
    IntraEu,
    WithDeduction,
    WithoutDeduction,
    Adjustments,
});

stored_enum!(GapV2 for Gap { Unpaired, BuyerUnknown, RateUnknown, ForeignTax, NoField });

stored_enum!(SupplyV2 for Supply { Goods, Services });
