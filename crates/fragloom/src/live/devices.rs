//! The camera and the microphone that a user has bound.

use std::cell::RefCell;
use std::rc::Rc;

use fragloom_base::Diagnostic;
use fragloom_media::live::{Camera, Microphone};
use fragloom_nodes::Feeds;

pub struct Devices {
    camera: Option<Camera>,
    microphone: Option<Rc<RefCell<Microphone>>>,
}

impl Devices {
    pub fn open(camera: Option<&str>, microphone: Option<&str>) -> Self {
        Self {
            camera: camera.map(Camera::open),
            microphone: microphone.map(|name| Rc::new(Microphone::open(name).into())),
        }
    }

    /// Whether there is a camera, and a microphone.
    pub fn bound(&self) -> [bool; 2] {
        [self.camera.is_some(), self.microphone.is_some()]
    }

    /// Gives the microphone's next so many samples.
    pub fn sound(&self) -> Option<Box<dyn FnMut(usize) -> Vec<f32>>> {
        let microphone = self.microphone.clone()?;
        Some(Box::new(move |count| microphone.borrow_mut().next_samples(count)))
    }

    /// Hands on what is new. A device that fails leaves its last picture, and is told of once.
    pub fn feed(&mut self, feeds: &mut Feeds) -> Vec<Diagnostic> {
        let seen = self.camera.as_ref().map(|camera| camera.take_picture().map(|picture| feeds.see(picture)));
        let heard = self
            .microphone
            .as_ref()
            .map(|it| it.borrow_mut().listen().map(|(both, reading)| feeds.hear(both, reading)));
        [seen, heard].into_iter().flatten().filter_map(Result::err).collect()
    }
}
