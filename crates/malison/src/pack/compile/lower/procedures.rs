//! Inlines procedure calls.

use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::dice::Syntax;
use crate::engine::{Block, Expr, Kind, Location};
use crate::formatting::format_key;
use crate::pack::compile::blocks::build_assignment;
use crate::pack::spec::ast::Call;
use crate::pack::spec::parse_signature;
use crate::{Error, error};

impl Lowerer<'_> {
    pub(super) fn lower_call(&mut self, call: &Call) -> Result<Block, Error> {
        let Call { name, arguments, .. } = call;
        let procedures = &self.parsed.pack.procedures;
        let procedure = procedures.iter().rfind(|(key, _)| parse_signature(key).0 == name);
        let (key, effects) = procedure.ok_or_else(|| {
            Error::unknown_name("procedure", name, procedures.keys().map(|key| parse_signature(key).0))
        })?;
        let parameters = parse_signature(key).1;
        if parameters.len() != arguments.len() {
            return Err(error!(InvalidFile, "this should be called as `{key}`", key = key));
        }
        Ok(self.with_scope(|this| {
            let mut block = Block::new();
            let bindings: Vec<Binding> = parameters
                .iter()
                .zip(arguments)
                .map(|(name, argument)| this.lower_argument(name, argument, &mut block))
                .collect();
            this.scope.bindings.extend(parameters.iter().map(|name| name.to_string()).zip(bindings));
            block.extend(this.with_call("procedures", key, |this| this.lower_effect(effects)).unwrap_or_default());
            block
        }))
    }

    fn lower_argument(&mut self, name: &str, argument: &Syntax, block: &mut Block) -> Binding {
        if let Some(word) = self.as_word(argument) {
            return Binding::Word(word);
        }
        let node = self.output.flows.add_node();
        match self.with_flow_target(node, |this| this.lower_syntax(argument, Kind::Number)) {
            (expr @ Expr::Number(_), kind) => {
                Binding::Value { expr, kind, label: format_key(name), given: Expr::Number(1) }
            }
            (expr, kind) => {
                let slot = self.scope.allocate_slot();
                block.push(build_assignment(Location::Slot(slot), expr, &format_key(name), kind));
                Binding::Local(slot, kind, node)
            }
        }
    }
}
