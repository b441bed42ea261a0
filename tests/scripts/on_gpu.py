"""Everything that takes a real GPU, in one run of under eight minutes with no network and no compiler.

python3 tests/scripts/on_gpu.py pack build FOLDER [--data T37.npz]    where fluxgrad is built
python3 FOLDER/scripts/on_gpu.py run RESULTS.json                   where the GPU is, with PyTorch
"""

import argparse
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from side_by_side import output_of, time_fluxgrad, time_pytorch

ROOT = Path(__file__).resolve().parents[1]  # tests/, or the packed folder
ARCHITECTURES = ["ema-mamba", "sepi-tfpnet"]
PROGRAMS = ["fluxgrad", "tests/cuda/cuda_test", "tests/time_model"]
# The GPU's machine has its own C and C++ libraries, and CUDA's.
NOT_CARRIED = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so|ld-linux")
MOST_BYTES = 50e6
BUDGET_S = 450


def pack(build: Path, folder: Path, data: Path | None, emulated: bool) -> None:
    plugin = "tests/cuda/libfluxgrad_cuda_emulated.so" if emulated else "libfluxgrad_cuda.so"
    files = {program: build / program for program in PROGRAMS}
    files |= {str(script.relative_to(ROOT)): script for script in ROOT.glob("*/*.py")}
    files["libfluxgrad_cuda.so"] = build / plugin
    if data:
        files["data.npz"] = data
    for name, path in re.findall(r"(\S+) => (/\S+)", output_of("ldd", *(build / program for program in PROGRAMS))):
        if not NOT_CARRIED.match(name):
            files[f"lib/{name}"] = Path(path)
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, folder / name)
        (folder / name).chmod(0o755)
    size = sum(source.stat().st_size for source in files.values())
    print(f"{folder}: {size / 1e6:.1f} MB")
    if size > MOST_BYTES:
        sys.exit("that is too large to carry")


class Checks:
    """A rehearsal takes every step on the emulator and the CPU, at tiny sizes. Its times mean nothing."""

    def __init__(self, rehearse: bool):
        self.rehearse = rehearse
        self.deadline = time.monotonic() + BUDGET_S
        self.device = "cpu" if rehearse else "cuda"  # PyTorch's
        self.points, self.batches, self.seconds = (16, [1], 0.01) if rehearse else (1024, [64, 1024], 1.0)

    def call(self, *command: object, most_s: float = 60) -> str:
        return output_of(*command, timeout=min(most_s, self.time_left()))

    def time_left(self) -> float:
        return max(1, self.deadline - time.monotonic())

    def ops_and_parity(self) -> str:
        return self.call(ROOT / "tests/cuda/cuda_test", "--gtest_brief=1").splitlines()[-1]

    def sanitizers(self) -> Any:
        if self.rehearse:
            return "skipped: compute-sanitizer needs a GPU"
        test = [ROOT / "tests/cuda/cuda_test", "--gtest_brief=1", "--gtest_filter=CudaOpTable.*:CudaTraining.*"]

        def sanitize(tool: str) -> str:
            return self.call("compute-sanitizer", "--tool", tool, "--error-exitcode", 1, *test, most_s=90).splitlines()[
                -1
            ]

        tools = ["memcheck", "racecheck", "synccheck"]
        with ThreadPoolExecutor() as pool:
            return dict(zip(tools, pool.map(sanitize, tools), strict=True))

    def training(self) -> Any:
        """With --device auto, so that the first batch is checked against the CPU at the real sizes."""
        results = {}
        with tempfile.TemporaryDirectory() as folder:
            data, model = ROOT / "data.npz", Path(folder, "model")
            if self.rehearse or not data.exists():
                data = Path(folder, "synthetic.npz")
                sizes = ["--rows", 2, "--points", 16] if self.rehearse else ["--rows", 6000]
                self.call(ROOT / "fluxgrad", "synth", "--out", data, *sizes)
            for arch in ARCHITECTURES:
                start = time.monotonic()
                self.call(
                    ROOT / "fluxgrad",
                    "train",
                    data,
                    "--arch",
                    arch,
                    "--out",
                    model,
                    "--epochs",
                    1 if self.rehearse else 40,
                )
                seconds = time.monotonic() - start
                errors = {
                    device: json.loads(
                        self.call(ROOT / "fluxgrad", "eval", data, "--model", model, "--json", "--device", device)
                    )["mape"]
                    for device in ("cpu", "cuda")
                }
                if abs(errors["cuda"] / errors["cpu"] - 1) > 1e-2:
                    raise RuntimeError(f"{arch}: the devices disagree on the mean error: {errors}")
                card = self.call(ROOT / "fluxgrad", "inspect", model)
                results[arch] = {
                    "data": data.name,
                    "seconds": seconds,
                    "validation": re.findall(r"validation +(.*)", card),
                }
        return results

    def kernels(self) -> Any:
        seconds = 0 if self.rehearse else self.seconds
        step = ["--arch", ",".join(ARCHITECTURES), "--points", self.points, "--batch", self.batches[0]]
        jobs: dict[str, list[object]] = {
            "train": [*step, "--optimizer", "adamw"],
            "predict": [*step, "--predict"],
            "ladder": ["--ladder"],
        }
        if self.rehearse:
            jobs["ladder"] += ["lstm_layer", "--sizes", "1,2,3,4"]
        bench = [ROOT / "fluxgrad", "bench", "--device", "cuda", "--json", "--seconds", seconds]
        return {name: json.loads(self.call(*bench, *options, most_s=120)) for name, options in jobs.items()}

    def cases(self) -> list[tuple[str, int]]:
        return [(arch, batch) for batch in self.batches for arch in ARCHITECTURES]

    def speed(self) -> Any:
        def ours(arch: str, batch: int) -> Any:
            return time_fluxgrad(ROOT, arch, self.points, batch, 1, "cuda", self.seconds)

        results = {f"{arch}, batch {batch}": ours(arch, batch) for arch, batch in self.cases()}
        os.environ["FLUXGRAD_CUDA_CONV"] = "cudnn"
        try:
            results[f"sepi-tfpnet with cuDNN, batch {self.batches[0]}"] = ours("sepi-tfpnet", self.batches[0])
        finally:
            del os.environ["FLUXGRAD_CUDA_CONV"]
        return results

    def pytorch(self, *flags: object) -> Any:
        def theirs(case: tuple[str, int]) -> Any:
            options = ["--device", self.device, "--seconds", self.seconds, *flags]
            return time_pytorch(case[0], self.points, case[1], 4, *options, timeout=self.time_left())

        if flags and not self.rehearse:  # compiling is slow, so all the cases fill the cache at once
            with ThreadPoolExecutor() as pool:
                list(pool.map(theirs, self.cases()))
        return {f"{arch}, batch {batch}": theirs((arch, batch)) for arch, batch in self.cases()}


def ratios(results: dict[str, Any]) -> Any:
    """The faster PyTorch mode's time over ours."""
    return {
        case: {
            job: min(eager[job], results["pytorch_compiled"][case][job]) / results["speed"][case][job]
            for job in ("train_ms", "predict_ms")
        }
        for case, eager in results["pytorch_eager"].items()
    }


def run(out: Path, rehearse: bool) -> None:
    # Libraries of PyTorch's own come last, for a machine whose only cuDNN is among them.
    wheels = [str(folder) for path in sys.path for folder in Path(path).glob("nvidia/*/lib")]
    os.environ["LD_LIBRARY_PATH"] = ":".join(
        filter(None, [os.environ.get("LD_LIBRARY_PATH"), *wheels, str(ROOT / "lib")])
    )
    os.environ["FLUXGRAD_CUDA_PLUGIN"] = str(ROOT / "libfluxgrad_cuda.so")
    os.environ["FLUXGRAD_PROGRAM"] = str(ROOT / "fluxgrad")
    checks = Checks(rehearse)
    results: dict[str, Any] = {"rehearsal": rehearse, "failed": [], "seconds": {}}
    # The most telling first, since the time may run out.
    steps: dict[str, Callable[[], Any]] = {
        "gpu": lambda: (
            "none"
            if rehearse
            else checks.call("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")
        ),
        "ops_and_parity": checks.ops_and_parity,
        "speed": checks.speed,
        "training": checks.training,
        "kernels": checks.kernels,
        "pytorch_eager": checks.pytorch,
        "sanitizers": checks.sanitizers,
        "pytorch_compiled": checks.pytorch if rehearse else lambda: checks.pytorch("--compile"),
        "ratios": lambda: ratios(results),
    }
    for name, step in steps.items():
        start = time.monotonic()
        try:
            results[name] = step()
        except Exception as error:  # one failure must not cost the rest of a rare GPU's time
            said = [str(getattr(error, stream, "") or "")[-4000:] for stream in ("stdout", "stderr")]
            results[name] = {"error": repr(error), "output": said}
            results["failed"].append(name)
        results["seconds"][name] = round(time.monotonic() - start, 1)
        print(name, results[name] if name in results["failed"] else "done", results["seconds"][name], "s", flush=True)
        out.write_text(json.dumps(results, indent=1))
    sys.exit(1 if results["failed"] else 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    packing, running = commands.add_parser("pack"), commands.add_parser("run")
    packing.add_argument("build", type=Path)
    packing.add_argument("folder", type=Path)
    packing.add_argument("--data", type=Path, help="an .npz to train on, in place of synthetic rows")
    packing.add_argument("--emulated", action="store_true", help="take the emulator's plug-in, for a rehearsal")
    running.add_argument("out", type=Path)
    running.add_argument("--rehearse", action="store_true")
    args = parser.parse_args()
    if args.command == "pack":
        pack(args.build, args.folder, args.data, args.emulated)
    else:
        run(args.out, args.rehearse)


if __name__ == "__main__":
    main()
