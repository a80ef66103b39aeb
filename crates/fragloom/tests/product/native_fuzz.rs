//! The native back end computes what llvmpipe computes. `FUZZ_SEEDS=FIRST..END` tries other random shaders.

#[path = "../../../native/tests/native/built_in_calls.rs"]
mod built_in_calls;
#[path = "../../../native/tests/native/random_glsl.rs"]
mod random_glsl;

use std::path::Path;

use fragloom::{Depth, Document, Encoding, Engine, EngineOptions, Files, Options};
use fragloom_glsl::builtins;
use fragloom_glsl::types::{Purity, Scalar, SymbolKind};

struct Both([Engine; 2]);

impl Both {
    fn new() -> Self {
        let on = |device: &str| EngineOptions { device: Some(device.to_owned()), ..EngineOptions::default() };
        Self(["native", "llvmpipe"].map(|device| Engine::new(&on(device)).unwrap()))
    }

    /// What each makes of a shader that sets `color`, top row first.
    fn pictures(&mut self, shader: &str, rows: usize) -> [Vec<[f32; 4]>; 2] {
        let scene = format!("!window size=16;{rows} colorbits=32\n    !shader fragment=read('test.frag')");
        let shader = format!("#version 450\nout vec4 color;\n{shader}");
        let files = Files::default().with_file("scene.fl", scene).with_file("test.frag", shader.as_str());
        let options = Options { files, ..Options::default() };
        self.0.each_mut().map(|engine| {
            let mut document = Document::open(Path::new("scene.fl"), &options).unwrap();
            let moment = document.clock(None).at(0);
            let picture = engine.picture(&mut document, &moment, Encoding { depth: Depth::F32, alpha: true });
            picture.unwrap_or_else(|error| panic!("{shader}\n{error}")).to_linear().as_chunks().0.to_vec()
        })
    }
}

#[test]
fn random_shaders_give_the_same_numbers() {
    let mut both = Both::new();
    let shaders = random_glsl::seeds(24).map(|seed| (seed, random_glsl::shader(seed, false)));
    // LLVM can take minutes over a longer one.
    for (seed, shader) in shaders.filter(|(_, shader)| shader.len() < 4000) {
        let shader = shader.replace("void main", "void run");
        let shader = format!("vec4 o;\n{shader}void main() {{ run(); color = vec4(o.xy, o.z + 2048. * o.w, 1); }}");
        let [native, llvmpipe] = both.pictures(&shader, 6);
        assert!(native == llvmpipe, "{shader}\nseed {seed}: {:?}", native.iter().zip(&llvmpipe).find(|(a, b)| a != b));
    }
}

#[test]
fn every_function_of_numbers_gives_nearly_the_same() {
    let forms = builtins::names().flat_map(built_in_calls::of).filter(|(form, _)| {
        let mut shapes = form.parameters().iter().map(|it| &it.ty).chain([&form.ty]).filter_map(|ty| ty.shape());
        matches!(form.kind, SymbolKind::BuiltInFunction { purity: Purity::Maths, .. })
            && shapes.all(|shape| shape.scalar != Scalar::Double)
    });
    let (forms, mut both, mut unlike) = (Vec::from_iter(forms), Both::new(), Vec::new());
    for forms in forms.chunks(40) {
        let rows = forms.iter().rev().enumerate().map(|(row, (_, call))| format!("if (row == {row}) {call}\n"));
        let start = "void main() { float t = floor(gl_FragCoord.x) / 16., sum = 0.; int row = int(gl_FragCoord.y);";
        let shader = format!("{start}\n{}color = vec4(sum, -sum, 0, 1); }}", String::from_iter(rows));
        let [native, llvmpipe] = both.pictures(&shader, forms.len());
        for ((form, _), (native, llvmpipe)) in forms.iter().zip(native.chunks(16).zip(llvmpipe.chunks(16))) {
            // Mesa's `asin` and `acos` are only within 4e-4.
            let slack = if ["asin", "acos"].contains(&&*form.name) { 5e-3 } else { 1e-4 };
            let is_near = |(a, b): &(&[f32; 4], &[f32; 4])| {
                (0..2).all(|at| (a[at] - b[at]).abs() <= slack * b[at].abs().max(1.0))
            };
            unlike.extend(
                native.iter().zip(llvmpipe).find(|pair| !is_near(pair)).map(|pair| format!("{form}: {pair:?}")),
            );
        }
    }
    assert!(forms.iter().any(|(form, _)| &*form.name == "inverse"));
    assert!(unlike.is_empty(), "{unlike:#?}");
}
