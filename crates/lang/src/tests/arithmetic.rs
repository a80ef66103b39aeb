//! Single numbers, short vectors and long ones are computed in different ways, which must agree.

use proptest::prelude::*;

use super::Run;
use super::generate::{config, word};

fn formula() -> impl Strategy<Value = String> {
    word("x x x y y 0 1 2 (-1.5) inf nan").prop_recursive(4, 16, 2, |inner| {
        prop_oneof![
            (inner.clone(), word("+ - * / // % **"), inner.clone()).prop_map(|(a, sign, b)| format!("({a}{sign}{b})")),
            (word("- floor sin square triangle"), inner.clone()).prop_map(|(name, a)| format!("({name}({a}))")),
            (word("map clamp"), prop::array::uniform3(inner))
                .prop_map(|(name, all)| format!("{name}({})", all.join(","))),
        ]
    })
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_formula_of_vectors_is_the_formula_of_each_number(formula in formula(), x in 1..8usize, y in 1..8usize) {
        // The shorter side repeats, so only lengths that divide the longer one keep each number in its place.
        let scene = format!(
            "let xs=(..{x})/2-beat ys=(..{x}*{y})*beat\n\
             !a v=({formula}*(ys*0+1) where x=xs y=ys)\n\
             !a v=(({formula} where x=xs[i] y=ys[i]) for i in ..len(ys))"
        );
        let mut run = Run::new(&scene);
        for beat in [1.0, 0.25] {
            let nodes = run.nodes(beat).unwrap();
            prop_assert_eq!(&nodes[0], &nodes[1], "{}", scene);
        }
    }
}

#[test]
fn single_numbers_are_compared_and_chosen_as_vectors_are() {
    let values = ["0", "1", "(-2)", "inf", "nan"];
    for operator in ["==", "!=", "<", ">", "<=", ">=", "and", "or"] {
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            // What a loop gives is not known to be one number.
            let hidden = |value| format!("(k for k in {value}*beat)");
            let (x, y) = (hidden(a), hidden(b));
            let scene = format!("!a v=({a}*beat {operator} {b}*beat)\n!a v=({x} {operator} {y})");
            let nodes = Run::new(&scene).nodes(1.0).unwrap();
            assert_eq!(nodes[0], nodes[1], "{scene}");
        }
    }
}

#[test]
fn functions_give_the_same_for_single_numbers_by_either_way() {
    let lists = ["X", "X, 2", "3, X, -1", "2, 0.3, X, 9", "X, 1, 2, 3, 4", "X, nan"];
    for (name, list) in ["min", "max", "noise"].into_iter().flat_map(|name| lists.map(|list| (name, list))) {
        let line = |x| format!("!a v={name}({})\n", list.replace('X', x));
        let nodes = Run::new(&(line("beat") + &line("(k for k in beat)"))).nodes(2.5).unwrap();
        assert_eq!(nodes[0], nodes[1], "{name}({list})");
    }
}

#[test]
fn an_operation_may_give_one_number_on_some_frames_only() {
    let mut run = Run::new("let x=1..beat\n!a v=x*2+1 w=x[1];3");
    let trees = [2.0, 1.0, 4.0, 2.0].map(|beat| run.tree(beat));
    assert_eq!(trees, ["!a v=3 w=1;3", "!a w=3", "!a v=3;5;7 w=2;3", "!a v=3 w=1;3"]);
}
