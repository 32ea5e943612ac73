details = Details
filter-none = Nothing matches these filters.
preview-edit = Go back
error-blank-form = Clear the form and start again
form-unsaved = What you typed in another part of this page will not be saved. Go on anyway?
refusal-button_missing = Nothing was done. Press the button for what you want to do.
refusal-typed_elsewhere = Nothing was done: you filled in this field, and that button would ignore it. Use the field's own button, or clear the field.
notice-left = { $count ->
    [one] 1 had changed meanwhile, so your change was not applied to it.
   *[other] { $count } had changed meanwhile, so your change was not applied to them.
    }
outcome-issued = { $count ->
    [one] { $detail } is issued.
   *[other] { $count } sales are issued.
    }
outcome-credited = { $count ->
    [one] { $detail } is issued.
   *[other] { $count } refunds have their credit notes.
    }
outcome-linked = { $count ->
    [one] { $detail } was linked.
   *[other] { $count } sales were linked.
    }
outcome-excluded = { $count ->
    [one] The sale was excluded. You can undo this on its page.
   *[other] { $count } sales were excluded. You can undo this on each one's page.
    }
outcome-dismissed = { $count ->
    [one] The credit note was dismissed.
   *[other] { $count } credit notes were dismissed.
    }
outcome-draft = { $count ->
    [one] The document is a draft. A person has to finalise it in the invoicing program.
   *[other] { $count } documents are drafts. A person has to finalise them in the invoicing program.
    }
outcome-following_up = { $count ->
    [one] { $detail } is issued. Its receipt or its e-mail is still waiting.
   *[other] { $count } sales are issued. Their receipts or e-mails are still waiting.
    }
outcome-waiting = { $count ->
    [one] The document is not issued yet: it is still waiting.
   *[other] { $count } documents are not issued yet: they are still waiting.
    } { $detail }
outcome-awaits_deletion = { $count ->
    [one] Accepted. It takes effect once the invoicing program has deleted the draft.
   *[other] Accepted for { $count } sales. It takes effect once the invoicing program has deleted their drafts.
    }
outcome-issued_instead = { $count ->
    [one] Your request came too late, and was not applied: { $detail } is issued.
   *[other] Your request came too late for { $count } sales, which are issued.
    }
outcome-skipped = { $count ->
    [one] The sale gets no document: { $detail }.
   *[other] { $count } sales get no document. Each one's page says why.
    }
outcome-stopped = { $count ->
    [one] It stopped, and is back in the queue: { $detail }.
   *[other] { $count } stopped, and are back in the queue.
    }
ask-reset = Reset this person's password?
ask-reset-effect = Their password, two-step sign-in and sessions end at once. They cannot sign in until they use the link that you get next.
ask-reset-yes = Reset the password
ask-drop_old = Remove the earlier webhook secrets?
ask-drop_old-effect = Deliveries that are signed with them will be refused. They cannot be shown or brought back from here.
ask-drop_old-yes = Remove them
ask-drop_newest = Remove the newest webhook secret?
ask-drop_newest-effect = Deliveries that are signed with it will be refused. It cannot be shown or brought back from here.
ask-drop_newest-yes = Remove it
ask-end_exclusion = Remove this exclusion?
ask-end_exclusion-effect = Such sales will be invoiced from now on, so nothing else may invoice them. Those that it excluded go to the queue.
ask-end_exclusion-yes = Remove the exclusion
actor-cli = Command line
actor-stranger = Unknown address
audit-person = Who
audit-anyone = Anyone
audit-anything = Anything
audit-from = From
audit-to = To
audit-sign_in_failed = Failed to sign in
audit-recovery_codes_made = Made new recovery codes
audit-recovery_code_used = Used a recovery code
audit-draft_checked = Asked for a draft to be checked
tab-changes = Changes
changes-about = Who changed each setting, and from what to what. Keys and passwords are not shown.
changes-before = Before: { $setting }
changes-after = Now: { $setting }
changes-owner = Monthly summary to
mail-failing = Not working
