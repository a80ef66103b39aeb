use super::*;
use crate::{Document, Engine, Pace, Session};

/// A run at 60 frames a second, on a clock of the test's own.
struct Run {
    session: Session,
    conductor: Conductor,
    start: Instant,
    frames: u32,
}

impl Run {
    fn new() -> Self {
        let document = Document::from_nodes(Vec::new(), &Default::default());
        let clock = document.clock(None);
        let session = Session::new(Engine::without_device(), document, clock, Pace::Live);
        Self { session, conductor: Conductor::default(), start: Instant::now(), frames: 0 }
    }

    fn at(&self, seconds: f64) -> Instant {
        self.start + Duration::from_secs_f64(seconds)
    }

    /// The time and the beat of each frame up to then. The beat must never jump or go back.
    fn play_to(&mut self, seconds: f64) -> Vec<(f64, f64)> {
        let mut frames = Vec::new();
        while f64::from(self.frames) / 60.0 <= seconds {
            assert!(
                self.session.advance(self.at(f64::from(self.frames) / 60.0 + f64::from(self.frames.min(1)) * 1e-4))
            );
            let moment = self.session.transport.moment();
            let pace = moment.beat_delta / (moment.tempo / 3600.0);
            assert!(self.frames == 0 || (0.49..1.51).contains(&pace), "{pace} at {}", moment.time);
            frames.push((moment.time, moment.beat));
            self.frames += 1;
        }
        frames
    }

    fn hear(&mut self, message: Message, seconds: f64) {
        let at = self.at(seconds);
        self.conductor.hear(&mut self.session.transport, &"deck".into(), message, at);
    }

    /// Plays a clock that starts at 1.3 s, and gives each frame's time and its distance from the bar, in milliseconds.
    fn follow(&mut self, tempo_at: impl Fn(f64) -> f64, jitter: f64, seconds: f64) -> Vec<(f64, f64)> {
        let (mut random, mut errors, mut time, mut came) = (fastrand::Rng::with_seed(21), Vec::new(), 1.3, 0.0_f64);
        self.play_to(time);
        self.hear(Message::Start, time);
        for tick in 0.. {
            let stall = if jitter > 0.0 && random.u32(..1000) == 0 { 0.05 } else { 0.0 };
            came = came.max(time + jitter * (2.0 * random.f64() - 1.0) + stall);
            let beat_length = 60.0 / tempo_at(time);
            errors.extend(self.play_to(came).into_iter().map(|(now, beat)| {
                let ahead = beat - f64::from(tick) / 24.0 - (now - time) / beat_length;
                (now, 1000.0 * beat_length * (ahead - 4.0 * (ahead / 4.0).round()).abs())
            }));
            self.hear(Message::Clock, came);
            time += beat_length / 24.0;
            if time > seconds {
                break;
            }
        }
        errors
    }
}

fn worst(errors: &[(f64, f64)], from: f64) -> f64 {
    errors.iter().filter(|(time, _)| *time > from).map(|(_, error)| *error).fold(0.0, f64::max)
}

#[test]
fn ten_minutes_of_a_clock_that_jitters_stalls_and_wanders_stay_within_five_milliseconds() {
    let errors = Run::new().follow(|time| 127.3 + 0.05 * (time / 20.0).sin(), 0.005, 600.0);
    assert!(worst(&errors, 5.0) < 5.0, "{}", worst(&errors, 5.0));
}

#[test]
fn a_clock_is_followed_through_a_jump_and_a_ramp() {
    let errors = Run::new().follow(|time| if time < 10.0 { 100.0 } else { 140.0 }, 0.002, 20.0);
    assert!(worst(&errors, 12.0) < 5.0, "{}", worst(&errors, 12.0));
    let errors = Run::new().follow(|time| 120.0 + 0.5 * time, 0.001, 30.0);
    assert!(worst(&errors, 5.0) < 5.0, "{}", worst(&errors, 5.0));
}

#[test]
fn the_tempo_holds_when_a_clock_goes() {
    let mut run = Run::new();
    run.follow(|_| 90.0, 0.0, 8.0);
    let frames = run.play_to(20.0);
    assert!((frames[frames.len() - 1].1 - frames[frames.len() - 61].1 - 1.5).abs() < 1e-4);
}

#[test]
fn taps_give_the_tempo_and_the_beat_and_a_nudge_moves_it() {
    let mut run = Run::new();
    for tap in [0.2, 5.1, 5.5, 5.9, 6.3] {
        run.play_to(tap);
        let at = run.at(tap);
        run.conductor.tap(&mut run.session.transport, at);
    }
    let (_, beat) = run.play_to(8.301).pop().unwrap();
    assert!((beat - beat.round()).abs() < 1e-3 && (run.session.moment().tempo - 150.0).abs() < 1e-3, "{beat}");
    let at = run.at(8.3);
    run.conductor.nudge(&mut run.session.transport, -0.25, at);
    run.conductor.set_tempo(&mut run.session.transport, 60.0, at);
    assert!((run.play_to(10.301).pop().unwrap().1 - (beat + 1.75)).abs() < 1e-3);
}
