//! An output of any format, from its first frame to its name.

use std::num::NonZero;
use std::sync::Arc;
use std::{iter, thread};

use fragloom_base::output::{Naming, Place, unwritable};
use fragloom_base::{Diagnostic, Result};

use super::{Destination, Finisher, OutputFormat, Pattern};
use crate::encode::{Feed, Packer, VideoFile, y4m_on_standard_output};
use crate::picture::save_picture;
use crate::{Accompaniment, Credit, Picture, PictureOptions, Rate};

/// The most pictures of a sequence that are encoded at a time.
const MAX_THREADS: usize = 8;

/// Is given the number and the contents of each picture of a sequence, once that has its name.
pub type OnSaved = Arc<dyn Fn(u64, &[u8]) + Send + Sync>;

/// Takes frames, and encodes them on other threads while the next are drawn.
pub struct Writer {
    place: Place,
    target: Target,
    picture_options: PictureOptions,
    /// What each picture is given.
    pub credit: Arc<Credit>,
    /// Whether a video or a stream drops a frame when it is behind, rather than wait. The frame before stands in.
    pub may_drop: bool,
    pub on_saved: Option<OnSaved>,
    /// How the output differs from what was asked for.
    pub warnings: Vec<Diagnostic>,
}

enum Target {
    /// It is encoded when the writer is finished.
    Picture(Option<Picture>),
    Sequence(Pattern, Finisher<Result<()>>),
    Video(Box<VideoFile>),
    Stream(Feed),
}

impl Writer {
    /// `place` is that of the destination's name. A video fails now if it could not take a name there by `naming`.
    pub fn create(to: &Destination, place: Place, naming: Naming, size: [u32; 2], rate: Option<Rate>) -> Result<Self> {
        let (options, mut warnings) = (&to.options, Vec::new());
        let rate = || rate.ok_or_else(|| unwritable(&to.name, "no video has this frame rate"));
        let target = match &to.format {
            OutputFormat::Picture(_) => Target::Picture(None),
            OutputFormat::Sequence(pattern, _) => Target::Sequence(pattern.clone(), Finisher::default()),
            &OutputFormat::Video(container) => Target::Video(
                VideoFile::create(&place, naming, container, size, rate()?, options, &mut warnings)?.into(),
            ),
            OutputFormat::Raw if options.is_y4m => {
                Target::Stream(y4m_on_standard_output(size, rate()?, options, &mut warnings)?)
            }
            OutputFormat::Raw => {
                Target::Stream(Feed::standard_output(Packer::raw(options.deep, size), Default::default())?)
            }
            OutputFormat::Sound => return Err(unwritable(&to.name, "a sound holds no frames")),
        };
        let picture_options = PictureOptions { alpha: options.alpha, quality: options.quality };
        Ok(Self { place, target, picture_options, credit: Arc::default(), may_drop: false, on_saved: None, warnings })
    }

    /// Adds frame `number`. A video or a stream starts at the first number that it is given, and fills any gap with
    /// the frame before. An error may be that of an earlier frame.
    pub fn write(&mut self, number: u64, picture: Picture) -> Result<()> {
        match &mut self.target {
            Target::Picture(held) => *held = Some(picture),
            Target::Sequence(pattern, saving) => {
                let threads = thread::available_parallelism().map_or(1, NonZero::get).min(MAX_THREADS);
                let earlier = wait_for_all_but(threads - 1, saving);
                let (path, options, on_saved) = (pattern.path(number), self.picture_options, self.on_saved.clone());
                let credit = Arc::clone(&self.credit);
                saving.start(path.clone(), move || {
                    let (_, contents) = save_picture(Place::of(&path)?, Naming::Replace, &picture, &options, &credit)?;
                    on_saved.inspect(|on_saved| on_saved(number, &contents));
                    Ok(())
                });
                earlier?;
            }
            Target::Video(video) => video.write(number, picture, self.may_drop)?,
            Target::Stream(feed) => feed.write(number, picture, self.may_drop)?,
        }
        Ok(())
    }

    /// Waits for the frames so far, and gives the name that the output took. With no frames there is no file.
    ///
    /// If the `outcome` of the drawing is an error, a picture or a video replaces nothing, and the error is returned.
    /// It then says where a video's frames were kept.
    pub fn finish(self, outcome: Result<()>, naming: Naming, with: &Accompaniment) -> Result<Option<Place>> {
        let Self { place, target, picture_options, credit, .. } = self;
        match target {
            Target::Picture(held) => {
                let save =
                    |picture| save_picture(place, naming, &picture, &picture_options, &credit).map(|(place, _)| place);
                outcome.and_then(|()| held.map(save).transpose())
            }
            Target::Sequence(_, mut saving) => outcome.and(wait_for_all_but(0, &mut saving)).map(|()| Some(place)),
            Target::Video(video) => {
                let (file, closed) = video.close(place, with);
                match outcome.and(closed) {
                    Ok(()) => file.map(|file| file.finish_as(naming)).transpose(),
                    Err(error) => Err(file.into_iter().fold(error, |error, file| file.abandon(error))),
                }
            }
            Target::Stream(mut feed) => outcome.and(feed.end()).map(|()| Some(place)),
        }
    }
}

fn wait_for_all_but(count: usize, saving: &mut Finisher<Result<()>>) -> Result<()> {
    iter::from_fn(|| saving.take_oldest(count)).collect()
}
