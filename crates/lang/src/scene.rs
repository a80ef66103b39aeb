//! A scene that is ready to run.

use std::path::Path;
use std::sync::Arc;

use fragloom_base::{Diagnostic, Errors, Files, Moment, Result, Source};

use crate::budget::Budget;
use crate::compile::{Phase, Program, compile};
use crate::eval::{Cell, Machine, Runtime};
use crate::host::Absent;
use crate::syntax::{Expr, Kind, Name, parse};
use crate::{Host, Node, Pragmas, Vector};

pub struct Scene {
    program: Program,
    pragmas: Pragmas,
    runtime: Runtime,
    cells: Box<[Cell]>,
    /// The last two frames, newest first. A new one is written over one that the caller has let go of.
    frames: [Vec<Node>; 2],
    /// What loading had to say, until the first frame passes it on.
    unheard: Absent,
}

impl Scene {
    /// Compiles the scene at `path` and all that it imports. `names` are constants that it may use.
    /// An error carries the others that were found with it.
    pub fn load(path: &Path, files: &Files, names: &[(String, Vector)]) -> Result<Self> {
        Self::load_within(path, files, names, Budget::default())
    }

    pub(crate) fn load_within(path: &Path, files: &Files, names: &[(String, Vector)], budget: Budget) -> Result<Self> {
        let source = files.source(path)?;
        let (mut unheard, mut errors) = (Absent::default(), Errors::default());
        let file = parse(&source, &|_| false, &mut errors);
        let pragmas = read_pragmas(&file.pragmas, &source, &mut unheard, &mut errors);
        let mut runtime = Runtime::new(budget, files, source.folder());
        let program = compile(&source, &file.body, names, &mut runtime, &mut unheard, errors)?;
        Ok(Self { cells: Cell::row(program.cells), program, pragmas, runtime, frames: Default::default(), unheard })
    }

    pub fn pragmas(&self) -> Pragmas {
        self.pragmas
    }

    /// The top-level nodes of one frame. A part of the tree that cannot have changed is the same [`Node`] each time.
    pub fn evaluate(&mut self, moment: &Moment, host: &mut dyn Host) -> Result<Vec<Node>> {
        self.unheard.warnings.drain(..).for_each(|warning| host.warn(warning));
        if host.is_listening() {
            self.unheard.lines.drain(..).for_each(|line| host.print(&line));
            self.runtime.caches.start_frame();
        }
        if self.runtime.budget.start_frame() {
            self.cells.fill_with(Cell::default);
            self.runtime.caches.forget_files();
        }
        if !self.frames[0].iter().all(Node::is_unshared) {
            self.frames.swap(0, 1);
        }
        let mut nodes = std::mem::take(&mut self.frames[0]);
        let machine = Machine::new(&mut self.runtime, host, moment);
        if let Err(error) = machine.nodes(&self.program.code, &mut self.cells, &mut nodes) {
            // Evaluation stops at its first error, but compiling may have seen more that it would have come to.
            Errors::from_iter([*error].into_iter().chain(self.program.foreseen.clone())).into_result()?;
        }
        self.frames[0] = nodes;
        Ok(self.frames[0].clone())
    }

    /// Whether a name that the scene was loaded with can matter, if only in a branch that a constant rules out.
    pub fn reads(&self, name: &str) -> bool {
        let mut shortened = self.program.shortened.iter().map(|at| at.text());
        self.program.unread.iter().all(|unread| **unread != *name)
            || shortened.any(|text| text.contains(name) || text.contains("%include"))
    }

    /// Whether the scene can call `sample()`.
    pub fn samples(&self) -> bool {
        self.program.samples
    }

    /// Whether the scene can make a node of this kind.
    pub fn makes(&self, kind: &str) -> bool {
        self.program.kinds.contains(kind)
    }

    /// Whether the scene reads `clock`, and so depends on the date.
    pub fn reads_clock(&self) -> bool {
        self.program.reads_clock
    }

    /// Whether every frame is sure to be the same.
    pub fn is_static(&self) -> bool {
        self.program.phase < Phase::Frame
    }
}

fn read_pragmas(lines: &[(Name, Expr)], source: &Arc<Source>, host: &mut dyn Host, errors: &mut Errors) -> Pragmas {
    let mut pragmas = Pragmas::default();
    for (name, value) in lines {
        let setting = match &*name.text {
            "tempo" => &mut pragmas.tempo,
            "quantum" => &mut pragmas.quantum,
            "fps" => &mut pragmas.fps,
            other => {
                let warning = Diagnostic::warning(format!("there is no pragma `{other}`"));
                host.warn(warning.at(source.at(name.span.clone())).suggest(other, ["tempo", "quantum", "fps"]));
                continue;
            }
        };
        let number = if let Kind::Literal(value) = &value.kind { value.number() } else { None };
        *setting = number.filter(|number| number.is_finite() && *number > 0.0);
        if setting.is_none() {
            let error = Diagnostic::error(format!("`{}` must be a number above zero", name.text));
            errors.add(error.at(source.at(value.span.clone())));
        }
    }
    pragmas
}
