"""ONNX graphs, imported and run, against ONNX Runtime on the whole picture."""

import contextlib
import json
from pathlib import Path

import numpy as np
import pytest
from imports import (
    IMPORT,
    MODEL,
    PEERS,
    assert_gives,
    imported_ops,
    refusal,
    source_picture,
    weight_types,
)
from oracle import read_model
from support import difference, save, upscale

pytestmark = pytest.mark.slow

SAME = "<pads=[1,1,1,1]>"
FEATURES = f"a = Conv{SAME}(x, w_8_3_3_3, b_8) f = Relu(a)"
CELLS = f'{FEATURES} c = Conv{SAME}(f, w_12_8_3_3) d = DepthToSpace<blocksize=2, mode="CRD">(c)'
LUMA = {"shape": "n,1,h,w"}


def floats(name, *numbers):
    return f"{name} = Constant<value=float[{len(numbers)}] {{{','.join(map(str, numbers))}}}>()"


def integers(name, *numbers):
    return floats(name, *numbers).replace("float", "int64")


def scalar(name, number):
    return f"{name} = Constant<value=float {{{number}}}>()"


def case(*lines, **settings):
    return {"body": " ".join(lines), **settings}


def over_base(attributes, **settings):
    resize = f'{floats("s", 1, 1, 2, 2)} e = Resize<{attributes}>(x, "", s)'
    return case(CELLS, resize, "y = Add(e, d)", **settings)


IMPORTED = {
    "odd_kernels": case(
        'a = Conv<auto_pad="SAME_UPPER">(x, w_6_3_2_4, b_6) b = Tanh(a)',
        'c = Conv<auto_pad="SAME_LOWER", group=2>(b, w_4_3_4_1) d = LeakyRelu<alpha=0.3>(c)',
        "y = Conv<dilations=[2,3], pads=[1,2,3,4]>(d, w_3_4_3_3, b_3)",
        opset=11,
    ),
    "unpadded": case(
        integers("p", 0, 0, 3, 2, 0, 0, 3, 2),
        'e = Pad<mode="edge">(x, p) a = Conv<auto_pad="VALID">(e, w_5_3_5_3, b_5) b = Sigmoid(a)',
        "c = Conv(b, w_3_5_3_3)",
        integers("from", 3, 2),
        integers("to", -3, -2),
        integers("axes", 2, 3),
        "i = Slice(e, from, to, axes) y = Add(c, i)",
    ),
    "padded_apart": case(
        FEATURES, integers("p", 0, 0, 2, 0, 0, 0, 0, 2), "e = Pad(f, p) y = Conv(e, w_3_8_3_3, b_3)"
    ),
    "dcr": case(
        f"{FEATURES} c = Conv(f, w_27_8_1_1, b_27) y = DepthToSpace<blocksize=3>(c)", opset=23
    ),
    "dcr_by_reshapes": case(
        f"{FEATURES} c = Conv(f, w_12_8_1_1, b_12)",
        integers("six", 0, 2, 2, -1, 29, 37),
        integers("four", 1, 3, 58, 74),
        "r = Reshape(c, six) t = Transpose<perm=[0,3,4,1,5,2]>(r) y = Reshape(t, four)",
        shape="1,3,29,37",
    ),
    "layers_after_shuffles": case(
        f'{FEATURES} d = DepthToSpace<blocksize=2, mode="CRD">(f)',
        f"e = Conv{SAME}(d, w_8_2_3_3) g = PRelu(e, b_8_1_1) h = DepthToSpace<blocksize=2>(g)",
        "y = Conv<pads=[2,2,2,2]>(h, w_3_2_5_5, b_3)",
    ),
    "transposed": case(
        FEATURES,
        "t = ConvTranspose<strides=[2,2], pads=[1,1,1,1], group=2>(f, w_8_2_4_4) u = Relu(t)",
        'y = ConvTranspose<strides=[2,2], auto_pad="SAME_UPPER">(u, w_4_3_3_5, b_3)',
    ),
    "transposed_to_a_shape": case(
        f"{FEATURES} y = ConvTranspose<strides=[3,3], output_shape=[87,111]>(f, w_8_3_6_4, b_3)",
        shape="1,3,29,37",
    ),
    "nearest_then_layers": case(
        f'{FEATURES} {floats("s", 3, 3)} e = Resize<axes=[2,3]>(f, "", s)',
        f"y = Conv{SAME}(e, w_3_8_3_3, b_3)",
        opset=19,
    ),
    "bilinear_base": over_base('mode="linear"'),
    "bicubic_base": over_base('mode="cubic", cubic_coeff_a=-0.5'),
    "normalised_base": case(
        f"{scalar('two', 2)} m = Sub(x, b_3_1_1) n = Mul(m, two) c = Conv{SAME}(n, w_12_3_3_3)",
        f'd = DepthToSpace<blocksize=2>(c) {floats("s", 1, 1, 2, 2)} e = Resize(n, "", s)',
        "f = Add(d, e) g = Div(f, two) y = Add(g, b_3_1_1)",
    ),
    "copies_of_the_source": case(
        f"{FEATURES} c = Conv(f, w_27_8_1_1) j = Concat<axis=1>({','.join('x' * 9)})",
        "s = Add(c, j) y = DepthToSpace<blocksize=3>(s)",
    ),
    "splits_and_gates": case(
        f"{FEATURES} l, r = Split<axis=1>(f) m = Conv(l, w_1_4_1_1) g = Sigmoid(m) p = Mul(g, r)",
        f"q = Sub(l, p) {scalar('top', 0.3)} j = Concat<axis=1>(q, x) k = Min(j, top)",
        f'n = Neg(k) o = Clip(n, "", top) y = Conv{SAME}(o, w_3_7_3_3, b_3)',
        opset=13,
    ),
    "foldable": case(
        f"m = Sub(x, b_3_1_1) n = Div(m, g_1) v = Mul(w_8_3_3_3, g_1) a = Conv{SAME}(n, v)",
        "b = BatchNormalization<epsilon=0.1>(a, g_8, b_8, b2_8, g2_8) s = Sigmoid(b) t = Mul(b, s)",
        "dead = Softmax(t) like = CastLike(g_8_1_1, t) u = Mul(t, like) i = Identity(u)",
        f"c = Conv{SAME}(i, w_12_8_3_3, b_12)",
        f"d = DepthToSpace<blocksize=2>(c) e = Mul(d, g_3_1_1) {scalar('low', 0)}",
        f"{scalar('high', 1)} y = Clip(e, low, high)",
    ),
    "half": case(CELLS, "r = Cast<to=1>(d) y = Cast<to=10>(r)", element="float16"),
    "luma_chain": case(
        f"a = Conv{SAME}(x, w_8_1_3_3, b_8) f = Relu(a) c = Conv{SAME}(f, w_4_8_3_3, b_4)",
        "y = DepthToSpace<blocksize=2>(c)",
        **LUMA,
    ),
}
OTHERS = {
    "to_255": case(f"c = Conv{SAME}(x, w_3_3_3_3) d = Tanh(c) y = Add(d, x)"),
    "valid_chain": case("a = Conv(x, w_4_1_3_3) y = DepthToSpace<blocksize=2>(a)", **LUMA),
    "mixed_chain": case(f"a = Conv{SAME}(x, w_4_1_3_3) b = Relu(a) y = Conv(b, w_1_4_3_3)", **LUMA),
}
REFUSED = {
    "several": (
        case(
            "a = Conv<strides=[2,2]>(x, w_8_3_3_3) b = Elu(a) c = Conv(b, w_8_8_1_1) d = Elu(c)",
            "e = other.Relu(d) f = LeakyRelu<beta=2.0>(e) g = Concat<axis=2>(f, f)",
            f"h = Conv<dilations=[8,8]>(g, w_3_8_3_3) {floats('s', 1, 1, 1.5, 1.5)}",
            'y = Resize(h, "", s)',
        ),
        "strides [2, 2]|Elu (at b, d)|other.Relu|beta|axis 2|spans 17|scale of 1.5",
    ),
    "echoes": (
        case(
            integers("axes", 2, 3),
            integers("sides", 0, -1, 1, 1, 0, 0),
            "r = RandomNormal<shape=[1]>() k = Abs(r) a = Add(x, k) u = Unsqueeze(a, axes)",
            "y = Reshape(u, sides)",
        ),
        "RandomNormal|Unsqueeze",
    ),
    "shifted": (
        over_base('coordinate_transformation_mode="align_corners", mode="cubic"'),
        "align_corners|cubic_coeff_a -0.75",
    ),
    "rounded_down": (over_base('nearest_mode="floor"'), "half_pixel and floor"),
    "mixed_borders": (case(FEATURES, "y = Conv(f, w_3_8_3_3)"), "pads with zeros"),
    "reflecting": (
        case(
            integers("p", *[0, 0, 1, 1] * 2), 'e = Pad<mode="reflect">(x, p) y = Conv(e, w_3_3_3_3)'
        ),
        "reflect",
    ),
    "wrong_blocksize": (
        case(FEATURES, "c = Conv(f, w_12_8_1_1) y = DepthToSpace<blocksize=3>(c)"),
        "shuffle by 3 of 12",
    ),
    "no_shuffle": (case("y = Conv(x, w_12_3_1_1)"), "yields 12 channels"),
    "wrong_channels": (case("y = Conv(x, w_1_3_1_1)", **LUMA), "takes 3 channels"),
    "no_scale": (case("y = Conv(x, w_1_1_3_3)", **LUMA), "--scale"),
    "varying_constant": (case("y = Add(x, b_3)"), "constant of shape (3,)"),
    "sized_constant": (
        case("s = Shape<start=3>(x) f = Cast<to=1>(s) y = Div(x, f)"),
        "the picture's size",
    ),
    "infinite": (case(scalar("zero", 0), "y = Div(x, zero)"), "not finite"),
    "channels_last": (case("y = Relu(x)", shape="n,h,w,3"), "(batch, channels, height, width)"),
    "past_limits": (
        case(
            "v0 = Relu(x)",
            *(f"v{i + 1} = Conv{SAME}(v{i}, w_3_3_3_3)" for i in range(300)),
            "y = Relu(v300)",
        ),
        "301 nodes|300 pixels of reach",
    ),
}


@pytest.fixture(scope="module")
def graphs(tmp_path_factory, torch_python):
    unrun = OTHERS | {name: graph for name, (graph, _) in REFUSED.items()}
    cases = IMPORTED | {name: graph | {"run": False} for name, graph in unrun.items()}
    with contextlib.chdir(tmp_path_factory.mktemp("onnx")):
        Path("cases.json").write_text(json.dumps(cases))
        torch_python(PEERS / "run_onnx.py", save("a.png", source_picture()), "cases.json")
        return Path.cwd()


@pytest.mark.parametrize("name", IMPORTED)
def test_a_graph_matches_onnx_runtime(torch_python, graphs, name):
    torch_python(IMPORT, graphs / f"{name}.onnx", "-o", MODEL)
    assert_gives(np.load(graphs / f"{name}.npy"), 1 if name == "half" else 0.6)
    if name == "half":
        assert weight_types() == {"float16"}
    if name == "foldable":
        assert imported_ops() == ["conv", "conv"]


@pytest.mark.parametrize("name", REFUSED)
def test_all_that_cannot_be_imported_is_named(torch_python, graphs, name):
    causes = REFUSED[name][1].split("|")
    said = refusal(torch_python, graphs / f"{name}.onnx")
    assert all(cause in said for cause in causes), said
    assert len(said.splitlines()) == len(causes) + (len(causes) > 1), said


def test_another_border_can_be_accepted(torch_python, graphs):
    torch_python(IMPORT, graphs / "reflecting.onnx", "-o", MODEL, "--border", "zero")
    assert read_model(MODEL)[1]["border"] == "zero"


def test_luma_chains_that_the_first_release_took(torch_python, graphs):
    assert "subpixel" in torch_python(IMPORT, graphs / "valid_chain.onnx", MODEL).stdout
    done = torch_python(IMPORT, graphs / "mixed_chain.onnx", "--scale", 3, MODEL)
    assert "srcnn/1" in done.stdout and "differ near the edges" in done.stderr


@pytest.mark.parametrize("options", ["--luma studio", "--luma studio --residual"])
def test_a_graph_takes_the_options_as_a_chain_does(torch_python, graphs, options):
    source, results = save("a.png", source_picture()), []
    for border, kind in {"zero": "srcnn/2", "repeat": "srcnn/1"}.items():
        arguments = [graphs / "luma_chain.onnx", MODEL, *options.split(), "--border", border]
        assert kind in torch_python(IMPORT, *arguments).stdout
        results.append(upscale(source, "-m", MODEL)[4:-4, 4:-4])
    assert difference(*results) <= 1


def test_a_network_for_0_to_255(torch_python, graphs):
    """It adds at most 1 to each sample, so that is one level, or else the whole range."""
    source = save("a.png", source_picture())
    assert "flat grey" in torch_python(IMPORT, graphs / "to_255.onnx", MODEL).stderr
    assert "flat" not in torch_python(IMPORT, graphs / "to_255.onnx", MODEL, "--white", 255).stderr
    assert difference(upscale(source, "-m", MODEL), source_picture()) == 1


def test_a_damaged_file(torch_python, graphs):
    Path("cut.onnx").write_bytes((graphs / "dcr.onnx").read_bytes()[:900])
    assert "cut.onnx" in refusal(torch_python, "cut.onnx")
