-- The open sales that each member of the firm has been told of. The topic is as in alerts_sent.
CREATE TABLE alerted_sales (
    recipient TEXT NOT NULL,
    topic TEXT NOT NULL,
    sale_id INTEGER NOT NULL,
    told_at INTEGER NOT NULL,
    PRIMARY KEY (recipient, topic, sale_id)
) STRICT, WITHOUT ROWID;
