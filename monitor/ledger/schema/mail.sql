-- Addresses are compared without regard to letter case, so that one person is one recipient.

CREATE TABLE recipients (
    address TEXT PRIMARY KEY COLLATE NOCASE,
    token TEXT NOT NULL UNIQUE,
    frequency TEXT NOT NULL DEFAULT 'immediate' CHECK (frequency IN ('immediate', 'daily', 'weekly', 'never')),
    digest_at TEXT  -- the last digest or, before any, when the frequency was chosen
);
CREATE TABLE muted_watches (recipient TEXT NOT NULL COLLATE NOCASE, watch TEXT NOT NULL, PRIMARY KEY (recipient, watch));

CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    kind TEXT NOT NULL CHECK (kind IN ('search', 'facts')),
    query TEXT NOT NULL,
    created_at TEXT NOT NULL,
    reference TEXT NOT NULL,  -- the name of the lab's reference list, or ''
    reference_data BLOB
);
CREATE TABLE subscriptions (recipient TEXT NOT NULL COLLATE NOCASE, alert INTEGER NOT NULL, PRIMARY KEY (alert, recipient));
CREATE TABLE to_match (alert INTEGER NOT NULL, paper TEXT NOT NULL, PRIMARY KEY (alert, paper));
CREATE TABLE alert_hits (
    alert INTEGER NOT NULL,
    paper TEXT NOT NULL,
    at TEXT NOT NULL,
    finding TEXT NOT NULL,  -- JSON
    PRIMARY KEY (paper, alert)
);
CREATE INDEX alert_hits_by_time ON alert_hits (alert, at);

-- News for a recipient's next digest, from a watch or an alert.
CREATE TABLE pending_news (
    recipient TEXT NOT NULL COLLATE NOCASE,
    paper TEXT NOT NULL,
    watch TEXT NOT NULL DEFAULT '',
    alert INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (recipient, paper, watch, alert)
);

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    message_id TEXT NOT NULL UNIQUE,
    recipient TEXT NOT NULL COLLATE NOCASE,
    queued_at TEXT NOT NULL,
    sent_at TEXT,
    refusals INTEGER NOT NULL DEFAULT 0,
    tried_at TEXT,
    error TEXT,
    letter TEXT  -- JSON, kept until it is sent
);
CREATE INDEX outbox_waiting ON outbox (id) WHERE sent_at IS NULL;

CREATE TABLE mailed (
    paper TEXT NOT NULL,
    recipient TEXT NOT NULL COLLATE NOCASE,
    about TEXT NOT NULL CHECK (about IN ('paper', 'retracted', 'concern')),
    mail INTEGER NOT NULL,  -- outbox.id
    PRIMARY KEY (paper, recipient, about)
);
CREATE TABLE mailed_outages (
    recipient TEXT NOT NULL COLLATE NOCASE, watch TEXT NOT NULL, since TEXT NOT NULL, PRIMARY KEY (recipient, watch, since)
);
