//! Game time: seconds since the campaign's first midnight, and each game's units of time.

use itertools::Itertools;
use winnow::Parser;
use winnow::ascii::{alpha1, digit0, digit1, space0, space1};
use winnow::combinator::{alt, opt, peek, repeat, terminated};
use winnow::error::ContextError;
use winnow::token::{one_of, take_while};

use crate::dice::{DASHES, Operator, Syntax};
use crate::formatting::format_count;
use crate::{Error, error};

/// A timestamp or a duration, in seconds.
pub type Seconds = i64;

/// One minute.
pub const MINUTE: Seconds = 60;
/// One hour.
pub const HOUR: Seconds = 60 * MINUTE;
/// One day.
pub const DAY: Seconds = 24 * HOUR;
/// The maximum duration of one action.
pub const MAX_DURATION: Seconds = 100 * 365 * DAY;

/// The maximum timestamp that the clock may be set to.
pub const MAX_START_TIME: Seconds = 2_000_000 * DAY;

const MAX_ROLLED_TERMS: usize = 10;

const UNIT_ABBREVIATIONS: [(&str, &str); 12] = [
    ("s", "second"),
    ("sec", "second"),
    ("m", "minute"),
    ("min", "minute"),
    ("h", "hour"),
    ("hr", "hour"),
    ("d", "day"),
    ("w", "week"),
    ("wk", "week"),
    ("mo", "month"),
    ("y", "year"),
    ("yr", "year"),
];

/// The units of time that a game defines.
#[derive(Clone, Debug, Default)]
pub struct Calendar {
    /// Each unit's singular name and length.
    pub units: Vec<(String, Seconds)>,
}

impl Calendar {
    /// The length of a unit, by its singular, plural or short name.
    pub fn get_unit_length(&self, name: &str) -> Result<Seconds, Error> {
        let lowercase = name.to_lowercase();
        let find_length = |name: &str| {
            let name = UNIT_ABBREVIATIONS.iter().find(|(short, _)| *short == name).map_or(name, |(_, long)| long);
            self.units.iter().find(|(unit, _)| unit == name).map(|&(_, length)| length)
        };
        find_length(&lowercase)
            .or_else(|| find_length(lowercase.strip_suffix('s').filter(|stem| stem.len() > 1)?))
            .ok_or_else(|| {
                Error::unknown_name("unit of time", name, self.units.iter().map(|(unit, _)| format!("{unit}s")))
            })
    }

    /// Parses a fixed duration such as `10 turns`, `an hour`, `1.5 days` or `1h 30m`.
    pub fn parse_duration(&self, text: &str) -> Result<Seconds, Error> {
        match self.parse_duration_expression(text)? {
            Syntax::Number(seconds) => Ok(seconds),
            _ => Err(error!(InvalidInput, "`{value}` is dice, but a fixed duration is required", value = text.trim())),
        }
    }

    /// Parses a duration that may contain dice, such as `2d6 hours`, into an expression in seconds.
    /// `1d12h` is a day and twelve hours.
    pub fn parse_duration_expression(&self, text: &str) -> Result<Syntax, Error> {
        let (text, lowercase) = (text.trim(), text.trim().to_lowercase());
        let term = terminated((parse_amount, alpha1), (opt(','), space0, opt(("and", space1))));
        let terms: Vec<(Amount, &str)> = repeat(1.., term).parse(lowercase.as_str()).map_err(|_| {
            match parse_dice.parse(&lowercase).is_ok() || text.parse::<u64>().is_ok() {
                true => error!(InvalidInput, "`{value}` needs a unit", value = text)
                    .with_hint(format!("Write it as in \"{text} minutes\" or \"{text} days\"")),
                false => error!(
                    InvalidInput,
                    "`{value}` is not a duration such as \"10 minutes\" or \"1 day 6 hours\"",
                    value = text
                ),
            }
        })?;
        let (mut seconds, mut rolled_terms) = (0.0, Vec::new());
        for (amount, unit) in terms {
            let length = self.get_unit_length(unit)?;
            match amount {
                Amount::Fixed(count) => seconds += count * length as f64,
                Amount::Dice(dice) => rolled_terms.push(dice.join(Operator::Multiply, Syntax::Number(length))),
            }
        }
        if seconds > MAX_DURATION as f64 || rolled_terms.len() > MAX_ROLLED_TERMS {
            return Err(error!(
                LimitExceeded,
                "`{value}` is too long: a duration is 100 years at most, with {limit} rolls",
                value = text,
                limit = MAX_ROLLED_TERMS
            ));
        }
        let fixed = Syntax::Number(seconds.round() as Seconds);
        Ok(rolled_terms.into_iter().fold(fixed, |sum, term| sum.join(Operator::Add, term)))
    }
}

/// The count before a unit of time.
#[derive(Clone)]
enum Amount {
    Fixed(f64),
    Dice(Syntax),
}

fn parse_amount(input: &mut &str) -> winnow::Result<Amount> {
    let number = (digit1, opt(('.', digit0))).take().parse_to::<f64>();
    let article = || terminated(alt(("an", "a", "one")), space1);
    let fixed = alt((terminated(number, space0), ("half", space1, opt(article())).value(0.5), article().value(1.0)));
    let mut fixed = opt(fixed).map(|count| Amount::Fixed(count.unwrap_or(1.0)));
    let is_short_unit = |unit: &str| ["h", "hr", "hrs", "m", "min", "mins", "s", "sec", "secs"].contains(&unit);
    if opt(peek((digit1, 'd', digit1, alpha1.verify(is_short_unit)))).parse_next(input)?.is_some() {
        return fixed.parse_next(input);
    }
    // Text that starts as dice must parse as dice, or `200d6 hours` would be read as 200 days and 6 hours.
    if opt(peek((opt('('), digit0, 'd', one_of(('0'..='9', '%'))))).parse_next(input)?.is_some() {
        return parse_dice.map(Amount::Dice).parse_next(input);
    }
    alt((parse_dice.map(Amount::Dice), fixed)).parse_next(input)
}

/// Dice with any arithmetic, such as `2d6+1`.
fn parse_dice(input: &mut &str) -> winnow::Result<Syntax> {
    let symbols = take_while(1.., |c: char| c.is_ascii_digit() || " %!+*x×/()".contains(c) || DASHES.contains(&c));
    let die = ('d', one_of(('0'..='9', '%'))).take();
    let text = repeat::<_, _, (), ContextError, _>(1.., alt((symbols, die))).take();
    let has_dice = |syntax: &Syntax| syntax.list_nodes().iter().any(|part| matches!(part, Syntax::Roll(_)));
    text.parse_to::<Syntax>().verify(has_dice).parse_next(input)
}

/// Formats `duration` in its two largest units, such as `3 hours 20 minutes`. The largest unit is the day, because
/// longer units differ between calendars.
pub fn format_duration(duration: Seconds) -> String {
    let mut remaining = duration.max(0);
    let parts = [("day", DAY), ("hour", HOUR), ("minute", MINUTE), ("second", 1)].map(|(unit, length)| {
        let count = remaining / length;
        remaining %= length;
        (count, unit)
    });
    let largest = parts.iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    let text = largest.map(|(count, unit)| format_count(*count as usize, unit)).join(" ");
    if text.is_empty() { "no time".into() } else { text }
}

/// Formats `timestamp` as in `day 3, 14:05`. Seconds are included only if nonzero.
pub fn format_timestamp(timestamp: Seconds) -> String {
    let (day, time) = (timestamp.div_euclid(DAY) + 1, timestamp.rem_euclid(DAY));
    let seconds = if time % MINUTE == 0 { String::new() } else { format!(":{:02}", time % MINUTE) };
    format!("day {day}, {:02}:{:02}{seconds}", time / HOUR, time % HOUR / MINUTE)
}

/// The timestamp for `day`, counted from 1, and an `hour` such as `14`, `14:30` or `2:30pm`.
pub fn parse_timestamp(day: i64, hour: &str) -> Result<Seconds, Error> {
    if !(1..=MAX_START_TIME / DAY).contains(&day) {
        return Err(error!(
            InvalidInput,
            "`{option}` is from 1 to {limit}, not {value}",
            option = "day",
            limit = MAX_START_TIME / DAY,
            value = day
        ));
    }
    let lowercase = hour.trim().to_lowercase();
    let number = || digit1::<_, ContextError>.parse_to::<u8>().map(i64::from);
    let mut parser = (number(), opt((alt((':', '.')), number())), space0, opt(alt(("am", "pm"))));
    let time_of_day = parser.parse(lowercase.as_str()).ok().and_then(|(hours, minutes, _, meridiem)| {
        let minutes = minutes.map_or(0, |(_, minutes)| minutes);
        let hours = match meridiem {
            None => (hours < 24).then_some(hours)?,
            Some(meridiem) => {
                (1..=12).contains(&hours).then_some(hours % 12 + if meridiem == "pm" { 12 } else { 0 })?
            }
        };
        (minutes < 60).then_some(hours * HOUR + minutes * MINUTE)
    });
    time_of_day
        .map(|time| (day - 1) * DAY + time)
        .ok_or_else(|| error!(InvalidInput, "`{value}` is not an hour such as 14, 14:30 or 2:30pm", value = hour))
}
