step-selftest = Self-test
step-selftest-about = Try the real accounts with drafts that are deleted again, before anything is finalised.
step-selftest-summary = { $state ->
    [passed] Passed.
    [failed] It failed. See what to mend.
    [overridden] An administrator allowed finalising without a pass.
   *[untested] Needed before documents are finalised automatically.
    }
audit-selftest_started = Started a self-test
audit-selftest_overridden = Allowed finalising without a passed self-test
done-selftest_overridden = Recorded. The company can now be set to finalise.
refusal-selftest_unconnected = The self-test needs Stripe and the invoicing program. Connect both first.
refusal-selftest_awaits_takeover = This server does not call the invoicing programs until someone confirms that no other runs on the same data. Confirm that first.
refusal-selftest_required = Documents are finalised automatically only once the self-test has passed. Run it from the company's set-up, or leave documents as drafts for now.
finding-selftest_due-title = Self-test to run
finding-selftest_due = { $state ->
    [failed] The company's last self-test failed.
   *[untested] The company's invoicing account has had no self-test.
    } Its sales go on as before.
finding-selftest_due-advice = Run it from the company's set-up. It issues nothing.
finding-receipt_series_differs-title = Receipt in another series
finding-receipt_series_differs = The invoicing program issued { $document }, although the series { $series } was asked for.
finding-receipt_series_differs-advice = The receipt is valid. Make that series the program's default for receipts, or explain the difference.

selftest-open = Open the self-test
selftest-use-drafts = Start with drafts instead
selftest-before = What the self-test does
selftest-notice = It reads from Stripe and the invoicing program, and creates some drafts, reads them back and deletes them. It never finalises or e-mails a document, or issues a receipt.
selftest-start = Run the self-test
selftest-again = Run it again
selftest-running = The self-test is running
selftest-leave = It can take a few minutes. This page updates by itself, and you may leave it. Do not finalise the test drafts.
selftest-passed = The self-test passed.
selftest-limits = Drafts cannot show how finalising, receipts and e-mail behave, so read the first final document yourself.
selftest-failed = { $count ->
    [one] The self-test failed on one check.
   *[other] The self-test failed on { $count } checks.
    }
selftest-by = Started on { $time } by { $who }
selftest-override = Allow finalising without a pass
selftest-override-about = For a check that cannot pass and does not concern this company, such as foreign buyers when it has none. Every draft is still compared with its sale before it is finalised. Your name and reason are recorded.
selftest-override-note = Reason
selftest-override-submit = Allow finalising
selftest-overridden = On { $time }, { $who } allowed finalising without a pass:
selftest-verdict-passed = Passed
selftest-verdict-noted = Note
selftest-verdict-skipped = Not tried
selftest-verdict-failed = Failed

selftest-ask-for-help = If that does not mend it, whoever runs the server can send the file that “faturista support-bundle” writes to whoever maintains Faturista.
selftest-check-stripe = Stripe's permissions
selftest-cure-stripe = Edit the restricted key in Stripe, or connect a new one, and run the self-test again.
selftest-check-settings = Series and taxes
selftest-cure-settings = Check the invoicing program's credentials, the series and the VAT rules in the company's set-up, and run the self-test again.
selftest-check-draft = A plain draft
selftest-cure-draft = Check that the account's plan allows new documents, and that it adds no discount or withholding by default. { selftest-ask-for-help }
selftest-check-search = Search by reference
selftest-cure-search = No sale is issued while this search fails. Run the self-test again. { selftest-ask-for-help }
selftest-check-price = A price that includes VAT
selftest-cure-price = Such sales would wait in review. Check the account's options for rounding and decimal places. { selftest-ask-for-help }
selftest-check-taxes = The company's taxes
selftest-cure-taxes = Sales with that tax would wait in review. Check it in the invoicing program, which may need OSS turned on for another country's VAT, or choose another in the VAT rules.
selftest-check-exemption = An exemption
selftest-cure-exemption = Exempt sales would wait in review. Check that the invoicing program has that exemption code and a 0% tax. { selftest-ask-for-help }
selftest-check-foreign_consumer = A consumer abroad
selftest-cure-foreign_consumer = Sales to consumers abroad would wait in review, to be invoiced by hand. If the company has none, an administrator can allow finalising all the same.
selftest-check-eu_business = A business in the EU
selftest-cure-eu_business = Sales to EU businesses may wait in review. If the program refused only because the VAT id is invented, or the company has no such sales, an administrator can allow finalising all the same.
selftest-check-repeated_key = A repeated request
selftest-cure-repeated_key = Run the self-test again. { selftest-ask-for-help }
selftest-check-particulars = The program's particulars
selftest-cure-particulars = Run the self-test again. { selftest-ask-for-help }
selftest-check-issued = Reading an issued invoice
selftest-cure-issued = Linking documents, receipts, credit notes and recovering from a backup depend on these reads. Run the self-test again. { selftest-ask-for-help }
selftest-check-pdf = An invoice's PDF
selftest-cure-pdf = Open PDFs in the invoicing program.
selftest-check-old_date = A date behind the series
selftest-cure-old_date = Run the self-test again. { selftest-ask-for-help }
selftest-check-credit_note = A credit note
selftest-cure-credit_note = Credit notes would have to be made by hand and linked. Check the series for credit notes. { selftest-ask-for-help }
selftest-check-cleanup = Clean-up
selftest-cure-cleanup = In the invoicing program, delete those drafts or cancel those documents. Then run the self-test again.

selftest-check-others = The other checks
selftest-not-reached = Left out, because of the failure.
selftest-overdue = The self-test ran out of time.
selftest-account-changed = Another invoicing account was connected during the self-test.
selftest-interrupted = The self-test stopped, because one of its drafts was finalised.
selftest-differs = The draft did not come out as it was sent: { $what ->
    [total] its total is { POINT($found) } €, not { POINT($wanted) } €.
    [rounding] its total is { POINT($found) } €, not { POINT($wanted) } €. { rounding-cure }
    [vat] the VAT differs.
    [lines] the line or its rate differs.
    [exemption] the exemption code differs.
    [buyer] the buyer's tax id differs.
    [series] it is in another series.
    [date] the date differs.
    [type] it is of another type.
   *[terms] it has a discount, withholding, currency or buyer that was not asked for.
    }
selftest-stripe-passed = The key has every permission that Faturista needs to read.
selftest-stripe-lacks = The key may not read: { $names }.
selftest-settings-passed = The account has the series, registered with AT, and every tax that the rules name.
selftest-settings-unusable = The settings do not match the account.
selftest-draft-passed = A draft { $kind } for the series { $series } came out as it was sent.
selftest-lesson-series_by_id = The program does not choose the series { $series } by its name. Faturista sends this account the series' id too, which works.
selftest-search-passed = A new draft was found within { $lag } s. After a lost reply, Faturista waits { $wait } s before it searches.
selftest-search-missed = A new draft was not found within { $lag } s, so the search leaves drafts out or is very slow. After a lost reply, Faturista waits { $wait } s, and may leave a spare draft.
selftest-price-passed = { POINT($price) } € including { POINT($rate) }% came out to the cent.
selftest-lesson-net_prices = The program changes a price such as { POINT($price) } € including { POINT($rate) }%. Faturista sends this account prices without VAT, with a tiny discount where needed, which comes out to the cent.
selftest-no-vat = The company charges no VAT.
selftest-no-rules = No VAT rule names one of the program's taxes yet.
selftest-taxes-passed = A draft came out right with each: { $names }.
selftest-taxes-failed = A draft with { $name } was refused or came out otherwise.
selftest-no-exempt-tax = The account has no 0% tax that exempt sales would use.
selftest-exemption-passed = A draft kept the code { $code }.
selftest-exemption-unshown = The code { $code } was accepted, but a draft does not show it. Look for it on the first exempt document.
selftest-consumer-passed = A draft for a consumer in Spain, with no tax id, was accepted with that country.
selftest-business-passed = A draft for a German business kept its VAT id.
selftest-lesson-bare_vat_ids = The program refuses a VAT id with its country in front. Faturista sends this account the number and the country apart, which works.
selftest-no-keys = The program has no key for repeated requests. Faturista needs none.
selftest-key-replayed = The same request, sent twice, gave the same draft.
selftest-key-ignored = The same request, sent twice, gave two drafts. Faturista only ever finalises one.
selftest-key-refused = The second of two equal requests was not accepted. Faturista then looks for the first.
selftest-not-deleted = The draft { $reference } can still be read after it was deleted.
selftest-no-invoice = The account has no invoice of the last year to try it on. Run the self-test again once it has one.
selftest-number-missed = { $number } is not found by its number.
selftest-reference-missed = { $number } is not found by its reference.
selftest-issued-passed = { $number } was found by its number, and the documents linked to it could be listed.
selftest-pdf-passed = The PDF was downloaded.
selftest-series-unused = The company's series has no invoice of this type yet.
selftest-date-accepted = A draft may have an earlier date than the series has reached. If finalising refuses it, Faturista takes a later one.
selftest-date-refused = An earlier date than the series has reached is refused at once, and Faturista then takes a later one.
selftest-date-unrecognised = A draft with an earlier date was refused or changed in a way that Faturista does not recognise. Such a sale would wait in review.
selftest-credit-passed = A draft credit note for { $number } was accepted.
selftest-cleanup-passed = No draft of the self-test is known to be left.
selftest-left-behind = These drafts could not be deleted: { $references }.
selftest-finalised = These test drafts were finalised in the invoicing program: { $numbers }.
