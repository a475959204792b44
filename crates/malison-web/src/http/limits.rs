//! The sizes of request bodies.

pub const MAX_BODY_BYTES: usize = 256 << 10;
/// For a route that takes a file, with room for its encoding.
pub const MAX_UPLOAD_BYTES: usize = malison_app::MAX_FILE_BYTES + MAX_BODY_BYTES;
pub const MAX_BACKUP_BYTES: usize = 256 << 20;
/// For a player's roll.
pub const MAX_ROLL_BYTES: usize = 1 << 10;
