//! The models that a canvas wants on a frame. Each is made once, on any thread, and kept while it is in use.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use fragloom_base::{Diagnostic, Result, key_of};
use fragloom_lang::Node;
use fragloom_model::{Form, MAX_TRIANGLES, Primitive, Shape, Workshop};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::finish::Finish;
use super::model::Model;
use super::shape;
use super::shelf::Shelf;
use crate::build::Context;

const MAX_NEW_TRIANGLES: usize = 2 * MAX_TRIANGLES;

#[derive(Default)]
pub struct Orders {
    orders: Vec<Order>,
    numbers: FxHashMap<u64, usize>,
}

struct Order {
    key: u64,
    shape: Arc<Shape>,
    finish: Finish,
    /// The first that asked for it.
    node: Node,
}

impl Orders {
    /// The number that the node's model will have, if it has a shape.
    pub fn add(&mut self, cx: &mut Context<'_>) -> Result<Option<usize>> {
        let Some(shape) = shape::read(cx)? else { return Ok(None) };
        let finish = Finish::read(cx, shape.is_constructed());
        let key = if finish == Finish::default() { shape.key } else { key_of((shape.key, &finish)) };
        Ok(Some(*self.numbers.entry(key).or_insert_with(|| {
            self.orders.push(Order { key, shape, finish, node: cx.node.clone() });
            self.orders.len() - 1
        })))
    }

    /// The models, by their numbers.
    pub fn fill(self, cx: &mut Context<'_>) -> Result<Vec<Rc<Model>>> {
        let shelf = cx.memory().remember_lasting((), || Ok(RefCell::new(Shelf::default())))?;
        let (mut shelf, frame) = (shelf.borrow_mut(), cx.settings.moment.frame);
        let kept = |order: &Order| shelf.find(order.key, frame).or_else(|| cx.memory().recall::<Model>(order.key));
        let kept: Vec<_> = self.orders.iter().map(kept).collect();
        let wanted: Vec<_> =
            self.orders.iter().zip(&kept).filter(|(_, kept)| kept.is_none()).map(|(it, _)| it).collect();

        let (workshop, triangles) = (Workshop { is_plain: !cx.settings.optimise, ..Workshop::default() }, 0.into());
        let made: Vec<_> = wanted.par_iter().map(|order| order.make(&workshop, &triangles)).collect();
        let mut warnings = workshop.warnings.into_inner().expect("nothing fails while it is held");
        warnings.sort_by_key(|warning| warning.location().map(|location| location.range.start));
        warnings.into_iter().for_each(|warning| cx.warn(key_of(&warning), || warning));

        let mut made = made.into_iter();
        let keep = |(order, kept): (&Order, Option<Rc<Model>>)| {
            if let Some(model) = kept {
                return Ok(model);
            }
            let model = cx.memory().store_lasting(order.key, made.next().expect("each that is not kept is made")?);
            if order.shape.is_constructed() {
                order.warn_if_empty(cx, &model);
                shelf.offer(&model, frame);
            }
            Ok(model)
        };
        self.orders.iter().zip(kept).map(keep).collect()
    }
}

impl Order {
    /// `triangles` counts those of all the models that are made on this frame.
    fn make(&self, workshop: &Workshop, triangles: &AtomicUsize) -> Result<Model> {
        let count = |more: usize| {
            if triangles.fetch_add(more, Relaxed) + more <= MAX_NEW_TRIANGLES {
                return Ok(());
            }
            let message = format!("this canvas's models have more than the limit of {MAX_NEW_TRIANGLES} triangles");
            Err(Diagnostic::error(message))
        };
        let mesh = count(0).and_then(|()| self.shape.mesh(workshop))?;
        count(mesh.faces.len())?;
        let mut model = Model::new(self.key, self.finish.apply(mesh));
        if let (Form::Primitive(Primitive::Sphere(segments)), true) = (&self.shape.form, self.key == self.shape.key) {
            model.sphere = Some(*segments);
        }
        Ok(model)
    }

    fn warn_if_empty(&self, cx: &mut Context<'_>, model: &Model) {
        let (kind, location) = (self.node.kind(), self.node.location());
        if model.mesh.faces.is_empty() {
            cx.warn(("empty", &location), || {
                let warning = Diagnostic::warning(format!("nothing is left of this `!{kind}`")).at(location.clone());
                match kind {
                    "sdf" => warning
                        .hint("its distance must be one number, and below 0 somewhere between `minimum` and `maximum`"),
                    _ => warning,
                }
            });
        }
    }
}
