//! Each error in a pack is reported with its line number and a hint.

use malison::play::Step;
use malison::{PackFile, Rules};

use crate::{build_game_pack, build_house_rule, load_rules, play_steps};

/// Each line of `cases` is `RULES => EXPECTED_MESSAGE_FRAGMENT`. In `RULES`, ` ;; ` stands for a newline.
#[track_caller]
fn assert_diagnostics(build_pack: fn(&str) -> PackFile, cases: &str) {
    let failures = cases.trim().lines().filter_map(|case| {
        let (rules, message) = case.trim().split_once(" => ").unwrap();
        let pack = build_pack(&rules.replace(" ;; ", "\n"));
        let (file_name, last_line) = (pack.file.clone(), 2 + rules.matches(" ;; ").count());
        let output = load_rules(pack).err().unwrap_or_default();
        let is_expected = |line: &str| {
            (2..=last_line).any(|line_number| line.starts_with(&format!("{file_name}:{line_number}: ")))
                && line.contains(message)
        };
        (!output.lines().any(is_expected)).then(|| format!("{case}\n  actual: {output}\n"))
    });
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn invalid_rows_and_dice_are_reported() {
    assert_diagnostics(
        build_house_rule,
        r#"
        tables.minor_effects.dice = 'd10' => gap: no row is for 10
        tables.minor_effects.rows = { '1-3' = [], '3-4' = [] } => overlap at 3
        tables.minor_effects.rows = { replace = true } => has no rows
        tables.minor_effects.rows.'9-1' = [] => runs backwards
        tables.minor_effects.rows.1 = 'corruption += 1' => For an effect, write `["corruption += 1"]`
        tables.minor_effects.rows.1 = ['roll minor_effects'] => without end: minor_effects → minor_effects
        tables.minor_effects.dice = 'd1!' => explode without end
        tables.minor_effects.dice = '2d' => a die needs its sides
        tables.minor_effects.dice = '0d6' => 1 to 100 dice
        tables.minor_mutations.rows.1.note = 'Itches' => needs a `name`
        tests.exposure.rows = { replace = true, success = [] } => no row is for failure by 1+
        tests.exposure.rows.'failure by 0' = [] => no roll has that margin
        tests.exposure.rows.fumble = [] => not a row such as
        tests.cool.rows = { success = [], failure = [] } ;; actions.witness.do = { test = 'cool', fail = [] } => rows of its own
        "#,
    );
}

#[test]
fn typos_and_ineffective_overrides_are_reported() {
    assert_diagnostics(
        build_house_rule,
        r#"
        setings.life_drain = true => Did you mean `settings`?
        settings.life_drian = true => Did you mean `life_drain`?
        settings.life_drian.value = true => Did you mean `life_drain`?
        settings.life_drain = 'maybe' => neither yes nor no
        settings.threshold_points = 0 => 1 at least
        tracks.corruptoin.max = 9 => Did you mean `corruption`?
        tracks.ci.maximum = 9 => Did you mean `max`?
        tracks.ci.known = 'yes' => `true` or `false`
        tracks.ci = 9 => a table of keys
        statuses.nausia.max = 2 => Did you mean `nausea`?
        timers.recovry.every = '1 week' => Did you mean `recovery`?
        tests.treshold.target = 'ci' => Did you mean `threshold`?
        tables.minor_mutation = { dice = 'd1', rows.1 = 'Horns' } => Did you mean `minor_mutations`?
        actions.expose.options.leed.default = 1 => Did you mean `lead`?
        actions.exposee.about = 'Mine' => Did you mean `expose`?
        records.exposure.options.clothng.default = 1 => Did you mean `clothing`?
        lists.specis.kobold.label = 'Kobold' => Did you mean `species`?
        lists.species.dwarfe.ci = 60 => Did you mean `dwarf`?
        lists.species.kobold = {} => has no `ci`
        lists.exposure.wound.modifer = 5 => Did you mean `exposure.modifier`?
        time.weeks = '8 days' => Did you mean `week`?
        timers.recovery.every = 14 => needs a unit of time
        statuses.nausea.lasts = 'd6' => needs a unit of time
        tables.minor_mutations.replace = 'yes' => write `replace = true`
        records.item.presets.Wand = { charjes = 2 } => Did you mean `charges`?
        "#,
    );
}

#[test]
fn errors_in_a_new_game_are_reported() {
    assert_diagnostics(
        build_game_pack,
        r#"
        actions.a.do = 'dom += 1' => Did you mean `doom`?
        actions.a.do = 'doom + 1' => is not an effect
        actions.a.do = { if = 'doom' } => needs `then`
        actions.a.do = { tell = '{d6}' } => dice cannot be rolled here
        actions.a.do = 'fate alive' => no fate to meet
        actions.a.takes = 'doom hours' => options and settings alone
        actions.undo.do = 'doom = 0' => cannot name an action
        actions.a = { options.n = { min = 3, max = 1 }, do = 'doom += n' } => exceeds the maximum
        actions.a = { options.n.aliases = ['m'], options.m = {}, do = 'doom += n + m' } => names another option too
        actions.a = { options.seed = {}, do = 'doom += seed' } => its own `seed`
        actions.a = { options.b.type = 'character', also = { who = 'b', do = 'a' }, do = 'doom += 1' } => `also` of its own
        tracks.bad-luck.label = 'Bad luck' => could not name `bad-luck`
        tracks.d6.label = 'Six' => could not name `d6`
        tracks.luck = { label = 'Luck', max = 'd6' } => dice cannot be rolled here
        tracks.luck.label = "\u001b[2J" => control character
        formulas.doom = 1 => name of another
        formulas = { a = 'b', b = 'a' } ;; measures.m = 'a' => without end
        lists.l = {} ;; tracks.t = { label = 'T', type = 'l' } => has no entries
        timers.t = { while = true, every = '0 days', immediate = true, do = 'doom += 1' } => a second or more
        time.day = '0 hours' => a second or more
        triggers.t.do = 'doom += 1' => either `on` or `when`
        records.r.label = 'R' ;; measures.m = 'sum(r, count(r))' => cannot hold another
        lists.l.a.v = 1 ;; tracks.t.type = 'l' ;; formulas.f = 'min(t, d6)' ;; measures.m = 'f.v' => dice cannot be rolled here
        records.r = {} ;; tables.t = { dice = 'doom', rows = { 0 = 'A', 1 = 'B' } } ;; actions.a.do = { add = 'r', do = { roll = 't', describes = 'r', fresh = true } } => a few plain dice
        "#,
    );
}

#[test]
fn unreachable_rows_are_reported() {
    assert_diagnostics(
        build_house_rule,
        r#"
        tables.minor_effects.rows.10 = 'Hiccups' => no roll of d9 on `minor_effects` reaches the row `10`
        tables.minor_mutations = { replace = true, dice = '2d6', rows = { 1 = 'A', '2-12' = 'B' } } => the row `1`
        "#,
    );
    // Smaller dice may deliberately exclude the highest rows of an earlier pack.
    load_rules(build_house_rule("tables.minor_effects.dice = 'd6'")).unwrap();

    let build_table_pack = |keys: &str, roll: &str| {
        build_game_pack(&format!(
            "tables.t = {{ {keys}, rows = {{ '1-6' = 'A', '7-9' = 'B', 10 = 'C' }} }}\nactions.a.do = {roll}"
        ))
    };
    assert!(
        load_rules(build_table_pack("dice = 'd6'", "{ roll = 't', plus = 3 }")).unwrap_err().contains("the row `10`")
    );
    Rules::load_unchecked(vec![build_table_pack("dice = 'd6'", "'roll t'")]).unwrap();
    for (keys, roll) in [
        ("dice = 'd6'", "{ roll = 't', plus = 4 }"),
        ("dice = 'd6'", "['roll t', { if = false, then = { roll = 't', plus = 'doom' } }]"),
        ("dice = 'd6!', blanks_fall = true", "'roll t'"),
        ("dice = 'd6 + doom'", "'roll t'"),
        ("dice = 'd6', spare_rows = true", "'roll t'"),
    ] {
        load_rules(build_table_pack(keys, roll)).unwrap();
    }
}

#[test]
fn secret_leaks_are_reported() {
    assert_diagnostics(
        build_game_pack,
        r#"
        formulas.f = { value = '-doom', show = 'modifier', known = true } => write `reveal(doom)`
        formulas = { f = { value = 'g', show = 'number', known = true }, g = 'doom / 2' } => the secret `doom`
        alerts.a = { when = 'doom > 3', text = '{doom} Doom', known = true } => the secret `doom`
        actions.a.do = { tell = 'Doom is {doom}', known = true } => the secret `doom`
        statuses.s = { label = 'S', text = '{doom:+} to rolls' } => the secret `doom`
        records.r = { label = 'R', seems = '{doom}' } => the secret `doom`
        tracks.luck = { label = 'Luck', known = true, seems = 'luck + doom' } => the secret `doom`
        actions.a.do = ['let a = doom', 'let b = a + 1', { tell = '{b}', known = true }] => the secret `doom`
        actions.a.do = ['let a = 0', { repeat = 2, do = [{ tell = '{a}', known = true }, 'a += doom'] }] => the secret `doom`
        actions.a.do = 'say(doom)' ;; procedures.'say(n)' = { tell = '{n}', known = true } => the secret `doom`
        records.r = { fields.n = 'number', seems = '{r.n}' } ;; actions.a.do = { add = 'r', with.n = 'doom' } => the secret `doom`
        records.r = { fields.n = 'number', seems = '{r.n}' } ;; actions.a.do = { add = 'r', do = 'r.n = doom' } => the secret `doom`
        tests.t.target = 'doom' ;; actions.a.do = { test = 't', fail = { tell = '{margin}', known = true } } => the secret `doom`
        tests.t.target = 50 ;; actions.a.do = { test = 't', plus = 'doom', pass = { tell = '{target}', known = true } } => the secret `doom`
        tests.t = { target = 50, dice = 'd100 + doom', known = true } ;; actions.a.do.test = 't' => the secret `doom`
        tests.t = { target = 50, counts_as = 'roll + doom', known = true } ;; actions.a.do.test = 't' => `tests.t` shows the player the secret `doom`
        formulas.f = { value = 0, show = 'modifier', known = true } ;; statuses.s = { secret = true, modifies.f = -7 } => `formulas.f` shows the player the secret `s`
        tables.t = { dice = 'd2', rows.'1+' = [{ tell = '{total}', known = true }] } ;; actions.a.do = { roll = 't', plus = 'doom' } => the secret `doom`
        "#,
    );
    assert_diagnostics(build_house_rule, "formulas.ci_rolls = 'standing - corruption' => the secret `corruption`");
    for valid_rules in [
        "formulas.f = { value = '-doom', show = 'modifier' }",
        "alerts.a = { when = 'doom > 3', text = 'Their skin crawls.', known = true }",
        "actions.a.do = { tell = [{ if = 'doom > 3', text = 'Dire' }, { text = 'Well' }], known = true }",
        "statuses.s = { label = 'S', text = '{doom:+} to rolls', feels = 'Uneasy' }",
        "actions.a.do = ['let a = reveal(doom)', 'let b = doom', { tell = '{a}, {reveal(b)}', known = true }]",
        "actions.a.do = [{ if = 'doom', then = 'let a = doom' }, 'let a = d6', { tell = '{a}', known = true }]",
        "tests.t = { target = 'doom', known = true }\nactions.a.do = { test = 't', fail = { tell = '{roll}', known = true } }",
    ] {
        load_rules(build_game_pack(valid_rules)).unwrap();
    }
    let build_tell_pack = |text: &str| {
        build_game_pack(&format!("actions.a.do = ['doom = 3', {{ tell = 'It is {text}.', known = true }}]"))
    };
    Rules::load_unchecked(vec![build_tell_pack("{doom}")]).unwrap();
    let rules = load_rules(build_tell_pack("{reveal(doom)}")).unwrap();
    assert!(play_steps(&rules, "own", "", &[Step::new("a", &[], [])], &[]).unwrap().contains("It is 3."));
}

#[test]
fn a_misspelt_game_gives_one_diagnostic() {
    let get_load_error = |game: &str| {
        load_rules(PackFile::new(
            "a.toml",
            format!("[pack]\nname = 'a'\n{game}\n[settings]\nlife_drain = true\n[tests.cool]\ndice = 'd20'"),
        ))
        .unwrap_err()
    };
    assert_eq!(
        get_load_error("game = 'wfpr'"),
        "a.toml:3: there is no game `wfpr`. Did you mean `wfrp`? A pack that begins a new game has a `[game]` section"
    );
    assert_eq!(get_load_error("game = 'WFRP'"), "a.toml:3: that game is written `wfrp`");
    assert_eq!(get_load_error("gmae = 'wfrp'"), "a.toml:3: there is no key `gmae`. Did you mean `game`?");
    assert!(get_load_error("").contains("in `maledictum`, since this pack names no `game`"));
}

#[test]
fn all_diagnostics_are_reported_together() {
    let output = load_rules(build_house_rule(
        "tracks.ci.maxx = 1\nsettings.nope = 1\ntests.cool.target = 'col'\ntables.minor_effects.dice = 'd12'",
    ))
    .unwrap_err();
    assert_eq!(
        output.lines().map(|line| &line[..12]).collect::<Vec<_>>(),
        [2, 3, 4, 5].map(|line| format!("house.toml:{line}"))
    );
}
