"""Records the results and gradients of Keras's layers over sequences, images and volumes. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from keras import layers

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras" / "spatial_layers.jsonl"
STEPS, IMAGE, VOLUME = (2, 7, 2), (1, 5, 4, 2), (1, 3, 4, 3, 2)
SMALL_IMAGE, SMALL_VOLUME = (2, 2, 3, 2), (1, 2, 1, 3, 2)

CASES = {
    STEPS: [
        layers.Conv1D(4, 3, 2, "causal", groups=2),
        layers.Conv1DTranspose(2, 3, 2, activation="tanh"), layers.Conv1DTranspose(1, 2, 3, use_bias=False),
        layers.Conv1DTranspose(1, 4, 2, "same", 1), layers.Conv1DTranspose(1, 2, padding="same", dilation_rate=3),
        layers.DepthwiseConv1D(3, 2, "same", 2), layers.DepthwiseConv1D(2, dilation_rate=3, use_bias=False),
        layers.DepthwiseConv1D(2, 2, "same", dilation_rate=3), layers.SeparableConv1D(3, 2, 2, depth_multiplier=2),
        layers.SeparableConv1D(1, 3, padding="same", dilation_rate=2), layers.SeparableConv1D(2, 2, 3, dilation_rate=2),
        layers.ZeroPadding1D(), layers.ZeroPadding1D((0, 2)), layers.Cropping1D(), layers.Cropping1D((3, 0)),
        layers.UpSampling1D(3), layers.AdaptiveMaxPooling1D(5), layers.AdaptiveAveragePooling1D(4),
        layers.AdaptiveAveragePooling1D(9),
    ],
    IMAGE: [
        layers.DepthwiseConv2D(2, 3, "same", 2, dilation_rate=(3, 2)), layers.DepthwiseConv2D(2, 2, dilation_rate=2),
        layers.SeparableConv2D(3, 3, 2, "same", depth_multiplier=2, activation="tanh"),
        layers.SeparableConv2D(2, (2, 3), dilation_rate=(2, 1), use_bias=False),
        layers.SeparableConv2D(1, 3, (1, 2), "same", dilation_rate=2),
        layers.Cropping2D(), layers.Cropping2D((2, 1)), layers.Cropping2D(((1, 0), (0, 2))),
        layers.AdaptiveMaxPooling2D((3, 2)), layers.AdaptiveAveragePooling2D(3),
    ],
    SMALL_IMAGE: [
        layers.Conv2DTranspose(1, 3, 2, "same"), layers.Conv2DTranspose(1, (2, 1), (1, 3)),
        layers.Conv2DTranspose(1, 2, 2, output_padding=(1, 0)), layers.Conv2DTranspose(1, 3, (2, 3), "same", (0, 2)),
        layers.Conv2DTranspose(1, 2, dilation_rate=(2, 1)), layers.Conv2DTranspose(3, 2, padding="same", dilation_rate=2),
        layers.UpSampling2D(), layers.UpSampling2D((3, 1)),
    ],
    (1, 2, 3, 1): [
        layers.UpSampling2D((2, 3), interpolation=name) for name in "bilinear bicubic area lanczos3 lanczos5".split()
    ],
    VOLUME: [
        layers.Conv3D(2, 2, activation="tanh"), layers.Conv3D(1, (3, 2, 1), (2, 1, 2), "same"),
        layers.Conv3D(1, 2, padding="same", dilation_rate=(2, 3, 1)), layers.Conv3D(4, 2, 2, groups=2),
        layers.MaxPooling3D(), layers.MaxPooling3D((2, 3, 1), 2, "same"), layers.AveragePooling3D(2, (1, 2, 1)),
        layers.AveragePooling3D(2, padding="same"), layers.GlobalMaxPooling3D(keepdims=True),
        layers.GlobalAveragePooling3D(), layers.Cropping3D(), layers.Cropping3D(((0, 1), (2, 0), (0, 0))),
        layers.AdaptiveMaxPooling3D(2), layers.AdaptiveAveragePooling3D((3, 3, 2)),
    ],
    SMALL_VOLUME: [
        layers.Conv3DTranspose(1, 2), layers.Conv3DTranspose(1, 3, (2, 1, 2), "same"),
        layers.Conv3DTranspose(1, (1, 2, 2), 2, output_padding=(1, 0, 1)),
        layers.Conv3DTranspose(1, 2, dilation_rate=(1, 2, 1)),
        layers.ZeroPadding3D(((1, 0), (0, 1), (0, 0))), layers.ZeroPadding3D((0, 1, 0)), layers.UpSampling3D((1, 3, 2)),
    ],
}


def wave(shape, phase):
    """Values that the test can make too, so that they need no recording."""
    return tf.constant(np.sin(np.arange(np.prod(shape)) * 1.7 + phase).reshape(shape), "float32")


def plain(value):
    return np.asarray(value, "float64").round(5).tolist()


def record(layer, shape):
    layer.build(shape)
    layer.set_weights([wave(weight.shape, 2 + index) for index, weight in enumerate(layer.weights)])

    # On the CPU, only XLA runs a dilated transposed convolution.
    @tf.function(autograph=False, jit_compile="Transpose" in type(layer).__name__ and max(layer.dilation_rate) > 1)
    def run(x):
        with tf.GradientTape() as tape:
            tape.watch(x)
            y = layer(x)
            total = tf.reduce_sum(y * wave(y.shape, 1))
        if getattr(layer, "interpolation", None) == "area":  # TensorFlow has no gradient for it.
            return y, []
        return y, tape.gradient(total, [x, *layer.weights])

    output, gradients = run(wave(shape, 0))
    subject = keras.saving.serialize_keras_object(layer)
    found = {"subject": subject, "shape": shape, "output": plain(output), "gradients": [plain(one) for one in gradients]}
    return json.dumps(found, separators=(",", ":")) + "\n"


OUT.write_text("".join(record(layer, shape) for shape, group in CASES.items() for layer in group))
