audit-rules_adapted = Adapted the VAT rules to a change of regime
coverage-everyone = Whoever buys
coverage-buyer-portugal = Portugal or unknown country
coverage-buyer-eu_consumer = EU consumers
coverage-buyer-eu_business = EU businesses
coverage-buyer-other_consumer = Consumers outside the EU
coverage-buyer-other_business = Businesses outside the EU
coverage-from = from { $day }
coverage-until = until { $day }
coverage-between = { $from } to { $until }
coverage-days-about = Both days are included, and go by the date of the operation. What is already saved keeps the other days.
field-rule-from = From (optional)
field-rule-until = Until (optional)
field-rule-buyers = Only for these buyers (optional)
field-rule-buyers-hint = With none ticked, it covers all. A business abroad is a buyer with a foreign tax id.
field-standing-buyers = Whom it covers
field-standing-buyers-hint = Tick all five if it holds whoever buys, as for accommodation. A business abroad is a buyer with a foreign tax id.
field-document-date = Date of the document
field-document-date-hint = Whenever it is not the day of the operation, the document states that day. The VAT belongs to the operation's period either way.
dated-on-payment = The day of the payment, while the deadline and the series allow it
dated-on-issue = Always the day of issue
regime-rules-title = Rules and the change of regime
regime-rules-about = From { $day } the company is { $regime ->
    [art53] exempt under art. 53
    [art9] exempt under art. 9
   *[normal] under the normal regime
    }. Say what each case becomes. Earlier sales keep the rules that they had.
regime-rules-stripe = { $regime ->
    [normal] If Stripe is to charge the VAT from that day, turn it on in Stripe. Otherwise choose the VAT that prices include.
   *[exempt] Have Stripe stop charging Portuguese VAT on exempt sales from that day.
    }
regime-rules-default = No tax data: the default exemption
regime-rules-stops = Its sales will stop
regime-rules-charged = Stripe charges this VAT, so it can only be changed in Stripe. The rule stays for earlier sales.
regime-rules-choice = New treatment
regime-rules-choice-from = From { $day }
regime-rules-keep = Leave it as it is
regime-rules-end = Nothing: its sales wait for a person
regime-rules-leave = Change nothing
regime-rules-none = No rule, instruction or default exemption is affected.
regime-rules-unstated = The company has stated no VAT regime for that day.
regime-rules-unsettled = Some of these settings contradict the company's regime from { $day }, and their sales stop.
regime-rules-open = Go through the rules
fix-regime-title = Bring the rules in line with the regime
fix-regime-about = If it is the regime or its date that is wrong, correct it in the set-up.
fix-regime-setup = Open the set-up
fix-buyers = When kept, it covers
fix-buyers-hint = An exemption kept for all sales to Portugal becomes the default exemption, which also covers consumers abroad.
fix-goods-left-title = The goods left Portugal
fix-goods-left-about = Only if the company holds proof of their transport, such as when the address is a forwarder's.
fix-whoever-title = The rate holds whoever buys
fix-whoever-about = As for accommodation, meals or tickets, which are taxed where they are provided.
fix-whoever-keep = Make the standing instruction cover whoever buys, also from abroad
refusal-days_reversed = The last day, { $until }, is before the first, { $from }.
refusal-buyer_kind_unknown = “{ $value }” is not a kind of buyer. Use portugal, eu_consumer, eu_business, other_consumer or other_business.
refusal-buyers_unchosen = Choose at least one kind of buyer.
refusal-buyers_with_rate = Only an exemption can depend on the buyer. Untick them all: the rate is the one that Stripe charged.
refusal-instructed_rates_differ = { $product ->
    [all] The standing instructions for all products
   *[one] The standing instructions for { $product }
    } would give two different rates on the same day. A rate is never chosen by the buyer's address: give them one rate or separate dates, or have Stripe charge the VAT.
refusal-instructions_contradict = { $product ->
    [all] Two standing instructions for all products
   *[one] Two standing instructions for { $product }
    } would cover the same buyers on the same day with different outcomes. Remove one, or give them separate buyers or dates.
refusal-regime_contradicted = That contradicts the company's regime on those days. M10 is only for art. 53, under which no Portuguese VAT is charged.
reason-regime_conflict-title = Contradicts the VAT regime
reason-regime_conflict = { $regime ->
    [art53] It would carry Portuguese VAT, and the company has been exempt under art. 53 since { $since }.
   *[other] It would be exempt as M10, and since { $since } the company has not been under art. 53.
    } { $source ->
    [stripe] Stripe charged that VAT.
    [rule] That comes from a VAT rule.
    [default] That comes from a standing instruction or the default exemption.
   *[person] A person stated that for this sale.
    }
reason-regime_conflict-advice = Bring the rules and Stripe in line with the regime, or say what these sales are to carry.
reason-destination_differs-title = Destination does not match the VAT
reason-destination_differs = { $region ->
    [none] The exemption { $exemption } is for goods that leave Portugal, and the shipping address is in Portugal.
    [PT-MA] The buyer is a company with a postcode in Madeira, and the rate that a person stated is another region's.
    [PT-AC] The buyer is a company with a postcode in the Azores, and the rate that a person stated is another region's.
   *[PT] The buyer is a company with a postcode on the mainland, and the rate that a person stated is another region's.
    }
reason-destination_differs-advice = Check where the sale is taxed. Then change its VAT, or confirm that it is right.
