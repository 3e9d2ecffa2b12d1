//! Small helpers for writing messages as sentences.

use std::io::{self, ErrorKind};

/// Longer words are not compared: nobody misspells them by hand, and the cost is quadratic.
const LONGEST_COMPARED: usize = 80;

/// The candidate that `word` is most likely a misspelling of. The earliest wins a tie.
pub(crate) fn nearest<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let length = lower.chars().count();
    if length > LONGEST_COMPARED {
        return None;
    }
    let allowed = if length < 3 { 0 } else { (length + 1) / 3 }.min(3);
    let distance = |candidate: &str| {
        let other = candidate.to_lowercase();
        let other_length = other.chars().count();
        if other_length.abs_diff(length) <= allowed {
            let edits = strsim::osa_distance(&lower, &other);
            if edits <= allowed {
                return Some(edits);
            }
        }
        let shortened = other.starts_with(&lower) || lower.starts_with(&other);
        (shortened && length.min(other_length) >= 4).then_some(allowed + 1)
    };
    candidates
        .into_iter()
        .filter(|&candidate| candidate != word)
        .filter_map(|candidate| Some((distance(candidate)?, candidate)))
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// As [`nearest`], or else a field that abbreviates the word, as a sheet's `mus` does Muscle.
pub(crate) fn nearest_field<'a>(word: &str, fields: &[&'a str]) -> Option<&'a str> {
    let lower = word.to_lowercase();
    let abbreviates = |field: &&str| field.len() >= 3 && *field != word && lower.starts_with(field);
    let abbreviated = || fields.iter().copied().find(abbreviates).filter(|_| !word.contains('_'));
    nearest(word, fields.iter().copied()).or_else(abbreviated)
}

/// "Did you mean `near`?", if any candidate is near `word`.
pub(crate) fn did_you_mean<'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<String> {
    nearest(word, candidates).map(|near| format!("Did you mean `{near}`?"))
}

/// The longest list that [`join_words`] gives whole.
pub(crate) const MOST_WORDS: usize = 13;

/// "a, b and c", with `last` as the final joining word. A long list is cut short.
pub(crate) fn join_words<T: AsRef<str>>(words: impl IntoIterator<Item = T>, last: &str) -> String {
    const SHOWN: usize = MOST_WORDS - 1;
    let mut words: Vec<String> = words.into_iter().map(|word| word.as_ref().into()).collect();
    if words.len() > MOST_WORDS {
        let more = words.len() - SHOWN;
        words.truncate(SHOWN);
        words.push(format!("{more} more"));
    }
    match words.split_last() {
        Some((end, [])) => end.clone(),
        Some((end, rest)) => format!("{} {last} {end}", rest.join(", ")),
        None => String::new(),
    }
}

/// "1 item" or "3 items".
pub(crate) fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// "a skill" or "an accessory".
pub(crate) fn article(noun: &str) -> String {
    let vowel = noun.starts_with(['a', 'e', 'i', 'o', 'A', 'E', 'I', 'O']);
    format!("{} {noun}", if vowel { "an" } else { "a" })
}

/// Why a file failed, as the end of a sentence.
pub(crate) fn reason(cause: &io::Error) -> String {
    match cause.kind() {
        ErrorKind::NotFound => "there is no such file or folder".into(),
        ErrorKind::PermissionDenied => "you do not have permission".into(),
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "the disk is full".into(),
        ErrorKind::IsADirectory => "it is a folder".into(),
        _ => {
            let text = cause.to_string().to_lowercase();
            text.split(" (os error").next().unwrap_or_default().trim_end_matches('.').into()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_swaps_slips_and_wrong_case() {
        let names = ["damage", "defense", "cost", "Daggers", "hp"];
        assert_eq!(nearest("damgae", names), Some("damage"));
        assert_eq!(nearest("cots", names), Some("cost"));
        assert_eq!(nearest("HP", names), Some("hp"));
        assert_eq!(nearest("dagg", names), Some("Daggers"));
        assert_eq!(nearest("xp", names), None);
    }

    #[test]
    fn joins_words_as_a_sentence_does() {
        assert_eq!(join_words(["a"], "or"), "a");
        assert_eq!(join_words(["a", "b", "c"], "and"), "a, b and c");
    }
}
