//! Places as editors name them: addresses for files, and lines and UTF-16 units for offsets.

use std::fs;
use std::path::{Path, PathBuf};

use lsp_types::{Location, Position, Range, Uri};
use tempfile::TempDir;

use crate::diagnostic::{Sources, Span};

pub(super) struct Lines<'t> {
    text: &'t str,
    starts: Vec<usize>,
}

impl<'t> Lines<'t> {
    pub fn of(text: &'t str) -> Lines<'t> {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        Lines { text, starts: [0].into_iter().chain(later).collect() }
    }

    pub fn position(&self, offset: usize) -> Position {
        let offset = self.text.floor_char_boundary(offset);
        let line = self.starts.partition_point(|&start| start <= offset) - 1;
        let before = &self.text[self.starts[line]..offset];
        let units = if before.is_ascii() { before.len() } else { before.encode_utf16().count() };
        Position::new(line as u32, units as u32)
    }

    pub fn range(&self, bytes: std::ops::Range<usize>) -> Range {
        Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    /// A position past the end of its line, or of the text, stands for that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.starts.get(position.line as usize) else { return self.text.len() };
        let line = self.text[start..].lines().next().unwrap_or_default();
        let mut units = 0;
        let is_past = |(_, letter): &(usize, char)| {
            units += letter.len_utf16();
            units > position.character as usize
        };
        start + line.char_indices().find(is_past).map_or(line.len(), |(at, _)| at)
    }
}

/// The file at an address. A document that was never saved gets a name in the current folder.
pub(super) fn path_of(uri: &Uri) -> PathBuf {
    let path = uri.path().as_estr().decode().into_string_lossy();
    if !uri.scheme().is_some_and(|scheme| scheme.eq_lowercase("file")) {
        return format!("<{}>", path.replace(['/', '\\'], " ")).into();
    }
    match uri.authority().map(|it| it.as_str()).filter(|host| !matches!(*host, "" | "localhost")) {
        Some(host) => format!("//{host}{path}").into(),
        // `/C:/rules` is `C:/rules`.
        None if cfg!(windows) => path.trim_start_matches('/').into(),
        None => path.into_owned().into(),
    }
}

pub(super) fn may_stand_bare(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"/:-._~".contains(&byte)
}

pub(super) fn uri_of(path: &Path) -> Option<Uri> {
    let path = crate::host::tidy_path(&std::path::absolute(path).ok()?).to_str()?.to_string();
    let path = if cfg!(windows) { path.replace('\\', "/") } else { path };
    let escape = |byte: u8| match byte {
        _ if may_stand_bare(byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    let slashes = match path.as_bytes() {
        [b'/', b'/', ..] => "",
        [b'/', ..] => "//",
        _ => "///",
    };
    format!("file:{slashes}{}", path.bytes().map(escape).collect::<String>()).parse().ok()
}

/// Where a span of one of the user's files is.
pub(super) fn location(span: Span, sources: &Sources) -> Option<Location> {
    let source = sources.get(span.file);
    let uri = uri_of(Path::new(&source.name)).filter(|_| !source.is_library)?;
    Some(Location::new(uri, Lines::of(&source.text).range(span.range())))
}

/// The libraries are inside the program, so an editor is shown read-only copies of them.
#[derive(Default)]
pub(super) struct LibraryCopy(Option<TempDir>);

impl LibraryCopy {
    pub fn holds(&self, path: &Path) -> bool {
        let is_inside =
            |folder: &TempDir| path.iter().any(|it| Some(it) == folder.path().file_name());
        self.0.as_ref().is_some_and(is_inside)
    }

    pub fn location(&mut self, span: Span, sources: &Sources) -> Option<Location> {
        if self.0.is_none() {
            self.0 = tempfile::Builder::new().prefix("toad-libraries-").tempdir().ok();
        }
        let folder = self.0.as_ref()?.path();
        let path_for = |name: &str| folder.join(name.trim_matches(['<', '>']));
        // The files use each other, so all are needed to go on from one of them.
        for (_, source) in sources.iter().filter(|(_, source)| source.is_library) {
            let path = path_for(&source.name);
            if !path.exists() {
                write_read_only(&path, &source.text).ok()?;
            }
        }
        let source = sources.get(span.file);
        Some(Location::new(
            uri_of(&path_for(&source.name))?,
            Lines::of(&source.text).range(span.range()),
        ))
    }
}

fn write_read_only(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, text)?;
    let mut permissions = path.metadata()?.permissions();
    permissions.set_readonly(true);
    fs::set_permissions(path, permissions)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_and_never_split_a_character() {
        let text = "é🎲x\nb";
        let lines = Lines::of(text);
        assert_eq!(lines.position(6), Position::new(0, 3));
        let offsets = [0, 1, 2, 3, 4, 99].map(|unit| lines.offset(Position::new(0, unit)));
        assert_eq!(offsets, [0, 2, 2, 6, 7, 7]);
        assert_eq!(lines.offset(Position::new(7, 0)), text.len());
    }

    #[test]
    fn a_path_survives_as_an_address() {
        let path = std::path::absolute("règles du jeu/100% [new] #1.toad").unwrap();
        let uri = uri_of(&path).unwrap();
        assert!(uri.as_str().starts_with("file:///") && uri.as_str().ends_with("%231.toad"));
        assert_eq!(path_of(&uri), path);
    }
}
