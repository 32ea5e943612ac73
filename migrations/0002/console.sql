-- What a list says of a sale: what was sold, and the buyer's country and kind. `id` is the sale's.
CREATE TABLE sale_summaries (
    id INTEGER PRIMARY KEY,
    company_id INTEGER NOT NULL,
    summary_sealed BLOB
) STRICT;

CREATE INDEX sales_of_customer ON sales (customer) WHERE customer IS NOT NULL;

-- A key is 64 bits of a keyed hash, of one word of a buyer's name or of an id at Stripe.
-- `id` is the sale's. It is no foreign key, which would need a second index.
CREATE TABLE sale_keys (
    key INTEGER NOT NULL,
    id INTEGER NOT NULL,
    company_id INTEGER NOT NULL,
    PRIMARY KEY (key, id)
) STRICT, WITHOUT ROWID;

CREATE INDEX audit_by_action ON audit (action);

-- Each stands in once for the authenticator's code.
CREATE TABLE recovery_codes (
    user_id INTEGER NOT NULL REFERENCES users (id),
    code_hash BLOB NOT NULL,
    PRIMARY KEY (user_id, code_hash)
) STRICT, WITHOUT ROWID;
