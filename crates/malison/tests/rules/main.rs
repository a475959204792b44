//! Tests of the published rules, with preset dice.

mod dice;
mod items;
mod maledictum;
mod overrule;
mod scenarios;
mod secrets;
mod taint;
mod test_party;
mod warping;
mod warpstone;
