//! What a kernel may touch, and how it is stopped.

use std::time::Duration;

use fragloom_native::{Job, Kernel, Options, Stopper};
use fragloom_plan::Rect;
use glam::UVec2;

use crate::support::{draw, every_way, lower};

const UNTOUCHED: u32 = 0xdead_beef;

/// Runs on a target of 24 by 40 pixels, top row first, which lies between two guards of its own size.
fn run(code: &str, options: Options, region: Rect, stopper: &Stopper) -> Result<Vec<u32>, usize> {
    let (lowered, length) = (lower(code).unwrap(), 24 * 40 * 4 + Job::SPARE / 4);
    let (mut words, uniforms) = (vec![UNTOUCHED; 3 * length], lowered.uniforms.bytes(&[]));
    let target = bytemuck::cast_slice_mut(&mut words[length..2 * length]);
    let job = Job { buffers: &[&uniforms], target, bottom_row: 39 * 24 * 16, stride: -24 * 16, region };
    let outcome = Kernel::new(&lowered.program, options).unwrap().run(job, stopper);
    assert!(words[..length].iter().chain(&words[2 * length..]).all(|word| *word == UNTOUCHED));
    outcome.map_err(|origin| lowered.origins.location(origin).map_or(0, |place| place.line_and_column().0))?;
    Ok(words[length..][..24 * 40 * 4].to_vec())
}

fn region(origin: [u32; 2], size: [u32; 2]) -> Rect {
    Rect { origin: origin.into(), size: size.into() }
}

#[test]
fn only_the_rows_of_the_region_are_written() {
    for options in every_way() {
        let words = run("void main() { o = gl_FragCoord; }", options, region([9, 3], [6, 18]), &Stopper::default());
        for (index, pixel) in (0..).zip(words.unwrap().chunks(4)) {
            let (x, y) = (index % 24, 39 - index / 24);
            let centre = [x, y].map(|own| (own as f32 + 0.5).to_bits());
            let is_inside = (8..16).contains(&x) && (3..21).contains(&y);
            assert_eq!(pixel[..2], if is_inside { centre } else { [UNTOUCHED; 2] }, "{x},{y} with {options:?}");
        }
    }
}

#[test]
fn a_region_that_is_larger_than_the_target_writes_nothing_outside_it() {
    for options in every_way() {
        run("void main() { o = vec4(1); }", options, region([0, 0], [700, 300]), &Stopper::default()).unwrap();
    }
}

#[test]
fn the_loop_that_does_not_end_is_the_one_that_is_named() {
    let stopped_in = |outer: &str, inner: &str| {
        let code = format!(
            "void main() {{ o = gl_FragCoord;
                 for (int i = 0; {outer}; i++)
                     for (int j = 0; {inner}; j++) o.x = abs(sin(o.x + o.y)); }}"
        );
        let (stopper, whole) = (Stopper::default(), region([0, 0], [8, 2]));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while stopper.progress() == 0 {
                    std::thread::sleep(Duration::from_millis(1));
                }
                stopper.stop();
            });
            run(&code, Options::default(), whole, &stopper).unwrap_err()
        })
    };
    assert_eq!(stopped_in("o.x >= 0.", "j < int(o.y) + 50"), 2);
    assert_eq!(stopped_in("i < int(o.y) + 50", "o.x >= 0."), 3);
}

#[cfg(target_os = "linux")]
#[test]
fn no_page_is_writable_and_executable() {
    let _kernel = Kernel::new(&lower("void main() { o = vec4(1); }").unwrap().program, Options::default()).unwrap();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    assert_eq!(maps.lines().find(|line| line.contains(" rwx")), None);
}

/// The sum pins every bit, so that this fails on any processor that gives others. It changes when the maths does.
#[test]
fn every_processor_and_every_width_gives_the_same_bits() {
    let code = "void main() {
        vec3 ray = normalize(vec3(gl_FragCoord.xy - 20., 30)); float t = 0.; int i = 0;
        for (; i < 64; i++) { float d = length(mod(ray * t, 4.) - 2.) - .7; if (d < .01) break; t += d; }
        o = vec4(fract(sin(t * 91.7) * 43758.5), pow(t, .37) * exp(-t), atan(ray.x, ray.y), inversesqrt(t) / float(i));
    }";
    let lowered = lower(code).unwrap();
    for options in every_way() {
        let words = draw(&lowered.program, &[&lowered.uniforms.bytes(&[])], UVec2::new(45, 37), options);
        assert_eq!(
            words.into_iter().fold(0u32, |sum, word| sum.wrapping_mul(31).wrapping_add(word)),
            3_060_100_988,
            "{options:?}"
        );
    }
}
