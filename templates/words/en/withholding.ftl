# Income tax that a buyer withholds.
reason-withholding_invalid-title = Withholding does not fit
reason-withholding_invalid = { $check ->
    [rate] The amount withheld is no percentage of the net with up to two decimals, which is all that the invoicing program takes.
    [buyer] The buyer has no tax id, and a consumidor final withholds nothing.
   *[paid] The total less the withholding is not what was paid.
    }
reason-withholding_invalid-advice = Correct the withholding or the buyer, or issue without withholding.
fix-withholding-title = The buyer withheld tax
fix-withholding-about = The invoice keeps its total and its VAT, and shows the withholding. The receipt is for what was paid. Give the rate or the amount.
fix-withholding-shortfall = The payment is { $amount } short.
fix-withholding-rate = Rate on the net (%)
fix-withholding-amount = Or amount withheld
fix-withholding-tax = Tax
fix-withholding-tax-irs = IRS
fix-withholding-tax-irc = IRC
fix-withholding-always = Also for this customer's later payments that are short by this rate, and for all their invoices that are issued before payment
keep-withholding-title = This customer withholds tax
keep-withholding-about = The rate goes on this customer's next invoices on terms, and on later payments that are short by it. This invoice stays as it is. To change it, replace the document.
keep-withholding = Keep for later sales
sale-usual-withholding = This customer withholds { $rate } ({ $tax }), which is kept for their later sales.
audit-withholding_kept = Kept a customer's withholding rate
replace-withholding = Withholding
replace-no-withholding = Issue for the total, without withholding
refusal-withholding_and_none = You gave a withholding and also chose to issue without one. Keep only one of the two.
plan-withheld = Withheld at { $rate }
plan-payable = Less withholding
refusal-withholding_missing = Give either the withholding's rate or its amount.
refusal-withholding_rate_invalid = The withholding's rate must be above 0 and below 100, with up to two decimals, such as 11,5.
refusal-withholding_amount_invalid = The amount withheld must be above zero and below the sale's total.
refusal-withholding_needs_rate = To keep the withholding for later sales, give its rate and not its amount.
refusal-withholding_needs_customer = This sale has no Stripe customer, so the withholding cannot be kept for later sales.
refund-withholding = The invoice has withholding, so the credit note is larger than this amount and shows the difference as withheld.
refusal-withholding_rate_low = A rate that is kept for later sales must be at least 1. Give it as a percentage: 23, and not 0,23.
