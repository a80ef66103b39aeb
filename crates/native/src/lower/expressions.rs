//! Expressions: the order in which their parts run, and which products are fused with a sum.

use fragloom_base::deeper;
use fragloom_glsl::ast::{Call, Expr};
use fragloom_glsl::types::{Scalar, Shape, SymbolKind, literal};
use fragloom_glsl::words::is_assignment;

use super::Lowering;
use super::operators::{self, Term};
use super::place::{Home, Operand, Place, elements, is_kept_in_memory};
use crate::ir::{Arithmetic, Value};

/// A side of `&&`, `||` or `? :` with no more parts than this, and no effect, runs whether or not it is needed.
const MOST_PARTS_UNGUARDED: usize = 8;

impl Lowering<'_> {
    /// A variable's place is only read later, so that it can be written too.
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Place {
        match expr {
            Expr::Name(name) => self.binding(name.symbol.as_ref().expect("the survey has found each name")),
            Expr::Literal(text) => {
                let (number, scalar) = literal(&text.name).expect("the survey has read each number");
                let bits = if scalar.is_integer() { number as u32 } else { super::uniforms::bits(number, scalar) };
                Operand::scalar(scalar, self.b.constant(bits)).into()
            }
            _ => deeper(|| self.operation(expr)),
        }
    }

    pub(super) fn operand(&mut self, expr: &Expr) -> Operand {
        let place = self.evaluate(expr);
        self.read_operand(&place)
    }

    pub(super) fn read_operand(&mut self, place: &Place) -> Operand {
        Operand { shape: place.ty.shape().expect("an operand has been checked to be numbers"), words: self.read(place) }
    }

    pub(super) fn word(&mut self, scalar: &Expr) -> Value {
        self.operand(scalar).words[0]
    }

    fn operation(&mut self, expr: &Expr) -> Place {
        match expr {
            Expr::Prefix(operator @ ("++" | "--"), place) => self.count(place, operator).1.into(),
            Expr::Postfix(place, operator) => self.count(place, operator).0.into(),
            Expr::Prefix(operator, operand) => {
                let operand = self.operand(operand);
                operators::unary(&mut self.b, operator, operand).into()
            }
            Expr::Binary(place, "=", value) => self.assignment(place, value),
            Expr::Binary(left, operator @ ("&&" | "||"), right) => self.logical(left, *operator == "||", right).into(),
            Expr::Binary(left, operator @ ("==" | "!="), right) => self.equality(left, *operator == "!=", right).into(),
            Expr::Binary(place, operator, value) if is_assignment(operator) => {
                let (place, value) = (self.evaluate(place), self.term(value));
                let own = Term::Whole(self.read_operand(&place));
                let result = operators::binary(&mut self.b, own, &operator[..operator.len() - 1], value);
                self.write(&place, &result.words);
                result.into()
            }
            Expr::Binary(left, operator, right) => {
                let (left, right) = (self.term(left), self.term(right));
                operators::binary(&mut self.b, left, operator, right).into()
            }
            Expr::Conditional(parts) => self.conditional(parts),
            Expr::Sequence(parts) => {
                parts.iter().map(|part| self.evaluate(part)).reduce(|_, last| last).expect("a sequence has parts")
            }
            Expr::Call(call) => self.call(call),
            Expr::Index(whole, index) => {
                let (whole, index) = (self.evaluate(whole), self.operand(index));
                self.element(whole, &index)
            }
            Expr::Field(whole, name) => self.evaluate(whole).field(&name.name),
            Expr::Length(whole) => Operand::scalar(Scalar::Int, self.b.int(elements(&whole.ty()).1 as i32)).into(),
            Expr::Name(_) | Expr::Literal(_) | Expr::List(_) => unreachable!("it is no operation"),
        }
    }

    fn call(&mut self, call: &Call) -> Place {
        match call.name.symbol.as_deref().map(|symbol| (symbol, &symbol.kind)) {
            Some((symbol, SymbolKind::Function { .. })) => {
                self.at(&call.name.span, |this| this.call_function(symbol, &call.arguments))
            }
            Some((symbol, SymbolKind::BuiltInFunction { .. })) => {
                self.at(&call.name.span, |this| this.call_built_in(symbol, &call.arguments))
            }
            _ => self.construct(call.name.ty(), &call.arguments),
        }
    }

    /// An operand. If it is written as a product, that is left for a sum to fuse. Fusing goes by the syntax alone, so
    /// that a formula gives the same bits wherever it stands.
    fn term(&mut self, expr: &Expr) -> Term {
        match expr {
            Expr::Binary(left, "*", right) if !self.shader.survey.is_precise => {
                let (left, right) = deeper(|| (self.operand(left), self.operand(right)));
                Term::product(&mut self.b, left, right)
            }
            _ => Term::Whole(self.operand(expr)),
        }
    }

    /// `++` or `--`. Gives the value before it, and after.
    fn count(&mut self, place: &Expr, operator: &str) -> (Operand, Operand) {
        let place = self.evaluate(place);
        let before = self.read_operand(&place);
        let scalar = before.shape.scalar;
        let one = Term::Whole(Operand::scalar(scalar, self.b.constant(super::uniforms::bits(1.0, scalar))));
        let after = operators::binary(&mut self.b, Term::Whole(before.clone()), &operator[1..], one);
        self.write(&place, &after.words);
        (before, after)
    }

    fn assignment(&mut self, place: &Expr, value: &Expr) -> Place {
        let (place, value) = (self.evaluate(place), self.evaluate(value));
        if is_kept_in_memory(&place.ty) {
            self.copy(&place, value);
            return place;
        }
        let words = self.read(&value);
        self.write(&place, &words);
        Place::new(place.ty, Home::Values(words))
    }

    fn equality(&mut self, left: &Expr, is_negated: bool, right: &Expr) -> Operand {
        let left = self.evaluate(left);
        let (own, right) = (self.read(&left), self.evaluate(right));
        let other = if self.has_failed() { own.clone() } else { self.read(&right) };
        let equal = operators::all_equal(&mut self.b, &left.ty, &own, &other);
        Operand::scalar(Scalar::Bool, if is_negated { self.b.not(equal) } else { equal })
    }

    fn logical(&mut self, left: &Expr, is_or: bool, right: &Expr) -> Operand {
        let left = self.word(left);
        if is_slight(right) {
            let right = self.word(right);
            return Operand::scalar(Scalar::Bool, if is_or { self.b.or(left, right) } else { self.b.and(left, right) });
        }
        let outer = self.b.variable_count();
        let result = self.b.variable(if is_or { Value::TRUE } else { Value::FALSE });
        let is_open = if is_or { self.b.not(left) } else { left };
        self.b.begin_if(is_open);
        let right = self.word(right);
        self.b.set(result, right);
        self.b.end_if();
        let result = self.b.get(result);
        self.b.keep_variables(outer);
        Operand::scalar(Scalar::Bool, result)
    }

    fn conditional(&mut self, [condition, yes, no]: &[Expr; 3]) -> Place {
        // The sides have one type. Long chains are on the second, so the first is the quicker to ask.
        let (condition, ty) = (self.word(condition), yes.ty());
        if ty.shape().is_some() && is_slight(yes) && is_slight(no) {
            let (yes, no) = (self.operand(yes), self.operand(no));
            let words = yes.words.iter().zip(no.words).map(|(&yes, no)| self.b.select(condition, yes, no));
            return Place::new(ty, Home::Values(words.collect()));
        }
        let outer = self.b.variable_count();
        let result = if is_kept_in_memory(&ty) { self.allocate(ty) } else { self.initial(ty, None, true) };
        let side = |this: &mut Self, value| {
            let value = this.evaluate(value);
            this.assign(&result, value);
        };
        self.b.begin_if(condition);
        side(self, yes);
        self.b.begin_else();
        side(self, no);
        self.b.end_scope();
        let result = if result.memory().is_some() { result } else { self.snapshot(result, false) };
        self.b.keep_variables(outer);
        result
    }
}

/// Whether it has no effect, and costs less than a branch round it.
fn is_slight(expr: &Expr) -> bool {
    let (mut waiting, mut parts) = (vec![expr], 0);
    while let Some(part) = waiting.pop() {
        parts += 1;
        match part {
            _ if parts > MOST_PARTS_UNGUARDED => return false,
            Expr::Name(_) | Expr::Literal(_) => {}
            Expr::Prefix("-" | "+" | "!" | "~", only) | Expr::Field(only, _) => waiting.push(only),
            Expr::Binary(left, operator, right) if !is_assignment(operator) => waiting.extend([&**left, &**right]),
            Expr::Call(call) if Shape::of(&call.name.name).is_some() => waiting.extend(&call.arguments),
            _ => return false,
        }
    }
    true
}
