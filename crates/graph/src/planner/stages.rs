//! Wraps the functions of a pass in the stages that a driver runs.

use std::sync::Arc;

use fragloom_glsl::Stage;
use fragloom_plan::{Geometry, ProgramText, StageText};

use crate::Library;
use crate::shader::ShaderCode;

/// A vertex stage whose three vertices cover the target.
const TRIANGLE: &str = "void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
";

/// Everything that goes into a merged program's text.
pub struct Outline<'a> {
    /// Defines `vec4 shade(vec2 position)`.
    pub code: &'a str,
    pub libraries: &'a [&'static Library],
    pub shaders: &'a [Arc<ShaderCode>],
    /// The length of the `values` array.
    pub values: usize,
}

/// What the global names of a pass's nth user's shader start with.
pub fn prefix(index: usize) -> String {
    format!("user{index}_")
}

impl Outline<'_> {
    pub fn program(&self) -> Arc<ProgramText> {
        let embed = |(index, shader): (usize, &Arc<ShaderCode>)| shader.embed(&prefix(index));
        let embedded: Vec<_> = self.shaders.iter().enumerate().map(embed).collect();
        let version = embedded.iter().map(|shader| shader.version).fold(330, u32::max);
        let start = |stage| StageText::new(stage, format!("#version {version} core\n"));
        let [mut vertex, mut fragment] = [Stage::Vertex, Stage::Fragment].map(start);
        vertex.text += TRIANGLE;
        for extension in embedded.iter().flat_map(|shader| &shader.extensions) {
            fragment.text += &format!("{extension}\n");
        }
        if self.values > 0 {
            fragment.text += &format!("uniform vec4 values[{}];\n", self.values);
        }
        for library in self.libraries {
            fragment.text += &format!("\n// {}\n{}", library.name, library.text);
        }
        for (index, (shader, embedded)) in self.shaders.iter().zip(embedded).enumerate() {
            fragment.text += &format!("\n// A {} shader\n", shader.dialect);
            fragment.push_printed(embedded.code, &prefix(index), shader.expansions.clone());
        }
        fragment.text += self.code;
        fragment.text += "\nout vec4 pixel;\n\nvoid main() {\n    pixel = shade(gl_FragCoord.xy);\n}\n";
        ProgramText::new(Geometry::Triangle, vec![vertex, fragment])
    }
}
