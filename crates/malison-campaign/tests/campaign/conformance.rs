//! Conformance tests for every ruleset, built-in or external.

use std::collections::HashMap;

use malison::odds::{Method, MethodUsed, Question, Watch, odds};
use malison::play::{Ask, Command, Hand, Party, Plan, Step};
use malison::time::DAY;
use malison::{PackFile, Rules};
use malison_campaign::{Campaign, DiceInput, Error};

use crate::test_campaign::{CampaignExt, RULES, TestCampaign, parse_command};

const PLAY_COUNT: u64 = 1500;
const TRIAL_COUNT: u64 = 20_000;

struct ConformanceCase {
    pack: Option<&'static str>,
    character: &'static str,
    /// Steps that may give the character a terminal fate, and that otherwise leave timers running.
    steps: &'static [&'static str],
    measures: &'static str,
}

impl ConformanceCase {
    fn load_rules(&self) -> Rules {
        self.pack.map_or(RULES.clone(), |text| RULES.with_packs([PackFile::new("pack.toml", text)]).unwrap())
    }

    fn build_plan(&self, rules: &Rules) -> (Party, Plan) {
        let (party, _) = Party::default().play(rules, &parse_command(self.character), &Hand::default()).unwrap();
        let parse_step =
            |line: &&str| if let Command::Step(parse_step) = parse_command(line) { parse_step } else { unreachable!() };
        let plan = Plan::at_table(rules, &party, &self.steps.iter().map(parse_step).collect::<Vec<_>>()).unwrap();
        (party, plan)
    }

    fn assert_play_simulation_and_solver_agree(&self) {
        let rules = self.load_rules();
        let (_, plan) = self.build_plan(&rules);
        let compute_odds = |method| {
            let measures = self.measures.split(',').map(String::from).collect();
            let question = Question { measures, method, trials: Some(TRIAL_COUNT), ..Question::default() };
            odds(&rules, &plan, &question, &Watch::default()).unwrap().characters.remove(0)
        };
        let (solved, simulated) = (compute_odds(Method::Exact), compute_odds(Method::Simulate));
        assert!(matches!(solved.basis, MethodUsed::Exact { unaccounted } if unaccounted < 1e-10));
        let mut play_frequencies: HashMap<(String, String), f64> = HashMap::new();
        for seed in 0..PLAY_COUNT {
            for (key, value) in
                plan.play(&rules, &Hand::seeded(seed)).unwrap().0.characters[0].build_sheet_view(&rules).measures
            {
                *play_frequencies.entry((key, value.to_string())).or_default() += 1.0 / PLAY_COUNT as f64;
            }
        }
        for distribution in &solved.measures {
            assert!(distribution.outcomes.len() > 1, "{} should have more than one outcome", distribution.key);
            for outcome in &distribution.outcomes {
                let play_frequency =
                    play_frequencies.get(&(distribution.key.clone(), outcome.name.clone())).copied().unwrap_or(0.0);
                for (frequency, sample_count) in [
                    (play_frequency, PLAY_COUNT),
                    (simulated.measure(&distribution.key).unwrap().chance(&outcome.name), TRIAL_COUNT),
                ] {
                    let tolerance = 5.0 * (outcome.chance * (1.0 - outcome.chance) / sample_count as f64).sqrt()
                        + 3.0 / sample_count as f64;
                    assert!(
                        (frequency - outcome.chance).abs() < tolerance,
                        "{} {}: {frequency} against {}",
                        distribution.key,
                        outcome.name,
                        outcome.chance
                    );
                }
            }
        }
    }

    /// Records `steps` and a 4-month advance in `fixture`. Returns the initial party and the party after each entry.
    fn record_steps(&self, fixture: &mut TestCampaign) -> Vec<Party> {
        let mut parties = vec![fixture.get_party()];
        for line in [self.character].iter().chain(self.steps).chain(&["advance: by=4 months"]) {
            match fixture.campaign.act(parse_command(line).into(), &DiceInput::default()) {
                Ok(_) => parties.push(fixture.get_party()),
                Err(Error::Failed(error)) if error.kind() != malison::ErrorKind::Io => {
                    assert_eq!(parties.last(), Some(&fixture.get_party()))
                }
                Err(error) => panic!("{error}"),
            }
        }
        parties
    }

    fn assert_replay_and_undo_restore_state(&self) {
        let (rules, mut ended_count) = (self.load_rules(), 0);
        for seed in 0..8 {
            let mut fixture = TestCampaign::new(&rules, seed);
            let parties = self.record_steps(&mut fixture);
            ended_count += usize::from(!fixture.get_party().characters[0].is_alive());
            assert_eq!(
                Campaign::open(&fixture.path).unwrap().verify().unwrap().entry_count as usize,
                parties.len() - 1
            );
            for before in parties.iter().rev().skip(1) {
                fixture.campaign.undo().unwrap();
                assert_eq!(&fixture.get_party(), before);
            }
            for after in &parties[1..] {
                fixture.campaign.redo().unwrap();
                assert_eq!(&fixture.get_party(), after);
            }
        }
        assert!(ended_count > 0, "at least one seed should reach a terminal fate");
    }

    fn assert_long_advance_equals_short_advances(&self) {
        let (rules, mut group_count) = (self.load_rules(), 0);
        let (_, mut plan) = self.build_plan(&rules);
        // Drop the default follow-up steps, which would let the timers expire.
        plan.nodes.truncate(self.steps.len());
        let build_advance = |by| Command::Step(Step::advance(by));
        for seed in 0..30 {
            let (start, _) = plan.play(&rules, &Hand::seeded(seed)).unwrap();
            let (single_advance_party, groups) =
                start.play(&rules, &build_advance("60 days"), &Hand::seeded(seed)).unwrap();
            let (mut party, mut daily_groups) = (start, Vec::new());
            for _ in 0..60 {
                // A roll that the long advance did not record would be requested, which fails the test.
                let mut hand = Hand { ask: Ask::All, ..Hand::default() };
                hand.record_rolls(&groups, party.now);
                let (next, day_groups) = party.play(&rules, &build_advance("1 day"), &hand).unwrap();
                assert_eq!(next.now, party.now + DAY);
                daily_groups.extend(day_groups);
                party = next;
            }
            let list_event_texts = |groups: &[malison::play::EventGroup]| -> Vec<_> {
                groups.iter().flat_map(|group| group.beats.iter().map(|event| (group.at, event.to_string()))).collect()
            };
            assert_eq!((&party, list_event_texts(&daily_groups)), (&single_advance_party, list_event_texts(&groups)));
            group_count += groups.len();
        }
        let has_timers = !rules.get_ruleset(&plan.party.characters[0].game).unwrap().game.timers.is_empty();
        assert_eq!(group_count > 0, has_timers);
    }
}

macro_rules! conform {
    ($($name:ident: $case:expr;)*) => {$(
        mod $name {
            use super::*;

            #[test]
            fn played_simulated_and_solved_agree() {
                $case.assert_play_simulation_and_solver_agree();
            }

            #[test]
            fn replay_and_undo_restore_state() {
                $case.assert_replay_and_undo_restore_state();
            }

            #[test]
            fn long_advance_equals_short_advances() {
                $case.assert_long_advance_equals_short_advances();
            }
        }
    )*};
}

conform! {
    warpstone: ConformanceCase {
        pack: None,
        character: "add Gunther wfrp: ci=24, toughness=4, corruption=4",
        steps: &["shield", "expose: kind=proximity", "advance: by=9 rounds", "expose: kind=wound", "leave", "expose: kind=handling-pure, for=20 rounds"],
        measures: "fate,mutated,ci,corruption",
    };
    magic_items: ConformanceCase {
        pack: None,
        character: "add Gunther wfrp: ci=22, corruption=5",
        steps: &[
            "give: name=Blade, category=passive, daemonic",
            "give: name=Boots of Speed",
            "use: item=Blade, rounds=20",
            "advance: by=1 day",
            "wear: daily=1 hour",
            "advance: by=1 hour",
        ],
        measures: "fate,mutated,corruption",
    };
    taint: ConformanceCase {
        pack: None,
        character: "add Kaspar wfrp: ci=50, magical_taint=8, chaos_taint=11",
        steps: &["cast: taint=d4, dark", "advance: by=1 day", "cast: taint=4, ambient_other=6"],
        measures: "fate,mutated,chaos_taint,insanity",
    };
    maledictum: ConformanceCase {
        pack: None,
        character: "add Ione maledictum: toughness=15, willpower=19, corruption=2",
        steps: &["expose: kind=major", "succumb", "expose: kind=major, advantage", "succumb", "expose: kind=minor", "absolve: points=d2", "succumb"],
        measures: "fate,corruption,mutations,malignancies",
    };
    warping: ConformanceCase {
        pack: None,
        character: "add Lin feng-shui: willpower=6, reflexes=2, fortune=1",
        steps: &["expose: kind=storm, sequences=4", "expose: kind=immersion, shots=2", "end-fight: fortune", "dwell: source=undead-labour", "advance: by=3 weeks"],
        measures: "fate,worst_change,long_term",
    };
    creeping_curse: ConformanceCase {
        pack: Some(include_str!("../../../malison/examples/creeping-curse/pack.toml")),
        character: "add Maren tide: resolve=7, sanity=3, depth=2",
        steps: &["plunder: relic=ring", "plunder: relic=bell", "advance: by=1 week", "vigil"],
        measures: "fate,depth,sanity",
    };
}
