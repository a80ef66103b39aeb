//! Starts variables at zero, as browsers do.

use fragloom_base::{Diagnostic, Result};
use fragloom_glsl::ast::{
    BaseType, Declaration, Declarator, Expr, Function, Ident, Item, Stmt, StmtKind, Type, Variables, has_qualifier,
};
use fragloom_glsl::visit::{EachStatement, Visitor, walk_statement};
use fragloom_glsl::words::Shape;

use super::{Layout, Layouts};

/// The most fields of structs that are set in one shader. Structs of structs can double it with each line.
const MAX_STEPS: usize = 200_000;

/// Sets locals and `out` parameters to zero, and the result of a function that runs off its end.
pub(crate) fn zero_locals(items: &mut [Item]) -> Result<()> {
    let mut locals = Locals::default();
    locals.items(items);
    locals.error.map_or(Ok(()), Err)
}

fn zero_of(ty: &Ident) -> Option<Expr> {
    Shape::of(&ty.name).map(|_| Expr::call(ty.name.clone(), vec![Expr::literal("0")]))
}

/// Makes the statements that clear a variable of any type.
#[derive(Default)]
pub(crate) struct Zeroer {
    steps: usize,
}

impl Zeroer {
    pub fn clear(&mut self, variable: &Ident, layout: &Layout, output: &mut Vec<Stmt>) -> Result<()> {
        self.clear_part(Expr::Name(variable.clone()), layout, output)
            .map_err(|error| error.at(variable.span.location()))
    }

    fn clear_part(&mut self, part: Expr, layout: &Layout, output: &mut Vec<Stmt>) -> Result<()> {
        match layout {
            Layout::Plain(ty) => output.extend(zero_of(ty).map(|zero| Expr::binary(part, "=", zero).into())),
            Layout::Array { is_sized: false, .. } => {}
            Layout::Array { element, depth, .. } => {
                self.spend(*depth)?;
                let counter = Ident::new(format!("fl_index{depth}"));
                let count = || Box::new(Expr::Name(counter.clone()));
                let mut body = Vec::new();
                self.clear_part(Expr::Index(Box::new(part.clone()), count()), element, &mut body)?;
                let first =
                    Declarator { name: counter.clone(), arrays: Vec::new(), initialiser: Some(Expr::literal("0")) };
                let start =
                    Variables { qualifiers: Vec::new(), ty: Type::named(Ident::new("int")), declarators: vec![first] };
                let condition = Box::new(Expr::Binary(count(), "<", Box::new(Expr::Length(Box::new(part)))).into());
                let step = Some(Expr::Postfix(count(), "++"));
                output.push(StmtKind::For { start: Box::new(start.into()), condition, step, body }.into());
            }
            Layout::Struct { fields, .. } => {
                for (name, field) in fields {
                    self.spend(1)?;
                    self.clear_part(Expr::Field(Box::new(part.clone()), Ident::new(name.clone())), field, output)?;
                }
            }
        }
        Ok(())
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        Err(Diagnostic::error(format!("more fields must be set to zero than the limit of {MAX_STEPS}")))
    }
}

#[derive(Default)]
struct Locals {
    layouts: Layouts,
    zeroer: Zeroer,
    error: Option<Diagnostic>,
}

impl Locals {
    fn keep_error<T: Default>(&mut self, result: Result<T>) -> T {
        result.unwrap_or_else(|error| {
            self.error.get_or_insert(error);
            T::default()
        })
    }

    /// Gives scalars, vectors and matrices an initialiser, and returns the statements that must follow for the rest.
    fn initialise(&mut self, variables: &mut Variables) -> Result<Vec<Stmt>> {
        let layouts = self.layouts.declare(variables)?;
        let (mut following, mut cut) = (Vec::new(), None);
        let ty = variables
            .ty
            .name()
            .map(|name| Type { base: BaseType::Named(name.clone()), arrays: variables.ty.arrays.clone() });
        for (index, (declarator, layout)) in variables.declarators.iter_mut().zip(layouts).enumerate() {
            if let (None, Layout::Plain(ty)) = (&declarator.initialiser, &*layout) {
                declarator.initialiser = zero_of(ty);
            }
            let is_set = declarator.initialiser.is_some();
            // A later initialiser may read what is cleared here, so it needs a declaration of its own.
            if let Some(ty) = ty.as_ref().filter(|_| cut.is_some() || is_set && !following.is_empty()) {
                cut.get_or_insert(index);
                following.push(
                    Variables { qualifiers: Vec::new(), ty: ty.clone(), declarators: vec![declarator.clone()] }.into(),
                );
            }
            if !is_set {
                self.zeroer.clear(&declarator.name, &layout, &mut following)?;
            }
        }
        variables.declarators.truncate(cut.unwrap_or(usize::MAX));
        Ok(following)
    }

    fn statements_after(&mut self, statement: &mut Stmt) -> Vec<Stmt> {
        let Some(variables) = statement.variables_mut() else { return Vec::new() };
        let following = self.initialise(variables);
        self.keep_error(following)
    }

    fn clear_outputs(&mut self, function: &Function) -> Result<Vec<Stmt>> {
        let mut statements = Vec::new();
        for parameter in function.parameters.iter().filter(|parameter| has_qualifier(&parameter.qualifiers, "out")) {
            if let Some(name) = &parameter.name {
                self.zeroer.clear(name, &*self.layouts.of_type(&parameter.ty)?, &mut statements)?;
            }
        }
        Ok(statements)
    }

    /// Moves the start of a `for` loop in front of it, where statements must follow that start.
    fn clear_loop_variables(&mut self, statement: &mut Stmt) {
        let StmtKind::For { start, .. } = &mut statement.kind else { return };
        let mut block = self.statements_after(start);
        if !block.is_empty() {
            block.insert(0, std::mem::replace(start, StmtKind::Empty.into()));
            block.push(std::mem::replace(statement, StmtKind::Empty.into()));
            statement.kind = StmtKind::Block(block);
        }
    }
}

impl Visitor for Locals {
    fn declaration(&mut self, _: &mut Declaration) {}

    fn items(&mut self, items: &mut [Item]) {
        for item in items {
            if let Item::Function(function) = item {
                self.function(function);
            } else if let Some(variables) = item.variables() {
                let layouts = self.layouts.declare(variables);
                self.keep_error(layouts);
            }
        }
    }

    fn function(&mut self, function: &mut Function) {
        let clearing = self.clear_outputs(function);
        let clearing = self.keep_error(clearing);
        let Some(body) = &mut function.body else { return };
        self.body(body);
        body.splice(0..0, clearing);
        let is_return = |statement: &Stmt| matches!(statement.kind, StmtKind::Return(_));
        if !body.last().is_some_and(is_return) && function.returns.arrays.is_empty() {
            // With no `return` at all it is a mistake, which the driver reports.
            let mut returns = false;
            EachStatement(|statement: &mut Stmt| returns |= is_return(statement)).body(body);
            let zero = function.returns.name().and_then(zero_of).filter(|_| returns);
            body.extend(zero.map(|zero| StmtKind::Return(Some(zero)).into()));
        }
    }

    fn body(&mut self, body: &mut Vec<Stmt>) {
        let scope = self.layouts.enter_scope();
        for mut statement in std::mem::take(body) {
            walk_statement(self, &mut statement);
            self.clear_loop_variables(&mut statement);
            let following = self.statements_after(&mut statement);
            body.push(statement);
            body.extend(following);
        }
        self.layouts.leave_scope(scope);
    }

    fn expr(&mut self, _: &mut Expr) {}
}
