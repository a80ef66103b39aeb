//! An expression's operands.

use smallvec::{SmallVec, smallvec};

use crate::ast::Expr;

pub type Few<T> = SmallVec<[T; 4]>;

macro_rules! parts {
    ($expr:expr, $iter:ident $(, $mutable:tt)?) => {
        match $expr {
            Expr::Name(_) | Expr::Literal(_) | Expr::Length(_) => Few::new(),
            Expr::Prefix(_, only) | Expr::Postfix(only, _) | Expr::Field(only, _) => smallvec![&$($mutable)? **only],
            Expr::Binary(left, _, right) | Expr::Index(left, right) => smallvec![&$($mutable)? **left, &$($mutable)? **right],
            Expr::Conditional(parts) => parts.$iter().collect(),
            Expr::Sequence(parts) | Expr::List(parts) => parts.$iter().collect(),
            Expr::Call(call) => call.arguments.$iter().collect(),
        }
    };
}

pub fn parts(expr: &Expr) -> Few<&Expr> {
    parts!(expr, iter)
}

pub fn parts_mut(expr: &mut Expr) -> Few<&mut Expr> {
    parts!(expr, iter_mut, mut)
}
