"""Speech models and transforms of torchaudio.

None of these needs its C++ extension: beside a CPU torch, delete `torchaudio/lib/*.so`.
"""

import sys
from functools import partial
from pathlib import Path

import torch
from torchaudio import models, transforms

from evaluation.record.packages import record_package, run

ENCODER = {
    "extractor_mode": "group_norm",
    "extractor_conv_layer_config": [(8, 10, 5), (8, 3, 2)],
    "extractor_conv_bias": False,
    "encoder_embed_dim": 8,
    "encoder_projection_dropout": 0.1,
    "encoder_pos_conv_kernel": 4,
    "encoder_pos_conv_groups": 2,
    "encoder_num_layers": 2,
    "encoder_num_heads": 2,
    "encoder_attention_dropout": 0.1,
    "encoder_ff_interm_features": 8,
    "encoder_ff_interm_dropout": 0.1,
    "encoder_dropout": 0.1,
    "encoder_layer_norm_first": False,
    "encoder_layer_drop": 0.05,
}
MASKING = {
    "mask_prob": 0.5,
    "mask_selection": "static",
    "mask_other": 0.0,
    "mask_length": 2,
    "no_mask_overlap": False,
    "mask_min_space": 1,
    "mask_channel_prob": 0.3,
    "mask_channel_selection": "static",
    "mask_channel_other": 0.0,
    "mask_channel_length": 2,
    "no_mask_channel_overlap": True,
    "mask_channel_min_space": 1,
    "skip_masked": False,
    "skip_nomask": False,
    "num_classes": 5,
    "final_dim": 4,
    "feature_grad_mult": 0.1,
}


def noise(*shape, dtype=torch.float32):
    return lambda module: module(torch.randn(*shape, dtype=dtype))


def padded(*shape, full):
    return lambda module: module(torch.randn(*shape), torch.tensor([full, full * 3 // 4]))


def transducer():
    return models.emformer_rnnt_model(
        input_dim=4,
        encoding_dim=8,
        num_symbols=5,
        segment_length=4,
        right_context_length=2,
        time_reduction_input_dim=4,
        time_reduction_stride=2,
        transformer_num_heads=2,
        transformer_ffn_dim=8,
        transformer_num_layers=1,
        transformer_dropout=0.1,
        transformer_activation="gelu",
        transformer_left_context_length=2,
        transformer_max_memory_size=0,
        transformer_weight_init_scale_strategy="depthwise",
        transformer_tanh_on_mem=True,
        symbol_embedding_dim=4,
        num_lstm_layers=1,
        lstm_layer_norm=True,
        lstm_layer_norm_epsilon=1e-3,
        lstm_dropout=0.1,
    )


def spectrum(*shape):
    return torch.randn(*shape, dtype=torch.cfloat)


def covariance():
    frames = spectrum(5, 3, 8)
    return frames @ frames.mH


run(
    "Wav2Vec2Model",
    lambda: models.wav2vec2_model(**ENCODER, aux_num_out=4),
    padded(2, 200, full=200),
    "train eval",
)
run(
    "WavLM",
    lambda: models.wavlm_model(
        **ENCODER, encoder_num_buckets=8, encoder_max_distance=16, aux_num_out=None
    ),
    noise(2, 200),
)
run(
    "HuBERTPretrainModel",
    lambda: models.hubert_pretrain_model(**ENCODER, **MASKING),
    lambda m: m(torch.randn(2, 200), torch.randint(0, 5, (2, 19)), torch.tensor([200, 150])),
)
run("Conformer", lambda: models.Conformer(8, 2, 8, 1, 3), padded(2, 8, 8, full=8))
run(
    "Emformer",
    lambda: models.Emformer(8, 2, 8, 1, 4, right_context_length=1, max_memory_size=2),
    padded(2, 9, 8, full=8),
)
run(
    "RNNT",
    transducer,
    lambda m: m(
        torch.randn(2, 10, 4), torch.tensor([8, 6]), torch.ones(2, 2).int(), torch.tensor([2, 2])
    ),
)
run(
    "RNNTBeamSearch",
    lambda: models.RNNTBeamSearch(transducer(), blank=4, step_max_tokens=2),
    lambda m: m(torch.randn(6, 4), torch.tensor(4), 2),
    "eval",
)
run("ConvTasNet", lambda: models.ConvTasNet(2, 4, 8, 3, 4, 8, 2, 1), noise(2, 1, 41))
run("DeepSpeech", lambda: models.DeepSpeech(4, 8, 5, 0.1), noise(2, 1, 6, 4))
run("Wav2Letter", lambda: models.Wav2Letter(5, "mfcc", 4), noise(1, 4, 16))
run(
    "WaveRNN",
    lambda: models.WaveRNN([2, 2], 4, 4, 1, 8, 8, 3, 4, 4, 4),
    lambda m: m(torch.randn(2, 1, 16), torch.randn(2, 1, 4, 6)),
)
run(
    "Tacotron2",
    lambda: models.Tacotron2(
        mask_padding=True, n_mels=4, n_symbol=6, decoder_rnn_dim=8, attention_rnn_dim=8
    ),
    lambda m: m(
        torch.randint(0, 6, (2, 4)),
        torch.tensor([4, 3]),
        torch.randn(2, 4, 2),
        torch.tensor([2, 1]),
    ),
)
run(
    "HDemucs",
    lambda: models.HDemucs(["a", "b"], channels=8, nfft=64, depth=3, dconv_attn=2, dconv_lstm=2),
    noise(1, 2, 512),
)
run(
    "SquimObjective",
    lambda: models.squim_objective_model(8, 8, 8, 2, 8, 1, "LSTM", 5),
    noise(1, 200),
)

ON_WAVEFORMS = {
    transforms.Fade: (20, 20),
    transforms.LFCC: (),
    transforms.MFCC: (),
    transforms.MelSpectrogram: (),
    transforms.MuLawDecoding: (),
    transforms.MuLawEncoding: (),
    transforms.Preemphasis: (),
    transforms.Resample: (400, 300),
    transforms.SpectralCentroid: (400,),
    transforms.Spectrogram: (),
    transforms.Speed: (400, 1.25),
    transforms.SpeedPerturbation: (400, [0.8, 1.25]),
    transforms.Vol: (2.0, "db"),
}
ON_SPECTROGRAMS = {
    transforms.AmplitudeToDB: ("power", 80.0),
    transforms.ComputeDeltas: (),
    transforms.FrequencyMasking: (3,),
    transforms.GriffinLim: (16, 2),
    transforms.InverseMelScale: (201, 9),
    transforms.SlidingWindowCmn: (4, 2),
    transforms.SpecAugment: (1, 3, 1, 3, False),
    transforms.TimeMasking: (3, True),
}
for kind, arguments in ON_WAVEFORMS.items():
    run(kind.__name__, partial(kind, *arguments), noise(2, 800))
for kind, arguments in ON_SPECTROGRAMS.items():
    run(kind.__name__, partial(kind, *arguments), lambda m: m(torch.rand(2, 9, 8)))
run("Vad", lambda: transforms.Vad(8000), noise(1, 2000))
run("PitchShift", lambda: transforms.PitchShift(400, 12, n_fft=32), noise(1, 400))
run("TimeStretch", lambda: transforms.TimeStretch(4, 9, 1.3), lambda m: m(spectrum(2, 9, 8)))
run("InverseSpectrogram", lambda: transforms.InverseSpectrogram(16), lambda m: m(spectrum(9, 8)))
run("PSD", transforms.PSD, lambda m: m(spectrum(3, 5, 8), torch.rand(5, 8)))
run(
    "MVDR",
    lambda: transforms.MVDR(solution="stv_power", online=True),
    lambda m: m(spectrum(3, 5, 8), torch.rand(5, 8)),
)
run(
    "SoudenMVDR",
    transforms.SoudenMVDR,
    lambda m: m(spectrum(3, 5, 8), covariance(), covariance(), 0),
)
run("FFTConvolve", transforms.FFTConvolve, lambda m: m(torch.randn(2, 30), torch.randn(2, 5)))
run(
    "AddNoise",
    transforms.AddNoise,
    lambda m: m(torch.randn(2, 30), torch.randn(2, 30), torch.ones(2), torch.tensor([30, 20])),
)

if __name__ == "__main__":
    sys.exit(record_package("torchaudio", "torchaudio", Path(__file__).parent))
