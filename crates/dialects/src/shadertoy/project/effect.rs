//! A project as an effect: its buffers, Cube A and Image, in the site's order.

use std::sync::Arc;

use fragloom_base::{Errors, Files, Result};
use fragloom_glsl::Options;
use fragloom_plan::{Format, TextureKind};

use super::{BUFFERS, Channel, Feed, Project, Tab, TabKind};
use crate::effect::{Discarded, Effect, Input, InputSource, MediaKind, Pass, Past, SizeRule, Target};
use crate::shadertoy::pass::{PassKind, PassRequest, compile_with};
use crate::{Fact, Inspector, Meaning};

const CUBE_SIDE: u32 = 1024;

/// The tabs that have a target. One that a project lacks can still be read, and holds zeros.
fn drawing_tabs() -> impl Iterator<Item = TabKind> {
    (0..BUFFERS).map(TabKind::Buffer).chain([TabKind::Cube, TabKind::Image])
}

fn target_of(kind: TabKind) -> usize {
    drawing_tabs().position(|other| other == kind).unwrap_or_default()
}

impl Project {
    /// The node's first `children` take the place of the Image tab's first channels.
    pub fn into_effect(self, files: &Files, children: usize) -> Result<Effect> {
        let target = |tab: TabKind| {
            let (kind, size, format) = match tab {
                TabKind::Cube => (TextureKind::Cube, SizeRule::Fixed([CUBE_SIDE; 2]), Some(Format::Rgba16F)),
                TabKind::Image => (TextureKind::Flat, SizeRule::Node, None),
                _ => (TextureKind::Flat, SizeRule::Node, Some(Format::Rgba32F)),
            };
            Target { name: Some(tab.to_string()), kind, size, format, past: Past::Anchored, ..Target::default() }
        };
        let (mut passes, mut errors) = (Vec::new(), Errors::default());
        for tab in self.passes() {
            match self.pass(files, tab, children, None) {
                Ok(pass) => passes.push(pass),
                Err(error) => errors.add(error),
            }
        }
        errors.into_result()?;
        let (project, files) = (Some(self.folder.clone()), files.clone());
        let sound = Arc::new(move || self.tab(TabKind::Sound).map(|tab| self.pass(&files, tab, 0, None)).transpose());
        Ok(Effect { project, sound, ..Effect::new(drawing_tabs().map(target).collect(), passes) })
    }

    /// Compiles each tab, with Common before it, only for `inspect` to see.
    pub fn inspect(&self, files: &Files, inspect: Inspector) {
        for tab in self.passes().chain(self.tab(TabKind::Sound)) {
            self.pass(files, tab, 0, Some(inspect)).ok();
        }
    }

    fn pass(&self, files: &Files, tab: &Tab, children: usize, inspect: Option<Inspector>) -> Result<Pass> {
        let target = target_of(tab.kind);
        // The site draws Image on one canvas, but a buffer on two textures in turn.
        let (kind, children, discarded) = match tab.kind {
            TabKind::Image => (PassKind::Image, children, Discarded::Target(target)),
            TabKind::Sound => (PassKind::Sound, 0, Discarded::Transparent),
            TabKind::Cube => (PassKind::Cubemap, 0, Discarded::Older),
            _ => (PassKind::Buffer, 0, Discarded::Older),
        };
        let own_channels =
            || tab.channels.iter().enumerate().map(|(slot, it)| it.as_ref().filter(|_| slot >= children));
        let channels =
            &Vec::from_iter(own_channels().map(|it| it.map(|it| it.feed.texture_kind()).unwrap_or_default()));
        let common = self.tab(TabKind::Common).map(|common| common.source.whole());
        let request = PassRequest { kind, code: tab.source.whole(), common, channels, files };
        let program = compile_with(&request, Options::new(files), inspect)?;
        let is_measured =
            [Fact::ChannelSizes, Fact::ChannelTimes].iter().any(|fact| program.uses(&Meaning::Fact(*fact)));
        let input = |(slot, channel): (usize, &Option<Channel>)| {
            let (meaning, channel) = (Meaning::Input(slot), channel.as_ref());
            let input = match slot < children {
                true => self.child_in_place_of(channel, slot),
                false => self.input(channel.filter(|_| is_measured || program.uses(&meaning))?),
            };
            Some((meaning, input))
        };
        let inputs = tab.channels.iter().enumerate().filter_map(input).collect();
        Ok(Pass { target, inputs, discarded, takes_settings: kind == PassKind::Image, ..Pass::new(program, 0) })
    }

    fn input(&self, channel: &Channel) -> Input {
        let source = match &channel.feed {
            Feed::Buffer(index) => InputSource::Target(target_of(TabKind::Buffer(*index))),
            Feed::Cube => InputSource::Target(target_of(TabKind::Cube)),
            Feed::Keyboard => InputSource::Keyboard,
            Feed::Media(media) => InputSource::Media(media.clone()),
        };
        Input { source, sampling: Some(self.sampling(channel)), is_upside_down: !channel.vflip }
    }

    /// A child takes over the settings of a picture or a video that it replaces.
    fn child_in_place_of(&self, channel: Option<&Channel>, slot: usize) -> Input {
        let is_picture = |kind| matches!(kind, MediaKind::Texture | MediaKind::Video | MediaKind::Webcam);
        match channel.filter(|channel| matches!(&channel.feed, Feed::Media(media) if is_picture(media.kind))) {
            Some(channel) => Input { source: InputSource::Child(slot), ..self.input(channel) },
            None => InputSource::Child(slot).into(),
        }
    }
}
