//! Gives `smoothstep` with falling edges, and whole powers of negative numbers, one result on every driver.

use fragloom_base::Result;
use fragloom_glsl::ast::{Call, Expr, Item};
use fragloom_glsl::types::Scalar;

use super::calls::each_call;
use super::division::define_division;
use super::overloads::overloads;

pub(crate) fn define_maths(items: &mut Vec<Item>) -> Result<()> {
    define_division(items);
    let mut maths = Maths::default();
    each_call(items, |call, in_constant| maths.call(call, in_constant));
    let mut define = |built_in, name, body: fn(&str) -> String| {
        items.splice(0..0, overloads(built_in, name, |ty, _| body(ty), |_| true));
    };
    if maths.has_smoothstep {
        // The edges are seldom a pixel's own, so their reciprocal is seldom worked out for each.
        define("smoothstep", "fl_smoothstep", |ty| {
            format!("{ty} t = clamp((c - a) * (1. / (b - a)), 0., 1.); return t * t * (3. - 2. * t);")
        });
    }
    if maths.has_odd_power {
        define("pow", "fl_odd_power", |_| "return a * pow(abs(a), b - 1.);".to_owned());
    }
    Ok(())
}

#[derive(Default)]
struct Maths {
    has_smoothstep: bool,
    has_odd_power: bool,
}

/// The value of an expression that is constant, and the same in every component.
fn constant(expr: &Expr) -> Option<f64> {
    let numbers = expr.constant()?.numbers;
    numbers.first().copied().filter(|first| numbers.iter().all(|number| number == first))
}

impl Maths {
    /// Drivers work a constant out by the plain formula.
    fn call(&mut self, call: &mut Call, in_constant: bool) {
        match (&*call.name.name, &mut call.arguments[..]) {
            _ if call.name.symbol.as_ref().and_then(|it| it.ty.shape()).is_none_or(|it| it.scalar != Scalar::Float) => {
            }
            ("smoothstep", [low, high, _]) if !in_constant => {
                let rises = constant(low).zip(constant(high)).is_some_and(|(low, high)| low < high);
                if !rises {
                    call.name.name = "fl_smoothstep".into();
                    self.has_smoothstep = true;
                }
            }
            ("pow", [base, exponent]) if constant(base).is_none_or(|base| base < 0.0) => match constant(exponent) {
                Some(power) if power % 2.0 == 0.0 => {
                    *base = Expr::call("abs", vec![std::mem::replace(base, Expr::List(Vec::new()))])
                }
                Some(power) if power % 2.0 == 1.0 && power > 1.0 && !in_constant => {
                    call.name.name = "fl_odd_power".into();
                    self.has_odd_power = true;
                }
                _ => {}
            },
            _ => {}
        }
    }
}
