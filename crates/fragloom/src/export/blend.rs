//! Frames that hold more than one moment: motion blur, and the fade that closes a loop.

use std::rc::Rc;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Image;
use fragloom_media::Picture;
use fragloom_nodes::Texels;
use jiff::SignedDuration;

use super::Exporter;
use crate::{Extent, Look, Moment, Output, Subject, Wanted};

/// A camera's. It opens at each frame's own time, so that a video input stays on one frame while it is open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shutter {
    /// In degrees, where 360 is the whole time from one frame to the next.
    pub angle: f64,
    /// How many moments are drawn while it is open.
    pub samples: u32,
}

impl Shutter {
    pub const USUAL_SAMPLES: u32 = 16;
    pub const MAX_SAMPLES: u32 = 1024;
    const INSTANT: Self = Self { angle: 0.0, samples: 1 };

    pub(super) fn check(self) -> Result<()> {
        let is_sound = (0.0..=360.0).contains(&self.angle) && (1..=Self::MAX_SAMPLES).contains(&self.samples);
        let limits = || format!("the limits of a shutter are 0 to 360 degrees, and 1 to {} samples", Self::MAX_SAMPLES);
        is_sound.then_some(()).ok_or_else(|| Diagnostic::error(limits()))
    }

    fn moment(self, opening: &Moment, sample: u32) -> Moment {
        let delay = self.angle / 360.0 * f64::from(sample) / f64::from(self.samples) / opening.fps;
        Moment {
            time: opening.time + delay,
            beat: opening.beat + delay * opening.tempo / 60.0,
            date: opening.date.saturating_add(SignedDuration::from_secs_f64(delay)),
            ..opening.clone()
        }
    }
}

/// A finished picture from the start of a loop, and its share of a frame at the end.
pub(super) type FadingIn = (Picture, f64);

impl Exporter<'_> {
    /// Draws the next frame as a mean in linear light. Feedback and state step once, at its first moment.
    pub(super) fn step_blended(&mut self, look: Look, fading_in: Option<FadingIn>) -> Result<Output> {
        let (session, shutter) = (&mut self.session, self.schedule.shutter.unwrap_or(Shutter::INSTANT));
        session.advance(session.transport.wait());
        let opening = session.moment();
        let mut frame = Rc::new(session.engine.build(session.document, &opening, Extent::Changes)?);
        session.draw(&frame, &Wanted::default())?;

        let share = (1.0 - fading_in.as_ref().map_or(0.0, |(_, share)| *share)) / f64::from(shutter.samples);
        let mut sum = fading_in.map(|(picture, share)| Texels::from(&picture).into_image().added_to(None, share));
        for sample in 1..shutter.samples {
            let (image, _) = session.engine.subject(&frame, &Subject::Picture)?;
            // Each is drawn as it is built, so that memory does not grow with their number.
            sum = session.engine.renderer.draw(&[added(&image, sum, share)?.into()])?.pop().map(|drawn| drawn.image);
            frame =
                Rc::new(session.engine.build(session.document, &shutter.moment(&opening, sample), Extent::Unseen)?);
        }
        let (image, _) = session.engine.subject(&frame, &Subject::Picture)?;
        session.engine.draw_blend(&added(&image, sum, share)?, look)
    }
}

fn added(image: &Image, sum: Option<Image>, share: f64) -> Result<Image> {
    match sum {
        Some(sum) if sum.size() != image.size() => Err(Diagnostic::error("moments of two sizes cannot be blended")),
        sum => Ok(image.added_to(sum.as_ref(), share)),
    }
}
