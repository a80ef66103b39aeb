//! SMPTE timecode, such as `01:00:00:00`. With `;` before its frames, most minutes skip their first numbers.

use crate::Rate;

/// The timecode that many frames later. None if it is not one.
pub(super) fn after(first: &str, frames: u64, rate: Rate) -> Option<String> {
    let parts: Vec<u64> =
        first.split([':', ';', '.']).map(|part| part.parse::<u8>().ok().map(u64::from)).collect::<Option<_>>()?;
    let ([hours, minutes, seconds, frame], second) = (parts.try_into().ok()?, (rate.fps().round() as u64).max(1));
    let skipped = if first.contains([';', '.']) && second % 30 == 0 { second / 15 } else { 0 };
    let minutes = 60 * hours + minutes;
    let count = ((60 * minutes + seconds) * second + frame + frames).checked_sub(skipped * (minutes - minutes / 10))?;
    let (minute, ten_minutes) = (60 * second - skipped, 600 * second - 9 * skipped);
    let number = count + skipped * (9 * (count / ten_minutes) + (count % ten_minutes).saturating_sub(skipped) / minute);
    let (seconds, mark) = (number / second, if skipped > 0 { ';' } else { ':' });
    Some(format!("{:02}:{:02}:{:02}{mark}{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, number % second))
}

#[test]
fn numbers_are_skipped_at_every_minute_but_the_tenth() {
    let later = |first, frames, rate: &str| after(first, frames, rate.parse().unwrap());
    let cases = [
        ("01:00:59:24", 2, "25", "01:01:00:01"),
        ("00:00:59;29", 1, "29.97", "00:01:00;02"),
        ("00:09:59;29", 1, "29.97", "00:10:00;00"),
        ("00:00:00;00", 215_784, "59.94", "01:00:00;00"),
        ("23:59:59:23", 1, "23.976", "00:00:00:00"),
    ];
    cases.into_iter().for_each(|(first, frames, rate, last)| assert_eq!(later(first, frames, rate).unwrap(), last));
    assert_eq!(later("soon", 0, "25"), None);
}
