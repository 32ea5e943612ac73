# Sending a file.
refusal-upload_missing = Choose a file.
refusal-upload_incomplete = The file did not arrive whole. Send it again.
refusal-upload_too_large = That is over the limit of 1 GB at a time. Zip the file, or export a shorter period.
refusal-upload_too_many = Send at most { $limit } files at a time.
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
