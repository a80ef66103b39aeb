//! A program that writes one of its variables in place of its colour.

use crate::ast::{Expr, Function, Ident, Item, Stmt, StmtKind, Variables};
use crate::visit::{EachStatement, Visitor, walk_expr, walk_function, walk_statement, walk_variables};
use crate::{generated_items, generated_statements};

use super::Linked;

impl Linked {
    /// Shows the variable that is named at one place in the fragment stage, as the statement there leaves it. Where
    /// that runs several times the last counts, and where it never runs the pixel is zero.
    ///
    /// None if no variable is named there. One that is not a number or a vector is left for the driver to refuse.
    pub fn showing(&self, is_chosen: &dyn Fn(&Ident) -> bool) -> Option<Self> {
        let (mut finder, mut linked) = (Finder { is_chosen, found: None, captured: false }, self.clone());
        finder.items(&mut linked.fragment.items);
        linked.colour = match finder.found {
            Some(global) => format!("fl_show({})", global.name),
            None if finder.captured => {
                if std::mem::take(&mut linked.discards) {
                    EachStatement(stop_in_place_of_discarding).items(&mut linked.fragment.items);
                }
                "fl_shown".to_owned()
            }
            None => return None,
        };
        for item in &mut linked.fragment.items {
            if let Item::Function(Function { name, body: Some(body), .. }) = item
                && name.is("fl_run")
            {
                body.splice(0..0, generated_statements("fl_shown = vec4(0.); fl_has_stopped = false;"));
            }
        }
        linked.fragment.items.splice(0..0, generated_items(&conversions()));
        Some(linked)
    }
}

/// A discarded pixel would show nothing. So it runs on to the end, with no loops and no more captures.
fn stop_in_place_of_discarding(statement: &mut Stmt) {
    match &mut statement.kind {
        StmtKind::Discard => statement.kind = StmtKind::Block(generated_statements("fl_has_stopped = true;")),
        StmtKind::For { body, .. } | StmtKind::While { body, .. } | StmtKind::DoWhile { body, .. } => {
            body.splice(0..0, generated_statements("if (fl_has_stopped) break;"));
        }
        _ => {}
    }
}

fn capture_of(variable: Ident) -> Expr {
    Expr::call("fl_capture", vec![Expr::call("fl_show", vec![Expr::Name(variable)])])
}

/// An overload for each type, which leaves it to the driver to know the variable's.
fn conversions() -> String {
    let overloads = [("float", ""), ("int", "i"), ("uint", "u"), ("bool", "b")].map(|(scalar, prefix)| {
        format!(
            "vec4 fl_show({scalar} v) {{ return vec4(vec3(v), 1.); }}
             vec4 fl_show({prefix}vec2 v) {{ return vec4(v, 0., 1.); }}
             vec4 fl_show({prefix}vec3 v) {{ return vec4(v, 1.); }}
             vec4 fl_show({prefix}vec4 v) {{ return vec4(v); }}"
        )
    });
    let capture = "bool fl_capture(vec4 v) { if (!fl_has_stopped) fl_shown = v; return true; }";
    format!("vec4 fl_shown; bool fl_has_stopped; {capture} {}", overloads.concat())
}

struct Finder<'a> {
    is_chosen: &'a dyn Fn(&Ident) -> bool,
    /// The chosen name, from when it is met until a place has been found to capture it.
    found: Option<Ident>,
    captured: bool,
}

impl Finder<'_> {
    fn meet(&mut self, ident: &Ident) {
        if !self.captured && (self.is_chosen)(ident) {
            self.found = Some(ident.clone());
        }
    }

    fn capture(&mut self, body: &mut Vec<Stmt>, index: usize) {
        if let Some(ident) = self.found.take() {
            body.insert(index, capture_of(ident).into());
            self.captured = true;
        }
    }

    /// Has each test of a loop's condition capture it.
    fn capture_in(&mut self, condition: &mut Expr) {
        if let Some(ident) = self.found.take() {
            *condition = Expr::binary(capture_of(ident), "&&", condition.clone());
            self.captured = true;
        }
    }
}

impl Visitor for Finder<'_> {
    fn function(&mut self, function: &mut Function) {
        let global = self.found.take();
        walk_function(self, function);
        if let Some(body) = &mut function.body {
            function.parameters.iter().flat_map(|parameter| &parameter.name).for_each(|name| self.meet(name));
            self.capture(body, 0);
        }
        self.found = global;
    }

    fn variables(&mut self, variables: &mut Variables) {
        variables.declarators.iter().for_each(|declarator| self.meet(&declarator.name));
        walk_variables(self, variables);
    }

    fn body(&mut self, body: &mut Vec<Stmt>) {
        let in_condition = self.found.take();
        for index in 0..body.len() {
            self.statement(&mut body[index]);
            let is_plain = matches!(body[index].kind, StmtKind::Declaration(_) | StmtKind::Expr(_));
            self.capture(body, index + usize::from(is_plain));
        }
        self.found = in_condition;
    }

    fn statement(&mut self, statement: &mut Stmt) {
        walk_statement(self, statement);
        match &mut statement.kind {
            // What a loop declares exists only inside it.
            StmtKind::For { body, .. } => self.capture(body, 0),
            StmtKind::While { condition, body } => match &mut condition.kind {
                StmtKind::Expr(condition) => self.capture_in(condition),
                _ => self.capture(body, 0),
            },
            StmtKind::DoWhile { condition, .. } => self.capture_in(condition),
            _ => {}
        }
    }

    fn expr(&mut self, expr: &mut Expr) {
        if let Expr::Name(ident) = expr {
            self.meet(ident);
        }
        walk_expr(self, expr);
    }
}
