use malison_app::{App, RequestStatus, RollReply};

/// The fixture was stored by the last release. G's first Blade was revealed and dropped, Elsa's Wand is revealed, one
/// entry is undone, and Elsa's wound waits for a roll that her player has been handed.
#[test]
fn format_2_keeps_its_links_its_reveals_and_its_waiting_request() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("old.malison");
    std::fs::copy("tests/fixtures/format-2-in-play.malison", &path).unwrap();
    let mut app = App::new(path);

    let elsa = app.list_player_states().unwrap().remove("3524b8f7af4d5cc951d869745989d072").unwrap();
    assert_eq!((&*elsa.character.name, &*elsa.character.things[0].value), ("Elsa", "dormant, power 1"));
    let gunther = app.get_player_state("G").unwrap().character;
    assert_eq!((&*gunther.things[0].label, &*gunther.things[0].value), ("Blade", ""));
    assert!(gunther.scores.iter().any(|score| score.label == "CI"));
    assert!(app.get_overview().unwrap().redoable.is_some());

    let status = app.answer_roll(&elsa.roll.unwrap().ticket, RollReply::RollRemaining).unwrap();
    let RequestStatus::Done(result) = status else { panic!("{status:?}") };
    assert_eq!(result.entry.unwrap().scenes[0].iter_rolls().next().unwrap().faces, [40]);
    assert_eq!(app.verify_campaign().unwrap().not_replayed, [0; 0]);
}
