//! Live output. Nothing that a receiver does can make the caller wait.

mod address;
mod matroska;
mod stream;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use fragloom_base::Diagnostic;

use crate::encode::Packer;
use crate::ffmpeg::Process;
use crate::{Passage, Picture, Rate};
pub use address::Address;
use stream::{Held, Stream};

/// Past these, pictures are dropped, and then sound.
const WAITING_PICTURES: usize = 3;
const WAITING_PASSAGES: usize = 120;
/// A connection that takes nothing for this long is made again.
const STALL: Duration = Duration::from_secs(5);
/// The time that a stream has to end in good order.
const FAREWELL: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(10);

pub enum News {
    Problem(Diagnostic),
    /// The receiver is there again.
    Restored,
}

struct Delivery {
    /// With none, the last one stays.
    picture: Option<Picture>,
    passage: Passage,
}

/// What an outlet and its thread share.
#[derive(Default)]
struct Link {
    pictures_waiting: AtomicUsize,
    sender: Mutex<Option<Process>>,
    /// When the write that is under way began.
    waiting_since: Mutex<Option<Instant>>,
    news: Mutex<Vec<News>>,
}

pub struct Outlet {
    pub address: Address,
    link: Arc<Link>,
    thread: Option<(SyncSender<Delivery>, JoinHandle<()>)>,
}

impl Outlet {
    /// Returns at once. Pictures of another `size` are fitted into it. `kilobits` is the most for a second of video.
    pub fn open(address: Address, size: [u32; 2], rate: Rate, kilobits: Option<u32>) -> Self {
        let (link, (queue, deliveries)) = (Arc::<Link>::default(), mpsc::sync_channel(WAITING_PASSAGES));
        let (own, shared, packer) = (address.clone(), Arc::clone(&link), Packer::yuv420(size));
        let stream = Stream { address: own, rate, kilobits, packer, link: shared, deliveries, held: Held::default() };
        Self { address, link, thread: Some((queue, thread::spawn(|| stream.run()))) }
    }

    /// Whether a picture would be taken now, and so is worth reading from the device.
    pub fn has_room(&self) -> bool {
        self.link.pictures_waiting.load(Ordering::Relaxed) < WAITING_PICTURES
    }

    /// Adds the sound since the last frame, and this frame's picture if it is new. Says whether they were taken.
    pub fn send(&self, picture: Option<Picture>, passage: Passage) -> bool {
        let Some((queue, _)) = &self.thread else { return false };
        let (pictures, waiting) = (usize::from(picture.is_some()), &self.link.pictures_waiting);
        waiting.fetch_add(pictures, Ordering::Relaxed);
        let sent = queue.try_send(Delivery { picture, passage });
        // An outlet that has ended fills up, so that no more pictures are read for it.
        if let Err(TrySendError::Full(_)) = sent {
            waiting.fetch_sub(pictures, Ordering::Relaxed);
        }
        sent.is_ok()
    }

    /// Call it often, as it also ends a connection that has stalled.
    pub fn take_news(&self) -> Vec<News> {
        if lock(&self.link.waiting_since).take_if(|since| since.elapsed() > STALL).is_some() {
            let stalled = self.link.sender().take();
            drop(stalled);
        }
        std::mem::take(&mut lock(&self.link.news))
    }
}

impl Drop for Outlet {
    fn drop(&mut self) {
        let Some((_, thread)) = self.thread.take().map(|(queue, thread)| (drop(queue), thread)) else { return };
        let began = Instant::now();
        while !thread.is_finished() && began.elapsed() < FAREWELL {
            thread::sleep(POLL);
        }
        self.link.sender().take();
    }
}

impl Link {
    fn sender(&self) -> MutexGuard<'_, Option<Process>> {
        lock(&self.sender)
    }

    /// The sender, once it has ended by itself. One that takes too long is killed, and then there is none.
    fn let_sender_end(&self) -> Option<Process> {
        let began = Instant::now();
        while began.elapsed() < FAREWELL && !self.sender().as_mut()?.has_ended() {
            thread::sleep(POLL);
        }
        self.sender().take().and_then(|mut process| process.has_ended().then_some(process))
    }

    fn note_waiting(&self, is_waiting: bool) {
        *lock(&self.waiting_since) = is_waiting.then(Instant::now);
    }

    fn tell(&self, news: News) {
        lock(&self.news).push(news);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
