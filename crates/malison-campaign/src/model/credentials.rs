//! The GM's key, and the session tokens that are derived from it.

use std::collections::BTreeSet;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use subtle::ConstantTimeEq;

use crate::error::Error;

/// Returns 128 random bits from the operating system, in hexadecimal.
pub fn generate_token() -> Result<String, Error> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)?;
    Ok(hex::encode(bytes))
}

/// The data that authenticates the GM.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GmAccess {
    pub(crate) key: String,
    pub(crate) revoked_tokens: BTreeSet<String>,
}

impl GmAccess {
    /// The secret in the GM's link, which is also the API key.
    pub fn get_key(&self) -> &str {
        &self.key
    }

    /// Whether `token` is the GM's key.
    pub fn is_key(&self, token: &str) -> bool {
        !self.key.is_empty() && bool::from(token.as_bytes().ct_eq(self.key.as_bytes()))
    }

    /// Creates a token for one browser. It does not disclose the key, and expires when the key is replaced.
    pub fn create_session(&self) -> Result<String, malison::Error> {
        Ok(self.sign_nonce(&generate_token()?))
    }

    /// Whether `token` is a session token that has not been revoked.
    pub fn is_session(&self, token: &str) -> bool {
        let expected = self.sign_nonce(token.split('.').next().unwrap_or_default());
        !self.key.is_empty()
            && bool::from(token.as_bytes().ct_eq(expected.as_bytes()))
            && !self.revoked_tokens.contains(token)
    }

    fn sign_nonce(&self, nonce: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(self.key.as_bytes()).expect("HMAC takes a key of any length");
        format!("{nonce}.{}", hex::encode(mac.chain_update(nonce).finalize().into_bytes()))
    }
}
