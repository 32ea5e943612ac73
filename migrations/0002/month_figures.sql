-- A payment or a document of the month has changed since its figures were saved.
ALTER TABLE month_figures ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER new_sale_outdates_figures AFTER INSERT ON sales BEGIN
    UPDATE month_figures SET outdated = 1
    WHERE company_id = new.company_id AND month = substr(new.paid_on, 1, 7) AND NOT outdated;
END;

-- A change of state covers an invoice that is dated in a later month than its payment.
CREATE TRIGGER changed_sale_outdates_figures AFTER UPDATE OF state, paid, paid_on, exchange ON sales BEGIN
    UPDATE month_figures SET outdated = 1
    WHERE company_id = new.company_id AND month IN (substr(old.paid_on, 1, 7), substr(new.paid_on, 1, 7))
        AND NOT outdated;
END;

CREATE TRIGGER payment_on_terms_outdates_figures AFTER INSERT ON terms_payments BEGIN
    UPDATE month_figures SET outdated = 1
    WHERE company_id = new.company_id AND month = substr(new.paid_on, 1, 7) AND NOT outdated;
END;

CREATE TRIGGER new_document_outdates_figures AFTER INSERT ON documents BEGIN
    UPDATE month_figures SET outdated = 1
    WHERE company_id = new.company_id AND month = substr(new.date, 1, 7) AND NOT outdated;
END;

CREATE TRIGGER changed_document_outdates_figures AFTER UPDATE OF step, date, vat, replaced ON documents BEGIN
    UPDATE month_figures SET outdated = 1
    WHERE company_id = new.company_id AND month IN (substr(old.date, 1, 7), substr(new.date, 1, 7)) AND NOT outdated;
END;

CREATE TRIGGER removed_document_outdates_figures AFTER DELETE ON documents BEGIN
    UPDATE month_figures SET outdated = 1
    WHERE company_id = old.company_id AND month = substr(old.date, 1, 7) AND NOT outdated;
END;
