//! Splitting a cell into its items, but never inside brackets or quotes.

/// The parts of `text` between any of the `marks`. A bracket that is never closed is only a
/// character, and so is a quotation mark that does not begin a word, as in `6" nail`.
pub(super) fn split_outside<'a>(text: &'a str, marks: &[&str]) -> Vec<&'a str> {
    // Each cut is the range of a mark. Closing a bracket takes back the cuts made since it opened.
    let mut cuts: Vec<(usize, usize)> = Vec::new();
    let mut open: Vec<(char, usize)> = Vec::new();
    let mut before = ' ';
    for (at, c) in text.char_indices() {
        let closer = match c {
            '(' => Some(')'),
            '[' => Some(']'),
            '{' => Some('}'),
            '“' => Some('”'),
            '"' if !before.is_alphanumeric() => Some('"'),
            _ => None,
        };
        if let Some((_, kept)) = open.pop_if(|(wanted, _)| *wanted == c) {
            cuts.truncate(kept);
        } else if let Some(closer) = closer {
            open.push((closer, cuts.len()));
        } else if let Some(mark) = marks.iter().find(|mark| text[at..].starts_with(**mark)) {
            cuts.push((at, at + mark.len()));
        }
        before = c;
    }
    cuts.push((text.len(), text.len()));
    let mut start = 0;
    cuts.into_iter().map(|(end, next)| &text[std::mem::replace(&mut start, next)..end]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_closed_holds_together() {
        let split = |text| split_outside(text, &[","]).join("|");
        assert_eq!(split("V,M (a bell, [wire, fine]),S"), "V|M (a bell, [wire, fine])|S");
        assert_eq!(split("\"a, b\",“c, d”,e"), "\"a, b\"|“c, d”|e");
        assert_eq!(split("6\" nail,2\" pin,sad :(,x"), "6\" nail|2\" pin|sad :(|x");
    }
}
