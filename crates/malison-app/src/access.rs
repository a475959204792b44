//! Use cases for credentials: the GM's key and sessions, and the players' links.

use std::collections::BTreeMap;

use malison::Error;
use malison::play::CharacterId;
use malison_campaign::GmAccess;

use crate::app::App;

impl App {
    /// The GM's credentials. The key is generated on first use.
    pub fn get_gm_access(&mut self) -> Result<GmAccess, Error> {
        Ok(self.get_campaign_mut()?.get_gm_access()?)
    }

    /// Replaces the GM's key. The old key and every session stop working, in running servers too.
    pub fn replace_gm_key(&mut self) -> Result<(), Error> {
        Ok(self.get_campaign_mut()?.replace_gm_key()?)
    }

    /// Revokes one browser's session token.
    pub fn revoke_session(&mut self, token: &str) -> Result<(), Error> {
        Ok(self.get_campaign_mut()?.revoke_token(token)?)
    }

    /// The secret of each player's link, by character.
    pub fn list_player_links(&self) -> Result<BTreeMap<CharacterId, String>, Error> {
        self.read(|transaction| transaction.list_player_links())
    }

    /// The secret of a character's link. It is generated if there is none, or if `replaces_existing`.
    pub fn create_player_link(&mut self, name: &str, replaces_existing: bool) -> Result<String, Error> {
        let id = self.get_snapshot(None)?.find_character(name)?.id;
        Ok(self.get_campaign_mut()?.create_player_link(id, replaces_existing)?)
    }

    /// Revokes a character's link.
    pub fn revoke_player_link(&mut self, name: &str) -> Result<(), Error> {
        let id = self.get_snapshot(None)?.find_character(name)?.id;
        Ok(self.get_campaign_mut()?.revoke_player_link(id)?)
    }
}
