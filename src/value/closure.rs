//! Values that hold code: closures, Rolls and formulas.

use std::rc::Rc;

use super::{Bulk, Value};
use crate::diagnostic::Fallible;
use crate::program::{CodeId, FormulaId};
use crate::syntax::ast::BinaryOp;

/// Code, and a copy of each local in its list of captures.
#[derive(Clone, Debug)]
pub(crate) struct Closure {
    pub code: CodeId,
    pub captured: Vec<Value>,
    pub(super) bulk: Bulk,
}

impl Closure {
    /// Code that captures nothing.
    pub fn bare(code: CodeId) -> Closure {
        Closure { code, captured: Vec::new(), bulk: Bulk::default() }
    }

    pub fn new(code: CodeId, captured: Vec<Value>) -> Fallible<Closure> {
        Ok(Closure { code, bulk: Bulk::of(&captured).checked()?, captured })
    }
}

/// An expression kept unrolled.
#[derive(Debug)]
pub(crate) enum Roll {
    Code(Closure),
    /// A value that arrived ready-made, as when `map` calls a function that takes a Roll.
    Fixed(Value),
    /// `+=` on a Roll field: the left is rolled first.
    Joined(BinaryOp, [Rc<Roll>; 2], Bulk),
    /// A function, called with what another Roll gives. No script can hold one.
    Applied(Value, Rc<Roll>),
}

impl Roll {
    /// A call of a function with one value.
    pub fn call(function: Value, argument: Value) -> Rc<Roll> {
        Rc::new(Roll::Applied(function, Rc::new(Roll::Fixed(argument))))
    }

    pub fn joined(op: BinaryOp, left: Rc<Roll>, right: Rc<Roll>) -> Fallible<Roll> {
        let bulk = left.bulk().plus(right.bulk()).nested().checked()?;
        Ok(Roll::Joined(op, [left, right], bulk))
    }

    pub(super) fn bulk(&self) -> Bulk {
        match self {
            Roll::Code(closure) => closure.bulk,
            Roll::Fixed(value) => value.bulk(),
            Roll::Joined(.., bulk) => *bulk,
            Roll::Applied(function, argument) => function.bulk().plus(argument.bulk()),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Formula {
    Word(FormulaId),
    /// Each side is a formula or a number. `-K` is `0 - K`.
    Joined(BinaryOp, [Value; 2], Bulk),
}

impl Formula {
    pub fn joined(op: BinaryOp, sides: [Value; 2]) -> Fallible<Formula> {
        let bulk = Bulk::of(&sides).checked()?;
        Ok(Formula::Joined(op, sides, bulk))
    }

    pub(super) fn bulk(&self) -> Bulk {
        match self {
            Formula::Word(_) => Bulk::default(),
            Formula::Joined(.., bulk) => *bulk,
        }
    }
}
