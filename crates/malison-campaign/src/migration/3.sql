-- Format 3. Characters, records and entries have ids from counters that never decrease.

-- The lowest ids that have never been issued. Undo does not lower them.
ALTER TABLE campaign ADD COLUMN next_entity_id INTEGER NOT NULL DEFAULT 1;
ALTER TABLE campaign ADD COLUMN next_entry_id INTEGER NOT NULL DEFAULT 1;

-- Raised by a restore, so that no revision is issued twice.
ALTER TABLE campaign ADD COLUMN min_revision INTEGER NOT NULL DEFAULT 0;

-- Every row that an amendment writes for an entry has that entry's `stable_id`.
ALTER TABLE entries ADD COLUMN stable_id INTEGER NOT NULL DEFAULT 0;
-- `deed` holds ids, and `summary` says it with the names of the time.
ALTER TABLE entries ADD COLUMN summary TEXT NOT NULL DEFAULT '';
-- 0 for an entry of an earlier format that this program would play differently. Its stored result stands.
ALTER TABLE entries ADD COLUMN is_reproducible INTEGER NOT NULL DEFAULT 1;
-- The ids that the entry issued, as JSON, so that replay issues the same ones.
ALTER TABLE entries ADD COLUMN allocations TEXT NOT NULL DEFAULT '[]';
CREATE INDEX live_stable_ids ON entries (stable_id) WHERE live;

-- Replaced GM keys, revoked players' links, and the session tokens of browsers that have signed out.
CREATE TABLE revoked_tokens (
    token TEXT PRIMARY KEY
) STRICT;

-- `request` is now a fingerprint. An empty one matches any request.
UPDATE receipts SET request = '';
