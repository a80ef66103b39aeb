//! What a camera and a microphone have delivered. Only the program that runs a scene can bind them, never the scene.

use std::rc::Rc;

use fragloom_base::{Diagnostic, Result};
use fragloom_graph::Image;
use fragloom_media::{Analyser, Picture, Pixels, Reading};

use super::{SOUND, SPECTRUM, from_picture};

#[derive(Default)]
pub struct Feeds {
    pub(crate) camera: Option<Image>,
    pub(crate) microphone: Option<Image>,
    pub(crate) reading: Reading,
}

impl Feeds {
    /// The names that stand for them in place of a file's.
    pub const CAMERA: &str = "camera";
    pub const MICROPHONE: &str = "microphone";

    /// Devices that are bound, and have delivered nothing yet: a black picture, and silence.
    pub fn bound([camera, microphone]: [bool; 2]) -> Self {
        let mut feeds = Self::default();
        if camera {
            feeds.see(Some(Picture { width: 16, height: 9, pixels: Pixels::U8([0, 0, 0, u8::MAX].repeat(16 * 9)) }));
        }
        if microphone {
            let silence = |_, samples: &mut [f32]| samples.fill(0.0);
            feeds.hear([Analyser::default().texture(0, silence), Analyser::spectrum(0, silence)], Reading::default());
        }
        feeds
    }

    pub fn see(&mut self, picture: Option<Picture>) {
        let image = picture.map(|picture| from_picture(Rc::new(picture), [false; 2]).varying_if(true));
        self.camera = image.or(self.camera.take());
    }

    /// Takes an [`Analyser::texture`] and an [`Analyser::spectrum`].
    pub fn hear(&mut self, [texture, spectrum]: [Vec<u8>; 2], reading: Reading) {
        self.reading = reading;
        let spectrum = Image::bytes("spectrum", SPECTRUM, spectrum).varying_if(true);
        let data = Image::bytes(Self::MICROPHONE, SOUND, texture).opaque_if(true).varying_if(true);
        self.microphone = Some(data.clone().with_encoded(data).with_spectrum(spectrum));
    }

    /// `None` if the name is a file's.
    pub(crate) fn named(&self, name: &str) -> Option<Result<Image>> {
        let feed = match name {
            Self::CAMERA => &self.camera,
            Self::MICROPHONE => &self.microphone,
            _ => return None,
        };
        let unbound = || {
            Diagnostic::error(format!("the {name} is not bound"))
                .hint(format!("it can be used only in a live run, with `--{name}`; a file of that name is `./{name}`"))
        };
        Some(feed.clone().ok_or_else(unbound))
    }
}
