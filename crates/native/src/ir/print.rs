//! A program as text. Values are numbered in the order in which they appear, so that a small change makes a small diff.

use std::fmt::{self, Display, Formatter};

use fragloom_base::deeper;
use rustc_hash::FxHashMap;

use super::{BlockId, Buffer, End, Op, Program, Step, Value};

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let name = match *self {
            Self::Maths(maths) => format!("{maths:?}"),
            Self::Compare(relation) => format!("{relation:?}"),
            Self::MulAdd { negates_product, negates_addend } => {
                format!("{}Mul{}", if negates_product { "Neg" } else { "" }, if negates_addend { "Sub" } else { "Add" })
            }
            Self::FromHalf { is_high } => format!("From{}Half", if is_high { "High" } else { "Low" }),
            Self::Fetch { buffer: Buffer::CONSTANTS, word } => format!("Fetch constants.{word}"),
            Self::Fetch { buffer, word } => format!("Fetch buffer{}.{word}", buffer.0),
            _ => format!("{self:?}"),
        };
        for (index, letter) in name.char_indices() {
            let gap = if index > 0 && letter.is_uppercase() { "_" } else { "" };
            write!(f, "{gap}{}", letter.to_lowercase())?;
        }
        Ok(())
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut printer = Printer { program: self, f, values: FxHashMap::default(), blocks: FxHashMap::default() };
        printer.block("frame", Self::FRAME, 0)?;
        for function in self.called() {
            let name = if function == self.main { "main".to_owned() } else { format!("function{}", function.0) };
            let parameters = printer.list(&self[self.body(function)].parameters);
            printer.block(&format!("{name}({parameters})"), self.body(function), 0)?;
        }
        Ok(())
    }
}

struct Printer<'a, 'b> {
    program: &'a Program,
    f: &'a mut Formatter<'b>,
    values: FxHashMap<Value, usize>,
    blocks: FxHashMap<BlockId, usize>,
}

impl Printer<'_, '_> {
    fn block(&mut self, heading: &str, id: BlockId, depth: usize) -> fmt::Result {
        let (program, indent) = (self.program, "  ".repeat(depth));
        writeln!(self.f, "{indent}{heading} {{")?;
        for step in &program[id].steps {
            let (inputs, outputs) = (self.list(&program.inputs(step)), self.list(program.outputs(step)));
            let action = match step {
                Step::Compute(value) => program[*value].op.to_string(),
                Step::Load { array, .. } => format!("load array{}", array.0),
                Step::Store { array, .. } => format!("store array{}", array.0),
                Step::Call { function, .. } => format!("call function{}", function.0),
                Step::Scope(inner) => format!("scope {}", self.label(*inner)),
                Step::When(..) => "when".to_owned(),
                Step::Claim(_) => "claim".to_owned(),
                Step::Put { .. } => "put".to_owned(),
                Step::Seek(_) => "seek".to_owned(),
                Step::Keep(entry, _) => format!("keep({entry})"),
            };
            let text = format!("{outputs}{}{action} {inputs}", if outputs.is_empty() { "" } else { " = " });
            match step {
                Step::Scope(inner) | Step::When(_, inner) => deeper(|| self.block(text.trim_end(), *inner, depth + 1))?,
                _ => writeln!(self.f, "{indent}  {}", text.trim_end())?,
            }
        }
        let arguments = self.list(program.arguments(&program[id].end));
        match program[id].end {
            End::Jump(target, _) => {
                let label = self.label(target);
                writeln!(self.f, "{indent}  jump {label}({arguments})")?;
            }
            End::Loop(body) => {
                let heading =
                    format!("loop {}({}) from ({arguments})", self.label(body), self.list(&program[body].parameters));
                deeper(|| self.block(&heading, body, depth + 1))?;
            }
            End::Return(_) if arguments.is_empty() => {}
            End::Return(_) => writeln!(self.f, "{indent}  return {arguments}")?,
        }
        writeln!(self.f, "{indent}}}")
    }

    fn label(&mut self, block: BlockId) -> String {
        let next = self.blocks.len();
        format!("b{}", self.blocks.entry(block).or_insert(next))
    }

    fn list(&mut self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|&value| self.value(value))).join(", ")
    }

    /// Words have no types, so a constant is shown as what it most likely is.
    fn value(&mut self, value: Value) -> String {
        let next = self.values.len();
        match self.program.constant(value).map(|bits| (bits, f32::from_bits(bits))) {
            None => format!("v{}", self.values.entry(value).or_insert(next)),
            Some((bits, _)) if bits.cast_signed().unsigned_abs() < 1 << 23 => bits.cast_signed().to_string(),
            Some((_, number)) if (1e-12..1e12).contains(&number.abs()) => format!("{number:?}"),
            Some((bits, _)) => format!("{bits:#x}"),
        }
    }
}
