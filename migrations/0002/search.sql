-- What a list says of a sale: what was sold, and the buyer's country and kind.
ALTER TABLE sales ADD COLUMN summary_sealed BLOB;

CREATE INDEX sales_of_customer ON sales (customer) WHERE customer IS NOT NULL;

-- A key is 64 bits of a keyed hash: of one word of a buyer's name, of an e-mail address, or of an id at Stripe.
-- `id` is the sale's or the subscription's. It is no foreign key, which would need a second index.
CREATE TABLE sale_keys (
    key INTEGER NOT NULL,
    id INTEGER NOT NULL,
    company_id INTEGER NOT NULL,
    PRIMARY KEY (key, id)
) STRICT, WITHOUT ROWID;

CREATE TABLE subscription_keys (
    key INTEGER NOT NULL,
    id INTEGER NOT NULL,
    company_id INTEGER NOT NULL,
    PRIMARY KEY (key, id)
) STRICT, WITHOUT ROWID;
