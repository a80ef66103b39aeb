//! From the nodes in a `!physics` to its system.

use fragloom_base::{Diagnostic, Result};
use fragloom_lang::{Cursor, Node, Vector, normal_numbers};
use fragloom_physics::{Barrier, Force, Law, PairForce, Particle, Spring, Strength, System, Tether};
use rustc_hash::FxHashMap;

use super::parts::*;
use crate::build::{Attribute, Context, Extra, State};

/// The keys of a particle's position and of its velocity.
pub type Keys = [Vector; 2];

pub struct Reader<'a> {
    system: System,
    prefix: &'a Vector,
    /// Where the particles are, unless the run is just starting.
    state: Option<&'a State>,
    cursor: Cursor,
    velocity: Vector,
    keys: Vec<Keys>,
    numbers: FxHashMap<Vector, usize>,
    /// They may name particles that come later.
    tethers: Vec<(Node, Spring)>,
}

impl<'a> Reader<'a> {
    pub fn new(system: System, prefix: &'a Vector, state: Option<&'a State>) -> Self {
        let (cursor, keys, numbers, tethers) = Default::default();
        Self { system, prefix, state, cursor, velocity: Vector::symbol("velocity"), keys, numbers, tethers }
    }

    /// `seed` is that of the first `!random`.
    pub fn read(mut self, cx: &mut Context<'_>, seed: Vector) -> Result<(System, Vec<Keys>)> {
        let likely = cx.node.children().len();
        self.system.reserve(likely);
        self.keys.reserve(likely);
        self.numbers.reserve(likely);
        self.add_children(cx, 0, seed)?;
        for (node, spring) in self.tethers {
            let ids = [FROM, TO].map(|end| node.get(end.name).unwrap_or(const { &Vector::NULL }));
            match ids.map(|id| self.numbers.get(id).ok_or(id)) {
                [Ok(&from), Ok(&to)] => self.system.tethers.push(Tether { ends: [from, to], spring }),
                [Err(id), _] | [_, Err(id)] => cx.warn("distance", || {
                    let message = format!("no particle has the id `{id}`, so this `!distance` is left out");
                    Diagnostic::warning(message).at(node.location()).hint("it joins the ids in `from` and `to`")
                }),
            }
        }
        Ok((self.system, self.keys))
    }

    fn add_children(&mut self, cx: &mut Context<'_>, group: usize, mut seed: Vector) -> Result<()> {
        let mut inner = Vec::new();
        for node in cx.node.children() {
            let Some(kind) = PARTS.iter().find(|kind| kind.name == node.kind()) else {
                cx.pass_over(node, "physics", PARTS.iter().map(|kind| kind.name))?;
                continue;
            };
            match kind.name {
                "group" => inner.push((node, kind, seed.clone())),
                "particle" | "anchor" => {
                    self.add_particle(&mut cx.part(node, kind, Extra::Unknown)?)
                        .map_err(|error| error.at(node.location()))?;
                }
                _ => self.add_force(&mut cx.part(node, kind, Extra::Unknown)?, &mut seed),
            }
        }
        for (node, kind, seed) in inner {
            let inner = self.system.add_group(group);
            cx.within(node, kind, |cx| self.add_children(cx, inner, seed))?;
        }
        Ok(())
    }

    fn add_particle(&mut self, cx: &mut Context<'_>) -> Result<()> {
        let (name, dimensions) = (cx.kind.name, self.system.dimensions());
        let Some(id) = cx.value(&ID) else {
            cx.warn(ID.name, || Diagnostic::warning(format!("this `!{name}` has no `id`, so it is left out")));
            return Ok(());
        };
        let key = self.prefix.concat(id);
        let keys = [key.clone(), key.concat(&self.velocity)];
        let mut vector = |attribute: &Attribute, key: Option<&Vector>| {
            let kept = key
                .and_then(|key| self.cursor.get(self.state?, key)?.numbers())
                .filter(|kept| kept.len() == dimensions);
            kept.or_else(|| given_vector(cx, attribute, dimensions)).unwrap_or(&[0.0])
        };
        let is_anchor = name == "anchor";
        let vectors = match is_anchor {
            true => [vector(&START, None), &[0.0], &[0.0]],
            false => [vector(&START, Some(&keys[0])), vector(&VELOCITY, Some(&keys[1])), vector(&THRUST, None)],
        };
        let [radius, mass, charge, ease] = [RADIUS, MASS, CHARGE, THRUST_EASE].each_ref().map(|it| cx.number(it));
        let particle = Particle { radius: radius.max(0.0), mass: mass.max(0.0), charge, ease, is_anchor };
        if self.numbers.insert(id.clone(), self.system.add_particle(particle, vectors)?).is_some() {
            cx.warn("same id", || Diagnostic::warning(format!("two particles have the id `{id}`, and so one place")));
        }
        self.keys.push(keys);
        Ok(())
    }

    fn add_force(&mut self, cx: &mut Context<'_>, seed: &mut Vector) {
        let (name, dimensions) = (cx.kind.name, self.system.dimensions());
        let strength = Strength { full: cx.number(&STRENGTH), ease: cx.number(&EASE) };
        let given = |cx: &mut Context<'_>, attribute: &Attribute| {
            Some(given_vector(cx, attribute, dimensions)?.iter().copied().cycle().take(dimensions).collect())
        };
        let vector =
            |cx: &mut Context<'_>, attribute: &Attribute| given(cx, attribute).unwrap_or(vec![0.0; dimensions]);
        let group = self.system.latest_group();
        let force = match name {
            "distance" => return self.tethers.push((cx.node.clone(), spring(cx, strength))),
            "barrier" => {
                let restitution = cx.number(&RESTITUTION).clamp(0.0, 1.0);
                return match Barrier::new(vector(cx, &PLACE), vector(cx, &NORMAL), restitution, spring(cx, strength)) {
                    Some(barrier) => group.barriers.push(barrier),
                    None => cx.warn("no normal", || {
                        Diagnostic::warning("this `!barrier` has no `normal`, so it is left out")
                    }),
                };
            }
            "constant" => Force::Constant { force: vector(cx, &FORCE), acceleration: vector(cx, &ACCELERATION) },
            "field" => Force::Field { direction: vector(cx, &DIRECTION) },
            "drag" => Force::Drag { flow: vector(cx, &FLOW) },
            "buoyancy" => {
                let down = || (1..dimensions).map(|_| 0.0).chain([-1.0]).collect();
                Force::Buoyancy { gravity: given(cx, &GRAVITY).unwrap_or_else(down), density: cx.number(&DENSITY) }
            }
            "random" => {
                let numbers = normal_numbers(seed);
                *seed = seed.concat(&0.0.into());
                Force::Random(Box::new(numbers))
            }
            _ => return group.pair_forces.push(pair_force(cx, strength)),
        };
        group.forces.push((force, strength));
    }
}

/// One number, or one for each dimension.
fn given_vector<'a>(cx: &mut Context<'a>, attribute: &Attribute, dimensions: usize) -> Option<&'a [f64]> {
    let (name, numbers) = (attribute.name, cx.value(attribute)?.plain_numbers().unwrap_or_default());
    if numbers.len() == 1 || numbers.len() == dimensions {
        return Some(numbers);
    }
    let location = cx.location(name);
    cx.warn(name, || {
        let message =
            format!("`{name}` takes a number for each of the {dimensions} dimensions, so this value is ignored");
        Diagnostic::warning(message).at(location)
    });
    None
}

fn spring(cx: &Context<'_>, strength: Strength) -> Spring {
    let fixed = cx.given(&FIXED).filter(|&[fixed]| fixed != 0.0 && cx.kind.name == "distance");
    let bound = |long, short| fixed.or(cx.given(long)).map_or_else(|| cx.number(short), |[bound]| bound);
    Spring {
        minimum: bound(&MINIMUM, &MIN),
        maximum: bound(&MAXIMUM, &MAX),
        power: cx.number(&POWER).max(0.0),
        strength,
    }
}

fn pair_force(cx: &Context<'_>, strength: Strength) -> PairForce {
    let law = match cx.kind.name {
        "collision" => Law::Collision { power: cx.number(&POWER).max(0.0) },
        "adhesion" => Law::Adhesion { overlap: cx.number(&OVERLAP).clamp(0.0, 1.0) },
        "gravity" => Law::Gravity,
        _ => Law::Electrostatic,
    };
    PairForce {
        law,
        strength,
        range: Some(cx.number(&MAX_DISTANCE)).filter(|&range| range > 0.0).unwrap_or(f64::INFINITY),
    }
}
