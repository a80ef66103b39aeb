//! The ways in which a plan can be carried out.

use std::time::{Duration, Instant};

use fragloom_base::{Diagnostic, Result};
use fragloom_plan::{Backend, Plan, Step};
use glam::UVec2;

/// By default, what is needed is compiled and drawn with no more ado.
#[derive(Default)]
pub struct Manner {
    /// Refuse a plan that has a user's program which the driver has not seen.
    pub is_cautious: bool,
    /// The programs that a plan was refused for.
    pub untried: Vec<u64>,
    /// If there is a list, each pass is waited for and timed.
    pub passes: Option<Vec<(String, Duration)>>,
    /// In the sandbox, this is told of each phase as it starts, so that each can have its own time limit.
    pub sandbox: Option<Box<dyn FnMut(Phase)>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Compiling,
    Drawing,
    Drawn,
}

impl Manner {
    /// Compiles, and draws nothing. After an error the plan must be taken back.
    pub fn prepare(&mut self, backend: &mut dyn Backend, plan: &Plan) -> Result<()> {
        if self.is_cautious {
            let untried = plan.programs().filter(|program| program.has_users_code() && !backend.has_compiled(program));
            self.untried = untried.map(|program| program.id).collect();
            if !self.untried.is_empty() {
                return Err(Diagnostic::error("a shader has not been tried yet"));
            }
        }
        self.sandbox.iter_mut().for_each(|announce| announce(Phase::Compiling));
        backend.prepare(plan)
    }

    pub fn execute(&mut self, backend: &mut dyn Backend, plan: &Plan) -> Result<()> {
        match self {
            _ if plan.steps.is_empty() => Ok(()),
            Self { passes: Some(passes), .. } => execute_timed(backend, plan, passes),
            Self { sandbox: Some(announce), .. } => {
                // Many drivers finish compiling only at a program's first draw.
                backend.execute(&rehearsal(plan)).and_then(|()| backend.finish())?;
                announce(Phase::Drawing);
                backend
                    .execute(&only(plan, |step| !matches!(step, Step::Create(..))))
                    .and_then(|()| backend.finish())?;
                announce(Phase::Drawn);
                Ok(())
            }
            _ => backend.execute(plan),
        }
    }
}

/// The steps of a plan that pass a test.
pub fn only(plan: &Plan, wanted: impl Fn(&Step) -> bool) -> Plan {
    Plan { steps: plan.steps.iter().filter(|step| wanted(step)).cloned().collect() }
}

/// The plan's textures, and its passes with no pixels, so that no shader runs.
fn rehearsal(plan: &Plan) -> Plan {
    let mut rehearsal = only(plan, |step| matches!(step, Step::Create(..) | Step::Draw(_) | Step::Mipmaps(_)));
    for step in &mut rehearsal.steps {
        if let Step::Draw(draw) = step {
            draw.region.size = UVec2::ZERO;
        }
    }
    rehearsal
}

fn execute_timed(backend: &mut dyn Backend, plan: &Plan, passes: &mut Vec<(String, Duration)>) -> Result<()> {
    backend.finish()?;
    for (index, step) in plan.steps.iter().enumerate() {
        let began = Instant::now();
        if let Err(error) = backend.execute(&Plan { steps: vec![step.clone()] }).and_then(|()| backend.finish()) {
            // A run can go on after a pass has been stopped, and the planner counts on what the rest make and free.
            let rest = plan.steps[index + 1..].iter().filter(|step| step.target().is_none());
            return backend.execute(&Plan { steps: rest.cloned().collect() }).and(Err(error));
        }
        let name = match step {
            Step::Draw(draw) => format!("{}, {}x{}", draw.labels.join(" > "), draw.region.size.x, draw.region.size.y),
            Step::Upload { label, .. } => format!("upload of {label}"),
            Step::Mipmaps(_) => "mipmaps".to_owned(),
            Step::Mesh(mesh) => mesh.label.to_string(),
            _ => continue,
        };
        passes.push((name, began.elapsed()));
    }
    Ok(())
}
