-- The browsers in which each user has signed in, the latest last. Strangers' guesses do not count against these.
CREATE TABLE known_browsers (
    id INTEGER PRIMARY KEY,
    token_hash BLOB NOT NULL,
    user_id INTEGER NOT NULL REFERENCES users,
    UNIQUE (token_hash, user_id)
) STRICT;
