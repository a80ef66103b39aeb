//! Plans whose passes are shared out between the sides in every way give what OpenGL alone gives.

use fragloom_plan::{
    Filter, Format, Geometry, Rect, Sampling, Stage, StageText, TextureBinding, TextureKind, TextureShape, Wrap,
};
use glam::UVec2;

use super::*;

const SIZE: UVec2 = UVec2::splat(4);
const FLAT: TextureShape = TextureShape::flat(SIZE, Format::Rgba32F);

/// `body` sets `pixel` from `p` and `picture`. A `double` sends a program to OpenGL.
fn draw(side: Side, target: u32, body: &str, input: Option<(u32, TextureKind)>) -> Draw {
    let vertex = "#version 400 core\nvoid main() {\n    \
                  gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);\n}\n";
    let sampler = input.map(|(_, kind)| format!("uniform {} picture;", kind.sampler_type())).unwrap_or_default();
    let place = if side == Side::OpenGl { "dvec2" } else { "vec2" };
    let fragment = format!(
        "#version 400 core\n{sampler}\nout vec4 pixel;\n\
         void main() {{ {place} at = {place}(gl_FragCoord.xy); vec2 p = vec2(at); {body} }}\n"
    );
    let stages = vec![StageText::new(Stage::Vertex, vertex.into()), StageText::new(Stage::Fragment, fragment)];
    let sampling = Sampling::new(Filter::Mipmap, Wrap::Clamp);
    let bind = |(id, _)| TextureBinding { name: "picture".into(), texture: TextureId(id), sampling };
    Draw {
        labels: vec!["test".into()],
        program: ProgramText::new(Geometry::Triangle, stages),
        target: TextureId(target),
        face: 0,
        region: Rect { origin: UVec2::ZERO, size: SIZE },
        clear: false,
        heavy: false,
        uniforms: Vec::new(),
        textures: input.into_iter().map(bind).collect(),
    }
}

fn run(backend: &mut dyn Backend, steps: &[Step]) {
    let plan = Plan { steps: steps.to_vec() };
    backend.activate().and_then(|()| backend.prepare(&plan)).and_then(|()| backend.execute(&plan)).unwrap();
}

/// After each plan, textures 1 and 2 must hold the same on both devices.
fn compare(shape: TextureShape, plans: &[Vec<Step>]) {
    let (mut mixed, mut opengl) = (Mixed::new().unwrap(), fragloom_gl::open(None).unwrap());
    let start = (0..).map(TextureId).zip([shape, FLAT, FLAT]).map(|(id, shape)| Step::Create(id, shape));
    let start: Vec<_> = start.chain([1, 2].map(|id| Step::Clear(TextureId(id)))).collect();
    for (index, steps) in [&start].into_iter().chain(plans).enumerate() {
        let [actual, expected] = [&mut mixed as &mut dyn Backend, &mut opengl].map(|backend| {
            run(backend, steps);
            let read = |id| bytemuck::pod_collect_to_vec::<_, f32>(backend.read(TextureId(id)).unwrap().bytes());
            [1, 2].map(read).concat()
        });
        let is_close = actual.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 0.01);
        assert!(is_close, "{shape:?}, plan {index}\n{actual:?}\n{expected:?}");
    }
    assert!(mixed.programs.values().any(|side| *side == Side::Native) && mixed.open_gpu().is_some());
}

/// Reads the middle of texels of the top level, and of the next.
fn read_both_levels(side: Side, target: u32, kind: TextureKind) -> Step {
    let at = match kind {
        TextureKind::Flat => "place",
        TextureKind::Volume => "vec3(place, place.x)",
        TextureKind::Cube => "p.y < 2. ? vec3(1, 2. * place - 1.) : vec3(2. * place - 1., -1)",
    };
    let body = format!(
        "vec2 place = p / 4.; pixel = textureLod(picture, {at}, 0.);
         place = (floor(p / 2.) + .5) / 2.; pixel += textureLod(picture, {at}, 1.);"
    );
    Step::Draw(draw(side, target, &body, Some((0, kind))))
}

#[test]
fn each_side_reads_the_latest_content_and_mipmaps_of_every_kind_of_texture() {
    for (kind, depth) in [(TextureKind::Flat, 1), (TextureKind::Cube, 6), (TextureKind::Volume, 4)] {
        let shape = TextureShape { kind, depth, ..FLAT };
        let upload = |seed: usize| {
            let values: Vec<_> =
                (0..shape.bytes() as usize / 4).map(|index| (index * seed % 17) as f32 / 16.0).collect();
            let bytes = Arc::new(bytemuck::pod_collect_to_vec(&values));
            vec![Step::Upload { label: "test".into(), texture: TextureId(0), bytes }]
        };
        let paint = |side, seed| {
            let body = |face| format!("pixel = vec4(p / 4., {face} / 8., {seed} / 16.);");
            (0..depth).map(|face| Step::Draw(Draw { face, ..draw(side, 0, &body(face), None) })).collect()
        };
        let mut plans = Vec::new();
        for (seed, [first, second]) in [(3, Side::BOTH), (5, [Side::OpenGl, Side::Native])] {
            let painted = (kind != TextureKind::Volume).then(|| paint(second, seed));
            for fill in [upload(seed)].into_iter().chain(painted) {
                plans.push([fill, vec![Step::Mipmaps(TextureId(0)), read_both_levels(first, 1, kind)]].concat());
                plans.push(vec![read_both_levels(second, 2, kind)]);
            }
        }
        compare(shape, &plans);
    }
}

#[test]
fn a_pass_that_discards_leaves_what_was_copied_under_it_by_the_other_side() {
    for [under, over] in [Side::BOTH, [Side::OpenGl, Side::Native]] {
        let steps = vec![
            Step::Draw(draw(under, 0, "pixel = p.xyxy;", None)),
            Step::Copy { from: TextureId(0), to: TextureId(1) },
            Step::Draw(draw(over, 1, "if (p.x < 2.) discard; pixel = vec4(9);", None)),
        ];
        compare(FLAT, std::slice::from_ref(&steps));
        compare(FLAT, &Vec::from_iter(steps.into_iter().map(|step| vec![step])));
    }
}

#[test]
fn an_upload_goes_only_to_the_side_that_reads_it() {
    let (mut mixed, bytes) = (Mixed::new().unwrap(), Arc::new(vec![0; FLAT.bytes() as usize]));
    let upload = Step::Upload { label: "test".into(), texture: TextureId(0), bytes };
    let creates = [0, 1].map(|id| Step::Create(TextureId(id), FLAT));
    let reading = [upload, Step::Mipmaps(TextureId(0)), read_both_levels(Side::OpenGl, 1, TextureKind::Flat)];
    run(&mut mixed, &[&creates[..], &reading].concat());
    assert_eq!([mixed.native.objects()[0], mixed.open_gpu().unwrap().objects()[0]], [0, 2]);

    run(&mut mixed, &[0, 1].map(|id| Step::Delete(TextureId(id))));
    assert_eq!([mixed.objects()[0], mixed.open_gpu().unwrap().objects()[0]], [0, 0]);
}
