use std::path::Path;

use fragloom_base::{Files, Moment};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::Run;
use crate::SpatialFunction;

fn function_at(run: &mut Run, beat: f64) -> SpatialFunction {
    let (nodes, moment) = (run.nodes(beat).unwrap(), Moment { beat, ..Moment::default() });
    SpatialFunction::new(nodes[0].get("f").unwrap(), &moment, &Files::default(), Path::new("")).unwrap()
}

fn function(before: &str, body: &str) -> SpatialFunction {
    function_at(&mut Run::new(&format!("{before}\nfunc own(p)\n    let x;y;z=p\n    {body}\n!sdf f=own")), 0.5)
}

fn at(function: &SpatialFunction, point: [f64; 3]) -> f64 {
    let mut result = [0.0];
    function.sample(&[point], &mut result).unwrap();
    result[0]
}

#[test]
fn a_function_sees_its_captures_and_the_clock_but_no_state() {
    let function = function("let r=beat*4", "x + 10*y + 100*z + r + beat + ($:knob or 1000)");
    assert_eq!(at(&function, [1.0, 2.0, 3.0]), 1323.5);
    assert!(at(&self::function("", "p"), [0.0; 3]).is_nan());
    let endless = self::function("func again(n)\n    again(n+1)", "again(x)");
    assert!(endless.sample(&[[0.0; 3]], &mut [0.0]).unwrap_err().message.contains("recursion"));
    assert_eq!(endless.bounds([[0.0, 1.0]; 3]), None);
}

#[test]
fn its_key_changes_just_when_what_it_reads_does() {
    let changes = |text: &str| {
        let mut run = Run::new(text);
        let [first, soon, later] = [0.0, 0.5, 1.0].map(|beat| function_at(&mut run, beat).key());
        [first != soon, soon != later]
    };
    assert_eq!(changes("!sdf f=(func(p) hypot(p)-tempo) a=beat"), [false, false]);
    assert_eq!(changes("!sdf f=(func(p) hypot(p)-beat)"), [true, true]);
    assert_eq!(changes("let r=beat//1\n!sdf f=(func(p) hypot(p)-r)"), [false, true]);
    assert_eq!(changes("let u=uniform(beat)\n!sdf f=(func(p) u[0])"), [false, true]);
    assert_eq!(changes("func r(n)\n    r(n-1) if n>0 else beat\n!sdf f=(func(p) r(p[0]))"), [true, true]);
    assert_ne!(function("", "x").key(), function("", "y").key());
}

#[test]
fn usual_shapes_have_bounds_that_are_close() {
    let shapes = [
        "hypot(hypot(p[..2])-0.75, p[2]) - 0.25",
        "max(hypot(p[..2])+z, abs(z))-0.5",
        "hypot(clamp(abs(p)-0.5, 0, 9)) + min(max(abs(p)-0.5), 0)",
        "dot(sin(p), cos(y;z;x))",
        "1 - sum(0.1/hypot(p-polar(i/3)[0;1;0])**2 for i in ..3)",
        "hypot(p%1-0.5) - 0.2 + 0.01*noise(:a, x, y, z)",
        "hypot(qmul(quaternion(1;1;0, beat/3), p)*(1;2;3)) if x > 0 else map(0.5, y, z)",
    ];
    for shape in shapes {
        let [low, high] = function("", shape).bounds([[0.3, 0.301], [-0.2, -0.199], [0.6, 0.601]]).expect(shape);
        assert!(high - low < 0.05, "{shape}");
    }
}

fn expression() -> impl Strategy<Value = String> {
    let leaves = vec!["x", "y", "z", "p", "p[1..3]", "0", "2", "3", "(-1)", "0.3", "beat", "(1;2;3)"];
    proptest::sample::select(leaves).prop_map(String::from).prop_recursive(4, 16, 3, |inner| {
        let single = "- abs acos asin ceil exp floor log sqrt cubic linear quad snap bounce cos fract sharkfin sin sine \
            square triangle hypot length len sort sum mean round accumulate max min angle";
        let double = "+ - * / // % ** < >= == != and or ;";
        let whole = "max(A, B)|min(A, B)|hypot(A, B)|dot(A, B)|zip(A, B)|clamp(A, B, C)|map(A, B, C)|(A)[B]|(not A)\
            |(B if A else C)|(i*B for i in A)|noise(:n, A, B, C)|octnoise(:n, 2, 0.5, A)|cross(1;2;3, A)|twice(A)";
        let forms = single.split_whitespace().map(|name| format!("({name}(A))"));
        let forms = forms.chain(double.split(' ').map(|operator| format!("(A {operator} B)")));
        let forms: Vec<_> = forms.chain(whole.split('|').map(String::from)).collect();
        (proptest::sample::select(forms), [inner.clone(), inner.clone(), inner])
            .prop_map(|(form, [a, b, c])| form.replace('A', &a).replace('B', &b).replace('C', &c))
    })
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_result_in_a_region_is_within_its_bounds(
        body in expression(),
        corner in [-2.0..2.0, -2.0..2.0, -2.0..2.0f64],
        width in proptest::sample::select(vec![0.01, 0.3, 2.0]),
    ) {
        let function = function("func twice(v, n=1)\n    twice(v*2, n-1) if n else v", &format!("({body})[-1]"));
        if let Some([low, high]) = function.bounds(corner.map(|low| [low, low + width])) {
            for index in 0..125 {
                let steps = [index % 5, index / 5 % 5, index / 25];
                let result = at(&function, [0, 1, 2].map(|axis| corner[axis] + width * f64::from(steps[axis]) / 4.0));
                let slack = 1e-9 * (1.0 + result.abs());
                prop_assert!(low - slack <= result && result <= high + slack, "{result} is not in {low}..{high}");
            }
        }
    }
}
