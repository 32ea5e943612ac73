audit-company_reset = Reset a company
audit-company_deleted = Deleted a company
audit-company_archived = Archived a company
audit-company_unarchived = Brought a company back from the archive
audit-draft_rebuilt = Had a draft made again as a final document
audit-webhook_secret_withdrawn = Removed a webhook secret that was never used
refusal-product_unknown = The company's Stripe account has no product “{ $value }”, so it would match no sale. Use a product from Stripe's list, by its id.
refusal-product_ambiguous = Several products in Stripe are named “{ $value }”. Give the id of the right one.
refusal-company_archived = The company is archived. An administrator has to bring it back first.
refusal-company_has_issued = The company has issued documents, so its records have to stay. Archive it instead.
refusal-takeover_first = This data comes from another server, which may still be issuing for the company. An administrator first has to confirm that it is off.
refusal-selftest_running = The company's self-test is running. Try again when it has ended.
refusal-company_busy = The company is paused, but some of its work has not ended. Try again in a minute, with the server running.
refusal-sales_unissued = { $count ->
    [one] 1 sale or refund has no document yet. Settle it, or confirm that it is to be left without one.
   *[other] { $count } sales or refunds have no document yet. Settle them, or confirm that they are to be left without one.
    }
refusal-slug_not_typed = Type { $slug } to confirm that this is the company that you mean.
refusal-places_disagree = Stripe charges this VAT in { $charged }, and that tax is of { $mapped }. Choose a tax of { $charged }.
refusal-region_invalid = “{ $value }” is not a region as Stripe has them. Type Madeira, Azores or the region's code in Stripe. For the mainland, leave it blank.
refusal-rules_absent = There is no VAT rule, default exemption or standing instruction, so every sale would wait for a person. A rehearsal lists the rules that are needed.
refusal-stripe_account_needs_reset = This company holds sales of another Stripe account, or of live mode. It has issued nothing, so it can be reset by an administrator, and then connected with these credentials.
refusal-stripe_key_rejected = Stripe rejected the credentials: the key is mistyped or was revoked, or the account has withdrawn its access.
refusal-webhook_secret_unproven = No delivery has been signed with the newest secret yet, so the old ones have to stay. Wait for the next event, or resend one from the webhook's page in Stripe.
refusal-platform_secret_missing = The firm's Connect webhook has no secret, so this company's events are refused. An administrator adds it in the settings of Stripe Connect.
refusal-platform_loses_company = This key does not open the account of { $name }, which is connected through the saved one. Use a key of the same platform.
refusal-provider_account_unnamed = This address does not say which account it is. Type the account's name, as its API page shows it.
refusal-provider_address_wrong = { $value } answers, but is not the address that the invoicing program gives for this account. Copy it again.
refusal-provider_address_unreachable = { $value } could not be reached. Check its spelling. If it is right, try again in a few minutes.
refusal-provider_rejected = The invoicing program rejected the credentials. { $setting ->
    [api_key] The API key is wrong, or is not that of the account named.
    [client_id] It does not know this client identifier.
    [client_secret] The secret is not this client identifier's.
    [redirect_uri] The redirect address is not the one that it has.
   *[other] Check them and save them again.
    }
refusal-authorisation_needed = The invoicing program rejected the credentials until a person authorises access, on the company's page for the invoicing program.
refusal-provider_callback_invalid = The callback must be a whole web address, such as https://example.com/. Copy it exactly as it is saved in the invoicing program.
refusal-authorisation_without_code = That address has no code in it. Approve access on the invoicing program's page, and copy the address that the browser ends on afterwards. It contains “code=”.
refusal-authorisation_rejected = The invoicing program did not accept that. The address works only once and for a few minutes, so approve again. If it still fails, check the secret.
done-endpoint_found = Stripe already has this webhook, so nothing was created and no secret was saved. If its deliveries are refused, reveal its secret in Stripe and add it here.
done-secret_withdrawn = The secret that was added last is removed.
done-company_reset = The company was reset. If a webhook was made in the earlier Stripe account, have it deleted there. Then connect the right account.
done-company_deleted = The company was deleted. Ask the client to revoke its keys, and to delete the webhook in Stripe.
done-company_archived = The company is archived.
done-company_unarchived = The company is back, and paused.
task-failing = Not working
secret-held = { $label } (leave blank to use what you typed)
secrets-drop-newest = Remove the secret added last
permission-untried = Not tried
permissions-untried = “Not tried” means that the account has nothing of the kind to read, or that another permission stopped the request first.
stripe-wrong-account = Not this company's account? Reset the company
question-title = Is this what you meant?
question-unsaved = Nothing has been saved yet.
question-yes = Yes, save it
question-no = No, go back
whose-title = Is this the account of { $name }?
whose-platform = Is this the firm's platform?
whose-yes = Yes, connect this account
whose-stripe-effect = Once it is connected, its payments from { $day } on are read as this company's sales.
whose-stripe-changes = The company has another Stripe account or mode now. Its webhook will have to be set up again.
whose-provider-effect = Once it is connected, this company's documents are made in this account, under its owner's NIF.
whose-provider-changes = It is not the account that the company has now. Drafts in that one stay there, and their sales go to review.
whose-provider-drafts = This account has not passed the self-test, so the company will make only drafts. Run the self-test, and then choose to finalise automatically again.
whose-provider-drops = { $count ->
    [one] 1 VAT setting names a tax of the earlier account, and will be removed.
   *[other] { $count } VAT settings name taxes of the earlier account, and will be removed.
    }
account-unknown = The key may not say
answer-mode = Mode
answer-account = Account
answer-products = Some of its products
products-any = Any product
products-unread = The products could not be read.
products-unconnected = Stripe is not connected yet.
products-sales = { $count ->
    [0] no recent sale
    [one] 1 recent sale
   *[other] { $count } recent sales
    }
field-other-product = Or a product that is not listed
field-other-product-hint = The account has too many to list. Give its id, such as prod_Exemplo.
matches-count = { $count ->
    [0] Matches none of the last { $total } sales
   *[other] Matches { $count } of the last { $total } sales
    }
matches-only = { $count ->
    [0] Does not match the only recent sale
   *[other] Matches the only recent sale
    }
exclusion-by-product-about = A sale that has other products too waits for a person.
exclusion-by-metadata-about = Most shop plug-ins mark their payments with one.
exclusion-by-application-about = A platform that takes payments for the company, and invoices them itself.
field-exclusion-product = Product
field-exclusion-application = The application's id
field-exclusion-application-hint = It starts with ca_.
exclusion-seen = In the latest sales: { $names }.
exclusion-unmatched = If it is mistyped, the sales that something else invoices will be invoiced twice.
series-you-chose = You chose { $choice }.
series-named-for = { $name } is named for { $year }.
series-replaces = Those documents would no longer go into { $name }.
series-misnamed = Cannot be used: the law allows no series with a space or a slash in its name.
rule-replaces = “{ $before }” is saved for this case, and would be replaced by “{ $after }”.
rule-abroad = “{ $name }” is a tax of { $country }, not of Portugal.
rule-unmatched = { $name } matches none of the company's taxes in Stripe, which has this rate only as: { $known }.
drafts-title = Issue the open drafts
drafts-about = These were made before finalising was turned on, so they still wait for a person. A draft does not meet the legal deadline.
drafts-none = No draft is left that the settings would finalise.
drafts-effect = Each draft is deleted, made again under today's settings, checked and finalised. Changes made to it by hand are lost. One that a person has finalised meanwhile stands.
drafts-paused = The company is paused, so this happens once it resumes.
drafts-submit = { $count ->
    [one] Rebuild and issue 1 draft
   *[other] Rebuild and issue { $count } drafts
    }
drafts-leave = Leave them for a person
drafts-waiting = { $count ->
    [one] 1 draft waits to be finalised in the invoicing program.
   *[other] { $count } drafts wait to be finalised in the invoicing program.
    }
drafts-offer = Finalising is on now: have them rebuilt and issued
company-only-drafts = Only today's drafts wait for a person.
companies-archived = Archived ({ $count })
health-archived = Archived
health-archived-about = Its records are kept.
archived-items = Open items are not listed while the company is archived.
archived-notice = This company is archived. Nothing is read from Stripe or issued, and its settings cannot be changed.
removal-title = Reset, delete or archive
removal-issued = The company has issued documents, so it can only be archived.
removal-unissued = The company has issued nothing, so its set-up can still be undone.
removal-reset = Reset the company
removal-reset-about = For when the wrong Stripe account was connected. Faturista forgets that connection and everything read from it. The details, the invoicing program, the series and the rules stay.
removal-delete = Delete the company
removal-delete-about = Everything goes but its entries in the audit trail, and its short name is free again.
removal-loses = This cannot be undone. Sales to be forgotten: { $sales }. Drafts to be deleted in the invoicing program: { $drafts }.
field-removal-name = To confirm, type { $slug }
removal-archive = Archive the company
removal-archive-about = For a client that has left. Nothing more is read or issued, it leaves the queue and the alerts, and its Stripe account and series are free for another company. Its records and credentials stay, and it can be brought back.
field-leave-unissued = { $count ->
    [one] Leave 1 sale or refund without its document
   *[other] Leave { $count } sales or refunds without their documents
    }
removal-unarchive = Bring the company back
removal-unarchive-about = It comes back paused, and reads the payments made meanwhile. Check that nobody else invoiced them before you resume it.
