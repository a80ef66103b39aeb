//! Prints expressions, with the parentheses that their shape needs.

use super::Printer;
use crate::ast::Expr;
use crate::words::{binary_operator, level};

fn level_of(expr: &Expr) -> u8 {
    match expr {
        Expr::Sequence(_) => level::SEQUENCE,
        Expr::Conditional(_) => level::CONDITIONAL,
        Expr::Binary(_, operator, _) => binary_operator(operator).map_or(level::SEQUENCE, |(_, level)| level),
        // A number cannot stand bare before a dot.
        Expr::Prefix(..) | Expr::Literal(_) => level::PREFIX,
        _ => level::POSTFIX,
    }
}

impl Printer {
    /// Prints an expression where only those of level `loosest` and above may stand bare.
    pub(super) fn expr(&mut self, expr: &Expr, loosest: u8) {
        let own = level_of(expr);
        self.text(if own < loosest { "(" } else { "" });
        match expr {
            Expr::Name(ident) | Expr::Literal(ident) => self.ident(ident),
            Expr::Prefix(operator, operand) => {
                self.text(operator);
                // Two signs in a row would read as another operator.
                self.expr(operand, if matches!(**operand, Expr::Prefix(..)) { level::POSTFIX } else { level::PREFIX });
            }
            Expr::Postfix(operand, operator) => self.suffixed(operand, operator),
            Expr::Binary(left, operator, right) => {
                let assigns = own == level::ASSIGNMENT;
                self.expr(left, if assigns { level::PREFIX } else { own });
                self.text(" ");
                self.text(operator);
                self.text(" ");
                self.expr(right, own + u8::from(!assigns));
            }
            Expr::Conditional(parts) => {
                self.expr(&parts[0], level::CONDITIONAL + 1);
                self.text(" ? ");
                self.expr(&parts[1], level::ASSIGNMENT);
                self.text(" : ");
                self.expr(&parts[2], level::CONDITIONAL);
            }
            Expr::Sequence(parts) => self.list("", parts, ""),
            Expr::Call(call) => {
                self.ident(&call.name);
                self.array_sizes(&call.arrays);
                self.list("(", &call.arguments, ")");
            }
            Expr::Index(array, index) => {
                self.suffixed(array, "[");
                self.expr(index, level::ASSIGNMENT);
                self.text("]");
            }
            Expr::Field(whole, field) => {
                self.suffixed(whole, ".");
                self.ident(field);
            }
            Expr::Length(array) => self.suffixed(array, ".length()"),
            Expr::List(items) => self.list("{", items, "}"),
        }
        self.text(if own < loosest { ")" } else { "" });
    }

    fn suffixed(&mut self, operand: &Expr, suffix: &str) {
        self.expr(operand, level::POSTFIX);
        self.text(suffix);
    }

    fn list(&mut self, opener: &str, items: &[Expr], closer: &str) {
        self.text(opener);
        self.with_commas(items, |printer, item| printer.expr(item, level::ASSIGNMENT));
        self.text(closer);
    }
}
