//! A plan as text, one step a line.

use std::fmt::{self, Display, Formatter};

use glam::UVec2;

use super::{Draw, Plan, Step, TextureId};

impl Display for TextureId {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "t{}", self.0)
    }
}

impl Display for Draw {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (origin, size) = (self.region.origin, self.region.size);
        write!(f, "draw {} {}x{}", self.target, size.x, size.y)?;
        if origin != UVec2::ZERO {
            write!(f, " at {},{}", origin.x, origin.y)?;
        }
        write!(f, ": {}", self.labels.join(" > "))?;
        for (index, binding) in self.textures.iter().enumerate() {
            write!(f, "{}{}", if index == 0 { ", reading " } else { " " }, binding.texture)?;
        }
        Ok(())
    }
}

impl Display for Plan {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.steps.iter().try_for_each(|step| match step {
            Step::Create(id, shape) => writeln!(f, "create {id} {}x{} {:?}", shape.size.x, shape.size.y, shape.format),
            Step::Upload { label, texture, .. } => writeln!(f, "upload {texture}: {label}"),
            Step::Draw(draw) => writeln!(f, "{draw}"),
            Step::Mipmaps(id) => writeln!(f, "mipmaps {id}"),
            Step::Delete(id) => writeln!(f, "delete {id}"),
            Step::Forget(_) => writeln!(f, "forget a program"),
        })
    }
}
