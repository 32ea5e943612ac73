audit-tax_rule_saved = Saved a VAT rule
audit-series_chosen = Chose a series
refusal-provider_tax_unknown = The invoicing program has no tax “{ $value }” above 0%. Choose one from its list.
refusal-exempt_tax_missing = It is not clear which 0% tax exempt lines should take. Create one in the invoicing program or, if there are several, choose one on the company's VAT rules page.
refusal-rates_disagree = Stripe charged { $charged }% and that choice is { $mapped }%. Choose one with the same rate.
refusal-series_unregistered = The invoicing program has no series { $series } registered with AT for { $kind }. Register it there, or choose another.
