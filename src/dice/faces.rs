//! The faces of a die, and which of them a modifier is about.

use std::fmt;

use crate::syntax::ast::{Compare, Sides};

impl Sides<i64> {
    /// How many faces there are. All are equally likely.
    pub fn face_count(self) -> u64 {
        match self {
            Sides::Numbered(sides) => sides.unsigned_abs(),
            Sides::Fudge => 3,
            Sides::TensAndUnits => 36,
        }
    }

    /// The face at an index from 0. Faces rise with their index.
    #[inline]
    pub fn face(self, index: u64) -> i64 {
        let index = index as i64;
        match self {
            Sides::Numbered(_) => index + 1,
            Sides::Fudge => index - 1,
            Sides::TensAndUnits => (index / 6 + 1) * 10 + index % 6 + 1,
        }
    }

    pub fn top(self) -> i64 {
        self.face(self.face_count() - 1)
    }

    /// Whether any face passes a test that is made of comparisons with these numbers.
    pub(super) fn any_face(
        self,
        numbers: impl Iterator<Item = i64>,
        test: impl Fn(i64) -> bool,
    ) -> bool {
        let Sides::Numbered(top) = self else {
            return (0..self.face_count()).any(|index| test(self.face(index)));
        };
        // The answer can only change beside one of the numbers, so a huge die costs nothing.
        let beside = numbers.flat_map(|n| [n.saturating_sub(1), n, n.saturating_add(1)]);
        beside.map(|face| face.clamp(1, top)).any(test)
    }
}

impl fmt::Display for Sides<i64> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sides::Numbered(sides @ (66 | 666)) => write!(out, "d({sides})"),
            Sides::Numbered(sides) => write!(out, "d{sides}"),
            Sides::Fudge => out.write_str("dF"),
            Sides::TensAndUnits => out.write_str("d66"),
        }
    }
}

impl Compare {
    #[inline]
    pub fn holds(self, face: i64, number: i64) -> bool {
        match self {
            Compare::Equal => face == number,
            Compare::Less => face < number,
            Compare::AtMost => face <= number,
            Compare::Greater => face > number,
            Compare::AtLeast => face >= number,
        }
    }

    /// As written in a modifier, where equality has no sign.
    pub(super) fn sign(self) -> &'static str {
        match self {
            Compare::Equal => "",
            Compare::Less => "<",
            Compare::AtMost => "<=",
            Compare::Greater => ">",
            Compare::AtLeast => ">=",
        }
    }
}
