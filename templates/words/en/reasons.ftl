# Why a sale waits for a person, or was skipped.
reason-lines = { $count ->
    [one] (Line { $lines }.)
   *[other] (Lines { $lines }.)
    }
reason-zero_total = The total is zero, so there is nothing to invoice.
reason-before_start_date = It was paid before the company's start date, and may have been invoiced by hand.
reason-excluded = { $by ->
    [rule] It matches one of the company's exclusions, so something else invoices it.
   *[person] A person excluded it.
    }
reason-superseded = Its payment now belongs to the sale { $sale }.
reason-payment_conflict = Its payment already belongs to the sale { $sale }.
reason-invoice_missing = Checkout was to create a Stripe invoice for this payment, and none has appeared.
reason-maybe_invoiced_elsewhere = { $why ->
    [other_company] Another company here has received this same payment: the two share a Stripe account.
    [invoiced_by_other_company] Another company here, which may be archived, has already invoiced this payment. The invoice's number is in the sale's history. Exclude the sale, unless that invoice is to be annulled.
    [explained_while_open] Someone accounted for it while it was open, so it may have been invoiced by hand.
    [finalised_before_choice] It was open when the company chose to invoice at finalisation, so it may have been invoiced by hand.
    [start_date_moved] It was paid before the start date that the company had then, so it may have been invoiced by hand.
    [exclusion_removed] An exclusion covered it when it was paid, so something else may have invoiced it.
    [invoiced_before_restore] It had an invoice before a backup was restored, which Faturista does not find in the invoicing program. Link that invoice: its number is in the sale's history.
    [excluded_before_restore] It had been excluded or skipped before a backup was restored.
    [decided_before_restore] Someone had corrected it or decided about it before a backup was restored, and that was lost.
    [records_lost] It was paid before the data was restored or moved to this server, and someone may have excluded it or invoiced it by hand meanwhile.
    [left_by_removed_company] A company that was since reset or deleted had excluded it or left it unresolved, so it may have been invoiced elsewhere.
    [lookalike] The invoicing program has a document that resembles it and belongs to no sale ({ $documents }), so it may have been invoiced by hand.
    [partly_excluded] Only some of its products are excluded, so something else may invoice all or part of it.
    [merchant_of_record] Stripe is the merchant of record, so the company may not be the seller.
    [connected_account] It was made through Stripe Connect for another account, so the company may not be the seller.
   *[finalised_before_start] Stripe's invoice dates from before the start date, so it may have been invoiced by hand.
    }
reason-paid_outside_stripe = It was marked as paid, but the money did not come through Stripe.
reason-paid_differs = { $settlement ->
    [partial] Only part of it has been paid. It is issued by itself once the rest arrives.
    [customer_balance] The customer's balance at Stripe made the amount paid differ from the total.
    [credit_note] A Stripe credit note lowered the amount to pay.
   *[payments] The amount paid differs from the total.
    }
reason-negative_amount = It has a credit larger than the lines of the same tax, and a document cannot show negative amounts.
reason-amounts_inconsistent = { $check ->
    [rate] The VAT that Stripe charged does not match its rate.
    [levy] Stripe charged a tax that is not VAT, such as a tourist tax or a flat fee.
    [partial_tax] Stripe taxed only part of the price, or used an average of rates, and does not say how it is divided.
    [declared_tax] The payment states an amount of VAT that the company's default would not give.
    [several_taxes] Stripe charged more than one tax on the same line.
   *[total] The lines do not add up to the total.
    }
reason-description_missing = Nothing says what was sold, and the company has no default description.
reason-tax_missing = { $why ->
    [stripe_tax] Stripe Tax was to work out the VAT and did not, so no default applies. Check Stripe Tax and the customer's address in Stripe.
   *[no_data] Stripe has no VAT data for it, and { $buyer ->
        [eu_business] no instruction covers a business in another EU country. The default exemption never does.
        [other_business] no instruction covers a business outside the EU. The default exemption never does.
        [eu_consumer] no instruction or default exemption covers a consumer in another EU country.
        [other_consumer] no instruction or default exemption covers a consumer outside the EU.
       *[portugal] no default exemption applies.
        }
    }
reason-tax_unmapped = { $kind ->
    [taxed] No rule covers VAT at { POINT($rate) }%
   *[untaxed] No rule covers sales without VAT for the reason “{ $reason }”
    } { $place ->
    [none] with no country.
   *[named] in { $place }.
    }
reason-tax_mapping_invalid = { $provider_tax ->
    [exempt] The invoicing program has no 0% tax, or has several and none was chosen.
   *[other] The invoicing program's tax { $provider_tax } no longer exists, or has another rate.
    }
reason-exemptions_mixed = It needs several exemption codes ({ $codes }), and a document holds only one.
reason-series_missing = { $choice ->
    [none] No series has been chosen for { $year }.
   *[made] There is no { $kind } series registered with AT for { $year } (chosen: { $series }).
    }
reason-exchange_rate_missing = There is no ECB exchange rate for { $currency } on the day of the payment.
reason-tax_id_invalid = The buyer gave a tax id that is not valid, or that is foreign on a Portuguese address.
reason-tax_id_missing = The exemption { $exemption } needs the buyer's VAT id.
reason-country_missing = The exemption { $exemption } needs the buyer's country, which cannot be Portugal.
reason-name_missing = The buyer gave a tax id but no name.
reason-provider_mismatch = { $document ->
    [draft] The draft that the invoicing program made did not agree with the sale, and was deleted:
   *[other] The invoicing program already holds { $document }:
    } { $what ->
    [total] the total differs.
    [rounding] the total is a cent off, because the program rounds the net and the VAT apart. { rounding-cure }
    [vat] the VAT differs.
    [lines] the lines or their rates differ.
    [exemption] the exemption code differs.
    [withholding] the withholding differs.
    [buyer] the buyer's tax id differs.
    [series] the series differs.
    [date] the date differs.
    [cancelled] it was cancelled.
    [several] there is more than one document for this sale.
    [credit] it is a credit note for this invoice, made by hand, perhaps for this same refund.
    [receipt] it is a receipt for another amount.
   *[terms] its type or its terms differ.
    }
reason-provider_refused = The invoicing program refused it. Its own words are in the history.
reason-provider_failed = Every attempt failed, although the invoicing program answers other requests.
reason-outcome_unknown = { $step ->
    [receipt] The invoice was issued, but it is not known whether its receipt was.
    [email] The document was issued, but it is not known whether the e-mail was sent.
    [decision] What a person had decided about this sale was lost with the master key, or erased. Decide it again, or confirm that it may be issued as Stripe has it.
   *[account] The company changed its invoicing account while a document was under way in the old one. Delete its draft there, so that nothing is left, before you send it again. If it was issued there, do not send it again.
    }
reason-draft_deleted = Its draft was deleted in the invoicing program.
reason-credit_exceeds = The invoice was cancelled, or other credit notes leave less than this one needs.
reason-zero_total-title = Zero total
reason-before_start_date-title = Before the start date
reason-excluded-title = Excluded
reason-superseded-title = Taken over by another sale
reason-payment_conflict-title = Payment in two sales
reason-invoice_missing-title = Stripe invoice has not appeared
reason-maybe_invoiced_elsewhere-title = Perhaps invoiced elsewhere
reason-terms_undecided-title = Invoice on terms, paid late
reason-terms_undecided = It was paid more than five working days after Stripe finalised it, and the company has not said when it invoices on terms.
reason-terms_undecided-advice = Choose when the company invoices on terms. If it was invoiced by hand, link that document.
reason-voided-title = Voided in Stripe
reason-voided = It was voided in Stripe before it had a document.
reason-awaits_payment-title = Awaits payment
reason-awaits_payment = It is unpaid, and the company no longer invoices at finalisation. It is taken up again when it is paid.
reason-paid_outside_stripe-title = Paid outside Stripe
reason-paid_differs-title = Amount paid differs
reason-negative_amount-title = Negative amount
reason-amounts_inconsistent-title = Amounts do not add up
reason-description_missing-title = No description
reason-tax_missing-title = No VAT data
reason-tax_unmapped-title = VAT without a rule
reason-tax_mapping_invalid-title = VAT rule out of date
reason-exemptions_mixed-title = Several exemptions
reason-series_missing-title = Series missing
reason-exchange_rate_missing-title = Exchange rate missing
reason-tax_id_invalid-title = Invalid tax id
reason-tax_id_missing-title = VAT id missing
reason-country_missing-title = Country missing
reason-name_missing-title = Name missing
reason-provider_mismatch-title = Document does not agree
reason-provider_refused-title = Refused by the invoicing program
reason-provider_failed-title = Every attempt failed
reason-outcome_unknown-title = Outcome unknown
reason-draft_deleted-title = Draft deleted
reason-credit_exceeds-title = Nothing left to credit
reason-invoice_cancelled-title = Invoice cancelled
reason-invoice_cancelled = { $document } was cancelled in the invoicing program, so the payment has no invoice.
reason-stripe_failed-title = Stripe would not give the sale
reason-stripe_failed = Every attempt to read it from Stripe failed, although Stripe answers other requests.
reason-internal_error-title = Faturista failed
reason-internal_error = Every attempt failed inside Faturista itself. The error is in the history.
reason-link_undone-title = Link undone
reason-link_undone = A person undid its link to a document made by hand.
