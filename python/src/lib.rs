//! The Python package: a shell on [`fragloom::Filter`].

mod arrays;
mod worker;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use fragloom::{Depth, Diagnostic, Encoding, EngineOptions, Files, Libraries, Options, Rate, SamplerSetting, Vector};
use pyo3::create_exception;
use pyo3::exceptions::{PyException, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyMapping, PyTuple};

use arrays::Given;
use worker::Worker;

create_exception!(fragloom, Error, PyException, "A fault in a shader, a scene or a file. It names the line.");
create_exception!(fragloom, ShaderWarning, PyUserWarning, "What the command would print as a warning.");

fn raised(error: Diagnostic) -> PyErr {
    Error::new_err(error.report(false))
}

#[derive(FromPyObject)]
enum Value {
    Text(String),
    Numbers(Vec<f64>),
    Number(f64),
}

fn vectors(values: Option<&Bound<'_, PyMapping>>) -> PyResult<Vec<(String, Vector)>> {
    let values: Option<Vec<(String, Value)>> = values.map(|values| values.items()?.extract()).transpose()?;
    let vector = |value| match value {
        Value::Text(text) => Vector::from(text),
        Value::Numbers(numbers) => numbers.into(),
        Value::Number(number) => number.into(),
    };
    Ok(values.into_iter().flatten().map(|(name, value)| (name, vector(value))).collect())
}

/// A shader in any dialect, or a scene. Each call draws its next frame.
#[pyclass(frozen, module = "fragloom")]
struct Effect {
    worker: Worker,
    alpha: Option<bool>,
}

#[pymethods]
impl Effect {
    #[new]
    #[pyo3(signature = (path, *, source=None, defines=None, size=None, fps=None, alpha=None, then=Vec::new(),
        include=Vec::new(), samplers=Vec::new(), device=None))]
    #[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
    fn new(
        py: Python<'_>,
        path: PathBuf,
        source: Option<String>,
        defines: Option<&Bound<'_, PyMapping>>,
        size: Option<[u32; 2]>,
        fps: Option<f64>,
        alpha: Option<bool>,
        then: Vec<PathBuf>,
        include: Vec<PathBuf>,
        samplers: Vec<String>,
        device: Option<String>,
    ) -> PyResult<Self> {
        if size == Some([0; 2]) || fps.is_some_and(|fps| Rate::from_fps(fps).is_none()) {
            return Err(PyValueError::new_err("`size` needs a side above 0, and `fps` is from 0.001 to 100000"));
        }
        samplers.iter().try_for_each(|setting| setting.parse::<SamplerSetting>().map(drop)).map_err(raised)?;
        let files = source.into_iter().fold(Files::default(), |files, source| files.with_file(&path, source));
        let libraries = Libraries { folders: include, macros: Vec::new() };
        let options =
            Options { files, libraries, defines: vectors(defines)?, size, then, samplers, ..Options::default() };
        let engine = EngineOptions { device, ..EngineOptions::default() };
        Ok(Self { worker: py.detach(|| Worker::start(engine, path, options, fps)).map_err(raised)?, alpha })
    }

    /// Draws the next frame, or that at `time` seconds. The inputs are as those of `-i`, and a named one goes to the
    /// sampler or the `id` of that name. The result has the size, the type and the alpha of the first.
    #[pyo3(signature = (*inputs, time=None, dtype=None, **named))]
    fn __call__<'py>(
        &self,
        py: Python<'py>,
        inputs: &Bound<'py, PyTuple>,
        time: Option<f64>,
        dtype: Option<&Bound<'py, PyAny>>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        if time.is_some_and(|time| !(0.0..f64::INFINITY).contains(&time)) {
            return Err(PyValueError::new_err("`time` is a number of seconds, from 0"));
        }
        let inputs = inputs.iter().map(|array| Given::of(&array)).collect::<PyResult<Vec<_>>>()?;
        let named = named.into_iter().flatten().map(|(name, array)| Ok((name.extract()?, Given::of(&array)?)));
        let named = named.collect::<PyResult<BTreeMap<String, _>>>()?;
        let (depth, alpha) = inputs.first().map_or((Depth::U8, false), |first| (first.texels.depth, first.has_alpha));
        let depth = dtype.map_or(Ok(depth), arrays::depth_of)?;
        let encoding = Encoding { depth, alpha: self.alpha.unwrap_or(alpha) };
        let picture = self.worker.run(py, move |filter| {
            named.into_iter().for_each(|(name, given)| filter.bind(&name, given.texels));
            if let Some(time) = time {
                let now = filter.session.moment();
                filter.session.transport.seek(
                    time,
                    time * now.tempo / 60.0,
                    (time * now.fps).round() as u64,
                    Instant::now(),
                );
            }
            let picture = filter.apply(inputs.into_iter().map(|given| given.texels).collect(), encoding)?;
            Ok(if encoding.alpha { picture } else { arrays::without_alpha(picture) })
        })?;
        arrays::array_of(py, picture)
    }

    /// Sets a shader's uniforms or a scene's names, as `-D` does, from the next frame on.
    #[pyo3(signature = (**values))]
    fn define(&self, py: Python<'_>, values: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        let values = vectors(values.map(|values| values.as_mapping()))?;
        self.worker.run(py, move |filter| {
            values.into_iter().for_each(|(name, value)| filter.define(&name, value));
            Ok(())
        })
    }

    /// Sets what a scene reads as `$:name`.
    #[pyo3(signature = (**values))]
    fn set_state(&self, py: Python<'_>, values: Option<&Bound<'_, PyDict>>) -> PyResult<()> {
        let values = vectors(values.map(|values| values.as_mapping()))?;
        self.worker.run(py, move |filter| {
            values.into_iter().for_each(|(name, value)| filter.session.engine.set_state(Vector::symbol(&name), value));
            Ok(())
        })
    }

    /// Goes back to frame 0, with empty feedback and buffers.
    fn restart(&self, py: Python<'_>) -> PyResult<()> {
        self.worker.run(py, |filter| {
            filter.session.restart();
            Ok(())
        })
    }

    /// What it draws on.
    #[getter]
    fn device(&self, py: Python<'_>) -> PyResult<String> {
        self.worker.run(py, |filter| Ok(filter.session.engine.device()))
    }
}

/// Shadertoy, ISF, Flitter and other shaders, applied to NumPy arrays.
#[pymodule(name = "fragloom")]
mod module {
    #[pymodule_export]
    use super::{Effect, Error, ShaderWarning};
}
