-- Stripe's status for an invoice on terms that is invoiced at its finalisation. Null for every other sale.
ALTER TABLE sales ADD COLUMN terms TEXT CHECK (terms IN ('open', 'paid', 'void', 'written_off'));
-- What Stripe still asks the buyer of such a sale for, and the day on which it became paid or void.
ALTER TABLE sales ADD COLUMN outstanding INTEGER NOT NULL DEFAULT 0;
ALTER TABLE sales ADD COLUMN ended_on TEXT;
CREATE INDEX sales_on_terms ON sales (company_id, ended_on) WHERE terms IS NOT NULL;

-- Each payment of such a sale. It has a receipt of its own, and counts in its own month.
CREATE TABLE terms_payments (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL REFERENCES companies,
    sale_id INTEGER NOT NULL REFERENCES sales,
    stripe_id TEXT NOT NULL,
    amount INTEGER NOT NULL,
    method TEXT NOT NULL,
    paid_on TEXT NOT NULL,
    -- The invoice on which it has its receipt, or is to go without. A replacement needs the receipt again.
    handled_for INTEGER,
    UNIQUE (sale_id, stripe_id)
) STRICT;
CREATE INDEX terms_payments_by_day ON terms_payments (company_id, paid_on);

-- A receipt's reference is its payment's id, or its invoice's reference where one receipt pays it all.
DROP INDEX one_receipt_per_invoice;
CREATE UNIQUE INDEX one_receipt_per_payment ON documents (parent_id, reference)
    WHERE kind = 'RC' AND step <> 'cancelled' AND NOT by_hand;

-- When the company last turned to invoicing at finalisation, having worked in another way. Null if it never did.
-- A company of format 1 has worked in another way, whether or not it was ever active.
ALTER TABLE companies ADD COLUMN terms_chosen_at INTEGER;
UPDATE companies SET terms_chosen_at = 0;
