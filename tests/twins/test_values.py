"""What `fluxgrad explain --values` writes, against forward hooks on the PyTorch twins."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from common import Batch
from networks import TWINS
from test_parity import run

# Each of these layers gives what the twin's module of the same name does, or of the name after the =.
LAYERS = {
    "ema-mamba": """b_embedding.0 b_embedding.7=b_embedding temp_embedding.0=temp_embedding.1 fusion.3
        blocks.0.out_proj=blocks.0 blocks.1.norm blocks.1.in_proj blocks.1.x_proj blocks.1.out_proj=blocks.1
        transform_norm memory.key attention.2:0=attention global_head.2""",
    "sepi-tfpnet": """encoder.0=encoder.1 encoder.2 attention.qkv attention.out attention_norm feed_forward_norm
        scalars.2 fusion.sequence_gate head.4""",
    "fluxnet": "encoder.first encoder.shift from_shape scale blocks.0.gate blocks.1.out=blocks.1 head",
}


@pytest.mark.parametrize("arch", LAYERS)
def test_values_match_forward_hooks(arch, tmp_path):
    data, model, out = tmp_path / "rows.npz", tmp_path / "model.safetensors", tmp_path / "values.npz"
    run("fluxgrad", "synth", "--out", data, "--rows", 63, "--points", 128)
    run("fluxgrad", "train", data, "--arch", arch, "--out", model, "--epochs", 4)
    run("fluxgrad", "explain", data, "--row", 7, "--model", model, "--values", out)
    ours = {name: torch.tensor(array).double() for name, array in np.load(out).items()}

    twin = TWINS[arch](128)
    twin.load_state_dict({name: x for name, x in load_file(model).items() if not name.startswith("loop/")})
    seen: dict[str, torch.Tensor] = {}
    for name, module in twin.named_modules():
        module.register_forward_hook(lambda _module, _inputs, output, name=name: seen.update({name: output}))
    log_loss = twin.double().eval()(Batch(ours["b_t"], ours["freq_hz"][0], ours["temp_c"][0], None))[0]

    assert ours["log_loss"].item() == pytest.approx(log_loss.item(), abs=1e-4)
    for pair in LAYERS[arch].split():
        layer, _, module = pair.partition("=")
        expected = seen[module or layer].flatten()
        assert (ours[layer].flatten() - expected).norm() <= 1e-4 * expected.norm(), layer
