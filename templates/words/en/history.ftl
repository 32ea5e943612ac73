failure = { $service ->
    [stripe] Stripe
    [ecb] The ECB
   *[provider] The invoicing program
    } { $cause ->
    [credentials] rejected the credentials. Check them and save them again.
    [permission] says that the key lacks a permission. Add it to the key.
    [throttled] asks for a pause. Try again in a minute.
    [quota] says that the plan's quota of documents is spent.
    [not_found] has no such record.
    [refused] refused the request.
    [date_behind_series] refused a date earlier than the last one of the series.
   *[other] is not answering. Try again in a few minutes.
    }
timeline-received = Received from Stripe, as { $source ->
    [checkout] a Checkout sale
    [payment_intent] a single payment
   *[invoice] an invoice
    }.
timeline-voided = The invoice was voided in Stripe.
timeline-refund = Refund { $id }: { $status ->
    [succeeded] made
    [failed] failed
    [released] only released a hold
    [canceled] cancelled
   *[other] pending
    }.
timeline-dispute = Dispute { $id }: { $status ->
    [won] won
    [lost] lost
    [warning_closed] closed
    [prevented] prevented
   *[other] open
    }.
timeline-confirmed = { $again ->
    [true] Checked in the invoicing program, and sent again.
   *[false] Checked in the invoicing program; the pending step was dropped.
    }
timeline-updated = Its payments changed at Stripe.
timeline-skipped = Not to be invoiced: { $reasons }.
timeline-sent_to_review = Sent to review: { $reasons }.
timeline-attempt_failed = Attempt { $attempt } failed.
timeline-draft_created = { $kind } draft created, read back and found to agree.
timeline-draft_deleted = { $kind } draft deleted.
timeline-issued = { $document } issued.
timeline-adopted = { $document } already existed in the invoicing program, and agrees.
timeline-cancelled = { $document } was cancelled in the invoicing program.
timeline-emailed = { $document } e-mailed to the buyer.
timeline-retried = Tried again.
timeline-decided = A person decided how to issue it.
timeline-excluded = Excluded.
timeline-linked = { $document }, made by hand, was linked.
timeline-replaced = { $document } is to be replaced.
timeline-too_late = The request came after the document was issued, and had no effect.
timeline-credit_approved = Credit note approved for the refund { $id }.
timeline-credit_dismissed = Credit note dismissed for the refund { $id }.
timeline-credit_reopened = The refund { $id } awaits a decision again.
timeline-credit_stopped = The credit note for the refund { $id } stopped: { $reasons }.
audit-company_applied = Applied a company's settings
audit-company_created = Added a company
audit-platform_applied = Saved the Connect platform
audit-sale_retried = Retried a sale
audit-sale_excluded = Excluded a sale
audit-sale_decided = Decided how to issue a sale
audit-sale_undecided = Withdrew the decisions about a sale
audit-sale_confirmed = Checked a sale in the invoicing program
audit-sale_linked = Linked a document made by hand
audit-sale_replaced = Replaced a document
audit-payment_taken = Moved a payment to another sale
audit-credit_approved = Approved a credit note
audit-credit_dismissed = Dismissed a credit note
audit-credit_reopened = Reopened a refund
audit-credit_unlinked = Unlinked a credit note made by hand
audit-credit_linked = Linked a credit note made by hand
audit-finding_explained = Explained a difference
audit-event_replayed = Replayed an event
audit-work_retried = Asked for held work to be tried at once
timeline-requested = { $request ->
    [link] A link was asked for. It waits for the draft to be deleted.
   *[exclude] Its exclusion was asked for. It waits for the draft to be deleted.
    }
timeline-unlinked = The link to { $document } was undone.
timeline-restored = The invoicing program shows that { $document } is not cancelled after all.
audit-sale_unlinked = Undid a link to a document made by hand
