//! The functions of whole vectors and matrices.

use super::components::MUL_SUBTRACTED;
use crate::ir::{Arithmetic, Builder, Op, Value};
use crate::lower::operators::sum_of_products;
use crate::lower::place::{Operand, Words};

/// None for a function of another kind.
pub fn call(b: &mut Builder, name: &str, arguments: &[Operand]) -> Option<Words> {
    let (x, y, z) = (&arguments[0].words[..], &arguments[1 % arguments.len()].words[..], &arguments.last()?.words[..]);
    let (one, rows) = (b.float(1.0), usize::from(arguments[0].shape.rows));
    let only = |value: Value| Words::from_slice(&[value]);
    let pairs = || x.iter().copied().zip(y.iter().copied());
    Some(match name {
        "dot" => only(dot(b, x, y)),
        "length" => only(length(b, x)),
        "distance" => {
            let difference: Words = pairs().map(|(x, y)| b.sub(x, y)).collect();
            only(length(b, &difference))
        }
        "normalize" if x.len() == 1 => {
            let size = b.abs(x[0]);
            only(b.div(x[0], size))
        }
        "normalize" => {
            let length = length(b, x);
            let scale = b.div(one, length);
            x.iter().map(|&x| b.mul(x, scale)).collect()
        }
        "cross" => [(1, 2), (2, 0), (0, 1)].iter().map(|&(i, j)| determinant(b, &[x[i], x[j], y[i], y[j]])).collect(),
        "faceforward" => {
            let facing = dot(b, z, y);
            let is_kept = b.less(facing, Value::FALSE);
            let turned: Words = x.iter().map(|&x| b.neg(x)).collect();
            x.iter().zip(turned).map(|(&x, turned)| b.select(is_kept, x, turned)).collect()
        }
        "reflect" => {
            let along = dot(b, x, y);
            let twice = b.add(along, along);
            pairs().map(|(ray, normal)| b.op(MUL_SUBTRACTED, &[twice, normal, ray])).collect()
        }
        "refract" => refract(b, x, y, z[0]),
        "any" => only(x.iter().fold(Value::FALSE, |any, &x| b.or(any, x))),
        "all" => only(x.iter().fold(Value::TRUE, |all, &x| b.and(all, x))),
        "outerProduct" => (0..x.len() * y.len()).map(|at| b.mul(x[at % rows], y[at / rows])).collect(),
        "transpose" => (0..rows).flat_map(|row| x.iter().copied().skip(row).step_by(rows)).collect(),
        "determinant" => only(determinant(b, x)),
        "inverse" => {
            let whole = determinant(b, x);
            let scale = b.div(one, whole);
            let cofactors: Words = (0..x.len()).map(|at| cofactor(b, x, at % rows, at / rows)).collect();
            cofactors.into_iter().map(|cofactor| b.mul(cofactor, scale)).collect()
        }
        "interpolateAtOffset" => {
            let shifted = x.iter().map(|&x| {
                let [across, up] = [Op::DifferenceX, Op::DifferenceY].map(|op| b.op(op, &[x]));
                sum_of_products(b, [(x, one), (across, y[0]), (up, y[1])])
            });
            shifted.collect()
        }
        _ => return None,
    })
}

fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Value {
    sum_of_products(b, x.iter().copied().zip(y.iter().copied()))
}

fn length(b: &mut Builder, x: &[Value]) -> Value {
    if let &[only] = x {
        return b.abs(only);
    }
    let square = dot(b, x, x);
    b.sqrt(square)
}

fn refract(b: &mut Builder, ray: &[Value], normal: &[Value], ratio: Value) -> Words {
    let (one, cosine, ratio_squared) = (b.float(1.0), dot(b, ray, normal), b.mul(ratio, ratio));
    let sine_squared = b.op(MUL_SUBTRACTED, &[cosine, cosine, one]);
    let bent_squared = b.op(MUL_SUBTRACTED, &[ratio_squared, sine_squared, one]);
    let (is_reflected, bent_cosine) = (b.less(bent_squared, Value::FALSE), b.sqrt(bent_squared));
    let along_normal = b.mul_add(ratio, cosine, bent_cosine);
    let component = |(&ray, &normal)| {
        let along_ray = b.mul(ratio, ray);
        let bent = b.op(MUL_SUBTRACTED, &[along_normal, normal, along_ray]);
        b.select(is_reflected, Value::FALSE, bent)
    };
    ray.iter().zip(normal).map(component).collect()
}

fn determinant(b: &mut Builder, matrix: &[Value]) -> Value {
    match *matrix {
        [only] => only,
        // It is not fused, so that it is zero for equal columns.
        [top_left, bottom_left, top_right, bottom_right] => {
            let (down, up) = (b.mul(top_left, bottom_right), b.mul(bottom_left, top_right));
            b.sub(down, up)
        }
        _ => {
            let terms = Vec::from_iter((0..matrix.len().isqrt()).map(|row| (matrix[row], cofactor(b, matrix, 0, row))));
            sum_of_products(b, terms)
        }
    }
}

fn cofactor(b: &mut Builder, matrix: &[Value], column: usize, row: usize) -> Value {
    let size = matrix.len().isqrt();
    let kept = (0..matrix.len()).filter(|at| at / size != column && at % size != row);
    let minor = determinant(b, &Vec::from_iter(kept.map(|at| matrix[at])));
    if (column + row).is_multiple_of(2) { minor } else { b.neg(minor) }
}
