//! Another maker's program that lives in a workspace: where it is, and the folder that it keeps its state in.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Take};
use std::os::unix::fs::{DirBuilderExt, symlink};
use std::path::{Component, Path, PathBuf};

use afk_config::Config;
use rustix::fs::{Mode, OFlags, openat};

use crate::programs::host_path;
use crate::{WorkspaceError, real_path, remove_tree};

const LARGEST_STATE: u64 = 512 << 20;

/// What one workspace may reach besides its policy, for the sake of the program that lives in it.
#[derive(Clone, Debug, Default)]
pub struct Guest {
    pub read: Vec<PathBuf>,
    /// Even under a policy that is read-only.
    pub write: Vec<PathBuf>,
}

/// Returns the program's real path, and the folder that it is installed in. A bare name is never taken from a
/// folder that an agent can write to.
pub fn find_guest(command: &str, config: &Config) -> Option<(PathBuf, PathBuf)> {
    let named = if command.contains('/') {
        config.dirs.expand(Path::new(command), &config.project.root)
    } else {
        command.into()
    };
    let program = real_path(which::which_in(named, Some(host_path(config)), "/").ok()?);
    // An npm package's launcher starts a binary from the package beside it.
    let modules = program.ancestors().filter(|above| above.ends_with("node_modules")).last();
    let is_narrow = |folder: &&Path| {
        [&config.dirs.home, &config.project.root]
            .iter()
            .all(|own| !real_path((*own).clone()).starts_with(folder))
    };
    let folder = modules.or(program.parent()).filter(is_narrow).unwrap_or(&program).to_owned();
    Some((program, folder))
}

/// A folder that is made anew for each start of the program, so that nothing planted in it is ever loaded.
pub struct Lodging(PathBuf);

impl Lodging {
    pub fn folders(config: &Config) -> PathBuf {
        config.dirs.cache.join("runtimes")
    }

    pub fn new(config: &Config, name: &str) -> Result<Self, WorkspaceError> {
        let path = Self::folders(config).join(name);
        let make = || DirBuilder::new().recursive(true).mode(0o700).create(&path);
        remove_tree(&path).and_then(|()| make()).map_err(WorkspaceError::io(&path))?;
        Ok(Self(real_path(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Only before the program has started, as is [`Lodging::link`].
    pub fn put(&self, name: &Path, content: &[u8]) -> Result<PathBuf, WorkspaceError> {
        self.make(name, |path| fs::write(path, content))
    }

    pub fn link(&self, name: &Path, target: &Path) -> Result<PathBuf, WorkspaceError> {
        self.make(name, |path| symlink(target, path))
    }

    fn make(
        &self,
        name: &Path,
        make: impl FnOnce(&Path) -> io::Result<()>,
    ) -> Result<PathBuf, WorkspaceError> {
        let path = self.0.join(name);
        let made = match name.components().all(|part| matches!(part, Component::Normal(_))) {
            true => fs::create_dir_all(path.parent().unwrap_or(&self.0)).and_then(|()| make(&path)),
            false => Err(io::ErrorKind::InvalidFilename.into()),
        };
        made.map_err(WorkspaceError::io(&path)).map(|()| path)
    }

    /// The files below `top` whose names are wanted, opened.
    pub fn files(
        &self,
        top: &str,
        is_wanted: impl Fn(&str) -> bool,
    ) -> io::Result<Vec<(PathBuf, Take<File>)>> {
        let (mut files, mut room) = (Vec::new(), LARGEST_STATE);
        for entry in ignore::WalkBuilder::new(self.0.join(top)).standard_filters(false).build().flatten() {
            let is_file = entry.file_type().is_some_and(|kind| kind.is_file());
            if let (true, Ok(name)) =
                (is_file && is_wanted(&entry.path().to_string_lossy()), entry.path().strip_prefix(&self.0))
            {
                let file = self.open(name)?;
                let size = file.metadata()?.len();
                room = room.saturating_sub(size);
                files.push((name.to_owned(), file.take(size)));
            }
        }
        if room == 0 { Err(io::Error::other("it is over the limit of 512 MiB")) } else { Ok(files) }
    }

    /// The program's commands can put a link anywhere on the way, at any moment.
    fn open(&self, name: &Path) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let step = |above: File, part| Ok(File::from(openat(above, part, flags, Mode::empty())?));
        name.iter().try_fold(File::open(&self.0)?, step)
    }
}

impl Drop for Lodging {
    fn drop(&mut self) {
        let _ = remove_tree(&self.0);
    }
}
