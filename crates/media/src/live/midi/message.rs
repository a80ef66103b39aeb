//! From the bytes of MIDI 1.0 to messages.

/// The greatest value of a data byte.
pub const FULL: u8 = 127;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Message {
    /// Channels count from 1, as they do on instruments.
    Channel(u8, Gesture),
    /// There are 24 in a beat.
    Clock,
    Start,
    Continue,
    Stop,
    /// Where `Continue` will go on from, in sixteenth notes.
    SongPosition(u16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gesture {
    /// A release has a velocity of 0.
    Note {
        note: u8,
        velocity: u8,
    },
    Aftertouch {
        note: u8,
        pressure: u8,
    },
    Control {
        number: u8,
        value: u8,
    },
    Program(u8),
    Pressure(u8),
    /// From 0 to 16,383, with its rest at 8,192.
    Bend(u16),
}

/// Reads one port's bytes, in pieces of any length.
#[derive(Default)]
pub struct Parser {
    /// A sender may leave it out while it stays the same.
    status: u8,
    first: Option<u8>,
}

impl Parser {
    pub fn take(&mut self, byte: u8) -> Option<Message> {
        match byte {
            0x00..0x80 => self.take_data(byte),
            0x80..0xf8 => {
                *self = Self { status: byte, first: None };
                None
            }
            // These can come between the bytes of any other message.
            0xf8 => Some(Message::Clock),
            0xfa => Some(Message::Start),
            0xfb => Some(Message::Continue),
            0xfc => Some(Message::Stop),
            _ => None,
        }
    }

    fn take_data(&mut self, last: u8) -> Option<Message> {
        let wide = |low: u8| u16::from(low) | u16::from(last) << 7;
        let gesture = match (self.status & 0xf0, self.first.take()) {
            (0xc0, _) => Gesture::Program(last),
            (0xd0, _) => Gesture::Pressure(last),
            (_, None) => {
                self.first = Some(last);
                return None;
            }
            (0x80, Some(note)) => Gesture::Note { note, velocity: 0 },
            (0x90, Some(note)) => Gesture::Note { note, velocity: last },
            (0xa0, Some(note)) => Gesture::Aftertouch { note, pressure: last },
            (0xb0, Some(number)) => Gesture::Control { number, value: last },
            (0xe0, Some(low)) => Gesture::Bend(wide(low)),
            (_, Some(low)) => return (self.status == 0xf2).then_some(Message::SongPosition(wide(low))),
        };
        Some(Message::Channel((self.status & 0x0f) + 1, gesture))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_status_holds_through_clocks_and_ends_at_a_system_message() {
        let bytes = [5, 6, 0x91, 60, 0xf8, 99, 60, 0, 0xf0, 1, 2, 3, 0xf7, 4, 4, 0xcf, 7, 8, 0xe0, 1, 64, 0xf2, 2, 1];
        let mut parser = Parser::default();
        assert_eq!(
            Vec::from_iter(bytes.into_iter().filter_map(|byte| parser.take(byte))),
            [
                Message::Clock,
                Message::Channel(2, Gesture::Note { note: 60, velocity: 99 }),
                Message::Channel(2, Gesture::Note { note: 60, velocity: 0 }),
                Message::Channel(16, Gesture::Program(7)),
                Message::Channel(16, Gesture::Program(8)),
                Message::Channel(1, Gesture::Bend(8193)),
                Message::SongPosition(130),
            ]
        );
    }
}
