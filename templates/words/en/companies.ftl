audit-tax_rule_saved = Saved a VAT rule
audit-series_chosen = Chose a series
refusal-provider_tax_unknown = The invoicing program has no tax “{ $value }” above 0%. Choose one from its list.
refusal-exempt_tax_missing = It is not clear which 0% tax exempt lines should take. Create one in the invoicing program or, if there are several, choose one on the company's VAT rules page.
refusal-rates_disagree = Stripe charged { POINT($charged) }% and that choice is { POINT($mapped) }%. Choose one with the same rate.
refusal-series_unregistered = The invoicing program has no series { $series } registered with AT for { $kind }. Register it there, or choose another.
audit-tax_rule_removed = Removed a VAT rule
audit-default_exemption_set = Set the default exemption
audit-exempt_tax_set = Chose the tax of exempt lines
audit-standing_tax_set = Gave a standing VAT instruction
audit-standing_tax_removed = Withdrew a standing VAT instruction
audit-series_removed = Stopped using a series
audit-details_changed = Changed a company's details
audit-documents_chosen = Chose which documents to issue
audit-buyer_settings_changed = Changed the options for buyers
audit-exclusion_added = Added an exclusion
audit-exclusion_removed = Removed an exclusion
audit-stripe_connected = Connected Stripe
audit-endpoint_created = Created the webhook in Stripe
audit-webhook_secret_added = Added a webhook secret
audit-webhook_secrets_dropped = Removed the old webhook secrets
audit-provider_connected = Connected the invoicing program
audit-provider_authorised = Authorised access to the invoicing program
audit-company_activated = Activated a company
audit-company_paused = Paused a company
audit-rehearsal_started = Started a rehearsal
audit-rehearsal_stopped = Stopped a rehearsal
refusal-slug_reserved = The short name “new” is reserved. Choose another.
refusal-text_too_long = It takes up to { $limit } characters.
refusal-field_blank = Fill in “{ $label }”.
refusal-stripe_account_changed = This company has real sales that these credentials could not read. Use a live key of the same Stripe account. For another account, or for test mode, archive this company and add a new company.
refusal-pause_first = This key needs a new webhook. Pause the company, save the key, set up the webhook, and resume.
refusal-permissions_missing = The Stripe key lacks permission to read: { $names }. Edit the key in Stripe and add them.
refusal-connect_code_spent = This answer from Stripe was already used. See the company's set-up, and connect again only if it is not connected.
refusal-connect_other_session = This connection was started in another session. Start it again from the company's set-up.
refusal-connect_declined = Access was not granted in Stripe. You can try again from the company's set-up.
refusal-endpoint_needs_key = Save the company's Stripe key first.
refusal-endpoint_exists = Stripe already has a webhook for this address. Open it there, reveal its signing secret, and paste it here.
refusal-endpoint_forbidden = The key may not create webhooks. Give it write access to Webhook Endpoints, or create the webhook by hand and paste its secret.
refusal-webhook_secrets_full = There are already { $limit } secrets. Remove the old ones first.
refusal-application_invalid = A Connect application's id starts with ca_.
refusal-exclusions_full = A company can have up to { $limit } exclusions.
refusal-activation_faults = Something would keep sales from being issued. Mend it, or confirm that you want to activate anyway.
refusal-rehearsal_days = A rehearsal covers 30, 60 or 90 days.
refusal-rehearsal_unconnected = Connect Stripe and the invoicing program first: a rehearsal reads the payments of one and the taxes of the other.
refusal-rules_unchosen = Choose the VAT of at least one case.
refusal-choices_contradict = Two choices cover the same case with different outcomes. Keep “any country” for only one of them.
refusal-tax_rate_invalid = The id of a Stripe tax rate starts with txr_.
refusal-tax_rate_unknown = The company's Stripe account has no tax rate { $value }.
done-company_added = The company was added. Nothing is issued until you activate it.
done-stripe_connected = Stripe is connected.
done-endpoint_ready = The webhook is in Stripe, and its secret is saved.
done-secret_added = The secret was saved. It will not be shown again.
done-secrets_dropped = Only the newest secret is accepted now.
done-provider_checked = The invoicing program accepted the credentials.
done-provider_rules_dropped = Connected. It is another account, so the rules that named the earlier one's taxes were removed. Choose them again, and check the series.
done-exclusion_removed = Removed. The sales that it excluded go to the queue, where you confirm that nothing else invoiced them.
done-activated = The company is active.
done-paused = The company is paused.
done-rules_saved = { $count ->
    [one] The rule was saved.
   *[other] { $count } rules were saved.
    }
companies-none = Welcome to Faturista
companies-none-help = Add a client company that sells through Stripe. You connect its accounts, rehearse with its real payments, and only then is anything issued.
companies-none-ask = No company has been given to you yet. Ask an administrator.
company-add = Add a company
company-add-about = It starts inactive. The next page lists what is left to do.
company-open = Open items
company-last-event = Last event
company-sales-count = { $count ->
    [0] { $count } sales
    [one] 1 sale
   *[other] { $count } sales
    }
company-sales-30 = Sales in 30 days
company-euros-30 = Sold in euros, with VAT
company-nothing-open = Nothing waits for a person.
company-accounts = Accounts and settings
company-pause = Pause issuing
company-pause-about = While paused, payments are kept and nothing is sent to the invoicing program. The legal deadlines keep running.
company-resume = Resume issuing
account-unconnected = Not connected
account-unnamed = Connected; the account is not identified
live-mode = Live mode
health-setting_up = Being set up
health-setting_up-about = Nothing is issued until the company is activated.
health-paused = Paused
health-paused-about = Payments are kept, and will be issued when you resume.
health-blocked = Held up
health-blocked-about = A problem is holding up its work. All resumes by itself once it is cured.
health-starts_later = Starts later
health-starts_later-about = Its start date has not come, so today's payments get no invoice.
health-attention = To review
health-attention-about = It is issuing, and some items wait for a person.
health-well = Up to date
health-well-about = It is issuing, and nothing waits for a person.
ago-now = just now
ago-minutes = { $count } min ago
ago-hours = { $count } h ago
ago-days = { $count ->
    [one] 1 day ago
   *[other] { $count } days ago
    }
chart-title = Last 30 days
chart-daily = Sales per day
chart-peak = Busiest day: { $peak }
chart-label = Sales per day over the last 30 days: { $count } in all, at most { $peak } in one day.
trouble-since = Since { $time }.
trouble-try-now = Try now
deliveries-title = Deliveries refused or ignored
delivery-latest = Latest: { $time }.
delivery-bad_signature = Wrong signature
delivery-cause-bad_signature = Usually the saved secret is another webhook's, or was rolled in Stripe.
delivery-stale_signature = Signature out of time
delivery-cause-stale_signature = Usually the server's clock is over five minutes off.
delivery-malformed = Not an event
delivery-cause-malformed = It was signed, but is not a Stripe event.
delivery-unused_type = Type not used
delivery-cause-unused_type = Harmless: the webhook sends more types of event than are needed.
delivery-thin_event = Thin event
delivery-cause-thin_event = The webhook was created with the “Thin” payload style. Create it again with “Snapshot”.
delivery-other_mode = From the other mode
delivery-cause-other_mode = Test events under a live key, or the reverse. They are never invoiced.
delivery-unknown_account = From another account
delivery-cause-unknown_account = They came from a connected account that is no company here.
tasks-progress = { $done } of { $total } steps done
tasks-continue = Continue the set-up
tasks-next = Next step
tasks-all = All the steps
task-done = Done
task-to_do = To do
task-later = Not yet
task-optional = Optional
step-details = Company details
step-details-about = Its name, start date and reviewer.
step-details-summary = Invoices payments from { $day } on
step-stripe = Connect Stripe
step-stripe-about = The access with which Faturista reads the company's payments.
step-webhook = Stripe's webhook
step-webhook-about = How Stripe announces each payment as it happens.
step-provider = Invoicing program
step-provider-about = The certified program that numbers and reports the documents.
step-documents = Documents
step-documents-about = FT or FR, as drafts or final.
step-series = Series
step-series-about = The series to issue in this year.
step-buyers = Options for buyers
step-buyers-about = Where the NIF is, customer balance, Connect sales, and notices of failed payments.
step-exclusions = Exclusions
step-exclusions-about = Sales that something else already invoices, such as a shop's plug-in.
step-rehearsal = Rehearsal
step-rehearsal-about = See what would be issued for recent payments, without issuing.
step-rehearsal-summary = Would be issued: { $issued }. Would stop: { $stopped }.
step-taxes = VAT rules
step-taxes-about = What each tax charged in Stripe becomes on the document.
step-activate = Check and activate
step-activate-about = A last look at the settings under which documents are issued.
setting-change = Change
setting-remove = Remove
check-and-save = Check and save
check-again = Check again
secret-kept = { $label } (leave blank to keep the saved one)
field-company-name = Company's name
field-short-name = Short name (optional)
field-short-name-hint = It goes into addresses and cannot be changed: letters, digits and hyphens. Left blank, it comes from the name.
field-start-date = Start date
field-start-date-hint = Every payment from this day on is invoiced by Faturista. Choose a day from which nobody has invoiced by hand.
field-time-zone = Time zone
zone-Europe-Lisbon = Mainland
zone-Atlantic-Madeira = Madeira
zone-Atlantic-Azores = Azores
field-reviewer = Reviewer
field-reviewer-hint = Looks after the company's open items, and gets its alerts.
reviewer-nobody = Nobody in particular
field-document-type = Type of document
invoice-type-FR = Invoice-receipt (FR)
invoice-type-FT = Invoice (FT)
field-receipt = With an FT, issue its receipt too
field-on-terms = Invoices on terms
field-on-terms-hint = Those that Stripe sends to the buyer, to be paid by a due date. If you turn to finalisation while some are open, they wait for your confirmation.
on-terms-at_finalisation = An FT when Stripe finalises it, and a receipt for each payment
on-terms-at_payment = Only when it is paid: Stripe's invoice just asks for an advance
on-terms-undecided = Not decided: tell me if there are any
with-receipt = with receipt
field-finalize = Draft or final
field-finalize-hint = A draft can be deleted, but does not meet the legal deadline. A final document can only be cancelled or credited.
finalize-false = Leave as drafts, for a person to finalise
finalize-true = Finalise automatically
documents-final = { $kind }, final
documents-draft = { $kind }, as drafts
field-send-email = Have the program e-mail each document to the buyer
field-send-email-hint = A PDF may need a qualified signature or seal to count as an electronic invoice. Check that it is turned on in the invoicing program.
field-default-description = Default description (optional)
field-default-description-hint = For payments that do not say what was sold. Without it, they wait for a person.
field-tax-id-fields = Other names of the NIF field
field-tax-id-fields-hint = Checkout fields and metadata named “nif”, “contribuinte”, “vat” or “tax_id” are always read. Separate any others with commas.
field-customer-balance = When the customer's Stripe balance pays part of a sale
balance-policy-review = Ask each time
balance-policy-total = Issue for the sale's total
balance-policy-paid = Issue for the amount paid
field-connect-sales = When a sale names another account through Stripe Connect
field-connect-sales-hint = Only for a company that runs a platform, such as a marketplace, and passes money on to others.
connect-sales-false = Ask each time
connect-sales-true = Issue it in full: the company is always the seller
field-buyer-notices = Does Stripe already e-mail buyers whose renewal fails?
field-buyer-notices-hint = The company can see this in Stripe's Billing settings. If both write, the buyer gets two messages.
buyer-notices-false = Yes, or I do not know: Faturista sends nothing
buyer-notices-true = No: Faturista writes to them, through the firm's mail server
exclusion-add = Add an exclusion
exclusions-count = { $count ->
    [0] None
    [one] 1 exclusion
   *[other] { $count } exclusions
    }
exclusion-by-metadata = Sales with a metadata key
exclusion-by-application = Sales made by a Connect application
exclusion-by-product = Sales of a product
field-exclusion-key = Key
field-exclusion-key-hint = As on the payment's page in Stripe, such as “order_id”.
field-exclusion-value = The key's value (optional)
field-exclusion-value-hint = Left blank, any sale with the key is excluded.
excluded-application = Made by the application { $id }
excluded-product = With the product { $id }
excluded-key = With the metadata key “{ $key }”
excluded-value = With the metadata “{ $key }” equal to “{ $value }”
stripe-connected = Stripe account
stripe-whose = The credentials open the account { $id }. Check that it is this company's.
stripe-whose-unknown = The key may not say whose account it opens. The rehearsal will show whose payments they are.
permissions-lacking = { $count ->
    [one] 1 read permission is missing. Ask the client to edit the key in Stripe; the key itself stays the same.
   *[other] { $count } read permissions are missing. Ask the client to edit the key in Stripe; the key itself stays the same.
    }
permission-granted = Can read
permission-missing = Missing
key-title = With a restricted key
key-replace = Replace the key
field-stripe-key = Restricted key
field-stripe-key-hint = It starts with rk_live_. It is stored encrypted and never shown again.
key-letter-title = Instructions for the client
key-letter-about = Click the text to select it, then copy it into a message.
key-letter =
    To invoice your Stripe payments we need a restricted key, which you can revoke at any time.

    1. Open https://dashboard.stripe.com/apikeys, choose to create a restricted key, and name it Faturista.

    2. Give it “Read” on: { $permissions }.

    3. Give it “Write” on Webhook Endpoints, so that we can set up the payment notices. Give it “Write” on Subscriptions only if you want us to pause, change or cancel them for you.

    4. Create the key, which starts with rk_live_, and give it to us through a password manager or in person, not by e-mail.
connect-title = Or through Stripe Connect
connect-about = No key and no webhook to set up. An administrator of the company's Stripe account has to approve it in this browser.
connect-start = Connect with Stripe
webhook-through-connect = There is nothing to do: this company's events come through the firm's Connect webhook.
webhook-not-public = Stripe delivers live events only to a public https address, and this server does not know its own. Ask whoever runs it to set its public address.
webhook-last = Last delivery
webhook-create-title = Have Faturista create it
webhook-create-about = It creates the webhook in the company's Stripe account, unless it is there already, and keeps its secret. The key needs write access to Webhook Endpoints.
webhook-create = Create the webhook
webhook-by-hand = Or create it by hand
webhook-by-hand-about = In Stripe, under Developers, Webhooks, add a destination with the “Snapshot” payload, this address and these events. Then paste its secret.
webhook-roll = Roll the secret
webhook-roll-about = Roll it in Stripe, on the webhook with this address, and add the new one here. Both work until you remove the old one.
webhook-types = Events to send
field-webhook-secret = Signing secret
field-webhook-secret-hint = It starts with whsec_.
secret-add = Add the secret
secrets-saved = Secrets saved
secrets-count = { $count ->
    [0] No secret
    [one] 1 secret
   *[other] { $count } secrets
    }
secrets-drop = Remove the old secrets
secrets-drop-about = Stripe is signing with the secret that was added last, so the others can go.
platform-about = Optional. If the firm has a Stripe Connect platform, clients connect by approving, with no key to hand over.
platform-companies = { $count ->
    [0] { $count } companies
    [one] 1 company
   *[other] { $count } companies
    }
platform-title = The firm's platform
field-platform-key = Platform's secret key
field-platform-key-hint = It starts with sk_live_, or sk_test_ for tests.
field-client-id = OAuth client id
field-client-id-hint = In Stripe's Connect settings, under OAuth. It starts with ca_.
platform-return = Add this redirect address on that same page:
platform-webhook = In the platform's account, add a webhook for the events of connected accounts, with this address. Then paste its secret.
provider-which = Which program does the company use?
provider-switch = Use { $name } instead
provider-answers = { $name } is connected and answering.
provider-whose = The credentials open the account of { $owner }.
provider-unconnected = The invoicing program is not connected yet.
provider-tax-number = Tax no. { $id } of the list
authorise-title = Authorise access
authorise-about = The program may want a person to grant access. Open its page, approve, and copy the whole address that the browser ends on. New credentials are saved only once that works.
authorise-open = Open { $name } in a new tab
field-authorisation = That address, or its code
authorise-submit = Authorise
answer-stripe = Stripe account
answer-provider = Invoicing program
answer-email = E-mail to the buyer
activation-ready = The credentials, the series and the saved VAT rules were checked just now.
activation-faults = This would keep sales from being issued
activation-unchecked = Stripe or the invoicing program did not answer in time, so nothing was checked.
activation-active = The company is active
activation-next = What happens next
activation-lookalikes = A sale of an earlier day waits in the queue instead, if the invoicing program has a document that resembles it.
activation-reading = Stripe's payments since the start date are still being read, so there may be more.
activation-final = Documents are finalised without asking, and cannot be deleted.
activation-drafts = Documents stay as drafts until a person finalises them in the invoicing program.
activation-test-drafts = In test mode documents stay as drafts, since the invoicing account is not a test account.
activation-only-us = Check that no person or plug-in has invoiced, or will invoice, the payments from { $day } on.
field-activate-anyway = Activate anyway; the sales concerned will wait
activation-submit-final = Activate and start issuing
activation-submit-drafts = Activate and create drafts
lists-unread = The invoicing program's taxes and series could not be read
lists-see-connection = See the connection
lists-refresh = Read again
release-title = { $count ->
    [one] 1 sale in review can now go ahead
   *[other] { $count } sales in review can now go ahead
    }
release-final = Once released, they are issued as final documents under these settings.
release-drafts = Once released, they become drafts under these settings.
release-submit = { $count ->
    [one] Preview 1 sale
   *[other] Preview { $count } sales
    }
changes-title = History of changes
changes-removed = Before:
series-about = Each document goes into the series of its year.
series-uncovered = No series is chosen for { $year }. That year's sales will wait until there is one.
series-chosen = In use
series-choose = Choose a series
series-submit = Use this series
field-series-year = Year
field-series = Series
field-series-hint = Best one that only Faturista issues in, so that its dates stay in order.
series-any-year = Any year without its own
series-ready = Ready
series-lacks = Not registered for { $kinds }
series-none-usable = No series is registered with AT for { $kind }. Create and register one in the invoicing program, then read the list again.
series-listed = Registered with AT
series-listed-about = Series are created, and registered with AT for each type of document, in the invoicing program.
series-kind-FT = Invoice
series-kind-FR = Invoice-receipt
series-kind-RC = Receipt
series-kind-NC = Credit note
taxes-about = A sale is issued only under a rule that a person saved. Faturista never guesses.
rules-title = Rules
rules-count = { $count ->
    [0] No rules
    [one] 1 rule
   *[other] { $count } rules
    }
rules-missing-count = { $count ->
    [one] 1 VAT rule is missing.
   *[other] { $count } VAT rules are missing.
    }
rules-none = There are no rules yet.
rules-none-rehearse = A rehearsal lists the ones that are needed.
rule-title = VAT rule
rule-add = Add a rule
rule-about = It applies to what is issued from now on. Issued documents do not change.
rule-condition = In Stripe
rule-outcome = On the document
rule-submit = Save the rule
rule-remove = Remove the rule
rule-stale = Gone, or at another rate
rule-by-rate = For VAT that Stripe charged
rule-by-rate-about = The rate, country and region must be exactly as in Stripe. Leave blank what Stripe leaves blank.
rule-by-reason = For sales without VAT
rule-by-reason-about = By the reason that Stripe gives. A rule for a product or a country comes before a general one.
rule-by-id = For one particular Stripe tax rate
rule-by-id-about = For two rates that look alike in Stripe and differ on the document. It comes before the other rules.
field-rule-rate = Rate (%)
field-rule-country = Country (such as PT)
field-rule-state = Region (such as Madeira)
field-rule-reason = Stripe's reason
field-rule-place = Only in this country (optional)
field-rule-place-hint = Two letters, such as ES.
field-rule-product = Only for this product (optional)
field-rule-rate-id = The tax rate's id
field-rule-rate-id-hint = It starts with txr_.
condition-no-country = no country
condition-rate-id = The Stripe rate that ends in { $id }
condition-product = product { $id }
untaxed-reverse_charge = Reverse charge
untaxed-not_collecting = Not collecting there
untaxed-product_exempt = Exempt product
untaxed-zero_rated = Zero-rated
untaxed-not_subject_to_tax = Not subject to tax
untaxed-customer_exempt = Exempt customer
untaxed-not_available = 0% with no reason given
untaxed-not_calculated = Stripe did not calculate the tax
untaxed-tip = Tip
suggestion-tip = For AT, a tip freely given to staff is not subject to VAT, which M99 says. A document holds one code, so an exempt seller needs its own.
suggestion-reverse_charge = Usually M40 for services, or M16 for goods shipped within the EU. Both need the buyer's VAT id.
suggestion-not_collecting = It depends: M10 (seller under art. 53), M44 (digital service to a consumer outside the EU), M40 (business outside the EU), M05 (exported goods) or M45. If a registration is missing in Stripe, VAT is owed: save no rule.
suggestion-product_exempt = Usually M07 for an activity under art. 9, or M05 or M16 for goods. It may differ by product.
suggestion-zero_rated = { suggestion-product_exempt }
suggestion-not_subject_to_tax = Usually M44 or M99, and sometimes M01.
suggestion-customer_exempt = There is no general code; diplomatic bodies take M05.
suggestion-other = There is no usual code for this. Look at the sales before saving a rule.
gaps-title = Missing rules
gaps-about = Sales like these wait for a person until they have a rule. Mind the region of each tax. What you leave unchosen is not saved.
gaps-submit = Save the rules
gap-anywhere = The same for any country
gap-no-tax = The invoicing program has no tax at this rate for this country or region. Create it there first.
seen-title = Seen in Stripe
seen-rehearsed = In the rehearsal
seen-unmapped = No rule
seen-own-rule = Make a rule for this Stripe rate alone
exemptions-title = Exemptions
field-default-exemption = Default exemption
field-default-exemption-hint = Only for sales with no tax data in Stripe, and only if the company is exempt: commonly M10 (art. 53) or M07 (art. 9). It does not cover a business abroad.
default-exemption-none = None: they wait for a person
default-exemption-is = default exemption { $code }
default-exemption-submit = Save the exemption
field-exempt-tax = Tax of exempt lines
field-exempt-tax-hint = The invoicing program has several 0% taxes.
exempt-tax-automatic = Automatic: { $name }
exempt-tax-submit = Save the tax
standing-title = Standing instructions
standing-about = The VAT that the price includes, for sales with no tax data in Stripe. Each covers only the buyers and the days that it names.
standing-none = There are none.
standing-all = No tax data, any product
standing-product = No tax data, product { $id }
standing-by = Decided by { $who }
standing-add = Add an instruction
field-standing-tax = VAT included in the price
standing-submit = Save the instruction
rehearsal-about = The company's real payments, under today's settings. Nothing is issued, and nothing is written to the invoicing program.
rehearsal-intro = Each payment is treated as if it were made today. You see what would be issued, what would stop and why, and the VAT rules that are missing, ready to fill in.
field-rehearsal-days = Payments to rehearse
rehearsal-period = The last { $days } days
rehearsal-start = Start the rehearsal
rehearsal-new = Another rehearsal
rehearsal-again = Rehearse again
rehearsal-not-yet = It is too early to rehearse
rehearsal-never = No rehearsal has been run
rehearsal-running = Rehearsing the last { $days } days
rehearsal-listing = Listing the payments in Stripe…
rehearsal-so-far = { $percent }% done. Sales so far: { $count }.
rehearsal-retrying = The last request failed. It will be tried again shortly.
rehearsal-leave = This page updates by itself. You can leave it and come back.
rehearsal-stop = Stop and see the results so far
rehearsal-unfinished = The rehearsal did not reach the end, so these results are partial
rehearsal-stopped = A person stopped it.
rehearsal-stale = The settings have changed since this rehearsal.
rehearsal-sales = Sales in { $days } days
rehearsal-issued = Would be issued
rehearsal-stopped-sales = Would need review
rehearsal-skipped = Need no document
rehearsal-by = Started on { $time } by { $who }.
rehearsal-empty = Stripe has no payments in this period. Try a longer one, or check that it is the right account and mode.
rehearsal-nif-field = The field “{ $name }” held a valid NIF in { $count } sales, and is not read. If it is the buyer's, add its name here:
rehearsal-unreadable = { $count ->
    [one] 1 payment could not be read as a sale.
   *[other] { $count } payments could not be read as sales.
    }
rehearsal-stops = What would stop, and why
rehearsal-cure = Change the settings
rehearsal-would-issue = What would be issued
rehearsal-none-issued = Nothing, under the settings of this rehearsal.
rehearsal-rate = Rate or exemption
rehearsal-total = Total with VAT
cases-title = Cases seen
cases-about = A case that was not seen has not been rehearsed. Check its first document.
case-one_off = One-off payment
case-subscription = Subscription
case-no_tax_id = No NIF
case-zero_rate = Zero rate, or no VAT
case-several_rates = Several rates
case-refund = Refund
case-seen = { $count ->
    [one] Once
   *[other] { $count } times
    }
case-unseen = Not seen
stripe-disconnect = Disconnect Stripe
stripe-disconnect-about = Faturista forgets the key and the webhook's secrets, and stops reading this account. The sales stay, and only the same account can be connected to them again. Ask the client to revoke the access in Stripe too.
stripe-disconnect-submit = Forget the credentials
done-stripe_disconnected = Stripe is disconnected.
audit-stripe_disconnected = Disconnected Stripe
rehearsal-mended = Has a rule now
start-later-title = A later start date
start-later-change = The start date moves from { $before } to { $after }.
start-later-stops = That day has not come. No payment will be invoiced until then, and those payments will not be invoiced afterwards.
start-later-save = Save and stop invoicing until then
start-later = { $count ->
    [one] This sale was paid before the new start date and has no invoice yet. Faturista will not issue it.
   *[other] These { $count } sales were paid before the new start date and have no invoice yet. Faturista will not issue them.
    }
start-later-submit = { $count ->
    [one] Save and skip this sale
   *[other] Save and skip these { $count } sales
    }
