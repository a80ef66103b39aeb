//! The class precedence list, as CLOS defines it.

use fragloom_base::{Diagnostic, Result};
use rustc_hash::FxHashMap;

use super::Classes;
use super::class::{Class, Name};

const MAX_SUPERCLASSES: usize = 1000;

impl Classes {
    /// The class and those of its superclasses that can be found, most specific first.
    pub(super) fn precedence(&self, name: &Name) -> Result<Vec<&Class>> {
        let (classes, direct) = self.ancestry(name)?;
        // Each class precedes its first superclass, and each superclass the next.
        let mut successors = vec![Vec::new(); classes.len()];
        let mut waiting_for = vec![0usize; classes.len()];
        for (class, superclasses) in direct.iter().enumerate() {
            for (earlier, later) in std::iter::once(&class).chain(superclasses).zip(superclasses) {
                successors[*earlier].push(*later);
                waiting_for[*later] += 1;
            }
        }
        let mut order: Vec<usize> = Vec::new();
        // The position in `order` of each class's last direct subclass, which breaks ties.
        let mut last_subclass = vec![0; classes.len()];
        let mut ready: Vec<usize> = (waiting_for[0] == 0).then_some(0).into_iter().collect();
        while let Some(index) = (0..ready.len()).max_by_key(|index| last_subclass[ready[*index]]) {
            let class = ready.swap_remove(index);
            direct[class].iter().for_each(|superclass| last_subclass[*superclass] = order.len());
            order.push(class);
            for later in &successors[class] {
                waiting_for[*later] -= 1;
                ready.extend((waiting_for[*later] == 0).then_some(*later));
            }
        }
        if order.len() < classes.len() {
            return Err(contradiction(self, &classes, &direct, &waiting_for));
        }
        Ok(order.into_iter().map(|index| classes[index]).collect())
    }

    /// The class and every class above it, and for each, the positions of its direct superclasses.
    fn ancestry(&self, name: &Name) -> Result<(Vec<&Class>, Vec<Vec<usize>>)> {
        let mut classes = vec![self.class(name)?];
        let mut positions = FxHashMap::from_iter([(std::ptr::from_ref(classes[0]), 0)]);
        let mut direct = Vec::new();
        while let Some(&class) = classes.get(direct.len()) {
            let mut superclasses = Vec::new();
            for superclass in class.superclasses.iter().filter_map(|name| self.find(name)) {
                let position = *positions.entry(std::ptr::from_ref(superclass)).or_insert(classes.len());
                if position == classes.len() {
                    classes.push(superclass);
                }
                superclasses.push(position);
            }
            if classes.len() > MAX_SUPERCLASSES {
                let message = format!("`{}` has more than the limit of {MAX_SUPERCLASSES} superclasses", name.text);
                return Err(Diagnostic::error(message).at(classes[0].name.at.clone()));
            }
            direct.push(superclasses);
        }
        Ok((classes, direct))
    }
}

/// Walks back through the classes that could not be placed until one comes round again.
fn contradiction(all: &Classes, classes: &[&Class], direct: &[Vec<usize>], waiting_for: &[usize]) -> Diagnostic {
    let mut blockers = FxHashMap::default();
    for (class, superclasses) in direct.iter().enumerate() {
        let written = classes[class].superclasses.iter().filter(|name| all.find(name).is_some());
        let pairs = std::iter::once(&class).chain(superclasses).zip(superclasses).zip(written);
        for ((earlier, later), written) in pairs.filter(|((earlier, _), _)| waiting_for[**earlier] > 0) {
            blockers.entry(*later).or_insert((*earlier, written));
        }
    }
    let mut path = Vec::new();
    let mut class = waiting_for.iter().position(|count| *count > 0).unwrap_or(0);
    while !path.contains(&class) {
        path.push(class);
        class = blockers[&class].0;
    }
    let error = Diagnostic::error(format!("the superclasses of `{}` cannot be put in order", classes[0].name.text));
    let error = path.into_iter().skip_while(|other| *other != class).fold(error, |error, later| {
        let (earlier, written) = blockers[&later];
        let rule = format!("`{}` must come before `{}`", classes[earlier].name.text, written.text);
        if written.at.is_some() { error.label(written.at.clone(), rule) } else { error.hint(rule) }
    });
    error.at(classes[0].name.at.clone())
}
