problem-stripe_credentials_rejected-title = Stripe rejects the key
problem-stripe_credentials_rejected-advice = The key was revoked, lacks a permission, or the account was disconnected. Connect Stripe again in the company's set-up; everything then resumes by itself.
problem-stripe_unavailable-title = Stripe is not answering
problem-stripe_unavailable-advice = Nothing is lost, and there is nothing to do: the payments are read as soon as it answers.
problem-provider_credentials_rejected-title = The invoicing program rejects the credentials
problem-provider_credentials_rejected-advice = No documents are being issued. Save new credentials, or authorise again, in the company's set-up; the waiting sales then go out by themselves.
problem-provider_unavailable-title = The invoicing program is not answering
problem-provider_unavailable-advice = Sales wait in order and are issued as soon as it answers. Do not issue them by hand unless you then link the documents here.
problem-provider_quota-title = The invoicing plan has run out
problem-provider_quota-advice = The account has reached its limit of documents, or its licence has lapsed. Ask the client to renew it; the waiting sales then go out by themselves.
problem-account_shared-title = Account shared with another company
problem-account_shared-advice = Another company uses the same Stripe account or the same series, so this one has stopped. Correct its key or its series.
late-pending-title = Not yet invoiced
late-pending-advice = These sales are waiting for the invoicing program. See whether the company is paused or has a problem.
late-draft-title = Drafts to finalise
late-draft-advice = A draft is not an invoice. Finalise them in the invoicing program; Faturista notices by itself.
credits-proposed-title = Credit notes to approve
credits-proposed-advice = Invoiced sales were refunded or voided in Stripe. Check each proposed credit note and approve it.
credits-approved-title = Credit notes under way
credits-approved-advice = They were approved and are not issued yet. If the company works with drafts, finalise them in the invoicing program.
credits-review-title = Credit notes that stopped
credits-review-advice = Open each to see why. Then approve it again, link one made by hand, or dismiss it.
reason-payment_conflict-advice = If the other sale's document covers it, exclude this one. Otherwise move the payment here.
reason-invoice_missing-advice = It resolves itself if the invoice appears. If you know that it will not, issue from the payment.
reason-maybe_invoiced_elsewhere-advice = See whether a document exists. Link it if so; otherwise issue it, or exclude the sale.
reason-paid_outside_stripe-advice = If the money arrived and nobody invoiced it, issue it for the total. Otherwise link its document or exclude it.
reason-paid_differs-advice = Choose between issuing for the total and for the amount paid, or state the tax that the buyer withheld.
reason-negative_amount-advice = Edit the lines, keeping the total. If the total itself is negative, credit the earlier invoice by hand and exclude this sale.
reason-amounts_inconsistent-advice = Check the sale in Stripe and edit the lines, keeping the total.
reason-description_missing-advice = Give the company a default description, or edit this sale's lines.
reason-tax_missing-advice = Say which VAT the price includes, or which exemption applies.
reason-tax_unmapped-advice = Save the missing rule. It serves these sales and all later ones.
reason-tax_mapping_invalid-advice = Correct the rule in the company's VAT rules, then try again.
reason-exemptions_mixed-advice = Make one document for each exemption by hand and link them, or edit the lines.
reason-series_missing-advice = Choose a series that is registered with AT for that year.
reason-exchange_rate_missing-advice = Enter the selling rate of a bank in Portugal for the day of the payment.
reason-tax_id_invalid-advice = Ask the buyer for the right one and correct it, or issue to “consumidor final”.
reason-tax_id_missing-advice = Ask the buyer for their VAT id and enter it.
reason-country_missing-advice = Enter the buyer's country.
reason-name_missing-advice = Enter the buyer's name.
reason-provider_mismatch-advice = Look in the invoicing program. Link the document if it is right, replace it if it was cancelled, or try again once the cause is mended.
reason-provider_refused-advice = Read the reply in the sale's history, mend the cause and try again.
reason-provider_failed-advice = Try again. Faturista first looks for any document that an earlier attempt left.
reason-outcome_unknown-advice = Look in the invoicing program, and say what you found. Nothing is repeated until you do.
reason-draft_deleted-advice = If nothing was issued in its place, confirm and send it again. Otherwise link that document.
reason-credit_exceeds-advice = Link the credit note that exists, or dismiss this one.
reason-invoice_cancelled-advice = Replace it, link the one that was made in its place, or exclude the sale.
reason-stripe_failed-advice = Open the sale in Stripe to see that it is still there, and try again.
reason-internal_error-advice = Try again. If it fails again, tell whoever looks after the server.
reason-link_undone-advice = Link the right document. If there is none, confirm that it should be issued, or exclude the sale.
queue-how-many = How many
count-waiting = { $count ->
    [one] 1 sale waiting
   *[other] { $count } sales waiting
    }
check-draft-title = Already finalised?
check-draft-about = Faturista looks at drafts from time to time. This has it look now.
check-draft = Check now
forecast-documents = { $count ->
    [0] No document would be made.
    [one] 1 sale gets its document, of { $total }.
   *[other] { $count } sales get their documents, of { $total } in all.
    }
forecast-held = { $count ->
    [one] 1 gets none:
   *[other] { $count } get none:
    }
forecast-progress = { $planned } of { $total } sales are checked so far. Nothing is issued yet.
preview-follow-ups = { $count ->
    [one] 1 sale has its receipt or its e-mail sent again.
   *[other] { $count } sales have their receipts or e-mails sent again.
    }
preview-already-invoiced = { $count ->
    [one] 1 sale already has an invoice, whose number is in its history. A new one would be its second invoice.
   *[other] { $count } sales already have an invoice, whose number is in each one's history. A new one would be a second invoice.
    }
preview-may-stop-again = { $count ->
    [one] 1 was stopped by what the invoicing program or VIES answered, and may be stopped again.
   *[other] { $count } were stopped by what the invoicing program or VIES answered, and may be stopped again.
    }
preview-issue-documents = Issue { $count } documents
activation-none-waiting = No sale is waiting to be issued.
activation-unplanned = { $count ->
    [one] 1 sale is waiting. It could not be checked just now.
   *[other] { $count } sales are waiting. They could not be checked just now.
    }
queue-resolve = Resolve
