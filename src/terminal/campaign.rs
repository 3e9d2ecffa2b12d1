//! A campaign's file, which one `toad` at a time may hold.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::files::{follow_links, read_file, replace_through, unreadable, unwritable};
use crate::diagnostic::{Fallible, error};
use crate::syntax::decode;

pub(crate) struct CampaignFile {
    /// As the user gave it.
    pub name: PathBuf,
    /// Where its links lead.
    path: PathBuf,
    /// What the file holds. It is empty for a new campaign.
    pub text: String,
    /// The system lets go of this lock however the process ends. It is on a file of its own, since
    /// every save puts a new file in the campaign's place.
    _lock: File,
}

impl CampaignFile {
    pub fn open(name: &Path) -> Fallible<CampaignFile> {
        let path = follow_links(name).map_err(|cause| unreadable(name, &cause))?;
        if path.file_name().is_none() || fs::metadata(&path).is_ok_and(|found| !found.is_file()) {
            return Err(error("not-a-campaign", format!("`{}` is not a file.", name.display()))
                .help("Give the campaign a file of its own, as in `--campaign game.json`."));
        }
        let lock = File::options().create(true).append(true).open(beside(&path, "lock"));
        let lock = lock.map_err(|cause| unwritable(name, &cause))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                let message = format!("`{}` is already open in another toad.", name.display());
                return Err(error("campaign-in-use", message)
                    .help("Go on playing there, or leave that one first with `:quit`."));
            }
            Err(TryLockError::Error(cause)) => return Err(unwritable(name, &cause)),
        }
        let text = match read_file(&path) {
            Ok(bytes) => decode(&bytes).map_err(|mut fault| {
                fault.message =
                    format!("`{}` is not a campaign. {}", name.display(), fault.message);
                fault.help("For a new campaign, give a name that no file has.")
            })?,
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            Err(cause) => return Err(unreadable(name, &cause)),
        };
        Ok(CampaignFile { name: name.into(), path, text, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// Writes the text whole or not at all.
    pub fn save(&mut self, text: String) -> Fallible<()> {
        if text != self.text {
            self.write(&text).map_err(|cause| {
                unwritable(&self.name, &cause).help(
                    "The campaign is saved only up to an earlier input. Make room, or allow the \
                     file to be written, and press Enter to try again.",
                )
            })?;
            self.text = text;
        }
        Ok(())
    }

    /// The draft always has one name, so a kill leaves no litter that the next save does not clear.
    fn write(&self, text: &str) -> io::Result<()> {
        let draft = beside(&self.path, "draft");
        _ = fs::remove_file(&draft);
        replace_through(&self.path, text.as_bytes(), draft.file_name())
    }
}

/// A hidden file beside the campaign.
fn beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}.{ending}", path.file_name().unwrap_or_default().display()))
}
