//! How large a target is.

use std::sync::Arc;

use fragloom_base::{Diagnostic, Files, Result, Source, deeper};
use fragloom_glsl::ast::Expr;
use fragloom_glsl::{Options, preprocess};

const NODE_SIDES: [&str; 2] = ["WIDTH", "HEIGHT"];
/// Stands for `$`, which GLSL lacks.
const VARIABLE: &str = "dollar_";
const FUNCTIONS: [&str; 8] = ["floor", "ceil", "round", "abs", "sqrt", "pow", "min", "max"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum SizeRule {
    /// The size of the node that runs the effect.
    #[default]
    Node,
    /// That size, divided by this.
    Divided(u32),
    Fixed([u32; 2]),
    /// A side that has no formula is the node's.
    Formulas([Option<SizeFormula>; 2]),
}

/// Arithmetic on the node's `$WIDTH` and `$HEIGHT`, and on parameters such as `$amount`. Every number is real.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SizeFormula {
    expr: Arc<Expr>,
    /// Those that it names.
    pub parameters: Vec<String>,
}

impl SizeRule {
    /// `parameter` gives the value of each that a formula names. Sides are rounded down, and are at least 1.
    pub fn size(&self, node: [u32; 2], parameter: &mut dyn FnMut(&str) -> Result<f64>) -> Result<[u32; 2]> {
        let mut size = node;
        match self {
            Self::Node => {}
            Self::Divided(divisor) => size = node.map(|side| side / divisor),
            Self::Fixed(fixed) => size = *fixed,
            Self::Formulas(formulas) => {
                let mut variable = |name: &str| match NODE_SIDES.iter().position(|side| *side == name) {
                    Some(axis) => Ok(node[axis].into()),
                    None => parameter(name),
                };
                for (side, formula) in size.iter_mut().zip(formulas) {
                    *side = formula.as_ref().map_or(Ok(f64::from(*side)), |it| value(&it.expr, &mut variable))? as u32;
                }
            }
        }
        Ok(size.map(|side| side.max(1)))
    }
}

impl SizeFormula {
    /// An error has no place.
    pub(crate) fn parse(text: &str, known: &[&str]) -> Result<Self> {
        let (source, files) =
            (Source::new("", format!("({})", text.replace('$', VARIABLE).replace('\n', " "))), Files::default());
        let parsed =
            preprocess(&[source.whole()], &Options::new(&files)).and_then(|tokens| tokens.parse_as_expression());
        let (expr, mut parameters) = (parsed.map_err(|_| not_arithmetic())?, Vec::new());
        value(&expr, &mut |name| {
            if !NODE_SIDES.contains(&name) && !known.contains(&name) {
                let error = Diagnostic::error(format!("`${name}` is not the width, the height or an input"));
                return Err(error.suggest(name, known.iter().copied().chain(NODE_SIDES)));
            }
            parameters.extend((!NODE_SIDES.contains(&name)).then(|| name.to_owned()));
            Ok(1.0)
        })?;
        Ok(Self { expr: Arc::new(expr), parameters })
    }
}

fn value(expr: &Expr, variable: &mut dyn FnMut(&str) -> Result<f64>) -> Result<f64> {
    let (operation, operands): (&str, Vec<&Expr>) = match expr {
        Expr::Literal(number) => return number.name.parse().map_err(|_| not_arithmetic()),
        Expr::Name(name) => return variable(name.name.strip_prefix(VARIABLE).ok_or_else(not_arithmetic)?),
        Expr::Prefix(operator, operand) => (operator, vec![operand]),
        Expr::Binary(left, operator, right) => (operator, vec![left, right]),
        Expr::Call(call) => (&call.name.name, call.arguments.iter().collect()),
        _ => return Err(not_arithmetic()),
    };
    let operands = operands.into_iter().map(|operand| deeper(|| value(operand, variable)));
    Ok(match (operation, &operands.collect::<Result<Vec<_>>>()?[..]) {
        ("+", &[x]) => x,
        ("-", &[x]) => -x,
        ("+", &[x, y]) => x + y,
        ("-", &[x, y]) => x - y,
        ("*", &[x, y]) => x * y,
        ("/", &[x, y]) => x / y,
        ("%", &[x, y]) => x % y,
        ("floor", &[x]) => x.floor(),
        ("ceil", &[x]) => x.ceil(),
        ("round", &[x]) => x.round(),
        ("abs", &[x]) => x.abs(),
        ("sqrt", &[x]) => x.sqrt(),
        ("pow", &[x, y]) => x.powf(y),
        ("min", &[first, ref rest @ ..]) => rest.iter().copied().fold(first, f64::min),
        ("max", &[first, ref rest @ ..]) => rest.iter().copied().fold(first, f64::max),
        _ => return Err(not_arithmetic()),
    })
}

fn not_arithmetic() -> Diagnostic {
    Diagnostic::error("this size cannot be worked out").hint(format!(
        "use numbers, `$WIDTH`, `$HEIGHT`, `$` and an input's name, + - * / %, and {}",
        FUNCTIONS.join(", ")
    ))
}
