"""Records Keras's layers for images and sound, and its wrappers of them, in training. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
from keras import layers

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras" / "image_layers.jsonl"
MEL = {"num_mel_bins": 3, "sampling_rate": 8000}

# Equal bounds leave a random layer one choice.
CASES = {
    (2, 4, 5, 1): [
        layers.Resizing(2, 3), layers.Resizing(3, 2, "bicubic", antialias=True),
        layers.Resizing(3, 2, "nearest", crop_to_aspect_ratio=True), layers.Resizing(1, 3, crop_to_aspect_ratio=True),
        layers.Resizing(4, 2, pad_to_aspect_ratio=True, fill_value=3), layers.Resizing(2, 5, pad_to_aspect_ratio=True),
        layers.CenterCrop(1, 2), layers.CenterCrop(5, 2), layers.CenterCrop(2, 6),
        layers.RandomCrop(4, 2), layers.RandomCrop(5, 2), layers.RandomCrop(2, 6),
        layers.RandomRotation((0.1, 0.1)), layers.RandomTranslation((0.3, 0.3), (-0.1, -0.1), "wrap"),
        layers.RandomZoom((0.4, 0.4), (-0.3, -0.3), "nearest"),
        layers.RandomBrightness((-0.2, -0.2), (-1, 1)), layers.RandomContrast((-0.5, 0.5), (-1, 1)),
        layers.Pipeline([layers.CenterCrop(2, 2), layers.RandomBrightness((0.1, 0.1)), layers.Dense(1)]),
        layers.SpectralNormalization(layers.Conv2D(2, 3), power_iterations=3),
    ],
    (3, 4, 2): [
        layers.Resizing(2, 2, "lanczos3"), layers.CenterCrop(2, 1), layers.RandomContrast((-0.5, 0.5)),
        layers.RandomRotation((-0.2, -0.2), "constant", "nearest", fill_value=2), layers.RandomZoom((0.5, 0.5)),
        layers.RandomTranslation(0, (0.4, 0.4), "constant"), layers.SpectralNormalization(layers.Dense(2)),
    ],
    (2, 40): [
        layers.MelSpectrogram(16, 8, top_db=10.0, ref_power=2.0, **MEL),
        layers.MelSpectrogram(16, 12, 11, "hamming", min_freq=300, max_freq=3000, power_to_db=False, **MEL),
    ],
    (30,): [
        layers.MelSpectrogram(15, 7, 8, None, mag_exp=1.0, min_power=0.5, **MEL),
        layers.MelSpectrogram(8, 9, 3, [0.5, 1.0, 0.25], **MEL),
    ],
}


def wave(shape, phase):
    """Values that the test can make too, so that they need no recording."""
    return np.sin(np.arange(np.prod(shape)) * 1.7 + phase).reshape(shape).astype("float32")


def plain(value):
    return np.asarray(value, "float64").round(5).tolist()


def record(layer, shape):
    layer(wave(shape, 0))
    layer.set_weights([wave(weight.shape, 2 + index) for index, weight in enumerate(layer.weights)])
    subject = keras.saving.serialize_keras_object(layer)
    output = plain(layer(wave(shape, 0), training=True))
    found = {"subject": subject, "shape": shape, "output": output, "weights": [plain(one) for one in layer.get_weights()]}
    return json.dumps(found, separators=(",", ":")) + "\n"


OUT.write_text("".join(record(layer, shape) for shape, group in CASES.items() for layer in group))
