-- Values are JSON.
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- Each file's posts as they were read, before they were merged and threaded with other files'.
CREATE TABLE IF NOT EXISTS exports (name TEXT NOT NULL, digest TEXT NOT NULL, notes TEXT NOT NULL, parquet BLOB NOT NULL);

-- `fields` are the catalogue's and `edits` the app's, both JSON. A claim that its file no longer has is not `listed`.
CREATE TABLE IF NOT EXISTS claims (
    id TEXT NOT NULL UNIQUE, source TEXT, listed INTEGER NOT NULL, fields TEXT NOT NULL, edits TEXT NOT NULL
);

-- A log. Of one reviewer's rows for a post and claim, those of the last batch that was not undone hold.
CREATE TABLE IF NOT EXISTS labels (
    id INTEGER PRIMARY KEY,
    batch INTEGER NOT NULL,
    post_id TEXT NOT NULL,
    claim_id TEXT,
    stance TEXT,
    method TEXT,
    reviewer TEXT,
    sampling_probability REAL,
    review_mode TEXT,
    imported INTEGER NOT NULL,
    time TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    opening TEXT, -- How the post began, by which it is known again if its id changes or is used for another.
    opener TEXT, -- The post from which a reply inherited the claim.
    population INTEGER, -- How many posts there were when the sampling probability was given.
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS labels_by_post ON labels (post_id);

-- The key is a hash of a network's name and its input. The row is float32.
CREATE TABLE IF NOT EXISTS outputs (key BLOB NOT NULL UNIQUE, row BLOB NOT NULL);

-- Whole tables: the other inputs, the latest result, what the last run reported, and what `adapt` learnt.
CREATE TABLE IF NOT EXISTS tables (shelf TEXT NOT NULL, name TEXT NOT NULL, parquet BLOB NOT NULL, UNIQUE (shelf, name));

-- The interval for all debunks together, by the number of replies checked at random.
CREATE TABLE IF NOT EXISTS narrowing (checked INTEGER PRIMARY KEY, di REAL, di_low REAL, di_high REAL, labels TEXT);
