//! Many saves, a third of them broken, with resizes in between.

use std::fs;

use super::stage::Stage;

/// More good saves than there are old versions kept, and enough resizes for the allocator to have seen large ones.
pub const WARM_UP: u32 = 60;

/// What a run holds.
#[derive(Debug)]
pub struct Holdings {
    kibibytes: u64,
    textures: u64,
    programs: u64,
}

impl Holdings {
    /// A frame may be in flight, and the allocator keeps a little in hand.
    pub fn is_no_more_than(&self, before: &Self) -> bool {
        self.textures <= before.textures + 1
            && self.programs <= before.programs
            && self.kibibytes <= before.kibibytes + before.kibibytes / 10
    }
}

pub struct Soak {
    stage: Stage,
    window: String,
    saves: u32,
}

/// Always red, with the number of the save in green and blue.
fn shader(save: u32) -> String {
    let colour = format!("vec3(255, {}, {}) / 255.", save / 256, save % 256);
    let ending = ["", "", "mistake;", "", "", "}"][save as usize % 6];
    format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4({colour}, iTime); {ending} }}")
}

impl Soak {
    pub fn start() -> Self {
        let stage = Stage::new(&[("a.glsl", shader(0))], "a.glsl --size 200x200 --scale 1 --verbose");
        stage.shows_at([2, 2], [255, 0, 0]);
        Self { window: stage.focus(), stage, saves: 0 }
    }

    /// Saves up to this number, checks that no frame was blank, and gives what is held at the first size.
    pub fn run_to(&mut self, last: u32) -> Holdings {
        let Self { stage, window, saves } = self;
        let colours = stage.colours_during([2, 2], || {
            for save in std::mem::replace(saves, last) + 1..=last {
                stage.save("a.glsl", shader(save));
                match save % 3 {
                    2 => stage.wait_for_log("--> a.glsl", save as usize / 3 + 1),
                    _ => stage.shows_at([2, 2], [255, (save / 256) as u8, save as u8]),
                }
                if save % 5 == 0 {
                    stage.xdotool(&format!("windowsize {window} {} {}", 100 + save * 7 % 300, 100 + save * 13 % 200));
                }
            }
            stage.xdotool(&format!("windowsize {window} 200 200"));
        });
        assert!(colours.iter().all(|[red, ..]| *red == 255), "a frame was blank: {:?}", colours.first());

        stage.wait_for_log("programs:", stage.log().matches("programs:").count() + 2);
        let status = fs::read_to_string(format!("/proc/{}/status", stage.child.id())).unwrap();
        let facts = status + stage.log().rsplit_once('\n').unwrap().0;
        let last = |name| facts.rsplit_once(name).unwrap().1.trim_start().split([' ', ',', '\n']).next().unwrap();
        let [kibibytes, textures, programs] =
            ["RssAnon:", "textures:", "programs:"].map(|name| last(name).parse().unwrap());
        Holdings { kibibytes, textures, programs }
    }
}

#[test]
fn a_short_soak_has_no_blank_frame_and_no_growth() {
    let mut soak = Soak::start();
    let (before, after) = (soak.run_to(WARM_UP), soak.run_to(WARM_UP + 60));
    assert!(after.is_no_more_than(&before), "{before:?} {after:?}");
}
