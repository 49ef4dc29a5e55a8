#!/usr/bin/env python3
"""Measures srcnn beside its peers, and prints the tables of docs/performance.md."""

import argparse
import importlib

from peers import ROOT

TABLES = ("cudnn", "batch", "onnx_runtime", "encoders", "video", "web")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--srcnn", default=str(ROOT / "build/srcnn"), help="the program")
    parser.add_argument(
        "--only", nargs="+", choices=TABLES, default=TABLES, help="the first two need an NVIDIA GPU"
    )
    arguments = parser.parse_args()
    for name in arguments.only:
        for index, row in enumerate(importlib.import_module(name).table(arguments.srcnn)):
            print("| " + " | ".join(row) + " |", flush=True)
            if index == 0:
                print("|---" * len(row) + "|")
        print()


if __name__ == "__main__":
    main()
