//! A frame's profile, as the page shows it.

use fragloom::inside::Frame;
use fragloom::{Cost, Engine, Location, Profile};

use crate::serve::messages::{Line, Profiled, Share};

/// The length of each list.
const LISTED: usize = 12;

pub fn of(engine: &mut Engine, frame: &Frame) -> Profiled {
    match engine.profile_frame(frame) {
        Ok(Profile { functions, lines, left_out, .. }) => Profiled {
            functions: shares(functions),
            lines: shares(lines),
            remark: (left_out > 0).then(|| "passes that run on OpenGL are left out".to_owned()),
        },
        Err(error) => {
            let remark = [error.message].into_iter().chain(error.hints).collect::<Vec<_>>().join("; ");
            Profiled { remark: Some(remark), ..Profiled::default() }
        }
    }
}

fn shares(costs: Vec<Cost>) -> Vec<Share> {
    let line = |place: Location| Line {
        file: place.source.name.clone(),
        path: place.source.whole_file(),
        number: place.line_and_column().0,
    };
    let share = |Cost { name, location, share }| Share { name, share, line: location.map(line) };
    costs.into_iter().take(LISTED).map(share).collect()
}
