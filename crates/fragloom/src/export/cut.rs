//! Where an export starts and ends.

use std::ops::Range;

use fragloom_base::output::unwritable;
use fragloom_base::{Diagnostic, Result};
use fragloom_media::{Destination, OutputFormat, Rate};

use super::{Export, Span};
use crate::Clock;

const DEFAULT_SECONDS: f64 = 10.0;
/// `iFrame` is an `int`.
const MAX_FRAMES: u64 = i32::MAX as u64;

/// These are as in a [`super::Schedule`].
pub(super) struct Cut {
    pub frames: Range<u64>,
    pub overlap: u64,
    pub seconds: Option<f64>,
    /// Whether it runs until a pipe ends.
    pub is_open: bool,
}

impl Cut {
    /// `own_length` is the seconds of what it plays, which tell nothing if that `is_pipe`.
    pub fn of(
        export: &Export,
        to: &Destination,
        (rate, clock): (Rate, &Clock),
        own_length: Option<f64>,
        is_pipe: bool,
    ) -> Result<Self> {
        let Export { take, output, loop_fade, .. } = export;
        let first = match take.start {
            Some(Span::Seconds(time)) => clock.frames_in(time),
            Some(Span::Frames(frame)) => frame,
            None => 0,
        };
        let overlap = loop_fade.map_or(0, |seconds| clock.frames_in(seconds).max(1));
        let (is_still, is_sound) =
            (matches!(to.format, OutputFormat::Picture(_)), matches!(to.format, OutputFormat::Sound));
        let goes_on = take.start.is_none() || to.container().is_some() && own_length.is_some();
        let is_open = is_pipe && take.length.is_none() && goes_on && !is_still && !is_sound;
        let (count, seconds) = match (take.length, own_length) {
            (Some(Span::Frames(count)), _) => (count, None),
            (Some(Span::Seconds(seconds)), _) => (rate.frames_in(seconds), Some(seconds)),
            _ if is_open && overlap > 0 => {
                return Err(unwritable(output, "a loop needs a length, and a pipe has none").hint("add `--duration`"));
            }
            _ if is_open => (MAX_FRAMES.saturating_sub(first), None),
            (_, Some(seconds)) if is_sound => (rate.frames_in(seconds), Some(seconds)),
            _ if is_still || !goes_on && !is_sound => (1, None),
            (_, None) => (rate.frames_in(DEFAULT_SECONDS), Some(DEFAULT_SECONDS)),
            (_, Some(seconds)) => match rate.frames_in(seconds).checked_sub(first) {
                Some(left @ 1..) => (left.saturating_sub(overlap), None),
                _ => {
                    let error = unwritable(output, format!("its input ends at {seconds:.3} s, before the first frame"));
                    return Err(error.hint("with `--duration`, the input loops"));
                }
            },
        };
        if overlap > count {
            let most = if seconds.is_some() || take.length.is_some() { "the whole loop" } else { "half of the input" };
            return Err(unwritable(output, format!("the fade of a loop can last {most} at most")));
        }
        if count == 0 || first.saturating_add(count).saturating_add(overlap) > MAX_FRAMES {
            return Err(Diagnostic::error(format!("an export needs a frame, and the limit is frame {MAX_FRAMES}")));
        }
        if is_still && count > 1 {
            let error = unwritable(output, "a picture holds one frame");
            return Err(error.hint("for a sequence, put a number in its name, as in frame%04d.png"));
        }
        Ok(Self { frames: first..first + count, overlap, seconds, is_open })
    }
}
