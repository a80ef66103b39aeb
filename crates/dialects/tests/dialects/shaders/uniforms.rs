use fragloom_dialects::{Program, Uniform};

use super::{SAMPLES, compile, compile_file};

fn listing(program: &Program) -> String {
    let line = |Uniform { name, length, meaning, used, .. }: &Uniform| {
        let length = length.map_or(String::new(), |length| format!("[{length}]"));
        format!("{name}{length}: {meaning:?}{}\n", if *used { "" } else { ", unused" })
    };
    program.uniforms.iter().map(line).collect()
}

#[test]
fn each_dialect_gives_its_uniforms_their_meanings() {
    let listings =
        SAMPLES.map(|(name, text)| format!("# {name}\n{}", listing(&compile_file(name, text, None).unwrap())));
    insta::assert_snapshot!(listings.join("\n"));
}

#[test]
fn a_standard_name_of_another_type_is_the_authors_own() {
    let text = "in vec2 coord; out vec4 o; uniform int first; uniform float size, time;
        float idle() { return time; } void main() { o = vec4(first, size, 0, 1); }";
    insta::assert_snapshot!(listing(&compile(text).unwrap()), @r"
    first: Custom { initial: None }
    size: Custom { initial: None }
    time: Fact(Time), unused
    ");
}

#[test]
fn the_members_of_a_uniform_block_are_set_by_name() {
    let text = "const int N = 1 + 2; layout(std140) uniform A { float a[N]; }; uniform B { vec2 buffer; } b;
        out vec4 o; void main() { o = vec4(a[0], b.buffer, 1); }";
    insta::assert_snapshot!(listing(&compile(text).unwrap()), @r"
    a[3]: Custom { initial: None }
    b.buffer: Custom { initial: None }
    ");
}

#[test]
fn a_shader_of_a_lua_file_is_picked_by_name_or_number() {
    let (name, text) = SAMPLES[5];
    let has = |shader, uniform| {
        compile_file(name, text, Some(shader)).unwrap().uniforms.iter().any(|own| own.name == uniform)
    };
    assert!(has("fade", "amount") && has("slide", "ink") && has("2", "push") && has("spare", "glow"));
    let choices = ["`--shader` picks one: 1 (`fade`), 2 (`slide`), 3 (`spare`)"];
    assert_eq!(compile_file(name, text, None).unwrap().warnings[0].hints, choices);
    assert_eq!(compile_file(name, text, Some("4")).unwrap_err().hints, choices);
}
