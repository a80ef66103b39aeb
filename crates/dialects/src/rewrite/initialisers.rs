//! Turns the initialisers that came with GLSL 4.20 into those of 3.30.

use fragloom_glsl::ast::{Call, Expr, Ident, Item, Stmt, Variables};
use fragloom_glsl::visit::Visitor;
use fragloom_glsl::words::Shape;

use super::{Layout, Layouts};

/// Replaces braces with constructors, where the type has one.
pub(super) fn replace_braces(items: &mut [Item]) {
    Braces::default().items(items);
}

#[derive(Default)]
struct Braces {
    layouts: Layouts,
}

impl Visitor for Braces {
    fn body(&mut self, body: &mut Vec<Stmt>) {
        let scope = self.layouts.enter_scope();
        body.iter_mut().for_each(|statement| self.statement(statement));
        self.layouts.leave_scope(scope);
    }

    fn variables(&mut self, variables: &mut Variables) {
        // A type past the limits is reported by the rewrites that cannot do without it.
        let layouts = self.layouts.declare(variables).unwrap_or_default();
        for (declarator, layout) in variables.declarators.iter_mut().zip(layouts) {
            declarator.initialiser.iter_mut().for_each(|value| construct(value, &layout));
        }
    }

    fn expr(&mut self, _: &mut Expr) {}
}

fn construct(value: &mut Expr, layout: &Layout) {
    let Expr::List(parts) = value else { return };
    let (mut base, mut arrays) = (layout, Vec::new());
    while let Layout::Array { element, .. } = base {
        base = element;
        arrays.push(None);
    }
    let (Layout::Plain(name) | Layout::Struct { name: Some(name), .. }) = base else { return };
    match layout {
        Layout::Array { element, .. } => parts.iter_mut().for_each(|part| construct(part, element)),
        Layout::Struct { fields, .. } => {
            parts.iter_mut().zip(fields).for_each(|(part, (_, field))| construct(part, field))
        }
        Layout::Plain(_) => {
            if let Some(matrix) = Shape::of(&name.name).filter(|shape| shape.columns > 1) {
                let letter = if matrix.scalar == "double" { "d" } else { "" };
                let column = Layout::Plain(Ident::new(format!("{letter}vec{}", matrix.rows)));
                parts.iter_mut().for_each(|part| construct(part, &column));
            }
        }
    }
    // Braces that do not fit the type are left for the driver to report.
    if parts.iter().any(|part| matches!(part, Expr::List(_))) {
        return;
    }
    *value =
        Expr::Call(Box::new(Call { name: Ident::new(name.name.clone()), arrays, arguments: std::mem::take(parts) }));
}
