//! Has a division by zero give an infinity, as GLSL ES says that it must.
//!
//! llvmpipe gives rubbish where it finds the divisor to be zero while it compiles. So such a zero becomes the least
//! denormal number, which the hardware takes for zero.

use fragloom_glsl::ast::{ArraySizes, Expr, Item, Name, Type, Variables};
use fragloom_glsl::visit::{Visitor, walk_expr, walk_type, walk_variables};
use fragloom_glsl::words::Shape;
use fragloom_glsl::{Constants, generated_items};
use rustc_hash::FxHashSet;

pub(super) fn define_division(items: &mut Vec<Item>) {
    let mut doubles = Doubles(false);
    doubles.items(items);
    if doubles.0 {
        // Then it was not written for a browser.
        return;
    }
    let mut divisions = Divisions::default();
    divisions.items(items);
    if !divisions.has_any {
        return;
    }
    let vectors = ["float", "int", "uint"].into_iter().flat_map(|scalar| (1..=4).map(move |rows| (scalar, 1, rows)));
    let matrices = (2..=4).flat_map(|columns| (2..=4).map(move |rows| ("float", columns, rows)));
    let define = |(scalar, columns, rows)| {
        let value =
            if (scalar, columns) == ("float", 1) { "uintBitsToFloat(max(floatBitsToUint(x), 1u))" } else { "x" };
        format!("{0} fl_divisor({0} x) {{ return {value}; }}", Shape { scalar, columns, rows })
    };
    items.splice(0..0, generated_items(&String::from_iter(vectors.chain(matrices).map(define))));
}

/// Whether anything is declared with doubles.
struct Doubles(bool);

impl Visitor for Doubles {
    fn ty(&mut self, ty: &mut Type) {
        self.0 |= ty.name().and_then(|name| Shape::of(&name.name)).is_some_and(|shape| shape.scalar == "double");
        walk_type(self, ty);
    }

    fn expr(&mut self, _: &mut Expr) {}
}

#[derive(Default)]
struct Divisions {
    constants: Constants,
    /// Of constants, which a constant expression may divide by, and of uniforms.
    fixed: FxHashSet<Name>,
    has_any: bool,
}

impl Divisions {
    /// Longer expressions are left alone: they are seldom constant, and drivers have quicker forms for some.
    fn may_fold_to_zero(&self, divisor: &Expr) -> bool {
        match (divisor, self.constants.value(divisor)) {
            (_, Some(constant)) => constant.numbers.contains(&0.0),
            (Expr::Call(cast), _) => cast.name.is("float") && cast.arguments.iter().any(|it| self.may_fold_to_zero(it)),
            _ => divisor.root().is_some_and(|root| !self.fixed.contains(&root.name) && !root.is("iResolution")),
        }
    }
}

impl Visitor for Divisions {
    fn variables(&mut self, variables: &mut Variables) {
        if !variables.has("const") && !variables.has("uniform") {
            return walk_variables(self, variables);
        }
        self.constants.declare(variables);
        self.fixed.extend(variables.declarators.iter().map(|declarator| declarator.name.name.clone()));
    }

    fn array_sizes(&mut self, _: &mut ArraySizes) {}

    fn expr(&mut self, expr: &mut Expr) {
        walk_expr(self, expr);
        if let Expr::Binary(_, "/" | "/=", divisor) = expr
            && self.may_fold_to_zero(divisor)
        {
            **divisor = Expr::call("fl_divisor", vec![Expr::clone(divisor)]);
            self.has_any = true;
        }
    }
}
