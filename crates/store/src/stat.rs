//! What the file system says of a path, the same on every platform.

use std::{
    fs::{self, File, Metadata},
    io::{self, Write},
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

use crate::{checkpoint::Kind, id::digest};

/// Nanoseconds since 1970.
pub(crate) type Time = i64;

pub(crate) const SECOND: Time = 1_000_000_000;
pub(crate) const HOUR: Time = 3600 * SECOND;
pub(crate) const DAY: Time = 24 * HOUR;
/// How far a file's time may lag behind the clock, where the file system keeps parts of a second.
pub(crate) const LAG: Time = SECOND / 50;

pub(crate) fn now() -> Time {
    time_of(SystemTime::now())
}

fn time_of(time: SystemTime) -> Time {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as Time)
}

/// How far a file's time may lag behind the clock. FAT and HFS+ keep whole seconds.
pub(crate) fn tick(file_time: Time) -> Time {
    if file_time % SECOND == 0 { 2 * SECOND } else { LAG }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stat {
    /// A socket, a device or a FIFO counts as missing.
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    pub modified: Time,
    /// When the inode last changed. Windows has only the time of the last write.
    pub changed: Time,
    pub born: Option<Time>,
    pub inode: u64,
}

impl Stat {
    /// Does not follow a link. A path that does not exist is no error.
    pub fn at(path: &Path) -> io::Result<Stat> {
        match fs::symlink_metadata(path) {
            Ok(metadata) => Ok(Stat::from(&metadata)),
            Err(error) if is_absent(&error) => Ok(Stat::default()),
            Err(error) => Err(error),
        }
    }

    /// Stands for the content at `time`, unless a write in the same tick of the clock could
    /// still change the content and leave every time as it is. Git calls that "racily clean".
    pub fn stamp(&self, time: Time) -> Option<u64> {
        let is_racy = (time - self.changed).abs() < tick(self.changed);
        let fields =
            [self.size, self.modified as u64, self.changed as u64, self.inode, self.mode.into()];
        (!is_racy).then(|| digest(fields.map(u64::to_le_bytes).as_flattened()))
    }
}

/// One stamp for several files, or `None` if any of them has none.
pub(crate) fn joint_stamp(stats: impl IntoIterator<Item = Stat>, time: Time) -> Option<u64> {
    let stamps = stats.into_iter().map(|stat| stat.stamp(time).map(u64::to_le_bytes));
    Some(digest(stamps.collect::<Option<Vec<_>>>()?.as_flattened()))
}

pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

impl From<&Metadata> for Stat {
    fn from(metadata: &Metadata) -> Stat {
        let kind = match metadata.file_type() {
            found if found.is_symlink() => Kind::Link,
            found if found.is_dir() => Kind::Folder,
            found if found.is_file() => Kind::File,
            _ => return Stat::default(),
        };
        let modified = metadata.modified().map_or(0, time_of);
        #[cfg(unix)]
        let (mode, changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let changed = metadata.ctime().saturating_mul(SECOND) + metadata.ctime_nsec();
            (metadata.mode() & 0o7777, changed, metadata.ino())
        };
        #[cfg(not(unix))]
        let (mode, changed, inode) = match kind {
            Kind::Folder => (0o755, modified, 0),
            _ if metadata.permissions().readonly() => (0o444, modified, 0),
            _ => (0o644, modified, 0),
        };
        let born = metadata.created().ok().map(time_of);
        Stat { kind, mode, size: metadata.len(), modified, changed, born, inode }
    }
}

#[cfg(unix)]
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
pub(crate) fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

/// Makes a folder, and those above it, that only the user can open.
pub(crate) fn make_private_folder(path: &Path) -> io::Result<()> {
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path)
}

/// Options for making a file that only the user can open.
pub(crate) fn private_file() -> fs::OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}

/// Replaces a file in one step. The new one is first written in `scratch`.
pub(crate) fn replace_file(path: &Path, bytes: &[u8], scratch: &Path) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(scratch)?;
    file.write_all(bytes)?;
    file.persist(path)?;
    Ok(())
}

/// Appends a line in one write. The line end comes first, since a full disk may have cut the
/// line before.
pub(crate) fn append_line(path: &Path, line: &str) -> io::Result<()> {
    private_file().append(true).create(true).open(path)?.write_all(format!("\n{line}").as_bytes())
}

/// Every file in a folder and below it.
pub(crate) fn files_below(folder: &Path) -> Vec<(std::path::PathBuf, Stat)> {
    let (mut found, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            match entry.metadata() {
                Ok(metadata) if metadata.is_dir() => pending.push(entry.path()),
                Ok(metadata) => found.push((entry.path(), Stat::from(&metadata))),
                Err(_) => {}
            }
        }
    }
    found
}
