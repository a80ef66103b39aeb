//! Classes, from Lisp and from Rust.

use std::path::Path;

use fragloom_base::{Files, Result};
use fragloom_dialects::trial::{self, Class, Classes, Code, Composition, Effective, Instance, Setting, Slot};
use fragloom_dialects::{Fact, Facts, Meaning, Program, Request};
use fragloom_glsl::Stage;

use crate::mutation::survive;
use crate::printing::check_printing;

const CLASSES: &str = include_str!("classes.lisp");
/// The forms that `CLASSES` lacks.
const MORE_CLASSES: &str = include_str!("more_classes.lisp");
const SECTIONED: &str = "const float HALF = 0.5;
#section VERTEX_SHADER
#include (my-project:my-project \"shared.glsl\")
#include (trial:trial trial:standard-environment-information)
#define SIDE 1
void main@after() { gl_Position.x *= twice(HALF) * tt; }
#section fragment_shader
#include \"lib/../shared.glsl\"
#include \"shared.glsl\"
#ifndef SIDE
void main() { color = vec4(twice(HALF)); }
#endif";

fn files(lisp: &str) -> Files {
    let shared = "float twice(float x) { return 2.0 * x; }";
    Files::default()
        .with_file("game.lisp", lisp)
        .with_file("data/fog.glsl", "uniform Fog { vec4 fog; };")
        .with_file("data/red.frag", "void main() { color = vec4(1, 0, 0, 1); }")
        .with_file("data/sectioned.glsl", SECTIONED)
        .with_file("data/shared.glsl", shared)
}

fn compose(lisp: &str, composition: Composition) -> Result<Effective> {
    let files = files(lisp);
    trial::compose(&Request { composition, ..Request::new(files.source(Path::new("game.lisp"))?.whole(), &files) })
}

fn class(name: &str) -> Composition<'_> {
    Composition { class: Some(name), ..Composition::default() }
}

fn shaders(name: &str) -> String {
    compose(CLASSES, class(name)).unwrap().to_string()
}

fn initial(program: &Program, name: &str) -> Vec<f64> {
    match &program.uniforms.iter().find(|uniform| uniform.name == name).unwrap().meaning {
        Meaning::Custom { initial } => initial.clone().unwrap_or_default(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_class_inherits_a_vertex_shader_and_overrides_the_white_one() {
    insta::assert_snapshot!(shaders("green"));
}

#[test]
fn an_inhibited_fragment_is_gone() {
    assert!(shaders("green").contains("vec4(1.0)"));
    assert!(!shaders("only-green").contains("vec4(1.0)") && shaders("only-green").contains("vec4(0, 1, 0, 1)"));
}

#[test]
fn a_fragment_can_come_from_a_pool() {
    assert!(shaders("from-path").contains("// From from-path, data/red.frag:1\nvoid main() {\n    color = vec4(1, 0"));
}

#[test]
fn each_section_has_its_own_includes_and_macros() {
    insta::assert_snapshot!(shaders("sectioned"));
}

#[test]
fn a_pass_adds_to_what_it_draws() {
    let effective = compose(CLASSES, Composition { pass: Some("outline"), ..class("green") }).unwrap();
    assert!(effective.to_string().contains("    main_primary_2();\n    main_after_1();\n"));
    assert!(
        effective.for_meshes(0).unwrap().linked.stages()[0].1.text.contains("layout(location = 0) in vec3 position;")
    );
}

#[test]
fn slots_set_uniforms_by_trials_names() {
    let program = compose(CLASSES, class("Glow")).unwrap().full_screen(1).unwrap();
    assert_eq!(initial(&program, "glow_radius"), [2.5]);
    assert_eq!(initial(&program, "tint"), [1.0, 0.5, 0.0]);
    assert_eq!(initial(&program, "turn"), [1.0, 3.0, 2.0, 4.0]);
    assert_eq!(initial(&program, "lights[1].power"), [3.0]);
    assert_eq!(program.uniforms[0].meaning, Meaning::Input(0));
    assert_eq!(initial(&compose(CLASSES, class("wide-glow")).unwrap().full_screen(1).unwrap(), "glow_radius"), [8.0]);
}

#[test]
fn constants_follow_the_version_and_belong_to_the_instance() {
    assert!(shaders("glow").contains("#version 330 core\n#define TAP_COUNT 4\n#define IS_SOFT\n"));
    assert!(shaders("wide-glow").contains("weights[9]"));
    let settings = |name: &str| (name == "tap_count").then(|| Setting::Numbers(vec![6.0]));
    let effective = compose(CLASSES, Composition { settings: Some(&settings), ..class("glow") }).unwrap();
    assert!(effective.to_string().contains("weights[6]"));
}

#[test]
fn a_closure_sets_uniforms_by_trials_rules() {
    let glsl = "struct Sun { vec3 at; }; uniform Sun sun; uniform float weights[3], gain; uniform int count;";
    let run = |update: fn(&mut trial::Uniforms) -> Result<()>| {
        let mut classes = Classes::default();
        let base = Class::entity("base", &[]).shader(Stage::Fragment, glsl);
        classes.define(base.slot(Slot::uniform("weights").initially(vec![1.0, 2.0, 3.0])));
        classes.define(Class::entity("lit", &["base"]).update_uniforms(update));
        let program = classes.compose(&Instance::of("lit"), None, &Files::default())?.full_screen(0)?;
        let moment = fragloom_base::Moment { time: 7.0, ..Default::default() };
        let facts = Facts::at(&moment);
        let set = program.updates.run(&program.uniforms, &facts)?;
        Ok((0..4).map(|position| set.get(position).unwrap_or_default().to_vec()).collect::<Vec<_>>())
    };
    let set: Result<_> = run(|uniforms| {
        uniforms.set("whatever", 10.0)?;
        uniforms.set("sun.at", [1.0, 2.0, 3.0])?;
        uniforms.set("weights[1]", 0.5)?;
        uniforms.set("gain", uniforms.facts().time)
    });
    assert_eq!(set.unwrap(), [vec![1.0, 2.0, 3.0], vec![1.0, 0.5, 3.0], vec![7.0], vec![]]);
    let messages = [
        run(|uniforms| uniforms.set("gain", 1)),
        run(|uniforms| uniforms.set("count", 1.0)),
        run(|uniforms| uniforms.set("sun.at", [1.0, 2.0])),
        run(|uniforms| uniforms.set("weights[2]", vec![1.0, 2.0])),
    ];
    insta::assert_snapshot!(messages.map(|error| error.unwrap_err().message).join("\n"), @r"
    the uniform `gain` is of type `float`, but is set to `int`
    the uniform `count` is of type `int`, but is set to `float`
    the uniform `sun.at` is of type `vec3`, but is set to `vec2`
    the uniform `weights` is of type `float[3]`, but is set to `float[2]`
    ");
}

#[test]
fn includes_name_classes_and_assets_from_rust() {
    let mut classes = Classes::default();
    classes.pool("art", "data").asset("art", "sun", "uniform vec4 sun;");
    classes.define(Class::entity("red", &[]).shader(Stage::Fragment, Code::pool_path("art", "red.frag")));
    let glsl = "#include red\n#include (art sun)\n#include data/shared.glsl\nvoid main@after() { color += sun; }";
    classes.define(Class::entity("sunny", &[]).shader(Stage::Fragment, glsl));
    let merged = classes.compose(&Instance::of("sunny"), None, &files("")).unwrap().to_string();
    let counts =
        ["vec4(1.0)", "vec4(1, 0, 0, 1)", "uniform vec4 sun", "2.0 * x"].map(|part| merged.matches(part).count());
    assert_eq!(counts, [1; 4]);
}

#[test]
fn a_class_from_rust_can_inhibit_read_a_file_and_take_glsl_for_a_constant() {
    let mut classes = Classes::default();
    let base = Class::entity("base", &[]).shader(Stage::Fragment, Code::file("data/shared.glsl"));
    classes.define(base.inhibit("shader-entity", Stage::Fragment).slot(Slot::constant("level")));
    classes.define(Class::entity("lit", &["base"]).shader(Stage::Fragment, "float x = LEVEL;"));
    let instance = Instance::of("lit").with_glsl("level", "twice(2.)");
    let merged = classes.compose(&instance, None, &files("")).unwrap().to_string();
    assert!(merged.contains("x = twice(2.);") && merged.contains("2.0 * x") && !merged.contains("color"), "{merged}");
}

#[test]
fn every_stage_has_its_section_and_its_version() {
    let sections = ["VERTEX", "TESS_CONTROL", "TESS_EVALUATION", "GEOMETRY", "FRAGMENT", "COMPUTE"];
    let glsl = sections.map(|name| format!("#section {name}_SHADER\nvoid main() {{ int in_{name}; }}\n")).concat();
    let mut classes = Classes::default();
    classes.define(Class::entity("all", &[]).shader_file(glsl.as_str()));
    let effective = classes.compose(&Instance::of("all"), None, &Files::default()).unwrap();
    for (((_, shader), name), version) in effective.shaders().iter().zip(sections).zip([330, 400, 400, 330, 330, 430]) {
        assert!(shader.text.starts_with(&format!("#version {version}")) && shader.text.contains(name));
        assert_eq!(shader.text.matches("int in_").count(), 1);
    }
    assert_eq!(effective.for_meshes(0).unwrap().linked.stages().len(), 5);
    assert_eq!(effective.kernel().unwrap().program.linked.stages().len(), 1);
}

#[test]
fn precedence_is_that_of_clos_where_c3_differs() {
    let mut classes = Classes::default();
    let graph: [(&str, &[&str]); 8] = [
        ("boat", &[]),
        ("day_boat", &["boat"]),
        ("wheel_boat", &["boat"]),
        ("engineless", &["day_boat"]),
        ("multihull", &["day_boat"]),
        ("pedal_boat", &["engineless", "wheel_boat"]),
        ("catamaran", &["multihull"]),
        ("pedalo", &["pedal_boat", "catamaran"]),
    ];
    for (name, superclasses) in graph {
        classes.define(Class::entity(name, superclasses).shader(Stage::Fragment, format!("int {name};").as_str()));
    }
    let merged = classes.compose(&Instance::of("pedalo"), None, &Files::default()).unwrap().to_string();
    let order: Vec<&str> = merged.lines().rev().filter_map(|line| line.strip_prefix("int ")).collect();
    assert_eq!(order.concat(), "pedalo;pedal_boat;engineless;wheel_boat;catamaran;multihull;day_boat;boat;");
}

#[test]
fn errors_point_into_the_lisp() {
    let with_shader = |slots: &str, body: &str| {
        format!("(define-shader-entity a () ({slots}))\n(define-class-shader (a :fragment-shader)\n  {body})")
    };
    let uses_gain = "\"uniform float gain; void main() { color.r = gain; }\"";
    let texts = [
        with_shader("", "\"#include \\\"data/fog.glsl\\\"\n// \\\"quoted\\\"\nvoid main() { color = colr; }\""),
        with_shader("", "\"out vec4 result;\""),
        with_shader("", "\"#include a\""),
        with_shader("", "(format NIL \"~a\" *code*)"),
        with_shader("", "(pool-path 'art #p\"a.frag\")"),
        with_shader("(gain :initform 1 :uniform T)", uses_gain),
        with_shader("(gain :initform (/ 2.2) :uniform T)", uses_gain),
        with_shader("", "\"void main() { color = tint; }\"").replace("a ()", "a (colored-entiy)"),
        "(define-shader-entity a () () (:inhibit-shaders (shader-entiy :fragment-shader)))".into(),
        "(define-shader-entity b () ())\n(define-shader-entity c (b) ())\n(define-shader-entity a (b c) ())".into(),
        "(define-shader-entity a (b) ())\n(define-shader-entity b (a) ())".into(),
        "(define-shader-entity a () ())\n(define-class-shader (a :fragment) \"\")".into(),
        "(define-shader-entity a ()\n  ((gain :uniform T))".into(),
    ];
    let error =
        |lisp: String| compose(&lisp, class("a")).and_then(|merged| merged.full_screen(0)).unwrap_err().to_string();
    insta::assert_snapshot!(texts.map(error).join("\n\n"));
}

#[test]
fn a_file_with_several_classes_needs_one_named() {
    let error = compose(CLASSES, Composition::default()).err().unwrap();
    assert!(error.message.ends_with("green, only-green, from-path, sectioned, glow, wide-glow, outline"), "{error}");
    assert!(compose("(define-shader-entity a () ()) (define-shader-entity b (a) ())", Composition::default()).is_ok());
}

#[test]
fn deep_and_long_lisp_stops_at_a_limit() {
    let chain: String = (0..3000).map(|n| format!("(define-shader-entity c{n} (c{}) ())", n + 1)).collect();
    for lisp in ["(".repeat(99_999), "'".repeat(99_999), "#+".repeat(99_999), chain] {
        assert!(compose(&lisp, class("c0")).err().unwrap().message.contains("limit"));
    }
}

#[test]
fn damaged_lisp_never_panics() {
    let words = "( ) \" \\ \\\" ' ` , #+ #- #( #| |# | ; \n é #p #\\ T NIL -1 1e99 0/0 green glow wide-glow () \
                 (vec) (matn\t9\t9) (meye\t3) #() :constant :uniform @after @around call_next_method() out inout";
    let pass = Composition { pass: Some("outline"), ..class("sectioned") };
    let samples = [(CLASSES, [class("wide-glow"), pass]), (MORE_CLASSES, [class("lit"), Composition::default()])];
    let draws = |lisp: &str, composition| {
        let programs = compose(lisp, composition).and_then(|merged| merged.programs().into_iter().collect());
        programs
            .inspect(|programs: &Vec<Program>| programs.iter().for_each(check_printing))
            .inspect_err(|error| assert!(error.to_string().starts_with("error: ")))
            .is_ok()
    };
    for (lisp, compositions) in samples {
        assert!(compositions.into_iter().all(|composition| draws(lisp, composition)));
    }
    survive(&[CLASSES, MORE_CLASSES], &words.split(' ').collect::<Vec<_>>(), |lisp| {
        let (_, compositions) = samples[usize::from(!lisp.contains("glow"))];
        compositions.map(|composition| draws(lisp, composition)).contains(&true)
    });
}

#[test]
fn the_environment_fills_only_what_has_no_initialiser_and_a_sampler_takes_a_unit() {
    let lisp = r#"(define-shader-entity a () ((mask :initform 3 :uniform T)))
        (define-class-shader (a :fragment-shader) "uniform float dt = 0.25, tt, gamma; uniform sampler2D mask;")"#;
    let program = compose(lisp, class("a")).unwrap().full_screen(0).unwrap();
    let meanings: Vec<Meaning> = program.uniforms.into_iter().map(|uniform| uniform.meaning).collect();
    let custom = |initial| Meaning::Custom { initial };
    assert_eq!(meanings, [custom(Some(vec![0.25])), Meaning::Fact(Fact::Time), custom(None), Meaning::Input(3)]);
}
