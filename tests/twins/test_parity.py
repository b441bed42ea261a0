"""fluxgrad against the PyTorch twins, with the same weights, the same random numbers and dropout off."""

import csv
import io
import itertools
import os
import subprocess
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from common import Batch
from networks import TWINS

BUILD = Path(os.environ.get("FLUXGRAD_BUILD", Path(__file__).parents[2] / "build"))
ROWS = 21  # more than two shards, and a part of one
CASES = [
    ("ema-mamba", 128, False, {}),
    ("ema-mamba", 1024, False, {}),
    ("ema-mamba", 100, True, {"width": 102}),
    ("sepi-tfpnet", 128, False, {}),
    ("sepi-tfpnet", 1024, False, {}),
    ("sepi-tfpnet", 77, False, {"width": 42, "heads": 3, "lstm_width": 27}),
    ("fluxnet", 128, False, {}),
    ("fluxnet", 77, False, {"width": 37, "instant_width": 19, "embedding": 13}),
    ("mlp", 100, False, {}),
    ("pinn", 100, False, {}),
    ("lstm", 50, False, {}),
    ("gru", 50, False, {}),
    ("tcn", 77, False, {}),
    ("transformer", 50, False, {}),
    ("mamba", 50, False, {}),
    ("hardcore", 555, False, {}),
]


def run(program, *args):
    return subprocess.run([BUILD / program, *map(str, args)], check=True, stdout=subprocess.PIPE, text=True).stdout


class Noise:
    """The random numbers of fluxgrad's steps for seed 0: tensor/random.h, as autograd/ops/random.h draws from it."""

    def __init__(self):
        self.start(step=0)

    def start(self, step):
        self.step, self.calls = step, itertools.count()

    def __call__(self, like, columns):
        key = self.stream(self.stream(self.mix(0), next(self.calls)), self.step)
        draws = [(self.bits(key, n) >> 40) / 2**24 for n in range(len(like) * columns)]
        return like.new_tensor(draws).view(-1, columns)

    def stream(self, key, number):
        return self.mix(~self.bits(key, number))

    def bits(self, key, n):
        return self.mix(key + (n + 1) * 0x9E3779B97F4A7C15)

    @staticmethod
    def mix(x):
        x %= 2**64
        x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        x = (x ^ x >> 27) * 0x94D049BB133111EB % 2**64
        return x ^ x >> 31


def predicted_losses(data, model):
    table = csv.DictReader(io.StringIO(run("fluxgrad", "predict", data, "--model", model, "--as-is")))
    return [float(row["loss_w_m3"]) for row in table]


def distance_from_kinks(network, batch):
    """Per row, how near any ReLU is to zero or any pooling window to a tie. Within rounding of one, either side's
    gradient is right, and two correct programs may take different ones."""
    distances = [torch.ones_like(batch.freq)]

    def note(module, inputs):
        gaps = inputs[0].abs()
        if isinstance(module, torch.nn.MaxPool1d):
            first, second = inputs[0].unfold(-1, module.kernel_size, module.stride).topk(2).values.unbind(-1)
            gaps = torch.where(first > 0, first - second, 1)
        distances.append(gaps.flatten(1).amin(1))

    for module in network.modules():
        if isinstance(module, torch.nn.ReLU | torch.nn.MaxPool1d):
            module.register_forward_pre_hook(note)
    with torch.no_grad():
        network(batch)
    return torch.stack(distances).amin(0)


@pytest.fixture(scope="module", params=CASES, ids=str)
def case(request, tmp_path_factory):
    arch, points, use_h, widths = request.param
    folder = tmp_path_factory.mktemp(arch)
    data, model = folder / "rows.npz", folder / "model.safetensors"
    run("fluxgrad", "synth", "--out", data, "--rows", 3 * ROWS, "--points", points)
    # A few steps, so that no gain is still 1 and no bias 0.
    options = ["--points", points, *["--use-h"] * use_h, *(f"--set={name}={size}" for name, size in widths.items())]
    epochs = 20 if arch == "hardcore" else 4  # it starts far worse than a constant, which `train` would refuse
    run("fluxgrad", "train", data, "--arch", arch, "--out", model, "--epochs", epochs, *options)
    arrays = dict(np.load(data))
    names = ["b", "freq", "temp", "loss", *["h"] * use_h]

    def twin():
        """In float64, so that the difference is fluxgrad's rounding alone."""
        network = TWINS[arch](points, **widths, **({"dropout": 0} if arch == "ema-mamba" else {}))
        network.load_state_dict({name: x for name, x in load_file(model).items() if not name.startswith("loop/")})
        network.uniform = Noise()
        return network.double()

    def probe(steps, rate):
        run("tests/probe_step", model, data, steps, rate, folder / "probe.safetensors")
        return {name: tensor.double() for name, tensor in load_file(folder / "probe.safetensors").items()}

    batch = Batch(*(torch.tensor(arrays[name]).double() for name in names))
    smooth = distance_from_kinks(twin(), batch).topk(ROWS).indices
    batch = batch.take(smooth)
    np.savez(data, **{name: column.numpy() for name, column in zip(names, batch, strict=False)})
    return SimpleNamespace(data=data, model=model, twin=twin, probe=probe, batch=batch)


def test_predictions_match_row_by_row(case):
    expected = case.twin().eval()(case.batch._replace(loss=None))[0].exp()
    assert predicted_losses(case.data, case.model) == pytest.approx(expected.tolist(), rel=1e-4)


def test_objective_and_every_gradient_match(case):
    ours, twin = case.probe(steps=1, rate=0), case.twin()
    objective = twin(case.batch)[1]
    objective.backward()
    assert ours["objective"].item() == pytest.approx(objective.item(), rel=1e-4)

    gradients = {name: parameter.grad for name, parameter in twin.named_parameters()}
    assert {name for name in ours if name.startswith("gradient/")} == {f"gradient/{name}" for name in gradients}
    whole = torch.cat([gradient.flatten() for gradient in gradients.values()]).norm()
    for name, gradient in gradients.items():
        assert (ours[f"gradient/{name}"] - gradient).norm() <= max(1e-4 * gradient.norm(), 1e-6 * whole), name


def test_tensors_after_the_memory_write_match(case):
    ours, twin = case.probe(steps=1, rate=0), case.twin()
    before = {name: tensor.clone() for name, tensor in twin.state_dict().items()}
    twin(case.batch)
    twin.after_step()
    for name, tensor in twin.state_dict().items():
        assert torch.equal(tensor, before[name]) == (name != "memory.slots")
        assert (ours[name] - tensor).norm() <= 1e-4 * tensor.norm(), name


def test_whole_steps_follow_pytorchs_adamw(case):
    steps, rate = 4, 1e-4
    ours, twin = case.probe(steps, rate), case.twin()
    optimizer = torch.optim.AdamW(twin.parameters(), rate)
    objectives = []
    for step in range(steps):
        twin.uniform.start(step)
        optimizer.zero_grad()
        objective = twin(case.batch)[1]
        objective.backward()
        torch.nn.utils.clip_grad_norm_(twin.parameters(), 1.0)
        optimizer.step()
        twin.after_step()
        objectives.append(objective.item())
    assert abs(ours["objective"].item() - objectives[-1]) < 1e-2 * abs(objectives[-1] - objectives[0])


def test_ridge_fits_the_same_polynomial(tmp_path):
    data, model = tmp_path / "rows.npz", tmp_path / "model.safetensors"
    run("fluxgrad", "synth", "--out", data, "--rows", 2000, "--points", 100)
    run("fluxgrad", "train", data, "--arch", "ridge", "--validation", 0, "--out", model)
    batch = Batch(*(torch.tensor(np.load(data)[name]).double() for name in ("b", "freq", "temp", "loss")))
    twin = TWINS["ridge"](100).double()
    twin.fit(batch)
    assert predicted_losses(data, model) == pytest.approx(twin(batch)[0].exp().tolist(), rel=1e-4)
