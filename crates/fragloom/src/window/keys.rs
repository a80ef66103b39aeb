//! The keys that work the window itself.

use winit::event::KeyEvent;
use winit::keyboard::{ModifiersState, PhysicalKey};

use crate::live::{Action, Key};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    Play(Action),
    Fullscreen,
    LeaveFullscreen,
    Quit,
}

/// Each with its key under Ctrl or Cmd, which always works, and its plain key, which gives way to what is running.
const SHORTCUTS: [(Shortcut, &str, &str); 15] = [
    (Shortcut::Play(Action::Pause), "p", "space"),
    (Shortcut::Play(Action::Step), "n", "period"),
    (Shortcut::Play(Action::Restart), "r", "f5"),
    (Shortcut::Play(Action::Screenshot), "s", "f12"),
    (Shortcut::Play(Action::NextPage), "right", "right"),
    (Shortcut::Play(Action::PreviousPage), "left", "left"),
    (Shortcut::Play(Action::Record), "e", "f9"),
    (Shortcut::Play(Action::Tap), "t", "enter"),
    (Shortcut::Play(Action::Sooner), "up", "up"),
    (Shortcut::Play(Action::Later), "down", "down"),
    (Shortcut::Play(Action::Learn), "l", "f2"),
    (Shortcut::Play(Action::Corners), "k", "f3"),
    (Shortcut::Fullscreen, "f", "f11"),
    (Shortcut::LeaveFullscreen, "", "escape"),
    (Shortcut::Quit, "q", ""),
];

impl Shortcut {
    /// Whether holding its key down does it again and again.
    pub fn repeats(self) -> bool {
        self == Self::Play(Action::Step)
    }
}

pub fn key_of(event: &KeyEvent) -> Option<Key> {
    let PhysicalKey::Code(code) = event.physical_key else { return None };
    let key = Key::at(&format!("{code:?}"))?;
    // In a browser, a letter has the code of what is printed on its key.
    Some(letter(event).map_or(key, |letter| Key { code: letter.code, ..key }))
}

pub fn shortcut(event: &KeyEvent, key: Key, modifiers: ModifiersState, is_read: bool) -> Option<Shortcut> {
    let is_command = modifiers.control_key() || modifiers.super_key();
    let name = letter(event).unwrap_or(key).name;
    let matches = |(_, command, plain): &(_, &str, &str)| match is_command {
        true => name == *command,
        false => name == *plain && modifiers.is_empty() && !is_read,
    };
    SHORTCUTS.into_iter().find(matches).map(|(shortcut, ..)| shortcut)
}

/// The Latin letter that the key has in the user's layout.
fn letter(event: &KeyEvent) -> Option<Key> {
    let text = event.logical_key.to_text().filter(|text| matches!(text.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z']));
    text.and_then(Key::named)
}
