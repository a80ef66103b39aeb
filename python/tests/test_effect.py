import _thread
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fragloom
import numpy as np
import pytest

COPY = "void mainImage(out vec4 o, vec2 p) { o = texture(iChannel0, p / iResolution.xy); }"
GAIN = "uniform float gain = 1.; void mainImage(out vec4 o, vec2 p) { o = gain * texture(iChannel0, p / iResolution.xy); }"
CLOCK = "void mainImage(out vec4 o, vec2 p) { o = vec4(iFrame, iTime, 0, 255) / 255.; }"
ENDLESS = "void mainImage(out vec4 o, vec2 p) { o = vec4(0); while (iTime < 1. && o.x > -1.) o.x = fract(o.x + p.x); }"


def shader(source, **options):
    return fragloom.Effect("effect.glsl", source=source, **options)


def noise(shape, dtype=np.uint8):
    values = np.random.default_rng(1).uniform(0.01, 1, shape)
    return (values if np.dtype(dtype).kind == "f" else values * np.iinfo(dtype).max).astype(dtype)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("shape", [(5, 7, 3), (4, 16, 4)])
def test_a_copy_gives_its_array_back(dtype, shape):
    given = noise(shape, dtype)
    result = shader(COPY)(given)
    assert (result.dtype, result.shape, result.flags.c_contiguous, result.flags.writeable) == (dtype, shape, True, True)
    np.testing.assert_allclose(result, given, rtol=1e-4 if dtype == np.float32 else 0)


def test_views_greys_and_doubles_are_read():
    effect, given = shader(COPY), noise((6, 8, 3))
    for view in given[::-1, ::2, ::-1], given.transpose(1, 0, 2):
        np.testing.assert_array_equal(effect(view), view)
    np.testing.assert_array_equal(effect(given[..., 0]), given[..., [0, 0, 0]])
    assert effect(np.full((1, 1, 3), 0.5), dtype="uint8").tolist() == [[[188] * 3]]


def test_time_moves_on_and_can_be_set():
    effect = shader(CLOCK, size=(2, 1), fps=0.5)
    frames = [effect(), effect(), effect(time=20), effect()]
    effect.restart()
    assert [frame[0, 0, :2].tolist() for frame in [*frames, effect()]] == [[0, 0], [1, 2], [10, 20], [11, 22], [0, 0]]


def test_uniforms_change_between_frames_and_a_misspelt_one_is_an_error():
    effect, grey = shader(GAIN, defines={"gain": 0.5}), np.full((1, 1, 3), 200, np.uint8)
    assert effect(grey)[0, 0, 0] == 100
    effect.define(gain=np.float32(0.25))
    assert effect(grey)[0, 0, 0] == 50
    with pytest.raises(fragloom.Error, match="no uniform `gian`"):
        shader(GAIN, defines={"gian": 1})(grey)


def test_more_inputs_go_to_channels_and_named_samplers():
    source = """uniform sampler2D mask; void mainImage(out vec4 o, vec2 p) {
        o = vec4(texture(iChannel0, p).r, texture(iChannel1, p).r, texture(mask, p).r, 1); }"""
    first, second, mask = (np.full((2, 2), value, np.uint8) for value in (10, 20, 30))
    assert shader(source)(first, second, mask=mask)[0, 0].tolist() == [10, 20, 30]


def test_a_scene_has_its_input_its_state_and_its_feedback(capsys):
    scene = "!window size=input_size << !feedback mixer=debug($:keep) << !media filename=input"
    effect = fragloom.Effect("trail.fl", source=scene, fps=2)
    effect.set_state(keep=0.5)
    frames = [effect(np.full((3, 5, 3), value, np.float32)) for value in (0, 1, 0, 0)]
    assert frames[0].shape == (3, 5, 3)
    assert [frame[1, 2, 0] for frame in frames] == pytest.approx([0, 0.5, 0.25, 0.125])
    assert "0.5" in capsys.readouterr().out


def test_faults_name_their_line_and_the_effect_goes_on():
    with pytest.raises(fragloom.Error, match=r"(?s)`colour`.*effect\.glsl:2"):
        shader("void mainImage(out vec4 o, vec2 p) {\n o = colour; }")()
    with pytest.raises(fragloom.Error, match="cannot read missing.fl"):
        fragloom.Effect(Path("missing.fl"))
    with pytest.warns(fragloom.ShaderWarning, match="radious"):
        fragloom.Effect("a.fl", source="!window size=4 << !blur radious=1")()
    effect = shader(COPY)
    for array, error in (np.zeros((2, 2, 5), np.uint8), ValueError), (np.zeros((0, 2)), ValueError), (np.eye(2, dtype=int), TypeError):
        with pytest.raises(error, match="picture"):
            effect(array)
    assert effect(noise((2, 2, 3))).shape == (2, 2, 3)


def test_other_threads_run_while_it_draws_and_ctrl_c_ends_an_endless_frame():
    effect = shader(ENDLESS, size=(8, 8), device="native")
    # The timer can fire only if the lock is released.
    threading.Timer(0.5, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        effect()
    assert effect(time=2).shape == (8, 8, 3)


def test_threads_can_share_an_effect():
    effect, arrays = shader(COPY), [noise((side, 8, 3)) for side in range(1, 9)]
    with ThreadPoolExecutor(4) as pool:
        assert all(map(np.array_equal, pool.map(effect, arrays), arrays))


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, file, text in re.findall(r"(?s)```(\w+) ?(\S*)\n(.*?)```", page):
        if language == "python":
            exec(text, names)
        elif file:
            Path(file).write_text(text)
    assert names["graded"].shape == (360, 640, 3)
