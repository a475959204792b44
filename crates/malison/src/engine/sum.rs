//! A sum of named terms.

use super::{Expr, Text};
use crate::dice::Operator;

/// A sum that keeps its terms for display. It contains no dice.
#[derive(Clone, Debug, PartialEq)]
pub struct Sum {
    /// The sum of all terms.
    pub total: Expr,
    /// Its terms, each with its name.
    pub terms: Vec<(Text, Expr)>,
}

impl FromIterator<(Text, Expr)> for Sum {
    fn from_iter<I: IntoIterator<Item = (Text, Expr)>>(terms: I) -> Self {
        let terms: Vec<_> = terms.into_iter().collect();
        let total = terms.iter().fold(Expr::Number(0), |sum, (_, term)| sum.join(Operator::Add, term.clone()));
        Self { total, terms }
    }
}
