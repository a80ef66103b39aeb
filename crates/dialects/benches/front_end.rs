//! Times shaders of 1,000 to 100,000 lines from their text to the GLSL that the driver gets, detection included.

use std::hint::black_box;
use std::time::{Duration, Instant};

use fragloom_base::{Files, Source};
use fragloom_dialects::{Effect, Request};

/// As in the command.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const TARGET: Duration = Duration::from_millis(5);

/// Ten lines.
fn function(number: usize) -> String {
    format!(
        "// Distance to shape {number}, which turns with time.
        float shape{number}(vec3 p, out vec3 tint) {{
            float nearest, radius = .25 + .1 * sin(iTime * {number}.);
            for (int i = 0; i < 4; i++) {{
                p.xy = abs(p.xy * TURN(float(i) * .3)) - vec2(.5, .25);
                nearest = max(nearest, length(p) - radius);
            }}
            tint = mix(vec3(.9, .4, .1), tint, smoothstep(radius, 0., pow(nearest, 2.)));
            return nearest + shape{}(p.yzx, tint);
        }}\n",
        number - 1
    )
}

/// A shader of ten lines for each function.
fn shader(functions: usize) -> String {
    // Only the first hundred are called, or the driver would have to copy more than the limit allows.
    format!(
        "#define TURN(a) mat2(cos(a), sin(a), -sin(a), cos(a))
        float shape0(vec3 p, out vec3 tint) {{ return p.z; }}
        {}void mainImage(out vec4 o, vec2 p) {{ o.a = shape100(p.xyy, o.rgb); }}",
        (1..=functions).map(function).collect::<String>()
    )
}

/// The median time for each thousand lines. With `prints`, it goes on to the printed text.
fn median(thousands: u32, prints: bool) -> Duration {
    let (source, files) = (Source::new("bench.glsl", shader(100 * thousands as usize)), Files::default());
    let once = |_| {
        let start = Instant::now();
        let effect = Effect::compile(&Request::new(source.whole(), &files)).expect("the shader is sound");
        black_box(prints.then(|| effect.picture().program.linked.embed("s0_")));
        drop(effect);
        start.elapsed() / thousands
    };
    let mut times: Vec<Duration> = (0..3.max(201 / thousands)).map(once).collect();
    times.sort();
    times[times.len() / 2]
}

fn main() {
    println!("for each 1,000 lines");
    let [[_, small], [middle, _], [large, _]] = [1, 10, 100].map(|thousands| {
        let [checked, printed] = [false, true].map(|prints| median(thousands, prints));
        println!("{thousands:>3},000 lines: {checked:.2?} checked; {printed:.2?} printed");
        [checked, printed]
    });
    assert!(small < TARGET, "1,000 lines take more than {TARGET:?} to be printed");
    // The smallest fits the processor's cache, so growth is judged between the other two.
    assert!(large < middle.mul_f64(1.5), "the time to check grows faster than the text");
}
