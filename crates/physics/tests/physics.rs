use fragloom_physics::{Barrier, Force, Law, PairForce, Particle, Spring, Steps, Strength, System, Tether};

const BALL: Particle = Particle { radius: 1.0, mass: 1.0, charge: 1.0, ease: 0.0, is_anchor: false };
const FULL: Strength = Strength { full: 1.0, ease: 0.0 };
const SLACK: Spring = Spring { minimum: 0.0, maximum: 0.0, power: 1.0, strength: FULL };
const LAWS: [Law; 5] = [
    Law::Collision { power: 1.0 },
    Law::Collision { power: 1.5 },
    Law::Adhesion { overlap: 0.25 },
    Law::Gravity,
    Law::Electrostatic,
];

fn steps(span: f64, resolution: f64) -> Steps {
    Steps { span, resolution, at_most: None }
}

fn add(system: &mut System, particle: Particle, position: &[f64], velocity: &[f64]) -> usize {
    system.add_particle(particle, [position, velocity, &[0.0]]).unwrap()
}

/// Particles at rest, of which the first is far larger than the others, and the second has flown far off.
fn crowd(count: usize, dimensions: usize, force: PairForce) -> (System, Vec<Particle>) {
    let (mut system, mut random) = (System::new(dimensions), fastrand::Rng::with_seed(count as u64));
    let side = 2.0 * (count as f64).powf(1.0 / dimensions as f64);
    system.latest_group().pair_forces.push(force);
    let particle = |index: usize| {
        let radius = [side / 3.0, 1.0, 0.0].get(index).copied().unwrap_or(0.2 + random.f64());
        let particle = Particle { radius, mass: 0.5 + random.f64(), charge: random.i8(-1..=1).into(), ..BALL };
        let position: Vec<_> = (0..dimensions).map(|_| random.f64() * if index == 1 { 1e12 } else { side }).collect();
        add(&mut system, particle, &position, &[0.0]);
        particle
    };
    let particles = (0..count).map(particle).collect();
    (system, particles)
}

/// The manual's formula for the pull between two particles.
fn plain_pull(law: Law, a: Particle, b: Particle, distance: f64) -> f64 {
    let touching = a.radius + b.radius;
    let overlap = if a.radius * b.radius > 0.0 { (touching - distance).max(0.0) } else { 0.0 };
    match law {
        Law::Collision { power } => -overlap.powf(power),
        Law::Adhesion { overlap: share } => {
            overlap * (distance - (a.radius - b.radius).abs() * share - touching * (1.0 - share))
        }
        Law::Gravity => a.mass * b.mass / distance.max(touching).powi(2),
        Law::Electrostatic => -a.charge * b.charge / distance.max(touching).powi(2),
    }
}

#[test]
fn the_tree_finds_the_forces_that_trying_every_pair_does() {
    for (law, range) in LAWS.into_iter().flat_map(|law| [(law, 1.5), (law, f64::INFINITY)]) {
        for (count, dimensions) in [(7, 3), (61, 1), (150, 2), (130, 3), (90, 5)] {
            let (mut system, particles) = crowd(count, dimensions, PairForce { law, strength: FULL, range });
            let before: Vec<_> = (0..count).map(|index| system.position(index).to_vec()).collect();
            system.advance(0.0, steps(1.0, 1.0)).unwrap();
            for (index, axis) in (0..count).flat_map(|index| (0..dimensions).map(move |axis| (index, axis))) {
                let from = |other: usize| {
                    let offset = |axis: usize| before[other][axis] - before[index][axis];
                    let distance = (0..dimensions).map(|axis| offset(axis).powi(2)).sum::<f64>().sqrt();
                    let pull = plain_pull(law, particles[index], particles[other], distance);
                    if other != index && distance < range { pull * offset(axis) / distance } else { 0.0 }
                };
                let (actual, expected) = (system.velocity(index)[axis], (0..count).map(from).sum::<f64>());
                assert!((actual * particles[index].mass - expected).abs() < 1e-9, "{actual} is not {expected}");
            }
        }
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let run = |threads: usize| {
        let (mut system, _) = crowd(2500, 2, PairForce { law: LAWS[0], strength: FULL, range: f64::INFINITY });
        system.latest_group().forces.push((Force::Random(Box::new(|place| (place as f64).sin())), FULL));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| system.advance(0.0, steps(0.3, 0.1))).unwrap();
        (0..2500).flat_map(|index| system.position(index).to_vec()).map(f64::to_bits).collect::<Vec<_>>()
    };
    assert!(run(1) == run(5));
}

#[test]
fn each_single_force_follows_its_formula() {
    let particle = Particle { radius: 2.0, mass: 4.0, charge: -3.0, ..BALL };
    let cases = [
        (Force::Constant { force: vec![8.0, 0.0], acceleration: vec![0.0, 3.0] }, [2.0, 3.0]),
        (Force::Field { direction: vec![4.0, 8.0] }, [-3.0, -6.0]),
        (Force::Drag { flow: vec![1.0, 1.0] }, [0.0, 0.5]),
        (Force::Drag { flow: vec![1.0, 100.0] }, [0.0, 100.0]),
        (Force::Buoyancy { gravity: vec![0.0, -1.0], density: 3.0 }, [0.0, 2.0]),
        (Force::Random(Box::new(|place| 4.0 + 4.0 * place as f64)), [1.0, 2.0]),
    ];
    for (force, [x, y]) in cases {
        let mut system = System::new(2);
        system.latest_group().forces.push((force, FULL));
        let anchor = add(&mut system, Particle { is_anchor: true, ..particle }, &[5.0], &[0.0]);
        let moving = add(&mut system, particle, &[0.0], &[1.0, 0.0]);
        system.advance(0.0, steps(1.0, 1.0)).unwrap();
        assert_eq!([system.velocity(moving), system.position(moving)], [[1.0 + x, y]; 2]);
        assert_eq!(system.position(anchor), [5.0; 2]);
    }
}

#[test]
fn ease_ramps_a_force_up_and_then_holds_it() {
    let gained = |clock: f64| {
        let mut system = System::new(2);
        let force = Force::Constant { force: vec![1.0, 0.0], acceleration: vec![0.0; 2] };
        system.latest_group().forces.push((force, Strength { full: 8.0, ease: 4.0 }));
        system.add_particle(Particle { ease: 2.0, ..BALL }, [&[0.0], &[0.0], &[0.0, 6.0]]).unwrap();
        system.advance(clock, steps(1.0, 1.0)).unwrap();
        system.velocity(0).to_vec()
    };
    assert_eq!([0.0, 1.0, 4.0, 9.0].map(gained), [[0.0, 0.0], [2.0, 3.0], [8.0, 6.0], [8.0, 6.0]]);
}

#[test]
fn a_tether_acts_only_beyond_its_bounds() {
    let gained = |distance: f64| {
        let mut system = System::new(1);
        let ends = [0.0, distance].map(|at| add(&mut system, BALL, &[at], &[0.0]));
        system.tethers.push(Tether { ends, spring: Spring { minimum: 3.0, maximum: 5.0, power: 2.0, ..SLACK } });
        system.advance(0.0, steps(1.0, 1.0)).unwrap();
        ends.map(|end| system.velocity(end)[0])
    };
    assert_eq!([0.0, 1.0, 4.0, 8.0].map(gained), [[0.0; 2], [-4.0, 4.0], [0.0; 2], [9.0, -9.0]]);
}

#[test]
fn a_ball_bounces_off_a_barrier_and_comes_to_rest_on_it() {
    let floor = |spring| {
        let mut system = System::new(2);
        system.latest_group().barriers.extend(Barrier::new(vec![0.0; 2], vec![0.0, 7.0], 0.5, spring));
        system
    };
    let mut system = floor(SLACK);
    add(&mut system, BALL, &[0.0, 3.0], &[4.0, -4.0]);
    system.advance(0.0, steps(1.0, 1.0)).unwrap();
    assert_eq!([system.position(0), system.velocity(0)], [[3.0, 2.0], [2.0, 2.0]]);
    let weight = Force::Constant { force: vec![0.0; 2], acceleration: vec![0.0, -10.0] };
    system.latest_group().forces.push((weight, FULL));
    system.advance(0.0, steps(10.0, 0.01)).unwrap();
    assert!((system.position(0)[1] - 1.0).abs() < 1e-3 && system.velocity(0)[1].abs() < 0.11);

    let mut system = floor(Spring { maximum: 5.0, ..SLACK });
    add(&mut system, BALL, &[0.0, 7.0], &[0.0]);
    system.advance(0.0, steps(1.0, 1.0)).unwrap();
    assert_eq!(system.velocity(0), [0.0, -2.0]);
}

#[test]
fn a_group_sees_the_groups_in_it_and_round_it_but_not_those_beside_it() {
    let gravity = || PairForce { law: Law::Gravity, strength: FULL, range: f64::INFINITY };
    let (mut system, point) = (System::new(1), Particle { radius: 0.0, ..BALL });
    system.latest_group().pair_forces.push(gravity());
    add(&mut system, point, &[0.0], &[0.0]);
    let first = system.add_group(0);
    system.latest_group().pair_forces.push(gravity());
    add(&mut system, point, &[1.0], &[0.0]);
    system.add_group(first);
    add(&mut system, point, &[2.0], &[0.0]);
    system.add_group(0);
    add(&mut system, point, &[-2.0], &[0.0]);
    system.advance(0.0, steps(1.0, 1.0)).unwrap();
    assert_eq!([0, 1, 2, 3].map(|index| system.velocity(index)[0]), [1.0, -1.0 + 2.0, -0.25 - 2.0, 0.25]);
}

#[test]
fn steps_are_no_longer_than_the_resolution_and_speed_has_its_limit() {
    let fallen = |steps: Steps, speed_limit: f64| {
        let mut system = System::new(1);
        system.speed_limit = speed_limit;
        system.add_particle(BALL, [&[0.0], &[0.0], &[1.0]]).unwrap();
        [system.advance(10.0, steps).unwrap(), system.position(0)[0]]
    };
    assert_eq!(fallen(steps(2.5, 1.0), f64::INFINITY), [12.5, 1.0 + 2.0 + 1.25]);
    assert_eq!(fallen(Steps { at_most: Some(2), ..steps(2.5, 1.0) }, f64::INFINITY), [12.0, 3.0]);
    assert_eq!(fallen(steps(3.0, 1.0), 1.5), [13.0, 4.0]);
}

#[test]
fn too_much_work_is_refused_before_it_starts() {
    let refusal = |law: Law, steps: Steps| {
        let mut system = System::new(3);
        system.latest_group().pair_forces.push(PairForce { law, strength: FULL, range: f64::INFINITY });
        (0..4000).for_each(|_| _ = add(&mut system, BALL, &[0.0], &[1.0]));
        let message = system.advance(0.0, steps).unwrap_err().message;
        assert_eq!(system.position(0), [0.0; 3]);
        message
    };
    assert!(refusal(Law::Gravity, steps(1.0, 1e-9)).contains("100000 steps"));
    assert!(refusal(Law::Gravity, steps(1.0, 1e-5)).contains("1000000000 forces"));
    assert!(refusal(Law::Gravity, steps(1.0, 1e-3)).contains("10000000000 pairs"));
    assert!(refusal(LAWS[0], steps(1.0, 1e-3)).contains("10000000000 pairs"));

    let mut system = System::new(1000);
    let refusal = (0..).find_map(|_| system.add_particle(BALL, [&[0.0]; 3]).err()).unwrap();
    assert!(refusal.message.contains("4000000 coordinates"));
}
