//! The limits on the size of rules after inlining. Sizes count effects and terms.

/// The maximum size of one action or timer.
const MAX_RULE_SIZE: usize = 200_000;
pub const MAX_GAME_SIZE: usize = 2_000_000;
const MAX_EXPRESSION_SIZE: usize = 5_000;
/// The maximum size of a `repeat` of a fixed count, if it were unrolled.
pub const MAX_UNROLLED_SIZE: u64 = 10_000_000;
/// The maximum nesting of effects and expressions. It guards the stack.
pub const MAX_NESTING: usize = 120;

#[derive(Default)]
pub struct Budget {
    /// The size of the current action or timer.
    pub rule_size: usize,
    /// The size of all rules so far.
    pub game_size: usize,
    /// What unrolling each `repeat` of a fixed count would add to `game_size`.
    pub unrolling_size: u64,
    /// `game_size` when the current expression began.
    pub expression_start: Option<usize>,
    pub nesting_depth: usize,
}

impl Budget {
    pub fn spend(&mut self, size: usize) {
        self.rule_size += size;
        self.game_size += size;
    }

    pub fn get_unrolled_size(&self) -> u64 {
        self.game_size as u64 + self.unrolling_size
    }

    /// What has exceeded its limit, and that limit.
    pub fn find_exceeded_limit(&self) -> Option<(&'static str, usize)> {
        match self.expression_start {
            Some(start) if self.game_size - start > MAX_EXPRESSION_SIZE => {
                Some(("this expression", MAX_EXPRESSION_SIZE))
            }
            _ if self.rule_size > MAX_RULE_SIZE => Some(("this rule", MAX_RULE_SIZE)),
            _ => (self.game_size > MAX_GAME_SIZE).then_some(("this game", MAX_GAME_SIZE)),
        }
    }
}
