//! Which side carries out each step.
//!
//! A pass's side follows from its program alone, so a frame has the same bytes whichever of its passes are skipped.
//! Any other step only moves bits, and is done where they are next needed.

use fragloom_base::Diagnostic;
use fragloom_plan::{Backend, MeshStep, Plan, ProgramText, Step};
use rustc_hash::FxHashMap;

use super::Mixed;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Native,
    OpenGl,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Native, Self::OpenGl];
}

pub fn needs_triangles(mesh: &MeshStep) -> Diagnostic {
    Diagnostic::error(format!("`{}` draws triangles, which needs OpenGL", mesh.label))
}

impl Mixed {
    /// A line for each pass, which says where it runs and why. No driver is opened.
    pub fn describe(&mut self, plan: &Plan) -> Vec<String> {
        self.compile_natively(plan);
        let describe = |step: &Step| {
            let (pass, refusal) = match step {
                Step::Draw(draw) => (draw.to_string(), self.refusal(&draw.program)),
                Step::Mesh(mesh) => (mesh.to_string(), Some(needs_triangles(mesh))),
                _ => return None,
            };
            let Some(refusal) = refusal else { return Some(format!("native: {pass}")) };
            let place = refusal.location().map(|place| format!("{place}: ")).unwrap_or_default();
            Some(format!("OpenGL: {pass}\n    {place}{}", refusal.message))
        };
        plan.steps.iter().filter_map(describe).collect()
    }

    /// Why a program needs OpenGL, if it does.
    pub(super) fn refusal(&mut self, program: &ProgramText) -> Option<Diagnostic> {
        self.native.accepts(program).err().or_else(|| self.too_hard.get(&program.id).cloned())
    }

    /// Makes the machine code of a plan's passes, on all cores at once. One that fails is left to OpenGL.
    pub(super) fn compile_natively(&mut self, plan: &Plan) {
        let is_native = |step: &&Step| match step {
            Step::Draw(draw) => self.refusal(&draw.program).is_none(),
            _ => matches!(step, Step::Create(..) | Step::Copy { .. } | Step::Mipmaps(_)),
        };
        let native_part = Plan { steps: plan.steps.iter().filter(is_native).cloned().collect() };
        if self.native.prepare(&native_part).is_ok() {
            return;
        }
        // Failures are remembered, so finding the passes at fault compiles nothing again.
        let mut sound = Plan::default();
        for step in &native_part.steps {
            sound.steps.push(step.clone());
            if let Step::Draw(draw) = step
                && let Err(refusal) = self.native.prepare(&sound)
            {
                self.too_hard.insert(draw.program.id, refusal);
                sound.steps.pop();
            }
        }
    }

    pub(super) fn side_of(&self, program: &ProgramText) -> Side {
        *self.programs.get(&program.id).expect("a plan is prepared before it is carried out")
    }

    /// None for a step that is not a pass.
    fn side_of_pass(&self, step: &Step) -> Option<Side> {
        match step {
            Step::Draw(draw) => Some(self.side_of(&draw.program)),
            Step::Mesh(_) => Some(Side::OpenGl),
            _ => None,
        }
    }

    pub(super) fn sides(&self, steps: &[Step]) -> Vec<Side> {
        let mut next_users = FxHashMap::default();
        let side = |step: &Step| {
            let next_user = step.target().and_then(|target| next_users.get(&target).copied());
            let side = self.side_of_pass(step).or(next_user).unwrap_or(Side::Native);
            next_users.extend(step.samplers().map(|bound| bound.texture).chain(step.target()).map(|used| (used, side)));
            side
        };
        let mut sides: Vec<_> = steps.iter().rev().map(side).collect();
        sides.reverse();
        sides
    }

    /// What follows OpenGL's last pass can wait, unless it has a user's code: that may have to be stopped, and the
    /// planner must hear of it at once.
    pub(super) fn start_of_postponable(&self, steps: &[Step]) -> usize {
        let has_users_code = |step: &Step| matches!(step, Step::Draw(draw) if draw.program.has_users_code());
        let last = steps.iter().rposition(|step| self.side_of_pass(step) == Some(Side::OpenGl));
        last.map(|last| last + 1).filter(|&start| !steps[start..].iter().any(has_users_code)).unwrap_or(steps.len())
    }
}
