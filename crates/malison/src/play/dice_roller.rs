//! Supplies roll results: recorded by an earlier execution, typed by the user, or from a seeded generator.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::dice_input::RollKeyGenerator;
use super::{Ask, CharacterId, Halt, Hand, Origin, RollRequest, RollResult};
use crate::dice::Dice;
use crate::time::Seconds;
use crate::{Error, error};

/// A stateful dice source that consumes a [`Hand`].
pub struct DiceRoller<'a> {
    hand: &'a Hand,
    preset_faces: &'a [String],
    answers: &'a [String],
    rng: ChaCha8Rng,
    key_generator: RollKeyGenerator,
    roll_count: usize,
}

/// The character, origin, timestamp and name of a roll that a [`DiceRoller`] is asked for.
pub struct RollContext<'a> {
    pub character_id: CharacterId,
    pub character_name: &'a str,
    pub origin: Origin,
    pub timestamp: Seconds,
    pub name: &'a str,
    pub is_test: bool,
}

impl<'a> DiceRoller<'a> {
    pub fn new(hand: &'a Hand) -> Self {
        let rng = ChaCha8Rng::seed_from_u64(hand.seed);
        Self {
            hand,
            preset_faces: &hand.preset_faces,
            answers: &hand.answers,
            rng,
            key_generator: RollKeyGenerator::default(),
            roll_count: 0,
        }
    }

    pub fn roll_dice(&mut self, context: &RollContext, dice: Dice, part: &str) -> Result<RollResult, Halt> {
        self.roll_count += 1;
        let mut result = RollResult {
            number: self.roll_count,
            name: context.name.into(),
            part: part.into(),
            dice,
            faces: Vec::new(),
            typed: false,
        };
        if self.hand.ask != Ask::Never || !self.hand.recorded_rolls.is_empty() {
            let key = self.key_generator.generate_key(
                context.character_id,
                context.origin,
                context.timestamp,
                &result.format_purpose(),
                dice,
            );
            if let Some(recorded) = self.hand.recorded_rolls.get(&key) {
                return Ok(RollResult { faces: recorded.faces.clone(), typed: recorded.typed, ..result });
            }
            if self.preset_faces.is_empty()
                && (self.hand.ask == Ask::All || self.hand.ask == Ask::Tests && context.is_test)
            {
                let request_roll = || {
                    Halt::Wants(Box::new(RollRequest {
                        key,
                        character: context.character_name.into(),
                        against: String::new(),
                        so_far: Vec::new(),
                        rolled_dice: Vec::new(),
                    }))
                };
                let answer = self.answers.split_off_first().ok_or_else(request_roll)?;
                if !answer.trim().is_empty() {
                    result.faces = dice.parse_faces(answer).map_err(|error| {
                        error.with_context(format_args!("{}, {}", context.character_name, context.name))
                    })?;
                }
            }
        }
        if !self.preset_faces.is_empty() && (self.hand.ask != Ask::Tests || context.is_test) {
            let add_context = |error: Error| {
                error.with_context(format_args!("{}, {} ({dice})", context.character_name, context.name))
            };
            let typed_faces = self
                .preset_faces
                .split_off(..dice.count as usize)
                .ok_or_else(|| add_context(error!(InvalidInput, "too few preset faces: give one for each die")))?;
            result.faces =
                typed_faces.iter().map(|face| dice.parse_face(face)).collect::<Result<_, _>>().map_err(add_context)?;
        }
        result.typed = !result.faces.is_empty();
        if !result.typed {
            result.faces = (0..dice.count).map(|_| self.rng.random_range(1..=dice.sides)).collect();
        }
        Ok(result)
    }

    /// Returns the preset faces and the answers that no roll has consumed.
    pub fn get_unused_input(&self) -> (Vec<String>, Vec<String>) {
        (self.preset_faces.to_vec(), self.answers.to_vec())
    }
}
