"""Writes the models of rows/models.rb into the folder that MODELS names, unless they are there.

Their weights are random, which changes no time.
"""

import os
import tempfile

import keras
import numpy as np
import tensorflow as tf
from keras import layers

# Each stage of MobileNet V2: how many times a block widens, its filters, the number of blocks, and the first's stride.
STAGES = [(1, 16, 1, 1), (6, 24, 2, 2), (6, 32, 3, 2), (6, 64, 4, 2), (6, 96, 3, 1), (6, 160, 3, 2), (6, 320, 1, 1)]
PHOTO = (224, 224, 3)


def tabular(path):
    amounts = keras.Input((4,), name="amounts")
    plan = keras.Input((1,), dtype="int64", name="plan")
    trial = keras.Input((1,), dtype="bool", name="trial")
    normalize = layers.Normalization()
    normalize.adapt(np.random.rand(100, 4))
    features = [normalize(amounts), layers.Flatten()(layers.Embedding(5, 3)(plan)), keras.ops.cast(trial, "float32")]
    hidden = layers.Dense(16, "relu")(layers.Concatenate()(features))
    outputs = {"churn": layers.Dense(1, "sigmoid")(hidden), "value": layers.Dense(1)(hidden)}
    keras.Model({"amounts": amounts, "plan": plan, "trial": trial}, outputs).export(path, verbose=False)


def convolve(x, filters, size=1, stride=1, activation="relu6"):
    return layers.Conv2D(filters, size, stride, "same", activation=activation, kernel_initializer="he_normal")(x)


def block(x, widening, filters, stride):
    y = convolve(x, x.shape[-1] * widening) if widening > 1 else x
    # Keeps the values near 1. Keras's default shrinks them to subnormal floats, which some engines are slow on.
    kernel = keras.initializers.RandomNormal(stddev=0.4)
    y = layers.DepthwiseConv2D(3, stride, "same", activation="relu6", depthwise_initializer=kernel)(y)
    y = convolve(y, filters, activation=None)
    return x + y if x.shape == y.shape else y


def mobilenet_v2(batch_size=None):
    """As it is served: with each batch normalization folded into a bias."""
    images = keras.Input(PHOTO, batch_size, name="images")
    x = convolve(images, 32, 3, 2)
    for widening, filters, count, stride in STAGES:
        for index in range(count):
            x = block(x, widening, filters, stride if index == 0 else 1)
    probabilities = layers.Dense(1001, "softmax")(layers.GlobalAveragePooling2D()(convolve(x, 1280)))
    model = keras.Model(images, {"probabilities": probabilities})
    for layer in model.layers:
        if hasattr(layer, "bias"):
            layer.bias.assign(np.random.normal(0, 0.1, layer.bias.shape))
    return model


def write_quantized(model, dtype, path):
    with tempfile.TemporaryDirectory() as folder:
        model.export(folder, verbose=False)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder, signature_keys=["serving_default"])
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: [[np.random.rand(1, *model.input_shape[1:]).astype("float32")]]
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = dtype
        with open(path, "wb") as file:
            file.write(converter.convert())


def tiny():
    return keras.Sequential([keras.Input((1,)), layers.Dense(16, "relu"), layers.Dense(16, "relu"), layers.Dense(1)])


MODELS = {
    "tabular": tabular,
    "mobilenet": lambda path: mobilenet_v2().export(path, verbose=False),
    "mobilenet_uint8.tflite": lambda path: write_quantized(mobilenet_v2(batch_size=1), tf.uint8, path),
    "tiny_int8.tflite": lambda path: write_quantized(tiny(), tf.int8, path),
}

home = os.environ["MODELS"]
os.makedirs(home, exist_ok=True)
for name, write in MODELS.items():
    if not os.path.exists(os.path.join(home, name)):
        keras.utils.set_random_seed(0)
        draft = os.path.join(home, f"draft-{name}")
        write(draft)
        os.rename(draft, os.path.join(home, name))
