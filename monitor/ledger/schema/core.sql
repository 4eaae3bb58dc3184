-- A column named `paper` holds papers.id. When two papers turn out to be one, every such column follows.

CREATE TABLE papers (
    id TEXT PRIMARY KEY,
    pmid TEXT,
    state TEXT NOT NULL CHECK (state IN ('waiting', 'analysed', 'discarded', 'failed', 'deleted')),
    reason TEXT NOT NULL DEFAULT '',
    model TEXT NOT NULL DEFAULT '',  -- the version that analysed it, or failed to
    has_body INTEGER NOT NULL DEFAULT 0,
    added_at TEXT NOT NULL,
    deleted_as_of TEXT  -- only a record revised after this date brings it back
) WITHOUT ROWID;
CREATE INDEX papers_by_state ON papers (state, model);

CREATE TABLE records (paper TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE documents (paper TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE aliases (alias TEXT PRIMARY KEY, paper TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX aliases_by_paper ON aliases (paper);

-- Work to do. A paper that changes while it is worked on gets a new serial, and so stays in its queue.
CREATE TABLE to_analyse (serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);
CREATE TABLE to_index (serial INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE);

CREATE TABLE unreadable (
    source TEXT NOT NULL, id TEXT NOT NULL, reason TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (id, source)
);

-- A notice can arrive before the paper that it is about.
CREATE TABLE notices (pmid TEXT NOT NULL, flag TEXT NOT NULL, PRIMARY KEY (pmid, flag)) WITHOUT ROWID;
CREATE TABLE flags (paper TEXT NOT NULL, flag TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (paper, flag));

CREATE TABLE verdicts (
    paper TEXT NOT NULL,
    watch TEXT NOT NULL,
    taken_at TEXT NOT NULL,
    mailable INTEGER NOT NULL DEFAULT 0,  -- it came as news, not from a file or a baseline
    mail_due INTEGER NOT NULL DEFAULT 0,  -- and no digest has weighed it yet
    band TEXT,  -- NULL until judged
    probability REAL,
    rank REAL NOT NULL DEFAULT 0,  -- the probability or, without a model, a rough order of interest
    model INTEGER,
    detail TEXT,  -- the whole Verdict, as JSON
    PRIMARY KEY (paper, watch)
);
CREATE INDEX verdicts_by_rank ON verdicts (watch, rank DESC, band, paper);
CREATE INDEX verdicts_due ON verdicts (watch) WHERE mail_due;

CREATE TABLE decision_log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    watch TEXT NOT NULL,
    paper TEXT NOT NULL,
    label TEXT CHECK (label IN ('relevant', 'irrelevant', 'unsure')),
    tags TEXT NOT NULL,
    note TEXT NOT NULL,
    source TEXT NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX decision_log_by_paper ON decision_log (paper, watch, id);
CREATE INDEX decision_log_by_watch ON decision_log (watch, id);
CREATE VIEW decisions AS
SELECT * FROM decision_log AS d
WHERE id = (SELECT max(id) FROM decision_log WHERE paper = d.paper AND watch = d.watch);

CREATE TABLE struck_facts (paper TEXT NOT NULL, fact TEXT NOT NULL, at TEXT NOT NULL, PRIMARY KEY (paper, fact));

CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO state VALUES ('workspace/id', json_quote(lower(hex(randomblob(4)))));
