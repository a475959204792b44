use malison::ErrorKind;
use malison::play::{Ask, Command};
use malison_app::{Amendment, App, DiceInput, RequestOptions, RequestStatus, RollPrompt, RollReply, WriteRequest};

use crate::fixture::{create_in_memory, parse_command, submit};

fn suspend(app: &mut App, request: impl Into<WriteRequest>) -> RollPrompt {
    let options =
        RequestOptions { dice: DiceInput { ask: Ask::Tests, ..DiceInput::default() }, ..RequestOptions::default() };
    let RequestStatus::Waiting(prompt) = app.submit_request(request.into(), options).unwrap() else {
        panic!("it should wait")
    };
    prompt
}

fn create_pair() -> App {
    let mut app = create_in_memory(1);
    submit(&mut app, parse_command("add G wfrp: ci=50"));
    submit(&mut app, parse_command("add E wfrp: ci=50"));
    app
}

#[test]
fn a_waiting_amendment_never_lands_on_another_entry() {
    let mut app = create_pair();
    submit(&mut app, parse_command("expose G: kind=wound"));
    let prompt = suspend(&mut app, Amendment { who: vec!["G".into(), "E".into()], ..Amendment::default() });
    submit(&mut app, WriteRequest::Undo(1));
    submit(&mut app, parse_command("expose G: kind=proximity"));
    assert_eq!(app.answer_roll(&prompt.ticket, RollReply::RollRemaining).unwrap_err().kind(), ErrorKind::NotAllowed);
    assert_eq!(app.get_entry(3, None).unwrap().summary, "expose G: kind proximity");
}

#[test]
fn a_delegated_roll_counts_after_a_rename() {
    let mut app = create_pair();
    let prompt = suspend(&mut app, parse_command("expose G: kind=wound"));
    app.answer_roll(&prompt.ticket, RollReply::Delegate(true)).unwrap();
    submit(&mut app, Command::Rename { who: "G".into(), to: "Hans".into() });
    let roll = app.get_player_state("Hans").unwrap().roll.unwrap();
    app.answer_delegated_roll(&roll, Some("1".into())).unwrap();
    assert_eq!(app.get_entry(4, None).unwrap().scenes[0].iter_rolls().next().unwrap().faces, [1]);
}

#[test]
fn a_machine_roll_that_was_shown_does_not_change_while_its_action_waits() {
    let mut app = create_pair();
    let mut prompt = suspend(&mut app, parse_command("expose G: kind=handling-pure, for=3 turns"));
    let mut shown_rolls = Vec::new();
    let result = loop {
        shown_rolls.extend(prompt.roll.so_far.iter().flat_map(|scene| scene.iter_rolls()).cloned());
        // Each other action changes the seed.
        submit(&mut app, parse_command("shield E"));
        match app.answer_roll(&prompt.ticket, RollReply::Faces("90".into())).unwrap() {
            RequestStatus::Waiting(next) => prompt = next,
            RequestStatus::Done(result) => break result,
        }
    };
    let scenes = result.entry.unwrap().scenes;
    assert!(shown_rolls.iter().any(|roll| !roll.typed));
    assert!(
        shown_rolls.iter().all(|shown| scenes.iter().flat_map(|scene| scene.iter_rolls()).any(|roll| roll == shown))
    );
}
