# The audit of a company's past, and the guard on late issuing.

tab-past = History
step-past = Audit the past
step-past-about = Compares up to 24 months of Stripe's payments with the documents that exist. It issues nothing.
step-past-summary = Never invoiced: { $missing }. Invoiced twice: { $twice }.
past-intro = Find the payments that were never invoiced, were invoiced twice or differ from their documents. Nothing is written to the invoicing program.
past-never = The company's past has not been audited.
past-new = Audit again
past-replaces = The new result takes the place of this one. What was linked or issued stays so.
past-from = Payments from
past-to = Until
past-compare-with = Compare with
past-source-provider = Every series in the invoicing program
past-source-files = SAF-T files, from any invoicing program
past-files = SAF-T files
past-files-hint = Only to compare with files. Choose them all at once, plain or zipped. They must cover the whole period; add the later months too, for late invoices and credit notes.
past-start = Start the audit
past-stop = Stop
past-resume = Go on
past-period = Payments from { $from } to { $to }
past-listing = Listing documents and payments. Documents so far: { $count }.
past-reading-payments = Reading the payments in Stripe: { $percent }%. Documents to compare with: { $count }.
past-matching = Comparing payments with documents.
past-leave = You can leave this page. The audit goes on, even after the server restarts.
past-unfinished = The audit has not finished. What it has read is kept.
past-stopped = The last audit was stopped before it had a result.
past-by = Started on { $time } by { $who }.
past-workbook = Download the workbook
past-summary = Summary
past-vat-sign = VAT at stake is positive where too little was invoiced, and negative where too much was.
past-vat-unknown = No VAT data
past-unreadable = { $count ->
    [one] 1 payment could not be read in Stripe, and is in no list: { $examples }.
   *[other] { $count } payments could not be read in Stripe, and are in no list. For example: { $examples }.
    }
past-without-vat-data = { $count ->
    [one] Stripe has no VAT data for 1 payment that was never invoiced. The VAT at stake leaves it out.
   *[other] Stripe has no VAT data for { $count } payments that were never invoiced. The VAT at stake leaves them out.
    }
past-files-until = The SAF-T files go up to { $day }. An invoice or a credit note issued later is seen only if Faturista has it on record.
past-column-result = Result
past-column-count = Count
past-column-vat = VAT at stake
past-column-payment = Payment
past-column-invoiced = Invoiced
past-column-uncredited = Refunded, not credited
past-column-why = Why
past-topic-missing = Never invoiced
past-topic-duplicated = Invoiced twice
past-topic-differs = Different total or VAT
past-topic-uncredited = Refunds never credited
past-topic-without_payment = Documents without a payment
past-topic-probable = Probable
past-topic-matched = Matched
past-about-missing = No standing document was found for these payments.
past-about-duplicated = More than one standing invoice for the same payment.
past-about-differs = The document is the payment's, but its total or its VAT is not Stripe's.
past-about-uncredited = Money went back, and the invoice has no credit note for it. These payments are in another list too.
past-about-without_payment = Invoices that no Stripe payment explains. They may have been paid in another way.
past-about-probable = A document resembles the payment, and a person has to confirm it.
past-about-matched = The document is surely the payment's, with the same total and VAT.
past-advice-missing = Link the matched and probable payments first. Then choose which of these to issue.
past-advice-duplicated = Credit or cancel the extra invoice in the invoicing program, and audit again.
past-advice-differs = Correct it in the invoicing program and audit again, or link it as it is.
past-advice-uncredited = Once the invoice is linked, its credit note is proposed for approval.
past-advice-without_payment = Check them against the bank and the till.
past-advice-probable = Link those that you recognise.
past-advice-matched = Linking lets old refunds be credited, and counts these sales towards the VAT thresholds.
past-clue-quoted = The document quotes the payment.
past-clue-shared_document = The document quotes this payment and others, so it cannot be linked to one.
past-clue-same_tax_id = Same NIF and amount.
past-clue-same_name = Same name and amount.
past-clue-similar_name = Same amount and a similar name.
past-clue-same_buyer = Same buyer.
past-clue-amount_only = Same amount, with no buyer to compare.
past-clue-other_name = Same amount, under another name.
past-clue-other_total = The total differs.
past-clue-other_vat = The VAT differs.
past-clue-other_tax_id = The NIF differs.
past-clue-far_apart = The dates are far apart.
past-clue-rivals = It would suit another payment too.
past-clue-names_another_payment = The document quotes a payment that is not this one.
past-clue-second_document = It has more than one invoice.
past-clue-split = Its documents add up to it.
past-clue-credit_unsure = A credit note that names no invoice may be for this one.
past-clue-maybe_replaced = It is credited in full, and another invoice may have been made in its place.
past-clue-cancelled = Its invoice was cancelled.
past-clue-credited = Its invoice was credited in full, and the money was not all refunded.
past-clue-contested = There are fewer documents than like payments, so the one without a document may be another of them.
past-nothing-alike = No document resembles it.
past-simplified = A simplified invoice cannot be linked.
past-refunded = Refunded without a credit note: { $amount }.
past-needs-provider = Linking and issuing need the invoicing program to be connected.
past-link-ticked = Link the ticked ones
past-link-whole = Link the whole list
past-issue-ticked = Preview the ticked ones
past-issue-whole = Preview the whole list
past-link-title = Check before linking
past-will-link = { $count ->
    [one] 1 payment, of { $total }, will be linked to its document.
   *[other] { $count } payments, { $total } in all, will be linked to their documents.
    }
past-link-about = Each document is read again first, and nothing is written to the invoicing program. A link is undone on its sale's page. Linked sales count towards the VAT thresholds, so take them out of any other turnover that the VAT profile states.
past-issue-about = An issued document cannot be deleted. Its VAT belongs to the period of the payment, whose return may have to be replaced. A sale with a question, or with a document that resembles it, waits for a person.
past-warn-probable = { $count ->
    [one] 1 pair is only probable.
   *[other] { $count } pairs are only probable.
    }
past-warn-differs = { $count ->
    [one] 1 document has another total or VAT than its payment, and is linked as it is.
   *[other] { $count } documents have another total or VAT than their payments, and are linked as they are.
    }
past-warn-contested = { $count ->
    [one] For 1 sale, it is not sure which of several like payments lacks the document.
   *[other] For { $count } sales, it is not sure which of several like payments lacks the document.
    }
past-warn-refunded = { $count ->
    [one] 1 sale was refunded. It is issued in full, and its credit note is then proposed.
   *[other] { $count } sales were refunded. They are issued in full, and their credit notes are then proposed.
    }
past-warn-uncredited = { $count ->
    [one] 1 payment has a refund without a credit note, which will be proposed for approval.
   *[other] { $count } payments have refunds without credit notes, which will be proposed for approval.
    }
past-link-submit = { $count ->
    [one] Link 1 payment
   *[other] Link { $count } payments
    }
past-issue-submit = { $count ->
    [one] Send 1 sale to be issued
   *[other] Send { $count } sales to be issued
    }
done-past_links = { $count ->
    [one] 1 link was requested.
   *[other] { $count } links were requested.
    }
done-past_issues = { $count ->
    [one] 1 sale was sent to be issued.
   *[other] { $count } sales were sent to be issued.
    }
past-requested = Requested
past-requests = { $count ->
    [one] 1 payment is still to be linked or sent for issuing.
   *[other] { $count } payments are still to be linked or sent for issuing.
    }
past-obstacles = { $count ->
    [one] 1 request could not be carried out. Its row in the list says why.
   *[other] { $count } requests could not be carried out. Their rows in the lists say why.
    }
past-obstacle-document_not_found = Not linked: the invoicing program does not have this document.
past-obstacle-document_changed = Not linked: the document was cancelled, or is not as the audit saw it. Audit again.
past-obstacle-document_taken = Not linked: the document already belongs to a sale.
past-obstacle-link_undone = Not linked: a person undid this link. If it was right after all, link it on the sale's page.
past-obstacle-sale_settled = Not done: the sale had been dealt with meanwhile. See its page.
past-obstacle-not_readable = Not done: the payment or its document could not be read. Try again.
audit-history_started = Started an audit of the past
audit-history_stopped = Stopped an audit of the past, or its requests
refusal-past_period_empty = The first day must not be after the last, nor in the future.
refusal-past_period_too_long = An audit covers at most { $limit } months. Choose a later first day.
refusal-past_without_stripe = Connect the company's Stripe account first.
refusal-past_without_provider = The company has no invoicing program connected. Connect one, or audit with SAF-T files.
refusal-past_busy = Another audit of the company, or what was asked from it, is still under way. Wait for it, or stop it.
refusal-past_too_many_documents = The files have more than { $limit } documents. Audit a shorter period, with fewer files.
refusal-past_day_uncovered = No file covers { $day }. Add that month's SAF-T, or shorten the period.
past-control-totals = { $count ->
    [one] 1 file's control totals do not agree with its documents, so it may lack some.
   *[other] The control totals of { $count } files do not agree with their documents, so they may lack some.
    }
refusal-in_file = { $name }: { $cause }
lookalike-link = Link { $document }
timeline-lookalike_dismissed = It was confirmed that { $document } is not this sale's invoice.
demo-newcomer-past = Its past sales were invoiced by hand, and not very well. Once it is connected, audit them under History.
