//! Printing a tree and parsing it again gives the same tree.

use fragloom_glsl::ast::{Expr, Ident, Item, Stmt, StmtKind};
use fragloom_glsl::{generated_items, print};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::parse;

#[test]
fn every_form_of_the_grammar_prints_as_it_was_written() {
    let text = include_str!("grammar.glsl");
    assert_eq!(print(&parse(text).unwrap().items).text, text);
}

#[test]
fn an_else_belongs_to_the_nearest_if() {
    let bare = parse("void f(void) { if (a) if (b) c(void); else d; }").unwrap();
    assert_eq!(bare, parse("void f() { if (a) { if ((b)) { c(); } else { d; } } }").unwrap());
}

fn expression() -> BoxedStrategy<Expr> {
    const BINARY: &str = "= += <<= || ^^ && | ^ & == != < >= << >> + - * / %";
    let leaf = prop_oneof![
        select(&["a", "buffer", "sample"][..]).prop_map(Expr::name),
        select(&["1", "2.", ".5e+3", "0xEu", "true"][..]).prop_map(Expr::literal),
    ];
    let nested = leaf.prop_recursive(5, 32, 3, |inner| {
        let boxed = || inner.clone().prop_map(Box::new);
        let operators = select(BINARY.split(' ').collect::<Vec<_>>());
        prop_oneof![
            4 => (boxed(), operators, boxed()).prop_map(|(left, operator, right)| Expr::Binary(left, operator, right)),
            2 => (select(&["-", "+", "!", "--", "++"][..]), boxed()).prop_map(|(sign, of)| Expr::Prefix(sign, of)),
            1 => boxed().prop_map(|of| Expr::Postfix(of, "--")),
            1 => boxed().prop_map(|of| Expr::Field(of, Ident::new("e1"))),
            1 => boxed().prop_map(Expr::Length),
            1 => (boxed(), boxed()).prop_map(|(array, index)| Expr::Index(array, index)),
            1 => [inner.clone(), inner.clone(), inner.clone()].prop_map(|parts| Expr::Conditional(Box::new(parts))),
            1 => prop::collection::vec(inner.clone(), 2..4).prop_map(Expr::Sequence),
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(|arguments| Expr::call("f", arguments)),
        ]
    });
    nested.boxed()
}

fn statement() -> impl Strategy<Value = Stmt> {
    let leaf = prop_oneof![
        expression().prop_map(StmtKind::Expr),
        prop::option::of(expression()).prop_map(StmtKind::Return),
        Just(StmtKind::Empty),
    ];
    leaf.prop_map(Stmt::from).prop_recursive(3, 12, 3, |inner| {
        let body = || prop::collection::vec(inner.clone(), 0..3);
        let clause = || expression().prop_map(|expr| Box::new(Stmt::from(expr)));
        let branches = prop::collection::vec((expression(), body()), 1..3);
        prop_oneof![
            body().prop_map(StmtKind::Block),
            (branches, prop::option::of(body())).prop_map(|(branches, otherwise)| StmtKind::If { branches, otherwise }),
            (body(), expression()).prop_map(|(body, condition)| StmtKind::DoWhile { body, condition }),
            (clause(), clause(), prop::option::of(expression()), body())
                .prop_map(|(start, condition, step, body)| StmtKind::For { start, condition, step, body }),
        ]
        .prop_map(Stmt::from)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 500, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_tree_survives_printing(statement in statement()) {
        let mut items = generated_items("void main();");
        let [Item::Function(main)] = &mut items[..] else { unreachable!() };
        main.body = Some(vec![statement]);
        let text = print(&items).text;
        prop_assert_eq!(parse(&text).unwrap().items, items, "{}", text);
    }
}
