//! The information-flow check: no secret track, record or drained value may reach text or values that a player sees.
//!
//! One rule may fill a field that another shows, so leaks can be found only after every rule is lowered.

use itertools::Itertools;

use crate::error;
use crate::pack::compile::lower::{FlowGraph, FlowNode, SecretRead};
use crate::pack::layers::LayerStack;
use crate::pack::location::LocatedError;

/// Returns an error for each leaked secret: at the read if a house rule supplied it, otherwise where it is shown.
pub fn find_leaks(stack: &LayerStack, graph: FlowGraph) -> Vec<LocatedError> {
    let FlowGraph { secrets, sources, mut shown, paths, .. } = graph;
    // Showing a value shows everything that it is computed from.
    let mut next_index = 0;
    while let Some((&(node, is_in_seems_formula), &path_index)) = shown.get_index(next_index) {
        for source in sources.get(&node).into_iter().flatten() {
            shown.entry((*source, is_in_seems_formula)).or_insert(path_index);
        }
        next_index += 1;
    }
    let find_leak = |(index, read): (usize, &SecretRead)| {
        let find_shown = |is_in_seems_formula| shown.get(&(FlowNode::Secret(index), is_in_seems_formula));
        let shown_path = &paths[*find_shown(false).or(find_shown(true).filter(|_| !read.is_concealed))?];
        let error = error!(
            InvalidFile,
            "`{rule}` shows the player {secret}",
            rule = shown_path.iter().take(2).join("."),
            secret = read.description
        )
        .with_hint(format!("If that is meant, write `reveal({})`", read.expression));
        Some((if stack.is_set_by_house_rule(&read.path) { &read.path } else { shown_path }.clone(), error))
    };
    secrets.iter().enumerate().filter_map(find_leak).collect()
}
