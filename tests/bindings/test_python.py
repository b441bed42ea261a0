"""The Python package, against the command that comes with it."""

import importlib.metadata
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import fluxgrad

pytestmark = pytest.mark.filterwarnings("error::fluxgrad.ExtrapolationWarning", "ignore:.*synthetic data")

N87 = fluxgrad.load("N87")
B = fluxgrad.triangle(0.05, 0.25, points=128)


@pytest.mark.parametrize(
    ("b", "shape"),
    [
        (fluxgrad.sine(0.05), "sine"),
        (fluxgrad.triangle(0.05, 0.25), "triangle --duty 0.25"),
        (fluxgrad.piecewise_linear([0, 0.25], [-0.05, 0.05]), "triangle --duty 0.25"),
        (fluxgrad.trapezoid(0.05, 0.2, 0.4), "trapezoid --duty 0.2 --duty-fall 0.4"),
    ],
)
def test_one_row_gives_the_commands_loss_as_a_float(b, shape, command_losses):
    loss = N87.predict(b, 200e3, 70)
    assert type(loss) is float
    assert [loss] == pytest.approx(
        command_losses(f"--material N87 --shape {shape} --freq 200kHz --b-peak 50mT --temp 70"), rel=1e-5
    )


def test_any_layout_and_type_gives_the_same_losses(rows, command_losses):
    b, freq, temp, _ = rows
    expected = N87.predict_details(b, freq, temp).loss
    assert expected == pytest.approx(command_losses("rows.npz --material N87"), rel=1e-5)
    wide = np.hstack([b, b])
    unaligned = np.frombuffer(b"x" + b.tobytes(), b.dtype, offset=1).reshape(b.shape)
    for other in (b.tolist(), b.astype(float), np.asfortranarray(b), b.astype(">f4"), wide[:, :128], unaligned):
        assert np.array_equal(N87.predict_details(other, freq.tolist(), temp[:, None]).loss, expected)
    assert np.array_equal(N87.predict_details(b[::-2], freq[::-2], temp[::-2]).loss, expected[::-2])


def test_arguments_with_one_row_broadcast():
    single = [N87.predict(B, freq, 70) for freq in (100_000, np.float32(200e3))]
    assert N87.predict(B, np.array([100_000, 200_000]), [70]).tolist() == single
    assert N87.predict([B, B], 100e3, np.array(70)).tolist() == single[:1] * 2
    assert N87.predict(B[None], 100e3, 70).shape == (1,)
    assert N87.predict(np.empty((0, 128)), 100e3, 70).shape == (0,)


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        (([B, B], [1e5] * 3, 25), ValueError, "freq has 3 rows"),
        ((B[:, None], 1e5, 25), ValueError, "at least 2 points"),
        ((0.1, 1e5, 25), ValueError, r"\(rows, points\)"),
        ((B, np.ones((2, 2)), 25), ValueError, "one for each row"),
        ((B, None, 25), ValueError, "frequency is missing"),
        ((B, "100kHz", 25), TypeError, "freq must be real numbers"),
        ((B + 0j, 1e5, 25), TypeError, "b must be real numbers"),
        (([[0, 1], [0]], 1e5, 25), TypeError, "rows of one length"),
    ],
)
def test_a_wrong_argument_is_named(arguments, error, cause):
    with pytest.raises(error, match=cause):
        N87.predict(*arguments)


def test_a_refused_row_raises_and_an_extrapolated_one_warns_at_the_callers_line():
    with pytest.raises(fluxgrad.RefusedError, match=r"index 1, refused: frequency 200 Hz .*is it in Hz"):
        N87.predict(B, [200e3, 200], 70)
    with pytest.raises(fluxgrad.RefusedError, match="DC bias of 30"):
        N87.predict(B, 200e3, 70, h_dc=30, force=True)
    with pytest.warns(fluxgrad.ExtrapolationWarning, match="frequency 200 Hz") as caught:
        assert N87.predict(B, 200, 70, force=True) > 0
    assert Path(caught[0].filename).name == "test_python.py"


def test_details_give_statuses_and_intervals():
    details = N87.predict_details(B, [200e3, 900e3, 200], 70)
    assert details.status.tolist() == list(fluxgrad.Status)
    assert sorted(details.causes) == [1, 2] and "times the highest" in details.causes[1]
    assert np.all(details.low[:2] < details.loss[:2]) and np.all(details.loss[:2] < details.high[:2])
    assert np.isnan(details.loss[2])


def test_float32_is_not_copied():
    def peak_bytes(b):
        tracemalloc.start()
        N87.predict(b, 200e3, 70)
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return peak

    b = np.tile(B, (4000, 1))
    assert peak_bytes(b[::2]) < b.nbytes / 20 and peak_bytes(b.astype(float)) >= b.nbytes


@pytest.mark.parametrize(
    "work",
    [
        lambda rows: N87.predict(np.broadcast_to(B, (10**8, 128)), 200e3, 70),
        lambda rows: fluxgrad.train(*rows, epochs=100_000),
    ],
    ids=["predict", "train"],
)
def test_another_thread_runs_meanwhile_and_its_ctrl_c_stops_the_work(work, rows):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
    start = time.monotonic()
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        work(rows)
    assert time.monotonic() - start < 10
    assert N87.predict([B] * 100, 200e3, 70)[-1] == N87.predict(B, 200e3, 70)


def test_threads_and_forked_processes_share_a_model():
    freq = np.linspace(100e3, 400e3, 500)
    model = [fluxgrad.load("N87")]
    expected = model[0].predict(B, freq, 70)
    with ThreadPoolExecutor(4) as pool:
        for count, losses in pool.map(lambda n: (n, model[0].predict(B, freq[:n], 70)), range(1, 500, 20)):
            assert np.array_equal(losses, expected[:count])

    child = multiprocessing.get_context("fork").Process(
        target=lambda: sys.exit(not np.array_equal(model.pop().predict(B, freq, 70), expected)), daemon=True
    )
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_gradients_match_finite_differences():
    phase = np.arange(300) * 2 * np.pi / 300
    b, change = 0.06 * np.sin(phase) + 0.01 * np.sin(2 * phase + 1), 1e-4 * np.sin(phase + 0.3)
    gradients = N87.gradients(b, 200e3, 60)
    for slope, step in (
        (gradients.b @ change, (change, 0, 0)),
        (gradients.freq * 400, (0, 400, 0)),
        (gradients.temp / 2, (0, 0, 0.5)),
    ):
        up, down = (N87.predict(b + sign * step[0], 200e3 + sign * step[1], 60 + sign * step[2]) for sign in (1, -1))
        assert slope == pytest.approx((up - down) / 2, rel=5e-3)
    assert N87.gradients(b, [100e3, 200e3], 60).b[1].tolist() == gradients.b.tolist()


@pytest.mark.parametrize("material", fluxgrad.materials())
def test_a_million_amplitudes_are_within_a_thousandth_of_the_full_path(material):
    model, shape = fluxgrad.load(material), fluxgrad.triangle(duty=0.25, points=128)
    peaks = np.exp(np.random.default_rng(0).uniform(-8, 0, (1000, 1000)))
    fast = model.predict_amplitudes_details(shape, 150e3, 60, peaks)
    full = model.predict_details(np.outer(peaks[:5], shape), 150e3, 60)
    assert np.array_equal(fast.status[:5].ravel(), full.status)
    np.testing.assert_allclose(fast.loss[:5].ravel(), full.loss, rtol=1e-3)
    with pytest.raises(fluxgrad.RefusedError, match="peak B"):
        model.predict_amplitudes(shape, 150e3, 60, [0.1, 50])


def test_adapting_warns_of_a_bias_that_is_left_behind(rows):
    with pytest.warns(UserWarning, match="init had a DC bias for 'N27'"):
        fluxgrad.train(*rows, init=fluxgrad.load("N27"), epochs=1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"epochs": 3, "settings": {"width": 16}, "seed": 4}, "--epochs 3 --set width=16 --seed 4"),
        ({"epochs": 2, "init": "builtin", "lr": 0.01}, "--epochs 2 --init builtin --lr 0.01"),
        ({"arch": "igse", "validation": 0.3}, "--arch igse --validation 0.3"),
    ],
)
def test_training_and_scoring_give_what_the_command_gives(options, words, rows, run):
    model = fluxgrad.train(*rows, h=np.load("rows.npz")["h"], material="mine", synthetic=True, **options)
    model.save("ours.safetensors")
    run("fluxgrad", "train", "rows.npz", "--material", "mine", "--out", "its.safetensors", *words.split())
    assert Path("ours.safetensors").read_bytes() == Path("its.safetensors").read_bytes()

    errors = vars(fluxgrad.load(Path("its.safetensors")).evaluate(*rows))
    expected = json.loads(run("fluxgrad", "eval", "rows.npz", "--model", "ours.safetensors", "--json"))
    assert errors == pytest.approx({name: expected[name] for name in errors})


def test_training_learns_and_reports_its_epochs(rows):
    epochs = []
    model = fluxgrad.train(*rows, epochs=40, batch=64, progress=lambda *where: epochs.append(where))
    assert epochs == [(epoch, 40) for epoch in range(1, 41)]
    assert model.card.validation["mape"] < 5 and model.card.training_rows == 270


def test_training_refuses_what_it_cannot_learn_from(rows):
    b, freq, temp, loss = rows
    for change, cause in (
        ({"loss": -loss}, "above 0"),
        ({"loss": loss[1:]}, "each of the 300 rows"),
        ({"b": b * 1000}, "is it in tesla"),
        ({"b": b * 0}, "constant"),
        ({"h_dc": 20, "arch": "igse"}, "DC bias"),
        ({"epochs": 0}, "epochs"),
        ({"validation": 1}, "validation"),
        ({"arch": "fluxnot"}, "fluxnet"),
        ({"settings": {"widht": 3}}, "widht"),
        ({"device": "tpu"}, "cpu or cuda"),
    ):
        with pytest.raises(ValueError, match=cause):
            fluxgrad.train(**{"b": b, "freq": freq, "temp": temp, "loss": loss, "epochs": 1, **change})


def test_a_bias_has_an_effect_a_gradient_and_a_fast_path():
    model = fluxgrad.load("N27")
    none, below, at, above = model.predict(B, 200e3, 70, h_dc=[0, 29.9, 30, 30.1])
    assert at > 1.2 * none and model.card.ranges["h_dc"][1] >= 60
    assert model.gradients(B, 200e3, 70, h_dc=30).h_dc == pytest.approx((above - below) / 0.2, rel=0.01)
    assert model.predict_amplitudes(B, 200e3, 70, [np.ptp(B) / 2], h_dc=30) == pytest.approx([at], rel=1e-3)


def test_a_loop_encloses_its_loss():
    model = fluxgrad.load("3C95")
    loop = model.predict_loop(B, [100e3, 200e3], 70)
    areas = loop.h @ (np.roll(B, -1) - np.roll(B, 1)) / 2
    assert areas * [100e3, 200e3] == pytest.approx(loop.loss, rel=1e-3)
    assert (model.card.loop_points, N87.card.loop_points) == (24, 0)
    with pytest.raises(RuntimeError, match="no measured H"):
        N87.predict_loop(B, 200e3, 70)


def test_training_takes_the_mean_of_h_for_the_bias(rows):
    h = 300 * rows[0] + 20 * (np.arange(len(rows[0])) % 2)[:, None]
    card = fluxgrad.train(*rows, h=h, epochs=1).card
    assert card.ranges["h_dc"][1] == pytest.approx(20, abs=1) and card.loop_points == rows[0].shape[1]


def test_a_builtin_model_can_be_saved_and_a_wrong_name_lists_the_right_ones():
    N87.save("n87.safetensors")
    assert fluxgrad.load("n87.safetensors").predict(B, 200e3, 70) == N87.predict(B, 200e3, 70)
    with pytest.raises(ValueError, match="'N87'"):
        fluxgrad.load("N88")


def test_the_package_has_types_and_needs_only_numpy(run):
    assert importlib.metadata.requires("fluxgrad") == ["numpy>=1.23"]
    assert importlib.metadata.version("fluxgrad") == fluxgrad.__version__
    assert fluxgrad.__version__ in run("fluxgrad", "--version")
    assert {"py.typed", "_core.pyi"} <= {path.name for path in Path(fluxgrad.__file__).parent.iterdir()}


def test_the_package_and_its_command_find_the_plugin(rows, expect_cuda_plugin):
    code = "import fluxgrad; fluxgrad.train(fluxgrad.sine(0.1), 1e5, 25, [1e5], device='cuda')"
    expect_cuda_plugin(Path(sys.prefix), sys.executable, "-c", code)
    expect_cuda_plugin(Path(sys.prefix), "fluxgrad", "train", "rows.npz", "--out", "m.safetensors", "--device", "cuda")
