//! Statements.

use fragloom_base::deeper;
use fragloom_glsl::ast::{Declarator, Expr, Stmt, StmtKind};
use fragloom_glsl::types::Type;

use super::Lowering;
use super::place::{Place, is_kept_in_memory};
use super::survey::Key;
use crate::ir::{Arithmetic, BlockId};

impl Lowering<'_> {
    pub(super) fn block(&mut self, body: &[Stmt]) {
        let outer = self.b.variable_count();
        body.iter().for_each(|statement| self.statement(statement));
        self.b.keep_variables(outer);
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        if self.b.is_reachable() && !self.has_failed() {
            self.at(&statement.span, |this| deeper(|| this.reached_statement(statement)));
        }
    }

    fn reached_statement(&mut self, statement: &Stmt) {
        match &statement.kind {
            StmtKind::Empty | StmtKind::Case(_) | StmtKind::Unparsed(_) => {}
            StmtKind::Declaration(_) => declarators(statement).iter().for_each(|one| self.declare(one, false)),
            StmtKind::Expr(expr) => drop(self.evaluate(expr)),
            StmtKind::Block(body) => self.block(body),
            StmtKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    let condition = self.word(condition);
                    self.b.begin_if(condition);
                    self.block(body);
                    self.b.begin_else();
                }
                self.block(otherwise.as_deref().unwrap_or_default());
                branches.iter().for_each(|_| self.b.end_scope());
            }
            StmtKind::Switch { value, body } => self.switch(value, body),
            StmtKind::For { start, condition, step, body } => {
                let outer = self.b.variable_count();
                self.statement(start);
                self.repeat(Some(condition), body, |this, _| step.iter().for_each(|step| drop(this.evaluate(step))));
                self.b.keep_variables(outer);
            }
            StmtKind::While { condition, body } => self.repeat(Some(condition), body, |_, _| {}),
            StmtKind::DoWhile { body, condition } => self.repeat(None, body, |this, exit| this.test(condition, exit)),
            StmtKind::Return(value) => {
                if let Some((value, result)) = value.as_ref().zip(self.frame.result.clone()) {
                    let value = self.evaluate(value);
                    self.assign(&result, value);
                }
                self.b.jump(self.frame.exit);
            }
            StmtKind::Break => self.b.jump(*self.frame.breaks.last().expect("a `break` has been checked")),
            StmtKind::Continue => self.b.jump(*self.frame.continues.last().expect("a `continue` has been checked")),
            StmtKind::Discard => self.discard(),
        }
    }

    /// One that may be jumped over is left as zero, to be set where it stands.
    pub(super) fn declare(&mut self, Declarator { name, initialiser, .. }: &Declarator, is_jumped_over: bool) {
        let Some(key) = name.symbol.as_ref().map(Key::of) else { return };
        let is_written = is_jumped_over || self.shader.survey.written.contains(&key);
        let place = self.initial(name.ty(), initialiser.as_ref().filter(|_| !is_jumped_over), is_written);
        self.frame.bindings.insert(key, place);
    }

    /// A new variable. With no initialiser it is zero.
    pub(super) fn initial(&mut self, ty: Type, initialiser: Option<&Expr>, is_written: bool) -> Place {
        if initialiser.is_none() && is_kept_in_memory(&ty) {
            let place = self.allocate(ty);
            self.clear(&place);
            return place;
        }
        let value = initialiser.map_or_else(|| Place::zeros(ty), |value| self.evaluate(value));
        self.snapshot(value, is_written)
    }

    /// `condition` is tested before each turn, and `end_turn` runs after it. That is given the way out.
    fn repeat(&mut self, condition: Option<&Stmt>, body: &[Stmt], end_turn: impl FnOnce(&mut Self, BlockId)) {
        let exit = self.b.begin_scope();
        self.b.begin_loop(&[]);
        if let Some(StmtKind::Expr(condition)) = condition.map(|condition| &condition.kind) {
            self.test(condition, exit);
        }
        for declared in condition.map(declarators).unwrap_or_default() {
            self.declare(declared, false);
            self.test(&Expr::Name(declared.name.clone()), exit);
        }
        self.frame.breaks.push(exit);
        self.frame.continues.push(self.b.begin_scope());
        self.block(body);
        self.b.end_scope();
        self.frame.continues.pop();
        self.frame.breaks.pop();
        end_turn(self, exit);
        self.b.end_loop();
        self.b.end_scope();
    }

    fn test(&mut self, condition: &Expr, exit: BlockId) {
        let holds = self.word(condition);
        let fails = self.b.not(holds);
        self.b.jump_if(fails, exit);
    }
}

pub fn declarators(statement: &Stmt) -> &[Declarator] {
    statement.variables().map_or(&[], |variables| &variables.declarators)
}
