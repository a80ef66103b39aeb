//! Where the time of a frame goes, by pass, by function and by line.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Formatter};

use fragloom_base::{Location, Result};
use fragloom_native::{LineCost, Native};
use fragloom_nodes::Frame;
use fragloom_plan::Step;

use crate::{Document, Engine, Extent, Moment};

/// Only this many of each list are printed.
const PRINTED: usize = 20;
/// A line's text is cut to this many characters.
const LINE_LENGTH: usize = 80;
/// What stands for the lines of filters, conversions and texture reads that no author wrote.
const BUILT_IN: &str = "(built in)";

/// Each list has the dearest first, and its shares add up to 1.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub passes: Vec<Cost>,
    /// The time in each function's own lines, without those of the functions that it calls.
    pub functions: Vec<Cost>,
    pub lines: Vec<Cost>,
    /// How many passes are left out because they run on OpenGL.
    pub left_out: usize,
}

#[derive(Clone, Debug)]
pub struct Cost {
    /// A pass's steps, a function's name or a line's text.
    pub name: String,
    /// An author's line, without its indentation.
    pub location: Option<Location>,
    /// The part of the frame's time, from 0 to 1.
    pub share: f64,
}

impl Engine {
    /// Profiles a frame's picture and its feedback, drawn from nothing. It needs the native device.
    pub fn profile(&mut self, document: &mut Document, moment: &Moment) -> Result<Profile> {
        let frame = self.build(document, moment, Extent::Changes)?;
        self.profile_frame(&frame)
    }

    /// As [`Self::profile`], for a frame that has been built.
    pub fn profile_frame(&mut self, frame: &Frame) -> Result<Profile> {
        let requests = self.whole_frame(frame)?;
        self.dissect("a profile", &requests, |work| {
            let all_passes = work.steps.iter().filter(|step| matches!(step, Step::Draw(_) | Step::Mesh(_))).count();
            let passes = work.ask_each(Native::profile)?;
            let named = passes.into_iter().map(|(draw, costs)| (draw.labels.join(" > "), costs));
            Ok(Profile::of(&Vec::from_iter(named), all_passes))
        })
    }
}

impl Profile {
    fn of(passes: &[(String, Vec<LineCost>)], all_passes: usize) -> Self {
        let costs = || passes.iter().flat_map(|(name, costs)| costs.iter().map(move |cost| (name, cost)));
        let line = |cost: &LineCost| {
            let line = cost.location.as_ref().map(whole_line);
            (line.as_ref().map_or(BUILT_IN, Location::text).chars().take(LINE_LENGTH).collect(), line, cost.cycles)
        };
        let function = |cost: &LineCost| if cost.location.is_some() { cost.function.clone() } else { BUILT_IN.into() };
        Self {
            passes: ranked(costs().map(|(name, cost)| (name.clone(), None, cost.cycles))),
            functions: ranked(costs().map(|(_, cost)| (function(cost), None, cost.cycles))),
            lines: ranked(costs().map(|(_, cost)| line(cost))),
            left_out: all_passes - passes.len(),
        }
    }
}

/// Adds up the cycles of each name and place.
fn ranked(parts: impl Iterator<Item = (String, Option<Location>, f64)>) -> Vec<Cost> {
    let (mut sums, mut total) = (BTreeMap::new(), 0.0);
    for (name, location, cycles) in parts.filter(|(.., cycles)| *cycles > 0.0) {
        let key = (location.as_ref().map(|place| (place.source.name.clone(), place.range.start)), name.clone());
        sums.entry(key).or_insert(Cost { name, location, share: 0.0 }).share += cycles;
        total += cycles;
    }
    let mut costs: Vec<_> = sums.into_values().map(|cost| Cost { share: cost.share / total, ..cost }).collect();
    costs.sort_by(|a, b| b.share.total_cmp(&a.share));
    costs
}

fn whole_line(Location { source, range }: &Location) -> Location {
    let start = source.text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = source.text[start..].lines().next().unwrap_or_default();
    let start = start + line.len() - line.trim_start().len();
    source.at(start..start + line.trim().len())
}

impl Display for Profile {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (title, costs) in
            [("== By pass", &self.passes), ("\n\n== By function", &self.functions), ("\n\n== By line", &self.lines)]
        {
            f.write_str(title)?;
            let (listed, rest) = costs.split_at(costs.len().min(PRINTED));
            for Cost { name, location, share } in listed {
                let place =
                    location.as_ref().map(|place| format!("{}:{}  ", place.source.name, place.line_and_column().0));
                write!(f, "\n{:5.1}%  {}{name}", 100.0 * share, place.unwrap_or_default())?;
            }
            if !rest.is_empty() {
                write!(f, "\n{:5.1}%  {} more", 100.0 * rest.iter().map(|cost| cost.share).sum::<f64>(), rest.len())?;
            }
        }
        match self.left_out {
            0 => Ok(()),
            1 => write!(f, "\n\n1 pass runs on OpenGL, and is left out."),
            count => write!(f, "\n\n{count} passes run on OpenGL, and are left out."),
        }
    }
}

#[cfg(test)]
mod tests {
    use fragloom_base::Source;

    use super::*;

    #[test]
    fn costs_are_added_up_by_pass_function_and_line() {
        let source = Source::new("a.glsl", "float f() {\n    return sin(x) * cos(y);\r\n}\n");
        let cost = |at: Option<usize>, function: &str, cycles| LineCost {
            location: at.map(|at| source.at(at..at + 3)),
            function: function.to_owned(),
            cycles,
        };
        let shader =
            vec![cost(Some(23), "f", 4.0), cost(Some(32), "f", 2.0), cost(Some(0), "f", 1.0), cost(None, "main", 1.0)];
        let passes = [("blur".to_owned(), vec![cost(None, "taps", 2.0)]), ("shader".to_owned(), shader)];
        insta::assert_snapshot!(Profile::of(&passes, 3), @r"
        == By pass
         80.0%  shader
         20.0%  blur

        == By function
         70.0%  f
         30.0%  (built in)

        == By line
         60.0%  a.glsl:2  return sin(x) * cos(y);
         30.0%  (built in)
         10.0%  a.glsl:1  float f() {

        1 pass runs on OpenGL, and is left out.
        ");
    }
}
