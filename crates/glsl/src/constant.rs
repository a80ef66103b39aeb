//! Works out constant expressions: `#if` conditions, array sizes and the initial values of uniforms.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ast::{BaseType, Call, Expr, Name, Variables};
use crate::words::Shape;

/// Constants made of constants can double in size with each line; past this many numbers they are not worked out.
const MAX_COPIED: usize = 1 << 22;

/// The components of a scalar, vector, matrix, array or struct, in order.
#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub numbers: Vec<f64>,
    whole: bool,
    /// The rows of a matrix; else 0.
    rows: usize,
    /// An array or a struct, whose fields are not swizzles whatever their names.
    is_aggregate: bool,
}

impl Constant {
    fn new(numbers: Vec<f64>, whole: bool) -> Self {
        Self { numbers, whole, rows: 0, is_aggregate: false }
    }

    fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self { numbers: self.numbers.into_iter().map(function).collect(), ..self }
    }

    /// Combines component by component. A scalar goes with every component.
    fn zip(&self, other: &Self, function: impl Fn(f64, f64) -> Option<f64>) -> Option<Self> {
        let pairs = self.numbers.iter().cycle().zip(other.numbers.iter().cycle());
        let numbers = pairs.take(self.numbers.len().max(other.numbers.len())).map(|(&a, &b)| function(a, b));
        let (whole, rows) = (self.whole && other.whole, self.rows.max(other.rows));
        Some(Self { rows, ..Self::new(numbers.collect::<Option<_>>()?, whole) })
    }
}

pub(crate) fn literal_value(text: &str) -> Option<(f64, bool)> {
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|value| (value as f64, true));
    let unsigned = text.strip_suffix(['u', 'U']).unwrap_or(text);
    match unsigned.as_bytes() {
        _ if text == "true" || text == "false" => Some((f64::from(text == "true"), true)),
        [b'0', b'x' | b'X', ..] => whole(&unsigned[2..], 16),
        digits @ [first, ..] if digits.iter().all(u8::is_ascii_digit) => {
            whole(unsigned, if *first == b'0' { 8 } else { 10 })
        }
        [b'0'..=b'9' | b'.', ..] => {
            let digits = ["lf", "LF", "f", "F"].iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
            digits.parse().ok().map(|value| (value, false))
        }
        _ => None,
    }
}

/// The `const` variables and structs seen so far.
#[derive(Default)]
pub struct Constants {
    values: FxHashMap<Name, Constant>,
    structs: FxHashSet<Name>,
    /// How many numbers have been copied out of `values`.
    copied: Cell<usize>,
}

impl Constants {
    /// Takes note of a declaration, if it is of constants or of a struct.
    pub fn declare(&mut self, variables: &Variables) {
        if let BaseType::Struct(definition) = &variables.ty.base {
            self.structs.extend(definition.name.iter().map(|name| name.name.clone()));
        }
        for declarator in variables.declarators.iter().filter(|_| variables.has("const")) {
            if let Some(mut value) = declarator.initialiser.as_ref().and_then(|expr| self.value(expr)) {
                let shape = variables.ty.name().and_then(|ty| Shape::of(&ty.name));
                value.is_aggregate &= shape.is_none() || declarator.arrays.len() + variables.ty.arrays.len() > 0;
                value.whole &= shape.is_some_and(|shape| !matches!(shape.scalar, "float" | "double"));
                self.values.insert(declarator.name.name.clone(), value);
            }
        }
    }

    pub fn number(&self, expr: &Expr) -> Option<f64> {
        self.value(expr).filter(|value| value.numbers.len() == 1).map(|value| value.numbers[0])
    }

    /// None where the expression is not constant, or is of a kind that is not worked out here.
    pub fn value(&self, expr: &Expr) -> Option<Constant> {
        match expr {
            Expr::Binary(left, operator, right) => self.value(left).and_then(|left| self.binary(left, operator, right)),
            _ => self.operand(expr),
        }
    }

    fn operand(&self, expr: &Expr) -> Option<Constant> {
        match expr {
            Expr::Literal(text) => literal_value(&text.name).map(|(value, whole)| Constant::new(vec![value], whole)),
            Expr::Name(name) => {
                let value = self.values.get(&name.name)?;
                self.copied.set(self.copied.get() + value.numbers.len());
                (self.copied.get() <= MAX_COPIED).then(|| value.clone())
            }
            Expr::Prefix("+", operand) => self.value(operand),
            Expr::Prefix("-", operand) => self.value(operand).map(|value| value.map(|x| 0.0 - x)),
            Expr::Prefix("!", operand) => self.value(operand).map(|value| value.map(|x| f64::from(x == 0.0))),
            Expr::Prefix("~", operand) => self.value(operand).map(|value| value.map(|x| -1.0 - x)),
            Expr::Conditional(parts) => self.value(&parts[if self.number(&parts[0])? != 0.0 { 1 } else { 2 }]),
            Expr::Field(vector, letters) => self
                .value(vector)
                .filter(|whole| !whole.is_aggregate)
                .and_then(|vector| swizzle(&vector, &letters.name)),
            Expr::Call(call) => self.call(call),
            Expr::List(items) => self.values_of(items).map(|items| joined(&items)),
            _ => None,
        }
    }

    fn values_of(&self, exprs: &[Expr]) -> Option<Vec<Constant>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn binary(&self, left: Constant, operator: &str, right: &Expr) -> Option<Constant> {
        if let ("&&" | "||", [truth]) = (operator, &left.numbers[..])
            && (*truth != 0.0) == (operator == "||")
        {
            return Some(Constant::new(vec![f64::from(operator == "||")], true));
        }
        let right = self.value(right)?;
        if matches!(operator, "==" | "!=") {
            return Some(Constant::new(vec![f64::from((left.numbers == right.numbers) == (operator == "=="))], true));
        }
        let is_product = left.rows + right.rows > 0 && left.numbers.len().min(right.numbers.len()) > 1;
        if operator == "*" && is_product {
            return None;
        }
        left.zip(&right, |a, b| arithmetic(a, operator, b, left.whole && right.whole))
    }

    fn call(&self, call: &Call) -> Option<Constant> {
        let arguments = self.values_of(&call.arguments)?;
        match Shape::of(&call.name.name) {
            _ if !call.arrays.is_empty() || self.structs.contains(&call.name.name) => Some(joined(&arguments)),
            Some(shape) => construct(shape, &arguments),
            None => built_in(&call.name.name, &arguments),
        }
    }
}

fn joined(parts: &[Constant]) -> Constant {
    let numbers = parts.iter().flat_map(|part| part.numbers.iter().copied()).collect();
    Constant { is_aggregate: true, ..Constant::new(numbers, parts.iter().all(|part| part.whole)) }
}

fn swizzle(vector: &Constant, letters: &str) -> Option<Constant> {
    let component = |letter| vector.numbers.get("xyzwrgbastpq".find(letter)? % 4).copied();
    Some(Constant::new(letters.chars().map(component).collect::<Option<_>>()?, vector.whole))
}

fn arithmetic(a: f64, operator: &str, b: f64, whole: bool) -> Option<f64> {
    let (i, j) = (a as i64, b as i64);
    Some(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" if whole => i.checked_div(j)? as f64,
        "/" => a / b,
        "%" => i.checked_rem(j)? as f64,
        "<<" => i.checked_shl(j.try_into().ok()?)? as f64,
        ">>" => i.checked_shr(j.try_into().ok()?)? as f64,
        "&" => (i & j) as f64,
        "|" => (i | j) as f64,
        "^" => (i ^ j) as f64,
        "<" => f64::from(a < b),
        ">" => f64::from(a > b),
        "<=" => f64::from(a <= b),
        ">=" => f64::from(a >= b),
        "^^" => f64::from(a != b),
        "&&" | "||" => f64::from(b != 0.0),
        _ => return None,
    })
}

fn construct(shape: Shape, arguments: &[Constant]) -> Option<Constant> {
    let (count, rows) = (shape.components(), usize::from(shape.rows));
    let given = joined(arguments).numbers;
    let numbers = match (&given[..], arguments) {
        (&[x], _) if shape.columns == 1 => vec![x; count],
        (&[x], _) => (0..count).map(|at| if at / rows == at % rows { x } else { 0.0 }).collect(),
        (_, [matrix]) if shape.columns > 1 && matrix.rows > 0 => {
            let entry = |column, row| given.get(column * matrix.rows + row).copied().filter(|_| row < matrix.rows);
            (0..count).map(|at| entry(at / rows, at % rows).unwrap_or(f64::from(at / rows == at % rows))).collect()
        }
        _ => given.get(..count)?.to_vec(),
    };
    Some(match shape.scalar {
        "bool" => Constant::new(numbers, true).map(|x| f64::from(x != 0.0)),
        "int" | "uint" => Constant::new(numbers, true).map(f64::trunc),
        _ => Constant { rows: if shape.columns > 1 { rows } else { 0 }, ..Constant::new(numbers, false) },
    })
}

fn built_in(name: &str, arguments: &[Constant]) -> Option<Constant> {
    let length = |vector: &Constant| vector.numbers.iter().map(|x| x * x).sum::<f64>().sqrt();
    let value = match (name, arguments) {
        ("min", [a, b]) => return a.zip(b, |a, b| Some(a.min(b))),
        ("max", [a, b]) => return a.zip(b, |a, b| Some(a.max(b))),
        ("clamp", [x, low, high]) => return x.zip(low, |a, b| Some(a.max(b)))?.zip(high, |a, b| Some(a.min(b))),
        ("abs", [x]) => return Some(x.clone().map(f64::abs)),
        ("pow", [a, b]) => a.zip(b, |a, b| Some(a.powf(b)))?,
        ("atan", [y, x]) => y.zip(x, |y, x| Some(y.atan2(x)))?,
        ("mod", [a, b]) => a.zip(b, |a, b| Some(a - b * (a / b).floor()))?,
        ("length", [vector]) => Constant::new(vec![length(vector)], false),
        ("normalize", [vector]) => vector.zip(&Constant::new(vec![length(vector)], false), |a, b| Some(a / b))?,
        (_, [x]) => x.clone().map(function_of_one_number(name)?),
        _ => return None,
    };
    Some(Constant { whole: false, ..value })
}

fn function_of_one_number(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "radians" => f64::to_radians,
        "degrees" => f64::to_degrees,
        "sin" => f64::sin,
        "cos" => f64::cos,
        "tan" => f64::tan,
        "asin" => f64::asin,
        "acos" => f64::acos,
        "atan" => f64::atan,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "log" => f64::ln,
        "log2" => f64::log2,
        "sqrt" => f64::sqrt,
        "floor" => f64::floor,
        "ceil" => f64::ceil,
        _ => return None,
    })
}
