//! The GM's key, the revoked tokens and the players' links. Undo does not affect them.

use std::collections::BTreeMap;

use malison::play::CharacterId;
use rusqlite::params;

use super::transaction::Transaction;
use crate::error::Error;
use crate::model::credentials::GmAccess;

/// The row of `links` that holds the GM's key.
const GM_ROW: CharacterId = 0;

impl Transaction<'_> {
    /// The secret of each player's link, by character.
    pub fn list_player_links(&self) -> Result<BTreeMap<CharacterId, String>, Error> {
        let mut query =
            self.sql.prepare_cached("SELECT who, secret FROM links WHERE who != ? AND secret NOT IN revoked_tokens")?;
        Ok(query.query_map([GM_ROW], |row| row.try_into())?.collect::<Result<_, _>>()?)
    }

    pub(crate) fn set_link(&self, character: CharacterId, secret: &str) -> Result<(), Error> {
        self.execute("REPLACE INTO links VALUES (?, ?)", params![character, secret])
    }

    pub(crate) fn delete_player_link(&self, character: CharacterId) -> Result<(), Error> {
        self.execute("DELETE FROM links WHERE who = ? AND who != ?", [character, GM_ROW])
    }

    pub(crate) fn get_gm_access(&self) -> Result<GmAccess, Error> {
        let mut query = self.sql.prepare_cached("SELECT token FROM revoked_tokens")?;
        let revoked_tokens = query.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        let key = self.find_value("SELECT secret FROM links WHERE who = ?", [GM_ROW])?;
        Ok(GmAccess { key: key.unwrap_or_default(), revoked_tokens })
    }

    /// Replaces the stored credentials. With an empty key, none is stored.
    pub(crate) fn set_gm_access(&self, access: &GmAccess) -> Result<(), Error> {
        self.execute("DELETE FROM links WHERE who = ?", [GM_ROW])?;
        self.execute("DELETE FROM revoked_tokens", [])?;
        if !access.key.is_empty() {
            self.set_link(GM_ROW, &access.key)?;
        }
        access
            .revoked_tokens
            .iter()
            .try_for_each(|token| self.execute("INSERT INTO revoked_tokens VALUES (?)", [token]))
    }
}
