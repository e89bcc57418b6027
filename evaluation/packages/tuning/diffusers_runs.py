"""Denoisers, autoencoders and scheduler steps of diffusers."""

import sys
from functools import partial
from pathlib import Path

import diffusers
import torch
from torch import nn

from evaluation.record.packages import record_package, run

BLOCKS = {"block_out_channels": (8, 8), "norm_num_groups": 4, "layers_per_block": 1}
HEADS = {"num_layers": 1, "num_attention_heads": 2, "attention_head_dim": 8}
CROSS = {
    "down_block_types": ("CrossAttnDownBlock2D", "DownBlock2D"),
    "cross_attention_dim": 8,
    "attention_head_dim": 2,
}


class Sampler(nn.Module):
    """A scheduler is compiled as part of the step that calls it."""

    def __init__(self, kind):
        super().__init__()
        self.scheduler = kind()
        self.scheduler.set_timesteps(4)

    def forward(self, sample, timestep):
        return self.scheduler.step(sample.tanh(), timestep, sample, return_dict=False)[0]


def two_steps(sampler):
    for timestep in sampler.scheduler.timesteps[:2]:
        sampler(torch.randn(1, 3, 4, 4), timestep)


def latent(channels=4):
    return torch.randn(1, channels, 8, 8)


def video():
    return torch.randn(1, 4, 2, 4, 4)


def text():
    return torch.randn(1, 3, 8)


def step():
    return torch.tensor([5])


for name in (
    "DDIM",
    "DDPM",
    "DEISMultistep",
    "DPMSolverMultistep",
    "EDMEuler",
    "EulerAncestralDiscrete",
    "EulerDiscrete",
    "FlowMatchEulerDiscrete",
    "HeunDiscrete",
    "KDPM2Discrete",
    "LCM",
    "PNDM",
    "UniPCMultistep",
):
    run(name, partial(Sampler, getattr(diffusers, f"{name}Scheduler")), two_steps, "eval")

run(
    "UNet2DModel",
    lambda: diffusers.UNet2DModel(
        down_block_types=("DownBlock2D", "AttnDownBlock2D"),
        up_block_types=("AttnUpBlock2D", "UpBlock2D"),
        **BLOCKS,
    ),
    lambda m: m(latent(3), 5),
)
run(
    "UNet2DConditionModel",
    lambda: diffusers.UNet2DConditionModel(
        up_block_types=("UpBlock2D", "CrossAttnUpBlock2D"), **CROSS, **BLOCKS
    ),
    lambda m: m(latent(), step(), text(), encoder_attention_mask=torch.ones(1, 3)),
)
run(
    "ControlNetModel",
    lambda: diffusers.ControlNetModel(conditioning_embedding_out_channels=(8,), **CROSS, **BLOCKS),
    lambda m: m(latent(), step(), text(), latent(3), guess_mode=True),
)
run(
    "AutoencoderKL",
    lambda: diffusers.AutoencoderKL(block_out_channels=(8,), norm_num_groups=4),
    lambda m: m(latent(3), sample_posterior=True),
)
run(
    "VQModel",
    lambda: diffusers.VQModel(block_out_channels=(8,), norm_num_groups=4),
    lambda m: m(latent(3)),
)
run("AutoencoderTiny", diffusers.AutoencoderTiny, lambda m: m(latent(3)))
run(
    "DiTTransformer2DModel",
    lambda: diffusers.DiTTransformer2DModel(sample_size=8, out_channels=4, **HEADS),
    lambda m: m(latent(), step(), step()),
)
run(
    "SD3Transformer2DModel",
    lambda: diffusers.SD3Transformer2DModel(
        sample_size=8,
        in_channels=4,
        joint_attention_dim=8,
        caption_projection_dim=16,
        pooled_projection_dim=8,
        **HEADS,
    ),
    lambda m: m(latent(), text(), torch.randn(1, 8), step()),
)
run(
    "FluxTransformer2DModel",
    lambda: diffusers.FluxTransformer2DModel(
        in_channels=8,
        num_single_layers=1,
        joint_attention_dim=8,
        pooled_projection_dim=8,
        axes_dims_rope=(2, 2, 4),
        **HEADS,
    ),
    lambda m: m(text(), text(), torch.randn(1, 8), step(), torch.ones(1, 3, 3), torch.ones(3, 3)),
)
run(
    "WanTransformer3DModel",
    lambda: diffusers.WanTransformer3DModel(in_channels=4, text_dim=8, ffn_dim=8, **HEADS),
    lambda m: m(video(), step(), text()),
)
run(
    "HunyuanVideoTransformer3DModel",
    lambda: diffusers.HunyuanVideoTransformer3DModel(
        in_channels=4,
        num_single_layers=1,
        num_refiner_layers=1,
        text_embed_dim=8,
        pooled_projection_dim=8,
        rope_axes_dim=(2, 2, 4),
        **HEADS,
    ),
    lambda m: m(video(), step(), text(), torch.ones(1, 3), torch.randn(1, 8), torch.ones(1)),
)
run(
    "MochiTransformer3DModel",
    lambda: diffusers.MochiTransformer3DModel(
        in_channels=4, pooled_projection_dim=8, text_embed_dim=8, **HEADS
    ),
    lambda m: m(video(), text(), step(), torch.ones(1, 3, dtype=torch.bool)),
)
run(
    "Lumina2Transformer2DModel",
    lambda: diffusers.Lumina2Transformer2DModel(
        in_channels=4,
        hidden_size=24,
        num_layers=1,
        num_refiner_layers=1,
        num_attention_heads=3,
        num_kv_heads=1,
        axes_dim_rope=(4, 2, 2),
        cap_feat_dim=8,
    ),
    lambda m: m(latent(), torch.rand(1), text(), torch.ones(1, 3, dtype=torch.bool)),
)
run(
    "HiDreamImageTransformer2DModel",
    lambda: diffusers.HiDreamImageTransformer2DModel(
        patch_size=2,
        in_channels=4,
        num_single_layers=1,
        caption_channels=[8, 8],
        text_emb_dim=8,
        axes_dims_rope=(4, 2, 2),
        max_resolution=(8, 8),
        llama_layers=[0, 1],
        **HEADS,
    ),
    lambda m: m(latent(), step(), text(), torch.randn(2, 1, 3, 8), torch.randn(1, 8)),
    "train eval",
)

if __name__ == "__main__":
    sys.exit(record_package("diffusers", "diffusers", Path(__file__).parent))
