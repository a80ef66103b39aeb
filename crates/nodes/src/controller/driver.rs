//! Which MIDI message each control is. The X-Touch mini's numbers are from Flitter's manual.

use fragloom_lang::Item;

use super::{Action, Control, Switch};

/// The notes of buttons 1 to 16, in Mackie Control mode.
const BUTTON_NOTES: [u8; 16] = [89, 90, 40, 41, 42, 43, 44, 45, 87, 88, 91, 92, 86, 93, 94, 95];
const NAMED_NOTES: [(&str, u8); 9] = [
    ("a", 84),
    ("b", 85),
    ("mc", 87),
    ("reverse", 91),
    ("forward", 92),
    ("loop", 86),
    ("stop", 93),
    ("play", 94),
    ("record", 95),
];
/// What encoder 1 sends when it is turned, and when it is pushed.
const FIRST_ENCODER: u8 = 16;
const FIRST_ENCODER_NOTE: u8 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    Midi,
    XTouchMini,
    /// One that fragloom does not have.
    Absent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Source {
    #[default]
    Nothing,
    Note(u8),
    /// The controller of this number gives a position, or a number of clicks.
    Position(u8),
    Clicks(u8),
    Bend,
}

impl Driver {
    pub(super) fn named(name: &str) -> Option<Self> {
        match name {
            "" | "midi" => Some(Self::Midi),
            "xtouch_mini" => Some(Self::XTouchMini),
            _ => None,
        }
    }

    pub(super) fn usual_port(self) -> &'static str {
        if self == Self::XTouchMini { "X-TOUCH MINI" } else { "" }
    }

    pub(super) fn usual_lag(self, source: Source) -> f64 {
        if self == Self::XTouchMini && source != Source::Bend { 1.0 / 4.0 } else { 1.0 / 16.0 }
    }

    pub(super) fn source(self, kind: &str, id: &[Item<'_>], is_relative: bool) -> Option<Source> {
        let within = |number: &f64, low: u8, high: u8| (low..=high).find(|whole| f64::from(*whole) == *number);
        match (self, kind, id) {
            (Self::Absent, ..) => Some(Source::Nothing),
            (Self::Midi, "rotary", [Item::Number(id)]) if is_relative => within(id, 0, 127).map(Source::Clicks),
            (Self::Midi, "rotary" | "slider", [Item::Number(id)])
            | (Self::Midi, "button" | "pad", [Item::Symbol("cc"), Item::Number(id)]) => {
                within(id, 0, 127).map(Source::Position)
            }
            (Self::Midi, "button" | "pad", [Item::Number(id)]) => within(id, 0, 127).map(Source::Note),
            (Self::Midi, "slider", [Item::Symbol("bend")]) | (Self::XTouchMini, "slider", [Item::Symbol("main")]) => {
                Some(Source::Bend)
            }
            (Self::XTouchMini, "rotary", [Item::Number(id)]) => {
                within(id, 1, 8).map(|id| Source::Clicks(FIRST_ENCODER + id - 1))
            }
            (Self::XTouchMini, "button", [Item::Number(id)]) => {
                within(id, 1, 16).map(|id| Source::Note(BUTTON_NOTES[usize::from(id) - 1]))
            }
            (Self::XTouchMini, "button", [Item::Symbol("rotary"), Item::Number(id)]) => {
                within(id, 1, 8).map(|id| Source::Note(FIRST_ENCODER_NOTE + id - 1))
            }
            (Self::XTouchMini, "button", [Item::Symbol(name)]) => {
                NAMED_NOTES.iter().find(|(own, _)| own == name).map(|(_, note)| Source::Note(*note))
            }
            _ => None,
        }
    }

    pub(super) fn ids(self) -> &'static str {
        match self {
            Self::XTouchMini => {
                "it has rotaries 1 to 8, the slider `:main`, and buttons 1 to 16, `:a`, `:b` and `:rotary;1` to 8"
            }
            _ => {
                "an id is a controller's or a note's number, from 0 to 127; or `:bend` for a slider, or `:cc;NUMBER` for a button"
            }
        }
    }

    /// What buttons do unless the scene has a use for them.
    pub(super) fn usual_controls(self) -> Vec<Control> {
        let resets =
            (0..8).map(|index| (FIRST_ENCODER_NOTE + index, Action::Reset(Source::Clicks(FIRST_ENCODER + index))));
        let pages = [(NAMED_NOTES[0].1, Action::NextPage), (NAMED_NOTES[1].1, Action::PreviousPage)];
        let button = |(note, action)| Control {
            source: Source::Note(note),
            action: Some(action),
            switch: Some(Switch::default()),
            ..Control::default()
        };
        resets.chain(pages).filter(|_| self == Self::XTouchMini).map(button).collect()
    }

    /// How far a message of [`Source::Clicks`] says that an encoder has turned.
    pub fn clicks(self, value: u8) -> f64 {
        match (self, f64::from(value)) {
            (_, up @ ..64.0) => up,
            (Self::XTouchMini, down) => 64.0 - down,
            (_, down) => down - 128.0,
        }
    }

    /// The greatest value of [`Source::Bend`].
    pub fn full_bend(self) -> f64 {
        if self == Self::XTouchMini { 16256.0 } else { 16383.0 }
    }

    /// The message that takes the device over, or gives it back.
    pub fn mode(self, is_ours: bool) -> Option<[u8; 3]> {
        (self == Self::XTouchMini).then_some([0xbb, 127, is_ours.into()])
    }

    /// The message that shows a control: how far along its range it is, or whether it is on. Any device may be a
    /// synthesiser, so the generic driver sends a note only for a button that the scene has given a `color`.
    pub fn light(self, control: &Control, share: f64, is_on: bool) -> Option<[u8; 3]> {
        let is_lit = control.is_lit.or((self == Self::XTouchMini).then_some(is_on));
        match (control.source, &control.position) {
            (Source::Note(note), _) => {
                Some([0x90 + control.channel.map_or(0, |it| it - 1), note, 127 * u8::from(is_lit?)])
            }
            (Source::Clicks(number), Some(position)) if self == Self::XTouchMini => {
                let ring = match position.style {
                    "volume" => 33.0 + (10.0 * share.clamp(0.0, 1.0)).round(),
                    "pan" => 17.0 + (10.0 * share.clamp(0.0, 1.0)).round(),
                    _ => 1.0 + (11.0 * share.rem_euclid(1.0)).min(10.0),
                };
                Some([0xb0, number + 32, ring as u8])
            }
            _ => None,
        }
    }
}
