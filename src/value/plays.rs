//! What best play does at each `choose`.

/// One `choose` in the code, with the situations in which best play comes to it.
#[derive(Clone, Debug)]
pub(crate) struct Decision<V> {
    pub file: String,
    pub line: usize,
    /// The call as written.
    pub code: String,
    /// What tells the situations apart, such as `pot` or `hero.hp`.
    pub names: Vec<String>,
    pub plays: Vec<Play<V>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Play<V> {
    /// One value for each of the decision's names.
    pub situation: Vec<V>,
    pub choice: V,
    /// The best of the other options, and how much the choice gains over it. `true` counts as 1.
    pub next_best: Option<(V, f64)>,
    /// How often the situation comes up in one game, on average.
    pub times: f64,
}

impl<V> Decision<V> {
    pub fn try_map<U, E>(
        &self,
        mut convert: impl FnMut(&V) -> Result<U, E>,
    ) -> Result<Decision<U>, E> {
        let play = |play: &Play<V>| {
            let next_best = play.next_best.as_ref();
            Ok(Play {
                situation: play.situation.iter().map(&mut convert).collect::<Result<_, E>>()?,
                choice: convert(&play.choice)?,
                next_best: next_best
                    .map(|(option, gain)| Ok((convert(option)?, *gain)))
                    .transpose()?,
                times: play.times,
            })
        };
        let plays = self.plays.iter().map(play).collect::<Result<_, E>>()?;
        let (file, code, names) = (self.file.clone(), self.code.clone(), self.names.clone());
        Ok(Decision { file, line: self.line, code, names, plays })
    }
}
