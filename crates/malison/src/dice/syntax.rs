//! The grammar of dice expressions.

use std::str::FromStr;

use winnow::ascii::{digit1, multispace0};
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, separated, terminated};
use winnow::error::ContextError;
use winnow::token::{one_of, take_till, take_while};
use winnow::{Parser, Result};

use super::{DASHES, Dice, DiceRoll, MAX_DICE, Pmf};
use crate::{Error, error};

const MAX_LENGTH: usize = 1000;
const MAX_NESTING: usize = 20;

/// The syntax tree of a dice expression, before name resolution.
///
/// ```
/// use malison::dice::Syntax;
/// let stat: Syntax = "2D10 + 40".parse().unwrap();
/// assert_eq!(stat.compute_pmf().unwrap().outcomes()[0].0, 42);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Syntax {
    /// `40`
    Number(i64),
    /// `2d10`, `d%`, `d6!`
    Roll(DiceRoll),
    /// `ci`, `item.power`
    Name(String),
    /// `'passive'`: an entry of a list.
    Literal(String),
    /// `a + b`. A leading minus is `0 - a`, and `not a` is `a == 0`.
    Binary(Operator, Box<Syntax>, Box<Syntax>),
    /// `min(a, b)`
    Call(String, Vec<Syntax>),
    /// `d3 days`
    Duration(Box<Syntax>, String),
    /// `5 * aura [aura]`: a term with its label for the event log.
    Labelled(Box<Syntax>, String),
}

/// A binary operator. True is 1 and false is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    /// `+`.
    Add,
    /// `-`.
    Subtract,
    /// `*`.
    Multiply,
    /// `/`, which gives 0 for a divisor of 0.
    Divide,
    /// `%`.
    Remainder,
    /// `min(a, b)`.
    Min,
    /// `max(a, b)`.
    Max,
    /// `==`.
    Equal,
    /// `!=`.
    NotEqual,
    /// `<`.
    Less,
    /// `<=`.
    LessOrEqual,
    /// `>`.
    Greater,
    /// `>=`.
    GreaterOrEqual,
    /// `and`.
    And,
    /// `or`.
    Or,
}

impl Operator {
    /// Never overflows. Division rounds down, and by zero it gives zero.
    #[inline(always)]
    pub fn apply(self, a: i64, b: i64) -> i64 {
        match self {
            Self::Add => a.saturating_add(b),
            Self::Subtract => a.saturating_sub(b),
            Self::Multiply => a.saturating_mul(b),
            Self::Divide => a.checked_div_euclid(b).unwrap_or(0),
            Self::Remainder => a.checked_rem_euclid(b).unwrap_or(0),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Equal => i64::from(a == b),
            Self::NotEqual => i64::from(a != b),
            Self::Less => i64::from(a < b),
            Self::LessOrEqual => i64::from(a <= b),
            Self::Greater => i64::from(a > b),
            Self::GreaterOrEqual => i64::from(a >= b),
            Self::And => i64::from(a != 0 && b != 0),
            Self::Or => i64::from(a != 0 || b != 0),
        }
    }
}

impl Syntax {
    pub(crate) fn join(self, operator: Operator, other: Self) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(other))
    }

    /// The distribution, if the expression has only dice and numbers and is within the size limits of [`Pmf`].
    pub fn compute_pmf(&self) -> Option<Pmf> {
        match self {
            Self::Number(value) => Some(Pmf::from_constant(*value)),
            Self::Roll(roll) => Pmf::from_roll(*roll),
            Self::Binary(operator, a, b) => a.compute_pmf()?.combine(&b.compute_pmf()?, |a, b| operator.apply(a, b)),
            Self::Labelled(inner, _) => inner.compute_pmf(),
            _ => None,
        }
    }

    /// Every result in ascending order, if the expression has only a few dice and numbers, as a table's does.
    pub fn list_results(&self) -> Option<Vec<i64>> {
        let count_pairs = |dice: Dice, explosion_factor: u64| {
            (u64::from(dice.count) * u64::from(dice.sides) * explosion_factor).pow(dice.count.min(2))
        };
        let estimate_cost = |node: &&Self| match **node {
            Self::Roll(DiceRoll::Plain(dice)) => count_pairs(dice, 1),
            Self::Roll(DiceRoll::Exploding(dice)) => count_pairs(dice, 20),
            _ => 1,
        };
        let nodes = self.list_nodes();
        if nodes.len() > 15 || nodes.iter().map(estimate_cost).fold(1, u64::saturating_mul) > 100_000 {
            return None;
        }
        Some(self.compute_pmf()?.outcomes().iter().map(|&(result, _)| result).collect())
    }

    /// Whether any of its dice explode.
    pub fn has_exploding_dice(&self) -> bool {
        self.list_nodes().iter().any(|node| matches!(node, Self::Roll(DiceRoll::Exploding(_))))
    }

    /// This node and all of its descendants, in pre-order.
    pub fn list_nodes(&self) -> Vec<&Self> {
        let (mut nodes, mut stack) = (Vec::new(), vec![self]);
        while let Some(node) = stack.pop() {
            nodes.push(node);
            match node {
                Self::Binary(_, a, b) => stack.extend([&**b, &**a]),
                Self::Call(_, arguments) => stack.extend(arguments.iter().rev()),
                Self::Duration(inner, _) | Self::Labelled(inner, _) => stack.push(inner),
                _ => {}
            }
        }
        nodes
    }
}

impl FromStr for Syntax {
    type Err = Error;

    fn from_str(text: &str) -> std::result::Result<Self, Error> {
        if text.len() > MAX_LENGTH {
            return Err(error!(
                LimitExceeded,
                "an expression may be {limit} characters long at most",
                limit = MAX_LENGTH
            ));
        }
        let depths = text.chars().scan(0_usize, |depth, c| {
            *depth = (*depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
            Some(*depth)
        });
        if depths.max() > Some(MAX_NESTING) {
            return Err(error!(LimitExceeded, "brackets may nest {limit} deep at most", limit = MAX_NESTING));
        }
        let syntax =
            terminated(parse_or, multispace0).parse(text).map_err(|error| match text[error.offset()..].trim() {
                rest if rest == text.trim() => {
                    error!(InvalidInput, "cannot read `{value}` as a number or dice", value = text)
                }
                "" => error!(InvalidInput, "the expression `{value}` is incomplete", value = text),
                rest => error!(InvalidInput, "cannot read `{value}` from `{rest}` on", value = text, rest = rest),
            })?;
        syntax.list_nodes().into_iter().try_for_each(check_dice)?;
        Ok(syntax)
    }
}

fn check_dice(node: &Syntax) -> std::result::Result<(), Error> {
    match *node {
        Syntax::Roll(DiceRoll::Exploding(Dice { sides: 1, .. })) => {
            Err(error!(InvalidInput, "`d1!` would explode without end"))
        }
        Syntax::Roll(DiceRoll::Plain(dice) | DiceRoll::Exploding(dice)) => Dice::new(dice.count, dice.sides).map(drop),
        _ => Ok(()),
    }
}

fn token<'a, T>(parser: impl Parser<&'a str, T, ContextError>) -> impl Parser<&'a str, T, ContextError> {
    preceded(multispace0, parser)
}

fn keyword<'a>(word: &'static str) -> impl Parser<&'a str, &'a str, ContextError> {
    token(parse_name.verify(move |identifier: &str| identifier == word))
}

/// Parses operands separated by left-associative operators of one precedence.
fn parse_left_associative(
    input: &mut &str,
    mut operand: fn(&mut &str) -> Result<Syntax>,
    operator: fn(&mut &str) -> Result<Operator>,
) -> Result<Syntax> {
    let mut left = operand.parse_next(input)?;
    while let Some((operator, right)) = opt((token(operator), operand)).parse_next(input)? {
        left = left.join(operator, right);
    }
    Ok(left)
}

fn parse_or(input: &mut &str) -> Result<Syntax> {
    parse_left_associative(input, parse_and, |input| keyword("or").value(Operator::Or).parse_next(input))
}

fn parse_and(input: &mut &str) -> Result<Syntax> {
    parse_left_associative(input, parse_not, |input| keyword("and").value(Operator::And).parse_next(input))
}

fn parse_not(input: &mut &str) -> Result<Syntax> {
    let (negation, operand) = (opt(keyword("not")), parse_comparison).parse_next(input)?;
    Ok(if negation.is_some() { operand.join(Operator::Equal, Syntax::Number(0)) } else { operand })
}

fn parse_comparison(input: &mut &str) -> Result<Syntax> {
    parse_left_associative(input, parse_sum, |input| {
        use Operator::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
        let (equal, unequal) = ("==".value(Equal), "!=".value(NotEqual));
        alt((equal, unequal, "<=".value(LessOrEqual), ">=".value(GreaterOrEqual), '<'.value(Less), '>'.value(Greater)))
            .parse_next(input)
    })
}

fn parse_sum(input: &mut &str) -> Result<Syntax> {
    parse_left_associative(input, parse_term, |input| {
        alt(('+'.value(Operator::Add), one_of(DASHES).value(Operator::Subtract))).parse_next(input)
    })
}

fn parse_term(input: &mut &str) -> Result<Syntax> {
    let product = parse_left_associative(input, parse_signed, |input| {
        let times = alt((one_of(['*', '×']), terminated(one_of(['x', 'X']), not(one_of(char::is_alphabetic)))));
        alt((times.value(Operator::Multiply), '/'.value(Operator::Divide), '%'.value(Operator::Remainder)))
            .parse_next(input)
    })?;
    Ok(match opt(token(delimited('[', take_till(1.., ']'), ']'))).parse_next(input)? {
        Some(label) => Syntax::Labelled(Box::new(product), label.into()),
        None => product,
    })
}

fn parse_signed(input: &mut &str) -> Result<Syntax> {
    let sign = opt(token(alt(('+', one_of(DASHES))))).parse_next(input)?;
    let mut value = token(parse_atom).parse_next(input)?;
    let unit = parse_name.verify(|word: &str| !matches!(word, "and" | "or") && !word.starts_with(['x', 'X']));
    if let Some(unit) = opt(token(unit)).parse_next(input)? {
        value = Syntax::Duration(Box::new(value), unit.into());
    }
    Ok(if sign.is_some_and(|sign| sign != '+') { Syntax::Number(0).join(Operator::Subtract, value) } else { value })
}

fn parse_atom(input: &mut &str) -> Result<Syntax> {
    let arguments = delimited('(', separated(0.., parse_or, token(',')), token(')'));
    alt((
        parse_roll,
        digit1.parse_to().map(Syntax::Number),
        delimited('\'', take_till(1.., '\''), '\'').map(|word: &str| Syntax::Literal(word.into())),
        delimited('(', parse_or, token(')')),
        (parse_name, opt(arguments)).map(|(name, arguments)| match arguments {
            Some(arguments) => Syntax::Call(name.into(), arguments),
            None => Syntax::Name(name.into()),
        }),
    ))
    .parse_next(input)
}

fn parse_roll(input: &mut &str) -> Result<Syntax> {
    // A number that overflows becomes `u32::MAX`, so that the error reported is the limit on dice.
    let size = || digit1.map(|digits: &str| digits.parse().unwrap_or(u32::MAX));
    let sides = alt(('%'.value(100), "00".value(100), size()));
    let explodes = opt(terminated('!', not('=')));
    let (count, _, sides, explodes) = (opt(size()), one_of(['d', 'D']), sides, explodes).parse_next(input)?;
    let is_digit_roll = |sides| matches!(sides, 66 | 666);
    Ok(match (Dice { count: count.unwrap_or(1), sides }, explodes) {
        (Dice { count: count @ 1..=MAX_DICE, sides }, None) if is_digit_roll(sides) => {
            let roll = build_digit_roll(sides.ilog10());
            (1..count).fold(roll.clone(), |sum, _| sum.join(Operator::Add, roll.clone()))
        }
        (dice, None) => Syntax::Roll(DiceRoll::Plain(dice)),
        (dice, Some(_)) => Syntax::Roll(DiceRoll::Exploding(dice)),
    })
}

/// `d66` or `d666`: one d6 for each decimal digit.
fn build_digit_roll(extra_digit_count: u32) -> Syntax {
    let die = Syntax::Roll(DiceRoll::Plain(Dice::single(6)));
    (0..extra_digit_count)
        .fold(die.clone(), |roll, _| roll.join(Operator::Multiply, Syntax::Number(10)).join(Operator::Add, die.clone()))
}

fn parse_name<'a>(input: &mut &'a str) -> Result<&'a str> {
    let word = || (one_of(char::is_alphabetic), take_while(0.., |c: char| c.is_alphanumeric() || c == '_'));
    (word(), repeat(0.., ('.', word())).map(|()| ())).take().parse_next(input)
}
