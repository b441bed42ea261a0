"""Times each interface beside the C++ library, and Python beside mag-net-hub. Run it on an idle machine."""

import argparse
import ctypes
import statistics
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import fluxgrad
from side_by_side import output_of

TESTS = Path(__file__).resolve().parents[1]
SECONDS = 0.4
SIZES = ["1x128", "7x128", "512x128", "100000x128", "1x100", "1x333", "1x4096", "512x100", "512x333", "512x4096"]
# The same scheme as time_library.cpp: the best of several runs of about 20 ms.
OCTAVE_TIMING = """
addpath('{folder}', '{prefix}/share/fluxgrad/octave');
if !exist('{folder}/fluxgrad_predict.mex', 'file'), fluxgrad_compile('{folder}'); end
read = @(name, type) fread(fopen(['{folder}/' name]), Inf, ['*' type]);
at = mod(0:{count} - 1, 1000) + 1; b = reshape(read('b', 'single'), [], 1000)(:, at);
f = read('freq', 'double')(at); t = read('temp', 'double')(at);
best = Inf; all = tic;
while toc(all) < {seconds}
  one = tic; for i = 1:{calls}, p = fluxgrad_predict('N87', b, f, t); end; best = min(best, toc(one));
end
disp(1e6 * best / {calls})
"""
GENERATED_C_LOOP = """
#define N87_MAX_POINTS 4096
#include "n87.c"
void predict(const float* b, const double* freq, const double* temp, long rows, long points, double* loss) {
  static n87_workspace work;
  for (long i = 0; i < rows; ++i) loss[i] = n87_predict(b + i * points, points, freq[i], temp[i], 0, &work).loss_w_m3;
}
"""


def calls_in_a_run(count: int) -> int:
    return max(1, 4000 // (count + 3))


def best_us(call: Callable[[], object], calls: int, seconds: float = SECONDS) -> float:
    times: list[float] = []
    while sum(times) < seconds:
        times.append(timeit.timeit(call, number=calls))
    return 1e6 * min(times) / calls


def triangles(points: int, count: int = 1000) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    b = [fluxgrad.triangle(random.uniform(0.03, 0.08), random.uniform(0.2, 0.8), points=points) for _ in range(count)]
    return {"b": np.array(b), "freq": random.uniform(1e5, 3e5, count), "temp": random.uniform(25, 90, count)}


def generated_c(build: Path, folder: Path) -> Callable[..., object]:
    output_of(build / "fluxgrad", "export", "--material", "N87", "--out", folder / "n87.c")
    (folder / "loop.c").write_text(GENERATED_C_LOOP)
    output_of("cc", "-O2", "-shared", "-fPIC", folder / "loop.c", "-o", folder / "loop.so", "-lm")
    function = ctypes.CDLL(str(folder / "loop.so")).predict
    function.argtypes = [ctypes.c_void_p] * 3 + [ctypes.c_long] * 2 + [ctypes.c_void_p]
    return function


def compare_interfaces(build: Path, prefix: Path, folder: Path, sizes: list[str], rounds: int) -> None:
    model, one_thread, in_plain_c = fluxgrad.load("N87"), fluxgrad.load("N87", threads=1), generated_c(build, folder)
    print("| rows | points | C++, us | C | Python | Octave | Python, one thread | generated C |\n" + "| --- " * 8 + "|")
    for count, points in (map(int, size.split("x")) for size in sizes):
        rows = triangles(points)
        np.savez(folder / "rows.npz", allow_pickle=False, **rows)
        for name, values in rows.items():
            values.tofile(folder / name)
        columns, losses = [values[np.arange(count) % 1000] for values in rows.values()], np.empty(count)
        addresses = [column.ctypes.data for column in columns]
        calls = calls_in_a_run(count)
        script = OCTAVE_TIMING.format(prefix=prefix.resolve(), folder=folder, count=count, calls=calls, seconds=SECONDS)
        times = [
            [
                *map(float, output_of(build / "tests/time_library", folder / "rows.npz", count, SECONDS).split()),
                best_us(partial(model.predict, *columns), calls),
                float(output_of("octave-cli", "--norc", "--eval", script)),
                best_us(partial(one_thread.predict, *columns), calls),
                best_us(partial(in_plain_c, *addresses, count, points, losses.ctypes.data), calls),
            ]
            for _ in range(rounds)
        ]
        cxx, *others = np.min(times, axis=0)
        cells = [f"{count:,}", f"{points:,}", f"{cxx:,.1f}", *(f"{time / cxx:.2f}" for time in others)]
        print("| " + " | ".join(cells) + " |", flush=True)


def compare_with_hub(hub_python: Path, folder: Path) -> None:
    model, rows = fluxgrad.load("N87"), triangles(1024, 1)
    np.savez(folder / "one.npz", allow_pickle=False, **rows)
    ours = best_us(partial(model.predict, *rows.values()), calls_in_a_run(1))
    for team in ("paderborn", "sydney"):
        theirs = float(output_of(hub_python, TESTS / "twins/time_prediction.py", team, folder / "one.npz"))
        print(f"one call at 1024 points: {ours:.1f} us, and {team} {theirs:.0f} us: {theirs / ours:.0f}x")


def time_the_rest() -> None:
    code = "import numpy, time; start = time.perf_counter(); import fluxgrad; print(time.perf_counter() - start)"
    print(f"import: {1e3 * statistics.median(float(output_of(sys.executable, '-c', code)) for _ in range(9)):.1f} ms")
    model, rows = fluxgrad.load("N87"), triangles(128)
    print(f"gradients of 1,000 rows: {best_us(partial(model.gradients, *rows.values()), 10) / 1e3:.1f} ms")

    shape, peaks = fluxgrad.triangle(duty=0.25, points=128), np.exp(np.random.default_rng(0).uniform(-7, -1, 10**6))
    fast = partial(model.predict_amplitudes_details, shape, 150e3, 60, peaks)
    error = np.max(abs(fast().loss / model.predict_details(np.outer(peaks, shape), 150e3, 60).loss - 1))
    print(f"a million amplitudes: {best_us(fast, 1) / 1e3:.0f} ms, at most {error:.4%} from the full path")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="where `cmake --install` put the build")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--hub-python", type=Path, help="a Python that has mag-net-hub, which needs an older NumPy")
    parser.add_argument("--sizes", nargs="*", default=SIZES, metavar="ROWSxPOINTS")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare_interfaces(args.build, args.prefix, Path(folder), args.sizes, args.rounds)
        if args.hub_python:
            compare_with_hub(args.hub_python, Path(folder))
    time_the_rest()


if __name__ == "__main__":
    main()
