# The check of a buyer's EU VAT id.
reason-vat_id_invalid-title = VAT id not valid in VIES
reason-vat_id_invalid = { $why ->
    [stripe] Stripe's check of the buyer's VAT id failed, and VIES could not be asked again.
    [malformed] VIES does not recognise the buyer's number as a VAT id.
   *[vies] VIES says that the buyer's VAT id is not valid.
    } A reverse charge to another member state rests on it.
reason-vat_id_invalid-advice = Correct the number, or edit the lines so that the price includes VAT. If the buyer has registered since, try again: VIES is asked afresh.
fix-vouch-title = Keep the reverse charge
fix-vouch-about = Only with other evidence that the buyer is a taxable person. If it is not, the company owes the VAT. For goods (M16), the number must be valid in VIES.
fix-vouch-evidence = Evidence that you hold
vat-check-title = Check of the VAT id
vat-check-result = Result
vat-check-valid = Valid
vat-check-invalid = Not valid
vat-check-malformed = Not a VAT id
vat-check-unknown = No answer from VIES
vat-check-by-stripe = checked by Stripe
vat-check-by-vies = VIES
vat-check-consultation = Consultation number
vat-check-no-consultation = VIES gives one only when asked with the company's NIF.
vat-check-evidence = Other evidence
vat-check-open = VIES will be asked again.
timeline-vat_id_checked = { $checker ->
    [stripe] Stripe
   *[vies] VIES
    } { $validity ->
    [valid] confirmed the buyer's VAT id
   *[other] did not accept the buyer's VAT id
    }{ $consultation ->
    [none] {"."}
   *[other] , in consultation { $consultation }.
    }
finding-vat_id_invalid-title = Reverse charge on a VAT id that is not valid
finding-vat_id_invalid = VIES could not answer when this sale's document was made, and now says that the buyer's VAT id is not valid.
finding-vat_id_invalid-advice = Ask the buyer for a valid number and replace the document. Without one the company may owe the VAT; record what you did.
finding-vat_id_unchecked-title = VAT id not confirmed
finding-vat_id_unchecked = VIES refused to answer about this buyer's VAT id, or gave no answer for seven days. It will not be asked again.
finding-vat_id_unchecked-advice = Check the number on VIES's own site, and record the consultation number here.
finding-vies_requester_refused-title = VIES does not accept the company's NIF
finding-vies_requester_refused = Buyers' VAT ids are still checked, but without a consultation number to prove it.
finding-vies_requester_refused-advice = Check the company's NIF, and that it is registered with AT for intra-Community operations.
finding-vies_blocked-title = VIES has blocked this server
finding-vies_blocked = Reverse charges are being issued without its check. It is tried again once a day.
finding-vies_blocked-advice = Ask whoever looks after the server to contact the VIES helpdesk with the server's IP address.
