"""Each architecture's twin, which is made from its number of points and any settings of its widths."""

from collections.abc import Callable
from functools import partial

from torch import nn

from baselines import Hardcore, Mamba, PeriodMlp, Pinn, Recurrent, Ridge, Tcn, Transformer
from common import Twin
from ema_mamba import EmaMamba
from fluxnet import FluxNet
from sepi_tfpnet import SepiTfpNet

TWINS: dict[str, Callable[..., Twin]] = {
    "fluxnet": FluxNet,
    "ema-mamba": EmaMamba,
    "sepi-tfpnet": SepiTfpNet,
    "ridge": Ridge,
    "mlp": PeriodMlp,
    "pinn": Pinn,
    "lstm": partial(Recurrent, nn.LSTM),
    "gru": partial(Recurrent, nn.GRU),
    "tcn": Tcn,
    "transformer": Transformer,
    "mamba": Mamba,
    "hardcore": Hardcore,
}
