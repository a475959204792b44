-- Format 1. Nothing of the log is ever deleted: undo and amend only change which entries are live.

CREATE TABLE campaign (
    seed INTEGER NOT NULL
) STRICT;

-- The campaign's own copy of every pack that it has used.
CREATE TABLE packs (
    id INTEGER PRIMARY KEY,
    file TEXT NOT NULL,
    text TEXT NOT NULL,
    built_in INTEGER NOT NULL
) STRICT;

-- A character as they stood after some entry, as JSON. Entries share the sheets that they leave unchanged.
CREATE TABLE sheets (
    id INTEGER PRIMARY KEY,
    json TEXT NOT NULL
) STRICT;

-- One deed and the state after it. The live entry with the highest number is the present.
CREATE TABLE entries (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL,
    live INTEGER NOT NULL,
    amended INTEGER NOT NULL,
    deed TEXT NOT NULL,
    start INTEGER NOT NULL,
    now INTEGER NOT NULL,
    packs TEXT NOT NULL,  -- JSON list of pack ids, lowest first
    sheets TEXT NOT NULL  -- JSON list of sheet ids, in the party's order
) STRICT;
CREATE UNIQUE INDEX live_entries ON entries (number) WHERE live;

-- What came of an entry, with every die, as JSON.
CREATE TABLE scenes (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    who INTEGER NOT NULL,
    json TEXT NOT NULL,
    known INTEGER NOT NULL  -- whether the player knows of any of it
) STRICT;
CREATE INDEX scenes_of_entry ON scenes (entry);
CREATE INDEX scenes_of_character ON scenes (who);
CREATE INDEX known_scenes ON scenes (who) WHERE known;

-- An entry in brief, as JSON, so that a page of the log costs the same however much happened.
CREATE TABLE headlines (
    entry INTEGER PRIMARY KEY REFERENCES entries,
    json TEXT NOT NULL
) STRICT;

-- Each change to a track, for charts.
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    who INTEGER NOT NULL,
    track TEXT NOT NULL,
    at INTEGER NOT NULL,
    was INTEGER,
    value INTEGER NOT NULL
) STRICT;
CREATE INDEX readings_of_track ON readings (who, track);

-- Everything done to the log, in order. `removed` and `added` are JSON lists of entry ids.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL CHECK (kind IN ('act', 'amend', 'undo', 'redo')),
    standing TEXT CHECK (standing IN ('done', 'undone', 'dropped')),
    summary TEXT NOT NULL,
    removed TEXT NOT NULL,
    added TEXT NOT NULL
) STRICT;
CREATE INDEX journal_by_standing ON journal (standing);

-- The secret in each link to the web app. Character 0 is the GM.
CREATE TABLE links (
    who INTEGER PRIMARY KEY,
    secret TEXT NOT NULL
) STRICT;

-- Each order that came with an idempotency key. It has no revision while it waits for dice.
CREATE TABLE receipts (
    key TEXT PRIMARY KEY,
    request TEXT NOT NULL,
    revision INTEGER REFERENCES journal
) STRICT;

-- The one order that waits for dice, as JSON.
CREATE TABLE pending (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    json TEXT NOT NULL
) STRICT;
