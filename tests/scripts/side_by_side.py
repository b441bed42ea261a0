"""Times fluxgrad beside PyTorch, eager and compiled, and prints a Markdown table. Run it on an idle machine."""

import argparse
import json
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parents[1] / "twins/bench.py"


def output_of(*command: object, timeout: float | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True, timeout=timeout).stdout


def time_fluxgrad(
    build: Path,
    arch: str,
    points: int,
    batch: int,
    threads: int,
    device: str = "cpu",
    seconds: float = 3,
    *settings: str,
) -> Any:
    return json.loads(output_of(build / "tests/time_model", arch, points, batch, threads, seconds, device, *settings))


def time_pytorch(arch: str, points: int, batch: int, threads: int, *flags: object, timeout: float | None = None) -> Any:
    sizes = ["--points", points, "--batch", batch, "--threads", threads]
    return json.loads(output_of(sys.executable, BENCH, arch, *sizes, *flags, timeout=timeout))


def whole_command_ms(build: Path, arch: str, points: int, step_ms: float) -> float:
    """The train command's whole time for each step: start, reading, validation, log and checkpoints included."""
    rows = 6400 if step_ms < 50 else 1280
    steps = math.ceil(rows * 0.9 / 64)
    epochs = math.ceil(20_000 / step_ms / steps)
    with tempfile.TemporaryDirectory() as folder:
        data, model = Path(folder, "rows.npz"), Path(folder, "model")
        output_of(build / "fluxgrad", "synth", "--out", data, "--rows", rows, "--points", points)
        start = time.perf_counter()
        options = ["--arch", arch, "--out", model, "--epochs", epochs, "--threads", 2, "--device", "cpu"]
        output_of(build / "fluxgrad", "train", data, *options, "--optimizer", "adamw")
        return 1e3 * (time.perf_counter() - start) / (epochs * steps)


def report(case: str, job: str, ours: float, twins: list[Any], key: str) -> None:
    eager, compiled = (twin[key] for twin in twins)
    print(
        f"| {case} | {job} | {ours:.3g} | {eager:.3g} | {compiled:.3g} | {min(eager, compiled) / ours:.1f}x |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--arch", nargs="+", default=["ema-mamba", "sepi-tfpnet"])
    args = parser.parse_args()

    print("| model | points | job | fluxgrad, ms | eager, ms | compiled, ms | ratio |\n" + "| --- " * 7 + "|")
    for arch in args.arch:
        for points in (128, 1024):
            case = f"{arch} | {points}"
            twins = [time_pytorch(arch, points, 64, 2, *flags) for flags in ([], ["--compile"])]
            ours = time_fluxgrad(args.build, arch, points, 64, 2)
            report(case, "training step", ours["train_ms"], twins, "train_ms")
            report(
                case,
                "`train`, per step",
                whole_command_ms(args.build, arch, points, ours["train_ms"]),
                twins,
                "train_ms",
            )
            report(case, "predict 64 rows", ours["predict_ms"], twins, "predict_ms")
            twins = [time_pytorch(arch, points, 1, 1, *flags) for flags in ([], ["--compile"])]
            report(
                case,
                "predict 1 row, 1 thread",
                time_fluxgrad(args.build, arch, points, 1, 1)["predict_ms"],
                twins,
                "predict_ms",
            )


if __name__ == "__main__":
    main()
