//! Orders the moves that must seem to happen at once, as where a jump sets a block's parameters.

use rustc_hash::FxHashMap;

use super::Place;

/// Each pair is a destination and its source. `spare` holds one source of any cycle.
pub fn in_order(mut moves: Vec<[Place; 2]>, spare: Place) -> Vec<[Place; 2]> {
    moves.retain(|[to, from]| to != from);
    let mut readers = FxHashMap::<Place, usize>::default();
    moves.iter().for_each(|[_, from]| *readers.entry(*from).or_default() += 1);
    let mut ordered = Vec::with_capacity(moves.len());
    while let Some(&[blocked, _]) = moves.first() {
        let before = ordered.len();
        moves.retain(|&[to, from]| {
            let is_free = readers.get(&to).is_none_or(|count| *count == 0);
            if is_free {
                ordered.push([to, from]);
                readers.entry(from).and_modify(|count| *count -= 1);
            }
            !is_free
        });
        if ordered.len() == before {
            ordered.push([spare, blocked]);
            moves.iter_mut().filter(|[_, from]| *from == blocked).for_each(|[_, from]| *from = spare);
            readers.remove(&blocked);
        }
    }
    ordered
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_assignment_among_four_places_has_the_effect_of_one_step() {
        for choice in 0..256u32 {
            let moves: Vec<_> = (0..4).map(|to| [to, choice >> (2 * to) & 3].map(Place::Slot)).collect();
            let mut contents: FxHashMap<_, _> = (0..4).map(Place::Slot).map(|place| (place, place)).collect();
            for [to, from] in in_order(moves.clone(), Place::Slot(9)) {
                contents.insert(to, contents[&from]);
            }
            assert!(moves.iter().all(|[to, from]| contents[to] == *from), "{moves:?}");
        }
    }
}
