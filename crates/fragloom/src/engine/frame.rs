//! The path of every frame: build, draw what is wanted, commit.

use fragloom_base::{Diagnostic, Errors, Result, Severity};
use fragloom_graph::{Drawn, Encoding, Image, Request};
use fragloom_nodes::{Frame, PRIMERS, Settings, Window};

use super::host::SceneHost;
use super::readback::Arriving;
use super::{Engine, Extent, Look, Output, Subject, Surface, Wanted};
use crate::{Document, Moment};

impl Engine {
    /// All three stages, for a caller that never draws a frame twice.
    pub(crate) fn step(&mut self, document: &mut Document, moment: &Moment, wanted: &Wanted) -> Result<Output> {
        let frame = self.build(document, moment, wanted.extent)?;
        let (output, kept) = self.draw(&frame, document, moment, wanted)?;
        self.commit(&frame, kept);
        Ok(output)
    }

    /// Evaluates the document and builds its tree, or gives its errors, joined.
    pub(crate) fn build(&mut self, document: &mut Document, moment: &Moment, extent: Extent) -> Result<Frame> {
        let is_unseen = extent == Extent::Unseen;
        let built = self.build_with_errors(document, moment, is_unseen);
        let built = built.and_then(|frame| Errors::from_iter(frame.diagnostics.clone()).into_result().map(|()| frame));
        if is_unseen && built.is_err() {
            // What `debug()` prints may tell why it failed.
            document.nodes(moment, &mut SceneHost::new(self, false)).ok();
        }
        built
    }

    /// As [`Self::build`], but errors in nodes are left in the frame, and `debug()` prints nothing if `is_quiet`.
    pub(crate) fn build_with_errors(
        &mut self,
        document: &mut Document,
        moment: &Moment,
        is_quiet: bool,
    ) -> Result<Frame> {
        self.prime(document, moment)?;
        let nodes = document.nodes(moment, &mut SceneHost::new(self, is_quiet))?;
        let (state, is_live) = (Some(&self.state), self.records.live);
        let settings =
            Settings { state, is_live, optimise: self.optimise, export: self.export, ..document.settings(moment) };
        let mut frame = self.builder.build(&nodes, &settings);
        for warning in frame.diagnostics.extract_if(.., |diagnostic| diagnostic.severity == Severity::Warning) {
            self.warn(&warning);
        }
        Ok(frame)
    }

    /// A scene that has nodes which set state for their own frame is evaluated once more, to find them first.
    fn prime(&mut self, document: &mut Document, moment: &Moment) -> Result<()> {
        if !document.scene().is_some_and(|scene| PRIMERS.iter().any(|kind| scene.makes(kind))) {
            return Ok(());
        }
        let mut nodes = document.nodes(moment, &mut SceneHost::new(self, true)).unwrap_or_default();
        nodes.retain(|node| PRIMERS.contains(&node.kind()));
        let warnings = self.builder.prime(&nodes, &document.settings(moment), &mut self.state)?;
        warnings.iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    /// Draws what is wanted, and the images that the next frame reads, which are for [`Self::commit`].
    pub(crate) fn draw(
        &mut self,
        frame: &Frame,
        document: &Document,
        moment: &Moment,
        wanted: &Wanted,
    ) -> Result<(Output, Vec<Drawn>)> {
        let drawn = self.draw_and_record(frame, document, moment, wanted);
        self.pass_on_record_messages();
        frame.opened.iter().filter_map(|clip| clip.take_warning()).for_each(|flaw| self.warn(&flaw));
        drawn
    }

    fn draw_and_record(
        &mut self,
        frame: &Frame,
        document: &Document,
        moment: &Moment,
        wanted: &Wanted,
    ) -> Result<(Output, Vec<Drawn>)> {
        let (afresh, unseen) = (wanted.extent == Extent::Afresh, wanted.extent == Extent::Unseen);
        // The sandbox draws what would be recorded, to try its shaders, but touches no file.
        let writes = wanted.records && !unseen && self.renderer.manner.sandbox.is_none();
        if writes {
            self.listen(frame, moment);
            self.records.begin_frame(&frame.records, &self.soundtrack.latest, &mut self.renderer)?;
        }
        let records = self.records.due(if wanted.records { &frame.records } else { &[] }, document)?;
        let windows: Vec<_> = windows_of(frame).filter(|_| wanted.windows).collect();
        let subject =
            |look: Look| self.subject(frame, &wanted.subject).and_then(|(image, is_data)| look.apply(&image, is_data));
        let mut picture = wanted.picture.map(subject).transpose()?;
        let mut output = Output::default();
        if let Some(large) = picture.take_if(|image| self.renderer.needs_tiles(image)).filter(|_| !unseen) {
            output.picture = Some(Arriving::Here(self.renderer.draw_in_tiles(&large)?));
        }

        let request = |image: Image, afresh| Request { afresh, unseen, ..image.into() };
        let mut requests = Vec::new();
        if !unseen || frame.kept().next().is_some() {
            requests.extend(windows.iter().map(|window| request(window.image.finished(Encoding::default()), afresh)));
            requests.extend(picture.clone().map(|image| request(image, false)));
            requests.extend(records.iter().map(|due| request(due.image.clone(), false)));
        }
        requests.extend(frame.kept().cloned().map(Request::from));
        let mut drawn = self.renderer.draw(&requests)?;
        let kept = drawn.split_off(drawn.len() - frame.kept().count());

        let mut drawn = drawn.into_iter();
        let surface = |(window, drawn): (&Window, _)| Surface { node: window.node.clone(), drawn };
        output.surfaces = windows.into_iter().zip(&mut drawn).map(surface).collect();
        output.picture = output.picture.or(picture.and_then(|_| drawn.next()).map(Arriving::InTexture));
        for (due, drawn) in records.into_iter().zip(drawn).filter(|_| writes) {
            let arriving = self.renderer.start_reading(&drawn)?;
            self.records.write(due, arriving, document, moment, &mut self.renderer)?;
        }
        Ok((output, kept))
    }

    /// Draws a picture that is no one frame's.
    pub(crate) fn draw_blend(&mut self, image: &Image, look: Look) -> Result<Output> {
        let drawn = self.renderer.draw(&[look.apply(image, false)?.into()])?;
        Ok(Output { picture: drawn.into_iter().next().map(Arriving::InTexture), ..Output::default() })
    }

    /// Makes a frame the previous one: later frames read its kept images, and the state that it steps.
    pub(crate) fn commit(&mut self, frame: &Frame, kept: Vec<Drawn>) {
        self.builder.commit(frame, kept.into_iter().map(|kept| kept.image), &mut self.state);
    }

    /// With whether it holds plain numbers rather than the graph's colour.
    pub(crate) fn subject(&mut self, frame: &Frame, subject: &Subject) -> Result<(Image, bool)> {
        match subject {
            Subject::Picture => (windows_of(frame).next().or(frame.windows.first()))
                .map(|window| (window.image.clone(), false))
                .ok_or_else(|| Diagnostic::error("the scene has no `!window`, so it has no picture")),
            Subject::Part(index) => (frame.parts.get(*index))
                .map(|part| (part.image.clone(), part.buffer.is_some()))
                .ok_or_else(|| Diagnostic::error("this frame does not have that node")),
            Subject::Variable(variable) => (self.builder.variable(frame, variable))
                .map(|image| (image, true))
                .ok_or_else(|| Diagnostic::error("no fragment shader of this frame names a variable there")),
        }
    }
}

/// Leaves out each `!offscreen`.
pub(crate) fn windows_of(frame: &Frame) -> impl Iterator<Item = &Window> {
    frame.windows.iter().filter(|window| window.node.kind() == "window")
}
