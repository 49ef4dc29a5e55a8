#!/usr/bin/env python3
"""Writes a chain on luma, such as srcnn or fast, as a user shader for mpv and libplacebo."""

import argparse
import re
from pathlib import Path

from chain import Chain, read_chain
from mpv_shader import LEVELS, passes_of, shader
from safetensors import SafetensorError

BUILT_IN = Path(__file__).resolve().parents[1]


def chosen_chain(model: str, scale: int | None) -> Chain:
    names = sorted({path.stem.rpartition("-x")[0] for path in BUILT_IN.glob("*.safetensors")})
    if model in names:
        path = BUILT_IN / f"{model}-x{scale or 2}.safetensors"
        if not path.exists():
            raise ValueError("the built-in models have the scales 2, 3 and 4")
        return read_chain(path)
    if not Path(model).is_file():
        raise ValueError(f"it is neither a file nor one of {', '.join(names)}")
    chain = read_chain(Path(model))
    if scale not in (None, chain.scale):
        raise ValueError(f"it is for scale {chain.scale}, not {scale}")
    return chain


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="a built-in model's name, or a srcnn/1 file")
    parser.add_argument("-o", "--output", type=Path, required=True, help="the .glsl file to write")
    parser.add_argument(
        "-s",
        "--scale",
        type=int,
        choices=range(2, 17),
        metavar="N",
        help="2 (the default), 3 or 4, for a built-in model",
    )
    parser.add_argument(
        "--range",
        choices=LEVELS,
        default="studio",
        help="of the video's luma; default: studio, which is 16 to 235",
    )
    arguments = parser.parse_args()
    if arguments.output.suffix not in (".glsl", ".hook"):
        parser.error("the output must end in .glsl or .hook")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    try:
        chain = chosen_chain(arguments.model, arguments.scale)
        passes = passes_of(chain, LEVELS[arguments.range])
        # A line break or "//!" in a file's name would start a command.
        name = re.sub(r"[^\w.-]", "_", Path(arguments.model).stem, flags=re.ASCII)
        text = shader(passes, f"{name} x{chain.scale}")
        arguments.output.parent.mkdir(parents=True, exist_ok=True)
        arguments.output.write_text(text, newline="\n")
    except (OSError, SafetensorError, TypeError, ValueError) as error:  # TypeError: as of BF16
        raise SystemExit(f"cannot export {arguments.model}: {error}") from error
    print(f"{arguments.output}: scale {chain.scale}, in {len(passes)} passes")


if __name__ == "__main__":
    main()
