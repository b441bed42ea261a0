"""Times every architecture beside PyTorch, changing one thing at a time from 128 points, batch 64 and two threads.

Prints PyTorch's time over fluxgrad's, as Markdown. Run it on an idle machine.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from side_by_side import BENCH, time_fluxgrad


class Case(NamedTuple):
    points: int = 128
    batch: int = 64
    threads: int = 2
    odd_widths: bool = False
    target: str = "cpu"


CASES = {
    "base": Case(),
    "batch-1": Case(batch=1),
    "batch-7": Case(batch=7),
    "batch-512": Case(batch=512),
    "points-100": Case(points=100),
    "points-333": Case(points=333),
    "points-4096": Case(points=4096, batch=8),  # attention would take many seconds a step on 64 rows
    "odd-widths": Case(odd_widths=True),
    "avx2": Case(target="AVX2"),
    "one-thread": Case(threads=1),
}
# No width is a multiple of 4. Those with sinusoidal positions must be even.
ODD_WIDTHS = {
    "fluxnet": ["width=77", "instant_width=19", "embedding=13"],
    "ema-mamba": ["width=102"],
    "sepi-tfpnet": ["width=42", "heads=3", "lstm_width=27"],
    "ridge": ["degree=4"],
    "mlp": ["width=77"],
    "pinn": ["width=77"],
    "lstm": ["width=37"],
    "gru": ["width=37"],
    "tcn": ["width=27"],
    "transformer": ["width=26"],
    "mamba": ["width=27"],
    "hardcore": ["width=11", "second_width=7"],
}
PYTORCH_ENVIRONMENTS = {
    "cpu": {},
    "AVX2": {"ATEN_CPU_CAPABILITY": "avx2", "ONEDNN_MAX_CPU_ISA": "AVX2", "MKL_ENABLE_INSTRUCTIONS": "AVX2"},
}
JOBS = {"train_ms": "training step", "predict_ms": "prediction"}


class PyTorch(ExitStack):
    """Keeps a process for each instruction set, since starting one takes longer than most timings."""

    def __init__(self) -> None:
        super().__init__()
        self.processes: dict[str, subprocess.Popen[str]] = {}

    def time(self, target: str, *words: object) -> Any:
        if target not in self.processes:
            command, pipe = [sys.executable, str(BENCH), "-"], subprocess.PIPE
            environment = os.environ | PYTORCH_ENVIRONMENTS[target]
            started = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=environment)
            self.processes[target] = self.enter_context(started)
        process = self.processes[target]
        assert process.stdin and process.stdout
        print(*words, file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())


def ratios_of(pytorch: PyTorch, arch: str, name: str, args: argparse.Namespace) -> dict[str, float]:
    """Against the faster of PyTorch's modes. The times themselves go to the standard error."""
    case = CASES[name]
    widths = ODD_WIDTHS[arch] if case.odd_widths else []
    sizes = ["--points", case.points, "--batch", case.batch, "--threads", case.threads, "--set", *widths]
    modes = [[], ["--compile"]] if args.compile else [[]]
    rounds = []
    for _ in range(args.rounds):
        theirs = [pytorch.time(case.target, arch, *sizes, "--seconds", args.seconds, *mode) for mode in modes]
        ours = time_fluxgrad(
            args.build, arch, case.points, case.batch, case.threads, case.target, args.seconds, *widths
        )
        rounds.append([ours, *theirs])
    least = {job: [min(one[job] for one in side) for side in zip(*rounds, strict=True)] for job in JOBS}
    print(arch, name, *(f"{job} " + " ".join(f"{ms:.4g}" for ms in least[job]) for job in JOBS), file=sys.stderr)
    return {job: min(others) / own for job, (own, *others) in least.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--arch", nargs="+", choices=ODD_WIDTHS, default=list(ODD_WIDTHS))
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--seconds", type=float, default=0.15, help="for each timing of a training step")
    parser.add_argument("--rounds", type=int, default=2, help="each side's best is taken")
    parser.add_argument("--compile", action="store_true", help="also torch.compile, which takes minutes")
    args = parser.parse_args()

    with PyTorch() as pytorch:
        # After a rest, the second core of a virtual machine can take seconds to come up to speed.
        pytorch.time("cpu", "mlp", "--seconds", 3)
        ratios = {arch: [ratios_of(pytorch, arch, name, args) for name in args.case] for arch in args.arch}
    for job, title in JOBS.items():
        print("\n| " + " | ".join([title, *args.case]) + " |\n" + "| --- " * (1 + len(args.case)) + "|")
        for arch, row in ratios.items():
            print(f"| `{arch}` | " + " | ".join(f"{one[job]:.1f}" for one in row) + " |")


if __name__ == "__main__":
    main()
