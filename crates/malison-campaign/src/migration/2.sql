-- Format 2. What is bulky is packed: it is JSON, compressed by Zstandard with a checksum.

ALTER TABLE sheets RENAME TO plain_sheets;
ALTER TABLE headlines RENAME TO plain_headlines;
DROP TABLE readings;

-- A character as they stood after some entry. Entries share the sheets that they leave unchanged.
CREATE TABLE sheets (
    id INTEGER PRIMARY KEY,
    packed BLOB NOT NULL
) STRICT;

-- An entry in brief, so that a page of the log costs the same however much happened.
CREATE TABLE headlines (
    entry INTEGER PRIMARY KEY REFERENCES entries,
    packed BLOB NOT NULL
) STRICT;

-- An entry's scenes are cut into pages. A passage is one character's scenes on one page, each with its place in the entry.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL REFERENCES entries,
    page INTEGER NOT NULL,
    who INTEGER NOT NULL,
    known INTEGER NOT NULL,  -- whether the player knows of any of it
    packed BLOB NOT NULL
) STRICT;
CREATE INDEX passages_of_entry ON passages (entry, page);
CREATE INDEX passages_of_character ON passages (who);
CREATE INDEX known_passages ON passages (who) WHERE known;

-- For charts: the changes to one track in one passage, as a JSON list of [time, value before, value after].
CREATE TABLE readings (
    who INTEGER NOT NULL,
    track TEXT NOT NULL,
    passage INTEGER NOT NULL REFERENCES passages,
    json TEXT NOT NULL,
    PRIMARY KEY (who, track, passage)
) STRICT, WITHOUT ROWID;
