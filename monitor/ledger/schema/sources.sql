-- Every date here is a day, YYYY-MM-DD.

-- Records that came from PubMed's API. Each is fetched again now and then, for changes that no search reports.
CREATE TABLE fetched (
    pmid TEXT PRIMARY KEY,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    due TEXT NOT NULL,
    misses INTEGER NOT NULL DEFAULT 0  -- days in a row on which PubMed did not have it
) WITHOUT ROWID;
CREATE INDEX fetched_by_due ON fetched (due);

-- Hits whose records did not come, or could not be read.
CREATE TABLE awaited (
    source TEXT NOT NULL,
    watch TEXT NOT NULL,
    id TEXT NOT NULL,
    first_day TEXT NOT NULL,
    last_day TEXT NOT NULL,
    PRIMARY KEY (source, watch, id)
) WITHOUT ROWID;

-- Papers in PMC whose body is still to be read.
CREATE TABLE full_texts (
    paper TEXT PRIMARY KEY,
    pmcid TEXT NOT NULL,
    first_day TEXT NOT NULL,
    due TEXT NOT NULL,
    failed_on TEXT,  -- the last day on which PMC did not answer
    outcome TEXT NOT NULL DEFAULT 'not yet asked for'
) WITHOUT ROWID;
CREATE INDEX full_texts_by_due ON full_texts (due);
