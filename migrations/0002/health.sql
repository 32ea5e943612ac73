-- Always empty once committed. After a write has failed, the health check writes here to see whether the next would.
CREATE TABLE write_probe (filler BLOB NOT NULL) STRICT;
