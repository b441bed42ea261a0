"""fluxnet as models/fluxnet.cpp has it, for one material, with the probes of its training step."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from common import Batch, Twin, scaled_freq, scaled_peak, scaled_temp

HARMONICS, INSTANTS, LAGS = 32, 48, (0.01, 0.025, 0.06, 0.15)
CURVES, KNOTS, KNOT_STEPS = 2, (56, 32, 32), (0.1, 0.15, 0.15)
ROWS_PER_PROBE, PROBE_STEP = 16, 0.04


def waveform_size(b: Tensor) -> Tensor:
    return (3 * b.square().mean(1, keepdim=True)).sqrt()


def waves(instants: int, gains: Tensor) -> Tensor:
    """Each harmonic's cosine and sine, through filters with these (harmonics, signals) gains, at each instant."""
    angles = 2 * math.pi * torch.outer(torch.arange(1, HARMONICS + 1), torch.arange(instants)).double() / instants
    values = (1j * angles).exp()[..., None] * gains[:, None]
    return torch.stack([values.real, values.imag], 1).reshape(2 * HARMONICS, -1).float()


class WaveformEncoder(nn.Module):
    analysis: Tensor
    signals: Tensor
    slope: Tensor

    def __init__(self, points: int, width: int, context: int):
        super().__init__()
        k = torch.arange(1, HARMONICS + 1).double()[:, None]
        omega, taper = 2 * math.pi * k, (math.pi / 2 * (k / (HARMONICS + 1)).square()).cos().square()
        slopes = 1j * omega / 4 / (1 + 1j * omega * torch.tensor([0, *LAGS]))
        self.register_buffer("analysis", waves(points, torch.full_like(k, 2 / points)), persistent=False)
        self.register_buffer("signals", waves(INSTANTS, taper * F.pad(slopes, (1, 0), value=1)), persistent=False)
        self.register_buffer("slope", waves(INSTANTS, taper * slopes[:, :1]), persistent=False)
        self.first = nn.Linear(2 + len(LAGS), width)
        self.shift = nn.Linear(context, width)
        self.second = nn.Linear(width, width)

    def measure(self, shape: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The harmonics, the slope at each instant, ln of its mean square, and ln of the fastest rise and fall."""
        harmonics = F.linear(shape, self.analysis)
        slope, window = harmonics @ self.slope, max(1, shape.shape[1] // 20)
        rates = (shape.roll(-window, 1) - shape) * (shape.shape[1] / (4 * window))
        log_rates = (torch.stack([rates.amax(1), -rates.amin(1)], 1) + 1e-6).log()
        return harmonics, slope, (slope.square().mean(1, keepdim=True) + 1e-6).log(), log_rates

    def forward(self, harmonics: Tensor, slope: Tensor, context: Tensor) -> Tensor:
        signals = (harmonics @ self.signals).asinh().unflatten(1, (INSTANTS, -1))
        each = F.silu(self.second(F.silu(self.first(signals) + self.shift(context)[:, None])))
        weights = torch.stack([(slope.square() + 0.01).sqrt(), torch.ones_like(slope)], 1) / INSTANTS
        return (weights @ each).flatten(1)


class Material(nn.Module):
    """Its power law, with the columns of models/power_law.cpp; its code; and its detail curves."""

    law: Tensor

    def __init__(self, embedding: int):
        super().__init__()
        law = [11, 0.3, 1, *[1.5, 2.5] * 3, 0, 0, *[-1.5] * 3, *[1.5] * 3]
        self.register_buffer("law", torch.tensor([law]))
        self.code = nn.Parameter(torch.rand(1, embedding) - 0.5)
        self.rate_curves, self.freq_curves, self.size_curves = (nn.Parameter(torch.zeros(1, CURVES * n)) for n in KNOTS)

    def heights(self) -> list[Tensor]:
        return [self.rate_curves, self.freq_curves, self.size_curves]

    def box(self) -> tuple[Tensor, Tensor]:
        return self.law[0, 11:14], self.law[0, 14:]

    def backbone(self, points: Tensor, log_steepness: Tensor) -> tuple[Tensor, Tensor]:
        """ln(loss), and the points drawn smoothly into the box."""
        law, (low, high) = self.law[0], self.box()
        below, above = -F.softplus(low - points, beta=10), F.softplus(points - high, beta=10)
        inside = points - below - above
        parts = torch.cat([inside[:, :2], below[:, :2], above[:, :2]], 1)
        return law[0] + law[1] * log_steepness[:, 0] + parts @ law[3:9], inside

    def detail(self, inside: Tensor, log_rates: Tensor) -> Tensor:
        freq, size = (inside[:, :2] - self.law[:, 9:11]).split(1, 1)
        coordinates, parts = [log_rates.amax(1, keepdim=True) + freq + size - 0.5, freq, size], []
        for x, heights, knots, step in zip(coordinates, self.heights(), KNOTS, KNOT_STEPS, strict=True):
            bumps = (-(x / step - (torch.arange(knots, device=x.device) - (knots - 1) / 2)).square()).exp()
            parts.append(F.linear(bumps, heights.view(CURVES, knots)))
        return 0.3 * torch.cat(parts, 1)


class GatedBlock(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.value, self.gate, self.out = (nn.Linear(width, width) for _ in range(3))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.out(self.value(x) * F.silu(self.gate(x)))


def ideal_shapes(draws: Tensor, points: int) -> Tensor:
    first, second, third = draws.split(1, 1)
    rests = (1.2 * first - 0.4).relu()
    rise = second * (0.92 - rests) + 0.04
    fall, time = 1 - rests - rise, torch.arange(points, device=draws.device) / points
    b = time.minimum(rise) - (time - rise - rests / 2).relu().minimum(fall) - (rise - fall) * time
    b = b - b.mean(1, keepdim=True)
    return torch.where(third > 0.5, b, -b) / waveform_size(b)


class FluxNet(Twin):
    axis_shares: Tensor
    least_slopes: Tensor

    def __init__(self, points: int, embedding: int = 16, width: int = 96, depth: int = 2, instant_width: int = 24):
        super().__init__()
        self.material = Material(embedding)
        self.context = nn.Linear(embedding + 6 + 3 * CURVES, width)
        self.encoder = WaveformEncoder(points, instant_width, width)
        self.from_shape = nn.Linear(2 * instant_width, width)
        self.scale, self.shift = nn.Linear(width, width), nn.Linear(width, width)
        self.blocks = nn.Sequential(*(GatedBlock(width) for _ in range(depth)))
        self.head = nn.Linear(width, 1 + 3 * CURVES)
        self.register_buffer("axis_shares", torch.tensor([0.65, 0.85]), persistent=False)
        self.register_buffer("least_slopes", torch.tensor([0.6, 1.5, -1e3]), persistent=False)

    def log_loss(self, shapes: Tensor, points: Tensor) -> Tensor:
        harmonics, slope, log_steepness, log_rates = self.encoder.measure(shapes)
        backbone, inside = self.material.backbone(points, log_steepness)
        detail, code = self.material.detail(inside, log_rates), self.material.code.expand(len(shapes), -1)
        context = F.silu(self.context(torch.cat([code, inside, 2 * log_steepness, 2 * log_rates, detail], 1)))
        x = self.from_shape(self.encoder(harmonics, slope, context)) * (1 + self.scale(context)) + self.shift(context)
        out = self.head(self.blocks(x))
        return backbone + 0.5 * (out[:, 0] + (detail * (out[:, 1:] + 0.1)).sum(1))

    def probes(self, shapes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Three rows in a line for each probe, as their shapes and their points; and the axis of each line."""
        place, duties, kind, axis, _ = self.uniform(shapes, 9)[::ROWS_PER_PROBE].split([3, 3, 1, 1, 1], 1)
        own = torch.where(kind > 0.5, ideal_shapes(duties, shapes.shape[1]), shapes[::ROWS_PER_PROBE])
        axes = (axis >= self.axis_shares).sum(1)
        centres, steps = torch.lerp(*self.material.box(), place), PROBE_STEP * F.one_hot(axes, 3)
        return own.repeat(3, 1), torch.cat([centres - steps, centres, centres + steps]), axes

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        b = batch.b - batch.b.mean(1, keepdim=True)
        size = waveform_size(b)
        shapes = b / size
        points = torch.stack([scaled_freq(batch.freq), scaled_peak(size[:, 0]), scaled_temp(batch.temp)], 1)
        if batch.loss is None:
            return self.log_loss(shapes, points), None

        probe_shapes, probe_points, axes = self.probes(shapes)
        loudness = self.uniform(b, 1).square() * (math.sqrt(12) * 0.008)
        noisy = shapes + (self.uniform(b, b.shape[1]) - 0.5) * loudness
        every = self.log_loss(torch.cat([noisy, probe_shapes]), torch.cat([points, probe_points]))
        log_loss, slopes = every[: len(b)], every[len(b) :].view(3, -1).diff(dim=0) / PROBE_STEP

        error = ((log_loss - batch.loss.log()).square() + 0.005**2).sqrt().mean()
        roughness = ((slopes.diff(dim=0) / PROBE_STEP).square() + 1).sqrt().mean()
        disorder = (self.least_slopes[axes] - slopes).relu().mean()
        curves = torch.cat(self.material.heights(), 1).square().sum()
        return log_loss, error + 1e-4 * roughness + 3 * disorder + 5e-4 * curves
