//! Malison inside another program: the odds of a touch of warpstone, and then the touch itself on real dice.
//!
//! `cargo run -p malison --example embed`

use malison::odds::{Question, Watch, odds};
use malison::pack::Value;
use malison::play::{Ask, Command, Halt, Hand, Party, Plan, Step};
use malison::{Error, Rules};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rules = Rules::standard();
    let add = Command::Add {
        name: "Gunther".into(),
        game: Some("wfrp".into()),
        options: Value::options("ci=50, corruption=5"),
    };
    let (party, _) = Party::default().play(&rules, &add, &Hand::seeded(1))?;

    let touch = Step::new("expose", &["Gunther"], [("kind", "handling-pure".into()), ("for", "1 turn".into())]);
    let plan = Plan::at_table(&rules, &party, std::slice::from_ref(&touch))?;
    let answer = odds(&rules, &plan, &Question::default(), &Watch::default())?;
    let mutated = answer.characters[0].measure("mutated").ok_or(Error::from("every game has `mutated`"))?;
    println!("The chance of a mutation is {:.1}%.", 100.0 * mutated.chance("1"));

    // Nothing is kept between tries: each one resolves the action again, with one more answer.
    let (touch, mut hand) = (Command::Step(touch), Hand { ask: Ask::Tests, ..Hand::seeded(2) });
    let (party, scenes) = loop {
        match party.play(&rules, &touch, &hand) {
            Err(Halt::Wants(roll)) => {
                println!("{roll}? The player rolls 57.");
                hand.answers.push("57".into());
            }
            played => break played?,
        }
    };
    scenes.iter().flat_map(|scene| &scene.beats).for_each(|beat| println!("{beat}"));
    println!("His player sees: {}", serde_json::to_string(&party.characters[0].player_view(&rules).symptoms)?);
    Ok(())
}
