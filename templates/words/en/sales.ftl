count-sales = { $count ->
    [one] 1 sale
   *[other] { $count } sales
    }
count-refunds = { $count ->
    [one] 1 refund
   *[other] { $count } refunds
    }
count-cases = { $count ->
    [one] 1 case
   *[other] { $count } cases
    }
done-nothing = Your change was not applied: this had been dealt with already, or changed meanwhile. Check how it stands now, and repeat if needed.
done-explained = { $count ->
    [one] The explanation was recorded.
   *[other] The explanation was recorded for { $count } cases.
    }
preview-issue-FR = { $count ->
    [one] Issue the invoice-receipt
   *[other] Issue { $count } invoice-receipts
    }
preview-issue-FT = { $count ->
    [one] Issue the invoice
   *[other] Issue { $count } invoices
    }
preview-issue-NC = { $count ->
    [one] Issue the credit note
   *[other] Issue { $count } credit notes
    }
preview-draft = { $count ->
    [one] Create the draft
   *[other] Create { $count } drafts
    }
refund-status = { $status ->
    [voided] voided in Stripe
    [succeeded] made
    [failed] failed
    [released] only released a hold
    [canceled] cancelled
   *[other] pending
    }
queue-about = What needs a person, in every company, by legal deadline.
queue-reviewer = Reviewer
all-reviewers = Everyone
all-states = All states
queue-stopped = Company held up
queue-since = since { $day }
queue-server = This server
queue-see = See
queue-empty = Nothing to do
queue-empty-help = No sale, refund or company is waiting for a person.
queue-empty-filtered = Nothing waits for a person under this filter.
queue-no-companies = No companies yet
queue-no-companies-help = Connect a client's Stripe account and invoicing program, rehearse with their real payments, and only then turn issuing on.
queue-add-company = Add the first company
figure-to-invoice = Sales to invoice
figure-past-deadline = Past the deadline
figure-credits = Credit notes
figure-others = Other matters
deadline-today = Due today
deadline-running = Late · limit { $day }
deadline-past = Past the fifth working day
deadline-other-month = Crosses into another month
documents-none = No document has been issued.
documents-maybe = Each sale's page shows what was issued.
documents-some = No other will be issued until you decide.
group-has-invoice = Already has an invoice
group-tick = Select
group-deadline = Deadline
group-other-reasons = Has other reasons too
group-open-sale = Open the sale
finding-explain = Explain
finding-note = What you checked or did
finding-note-hint = It leaves the queue, and your note stays on record.
finding-explain-submit = Record the explanation
finding-explained = Explained by { $person }: { $note }
fix-preview = Preview
fix-no-lists = The invoicing program is not answering, so its taxes and series cannot be listed. Try again in a few minutes.
fix-covered-title = The settings now cover this
fix-covered-about = What was missing has been saved since. Try again to see the documents and issue them.
fix-rule-title = Save the missing rule
fix-rule-tax = The invoicing program's tax
fix-rule-tax-hint = Only taxes with this percentage are listed; mind the region. If the right one is missing, create it there first.
fix-rule-exemption = Exemption code
fix-any-country = For this reason in any country
fix-mapping-title = Correct the rule
fix-stated-title = Say what the price includes
fix-stated = VAT included in the price, or exemption
fix-keep = Apply to
fix-keep-once = Only these sales
fix-keep-product = This product, from now on
fix-keep-company = All the company's sales without VAT data, from now on
fix-series-title = Choose the series for { $year }
fix-series = Series
fix-series-hint = Only those registered with AT are listed. A new one is created in the invoicing program.
fix-description-title = Set a default description
fix-description = Description
fix-description-hint = Used whenever Stripe has none. Say what is sold: “services” is not enough.
fix-terms-title = Choose when to invoice
fix-amount-title = Choose the amount
fix-amount = Issue for
fix-amount-total = The sale's total
fix-amount-paid = The amount paid through Stripe
fix-as-policy = Always do so when customer balance is used
fix-exchange-title = Enter the exchange rate
fix-exchange = Exchange rate
fix-exchange-label = { $currency } for one euro
fix-buyer-title = Correct the buyer
fix-buyers-differ = These sales have different buyers. Open each one to correct it.
fix-tax-id = NIF or VAT id
fix-name = Name
fix-country = Country (PT, ES…)
fix-for-customer = For this customer's later sales too
fix-final-consumer = Issue to “consumidor final”
fix-connect-title = The company is always the seller
fix-connect-about = Sales that name another account are issued in full from now on. Only if the company sells in its own name, and those accounts do not invoice the buyer.
fix-anyway-title = Issue it here
fix-anyway-about = Only if you have checked that no document exists, and that nothing else will issue one.
fix-anyway = I checked: preview
fix-take-title = Move the payment here
fix-take-about = The other sale is then left uninvoiced. This works only while it has no standing document.
fix-confirm-title = Send again
fix-confirm-about = Only after you have looked in the invoicing program and found nothing.
fix-confirm = I checked: nothing is there
fix-others = Other options
fix-retry = Try again
fix-redraft = Make the draft again
fix-include = Undo the exclusion
fix-skip-step = Go without the receipt or e-mail
fix-one-by-one = To edit lines or link a document made by hand, open the sale.
fix-exclude-title = Exclude from invoicing
fix-exclude-note = Reason
fix-exclude-note-hint = It stays on record, and the exclusion can be undone.
fix-exclude = Exclude
preview-title = Check before issuing
preview-not-an-invoice = Preview. This document is not an invoice (Este documento não serve de fatura).
preview-first = The first { $count } are shown.
preview-series = series { $series }
preview-name-altered = Another customer in the invoicing program has this name, and it allows no two alike. To print the name alone, rename that customer there first.
preview-name-unknown = The invoicing program did not answer. If another customer there has this name, a short code is printed after it.
preview-stays = It would still not be issued
preview-save = Save
preview-send-again = Send again
preview-paused = The company is paused: nothing is issued until it is active.
preview-saves-rule = The rule will be saved, and will serve later sales too.
preview-saves-series = The series will be saved for that year.
preview-saves-default = The choice will be saved in the company's settings, and will serve later sales too.
refund-title = Refund
voiding-title = Voided invoice
voiding-about-none = There is nothing to credit: the sale has no standing invoice, or all that it made payable was paid.
refund-proposal = Proposed credit note for { $number }
refund-proposal-about = Same buyer, rates and exemption as the invoice. You can change the split, keeping its total.
refund-left = Left
refund-part = To credit (€)
refund-reason = Reason
refund-reason-hint = Printed on the credit note, in Portuguese.
refund-approve-ticked = Approve those selected
refund-dismiss = Dismiss the credit note
refund-dismiss-note = Why none is needed
refund-reopen = Propose it again
refund-link = Link one made by hand
refund-link-number = Its number
refund-link-number-hint = Such as NC WEB/3. Separate several with commas.
refund-if-different = If its total is not the refund's
refund-if-different-refuse = Do not link it
refund-if-different-propose_rest = Link it as part, and propose a credit note for the rest
refund-if-different-accept = Link it, and count the refund as credited
refund-unlink-title = Linked to the wrong credit note?
refund-unlink-about = The credit note stays in the invoicing program. The refund waits for approval again.
refund-has-note = Credited by { $number }, of { $day }.
refund-about-none = A credit note is proposed once the refund has succeeded and its sale has an issued invoice.
refund-about-approved = The credit note was approved and is on its way. If the company works with drafts, finalise it in the invoicing program.
refund-about-dismissed = A person decided that no credit note is needed. The reason is in the sale's history.
refund-about-issued = Its credit note was issued.
refund-about-proposed = The invoice's lines are not available here. Make the credit note in the invoicing program, and link it.
refund-about-review = Make the credit note in the invoicing program and link it, or dismiss it.
credit-none = No credit note
credit-proposed = To approve
credit-approved = Approved
credit-issued = Credited
credit-dismissed = Dismissed
credit-review = Stopped
state-pending = To be issued
state-draft = Draft
state-issued = Issued
state-review = In review
state-skipped = Not invoiced
kind-FT = Invoice
kind-FR = Invoice-receipt
kind-RC = Receipt
kind-NC = Credit note
document-final = Issued
document-cancelled = Cancelled
document-replaced = Replaced
document-by-hand = made by hand
document-rounding = rounding { $amount }
column-paid-on = Paid on
column-currency = Currency
column-refunded = Refunded
column-documents = Documents
column-document-date = Document's date
column-reasons = Reasons
column-event = Event
sales-export = Export CSV
sales-from = From
sales-to = To
sales-empty = No sales
sales-empty-help = None matches these filters. Payments appear here seconds after Stripe reports them.
search-title = Search
search-empty = Nothing found
search-empty-help = Use whole words of a name, or a whole document number (FR WEB/12), NIF, e-mail address, Stripe id or Stripe invoice number.
search-cut = Only the latest { $count } are shown.
sale-paid-at = Paid on { $time }
sale-in-stripe = Open in Stripe
sale-pending = It is on its way to the invoicing program.
sale-refresh = Refresh
sale-draft = The draft is in the invoicing program, and is not an invoice until a person finalises it there.
sale-request-pending = { $request ->
    [link] It will be linked to { $documents } once the invoicing program confirms that its draft is deleted.
    [exclude] It will be excluded once the invoicing program confirms that its draft is deleted. Do not invoice it by hand until then.
   *[retry] It will be planned again once the invoicing program confirms that its draft is deleted.
    }
sale-stripe-lines = In Stripe
sale-document-lines = On the document
sale-stripe-down = Stripe did not answer, and this is not kept here. Load the page again in a moment.
sale-lines-lost = Its lines are not available here. The PDF has them.
sale-no-tax-data = no data
sale-buyer = Buyer
sale-buyer-live = Read from Stripe just now; it is not kept here.
sale-tax-id = NIF
sale-corrected = Corrected to
sale-final-consumer = Consumidor final
sale-address = Address
sale-payment = Payment
sale-received = Received
sale-exchange = Exchange rate
sale-ecb = ECB, { $day }
sale-subscription = Subscription
sale-decided-by = { $person } made decisions about this sale.
sale-customer-correction = A correction is kept for this customer's later sales.
sale-undo = Withdraw
sale-reversals = Refunds and disputes
sale-history = History
sale-reply = The reply
source-invoice = invoice
source-checkout = Checkout
source-payment_intent = single payment
origin-invoice = from Stripe's invoice
origin-checkout = from Checkout
origin-custom_field = from a custom field
origin-metadata = from metadata
origin-charge = from the charge
origin-calculation = from Stripe Tax's calculation
origin-customer = from the customer's record
origin-event = from Stripe's notice
origin-accountant = entered here
method-credit_card = credit card
method-debit_card = debit card
method-multibanco = Multibanco
method-mb_way = MB WAY
method-direct_debit = direct debit
method-transfer = bank transfer
method-other = other means
basis-rule = Rule: { $rule }
basis-default = The company's default exemption
basis-stated = Stated by { $person }
basis-standing = Standing instruction of { $person }
basis-document = As in the invoicing program
lines-title = Edit the lines
lines-about = Amounts include VAT, and must add up to { $total }. A line without an amount is left out.
lines-negative = Take these credits off the other lines
lines-gross = With VAT
link-title = Link a document made by hand
link-about = Faturista reads it from the invoicing program, compares it with the sale, and then issues nothing for this sale.
link-numbers = Document number
link-numbers-hint = Such as FR WEB/12. Separate several with commas.
link-read = Read and compare
link-agrees = The total agrees with the sale.
link-differs = The total is not the sale's.
link-accept = Link it even if the total differs
link-submit = Link
replace-title = Replace the document
replace-about = For a wrong or late NIF, name or withholding. An issued document cannot be changed, so it is voided and a new one is issued. The payment stays linked to both.
replace-step-void = 1. Void the original
replace-step-issue = 2. Issue the new one
replace-how = In the invoicing program, cancel it (its receipt first, if it has one) or credit it in full. For a wrong NIF, AT's guidance is to cancel; if that month was already reported, its SAF-T is sent again. Faturista never cancels anything.
replace-check = I have done it: check again
replace-stands = Still stands
replace-credited = Credited in full
replace-part-credited = { $amount } credited
replace-blank = What you leave blank stays as it was last corrected, or else as it is in Stripe.
replace-later = Available once the invoicing program shows the original cancelled or fully credited.
events-about = What Stripe has reported. Replaying one reads Stripe again, and never issues twice.
events-empty = No events
events-empty-help = They appear once a company's Stripe webhook points here.
events-replay = Replay
events-swept = found by the sweep
event-processing = Processing
event-processed = Processed
event-ignored = Ignored
event-failed = Failed
done-linked = The document was linked.
done-nothing_left = That is no longer in the queue.
done-trying_again = It is being tried again.
audit-default_saved = Saved a default for later sales
refusal-nothing_ticked = Select at least one row.
refusal-buyers_differ = These sales have different buyers. Correct each on its own page.
refusal-correction_missing = Enter the tax id, the name or the country.
refusal-description_missing = Write what is sold.
sale-no-standing-invoice = No invoice stands for this sale.
sale-unpaid = Not paid yet
sale-part-paid = Paid in part
sale-voided = Voided in Stripe
sale-written-off = Written off
sale-receipts-by-hand = This invoice was made by hand, so Faturista issues no receipt for its payments. Make them in the invoicing program.
sale-tax-point = Tax point
sale-unlink-title = Linked to the wrong document?
sale-unlink-about = The document stays in the invoicing program. The sale goes back to review, and nothing is issued until you confirm it.
sale-unlink = Undo the link
documents-issued = The invoice itself is issued.
done-unlinked = The link was undone.
refund-by-hand-title = This refund may be credited already
refund-by-hand = { $number }, of { $total }, was made by hand for this sale and belongs to no refund.
refund-by-hand-advice = If it is for this refund, link it. Approving would credit the buyer twice.
refund-unrelated = Credit notes made by hand
refund-unrelated-note = { $number } is not for this refund
refund-shortfall = Only { $left } is left to credit, so { $shortfall } of this refund would have no credit note.
refund-accept-shortfall = Credit only what is left
preview-refunds-left-out = { $count ->
    [one] One refund is left out. Open it to decide.
   *[other] { $count } refunds are left out. Open each to decide.
    }
