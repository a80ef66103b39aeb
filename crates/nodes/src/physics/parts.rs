//! The nodes that go in a `!physics`, and their attributes.

use crate::build::{Attribute, Kind, NodeKind, part};

/// One number for each dimension, or one for them all.
const fn vector(name: &'static str, meaning: &'static str) -> Attribute {
    Attribute { default: &[0.0], ..Attribute::new(name, Kind::List, meaning) }
}

pub const ID: Attribute = Attribute::new("id", Kind::Any, "Its name in state, which no other in the system has");
pub const START: Attribute = vector("position", "Where it starts");
pub const VELOCITY: Attribute = vector("velocity", "Its velocity at the start");
/// It is not checked, as a scene may divide by a distance of zero to find it. The particle then coasts, as in Flitter.
pub const THRUST: Attribute =
    Attribute { kind: Kind::Any, ..vector("force", "A force of its own, which may change on any frame") };
pub const THRUST_EASE: Attribute = Attribute::numbers("ease", &[0.0], "How long `force` takes to rise from nothing");
pub const RADIUS: Attribute = Attribute::numbers("radius", &[0.0], "For drag, buoyancy and contact").usually(0.0, 50.0);
pub const MASS: Attribute = Attribute::numbers("mass", &[1.0], "With none, no force moves it").usually(0.0, 10.0);
pub const CHARGE: Attribute = Attribute::numbers("charge", &[0.0], "For electric forces").usually(-1.0, 1.0);
const BODY: &[Attribute] = &[RADIUS, MASS, CHARGE];

pub const STRENGTH: Attribute = Attribute::numbers("strength", &[1.0], "Multiplies the force");
pub const EASE: Attribute = Attribute::numbers("ease", &[0.0], "How long `strength` takes to rise from nothing");
const SCALED: &[Attribute] = &[STRENGTH, EASE];

pub const FORCE: Attribute = vector("force", "The force");
pub const ACCELERATION: Attribute = vector("acceleration", "A further force, times each particle's mass");
pub const DIRECTION: Attribute = vector("direction", "The force on a charge of 1");
pub const FLOW: Attribute = vector("flow", "The fluid's velocity");
pub const GRAVITY: Attribute =
    Attribute::new("gravity", Kind::List, "The acceleration of gravity; by default -1 along the last axis");
pub const DENSITY: Attribute = Attribute::numbers("density", &[1.0], "The fluid's density");

pub const FROM: Attribute = Attribute::new("from", Kind::Any, "One particle's `id`");
pub const TO: Attribute = Attribute::new("to", Kind::Any, "The other's");
pub const FIXED: Attribute = Attribute::numbers("fixed", &[0.0], "Both `minimum` and `maximum`, unless it is 0");
pub const MINIMUM: Attribute = Attribute::numbers("minimum", &[0.0], "It pushes at any less distance");
pub const MIN: Attribute = Attribute::numbers("min", &[0.0], "Another name for `minimum`");
pub const MAXIMUM: Attribute =
    Attribute::numbers("maximum", &[0.0], "It pulls at any greater distance, unless this is 0");
pub const MAX: Attribute = Attribute::numbers("max", &[0.0], "Another name for `maximum`");
pub const POWER: Attribute =
    Attribute::numbers("power", &[1.0], "The force is the displacement to this power").usually(0.0, 3.0);
const SPRING: &[Attribute] = &[MINIMUM, MIN, MAXIMUM, MAX, POWER];

pub const MAX_DISTANCE: Attribute =
    Attribute::numbers("max_distance", &[0.0], "It does nothing at this distance or more, unless this is 0");
pub const OVERLAP: Attribute = Attribute::numbers(
    "overlap",
    &[0.25],
    "From 0 to rest just touching, to 1 for the smaller to lie within the larger",
);

pub const PLACE: Attribute = vector("position", "A point on it");
pub const NORMAL: Attribute = Attribute::new("normal", Kind::List, "Points to the side that particles stay on");
pub const RESTITUTION: Attribute =
    Attribute::numbers("restitution", &[1.0], "The share of its speed that a bounce keeps");

pub static PARTS: [NodeKind; 14] = [
    part("particle", "A ball that forces move.", &[&[ID, START, VELOCITY, THRUST, THRUST_EASE], BODY]),
    part(
        "anchor",
        "A ball that acts on others, and that only the scene moves.",
        &[&[ID, Attribute { meaning: "Where it is now", ..START }], BODY],
    ),
    part("group", "Particles, with forces that act only on them. They do not see those of a group beside it.", &[]),
    part("constant", "The same force on every particle.", &[&[FORCE, ACCELERATION], SCALED]),
    part("random", "A normally distributed force, new for each particle and step.", &[SCALED]),
    part("field", "A uniform electric field.", &[&[DIRECTION], SCALED]),
    part(
        "drag",
        "Slows a particle by the square of its speed through a fluid, times its cross-section.",
        &[&[FLOW], SCALED],
    ),
    part("buoyancy", "A particle's weight, less that of the fluid that it displaces.", &[&[GRAVITY, DENSITY], SCALED]),
    part("distance", "A spring, tether or rod between two particles.", &[&[FROM, TO, FIXED], SPRING, SCALED]),
    part("collision", "Pushes apart every two particles that overlap.", &[&[POWER, MAX_DISTANCE], SCALED]),
    part("adhesion", "Holds together every two particles that touch.", &[&[OVERLAP, MAX_DISTANCE], SCALED]),
    part("gravity", "Every two masses attract, by the inverse square of their distance.", &[&[MAX_DISTANCE], SCALED]),
    part("electrostatic", "Like charges repel and unlike ones attract, in the same way.", &[&[MAX_DISTANCE], SCALED]),
    part(
        "barrier",
        "A wall that particles bounce off. With `minimum` or `maximum` it is a spring too.",
        &[&[PLACE, NORMAL, RESTITUTION], SPRING, SCALED],
    ),
];
