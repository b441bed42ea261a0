"""The networks of models/baselines/, without H. docs/baselines.md describes them."""

import math
from itertools import combinations_with_replacement

import torch
import torch.nn.functional as F
from torch import Tensor, nn

import physics
from common import (
    Batch,
    SelfAttention,
    Twin,
    centred,
    mlp,
    scaled_freq,
    scaled_peak,
    scaled_temp,
    sinusoidal_positions,
    unscaled_log_loss,
)
from ema_mamba import MambaBlock

CONDITIONS, SHAPE_MEASURES = 3, 4
CHANNELS = 2 + CONDITIONS  # at each instant of a sequence


class Inputs:
    def __init__(self, batch: Batch):
        self.freq, self.peak = batch.freq, physics.amplitude(batch.b)
        self.shape = centred(batch.b) / self.peak[:, None]
        self.rate = (self.shape.roll(-1, 1) - self.shape) * (batch.b.shape[1] / 4)
        self.conditions = torch.stack([scaled_freq(batch.freq), scaled_temp(batch.temp), scaled_peak(self.peak)], 1)

    def shape_measures(self) -> Tensor:
        speed, mean_square = self.rate.abs(), self.rate.square().mean(1)
        rests, skew = 4 * (speed + 1e-3).sqrt().mean(1).log(), (self.rate * speed).mean(1) / mean_square
        return torch.stack([mean_square.log(), rests, skew, 2 * (3 * self.shape.square().mean(1)).log()], 1)


class Baseline(Twin):
    def log_loss(self, inputs: Inputs) -> Tensor:
        raise NotImplementedError

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        log_loss = self.log_loss(Inputs(batch))
        return log_loss, None if batch.loss is None else F.mse_loss(log_loss, batch.loss.log())


class Ridge(Baseline):
    factors: Tensor

    def __init__(self, points: int, degree: int = 5):
        super().__init__()
        factors = torch.tensor(list(combinations_with_replacement(range(1 + CONDITIONS + SHAPE_MEASURES), degree)))
        self.register_buffer("factors", factors.T.contiguous(), persistent=False)
        self.weight = nn.Parameter(torch.zeros(1, len(factors)))

    def monomials(self, inputs: Inputs) -> Tensor:
        """(terms, rows)"""
        features = F.pad(torch.cat([inputs.conditions, inputs.shape_measures()], 1), (1, 0), value=1).T.contiguous()
        product = features.index_select(0, self.factors[0])
        for index in self.factors[1:]:
            product *= features.index_select(0, index)
        return product

    def log_loss(self, inputs: Inputs) -> Tensor:
        return self.weight[0] @ self.monomials(inputs)

    @torch.no_grad()
    def fit(self, batch: Batch, penalty: float = 1e-5) -> None:
        assert batch.loss is not None
        x = self.monomials(Inputs(batch)).double()
        gram = x @ x.T
        gram.diagonal()[1:] += penalty * len(batch.loss)
        self.weight.copy_(torch.cholesky_solve(x @ batch.loss.double().log()[:, None], torch.linalg.cholesky(gram)).T)


class PeriodMlp(Baseline):
    def __init__(self, points: int, width: int = 96, layers: int = 3):
        super().__init__()
        self.from_waveforms = nn.Linear(2 * points, width, bias=False)
        self.from_conditions = nn.Linear(CONDITIONS, width)
        self.rest = mlp([width] * layers + [1], nn.SiLU)

    def read(self, inputs: Inputs) -> Tensor:
        return self.from_waveforms(torch.cat([inputs.shape, inputs.rate.asinh()], 1))

    def at(self, waveforms: Tensor, conditions: Tensor) -> Tensor:
        return unscaled_log_loss(self.rest(F.silu(waveforms + self.from_conditions(conditions)))[..., 0])

    def log_loss(self, inputs: Inputs) -> Tensor:
        return self.at(self.read(inputs), inputs.conditions)


class Pinn(PeriodMlp):
    STEP, REACH = 0.2, 0.7
    steps: Tensor

    def __init__(self, points: int, **sizes: int):
        super().__init__(points, **sizes)
        self.alpha, self.beta = nn.Parameter(torch.tensor([1.5])), nn.Parameter(torch.tensor([2.5]))
        self.register_buffer("steps", self.STEP * torch.tensor([[[0, 0, 0]], [[1, 0, 0]], [[0, 0, 1]]]), False)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor | None]:
        if batch.loss is None:
            return super().forward(batch)
        inputs = Inputs(batch)
        point = inputs.conditions + (2 * self.uniform(batch.b, CONDITIONS) - 1) * self.REACH
        every = self.at(self.read(inputs), torch.cat([inputs.conditions[None], point + self.steps]))
        exponents = (every[2:] - every[1]) / self.STEP
        residual = 2 * (exponents - torch.stack([self.alpha, self.beta])).square().mean()
        return every[0], F.mse_loss(every[0], batch.loss.log()) + 1e-3 * residual


class SequenceBaseline(Baseline):
    def __init__(self, width: int, layers: list[nn.Module]):
        super().__init__()
        self.layers = nn.Sequential(*layers)
        self.head = mlp([width + CONDITIONS, 64, 64, 1], nn.SiLU)

    def pooled(self, x: Tensor) -> Tensor:
        """From (rows, points, CHANNELS) to (rows, width)."""
        raise NotImplementedError

    def log_loss(self, inputs: Inputs) -> Tensor:
        waveforms = torch.stack([inputs.shape, inputs.rate.asinh()], 2)
        x = torch.cat([waveforms, inputs.conditions[:, None].expand(-1, waveforms.shape[1], -1)], 2)
        return unscaled_log_loss(self.head(torch.cat([self.pooled(x), inputs.conditions], 1))[:, 0])


class Recurrent(SequenceBaseline):
    def __init__(self, cell: type[nn.LSTM | nn.GRU], points: int, width: int = 48):
        super().__init__(width, [cell(CHANNELS, width, batch_first=True)])

    def pooled(self, x: Tensor) -> Tensor:
        return self.layers[0](x)[0].mean(1)


class Embedded(SequenceBaseline):
    def __init__(self, width: int, layers: list[nn.Module]):
        super().__init__(width, layers)
        self.embedding = nn.Linear(CHANNELS, width)

    def pooled(self, x: Tensor) -> Tensor:
        return self.layers(self.embedding(x)).mean(1)


class Tcn(Embedded):
    def __init__(self, points: int, width: int = 32):
        dilations = [2**i for i in range(points.bit_length() - 2)]
        super().__init__(width, [nn.Conv1d(width, width, 3, 1, d, d, padding_mode="circular") for d in dilations])
        self.relu = nn.ReLU(inplace=True)

    def pooled(self, x: Tensor) -> Tensor:
        x = self.embedding(x).mT.contiguous()
        for conv in self.layers:
            x = x + self.relu(conv(x))
        return x.mean(2)


class EncoderLayer(nn.Module):
    def __init__(self, width: int, heads: int):
        super().__init__()
        self.attention, self.attention_norm = SelfAttention(width, heads), nn.LayerNorm(width)
        self.feed_forward, self.feed_forward_norm = mlp([width, 2 * width, width], nn.ReLU), nn.LayerNorm(width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.attention_norm(x + self.attention(x))
        return self.feed_forward_norm(x + self.feed_forward(x))


class Transformer(Embedded):
    positions: Tensor

    def __init__(self, points: int, width: int = 32, heads: int = 2, layers: int = 2):
        super().__init__(width, [EncoderLayer(width, heads) for _ in range(layers)])
        self.register_buffer("positions", sinusoidal_positions(points, width), persistent=False)

    def pooled(self, x: Tensor) -> Tensor:
        return self.layers(self.embedding(x) + self.positions).mean(1)


class Mamba(Embedded):
    def __init__(self, points: int, width: int = 32, layers: int = 2):
        super().__init__(width, [MambaBlock(width) for _ in range(layers)])


class NormedConv(nn.Module):
    def __init__(self, inputs: int, outputs: int, dilation: int, taps: int = 9):
        super().__init__()
        plain = nn.Conv1d(inputs, outputs, taps)
        self.weight_v, self.weight_g, self.bias = plain.weight, nn.Parameter(torch.full([outputs], 0.5)), plain.bias
        self.dilation, self.reach = dilation, dilation * (taps // 2)

    def forward(self, x: Tensor) -> Tensor:
        weight = torch._weight_norm(self.weight_v, self.weight_g[:, None, None])
        return F.conv1d(F.pad(x, (self.reach, self.reach), "circular"), weight, self.bias, dilation=self.dilation)


class Hardcore(Baseline):
    SCALARS = CONDITIONS + SHAPE_MEASURES + 4
    THIN_LOOP, RELUCTIVITY = 0.003, 400

    def __init__(self, points: int, width: int = 12, second_width: int = 8):
        super().__init__()
        dilation, widths = max(1, points // 256), [5, width, second_width, 1]
        self.convs = nn.ModuleList(NormedConv(widths[i], widths[i + 1], dilation << i) for i in range(3))
        self.shift = nn.Linear(self.SCALARS, width - 1)
        self.correction = mlp([self.SCALARS, 8, 1], nn.Tanh)

    def field(self, inputs: Inputs, scalars: Tensor) -> Tensor:
        shape, rate, freq = inputs.shape, inputs.rate, inputs.conditions[:, :1].exp()
        bend = (rate - rate.roll(1, 1)) * (shape.shape[1] / 128)
        rates = [(rate * freq).asinh(), (bend * freq.square()).asinh()]
        series = torch.stack([shape, shape * (inputs.peak[:, None] / 0.15), *rates, shape * shape.square().square()], 1)
        first, second, last = self.convs
        shift = F.pad(self.shift(scalars).tanh(), (1, 0))
        field = shape + last(second(first(series).tanh() + shift[..., None]).tanh())[:, 0]
        return field - field.mean(1, keepdim=True)

    def log_loss(self, inputs: Inputs) -> Tensor:
        log_freq, _, log_peak = inputs.conditions.split(1, 1)
        log_travel = log_peak + inputs.rate.abs().mean(1, keepdim=True).log()
        plain = torch.cat([log_peak, log_travel, -log_freq], 1).exp() / 3
        scalars = torch.cat([inputs.conditions, inputs.shape_measures(), log_travel, plain], 1)
        area = (self.field(inputs, scalars) * (inputs.shape.roll(-1, 1) - inputs.shape.roll(1, 1))).sum(1) / 2
        factor = 1 + 0.2 * self.correction(scalars)[:, 0].tanh()
        log_area = (area / (2 * self.THIN_LOOP)).asinh() + math.log(self.THIN_LOOP * self.RELUCTIVITY)
        return log_area + (factor * inputs.freq * inputs.peak.square()).log()
