//! What GLSL's operators do to scalars, vectors and matrices.

use fragloom_glsl::types::{Length, Scalar, Shape, Type};

use super::place::Operand;
use crate::ir::{Arithmetic, Builder, Op, Relation, Value};
use crate::maths::Maths;

pub enum Term {
    Whole(Operand),
    /// Floats that are still to be multiplied, component by component.
    Product(Operand, Operand),
}

impl Term {
    pub fn product(b: &mut Builder, left: Operand, right: Operand) -> Self {
        match left.shape.scalar == Scalar::Float && !is_matrix_product(left.shape, right.shape) {
            true => Self::Product(left, right),
            false => Self::Whole(joined(b, &left, "*", &right)),
        }
    }

    fn whole(self, b: &mut Builder) -> Operand {
        match self {
            Self::Whole(operand) => operand,
            Self::Product(left, right) => joined(b, &left, "*", &right),
        }
    }
}

pub fn unary(b: &mut Builder, operator: &str, mut operand: Operand) -> Operand {
    for word in &mut operand.words {
        *word = match (operator, operand.shape.scalar) {
            ("+", _) => *word,
            ("-", Scalar::Float) => b.neg(*word),
            ("-", _) => b.int_sub(Value::FALSE, *word),
            _ => b.not(*word),
        };
    }
    operand
}

pub fn binary(b: &mut Builder, left: Term, operator: &str, right: Term) -> Operand {
    let subtracts = operator == "-";
    let (x, y, addend, op) = match (left, operator, right) {
        // A difference of two products is not fused, so that it is zero where they are equal.
        (left @ Term::Whole(_), "-", Term::Product(x, y)) | (left, "+", Term::Product(x, y)) => {
            (x, y, left.whole(b), Op::MulAdd { negates_product: subtracts, negates_addend: false })
        }
        (Term::Product(x, y), "+" | "-", Term::Whole(right)) => {
            (x, y, right, Op::MulAdd { negates_product: false, negates_addend: subtracts })
        }
        (left, _, right) => {
            let (left, right) = (left.whole(b), right.whole(b));
            return joined(b, &left, operator, &right);
        }
    };
    let shape = [x.shape, y.shape].into_iter().find(|shape| !shape.is_scalar()).unwrap_or(addend.shape);
    let words = (0..shape.components()).map(|at| b.op(op, &[x.spread(at), y.spread(at), addend.spread(at)]));
    Operand { shape, words: words.collect() }
}

fn is_matrix_product(left: Shape, right: Shape) -> bool {
    (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar()
}

fn joined(b: &mut Builder, left: &Operand, operator: &str, right: &Operand) -> Operand {
    let shape = left.shape.binary(operator, right.shape).expect("an operator has been checked").result;
    let components = 0..shape.components();
    if operator == "*" && is_matrix_product(left.shape, right.shape) {
        // A vector on the left is one row.
        let inner = usize::from(right.shape.rows);
        let rows = left.words.len() / inner;
        let terms =
            |at: usize| (0..inner).map(move |k| (left.words[k * rows + at % rows], right.words[at / rows * inner + k]));
        return Operand { shape, words: components.map(|at| sum_of_products(b, terms(at))).collect() };
    }
    let words = components.map(|at| on_scalars(b, left.shape.scalar, left.spread(at), operator, right.spread(at)));
    Operand { shape, words: words.collect() }
}

pub fn sum_of_products(b: &mut Builder, terms: impl IntoIterator<Item = (Value, Value)>) -> Value {
    terms.into_iter().fold(Value::FALSE, |sum, (x, y)| b.mul_add(x, y, sum))
}

pub fn on_scalars(b: &mut Builder, scalar: Scalar, x: Value, operator: &str, y: Value) -> Value {
    use Scalar::{Float, Int, Uint};
    let op = match (operator, scalar) {
        (">", _) => return on_scalars(b, scalar, y, "<", x),
        (">=", _) => return on_scalars(b, scalar, y, "<=", x),
        ("+", Float) => Op::Add,
        ("-", Float) => Op::Sub,
        ("*", Float) => Op::Mul,
        ("/", Float) => Op::Div,
        ("<", Float) => Op::Compare(Relation::Less),
        ("<=", Float) => Op::Compare(Relation::LessOrEqual),
        ("==", Float) => Op::Compare(Relation::Equal),
        ("<=" | "!=", _) => {
            let opposite = on_scalars(b, scalar, y, if operator == "<=" { "<" } else { "==" }, x);
            return b.not(opposite);
        }
        ("+", _) => Op::IntAdd,
        ("-", _) => Op::IntSub,
        ("*", _) => Op::IntMul,
        ("/", Int) => {
            let (is_by_zero, quotient) = (b.with_bits(Op::IntEqual, y, 0), b.op(Op::IntDiv, &[x, y]));
            return b.op(Op::AndNot, &[is_by_zero, quotient]);
        }
        ("/", _) => Op::Maths(Maths::UintDiv),
        ("%", Int) => Op::Maths(Maths::IntRem),
        ("%", _) => Op::Maths(Maths::UintRem),
        ("<", Int) => Op::IntLess,
        ("<", _) => Op::Maths(Maths::UintLess),
        ("==", _) => Op::IntEqual,
        ("&", _) => Op::And,
        ("|", _) => Op::Or,
        ("^" | "^^", _) => Op::Xor,
        ("<<", _) => Op::ShiftLeft,
        (">>", Uint) => Op::ShiftRight,
        (">>", _) => Op::ShiftRightSigned,
        _ => unreachable!("`{operator}` has been checked"),
    };
    let y = if matches!(operator, "<<" | ">>") { b.with_bits(Op::And, y, 31) } else { y };
    b.op(op, &[x, y])
}

pub fn all_equal(b: &mut Builder, ty: &Type, left: &[Value], right: &[Value]) -> Value {
    let mut scalars = Vec::new();
    list_scalars(ty, &mut scalars);
    scalars.into_iter().zip(left.iter().zip(right)).fold(Value::TRUE, |all, (scalar, (&x, &y))| {
        let equal = on_scalars(b, scalar, x, "==", y);
        b.and(all, equal)
    })
}

fn list_scalars(ty: &Type, scalars: &mut Vec<Scalar>) {
    match ty {
        Type::Numbers(shape) => scalars.extend(std::iter::repeat_n(shape.scalar, shape.components())),
        Type::Array(element, Length::Known(length)) => (0..*length).for_each(|_| list_scalars(element, scalars)),
        Type::Struct(definition) => definition.fields.iter().for_each(|field| list_scalars(&field.ty, scalars)),
        _ => {}
    }
}
