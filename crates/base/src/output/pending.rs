//! Outputs that take their name only when they are whole.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::claim::{Claim, PREFIX, SCRATCH, rescue};
use super::{Naming, Place, unwritable};
use crate::{Diagnostic, Result};

/// A hidden file beside an output. Unless it is finished, an earlier output stays as it was.
///
/// Dropping it removes it or, once it is [protected](Self::protect), keeps it as `NAME.partial-1.mp4`.
pub struct PendingFile {
    place: Place,
    naming: Naming,
    scratch: PathBuf,
    claim: Option<Claim>,
    fate: Fate,
}

/// What becomes of the hidden file if it is dropped.
#[derive(PartialEq)]
enum Fate {
    Removed,
    Kept,
    Settled,
}

impl PendingFile {
    /// Writes a whole file, and any missing folders, so that even a power cut leaves the old contents or the new.
    pub fn write(path: &Path, contents: &[u8]) -> Result<()> {
        let pending = Self::holding(Place::of(path)?, Naming::Replace, contents)?;
        pending.sync()?;
        pending.finish().map(drop)
    }

    /// A file that needs only to be finished.
    pub fn holding(place: Place, naming: Naming, contents: &[u8]) -> Result<Self> {
        let (pending, mut file) = Self::open(place, naming, |_| Ok(None))?;
        file.write_all(contents).map_err(|cause| unwritable(pending.place.name(), cause))?;
        Ok(pending)
    }

    /// An empty file, to be filled through [`Self::scratch`]. If this run dies, a later one clears up.
    pub fn create(place: Place, naming: Naming) -> Result<Self> {
        Self::open(place, naming, |scratch| Claim::on(scratch).map(Some)).map(|(pending, _)| pending)
    }

    fn open(place: Place, naming: Naming, claim: fn(&Path) -> io::Result<Option<Claim>>) -> Result<(Self, File)> {
        let open = || -> io::Result<_> {
            let earlier = place.real().symlink_metadata().ok().filter(|earlier| !earlier.is_symlink());
            if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
                return Err(io::Error::other("it is not an ordinary file"));
            }
            if naming == Naming::Replace {
                place.refuse_read_only()?;
            }
            fs::create_dir_all(place.folder())?;
            let ((claim, file), scratch) = tempfile::Builder::new()
                .prefix(PREFIX)
                .suffix(&format!(".{SCRATCH}"))
                .make_in(place.folder(), |scratch| Ok((claim(scratch)?, File::create_new(scratch)?)))?
                .keep()?;
            if let Some(earlier) = earlier.filter(|earlier| !earlier.permissions().readonly()) {
                // A file system that has no permissions may refuse.
                file.set_permissions(earlier.permissions()).ok();
            }
            Ok((claim, file, scratch))
        };
        let (claim, file, scratch) = open().map_err(|cause| unwritable(place.name(), cause))?;
        Ok((Self { place, naming, scratch, claim, fate: Fate::Removed }, file))
    }

    /// The absolute path to write to meanwhile.
    pub fn scratch(&self) -> &Path {
        &self.scratch
    }

    pub fn place(&self) -> &Place {
        &self.place
    }

    /// Says that the file holds work, which from now on is kept under some visible name, whatever goes wrong.
    pub fn protect(&mut self) -> Result<()> {
        let unprotected = self.claim.as_mut().filter(|_| self.fate != Fate::Kept);
        let noted = unprotected.map_or(Ok(()), |claim| claim.protect(&self.place));
        noted.map(|()| self.fate = Fate::Kept).map_err(|cause| unwritable(self.place.name(), cause))
    }

    /// Removes the file, protected or not.
    pub fn discard(mut self) {
        self.fate = Fate::Removed;
    }

    /// Gives the file its name, and says which that is.
    pub fn finish(self) -> Result<Place> {
        let naming = self.naming;
        self.finish_as(naming)
    }

    pub fn finish_as(mut self, naming: Naming) -> Result<Place> {
        // Otherwise a power cut could cost both the long work and the file that it replaces.
        let is_at_risk = self.claim.is_some() && matches!(naming, Naming::Replace | Naming::Successor);
        let synced = if is_at_risk && self.place.real().exists() { self.sync() } else { Ok(()) };
        let rename = || self.place.receive(&self.scratch, naming).map_err(|cause| unwritable(self.place.name(), cause));
        match synced.and_then(|()| rename()) {
            Ok(place) => {
                self.fate = Fate::Settled;
                Ok(place)
            }
            Err(error) => Err(self.abandon(error)),
        }
    }

    /// Gives the file up because of `error`, which then says where a protected one is.
    pub fn abandon(mut self, error: Diagnostic) -> Diagnostic {
        if self.fate == Fate::Kept { error.hint(self.keep()) } else { error }
    }

    fn keep(&mut self) -> String {
        self.fate = Fate::Settled;
        match rescue(&self.scratch, &self.place) {
            Ok(kept) => format!("what was made is in {}", kept.name().display()),
            Err(_) if !self.scratch.exists() => format!("{} was moved or removed in mid-run", self.scratch.display()),
            Err(cause) => {
                self.claim.iter_mut().for_each(Claim::leave);
                format!("what was made is in {}, which cannot be renamed: {cause}", self.scratch.display())
            }
        }
    }

    pub(super) fn sync(&self) -> Result<()> {
        let file = File::options().write(true).open(&self.scratch);
        file.and_then(|file| file.sync_all()).map_err(|cause| unwritable(self.place.name(), cause))
    }
}

impl Drop for PendingFile {
    fn drop(&mut self) {
        match self.fate {
            Fate::Removed => drop(fs::remove_file(&self.scratch)),
            // A panic leaves nobody to tell, and its own message has gone to standard error.
            Fate::Kept if std::thread::panicking() => drop(writeln!(io::stderr(), "{}", self.keep())),
            Fate::Kept => drop(self.keep()),
            Fate::Settled => {}
        }
    }
}
