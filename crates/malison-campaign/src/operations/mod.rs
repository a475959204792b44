//! The operations on the log, each within one transaction.

pub mod act;
pub mod amend;
mod dice_pool;
pub mod idempotency;
mod replay;
pub mod request;
pub mod suspension;
pub mod undo;
pub mod verify;
