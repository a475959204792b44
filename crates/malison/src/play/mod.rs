//! Playing: one party, every die recorded and explained.

mod account;
mod adjust;
mod clock;
mod command;
mod cup;
mod digest;
mod gauge;
mod hand;
mod narration;
mod outlook;
mod party;
mod plan;
mod player;
mod runner;
mod saved;
mod step;
mod telling;
mod view;

pub use account::{Beat, Die, Scene, Term, What, strength_text};
pub use adjust::Adjustment;
pub use command::Command;
pub use digest::{Digest, NetChange};
pub use gauge::Gauge;
pub use hand::{Ask, Halt, Hand, Key, Wanted};
pub use party::{Character, CharacterId, MAX_CHARACTERS, Party, Reminder, tidy_name};
pub use plan::{Chapter, Move, Plan, Stage};
pub use player::{PlayerView, Secret, Seen};
pub use saved::SavedCharacter;
pub use step::{Resolver, Step};
pub use view::{Due, FigureView, RecordView, SheetView, StatusView, TrackView};
