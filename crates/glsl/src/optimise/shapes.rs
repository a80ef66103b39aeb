//! The types of expressions, as far as they are scalars, vectors and matrices. `None` is always a safe answer.

use crate::constant::literal_value;
use crate::words::Shape;

const FLOAT: Shape = Shape { scalar: "float", columns: 1, rows: 1 };
const BOOL: Shape = Shape { scalar: "bool", ..FLOAT };

/// Here the samplers of floats count as scalars. One can be steady, but no variable or varying can hold it.
const SAMPLERS: [&str; 3] = ["sampler2D", "sampler3D", "samplerCube"];

pub fn named(name: &str) -> Option<Shape> {
    Shape::of(name)
        .or_else(|| SAMPLERS.into_iter().find(|&sampler| sampler == name).map(|scalar| Shape { scalar, ..FLOAT }))
}

pub fn is_sampler(shape: Shape) -> bool {
    SAMPLERS.contains(&shape.scalar)
}

pub fn of_literal(text: &str) -> Option<Shape> {
    let scalar = match literal_value(text)? {
        _ if text == "true" || text == "false" => "bool",
        (_, true) if text.ends_with(['u', 'U']) => "uint",
        (_, true) => "int",
        _ if text.ends_with("lf") || text.ends_with("LF") => "double",
        _ => "float",
    };
    Some(Shape { scalar, ..FLOAT })
}

pub fn of_swizzle(vector: Shape, letters: &str) -> Option<Shape> {
    (vector.columns == 1 && letters.len() <= 4).then_some(Shape { rows: letters.len() as u8, ..vector })
}

/// A matrix's column, or a vector's component.
pub fn of_part(whole: Shape) -> Shape {
    Shape { columns: 1, rows: if whole.columns > 1 { whole.rows } else { 1 }, ..whole }
}

pub fn of_binary(left: Shape, operator: &str, right: Shape) -> Option<Shape> {
    let is_product = operator == "*" && left.components().min(right.components()) > 1;
    match operator {
        "<" | ">" | "<=" | ">=" | "==" | "!=" | "&&" | "||" | "^^" => Some(BOOL),
        "<<" | ">>" => Some(left),
        "*" if is_product && right.columns > 1 && left.columns == 1 => {
            Some(Shape { rows: right.columns, ..widest([left, right])? }.vector())
        }
        "*" if is_product && left.columns > 1 => {
            Some(Shape { columns: right.columns, rows: left.rows, ..widest([left, right])? })
        }
        "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" => widest([left, right]),
        _ => None,
    }
}

/// The result of a built-in function that depends on nothing but its arguments, and changes none of them.
pub fn of_built_in(name: &str, arguments: &[Shape]) -> Option<Shape> {
    let widest = widest(arguments.iter().copied().filter(|argument| argument.scalar != "bool"));
    let real = widest.filter(|shape| shape.scalar != "double").map(|shape| Shape { scalar: "float", ..shape });
    match name {
        "abs" | "sign" | "min" | "max" | "clamp" => widest,
        "radians" | "degrees" | "sin" | "cos" | "tan" | "asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh" => real,
        "pow" | "exp" | "log" | "exp2" | "log2" | "sqrt" | "inversesqrt" | "inverse" => real,
        "floor" | "ceil" | "trunc" | "round" | "roundEven" | "fract" | "mod" | "step" | "smoothstep" => real,
        "normalize" | "cross" | "reflect" | "refract" | "faceforward" => real,
        "mix" => widest.filter(|shape| shape.scalar == "float"),
        "length" | "distance" | "dot" | "determinant" => real.map(|_| FLOAT),
        "transpose" => real.map(|matrix| Shape { columns: matrix.rows, rows: matrix.columns, ..matrix }),
        // Where the coordinate is steady its derivatives are zero, so both stages read the largest mipmap.
        "texture" | "textureLod" | "texelFetch" => Some(Shape { rows: 4, ..FLOAT }),
        "textureSize" => arguments.first().map(|it| Shape {
            scalar: "int",
            rows: if it.scalar == "sampler3D" { 3 } else { 2 },
            ..FLOAT
        }),
        "floatBitsToInt" | "floatBitsToUint" | "intBitsToFloat" | "uintBitsToFloat" => {
            let scalar = [("Int", "int"), ("Uint", "uint")].into_iter().find(|(end, _)| name.ends_with(end));
            widest.map(|shape| Shape { scalar: scalar.map_or("float", |(_, scalar)| scalar), ..shape })
        }
        "isnan" | "isinf" => widest.map(|shape| Shape { scalar: "bool", ..shape }),
        "any" | "all" => Some(BOOL),
        "lessThan" | "lessThanEqual" | "greaterThan" | "greaterThanEqual" | "equal" | "notEqual" | "not" => {
            arguments.first().map(|&vector| Shape { scalar: "bool", ..vector })
        }
        _ => None,
    }
}

/// The type that all of these convert and spread to.
pub fn widest(shapes: impl IntoIterator<Item = Shape>) -> Option<Shape> {
    let rank = |scalar: &&str| ["bool", "int", "uint", "float", "double"].iter().position(|known| known == scalar);
    shapes.into_iter().reduce(|a, b| Shape {
        scalar: std::cmp::max_by_key(a.scalar, b.scalar, rank),
        ..std::cmp::max_by_key(a, b, |shape| shape.components())
    })
}

impl Shape {
    fn vector(self) -> Self {
        Self { columns: 1, ..self }
    }
}
