"""Alpha, as coverage and as data."""

import numpy as np
import pytest
from PIL import Image
from support import difference, disc, photo, pixels, save, srcnn, upscale


@pytest.mark.parametrize("size", ["-s2", "-s3", "-s2.5", "-s6", "--width=11", "-mbicubic"])
def test_hidden_colour_never_shows(size):
    result = upscale(save("a.png", disc()), size)
    alpha = result[..., 3]
    assert np.abs(result[alpha > 0][:, :3] - (255, 0, 0)).max() <= 1
    y, x = (np.mgrid[: len(alpha), : len(alpha)] + 0.5) / len(alpha) - 0.5
    margin = 3 / min(32, len(alpha))
    assert (alpha[np.hypot(x, y) < 0.3 - margin] == 255).all()
    assert (alpha[np.hypot(x, y) > 0.3 + margin] == 0).all()
    assert difference(result, upscale(save("a.png", disc(hidden=(9, 9, 255))), size)) == 0


@pytest.mark.parametrize("model", ["srcnn", "fast", "best"])
def test_a_hard_edged_sprite_gets_no_holes_and_no_halo(model):
    square = np.pad(np.full((6, 6), 255), 6)
    alpha = upscale(save("a.png", np.dstack([square, square])), "-s", 3, "-m", model)[..., 1]
    assert (alpha[19:35, 19:35] == 255).all()
    alpha[17:37, 17:37] = 0
    assert not alpha.any()


def test_every_engine_does_alpha(backend):
    source = save("a.png", np.dstack([photo(32, 32), disc()[..., 3]]))
    assert difference(upscale(source, "--backend", backend), upscale(source)) <= 1


def test_a_logo_held_only_in_alpha_is_as_sharp_as_a_picture():
    shape = disc()[..., 3]
    result = upscale(save("a.png", np.dstack([0 * shape, shape])), "-s", 3)
    assert not result[..., 0].any()
    as_picture = upscale(save("b.png", shape), "-s", 3)
    plain = upscale("b.png", "-s", 3, "-m", "bicubic")
    assert np.abs(result[..., 1] - as_picture).mean() < np.abs(plain - as_picture).mean() / 4


def test_opaque_alpha_changes_nothing():
    result = upscale(save("a.png", np.dstack([photo(), np.full((16, 24), 255)])))
    assert (result[..., 3] == 255).all()
    assert difference(result[..., :3], upscale(save("b.png", photo()))) <= 1


def test_even_translucency_leaves_the_colours_alone():
    result = upscale(save("a.png", np.dstack([photo(), np.full((16, 24), 40)])))
    colours = upscale(save("b.png", photo()))
    assert difference(result, np.dstack([colours, np.full((32, 48), 40)])) <= 1


@pytest.mark.parametrize("size", ["-s2", "-s2.5", "--width=11", "-mbicubic", "--wrap"])
def test_alpha_as_data_and_the_colours_are_each_enlarged_as_if_alone(size):
    colours, gloss = photo(32, 32), disc()[..., 3]
    result = upscale(save("a.png", np.dstack([colours, gloss])), size, "--alpha", "data")
    apart = [upscale(save("b.png", part), size) for part in (colours, gloss)]
    assert difference(result, np.dstack(apart)) <= 1


def test_alpha_as_data_keeps_the_colours_of_a_texture(shared):
    result = upscale(shared / "cases/harms/gloss-in-alpha.tga", "--alpha", "data")
    assert difference(result[41, 89], np.array([233, 159, 180, 0])) <= 3


def test_alpha_as_data_may_be_zero_throughout(convert):
    source = save("a.png", np.dstack([photo(), np.zeros((16, 24))]))
    convert(source, "a.bmp")
    assert upscale("a.bmp").shape[2] == 3
    assert not upscale("a.bmp", "--alpha", "data", to="data.png")[..., 3].any()


def test_alpha_as_data_is_dropped_aloud_and_not_flattened():
    source = save("a.png", disc())
    assert "alpha" in srcnn(source, "-o", "b.ppm", "--alpha", "data", "--cpu").stderr
    assert tuple(pixels("b.ppm")[0, 0]) == (0, 255, 0)


def test_a_palette_with_a_colour_key():
    image = Image.fromarray((disc()[..., 3] > 127).astype(np.uint8), "P")
    image.putpalette([255, 0, 255, 0, 90, 0])
    image.save("a.png", transparency=0)
    result = upscale("a.png")
    assert result[0, 0, 3] == 0
    assert np.abs(result[result[..., 3] > 0][:, :3] - (0, 90, 0)).max() <= 1


@pytest.mark.parametrize(
    ("options", "corner"),
    [
        ([], (255, 255, 255)),
        (["--background", "black"], (0, 0, 0)),
        (["--background=#08f"], (0, 136, 255)),
    ],
)
def test_a_format_without_alpha_gets_the_background(options, corner):
    result = upscale(save("a.png", disc()), *options, to="b.ppm")
    assert (tuple(result[0, 0]), tuple(result[32, 32])) == (corner, (255, 0, 0))


def test_grey_takes_colour_only_from_a_coloured_background():
    source = save("a.png", disc()[..., 2:])
    assert upscale(source, to="b.pnm")[0, 0] == 255
    assert tuple(upscale(source, "--background", "123456", to="b.pnm")[0, 0]) == (0x12, 0x34, 0x56)
