//! What dialects make of several passes, of parameters, and of their own starters.

use std::path::Path;

use fragloom_base::{Files, Source};
use fragloom_dialects::effect::{InputSource, SizeRule};
use fragloom_dialects::{Dialect, Effect, Meaning, Request};

fn compile(name: &str, text: &str) -> Effect {
    Effect::compile(&Request::new(Source::new(name, text).whole(), &Files::default())).unwrap()
}

/// For each pass, whether it is needed and whether its target persists.
fn outline(effect: &Effect) -> Vec<(bool, bool)> {
    effect.passes.iter().map(|pass| (pass.is_needed, effect.targets[pass.target].persists)).collect()
}

fn flitter(colour: &str) -> Effect {
    let head = "in vec2 coord; out vec4 color; uniform sampler2D first, last;";
    compile("a.frag", &format!("{head} void main() {{ color = {colour}; }}"))
}

#[test]
fn repeated_passes_read_the_one_before_and_only_the_last_persists() {
    let sizes = [SizeRule::Node, SizeRule::Divided(2), SizeRule::Node];
    let effect = flitter("texture(last, coord)").repeated(&sizes);
    assert_eq!(outline(&effect), [(true, false), (true, false), (true, true)]);
    assert_eq!(Vec::from_iter(effect.targets.iter().map(|target| target.size.clone())), sizes);
    let lasts = effect.passes.iter().flat_map(|pass| &pass.inputs).filter(|(meaning, _)| *meaning == Meaning::Last);
    assert_eq!(Vec::from_iter(lasts.map(|(_, input)| input.source.clone())), [2, 0, 1].map(InputSource::Target));

    let effect = flitter("texture(first, coord)").repeated(&sizes);
    assert_eq!(outline(&effect), [(true, false), (false, false), (true, false)]);
}

#[test]
fn a_projects_buffer_persists_only_if_it_is_read_before_it_is_drawn() {
    let reading = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p); }";
    let tab = |tab: &str, read: &str| format!("[{tab}]\nfile = 'a.glsl'\niChannel0 = {{ type = '{read}' }}\n");
    let tabs = [("buffer_a", "buffer_b"), ("buffer_b", "buffer_a"), ("buffer_c", "buffer_c"), ("image", "buffer_a")];
    let manifest = tabs.map(|(own, read)| tab(own, read)).concat();
    let files = Files::default().with_file("a.glsl", reading).with_file("shadertoy.toml", manifest);
    let effect = Effect::open_project(&files, Path::new("shadertoy.toml"), None, 0).unwrap().unwrap();
    assert_eq!(outline(&effect), [(true, false), (true, true), (false, false), (true, false)]);
    assert!(Effect::open_project(&files, Path::new("a.glsl"), None, 0).is_none());
}

#[test]
fn a_parameter_has_the_default_range_label_and_choices_of_its_line() {
    let effect = compile(
        "a.glsl",
        "uniform float zoom = 2.; // Zoom: 0.5..4
         uniform int edge; // Edge: soft | hard
         uniform int bits; // a | b, or both
         uniform float idle; // 0..1
         void mainImage(out vec4 o, vec2 p) { o = vec4(zoom, edge, bits, iTime); }",
    );
    let described = effect.parameters().map(|one| {
        let annotation = &one.annotation;
        (&*one.name, one.initial(), annotation.range, &*annotation.label, annotation.choice_names().join(" "))
    });
    assert_eq!(
        Vec::from_iter(described),
        [
            ("zoom", Some(&[2.0][..]), Some([0.5, 4.0]), "Zoom: 0.5..4", String::new()),
            ("edge", None, None, "Edge: soft | hard", "soft hard".to_owned()),
            ("bits", None, None, "a | b, or both", String::new()),
        ]
    );
}

#[test]
fn each_dialect_knows_its_own_name_and_starter() {
    for dialect in Dialect::ALL {
        assert_eq!(dialect.name().parse(), Ok(dialect));
        let (extension, text) = dialect.rules().starter;
        let name = format!("new.{extension}");
        assert!(Dialect::finds_shader_in(&Files::default(), Path::new(&name)));
        if extension != "fl" {
            assert_eq!(compile(&name, text).picture().program.dialect, dialect);
        }
    }
}
