//! A call of every form of a built-in function, with arguments for which it is defined and well conditioned.

use fragloom_glsl::builtins;
use fragloom_glsl::types::{Direction, Formal, Scalar, Shape, Symbol, Type};

/// For each form, its signature and statements that set the float `sum` from its results. They read the float `t`,
/// which is from 0 to 1, and a sampler of each type that is named `a_` and that type.
pub fn of(name: &str) -> impl Iterator<Item = (&'static Symbol, String)> {
    builtins::overloads(name).iter().map(|form| (&**form, call(form)))
}

fn call(form: &Symbol) -> String {
    let (mut before, mut after, mut arguments) = (String::new(), String::new(), Vec::new());
    for (position, Formal { ty, direction, name }) in form.parameters().iter().enumerate() {
        let own = format!("argument{position}");
        arguments.push(match (ty, name.as_deref().unwrap_or_default()) {
            (Type::Opaque(sampler), _) => format!("a_{sampler}"),
            (Type::Array(..), _) => "ivec2[](ivec2(0), ivec2(1), ivec2(2), ivec2(3))".to_owned(),
            (_, "offset" | "channel" | "bits") if form.name.starts_with(['t', 'b']) => format!("{ty}(3)"),
            (_, "exponent") if *direction == Direction::In => format!("{ty}(t * 9. - 4.)"),
            _ if *direction == Direction::In => value(ty.shape().unwrap_or(Shape::INT), position, &form.name),
            _ => {
                before += &format!("{ty} {own};");
                after += &added(&own, ty);
                own
            }
        });
    }
    let call = format!("{}({})", form.name, arguments.join(", "));
    match form.ty {
        Type::Void => format!("{{ {before} {call}; {after} }}"),
        ref ty => format!("{{ {before} {ty} result = {call}; {} {after} }}", added("result", ty)),
    }
}

fn value(shape: Shape, position: usize, function: &str) -> String {
    let component = |at: usize| {
        let share = format!("fract(t + .{})", (at * 37 + position * 53 + 11) % 90 + 10);
        match (shape.scalar, function) {
            (Scalar::Bool, _) => format!("{share} < .5"),
            (Scalar::Int | Scalar::Uint, _) if function.ends_with("ToFloat") => format!("floatBitsToInt({share} + 1.)"),
            (Scalar::Int | Scalar::Uint, "unpackHalf2x16") => format!("int({share} * 99.) * 0x01234567 & 0xbfffbfff"),
            (Scalar::Int | Scalar::Uint, _) => format!("int({share} * 99.) * 0x01234567"),
            _ if shape.is_matrix() && at.is_multiple_of(usize::from(shape.rows + 1)) => format!("{share} + 4."),
            (_, "floatBitsToInt" | "floatBitsToUint") => share,
            (_, "acosh" | "pow" | "log" | "log2" | "sqrt" | "inversesqrt" | "mod") => format!("{share} * 3. + 1."),
            (_, "clamp" | "smoothstep") => format!("{share} * .4 + {}", [".3", ".6", ".5"][position]),
            _ => format!("{share} * 1.75 - .875"),
        }
    };
    format!("{shape}({})", Vec::from_iter((0..shape.components()).map(component)).join(", "))
}

/// Each component has a weight of its own, and every bit of an integer counts.
fn added(name: &str, ty: &Type) -> String {
    let shape = ty.shape().unwrap_or(Shape::INT);
    let component = |at: usize| {
        let part = match (shape.is_matrix(), shape.is_scalar()) {
            (true, _) => format!("{name}[{}][{}]", at / usize::from(shape.rows), at % usize::from(shape.rows)),
            (_, true) => name.to_owned(),
            _ => format!("{name}[{at}]"),
        };
        let number = if shape.scalar.is_integer() { format!("uint({part}) % 251u") } else { part };
        format!("sum += float({number}) * {}.25;", at + 1)
    };
    (0..shape.components()).map(component).collect()
}
