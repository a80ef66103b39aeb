//! Long loops on llvmpipe, which before Mesa 26 stops a shader's loops after 65,535 turns in all.

use crate::support::Folder;

/// Each makes a little over `100 * N` turns in the loop on line 4, and leaves `100 * N` in `sum`.
const LONG_LOOPS: [&str; 5] = [
    "for (int s = 0; s < N; s++) for (int i = 0; i < 100 + int(p.x * 1e-9); i++) sum++;",
    "for (int s = 0; s < N; s++) sum += count(100., p);",
    "if (p.x > 0.) { while (sum < 100. * float(N)) sum++; }",
    "do sum++; while (sum < 100. * float(N)); if (sum < 100. * float(N)) discard;",
    "for (int s = 0; s < 2; s++) { sum++; if (sum < 100. * float(N)) s--; else break; }",
];

fn shader(long_loop: &str) -> Folder {
    let text = format!(
        "uniform int N; float count(float to, vec2 p) {{ float n = 0.; while (n < to + floor(p.y * 1e-9)) n++; return n; }}
        void mainImage(out vec4 o, vec2 p) {{ float sum = 0., before = count(9., p), after = 0.;
            while (before < 20. + iTime) before++;
            {long_loop}
            while (after < 20. + iTime) after++;
            o = vec4(sum / float(100 * N), before / 20., after / 20., 1);
        }}"
    );
    Folder::with(&[("a.glsl", &text)])
}

fn has_cap() -> bool {
    let devices = Folder::with(&[]).run("devices");
    let version = devices.lines().find(|line| line.contains("llvmpipe")).unwrap().split_once("Mesa ").unwrap().1;
    version[..2].parse::<u32>().unwrap() < 26
}

#[test]
fn loops_that_stay_just_under_the_cap_keep_their_picture() {
    for long_loop in LONG_LOOPS {
        let picture = shader(long_loop).render("a.glsl --device llvmpipe --size 4x4 -D N=630");
        assert_eq!(picture[(1, 1)].0, [255; 4], "{long_loop}");
    }
}

#[test]
fn a_loop_that_is_cut_short_is_an_error_at_its_line() {
    let has_cap = has_cap();
    for long_loop in LONG_LOOPS {
        let (folder, given) = (shader(long_loop), "a.glsl --device llvmpipe --size 4x4 -D N=660");
        if !has_cap {
            assert_eq!(folder.render(given)[(1, 1)].0, [255; 4], "{long_loop}");
            continue;
        }
        for options in ["-o a.png", "-o a.png --plain", "--frames 0..3 -o %d.png"] {
            let said = folder.error(&format!("render {given} {options}"));
            for part in ["the driver cut this loop short", "a.glsl:4:", "65,535 turns", "`--device native`"] {
                assert!(said.contains(part), "{long_loop} {options}\n{said}");
            }
        }
        assert!(!folder.path("a.png").exists() && !folder.path("0.png").exists());
        assert!(folder.error(&format!("{given} --offscreen --lockstep --runtime 0.01")).contains("a.glsl:4:"));
    }
}
