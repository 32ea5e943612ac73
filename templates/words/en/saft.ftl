# Sending a file.
refusal-upload_missing = Choose a file.
refusal-upload_incomplete = The file did not arrive whole. Send it again.
refusal-upload_too_large = That is over the limit of 1 GB at a time. Zip the file, or export a shorter period.
refusal-upload_too_many =
    { $count ->
        [one] Send one file at a time.
       *[other] Send at most { $count } files at a time.
    }
refusal-upload_busy = The server is receiving other files. Send yours again in a minute.
refusal-upload_not_stored = The server could not keep the file, perhaps for lack of disk space. Zip it, or tell whoever looks after the server.

# Reading a SAF-T.
refusal-saft_empty = The file is empty. Export the SAF-T again.
refusal-saft_too_large = The SAF-T is over the limit of 1 GB, unzipped. Export a shorter period.
refusal-saft_too_many_customers = The SAF-T lists more customers than can be read at once, about a million. Export a shorter period.
refusal-saft_unreadable = The file could not be read: { $cause }.
refusal-saft_not_saft = This is not a SAF-T (PT). Choose the XML or zip file that the invoicing program exports for AT.
refusal-saft_not_billing = This SAF-T holds only accounts, receipts or transport documents. Export the billing SAF-T from the invoicing program.
refusal-saft_not_euros = This SAF-T is not in euros, so it is not a Portuguese one.
refusal-saft_other_company = This SAF-T belongs to NIF { $theirs }, and the company’s NIF is { $own }. Choose this company’s file.
refusal-saft_another_clients = This SAF-T belongs to NIF { $theirs }, which is another company’s here. Choose this company’s file or, if the NIF is its own too, save that NIF in its VAT position.
refusal-saft_doctype = The file has a DOCTYPE, which no SAF-T has. Export it again, and do not edit it.
refusal-saft_truncated = The SAF-T is cut short: it ends in the middle. Download or export it again.
refusal-saft_damaged = The SAF-T is damaged: its XML is not well formed. Export it again, and do not edit it.
refusal-saft_encoding = The SAF-T is not in the character encoding that it declares, as happens when an editor saves it. Export it again.
refusal-saft_value_invalid = The SAF-T’s field { $element } is missing or cannot be read. Export it again, and do not edit it.
refusal-saft_document_invalid = In document { $number } of the SAF-T, the field { $element } is missing or cannot be read. Export the file again, and do not edit it.
refusal-saft_zip_damaged = The zip is damaged or cut short. Download it again.
refusal-saft_zip_unsupported = The zip has a password or an unusual compression. Unzip it, and use the XML file.
refusal-saft_zip_contents =
    { $count ->
        [0] The zip holds no XML file. Choose the file that the invoicing program exports for AT.
       *[other] The zip holds { $count } XML files. Unzip it, and choose the SAF-T.
    }

# A month against its SAF-T.
refusal-saft_other_period = This SAF-T covers { $from } to { $to }, and so not all of { MONTH($month) }. Export that whole month.
refusal-saft_not_offered = This invoicing program does not hand Faturista its SAF-T. Export the file there, and send it.
refusal-saft_declined = The invoicing program did not export this month’s SAF-T. The month may have no documents, or the account may be a trial. If you can export it there, send the file.
refusal-saft_not_ready = The invoicing program is still preparing the SAF-T. Ask for it again in a minute.
audit-saft_checked = Checked a month against its SAF-T
done-saft_checked = The SAF-T was read and compared. The file was not kept.
close-tab-saft = SAF-T
close-item-signed_saft = Checked against the SAF-T
close-item-signed_saft_hash = That file’s fingerprint (SHA-256)
saft-about = The SAF-T is the file that AT receives. Faturista looks in it for each of the month’s documents, and compares the status, date, totals, VAT by rate and buyer’s tax number.
saft-verdict-unchecked = Not checked against a SAF-T
saft-verdict-agrees = The SAF-T agrees with Faturista’s documents
saft-verdict-elsewhere = The SAF-T had differences, which are explained, settled or already among the month’s
saft-verdict-open =
    { $count ->
        [one] 1 difference from the SAF-T is still open
       *[other] { $count } differences from the SAF-T are still open
    }
saft-found =
    { $count ->
        [0] None of Faturista’s documents is in the file.
        [one] 1 of Faturista’s documents is in the file.
       *[other] { $count } of Faturista’s documents are in the file.
    }
saft-buyers-unchecked = In { $count } of them the buyer’s tax number was not compared: the file does not list the customer, or Faturista does not know the buyer, as with a document made by hand.
saft-outdated = The month’s documents have changed since this check. Check a new SAF-T.
saft-partial = This check was made before the month ended. Check again before signing it off.
saft-differences = Differences
saft-explained-by = Explained by { $name }
saft-rates = VAT in the file
saft-rates-about = The month’s documents in the SAF-T, less credit notes and without cancelled ones. Faturista’s part should be the month’s VAT table, give or take each rate’s rounding.
saft-net-own = Faturista: net
saft-tax-own = Faturista: VAT
saft-net-other = Others: net
saft-tax-other = Others: VAT
saft-net-whole = File: net
saft-tax-whole = File: VAT
saft-others = Other documents, by series
saft-others-about = They belong to no Stripe payment that Faturista knows, so they are not in the month’s VAT table.
saft-column-rate = Rate
saft-column-series = Series
saft-column-count = Documents
saft-column-net = Net
saft-column-tax = VAT
saft-file = The file
saft-file-sent = { $name }, of NIF { $nif }, from { $from } to { $to }.
saft-file-fetched = Exported by the invoicing program, of NIF { $nif }, from { $from } to { $to }.
saft-checked = Checked by { $name } on { $time }.
saft-check = Check the month
saft-check-again = Check again
saft-fetch = Fetch it from the invoicing program
saft-upload = The month’s billing SAF-T
saft-upload-hint = XML or zip, up to 1 GB. It is read once and not kept.
saft-upload-submit = Send and check
saft-sign-with = The sign-off will record that the month was checked against this SAF-T: { $file }
saft-sign-without = The month, as it now is, has not been checked against a whole SAF-T, so the sign-off will name none.
finding-missing_from_saft-title = Document missing from the SAF-T
finding-missing_from_saft = { $document }, of { POINT($total) } €, is not in the SAF-T.
finding-missing_from_saft-advice = Export the SAF-T again with every series, and check the month again. If it is still missing, ask the invoicing program’s support before the file goes to AT.
finding-saft_differs-title = Document differs in the SAF-T
finding-saft_differs =
    { $aspect ->
        [cancelled_in_file] { $document } is cancelled in the SAF-T, and stands in Faturista.
        [not_cancelled_in_file] { $document } is cancelled in Faturista, and stands in the SAF-T.
        [date] { $document } is dated { $theirs } in the SAF-T, and { $ours } in Faturista.
        [total] { $document } comes to { POINT($theirs) } € in the SAF-T, and { POINT($ours) } € in Faturista.
        [tax] { $document } has { POINT($theirs) } € of VAT in the SAF-T, and { POINT($ours) } € in Faturista.
        [rates] { $document } has other net amounts by rate in the SAF-T ({ POINT($theirs) }) than in Faturista ({ POINT($ours) }).
       *[buyer] { $document } has another buyer’s tax number in the SAF-T than it was issued with.
    }
finding-saft_differs-advice = Open the document in the invoicing program. Read the month again, and check a new SAF-T; if the difference remains, explain it.
finding-unknown_document-title = Unknown document in the SAF-T
finding-unknown_document = { $document }, of { POINT($total) } €, is in one of Faturista’s series and belongs to no sale.
finding-unknown_document-advice = Link it to its sale or refund, or explain it. Documents made by hand belong in another series.
finding-number_gap-title = Numbers missing from the SAF-T
finding-number_gap = The SAF-T skips { $document }.
finding-number_gap-advice = A series has no gaps, since cancelled documents are listed too. Export the SAF-T again, or ask the invoicing program’s support.
finding-number_repeated-title = Number repeated in the SAF-T
finding-number_repeated = { $document } is in the SAF-T more than once.
finding-number_repeated-advice = Export the SAF-T again. If the number is still repeated, ask the invoicing program’s support before the file goes to AT.
finding-saft_control_totals-title = The SAF-T’s totals do not add up
finding-saft_control_totals = In the SAF-T checked for { MONTH($month) }, the stated count, debits or credits are not those of its documents.
finding-saft_control_totals-advice = AT may refuse the file. Export it again, and do not edit it.
finding-saft_more_differences-title = More differences in the SAF-T
finding-saft_more_differences = The SAF-T checked for { MONTH($month) } has more differences than are listed: { $count } more.
finding-saft_more_differences-advice = So many usually mean the wrong file, or an export without some series. Export it again, and check the month again.
