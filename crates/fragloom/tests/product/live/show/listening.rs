//! `!listen`, on made-up music with known beats.

use super::*;

/// A kick on each beat, a quiet hat between them, and a chord throughout.
fn music(folder: &Folder, tempo: f64, gain: f64) {
    let (beat, since) = (60.0 / tempo, |shift: f64| format!("mod(t+{shift}\\,{})", 60.0 / tempo));
    let (on, off) = (since(0.0), since(beat / 2.0));
    let kick = format!("0.6*sin(2*PI*(50*{on}+2*(1-exp(-40*{on}))))*exp(-18*{on})");
    let (hat, chord) = (format!("0.02*(2*random(0)-1)*exp(-60*{off})"), "0.05*(sin(2*PI*440*t)+sin(2*PI*554*t))");
    folder.ffmpeg(&format!("-f lavfi -i aevalsrc={gain}*({kick}+{hat}+{chord}):s=44100:d=20 a.wav"));
}

/// For each frame: its time, the bass, the onset and the tempo.
fn readings(folder: &Folder, options: &str) -> Vec<Vec<f64>> {
    let values = "time;$(:song;:bass);$(:song;:onset);($(:song;:tempo) or 0)";
    folder.write("a.fl", format!("!listen state=:song filename='a.wav'\n{}", printing(values)));
    let said = folder.exits(0, &format!("render a.fl -q --no-sound {options} -o out/%d.png")).1;
    said.lines().map(|line| line.split(';').skip(1).map(|number| number.parse().unwrap()).collect()).collect()
}

#[test]
fn a_kick_spans_the_bass_on_its_own_frame_and_gives_onsets_and_the_tempo() {
    for (tempo, gain) in [(92.0, 1.0), (128.0, 0.05), (150.0, 0.5)] {
        let folder = Folder::with(&[]);
        music(&folder, tempo, gain);
        let (frames, beat) = (readings(&folder, "--fps 50 --frames 500..600"), 60.0 / tempo);
        assert_eq!(frames.len(), 100);
        for pair in frames.windows(2) {
            let [time, bass, onset, estimate] = pair[1][..] else { panic!() };
            let (since, has_risen) = ((time + 0.005) % beat - 0.005, onset > pair[0][2]);
            assert!((estimate - tempo).abs() < 1.0, "{estimate} for {tempo}");
            assert!(!(0.005..0.025).contains(&since) || bass > 0.8 && onset > 0.7, "{:?} at {tempo}", pair[1]);
            assert!(!(0.3..beat - 0.02).contains(&since) || bass < 0.1, "{:?} at {tempo}", pair[1]);
            assert!(!has_risen || !(0.03..beat - 0.02).contains(&since), "{:?} at {tempo}", pair[1]);
        }
    }
}

#[test]
fn a_reading_depends_on_the_time_alone() {
    let folder = Folder::with(&[]);
    music(&folder, 120.0, 1.0);
    let played = readings(&folder, "--fps 10 --frames 0..102");
    assert_eq!(readings(&folder, "--fps 30 --frames 303..304")[..], played[101..]);
}

#[test]
fn silence_and_a_steady_tone_have_no_beat() {
    for source in ["anullsrc=d=12", "sine=100:d=12", "anoisesrc=d=12:seed=1"] {
        let folder = Folder::with(&[]);
        folder.ffmpeg(&format!("-f lavfi -i {source} a.wav"));
        let [_, bass, onset, tempo] = readings(&folder, "--fps 1 --frames 11..12")[0][..] else { panic!() };
        assert!(
            tempo == 0.0 && onset < 0.01 && (bass == 0.0) == source.starts_with("anull"),
            "{source}: {bass} {onset} {tempo}"
        );
    }
}

#[test]
fn a_microphone_is_heard_only_if_it_is_bound() {
    let scene = format!("!listen state=:room filename='microphone'\n{}", printing("round($(:room;:bands))"));
    let folder = Folder::with(&[("a.fl", &scene)]);
    assert!(folder.error("render a.fl -o a.png").contains("the microphone is not bound"));
    prints(&start(&folder, "a.fl --microphone=lavfi:sine=1000"), "0;0;0;0;1;0;0;0");
}
