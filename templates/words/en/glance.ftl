# What lists and previews say of a sale, and the search.

column-sold = What was sold
column-rate = Rate
glance-no-description = No description
glance-other-lines = { $count ->
    [one] (+1 line)
   *[other] (+{ $count } lines)
    }
glance-no-country = Country unknown
glance-with-nif = with NIF
glance-tax-id-to-check = tax id to be checked
glance-buyer-portugal = final consumer
glance-buyer-eu_consumer = EU consumer
glance-buyer-eu_business = EU business
glance-buyer-other_consumer = consumer outside the EU
glance-buyer-other_business = business outside the EU
glance-no-name = No name
glance-awaited = Still being read…
glance-unavailable = Could not be read just now
glance-paid-differs = Total { $total }; paid through Stripe { $paid }
group-tick-all = Select all
group-tick-none = Select none
group-unlisted = { $count ->
    [one] Apply also to the one that is not listed
   *[other] Apply also to the { $count } that are not listed
    }
group-mixed = These sales differ in what was sold or in who bought it, so none is selected. Select those that take the same VAT.
refusal-products_differ = The selected sales are of different products. Select those of one product, or apply the VAT only to these sales.
preview-due = Due date
preview-corrects = Corrects
preview-others = The other sales
preview-others-cut = And { $count } more.
sale-open-pdf = PDF of { $number }
sale-printed-buyer = As the invoicing program has it on the document.
search-field = Name, NIF, e-mail or number
search-submit = Search
search-expired = That search was made in another session. Type it again.
search-in-subscriptions = Search subscriptions for this
companies-search = Name or NIF
companies-none-found = No company has that name or NIF.
subscriptions-standing-chased = Payment outstanding
subscriptions-standing-running = Running
subscriptions-standing-ended = Ended
sale-held = It is waiting.
column-base = Base
