"""A chain as the passes of an mpv user shader.

A pass writes one texture, and so a layer takes a pass for each four of its channels. They are all
fragment passes, since mpv has no compute shaders on macOS or on older OpenGL.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from chain import Chain, Floats, Layer

# mpv takes 16, but spends a vertex attribute on each and one on the position, of OpenGL's 16.
MAX_TEXTURES = 15
LEAST_GROWTH = 1.2  # below which the network is not worth its cost

SOURCE, ENLARGED = "SRCNN_SOURCE", "SRCNN_ENLARGED"

# Keys' cubic with a = -0.5, on pixel centres. The sampler repeats the edge pixels.
BICUBIC = f"""\
vec2 place = {SOURCE}_pos * {SOURCE}_size - 0.5;
vec2 t = fract(place), first = floor(place) - 0.5;
vec2 weights[4];
weights[0] = t * (t * (1.0 - 0.5 * t) - 0.5);
weights[1] = t * t * (1.5 * t - 2.5) + 1.0;
weights[2] = t * (t * (2.0 - 1.5 * t) + 0.5);
weights[3] = t * t * (0.5 * t - 0.5);
for (int y = 0; y < 4; y++)
    for (int x = 0; x < 4; x++)
        luma += weights[x].x * weights[y].y * {SOURCE}_tex((first + vec2(x, y)) * {SOURCE}_pt).x;
""".splitlines()


@dataclass(frozen=True)
class Levels:
    black: float
    white: float

    def conversion_to(self, other: "Levels", luma: str) -> str:
        gain = (other.white - other.black) / (self.white - self.black)
        return f"{luma} * {gain:#.8g} + {other.black - gain * self.black:#.8g}"


LEVELS = {"full": Levels(0, 1), "studio": Levels(16 / 255, 235 / 255)}


@dataclass(frozen=True)
class Pass:
    reads: list[str]
    writes: str
    body: list[str]
    zoom: int = 1
    components: int = 1


def numbers(values: Floats) -> str:
    return ", ".join(map(str, values.ravel()))


def in_fours(values: Floats, axis: int) -> list[Floats]:
    """Zeros fill the last four."""
    padding = [(0, -size % 4 if each == axis else 0) for each, size in enumerate(values.shape)]
    padded = np.pad(values, padding)
    return np.split(padded, padded.shape[axis] // 4, axis)


def products(weight: Floats, texture: str) -> list[str]:
    """Of one texture, for four outputs. A matrix is spelt by columns, and a column is an input."""
    kernel = weight.shape[2]
    lines = []
    for y, x in itertools.product(range(kernel), repeat=2):
        sample = f"{texture}_texOff(vec2({x - kernel // 2}, {y - kernel // 2}))"
        if texture in (SOURCE, ENLARGED):
            lines.append(f"sum += vec4({numbers(weight[:, 0, y, x])}) * {sample}.x;")
        else:
            lines.append(f"sum += mat4({numbers(weight[:, :, y, x].T)}) * {sample};")
    return lines


def convolution(four: Layer, inputs: list[str], output: str, zoom: int, relu: bool) -> list[Pass]:
    """Four channels of a layer. Where one pass cannot read all inputs, the sum is handed on."""
    passes = []
    reads: list[str] = []
    body = [f"vec4 sum = vec4({numbers(four.bias)});"]
    for texture, weight in zip(inputs, in_fours(four.weight, axis=1), strict=True):
        if len(reads) == MAX_TEXTURES:
            so_far = f"{output}_BEFORE_{texture}"
            passes.append(Pass(reads, so_far, [*body, "return sum;"], zoom, components=4))
            reads, body = [so_far], [f"vec4 sum = {so_far}_texOff(0);"]
        reads.append(texture)
        body += products(weight, texture)
    ending = "return max(sum, 0.0);" if relu else "return sum;"
    return [*passes, Pass(reads, output, [*body, ending], zoom, components=4)]


def shuffle(textures: list[str], scale: int) -> list[str]:
    """Adds the channel for this pixel's place in its source pixel's cell."""
    return [
        f"vec2 spot = {textures[0]}_pos * {textures[0]}_size;",
        f"vec2 centre = (floor(spot) + 0.5) * {textures[0]}_pt;",
        f"ivec2 cell = ivec2(fract(spot) * {scale}.0);",
        f"int channel = cell.y * {scale} + cell.x;",
        *(
            f"if (channel / 4 == {index}) luma += {texture}_tex(centre)[channel % 4];"
            for index, texture in enumerate(textures)
        ),
    ]


def returning(luma: str) -> str:
    return f"return vec4({luma}, 0.0, 0.0, 1.0);"


def last_pass(chain: Chain, outputs: list[str], video: Levels) -> Pass:
    reads, levels = [SOURCE, *outputs], LEVELS[chain.luma]
    if len(reads) > MAX_TEXTURES:
        raise ValueError(
            f"a pixel shuffle of scale {chain.scale} needs {len(reads)} textures at once,"
            f" and mpv can read {MAX_TEXTURES}"
        )
    terms = {
        "bicubic": [f"luma += {outputs[0]}_texOff(0).x;"],
        "shuffle": [*BICUBIC, *shuffle(outputs, chain.scale)],
        "subpixel": shuffle(outputs, chain.scale),
    }
    body = [
        "float luma = 0.0;",
        *terms[chain.upsample],
        # As in srcnn, ripples leave the nominal range only as far as the source does.
        f"float source = {SOURCE}_texOff(0).x;",
        f"luma = clamp(luma, min(source, {levels.black:#.8g}), max(source, {levels.white:#.8g}));",
        returning(levels.conversion_to(video, "luma")),
    ]
    return Pass(reads=reads, writes="LUMA", body=body, zoom=chain.scale)


def passes_of(chain: Chain, video: Levels) -> list[Pass]:
    # Nothing but this copy reads LUMA, whose axes mpv does not turn with a rotated video.
    copy = returning(video.conversion_to(LEVELS[chain.luma], "LUMA_texOff(0).x"))
    passes = [Pass(reads=["LUMA"], writes=SOURCE, body=[copy])]
    if chain.upsample == "bicubic":
        body = ["float luma = 0.0;", *BICUBIC, returning("luma")]
        passes.append(Pass(reads=[SOURCE], writes=ENLARGED, body=body, zoom=chain.scale))
    latest, zoom = [passes[-1].writes], passes[-1].zoom
    for number, layer in enumerate(chain.layers, start=1):
        fours = list(map(Layer, in_fours(layer.weight, axis=0), in_fours(layer.bias, axis=0)))
        outputs = [f"SRCNN_{number}_{index}" for index in range(len(fours))]
        for four, output in zip(fours, outputs, strict=True):
            passes += convolution(four, latest, output, zoom, relu=number < len(chain.layers))
        latest = outputs
    return [*passes, last_pass(chain, latest, video)]


def spelt(each: Pass, title: str) -> str:
    commands = [
        f"DESC {title}: {each.writes}",
        "HOOK LUMA",
        *(f"BIND {texture}" for texture in each.reads),
        f"SAVE {each.writes}",
        f"WIDTH LUMA.w {each.zoom} *",
        f"HEIGHT LUMA.h {each.zoom} *",
        f"COMPONENTS {each.components}",
        f"WHEN OUTPUT.w LUMA.w / {LEAST_GROWTH} > OUTPUT.h LUMA.h / {LEAST_GROWTH} > *",
    ]
    lines = [*(f"//!{command}" for command in commands), "vec4 hook()", "{"]
    return "\n".join([*lines, *(f"    {line}" for line in each.body), "}", ""])


def shader(passes: list[Pass], title: str) -> str:
    heading = f"// {title}: a super-resolution network for mpv and libplacebo, exported by srcnn.\n"
    return "\n".join([heading, *(spelt(each, title) for each in passes)])
