"""Times whole commands, changing one thing at a time from 6,000 rows of 128 points. Run it on an idle machine.

Prints the wall time and the peak memory, as Markdown. It needs GNU time and 3 GB of temporary space.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np


class Case(NamedTuple):
    rows: int = 6000
    points: int = 128
    options: str = ""  # for the commands that compute


CASES = {
    "base": Case(),
    "rows-1": Case(rows=1),
    "rows-7": Case(rows=7),
    "rows-512": Case(rows=512),
    "rows-60000": Case(rows=60_000),
    "points-100": Case(points=100),
    "points-333": Case(points=333),
    "points-4096": Case(points=4096),
    "avx2": Case(options="--instruction-set AVX2"),
    "one-thread": Case(options="--threads 1"),
}
JOBS = {
    "synth": "synth --out made.npz --rows {rows} --points {points}",
    "inspect": "inspect rows.npz",
    "predict": "predict rows.npz --material N27 {options}",
    "predict-csv": "predict rows.csv --material N27 {options}",
    "predict-bias": "predict rows.npz --material N27 --h-dc 30 {options}",
    "predict-loop": "predict rows.npz --material 3C95 --loop loops.csv {options}",
    "predict-igse": "predict rows.npz --model igse.safetensors {options}",
    "predict-igcc": "predict rows.npz --model igcc.safetensors {options}",
    "predict-ema-mamba": "predict rows.npz --model ema-mamba.safetensors {options}",
    "eval": "eval rows.npz --material N27 {options}",
    "eval-report": "eval rows.npz --material N27 --report report.html {options}",
    "sweep": "sweep --material N27 --freq {frequencies} --b-peak 50mT --temp 25 {options}",
    "train": "train rows.npz --epochs 5 --out made.safetensors {options}",
    "train-init": "train rows.npz --epochs 5 --init builtin --out made.safetensors {options}",
    "train-report": "train rows.npz --epochs 5 --report report.html --out made.safetensors {options}",
    "train-igse": "train rows.npz --arch igse --out made.safetensors {options}",
    "train-igcc": "train rows.npz --arch igcc --out made.safetensors {options}",
    "train-ridge": "train rows.npz --arch ridge --out made.safetensors {options}",
    "study": "study rows.npz --arch fluxnet --epochs 5 --out {fresh} {options}",
}
JOBS_WITHOUT_ROWS = {
    "version": "--version",
    "materials": "materials",
    "inspect-builtin": "inspect builtin",
    "predict-shape": "predict --material N87 --shape sine --freq 200kHz --b-peak 50mT --temp 70",
    "export": "export --material N87 --out n87.c",
}
LEAST_ROWS_TO_FIT = 100
ROWS_REFUSED = 3  # an exit status: some synthetic rows are far from a real ferrite's


def applies(job: str, case: Case) -> bool:
    if job.startswith(("train", "study")):
        return case.rows >= LEAST_ROWS_TO_FIT
    if job == "sweep":
        return case.points == Case().points
    return not case.options or "{options}" in JOBS[job]


class Bench:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program.resolve(), folder
        self.write_rows(Case(rows=512))
        for arch in ("igse", "igcc", "ema-mamba"):
            self.run(f"train rows.npz --arch {arch} --epochs 3 --out {arch}.safetensors")

    def write_rows(self, case: Case, as_csv: bool = False) -> None:
        """Without H, which would have fluxnet learn the loop too."""
        self.run(JOBS["synth"].format(**case._asdict()))
        made = np.load(self.folder / "made.npz")
        columns = {name: made[name] for name in ("b", "freq", "temp", "loss")}
        np.savez(self.folder / "rows.npz", allow_pickle=False, **columns)
        if as_csv:
            header = ",".join([*(f"B{i}" for i in range(case.points)), *list(columns)[1:]])
            table = np.column_stack(list(columns.values()))
            np.savetxt(self.folder / "rows.csv", table, "%.7g", ",", header=header, comments="")

    def run(self, words: str) -> tuple[float, float]:
        """Milliseconds and peak megabytes. {fresh} is a new folder, since a study would resume in an old one."""
        arguments = words.replace("{fresh}", tempfile.mkdtemp(dir=self.folder)).split()
        command = ["/usr/bin/time", "-f", "%M", str(self.program), *arguments]
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        seconds = time.perf_counter() - start
        if done.returncode not in (0, ROWS_REFUSED):
            sys.exit(f"{words}\n{done.stderr}")
        return 1e3 * seconds, int(done.stderr.split()[-1]) / 1e3

    def cell(self, words: str) -> str:
        """The best of five runs, or of as many as start within 0.3 s."""
        runs = [self.run(words)]
        while len(runs) < 5 and sum(ms for ms, _ in runs) < 300:
            runs.append(self.run(words))
        cell = "{:,.0f} ({:.0f})".format(*min(runs))
        print(cell, words, file=sys.stderr)
        return cell

    def column(self, case: Case, jobs: list[str]) -> list[str]:
        self.write_rows(case, as_csv="predict-csv" in jobs)
        frequencies = f"50kHz:500kHz:{case.rows}" if case.rows > 1 else "50kHz"
        values = {**case._asdict(), "frequencies": frequencies, "fresh": "{fresh}"}
        return [self.cell(JOBS[job].format(**values)) if applies(job, case) else "" for job in jobs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--job", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--case", nargs="+", choices=CASES, default=list(CASES))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(args.build / "fluxgrad", Path(folder))
        columns = [bench.column(CASES[name], args.job) for name in args.case]
        others = {name: bench.cell(words) for name, words in JOBS_WITHOUT_ROWS.items()}
    print("| " + " | ".join(["ms (MB)", *args.case]) + " |\n" + "| --- " * (1 + len(args.case)) + "|")
    for row in zip(args.job, *columns, strict=True):
        print("| " + " | ".join(row) + " |")
    print("\n" + ", ".join(f"{name} {cell}" for name, cell in others.items()))


if __name__ == "__main__":
    main()
