//! The fixed-function state of a draw.

use fragloom_graph::plan::{Blend, Compare, DrawState, Equation, Face, Factor, Rect, Stencil, StencilOp};
use glam::UVec2;
use glow::HasContext;

/// Sets what differs between `old`, which is in force, and `new`. `size` is the target's.
pub fn change(gl: &glow::Context, old: &DrawState, new: &DrawState, size: UVec2) {
    let switch = |capability, on| unsafe { if on { gl.enable(capability) } else { gl.disable(capability) } };
    unsafe {
        if new.blend != old.blend {
            switch(glow::BLEND, new.blend.is_some());
            if let Some(Blend { colour, alpha }) = new.blend {
                gl.blend_func_separate(factor(colour.0), factor(colour.1), factor(alpha.0), factor(alpha.1));
                gl.blend_equation_separate(equation(colour.2), equation(alpha.2));
            }
        }
        if new.depth != old.depth {
            switch(glow::DEPTH_TEST, new.depth.is_some());
            gl.depth_func(new.depth.map_or(glow::LESS, |depth| compare(depth.compare)));
            gl.depth_mask(new.depth.is_none_or(|depth| depth.write));
        }
        if new.cull != old.cull {
            switch(glow::CULL_FACE, new.cull.is_some());
            gl.cull_face(if new.cull == Some(Face::Front) { glow::FRONT } else { glow::BACK });
        }
        if new.stencil != old.stencil {
            switch(glow::STENCIL_TEST, new.stencil.is_some());
            gl.stencil_mask(new.stencil.map_or(u8::MAX, |stencil| stencil.write_mask).into());
            if let Some(Stencil { compare: test, reference, read_mask, on_fail, on_pass, .. }) = new.stencil {
                gl.stencil_func(compare(test), reference.into(), read_mask.into());
                for (face, on_pass) in [glow::FRONT, glow::BACK].into_iter().zip(on_pass) {
                    gl.stencil_op_separate(face, stencil_op(on_fail), glow::KEEP, stencil_op(on_pass));
                }
            }
        }
        if new.colour_mask != old.colour_mask {
            let [red, green, blue, alpha] = new.colour_mask;
            gl.color_mask(red, green, blue, alpha);
        }
    }
    if new.scissor != old.scissor {
        scissor(gl, new.scissor.unwrap_or(Rect { origin: UVec2::ZERO, size }));
    }
}

pub fn scissor(gl: &glow::Context, Rect { origin, size }: Rect) {
    unsafe { gl.scissor(origin.x as i32, origin.y as i32, size.x as i32, size.y as i32) }
}

fn factor(factor: Factor) -> u32 {
    match factor {
        Factor::Zero => glow::ZERO,
        Factor::One => glow::ONE,
        Factor::SourceColour => glow::SRC_COLOR,
        Factor::OneMinusSourceColour => glow::ONE_MINUS_SRC_COLOR,
        Factor::SourceAlpha => glow::SRC_ALPHA,
        Factor::OneMinusSourceAlpha => glow::ONE_MINUS_SRC_ALPHA,
        Factor::TargetColour => glow::DST_COLOR,
        Factor::OneMinusTargetColour => glow::ONE_MINUS_DST_COLOR,
        Factor::TargetAlpha => glow::DST_ALPHA,
        Factor::OneMinusTargetAlpha => glow::ONE_MINUS_DST_ALPHA,
    }
}

fn equation(equation: Equation) -> u32 {
    match equation {
        Equation::Add => glow::FUNC_ADD,
        Equation::Subtract => glow::FUNC_SUBTRACT,
        Equation::ReverseSubtract => glow::FUNC_REVERSE_SUBTRACT,
        Equation::Min => glow::MIN,
        Equation::Max => glow::MAX,
    }
}

fn compare(compare: Compare) -> u32 {
    match compare {
        Compare::Always => glow::ALWAYS,
        Compare::Equal => glow::EQUAL,
        Compare::NotEqual => glow::NOTEQUAL,
        Compare::Less => glow::LESS,
        Compare::LessOrEqual => glow::LEQUAL,
        Compare::Greater => glow::GREATER,
        Compare::GreaterOrEqual => glow::GEQUAL,
    }
}

fn stencil_op(op: StencilOp) -> u32 {
    match op {
        StencilOp::Keep => glow::KEEP,
        StencilOp::Zero => glow::ZERO,
        StencilOp::Replace => glow::REPLACE,
        StencilOp::Invert => glow::INVERT,
        StencilOp::Increment => glow::INCR_WRAP,
        StencilOp::Decrement => glow::DECR_WRAP,
    }
}
