//! Works out constant expressions: `#if` conditions, array sizes and the initial values of uniforms.

use std::sync::Arc;

use fragloom_base::deeper;

use super::{Length, Scalar, Shape, Storage, SymbolKind, Type};
use crate::ast::{Call, Expr};

/// An array or a struct with a larger part is not worked out, as constants made of constants can double on each line.
const LARGEST_PART: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Constant {
    pub ty: Type,
    /// The components of a scalar, vector, matrix, array or struct, in order.
    pub numbers: Arc<[f64]>,
}

/// The value and the type of a number as it is written, `true` or `false`.
pub fn literal(text: &str) -> Option<(f64, Scalar)> {
    let (digits, integer) = text.strip_suffix(['u', 'U']).map_or((text, Scalar::Int), |digits| (digits, Scalar::Uint));
    let whole = |digits, radix| u64::from_str_radix(digits, radix).ok().map(|value| (value as f64, integer));
    match digits.as_bytes() {
        _ if text == "true" || text == "false" => Some((f64::from(text == "true"), Scalar::Bool)),
        [b'0', b'x' | b'X', ..] => whole(&digits[2..], 16),
        all @ [first, ..] if all.iter().all(u8::is_ascii_digit) => whole(digits, if *first == b'0' { 8 } else { 10 }),
        [b'0'..=b'9' | b'.', ..] => match text.strip_suffix("lf").or(text.strip_suffix("LF")) {
            Some(digits) => Some((digits.parse().ok()?, Scalar::Double)),
            None => Some((text.strip_suffix(['f', 'F']).unwrap_or(text).parse().ok()?, Scalar::Float)),
        },
        _ => None,
    }
}

impl Constant {
    /// The numbers as the shape's scalar holds them. Floats keep 64 bits, so that 0.1 is shown to users as 0.1.
    fn new(shape: Shape, numbers: impl IntoIterator<Item = f64>) -> Self {
        let stored = |number: f64| match shape.scalar {
            Scalar::Bool => f64::from(number != 0.0),
            Scalar::Int => f64::from(number as i64 as i32),
            Scalar::Uint => f64::from(number as i64 as u32),
            Scalar::Float | Scalar::Double => number,
        };
        Self { ty: shape.into(), numbers: numbers.into_iter().map(stored).collect() }
    }

    fn truth(truth: bool) -> Self {
        Self::new(Shape::BOOL, [f64::from(truth)])
    }

    fn map(&self, function: impl Fn(f64) -> f64) -> Option<Self> {
        Some(Self::new(self.ty.shape()?, self.numbers.iter().copied().map(function)))
    }

    /// Its component at `index`. A scalar goes with every component of a vector.
    fn spread(&self, index: usize) -> f64 {
        self.numbers[index % self.numbers.len()]
    }

    fn part(&self, ty: Type, start: usize) -> Option<Self> {
        let count = Some(ty.numbers()).filter(|count| *count <= LARGEST_PART)?;
        Some(Self { numbers: self.numbers.get(start..start.checked_add(count)?)?.into(), ty })
    }
}

impl Expr {
    /// Its value, if that is one number.
    pub fn number(&self) -> Option<f64> {
        let constant = self.constant()?;
        constant.ty.shape()?.is_scalar().then(|| constant.numbers[0])
    }

    /// None where it is not constant, or is of a kind that is not worked out here. Names must have been checked.
    pub fn constant(&self) -> Option<Constant> {
        let of = |operand: &Expr| deeper(|| operand.constant());
        match self {
            Self::Literal(text) => {
                literal(&text.name).map(|(value, scalar)| Constant::new(Shape::vector(scalar, 1), [value]))
            }
            Self::Name(name) => {
                name.symbol.as_ref().filter(|it| it.storage() == Some(Storage::Constant))?.value().cloned()
            }
            Self::Prefix("+", operand) => of(operand),
            Self::Prefix("-", operand) => of(operand)?.map(|x| 0.0 - x),
            Self::Prefix("~", operand) => of(operand)?.map(|x| -1.0 - x),
            Self::Prefix("!", operand) => Some(Constant::truth(deeper(|| operand.number())? == 0.0)),
            Self::Binary(left, operator, right) => binary(&of(left)?, operator, || of(right)),
            Self::Conditional(parts) => of(&parts[if deeper(|| parts[0].number())? != 0.0 { 1 } else { 2 }]),
            Self::Field(whole, name) => field(&of(whole)?, &name.name),
            Self::Index(whole, index) => {
                let (whole, index) = (of(whole)?, deeper(|| index.number()).filter(|index| *index >= 0.0)?);
                let ty = self.ty_from(|_, _| whole.ty.clone());
                whole.part(ty.clone(), ty.numbers().checked_mul(index as usize)?)
            }
            Self::Length(whole) => match whole.ty() {
                Type::Array(_, Length::Known(length)) => Some(Constant::new(Shape::INT, [length as f64])),
                other => Some(Constant::new(Shape::INT, [other.shape()?.parts().1.into()])),
            },
            Self::Call(call) => called(call, &call.arguments.iter().map(of).collect::<Option<Vec<_>>>()?),
            _ => None,
        }
    }
}

fn field(whole: &Constant, name: &str) -> Option<Constant> {
    let Type::Struct(definition) = &whole.ty else {
        let shape = whole.ty.shape()?;
        let picked = shape.swizzle(name)?.map(|index| whole.numbers[index]);
        return Some(Constant::new(Shape::vector(shape.scalar, name.len() as u8), picked));
    };
    let before = definition.fields.iter().take_while(|field| *field.name != *name);
    whole.part(definition.field(name)?.ty.clone(), before.map(|field| field.ty.numbers()).sum())
}

/// It is as lenient as C, because `#if` mixes truths and numbers.
fn binary(left: &Constant, operator: &str, right: impl FnOnce() -> Option<Constant>) -> Option<Constant> {
    let own = left.ty.shape()?;
    if matches!(operator, "&&" | "||") && (left.numbers[0] != 0.0) == (operator == "||") {
        return Some(Constant::truth(operator == "||"));
    }
    let right = right()?;
    let (other, a, b) = (right.ty.shape()?, left.numbers[0], right.numbers[0]);
    let truth = match operator {
        "==" => left.numbers == right.numbers,
        "!=" => left.numbers != right.numbers,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        "^^" => a != b,
        "&&" | "||" => b != 0.0,
        _ => {
            let [own, other] = [own, other].map(|shape| shape.with(shape.scalar.max(Scalar::Int)));
            let result = own.binary(operator, other)?.result;
            if operator == "*" && (own.is_matrix() || other.is_matrix()) && !own.is_scalar() && !other.is_scalar() {
                return Some(product(left, &right, result, other.rows.into()));
            }
            let component = |at| arithmetic(left.spread(at), operator, right.spread(at), result.scalar.is_integer());
            return Some(Constant::new(result, (0..result.components()).map(component).collect::<Option<Vec<_>>>()?));
        }
    };
    Some(Constant::truth(truth))
}

/// Each number of the result is a sum of `inner` terms.
fn product(left: &Constant, right: &Constant, result: Shape, inner: usize) -> Constant {
    let rows = left.numbers.len() / inner;
    let term = |at: usize, step: usize| left.numbers[step * rows + at % rows] * right.numbers[at / rows * inner + step];
    Constant::new(result, (0..result.components()).map(|at| (0..inner).map(|step| term(at, step)).sum()))
}

fn arithmetic(a: f64, operator: &str, b: f64, are_integers: bool) -> Option<f64> {
    let (i, j) = (a as i64, b as i64);
    let whole = match operator {
        "+" => return Some(a + b),
        "-" => return Some(a - b),
        "*" if !are_integers => return Some(a * b),
        "/" if !are_integers => return Some(a / b),
        "*" => i.wrapping_mul(j),
        "/" => i.checked_div(j)?,
        "%" => i.checked_rem(j)?,
        "<<" => i.checked_shl(j.try_into().ok()?)?,
        ">>" => i.checked_shr(j.try_into().ok()?)?,
        "&" => i & j,
        "|" => i | j,
        "^" => i ^ j,
        _ => return None,
    };
    // Only the low 32 bits are kept, and a float could not hold the rest exactly.
    Some(f64::from(whole as u32))
}

fn called(call: &Call, arguments: &[Constant]) -> Option<Constant> {
    let joined = || arguments.iter().flat_map(|argument| argument.numbers.iter().copied());
    let Some(symbol) = &call.name.symbol else {
        return constructed(Shape::of(&call.name.name).filter(|_| call.arrays.is_empty())?, arguments);
    };
    match symbol.kind {
        SymbolKind::Type if arguments.iter().all(|argument| argument.numbers.len() <= LARGEST_PART) => {
            Some(Constant { ty: symbol.ty.clone(), numbers: joined().collect() })
        }
        SymbolKind::BuiltInFunction { .. } => built_in(&symbol.name, symbol.ty.shape()?, arguments),
        _ => None,
    }
}

fn constructed(shape: Shape, arguments: &[Constant]) -> Option<Constant> {
    let (count, rows) = (shape.components(), usize::from(shape.rows));
    // A float is cut to an integer from the 32 bits that the shader has, in which `1. / .1` is 10.
    let numbers = |argument: &Constant| {
        let is_cut = shape.scalar.is_integer() && argument.ty.shape()?.scalar == Scalar::Float;
        Some(Vec::from_iter(argument.numbers.iter().map(|&x| if is_cut { f64::from(x as f32) } else { x })))
    };
    let given = arguments.iter().map(numbers).collect::<Option<Vec<_>>>()?.concat();
    let diagonal = |at: usize, value: f64| if at / rows == at % rows { value } else { 0.0 };
    Some(match (&given[..], arguments.first()?.ty.shape()?) {
        (&[x], _) if shape.is_matrix() => Constant::new(shape, (0..count).map(|at| diagonal(at, x))),
        (&[x], _) => Constant::new(shape, vec![x; count]),
        (_, source) if shape.is_matrix() && source.is_matrix() => {
            let source_rows = usize::from(source.rows);
            let entry = |at: usize| given.get(at / rows * source_rows + at % rows).filter(|_| at % rows < source_rows);
            Constant::new(shape, (0..count).map(|at| entry(at).copied().unwrap_or(diagonal(at, 1.0))))
        }
        _ => Constant::new(shape, given.get(..count)?.to_vec()),
    })
}

fn built_in(name: &str, result: Shape, arguments: &[Constant]) -> Option<Constant> {
    let dot = |a: &Constant, b: &Constant| a.numbers.iter().zip(b.numbers.iter()).map(|(a, b)| a * b).sum::<f64>();
    let component = |at: usize| {
        Some(match (name, arguments) {
            ("dot", [a, b]) => dot(a, b),
            ("length", [a]) => dot(a, a).sqrt(),
            ("normalize", [a]) => a.spread(at) / dot(a, a).sqrt(),
            _ => of_components(name, &Vec::from_iter(arguments.iter().map(|argument| argument.spread(at))))?,
        })
    };
    let are_numbers = arguments.iter().all(|argument| argument.ty.shape().is_some());
    Some(Constant::new(
        result,
        (0..result.components()).map(|at| are_numbers.then(|| component(at))?).collect::<Option<Vec<_>>>()?,
    ))
}

fn of_components(name: &str, arguments: &[f64]) -> Option<f64> {
    Some(match (name, arguments) {
        ("radians", [x]) => x.to_radians(),
        ("degrees", [x]) => x.to_degrees(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("atan", &[y, x]) => y.atan2(x),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("sqrt", [x]) => x.sqrt(),
        ("inversesqrt", [x]) => x.sqrt().recip(),
        ("pow", &[x, y]) => x.powf(y),
        ("abs", [x]) => x.abs(),
        ("floor", &[x]) => f64::from((x as f32).floor()),
        ("ceil", &[x]) => f64::from((x as f32).ceil()),
        ("fract", &[x]) => x - x.floor(),
        ("mod", &[x, y]) => x - y * (x / y).floor(),
        ("min", &[x, y]) => x.min(y),
        ("max", &[x, y]) => x.max(y),
        ("clamp", &[x, low, high]) => x.max(low).min(high),
        ("mix", &[x, y, share]) => x + (y - x) * share,
        ("step", &[edge, x]) => f64::from(x >= edge),
        _ => return None,
    })
}
