//! Random scenes that parse, to reach what damage to a few written ones cannot.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::builtin_names;

const LEAVES: &str = "beat beat beat a b i j n 0 1 2 (-1) 0.5 1e300 inf nan null 'x' :s (1;2) (1;2;3) (..6) (..beat) \
    (beat;1;0;2) uniform(1) $:knob !n";
const OPERATORS: &str = "+ - * / // % ** == != < > <= >= in and or xor ; ; ..";

/// Seeded, unless the environment gives a seed.
pub fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = if default.rng_seed == RngSeed::Random { RngSeed::Fixed(1) } else { default.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..default }
}

pub fn word(words: &'static str) -> impl Strategy<Value = String> + Clone {
    select(words.split(' ').collect::<Vec<_>>()).prop_map(str::to_owned)
}

/// As `prop_recursive`, which would call `grow` again for every case.
fn nested<S: Strategy<Value = String> + 'static>(
    leaf: BoxedStrategy<String>,
    depth: usize,
    grow: impl Fn(BoxedStrategy<String>) -> S,
) -> BoxedStrategy<String> {
    (0..depth).fold(leaf.clone(), |inner, _| prop_oneof![leaf.clone(), grow(inner)].boxed())
}

/// A call of any built-in function, with a number of arguments that it takes.
fn builtin_call(argument: BoxedStrategy<String>) -> impl Strategy<Value = String> {
    let takes = |&(name, count): &(&str, usize)| {
        let (value, _) = crate::builtins::find(name).expect("it is listed");
        value.builtin().is_some_and(|builtin| builtin.arrange(count, &[]).is_ok())
    };
    let calls: Vec<_> = builtin_names().flat_map(|name| (1..6).map(move |count| (name, count))).filter(takes).collect();
    (select(calls), prop::collection::vec(argument, 5))
        .prop_map(|((name, count), arguments)| format!("{name}({})", arguments[..count].join(", ")))
}

fn expression() -> BoxedStrategy<String> {
    // A function that the clock chooses is called, and one that is known is compiled in place.
    let forms = select(vec![
        "(-X)",
        "(not X)",
        "X[Y]",
        "(X if Y else Z)",
        "(X if Y)",
        "(X for j in Y)",
        "(X+j for j in ..3)",
        "(X where a=Y)",
        "(X where a;b=Y)",
        "f(X, Y)",
        "f(b=X)",
        "(f if beat > -1)(X, Y)",
        "(func(a) X)(Y)",
        "(!e v=X)",
        "(((!e v=X) for j in Y) << Z)",
        "(X #t v=Y << Z)",
    ]);
    let grow = move |inner: BoxedStrategy<String>| {
        let fill = |(form, parts): (&str, [String; 3])| -> String {
            form.chars().map(|c| "XYZ".find(c).map_or(c.to_string(), |index| parts[index].clone())).collect()
        };
        prop_oneof![
            (inner.clone(), word(OPERATORS), inner.clone())
                .prop_map(|(x, operator, y)| format!("({x} {operator} {y})")),
            (forms.clone(), prop::array::uniform3(inner.clone())).prop_map(fill),
            builtin_call(inner),
        ]
    };
    nested(word(LEAVES).boxed(), 3, grow)
}

fn block(expression: &BoxedStrategy<String>) -> BoxedStrategy<String> {
    let lines = |line: BoxedStrategy<String>| prop::collection::vec(line, 1..4).prop_map(|lines| lines.join("\n"));
    let line = |forms: Vec<&'static str>| {
        (select(forms), expression.clone()).prop_map(|(form, expression)| form.replace('X', &expression)).boxed()
    };
    let heads = line(vec![
        "!g v=X",
        "if X",
        "for i in X",
        "for i in ..3",
        "for i;j in X",
        "@wrap b=X",
        "(((!h u=j);X) for j in ..beat) u=i",
    ]);
    let grow = move |inner: BoxedStrategy<String>| {
        (heads.clone(), lines(inner)).prop_map(|(head, body)| format!("{head}\n{body}").replace('\n', "\n  "))
    };
    let plain = line(vec!["!a v=X", "!b u=X v=i", "let a=X", "let a;b=X", "let stable b=X", "X"]);
    lines(nested(plain, 3, grow)).boxed()
}

pub fn scene() -> impl Strategy<Value = String> {
    let expression = expression();
    (block(&expression), block(&expression), expression).prop_map(|(branch, body, result)| {
        let branch = branch.replace('\n', "\n  ");
        format!(
            "let a=beat b=2 i=1 j=beat/2 n=3 f=func(a, b) a;b\nfunc f(a, b=1)\n  {result}\n\
             func wrap(nodes, b)\n  !w b=b\n    nodes\n\
             func tree(n, a)\n  {branch}\n  if n > 0\n    tree(n-1, a+1)\n{body}\ntree(2, beat)\n"
        )
    })
}
