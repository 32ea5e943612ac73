# A company's VAT position, and its thresholds.

step-vat = VAT position
step-vat-about = The NIF, the VAT regime and what the company sells. They never choose a rate: they stop an invoice that would contradict them.
audit-vat_profile_changed = Changed the VAT position
audit-other_turnover_changed = Changed the turnover made elsewhere
audit-product_profile_changed = Changed a product's kind or item

profile-nif = The company's NIF
profile-save-nif = Save the NIF
profile-since = { $regime }, from { $day }
profile-change = Record a change
profile-change-about = Earlier sales keep the position that they had. To correct an entry above, give its own date.
profile-regime = VAT regime
profile-regime-normal = Normal regime
profile-regime-art53 = Exempt under art. 53 (small business)
profile-regime-art9 = Exempt under art. 9 (health, teaching and others)
profile-from = In force from
profile-from-hint = As in the declaration of start or of changes of activity.
profile-period = VAT return
profile-period-monthly = Monthly
profile-period-quarterly = Quarterly
profile-region = Seat
profile-region-PT = Mainland
profile-region-PT-MA = Madeira
profile-region-PT-AC = Azores
profile-supplies = What it mostly sells
profile-supplies-hint = Goods and electronic services sold to consumers elsewhere in the EU count towards the 10,000 € of distance sales.
profile-supplies-services = Services, such as consulting, live classes or accommodation
profile-supplies-digital = Electronic services, such as software, recorded courses or e-books
profile-supplies-goods = Goods
profile-kind-services = Services
profile-kind-digital = Electronic services
profile-kind-goods = Goods
profile-oss = It is registered in the One-Stop Shop (OSS)
profile-in-oss = OSS
profile-save = Save the position
profile-replaces = This replaces “{ $regime }”, which is saved from { $day }.
profile-unstated-before = The company would have no regime before { $day }, so today's sales would not be checked against one. Give the day on which today's regime began.
profile-contradicts-exempt = { $count ->
    [one] 1 sale since then already has a document under M10
   *[other] { $count } sales since then already have documents under M10
}, which this regime does not allow. Check the day. If it is right, make the correction in the invoicing program.
profile-contradicts-taxed = { $count ->
    [one] 1 sale since then already has a document with Portuguese VAT
   *[other] { $count } sales since then already have documents with Portuguese VAT
}, which art. 53 does not allow. Check the day. If it is right, make the correction in the invoicing program.
profile-leaves-waiting = Sales past the limit of art. 53 have been waiting since { $day }. Those from before the new regime go on waiting, so it usually starts on that day.
profile-turnover = Turnover made elsewhere
profile-turnover-about = What Faturista has neither issued nor linked, including sales before the start date. In euros, net of VAT and of credit notes.
profile-domestic = In Portugal
profile-eu-consumers = Distance sales in the EU
profile-save-turnover = Save the turnover
profile-products = Products that differ
profile-products-about = For a product of another kind than the rest, or one that has its own item in the invoicing program.
profile-product = Product
profile-product-kind = Kind
profile-as-company = As the company
profile-item = Item's code in the invoicing program
profile-item-hint = Optional. In TOConline the item must exist. InvoiceXpress overwrites the item's description, price and tax with each sale's.
profile-item-named = Item { $code }
profile-save-product = Save the product

refusal-own_nif_invalid = That is not a valid Portuguese NIF. Check its nine digits.
refusal-buyer_is_seller = That is the company's own NIF. Give the buyer's.
refusal-listed_twice = “{ $list }” has two entries for { $value }. Keep one.
refusal-turnover_invalid = The other turnover of { $year } is negative or implausibly large.
refusal-item_code_invalid = An item's code is one line of up to { $limit } characters.
refusal-provider_nif_differs = The invoicing account belongs to NIF { $theirs }, and the company's is { $own }. Correct the NIF, or connect the company's own account.
problem-provider_nif_differs-title = The invoicing account has another NIF
problem-provider_nif_differs-advice = Its invoices would be another taxpayer's, so nothing is issued. In the set-up, correct the company's NIF or connect its own account.

finding-vat_profile_missing-title = VAT position to fill in
finding-vat_profile_missing = The company has not stated its NIF and its VAT regime.
finding-vat_profile_missing-advice = It goes on issuing. Until it answers, sales under M10 are held to the limit of art. 53, and every sale to a consumer elsewhere in the EU counts as a distance sale.
finding-threshold_near-title = Close to a VAT limit
finding-threshold_near = { $threshold ->
    [art53] Turnover in { $year } has reached 80% of the 15,000 € of art. 53.
   *[distance] Distance sales in { $year } have reached 80% of the 10,000 € limit.
}
finding-threshold_near-advice = Check that the turnover made elsewhere is up to date, and warn the client.
finding-threshold_passed-title = VAT limit passed
finding-threshold_passed = { $threshold ->
    [art53] { $level ->
        [ends_with_year] Turnover in { $year } has passed 15,000 €, so the exemption of art. 53 ends with that year. AT must be told by { $by }.
       *[crossed] Sales in { $year } have passed 18,750 €, so the exemption of art. 53 ends at once. AT must be told { $by ->
            [unknown] within 15 working days of the sale that passed it.
           *[known] by { $by }.
        }
    }
   *[distance] Distance sales in { $year } have passed 10,000 €. From the sale that passed it, and through the next year, they take the VAT of the buyer's country.
}
finding-threshold_passed-advice = For art. 53, file the declaration of changes. For distance sales, register for the OSS. Then record the new VAT position.

reason-threshold_crossed-title = Past a VAT limit
reason-threshold_crossed = { $threshold ->
    [art53] { $ended ->
        [true] Turnover in { $year } ended above 15,000 €, so the exemption of art. 53 no longer applies.
       *[false] This sale, or an earlier one that is waiting, takes the turnover of { $year } past 18,750 €, so it cannot be exempt under art. 53.
    }
   *[distance] { $ended ->
        [true] Distance sales in { $year } ended above 10,000 €, so this sale is taxed in the buyer's country.
       *[false] This sale, or an earlier one that is waiting, takes the distance sales of { $year } past 10,000 €, so it is taxed in the buyer's country.
    }
}
reason-threshold_crossed-advice = Update the company's VAT position and the tax that applies, or record why the sale does not count.
fix-position-title = Update the VAT position
fix-position-about = { $threshold ->
    [art53] Record the new regime from the day of the first sale that waits, and choose the VAT that applies. Or correct the turnover made elsewhere, and try these sales again.
   *[distance] If what the company sells or the turnover made elsewhere is wrong, correct it and try these sales again. Otherwise edit each sale's lines to give it the VAT of the buyer's country, and have Stripe charge that VAT from now on.
}
fix-uncounted-title = It does not count towards the limit
fix-uncounted = Why
fix-uncounted-hint = Such as the sale of a fixed asset. It is issued as planned and left out of the totals.
sale-uncounted = Outside the VAT limits

limit-art53-title = Limit of art. 53 in { $year }
limit-distance-title = Distance sales in the EU in { $year }
limit-at-least = At least { $total }
limit-of = of { $limit }
limit-exempt = Exempt under art. 53
limit-taxed = With Portuguese VAT
limit-elsewhere = Made elsewhere
limit-not-counted = Other sales, not counted
limit-last-year = Total of { $year }
limit-floor = Net of VAT and of credit notes, with drafts. Faturista knows only its own documents and the turnover stated for the company.
limit-catching-up = Sales from before the upgrade are still being counted.
