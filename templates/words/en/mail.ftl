notice-subject = { $company }: { $attention ->
    [action_required] please confirm your payment
   *[payment_failed] your payment did not go through
    }
notice-body =
    Hello,

    { $attention ->
        [action_required] Your bank asks you to confirm the payment of { $amount } that renews your subscription with { $company }. You can confirm it on Stripe's secure page:
       *[payment_failed] The payment of { $amount } that renews your subscription with { $company } did not go through. You can pay, with another card if you wish, on Stripe's secure page:
    }

    { $link }

    If you have already seen to it, please ignore this message. It was sent automatically; for any question, contact { $company }.
finding-buyer_not_reached = { $fate ->
    [deferred] The mail server has not yet taken
    [refused] The mail server refused
   *[unknown] The mail server did not confirm
    } the notice to the buyer of { $subscription }, whose renewal is unpaid.
finding-buyer_not_reached-title = Buyer may not have been told
finding-buyer_not_reached-advice = Open the subscription and send the buyer the payment link yourself. This closes once the renewal is paid.
finding-mail_failed-title = Mail is not going out
finding-mail_failed = The mail server cannot be used ({ $detail }). Documents are still being issued.
finding-mail_failed-advice = An administrator can check the mail settings and send a test. What is waiting goes out by itself afterwards.
finding-alert_undelivered-title = Alert not delivered
finding-alert_undelivered = The mail server did not take an alert for { $recipient } ({ $detail }).
finding-alert_undelivered-advice = Check that address, and that the sender's address may be used. It is tried again by itself.
finding-mail_not_set_up-title = No mail server
finding-mail_not_set_up = A company asked for its buyers to be told of failed renewals, but no mail server is set up.
finding-mail_not_set_up-advice = An administrator can set one up in the mail settings. Or turn those notices off in the company's settings.
refusal-smtp_too_long = No mail setting may be longer than 500 characters.
refusal-smtp_host_invalid = Give only the mail server's name, such as smtp.example.com. The port has a field of its own.
refusal-smtp_port_invalid = The port is a number from 1 to 65535, usually 587 for STARTTLS or 465 for TLS.
refusal-smtp_unencrypted = Only a mail server on this same machine (localhost) may be used without encryption. Choose STARTTLS or TLS.
refusal-smtp_from_invalid = The sender must be one e-mail address, such as alerts@example.com.
refusal-smtp_login_incomplete = Give both the user and the password, or neither. A new server or user needs the password typed again.
refusal-smtp_missing = Save the mail server first.
refusal-smtp_failed = The message was not sent. Check the server, the port, the encryption and the login. The answer was: { $detail }
refusal-smtp_microsoft_login = Microsoft 365 refused the login. If the user and the password are right, it has password logins for SMTP turned off, as it does by default. Ask whoever administers your Microsoft 365 to allow them for this mailbox, or use a relay. The answer was: { $detail }
audit-mail_saved = Saved the mail server
audit-mail_turned_off = Turned mail off
mail-test-subject = Faturista: test message
mail-test-body = Mail works. Alerts will come from this address.
alert-subject = { $company }: { $title }{ $count ->
    [0] {""}
   *[other] {" "}(and { $count } more)
    }
alert-digest-subject = Daily digest: { $count ->
    [one] 1 item waits
   *[other] { $count } items wait
    } for you
alert-sales = { $count ->
    [one] 1 sale, paid on
   *[other] { $count } sales, the oldest paid on
    } { $since }. { $deadline }
alert-since = since { $since }
alert-items = { $count }, since { $since }
alert-server = The server
alert-opening = This needs you today.
alert-digest-opening = This is everything that waits for you, the most pressing first.
alert-open-queue = To deal with it, open the console:
mail-on = On
mail-off = Not set up
mail-about = Alerts go to each company's reviewer, or to the administrators when it has none: at once for what is urgent, and in a digest at 08:00 when anything is open. They hold no buyer's data.
mail-host = SMTP server
mail-host-hint = Your e-mail service gives it, such as smtp.example.com.
mail-security = Encryption
mail-security-starttls = STARTTLS (port 587)
mail-security-tls = TLS (port 465)
mail-security-none = None, only for a server on this machine (port 25)
mail-port = Port
mail-port-hint = Only if it is not the usual one.
mail-username = User
mail-username-hint = Microsoft 365 refuses passwords here until its administrator allows them. A relay may need no user.
mail-password = Password
mail-password-hint = Left empty, the saved one is kept.
mail-from = Sender's address
mail-from-hint = Buyers see it too, under the company's name, if a company has them told of failed renewals.
mail-test = Send a test message
mail-test-about = Try the saved settings with a message to { $email }.
mail-turn-off = Turn mail off
mail-turn-off-effect = These settings are erased, and no alert or notice is sent any more.
done-mail_saved = Saved. Now send a test message.
done-mail_tested = The mail server took the message. Check that it arrives, and not as spam.
done-mail_off = Mail is off.
