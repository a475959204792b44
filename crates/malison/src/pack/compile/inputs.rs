//! Parses and validates the values of options and settings.

use crate::dice::{DASHES, Dice, DiceRoll, Operator, Syntax};
use crate::engine::{Expr, Game, Kind, Sheet};
use crate::pack::spec::Setting;
use crate::pack::{ActionOption, Input, Value};
use crate::time::MAX_DURATION;
use crate::{Error, error};

/// The maximum absolute value of a number that a GM enters.
const MAX_NUMBER: i64 = 1_000_000_000;
const MAX_LIST_LENGTH: usize = 100;
/// The maximum number of throws in an entered value. Each is enumerated before their combined size can be checked.
const MAX_THROWS: usize = 10;

/// Resolves the `type` called `name` to a value kind. The default is `number`.
pub fn resolve_kind(game: &Game, name: Option<&str>) -> Result<Kind, Error> {
    let list_keys = || game.lists.iter().map(|list| list.key.as_str());
    match name.unwrap_or("number") {
        "number" => Ok(Kind::Number),
        "flag" => Ok(Kind::Flag),
        "duration" => Ok(Kind::Duration),
        name => (list_keys().position(|list| list == name).map(Kind::Choice)).ok_or_else(|| {
            Error::unknown_name("type", name, ["number", "flag", "duration"].into_iter().chain(list_keys()))
        }),
    }
}

/// Resolves an option's `type`, `name`, to its input type.
pub fn resolve_input_type(game: &Game, name: Option<&str>) -> Result<Input, Error> {
    match name {
        Some("text") => Ok(Input::Text),
        Some("character") => Ok(Input::Character),
        Some("numbers") => Ok(Input::Numbers),
        Some("bonuses") => Ok(Input::Bonuses),
        _ => resolve_kind(game, name).map(Input::Value),
    }
}

pub fn parse_setting(game: &Game, setting: &Setting) -> Result<(i64, Kind), Error> {
    let inferred = matches!(setting.value, Value::Flag(_)).then_some("flag");
    let kind = resolve_kind(game, setting.kind.as_deref().or(inferred))?;
    let value = parse_value(game, kind, &setting.value)?;
    Ok((value.as_constant().ok_or_else(|| error!(InvalidInput, "a setting cannot be dice"))?, kind))
}

/// Parses `value` as `kind`. The result may contain dice.
pub fn parse_value(game: &Game, kind: Kind, value: &Value) -> Result<Expr, Error> {
    let text = value.to_string();
    match kind {
        Kind::Flag => Ok(Expr::Number(value.to_bool()?.into())),
        Kind::Choice(list) => game.lists[list].find_entry_index(&text).map(Expr::Number),
        Kind::Number => to_expr(&text.trim().trim_end_matches('%').parse().or_else(|_| text.parse())?, &text),
        Kind::Duration => to_expr(&game.calendar.parse_duration_expression(&text)?, &text),
    }
}

/// Converts arithmetic on numbers and dice. `text` is the whole input, for messages.
fn to_expr(syntax: &Syntax, text: &str) -> Result<Expr, Error> {
    use Operator::{Add, Divide, Multiply, Remainder, Subtract};
    match syntax {
        Syntax::Number(value) => Ok(Expr::Number(*value)),
        Syntax::Roll(DiceRoll::Exploding(Dice { sides: 66 | 666, .. })) => Err(error!(
            InvalidInput,
            "`{value}` is ambiguous: d66 and d666 are read digit by digit, and cannot explode",
            value = text
        )),
        Syntax::Roll(throw) => Ok(Expr::Roll(*throw)),
        Syntax::Binary(operator @ (Add | Subtract | Multiply | Divide | Remainder), a, b) => {
            Ok(to_expr(a, text)?.join(*operator, to_expr(b, text)?))
        }
        Syntax::Binary(..) if syntax.list_nodes().iter().any(|part| matches!(part, Syntax::Roll(_))) => Err(error!(
            InvalidInput,
            "`{value}` is ambiguous: it could count the dice that succeed, or compare their sum",
            value = text
        )
        .with_hint("Give the number that results")),
        _ => Err(error!(InvalidInput, "`{value}` is not a whole number or dice", value = text)),
    }
}

fn count_throws(value: &Expr) -> usize {
    match value {
        Expr::Binary(_, a, b) => count_throws(a) + count_throws(b),
        other => other.has_dice().into(),
    }
}

/// Fails if `value` can fall outside `min..=max`.
pub fn check_bounds(game: &Game, kind: Kind, value: &Expr, min: Option<i64>, max: Option<i64>) -> Result<(), Error> {
    let default_limit = if kind == Kind::Duration { MAX_DURATION } else { MAX_NUMBER };
    let (min, max) = (min.unwrap_or(-default_limit), max.unwrap_or(default_limit));
    let pmf = (count_throws(value) <= MAX_THROWS).then(|| value.compute_pmf(&Sheet::default()));
    let pmf = pmf.flatten().ok_or_else(|| {
        error!(
            LimitExceeded,
            "too many dice: the limit is {limit} throws, together as large as 100d20",
            limit = MAX_THROWS
        )
    })?;
    // An exploding die can exceed any bound, so outcomes with a probability of 1e-6 or less are ignored.
    match pmf.outcomes().iter().find(|(result, probability)| !(min..=max).contains(result) && *probability > 1e-6) {
        Some(&(result, _)) if result < min => Err(error!(
            InvalidInput,
            "it is {limit} at least, not {value}",
            limit = game.format_value(kind, min),
            value = game.format_value(kind, result)
        )),
        Some(&(result, _)) => Err(error!(
            InvalidInput,
            "it is {limit} at most, not {value}",
            limit = game.format_value(kind, max),
            value = game.format_value(kind, result)
        )),
        None => Ok(()),
    }
}

/// Parses `value` as a number or dice, and checks it against the bounds of `option`.
pub fn parse_option_value(game: &Game, option: &ActionOption, value: &Value) -> Result<Expr, Error> {
    let (kind, expr) = match (option.input, value, option.implicit_value) {
        (Input::Value(Kind::Number), Value::Flag(is_enabled), Some(bare)) => {
            (Kind::Number, Expr::Number(if *is_enabled { bare } else { 0 }))
        }
        (Input::Value(kind), ..) => (kind, parse_value(game, kind, value)?),
        _ => (Kind::Number, Expr::Number(parse_bonuses(value)?)),
    };
    check_bounds(game, kind, &expr, option.min, option.max)?;
    Ok(expr)
}

/// Counts bonus levels: one per 10 for a bonus of 10 or more, otherwise one per point. A penalty's sign is ignored.
fn parse_bonuses(value: &Value) -> Result<i64, Error> {
    let count_levels = |bonus: &str| {
        bonus
            .trim()
            .strip_prefix(DASHES)
            .unwrap_or(bonus.trim())
            .parse::<u16>()
            .ok()
            .map(|bonus| i64::from(if bonus >= 10 { bonus / 10 } else { bonus }))
    };
    let total: Option<i64> = value.to_string().split(['/', ',']).map(count_levels).sum();
    total.ok_or_else(|| error!(InvalidInput, "`{value}` is not bonuses such as +10/+2", value = value))
}

pub fn parse_number_list(value: &Value) -> Result<Vec<i64>, Error> {
    let text = value.to_string();
    let numbers =
        text.split([',', ' ']).filter(|token| !token.is_empty()).map(|token| token.parse::<u32>().map(i64::from));
    let numbers = numbers.collect::<Result<Vec<_>, _>>().ok().filter(|numbers| numbers.len() <= MAX_LIST_LENGTH);
    numbers.ok_or_else(|| {
        error!(
            InvalidInput,
            "`{value}` is not a list of up to {limit} numbers such as 5,25",
            value = value,
            limit = MAX_LIST_LENGTH
        )
    })
}
