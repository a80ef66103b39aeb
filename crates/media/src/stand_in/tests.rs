use super::*;

/// Reads a channel of a texture, which wraps.
fn reader(name: &str) -> impl Fn(usize, usize, usize) -> i32 + use<> {
    let picture = texture(name);
    let (width, height, values) = (picture.width as usize, picture.height as usize, picture.to_u8());
    move |x, y, channel| values[(y % height * width + x % width) * 4 + channel].into()
}

fn assert_mean(name: &str, values: &[u8], expected: [u8; 3]) {
    for (channel, expected) in expected.into_iter().enumerate() {
        let sum: usize = values[channel..].iter().step_by(4).map(|value| usize::from(*value)).sum();
        let mean = sum as f32 / (values.len() / 4) as f32;
        assert!((mean - f32::from(expected)).abs() < 2.0, "{name}: channel {channel} has mean {mean}, not {expected}");
    }
}

#[test]
fn photographs_have_their_size_and_mean_colour() {
    for (name, _, size, recipe) in &TEXTURES {
        let Recipe::Photo(_, look) = recipe else { continue };
        let picture = texture(name);
        assert_eq!([picture.width, picture.height], [*size as u32; 2]);
        assert_mean(name, &picture.to_u8(), look.mean);
    }
}

#[test]
fn cubemaps_have_their_mean_colour_and_are_lit_from_above() {
    for (name, _, size, (_, look)) in &CUBEMAPS {
        let faces: Vec<_> = cubemap(name).iter().map(Picture::to_u8).collect();
        assert_mean(name, &faces.concat(), look.mean);
        let middle = (size * size + size) / 2 * 4;
        assert!(faces.len() == 6 && faces[2][middle] > faces[3][middle], "{name}");
    }
}

#[test]
fn noise_has_the_shifts_that_shaders_rely_on() {
    let (medium, small) = (reader("f735bee5b64ef988.png"), reader("tex11.png"));
    for (x, y) in grid(256, 256, |x, y| (x, y)) {
        assert_eq!([medium(x + 37, y + 17, 1), medium(x + 37, y + 17, 3)], [medium(x, y, 0), medium(x, y, 2)]);
        assert_eq!(small(x, y, 3), small(x + 1, y, 2));
    }
    assert_mean("noise", &texture("f735bee5").to_u8(), [128; 3]);
}

#[test]
fn grey_media_read_as_red() {
    assert!(is_red_only("0c7bf5fe.png") && !is_red_only("f735bee5.png"));
    assert_mean("noise", &texture("0c7bf5fe").to_u8(), [128, 0, 0]);
    assert_mean("pebbles", &texture("ad56fba9").to_u8(), [94, 0, 0]);
    for (name, mean) in [("27012b4e", [128, 0, 0]), ("aea6b99d", [128; 3])] {
        let Volume { size: [32, 32, 32], texels: Pixels::U8(values) } = volume(name) else { panic!("wrong shape") };
        assert_mean(name, &values, mean);
    }
}

#[test]
fn the_dither_matrix_is_in_bayer_order() {
    let bayer = reader("85a6d686");
    assert_eq!(
        grid(8, 2, |x, y| (bayer(x, y, 0) * 63 + 127) / 255),
        [0, 32, 8, 40, 2, 34, 10, 42, 48, 16, 56, 24, 50, 18, 58, 26]
    );
}

#[test]
fn blue_noise_is_uniform_and_has_no_clumps() {
    let blue = reader("cb49c003");
    for channel in 0..4 {
        let mut counts = [0; 256];
        grid(256, 256, |x, y| counts[blue(x, y, channel) as usize] += 1);
        assert_eq!(counts, [256; 256]);
        let block_mean = |x, y| grid(8, 8, |u, v| blue(x * 8 + u, y * 8 + v, channel)).iter().sum::<i32>() / 64;
        // The means of white noise would stray by up to about 30.
        assert!(grid(32, 32, block_mean).iter().all(|mean| (mean - 127).abs() < 14));
    }
}

#[test]
fn the_font_holds_coverage_distance_and_gradient() {
    let font = reader("08b42b43");
    let cell = |code: u8, x: usize, y: usize| {
        [0, 1, 2, 3].map(|channel| font(usize::from(code % 16) * 64 + x, usize::from(code / 16) * 64 + y, channel))
    };
    for code in 0..=u8::MAX {
        let has_ink = grid(64, 64, |x, y| cell(code, x, y)[0]).iter().any(|coverage| *coverage > 200);
        assert_eq!(has_ink, ![32, 127, 160, 173].contains(&code), "cell {code}");
    }
    // The site's H spans x = 20..44 and y = 13..50, and has (0, 2, 127, 163) at (10, 25).
    let ink = Vec::from_iter(grid(64, 64, |x, y| (x, y)).into_iter().filter(|(x, y)| cell(b'H', *x, *y)[0] > 127));
    assert_eq!([ink[0], ink[ink.len() - 1]], [(20, 13), (43, 49)]);
    assert!(matches!(cell(b'H', 10, 25), [0, 0, 127, 161..=165]));
    assert!(matches!(cell(b'H', 22, 20), [255, _, _, 110..127]));
    assert!(matches!(cell(b'-', 32, 60), [0, 127, 255, _]));
}

#[test]
fn moving_things_have_their_layout() {
    let cat = reader("cbcbb5a6");
    assert!((0..6).all(|step| cat(step * 40 + 19, 15, 3) == 255 && cat(step * 40, 15, 3) == 0));
    assert_eq!(video("35c87bcb.webm").to_u8()[..4], [13, 161, 37, 255]);
    let on_beat = sound(0.0);
    assert!(on_beat.len() == 1024 && on_beat[0] > on_beat[511] && on_beat[0] > sound(0.4)[0]);
}
