//! Tying a knob to a parameter of a shader by moving it.

use std::collections::{BTreeMap, VecDeque};

use fragloom_base::Diagnostic;
use fragloom_dialects::Uniform;
use fragloom_lang::Vector;
use fragloom_nodes::Frame;
use fragloom_nodes::shader::ALIAS;
use fragloom_plan::{Scalar, UniformType};

use super::signals::Signal;
use crate::Engine;

const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

/// One number of a uniform.
struct Parameter {
    /// As in `gain` or `tint.y`.
    name: String,
    uniform: String,
    component: usize,
    initial: Vec<f64>,
    range: [f64; 2],
    is_whole: bool,
}

#[derive(Default)]
pub struct Learner {
    /// The address that moves each parameter.
    pub controls: BTreeMap<String, String>,
    parameters: Vec<Parameter>,
    /// The first of these gets the next control that moves.
    waiting: VecDeque<String>,
    /// The control that was learnt last is still moving, so it is not taken for the next parameter too.
    latest: Option<String>,
}

impl Learner {
    pub fn new(controls: BTreeMap<String, String>, waiting: &[String]) -> Self {
        Self { controls, waiting: waiting.iter().cloned().collect(), ..Self::default() }
    }

    /// Finds the parameters that their nodes leave free. It gives a warning for one that is waited for and is not there.
    pub fn follow(&mut self, frame: &Frame) -> Option<Diagnostic> {
        self.parameters.clear();
        let wholes = frame.parts.iter().filter_map(|part| Some((&part.node, part.compiled.as_ref()?)));
        for (node, compiled) in wholes.chain(frame.shaded.iter().map(|shaded| (&shaded.node, &shaded.compiled))) {
            let is_free = |it: &&Uniform| node.get(&it.name).or(node.get(&format!("{ALIAS}{}", it.name))).is_none();
            self.parameters.extend(compiled.effect.parameters().filter(is_free).flat_map(Parameter::all_of));
        }
        let mut seen = rustc_hash::FxHashSet::default();
        self.parameters.retain(|parameter| seen.insert(parameter.name.clone()));
        let missing = self.waiting.front().filter(|name| !seen.contains(*name)).cloned()?;
        self.waiting.pop_front();
        let warning = Diagnostic::warning(format!("there is no parameter `{missing}` to learn"));
        Some(warning.suggest(&missing, seen.iter().map(String::as_str)))
    }

    pub fn waiting(&self) -> Option<&str> {
        self.waiting.front().map(String::as_str)
    }

    pub fn wait_for(&mut self, name: Option<String>) {
        (self.waiting, self.latest) = (name.into_iter().collect(), None);
    }

    /// Goes on to the parameter after the one that waits, and from the last to none. Says whether there are any.
    pub fn wait_for_next(&mut self) -> bool {
        let now = self.parameters.iter().position(|parameter| Some(&*parameter.name) == self.waiting());
        self.wait_for(self.parameters.get(now.map_or(0, |now| now + 1)).map(|parameter| parameter.name.clone()));
        !self.parameters.is_empty()
    }

    /// Moves the parameters that the signal's control is tied to. It gives the name of one that has just learnt it.
    pub fn hear(&mut self, signal: &Signal, engine: &mut Engine) -> Option<String> {
        let (address, number) = (&signal.address, signal.number()?);
        let learnt = self.waiting.front().filter(|_| number != 0.0 && self.latest.as_ref() != Some(address)).cloned();
        if let Some(name) = &learnt {
            self.waiting.pop_front();
            self.latest = Some(address.clone());
            tie(&mut self.controls, name, address);
        }
        let share =
            if address.starts_with("/midi/") && address.ends_with("/bend") { 0.5 + number / 2.0 } else { number };
        let tied = self.parameters.iter().filter(|parameter| self.controls.get(&parameter.name) == Some(address));
        tied.for_each(|parameter| parameter.set(share.clamp(0.0, 1.0), engine));
        learnt
    }
}

/// A control that is learnt again leaves its old parameter.
pub fn tie(controls: &mut BTreeMap<String, String>, parameter: &str, address: &str) {
    controls.retain(|_, other| other != address);
    controls.insert(parameter.to_owned(), address.to_owned());
}

impl Parameter {
    fn all_of(uniform: &Uniform) -> Vec<Self> {
        let UniformType::Numbers { scalar, columns: 1, rows } = uniform.ty else { return Vec::new() };
        let (mut initial, is_whole) =
            (uniform.initial().unwrap_or_default().to_vec(), !matches!(scalar, Scalar::Float | Scalar::Double));
        initial.resize(rows.into(), 0.0);
        let choices = uniform.annotation.choices.iter().map(|choice| [choice.value; 2]);
        let declared =
            choices.reduce(|[low, high], [value, _]| [low.min(value), high.max(value)]).or(uniform.annotation.range);
        let usual = [0.0, if is_whole && scalar != Scalar::Bool { 10.0 } else { 1.0 }];
        let of_component = |(component, &start): (usize, &f64)| Self {
            name: if rows == 1 { uniform.name.clone() } else { format!("{}.{}", uniform.name, COMPONENTS[component]) },
            uniform: uniform.name.clone(),
            component,
            initial: initial.clone(),
            range: declared.unwrap_or(if (usual[0]..=usual[1]).contains(&start) { usual } else { [0.0, 2.0 * start] }),
            is_whole,
        };
        initial.iter().enumerate().filter(|_| uniform.length.is_none()).map(of_component).collect()
    }

    fn set(&self, share: f64, engine: &mut Engine) {
        let held = engine.builder.uniforms.get(&self.uniform).and_then(Vector::numbers);
        let mut numbers = held.filter(|held| held.len() == self.initial.len()).unwrap_or(&self.initial).to_vec();
        let value = self.range[0] + share * (self.range[1] - self.range[0]);
        numbers[self.component] = if self.is_whole { value.round() } else { value };
        engine.set_uniform(&self.uniform, numbers.into());
    }
}
