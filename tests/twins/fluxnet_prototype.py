"""The PyTorch baseline that fluxnet is measured against: one small network for all materials, trained with SOAP.

python fluxnet_prototype.py MAGNET [--epochs 120] [--test FOLDER]
"""

import argparse
import math
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

import physics
from common import centred, scaled_freq, scaled_peak, scaled_temp

RELAXATION_TIMES = (5e-8, 2e-7, 8e-7, 3e-6)  # s


def features(b: Tensor, freq: Tensor, temp: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Each segment's level, slope and low-passed slopes; each row's operating point; and |dB|, as weights."""
    points, amplitude = b.shape[1], physics.amplitude(b)
    shape = centred(b) / amplitude[:, None]
    slope = (shape.roll(-1, 1) - shape) * points / 4
    spectrum = torch.fft.rfft(slope)
    omega = 2 * math.pi * torch.arange(spectrum.shape[1]) * freq[:, None]
    lagged = [torch.fft.irfft(spectrum / (1 + 1j * omega * tau), points) for tau in RELAXATION_TIMES]
    local = torch.stack([(shape.roll(-1, 1) + shape) / 2, *(s.asinh() for s in [slope, *lagged])], -1)
    moments = [2 * slope.square().mean(1).log(), 2 * slope.abs().mean(1).log()]
    point = torch.stack([scaled_freq(freq), scaled_peak(amplitude), scaled_temp(temp), *moments], -1)
    return local, point, slope.abs() / slope.abs().sum(1, keepdim=True)


def power_law_terms(point: Tensor) -> Tensor:
    return torch.cat([torch.ones(len(point), 1), point[:, [0, 1, 3]]], 1)


class Prototype(nn.Module):
    """ln(loss) = the material's power law + a correction pooled along the flux path."""

    power_laws: Tensor

    def __init__(self, power_laws: Tensor, width: int = 32, context: int = 96):
        super().__init__()
        self.register_buffer("power_laws", power_laws)
        self.material = nn.Embedding(len(power_laws), 16)
        self.material.weight.data *= 0.3
        self.context = nn.Sequential(nn.Linear(21, context), nn.SiLU(), nn.Linear(context, context), nn.SiLU())
        self.shift = nn.Linear(context, width)
        self.first, self.second = nn.Linear(6, width), nn.Linear(width, width)
        self.head = nn.Sequential(
            nn.Linear(width + context, context),
            nn.SiLU(),
            nn.Linear(context, context),
            nn.SiLU(),
            nn.Linear(context, 1),
        )

    def forward(self, local: Tensor, point: Tensor, weight: Tensor, material: Tensor) -> Tensor:
        context = self.context(torch.cat([point, self.material(material)], 1))
        segments = F.silu(self.second(F.silu(self.first(local) + self.shift(context)[:, None])))
        correction = self.head(torch.cat([(segments * weight[..., None]).sum(1), context], 1))[:, 0]
        return (power_law_terms(point) * self.power_laws[material]).sum(1) + 0.5 * correction


class Soap:
    """Adam in the eigenbasis of each matrix's gradient covariances."""

    def __init__(self, model: nn.Module):
        self.states: dict[Tensor, dict[str, Any]] = {parameter: {} for parameter in model.parameters()}
        self.steps = 0

    @torch.no_grad()
    def step(self, lr: float) -> None:
        self.steps += 1
        beta1, beta2 = 0.95, 0.99
        for parameter, s in self.states.items():
            assert parameter.grad is not None
            g = parameter.grad.reshape(len(parameter), -1)
            if not s:
                s.update(m=torch.zeros_like(g), v=torch.zeros_like(g), left=g @ g.T, right=g.T @ g)
            s["left"].lerp_(g @ g.T, 1 - beta2)
            s["right"].lerp_(g.T @ g, 1 - beta2)
            if self.steps < 20 or self.steps % 20 == 1:
                s["bases"] = [torch.linalg.eigh(s[side].double())[1].float() for side in ("left", "right")]
            left, right = s["bases"]
            s["m"].lerp_(g, 1 - beta1)
            s["v"].lerp_((left.T @ g @ right).square(), 1 - beta2)
            update = (
                left.T @ s["m"] @ right / (1 - beta1**self.steps) / ((s["v"] / (1 - beta2**self.steps)).sqrt() + 1e-8)
            )
            parameter.mul_(1 - lr * 1e-2).sub_(lr * (left @ update @ right.T).view_as(parameter))


def load(path: Path, material: int) -> list[Tensor]:
    data = np.load(path)
    b, freq, temp, loss = (torch.tensor(data[name]).float() for name in ("b", "freq", "temp", "loss"))
    return [*features(b, freq, temp), torch.full((len(b),), material), loss.log()]


def train(sets: list[list[Tensor]], epochs: int, batch: int = 256, lr: float = 3e-3) -> Prototype:
    laws = [torch.linalg.lstsq(power_law_terms(s[1]), s[-1][:, None]).solution[:, 0] for s in sets]
    model = Prototype(torch.stack(laws))
    *inputs, target = (torch.cat(column) for column in zip(*sets, strict=True))
    optimizer, steps = Soap(model), epochs * (len(target) // batch)
    odds = torch.bincount(inputs[-1]).float().rsqrt()[inputs[-1]]
    for step, rows in enumerate(torch.multinomial(odds, steps * batch, True).view(steps, batch), 1):
        model.zero_grad()
        F.smooth_l1_loss(model(*(column[rows] for column in inputs)), target[rows], beta=0.01).backward()
        optimizer.step(lr * min(step / 100, 1 - step / steps + 1e-3))
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--test", type=Path, help="files of the same names; without it every fifth row is set aside")
    parser.add_argument("--epochs", type=int, default=120)
    parser.add_argument("--threads", type=int, default=2)
    args = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)

    files = sorted(args.folder.glob("*.npz"))
    sets = [load(file, index) for index, file in enumerate(files)]
    if args.test:
        tests = [load(args.test / file.name, index) for index, file in enumerate(files)]
    else:
        tests = [[column[::5] for column in s] for s in sets]
        sets = [[column[torch.arange(len(column)) % 5 != 0] for column in s] for s in sets]
    start = time.perf_counter()
    model = train(sets, args.epochs)
    print(f"trained in {time.perf_counter() - start:.0f} s")
    tails = []
    for file, (*inputs, target) in zip(files, tests, strict=True):
        error = 100 * (model(*inputs).detach() - target).expm1().abs()
        tails.append(error.quantile(0.95).item())
        print(f"{file.stem:6} mean {error.mean():5.2f}%  p95 {tails[-1]:5.2f}%")
    print(f"mean p95 {np.mean(tails):.2f}%")


if __name__ == "__main__":
    main()
