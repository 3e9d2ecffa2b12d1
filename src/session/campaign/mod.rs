//! A session as data that names everything, so that it can be taken up under edited rules.

mod format;
mod restore;
mod saving;
mod store;
mod values;

use std::path::{Path, PathBuf};

pub(crate) use format::{
    Campaign, Code, Contents, Entry, Fields, Held, Include, Stored, StoredType,
};

pub(super) use saving::Saved;

use crate::host::{Host, is_script, path_between, tidy_path};
use crate::resolve::Home;

/// Starts the name under which an entry carries a field that its kind has lost. No code can read
/// it. It holds the stored value as a text, until the kind has the field again.
const LOST_FIELD: char = '?';

/// Turns the paths that the host reads into paths from the campaign's folder, and back.
#[derive(Clone, Copy)]
pub(crate) struct Folder<'a> {
    pub host: &'a dyn Host,
    pub path: &'a Path,
}

impl Folder<'_> {
    /// The name of a library or a world stays as it is.
    pub fn relative(self, target: &str) -> String {
        if !is_script(target) {
            return target.into();
        }
        let whole = |path: &Path| self.host.identify(&Path::new(".").join(path));
        let (folder, file) = (whole(self.path), Path::new(target));
        // A file that is gone can still be placed by its folder.
        let place = whole(file.parent().unwrap_or(file)).join(file.file_name().unwrap_or_default());
        path_between(&folder, &place)
    }

    pub fn resolved(self, target: &str) -> String {
        if !is_script(target) {
            return target.into();
        }
        // Behind a link, `..` may lead elsewhere than it seems to.
        let path = self.path.join(target);
        let tidy = Some(tidy_path(&path));
        let tidy = tidy.filter(|tidy| self.host.identify(tidy) == self.host.identify(&path));
        tidy.unwrap_or(path).display().to_string()
    }

    fn stored_home(self, home: Home) -> Option<String> {
        match home {
            Home::Prompt => None,
            Home::Library(path) => Some(path.trim_end_matches(".toad").into()),
            Home::File(path) => Some(self.relative(&path.to_string_lossy())),
        }
    }

    fn home(self, stored: Option<&str>) -> Home {
        match stored {
            None => Home::Prompt,
            Some(path) if is_script(path) => Home::File(PathBuf::from(self.resolved(path))),
            Some(path) => Home::Library(format!("{path}.toad")),
        }
    }
}
