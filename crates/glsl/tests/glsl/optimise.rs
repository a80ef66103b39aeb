use fragloom_glsl::{cost, generated_items, hoist, print};

/// The fragment stage's last function, and the vertex stage.
fn hoisted(code: &str, varyings: usize) -> (String, Option<String>) {
    let mut items = generated_items(&format!("uniform float time; uniform vec2 size; {code}"));
    let vertex = hoist(&mut items, "", "start", varyings).map(|items| print(&items).text);
    (print(&items[items.len() - 1..]).text, vertex)
}

#[test]
fn the_largest_steady_expressions_move_with_the_functions_that_they_call() {
    let (fragment, vertex) = hoisted(
        "float unused() { return time; }
        float wave(float x) { return sin(x); }
        float f(vec2 p) { float t = time * 2.; return p.x * wave(t + 1.) + p.y * wave(t + 1.) + sin(3.); }",
        4,
    );
    insta::assert_snapshot!(fragment + &vertex.unwrap());
}

#[test]
fn what_can_differ_between_pixels_stays() {
    for body in [
        "float t = 1.; t += p.x; return sin(t);",
        "float t = 1.; set(t); return sin(t);",
        "float t = 1.; modf(p.x, t); return sin(t);",
        "float time = p.x; return sin(time);",
        "return read(1.) + slope(1.) + count(1.) + dropped(1.);",
    ] {
        let code = format!(
            "uniform sampler2D picture; float total;
            void set(out float x) {{ x = 2.; }}
            float read(float x) {{ return texture(picture, vec2(x)).r; }}
            float slope(float x) {{ return dFdx(x); }}
            float count(float x) {{ return total += x; }}
            float dropped(float x) {{ if (x > 0.) discard; return x; }}
            float f(vec2 p) {{ {body} }}"
        );
        assert_eq!(hoisted(&code, 4).1, None, "{body}");
    }
}

#[test]
fn a_global_is_steady_only_if_nothing_sets_it_again() {
    let code = |extra| {
        format!("float t; void start() {{ t = time * 2.; }} float f(vec2 p) {{ {extra} return p.x * sin(t); }}")
    };
    assert!(!hoisted(&code(""), 4).0.contains("sin"));
    assert!(hoisted(&code("t += p.y;"), 4).0.contains("sin(t)"));
}

#[test]
fn a_loop_is_unrolled_only_if_that_pays_and_fits() {
    let code =
        |term| format!("float f(vec2 p) {{ float s = 0.; for (int i = 0; i < 6; i++) s += p.x * {term}; return s; }}");
    assert!(!hoisted(&code("sin(time + float(i))"), 2).0.contains("for"));
    assert!(hoisted(&code("sin(time + float(i))"), 1).0.contains("for"));
    assert!(hoisted(&code("sin(time) * float(i)"), 2).0.contains("for"));
}

#[test]
fn cost_follows_loops_and_calls() {
    let of = |body: &str| {
        cost(&generated_items(&format!("float g(float x) {{ return x * x + x; }} float f(float x) {{ {body} }}")), "f")
    };
    assert_eq!(of("float unread = sin(x); return g(x);"), Some(2));
    assert_eq!(of("for (int i = 0; i < 10; i++) x = g(x); return x;"), Some(30));
    assert_eq!(of("while (x < 9.) x = g(x); return x;"), None);
}
