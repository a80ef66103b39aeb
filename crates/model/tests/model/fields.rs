use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fragloom_base::Result;
use fragloom_model::{Blend, Form, Formula, Lattice, Mesh, Operation, Part, Primitive, Workshop};
use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{CUBE, assert_near, measure, of_mesh, part, placed};

const BALL: Primitive = Primitive::Sphere(64);

fn surface(field: &Part, resolution: f64, is_plain: bool) -> Arc<Mesh> {
    let lattice = Lattice::new(DVec3::NEG_ONE, DVec3::ONE, resolution).unwrap();
    part(Form::Surface(field.clone(), lattice)).shape.mesh(&Workshop { is_plain, ..Workshop::default() }).unwrap()
}

fn is_closed(mesh: &Mesh) -> bool {
    let mut balances = BTreeMap::new();
    for (a, b) in mesh.faces.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]) {
        *balances.entry((a.min(b), a.max(b))).or_insert(0) += if a < b { 1 } else { -1 };
    }
    balances.values().all(|&balance| balance == 0)
}

#[test]
fn a_surface_is_closed_and_holds_its_shapes_volume() {
    let octahedron = Part { transform: DAffine3::from_scale(DVec3::splat(0.9)), ..of_mesh(Mesh::sphere(4)) };
    let shapes = [
        (placed(BALL, [0.9, 0.8, -0.7], [0.0; 3]), 4.0 / 3.0 * PI * 0.504),
        (placed(CUBE, [1.3; 3], [0.1; 3]), 1.3f64.powi(3)),
        (placed(Primitive::Cylinder(3), [0.8, 0.8, 1.3], [0.0; 3]), PI * 0.64 * 1.3),
        (placed(Primitive::Cone(3), [0.9, 0.9, 1.7], [0.0; 3]), PI * 0.81 * 1.7 / 3.0),
        (octahedron, 4.0 / 3.0 * 0.729),
        // The walls of the box cut these off.
        (placed(BALL, [9.0; 3], [0.0; 3]), 8.0),
        (placed(BALL, [0.9; 3], [0.0, 1.0, 0.0]), 2.0 / 3.0 * PI * 0.729),
    ];
    for (shape, volume) in shapes {
        let mesh = surface(&shape, 0.05, false);
        assert!(is_closed(&mesh));
        assert_near(measure(&mesh).0, volume);
    }
}

#[test]
fn a_surface_can_be_cut_as_a_solid() {
    let lattice = Lattice::new(DVec3::NEG_ONE, DVec3::ONE, 0.08).unwrap();
    let ball = part(Form::Surface(placed(BALL, [0.9; 3], [0.0; 3]), lattice));
    let half = part(Form::Trimmed { part: ball, origin: DVec3::ZERO, normal: DVec3::Y, blend: Blend::Sharp });
    let workshop = Workshop::default();
    assert_near(measure(&half.shape.mesh(&workshop).unwrap()).0, 2.0 / 3.0 * PI * 0.729);
    assert_eq!(workshop.warnings.into_inner().unwrap(), []);
}

/// The distance from the plane at z = 0, less a little.
#[derive(Debug, Default)]
struct Sheet(AtomicUsize);

impl Formula for Sheet {
    fn sample(&self, points: &[[f64; 3]], distances: &mut [f64]) -> Result<()> {
        self.0.fetch_add(points.len(), Relaxed);
        points.iter().zip(distances).for_each(|(point, distance)| *distance = point[2].abs() - 0.05);
        Ok(())
    }

    fn bounds(&self, [_, _, [low, high]]: [[f64; 2]; 3]) -> Option<[f64; 2]> {
        Some([low.max(-high).max(0.0) - 0.05, high.max(-low) - 0.05])
    }
}

#[test]
fn empty_space_is_not_sampled_and_threads_change_nothing() {
    let sheet = Arc::new(Sheet::default());
    let field = part(Form::Function(0, sheet.clone()));
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let mesh = on(1).install(|| surface(&field, 2.0 / 64.0, false).creased(0.3));
    assert!(sheet.0.load(Relaxed) < 2 * 64 * 64 * 64 / 5);
    assert!(mesh == on(5).install(|| surface(&field, 2.0 / 64.0, false).creased(0.3)));
}

fn field() -> impl Strategy<Value = Part> {
    let vector = |range: std::ops::Range<f64>| [range.clone(), range.clone(), range].prop_map(DVec3::from);
    let primitive = proptest::sample::select(vec![CUBE, BALL, Primitive::Cylinder(8), Primitive::Cone(8)]);
    let leaf =
        (primitive, vector(0.15..1.0), vector(-2.0..2.0), vector(-0.7..0.7)).prop_map(|(shape, size, turn, at)| {
            let transform = DAffine3::from_scale_rotation_translation(size, DQuat::from_scaled_axis(turn), at);
            Part { transform, ..part(Form::Primitive(shape)) }
        });
    leaf.prop_recursive(3, 8, 3, move |inner| {
        let blend = || {
            (0..4usize, 0.02..0.4)
                .prop_map(|(kind, size)| [Blend::Sharp, Blend::Smooth(size), Blend::Fillet(size), Blend::Chamfer(size)][kind])
        };
        let operation = proptest::sample::select(vec![Operation::Union, Operation::Intersection, Operation::Difference]);
        prop_oneof![
            4 => (operation, blend(), proptest::collection::vec(inner.clone(), 2..5))
                .prop_map(|(operation, blend, parts)| Form::Joined(operation, blend, parts)),
            1 => (inner.clone(), vector(-0.5..0.5), vector(-1.0..1.0), blend())
                .prop_map(|(part, origin, normal, blend)| Form::Trimmed { part, origin, normal: normal.normalize(), blend }),
            1 => (inner.clone(), inner, -0.5..1.0).prop_map(|(a, b, share)| Form::Mixed(vec![(a, share), (b, 1.0 - share)])),
        ]
        .prop_map(part)
    })
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Config::default() })]

    #[test]
    fn skipping_space_and_parts_gives_the_plain_mesh(field in field()) {
        let [fast, plain] = [false, true].map(|is_plain| surface(&field, 0.09, is_plain));
        prop_assert!(is_closed(&fast) && fast.faces == plain.faces);
        prop_assert!(fast.vertices.iter().zip(&plain.vertices).all(|(a, b)| a.position.abs_diff_eq(b.position, 1e-9)));
    }
}
