//! Random class graphs, drawn, against a plain model of CLOS.

use std::cell::{Cell, RefCell};

use fragloom::trial::{Class, Stage};
use fragloom::{Document, Encoding, Engine, EngineOptions, Node, Options, Pixels};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

/// Pixel x shows call number x: red is the method, green its argument, and blue the result of the whole.
const ROOT: &str = "int calls = 0; ivec2 seen = ivec2(0);
    void note(int method, int argument) { if (calls++ == int(gl_FragCoord.x)) seen = ivec2(method, argument); }
    int f(int a) { note(255, a); return a; }
    void main() { int result = f(1); color = vec4(seen, result % 256, 255) / 255.; }";
const WIDTH: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Role {
    Primary,
    Before,
    After,
    Around,
}

#[derive(Clone, Copy, Debug)]
enum Next {
    Never,
    Same,
    Changed,
    IfThere,
}

#[derive(Clone, Debug)]
struct Definition {
    superclasses: Vec<usize>,
    methods: Vec<(Role, Next)>,
}

/// Classes that inherit from earlier ones; the last is drawn.
fn graphs() -> impl Strategy<Value = Vec<Definition>> {
    let role = prop::sample::select(vec![Role::Primary, Role::Before, Role::After, Role::Around]);
    let next =
        prop_oneof![1 => Just(Next::Never), 8 => prop::sample::select(vec![Next::Same, Next::Changed, Next::IfThere])];
    let class = (prop::collection::vec(any::<Index>(), 1..4), any::<bool>(), prop::collection::vec((role, next), 0..4));
    prop::collection::vec(class, 3..9).prop_map(|classes| {
        let define = |(position, (picks, tidy, methods)): (usize, (Vec<Index>, bool, _))| {
            let mut superclasses: Vec<usize> = Vec::new();
            for pick in picks.iter().filter(|_| position > 0).map(|pick| pick.index(position)) {
                superclasses.extend((!superclasses.contains(&pick)).then_some(pick));
            }
            if tidy {
                superclasses.sort_by_key(|superclass| std::cmp::Reverse(*superclass));
            }
            Definition { superclasses, methods }
        };
        classes.into_iter().enumerate().map(define).collect()
    })
}

fn number(class: usize, method: usize) -> u8 {
    (1 + 4 * class + method) as u8
}

fn glsl(class: usize, definition: &Definition) -> String {
    let method = |(position, (role, next)): (usize, &(Role, Next))| {
        let id = number(class, position);
        let result = match next {
            Next::Never => "a",
            Next::Same => "call_next_method()",
            Next::Changed => "call_next_method(a + 1)",
            Next::IfThere => "(next_method_p ? maybe_call_next_method() : 0)",
        };
        match role {
            Role::Primary => format!("int f(int a) {{ note({id}, a); return {result} * 3 % 1009 + {id}; }}\n"),
            Role::Around => format!("int f@around(int a) {{ note({id}, a); return {result} * 3 % 1009 + {id}; }}\n"),
            Role::Before => format!("void f@before(int b) {{ note({id}, b); }}\n"),
            Role::After => format!("int f@after(int c) {{ note({id}, c); return 0; }}\n"),
        }
    };
    definition.methods.iter().enumerate().map(method).collect()
}

/// Section 4.3.5 of the Common Lisp standard, step by step. None where the orders contradict each other.
fn precedence(graph: &[Definition]) -> Option<Vec<usize>> {
    let mut left = vec![graph.len() - 1];
    for class in (0..graph.len()).rev() {
        let new: Vec<usize> = graph[class].superclasses.iter().copied().filter(|own| !left.contains(own)).collect();
        left.extend(if left.contains(&class) { new } else { Vec::new() });
    }
    let local_order = |class: &usize| {
        std::iter::once(*class).chain(graph[*class].superclasses.clone()).zip(graph[*class].superclasses.clone())
    };
    let pairs: Vec<(usize, usize)> = left.iter().flat_map(local_order).collect();
    let mut list: Vec<usize> = Vec::new();
    while !left.is_empty() {
        let is_free = |class: &usize| pairs.iter().all(|(earlier, later)| later != class || list.contains(earlier));
        let rightmost_subclass = |class: &usize| list.iter().rposition(|own| graph[*own].superclasses.contains(class));
        let next = left.iter().copied().filter(is_free).max_by_key(rightmost_subclass)?;
        left.retain(|class| *class != next);
        list.push(next);
    }
    Some(list)
}

/// The applicable methods, most specific first, and the calls so far.
struct Model {
    methods: Vec<(u8, Role, Next)>,
    calls: Vec<[u8; 2]>,
}

impl Model {
    fn with_role(&self, role: Role) -> Vec<(u8, Next)> {
        self.methods.iter().filter(|method| method.1 == role).map(|method| (method.0, method.2)).collect()
    }

    fn chain(&mut self, methods: &[(u8, Next)], argument: u8, last: fn(&mut Self, u8) -> u32) -> u32 {
        let Some(((id, next), rest)) = methods.split_first() else { return last(self, argument) };
        self.calls.push([*id, argument]);
        let result = match next {
            Next::Never => argument.into(),
            Next::Same | Next::IfThere => self.chain(rest, argument, last),
            Next::Changed => self.chain(rest, argument + 1, last),
        };
        result * 3 % 1009 + u32::from(*id)
    }

    fn inside_the_arounds(&mut self, argument: u8) -> u32 {
        self.calls.extend(self.with_role(Role::Before).iter().map(|(id, _)| [*id, argument]));
        let result = self.chain(&self.with_role(Role::Primary), argument, |model, argument| {
            model.calls.push([255, argument]);
            argument.into()
        });
        self.calls.extend(self.with_role(Role::After).iter().rev().map(|(id, _)| [*id, argument]));
        result
    }
}

fn expected_pixels(graph: &[Definition]) -> Option<Vec<u8>> {
    let own = |class: usize| {
        graph[class].methods.iter().enumerate().rev().map(move |(at, (role, next))| (number(class, at), *role, *next))
    };
    let mut model = Model { methods: precedence(graph)?.into_iter().flat_map(own).collect(), calls: Vec::new() };
    let result = model.chain(&model.with_role(Role::Around), 1, Model::inside_the_arounds);
    model.calls.resize(WIDTH, [0; 2]);
    Some(model.calls.into_iter().flat_map(|[method, argument]| [method, argument, result as u8, 255]).collect())
}

#[test]
fn methods_run_in_the_order_of_clos() {
    let engine = RefCell::new(Engine::new(&EngineOptions::default()).unwrap());
    let config = Config { cases: 64, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() };
    let refused = Cell::new(0);
    let outcome = TestRunner::new(config).run(&graphs(), |graph| {
        let mut options = Options::default();
        options.classes.define(Class::entity("root", &[]).shader(Stage::Fragment, ROOT));
        for (position, definition) in graph.iter().enumerate() {
            let names: Vec<String> = definition.superclasses.iter().map(|own| format!("c{own}")).collect();
            let superclasses: Vec<&str> = names.iter().map(String::as_str).chain(["root"]).collect();
            let class = Class::entity(&format!("c{position}"), &superclasses);
            options.classes.define(class.shader(Stage::Fragment, glsl(position, definition).as_str()));
        }
        let shader = Node::new("shader").with("class", format!("c{}", graph.len() - 1));
        let window = Node::new("window").with("size", [WIDTH as f64, 1.0]).with_child(shader);
        let mut document = Document::from_nodes(vec![window], &options);
        let moment = document.clock(None).at(0);
        let drawn = match engine.borrow_mut().picture(&mut document, &moment, Encoding::default()).map(|own| own.pixels)
        {
            Ok(Pixels::U8(pixels)) => Some(pixels),
            Err(error) if error.message.ends_with("cannot be put in order") => None,
            other => panic!("{:?}", other.err()),
        };
        refused.set(refused.get() + usize::from(drawn.is_none()));
        prop_assert_eq!(drawn, expected_pixels(&graph));
        Ok(())
    });
    outcome.unwrap();
    assert!((1..32).contains(&refused.get()), "both kinds of graph are tried: {} were refused", refused.get());
}
