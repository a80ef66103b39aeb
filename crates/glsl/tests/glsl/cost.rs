use fragloom_glsl::{CheckOptions, Prices, Stage, check, cost, cost_of_users_code, generated_items};

fn of(body: &str) -> Option<u32> {
    let code = format!("uniform float time; float g(float x) {{ return x * x + x; }} float f(float x) {{ {body} }}");
    cost_of_users_code(&mut generated_items(&code), "f")
}

#[test]
fn cost_follows_loops_and_calls() {
    assert_eq!(of("float unread = sin(x); return g(x);"), Some(2));
    assert_eq!(of("for (int i = 0; i < 10; i++) x = g(x); return x;"), Some(30));
    assert_eq!(of("while (x < 9.) x = g(x); return x;"), None);
}

#[test]
fn what_is_the_same_for_every_pixel_is_free() {
    assert_eq!(of("float t = time * 2., u; u = cos(t); return x * sin(u + 1.);"), Some(1));
    assert_eq!(of("float t = time * 2.; t += x; return sin(t);"), Some(31));
    assert_eq!(of("for (int i = 0; i < 3; i++) x *= sin(time + float(i)); return x;"), Some(6));
}

#[test]
fn a_cost_can_count_components_and_take_a_loops_length_as_given() {
    let mut items = generated_items(
        "vec4 f(sampler2D s, vec2 p, int n) {
            vec4 sum = vec4(1. / 3.);
            for (int i = 0; i < n; i++) sum += texture(s, p * 2.);
            return sum;
        }",
    );
    assert_eq!(check(&mut items, &CheckOptions::new(Stage::Fragment)).errors, []);
    let prices = Prices { read: 100.0, unknown_trips: 10.0, by_component: true };
    assert_eq!(cost(&items, "f", prices), Some(10 * (4 + 100 + 2 + 1)));
}
