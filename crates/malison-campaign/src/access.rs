//! Creating, replacing and revoking credentials.

use malison::play::CharacterId;

use crate::campaign::Campaign;
use crate::error::Error;
use crate::model::credentials::{GmAccess, generate_token};

/// The credentials for a database that may have replaced the one whose credentials were `in_force`.
/// The stored key is used only if the one in force was revoked in its favour.
fn merge_credentials(mut stored: GmAccess, in_force: &GmAccess) -> Result<GmAccess, Error> {
    let is_valid = |key: &&String| !key.is_empty() && !stored.revoked_tokens.contains(*key);
    let key = [&in_force.key, &stored.key].into_iter().find(is_valid).cloned();
    stored.key = key.map_or_else(generate_token, Ok)?;
    stored.revoked_tokens.extend(in_force.revoked_tokens.iter().cloned());
    Ok(stored)
}

impl Campaign {
    /// The GM's credentials. The key is generated on first use, and survives a file that is copied over the campaign.
    pub fn get_gm_access(&mut self) -> Result<GmAccess, Error> {
        let (mut access, in_force) = (self.read(|transaction| transaction.get_gm_access())?, self.gm_access.clone());
        if merge_credentials(access.clone(), &in_force)? != access {
            access = self.update_gm_access(|stored| merge_credentials(stored, &in_force))?;
        }
        self.gm_access = access.clone();
        Ok(access)
    }

    /// Replaces the GM's key. The old key and every session stop working, in running servers too.
    pub fn replace_gm_key(&mut self) -> Result<(), Error> {
        let replace_key = |mut access: GmAccess| {
            access.revoked_tokens.insert(std::mem::replace(&mut access.key, generate_token()?));
            Ok(access)
        };
        self.update_gm_access(replace_key).map(drop)
    }

    /// Revokes a browser's session token, or the secret of a player's link.
    pub fn revoke_token(&mut self, token: &str) -> Result<(), Error> {
        let revoke_token = |mut access: GmAccess| {
            access.revoked_tokens.insert(token.into());
            Ok(access)
        };
        self.update_gm_access(revoke_token)?;
        self.get_gm_access().map(drop)
    }

    fn update_gm_access(
        &mut self,
        update: impl FnOnce(GmAccess) -> Result<GmAccess, Error>,
    ) -> Result<GmAccess, Error> {
        self.write(|transaction| {
            let access = update(transaction.get_gm_access()?)?;
            transaction.set_gm_access(&access).map(|()| access)
        })
    }

    /// The secret of a player's link. It is generated if there is none, or if `replaces_existing`.
    pub fn create_player_link(&mut self, character: CharacterId, replaces_existing: bool) -> Result<String, Error> {
        if replaces_existing {
            self.revoke_player_link(character)?;
        }
        self.write(|transaction| match transaction.list_player_links()?.remove(&character) {
            Some(secret) => Ok(secret),
            None => generate_token().and_then(|secret| transaction.set_link(character, &secret).map(|()| secret)),
        })
    }

    /// Revokes a player's link. It stays revoked if an older file is then copied over a campaign that is open.
    pub fn revoke_player_link(&mut self, character: CharacterId) -> Result<(), Error> {
        if let Some(secret) = self.read(|transaction| transaction.list_player_links())?.remove(&character) {
            self.revoke_token(&secret)?;
        }
        self.write(|transaction| transaction.delete_player_link(character))
    }
}
