//! Finding, reading and writing the user's files.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf, absolute};

use super::Console;
use crate::diagnostic::{Fallible, Fault, error, reason};
use crate::engine::Script;
pub(crate) use crate::host::is_script;
use crate::host::path_between;

pub(crate) const LARGEST_FILE: u64 = 16 << 20;

pub(crate) fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Reads one byte past the limit at most: enough for the decoder to refuse the file.
fn read_limited(source: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(expected.min(LARGEST_FILE) as usize + 1);
    source.take(LARGEST_FILE + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub(crate) fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if metadata.is_dir() {
        return Err(ErrorKind::IsADirectory.into());
    }
    refuse_disguise(path)?;
    read_limited(File::open(path)?, metadata.len())
}

/// What has a script's name must be a script. A link could show or change any other file, and a
/// pipe could keep us waiting for ever.
fn refuse_disguise(path: &Path) -> io::Result<()> {
    if !is_script(path) {
        Ok(())
    } else if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        Err(io::Error::other("it is a pipe or a device, not a file"))
    } else if !is_script(&follow_links(path)?) {
        Err(io::Error::other("it is a link to a file that is not a script"))
    } else {
        Ok(())
    }
}

/// The bytes of a file, or of standard input for `-`.
pub(crate) fn read_bytes(console: &Console, path: &Path) -> Fallible<Vec<u8>> {
    let bytes = if is_stdin(path) { read_limited(io::stdin(), 0) } else { read_file(path) };
    let bytes = bytes.map_err(|cause| unreadable(path, &cause))?;
    console.expect_input(bytes.len());
    Ok(bytes)
}

pub(crate) fn stdin_script(console: &Console) -> Fallible<Script> {
    Ok(Script::code(console.decode(&read_bytes(console, Path::new("-"))?)?).named("<stdin>"))
}

pub(super) fn unreadable(path: &Path, cause: &io::Error) -> Box<Fault> {
    let meant = PathBuf::from(format!("{}.toad", path.display()));
    error("io", format!("`{}` cannot be read: {}.", path.display(), reason(cause)))
        .help("Check the name, and the folder that you are in.")
        .maybe_help(meant.is_file().then(|| format!("Did you mean `{}`?", meant.display())))
}

/// The named files, and the scripts in the named folders and below, each once.
/// `visit` hears of every folder that is searched.
pub(crate) fn find_scripts(paths: &[PathBuf], visit: impl Fn(&Path)) -> Fallible<Vec<PathBuf>> {
    let mut found = indexmap::IndexSet::new();
    for path in paths {
        if is_stdin(path) {
            found.insert(path.clone());
            continue;
        }
        visit(path);
        if fs::metadata(path).map_err(|cause| unreadable(path, &cause))?.is_dir() {
            let scripts = search(path, &visit)?;
            if scripts.is_empty() {
                let message = format!("There are no scripts in `{}`.", path.display());
                return Err(error("no-scripts", message).help("A script's name ends in `.toad`."));
            }
            found.extend(scripts);
        } else if is_script(path) {
            found.insert(path.clone());
        } else {
            return Err(not_a_script(path));
        }
    }
    Ok(found.into_iter().collect())
}

pub(crate) fn not_a_script(path: &Path) -> Box<Fault> {
    let name = path.display();
    // Notepad adds `.txt` to any name that it does not know.
    let stem = path.with_extension("");
    let better = if is_script(&stem) { stem } else { path.with_extension("toad") };
    error("not-a-script", format!("`{name}` is not a script: its name does not end in `.toad`."))
        .help(format!("If it holds ToadScript, rename it to `{}`.", better.display()))
}

/// Hidden files are left out, and links to folders too, since they may lead in a circle.
fn search(top: &Path, visit: &impl Fn(&Path)) -> Fallible<Vec<PathBuf>> {
    let (mut folders, mut scripts) = (vec![top.to_path_buf()], Vec::new());
    while let Some(folder) = folders.pop() {
        visit(&folder);
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<io::Result<Vec<_>>>);
        for entry in entries.map_err(|cause| unreadable(&folder, &cause))? {
            let path = entry.path();
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(path);
            } else if is_script(&path) {
                scripts.push(path.strip_prefix(".").unwrap_or(&path).to_path_buf());
            }
        }
    }
    scripts.sort();
    Ok(scripts)
}

/// The way from a folder to a file, with the `/` that every system reads.
pub(crate) fn path_from(folder: &Path, file: &Path) -> String {
    let whole = |path: &Path| {
        let path = Path::new(".").join(path);
        path.canonicalize().or_else(|_| absolute(&path)).unwrap_or(path)
    };
    path_between(&whole(folder), &whole(file))
}

/// Refuses to write over a file that holds anything but an earlier `what`, known by its marks.
pub(crate) fn keep_other_file(path: &Path, what: &str, marks: &[&str]) -> Fallible<()> {
    let Some(Ok(old)) = path.is_file().then(|| read_file(path)) else { return Ok(()) };
    let old = String::from_utf8_lossy(&old);
    if old.is_empty() || marks.iter().any(|mark| old.contains(mark)) {
        return Ok(());
    }
    let message = format!("`{}` is not an earlier {what}, and was left as it is.", path.display());
    Err(error("file-exists", message).help("Choose another name, or delete that file first."))
}

/// Writes a file whole or not at all. An old one keeps its permissions, and a link stays a link.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Fallible<()> {
    replace(path, bytes).map_err(|cause| unwritable(path, &cause))
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Box<Fault> {
    let help = match cause.kind() {
        ErrorKind::NotFound => "Nothing was changed. Make the folder first.",
        ErrorKind::StorageFull => "Nothing was changed. Make room, and try again.",
        _ => "Nothing was changed. Check that you may write to the file and its folder.",
    };
    error("io", format!("`{}` cannot be written: {}.", path.display(), reason(cause))).help(help)
}

pub(super) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    replace_through(path, bytes, None)
}

/// Writes a draft beside the file, under a random name unless one is given, and renames it.
pub(super) fn replace_through(path: &Path, bytes: &[u8], draft: Option<&OsStr>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(fs::Metadata::is_dir) {
        return Err(ErrorKind::IsADirectory.into());
    }
    refuse_disguise(path)?;
    match &old {
        // A device or a pipe can be written to, but must not be replaced.
        Some(old) if !old.is_file() => return fs::write(path, bytes),
        Some(old) if old.permissions().readonly() => return Err(ErrorKind::PermissionDenied.into()),
        _ => {}
    }
    let target = follow_links(path)?;
    let folder = target.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut builder = tempfile::Builder::new();
    if let Some(name) = draft {
        builder.prefix(name).rand_bytes(0);
    }
    // Opened as any new file is, so that it gets the usual permissions and not a secret's.
    let mut draft = builder.make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(target)?;
    Ok(())
}

/// Where a chain of links ends, even if no file is there yet.
pub(super) fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..40 {
        let Ok(next) = fs::read_link(&path) else { return Ok(path) };
        path = path.parent().unwrap_or(Path::new("")).join(next);
    }
    Err(io::Error::other("its links lead in a circle"))
}
