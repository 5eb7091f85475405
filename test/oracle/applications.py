"""Keras's side of test/slow/applications.rb.

    applications.py write FOLDER PATTERN   saves models with random weights, and their answers
    applications.py read FOLDER            loads what the gem saved again, and prints its answers
"""

import json
import pathlib
import re
import sys
import time
from unittest import mock

import h5py
import keras
import numpy as np
import tensorflow as tf
from keras.src.applications import convnext, efficientnet
from keras.src.legacy.saving import legacy_h5_format

# One odd size and one even, since strided layers pad them differently.
SMALL = (35, 40, 3)
TOP = {"weights": None, "classes": 10, "classifier_activation": None}
FAMILIES = {
    "ConvNeXtTiny": SMALL, "DenseNet121": SMALL, "EfficientNetB0": SMALL, "EfficientNetV2B0": SMALL,
    "InceptionResNetV2": (75, 75, 3), "InceptionV3": (75, 75, 3), "MobileNet": SMALL, "MobileNetV2": SMALL,
    "MobileNetV3Small": SMALL, "NASNetMobile": (32, 32, 3), "ResNet50": SMALL, "ResNet50V2": SMALL,
    "VGG16": SMALL, "VGG19": SMALL, "Xception": (71, 71, 3),
}
MEMBERS = ["MobileNetV2", "MobileNetV3Small", "MobileNetV3Large", "ResNet50", "ResNet101", "ResNet152",
           *(f"EfficientNetB{number}" for number in range(8))]
SETTINGS = ["epsilon", "momentum", "rate", "noise_shape", "activation", "max_value", "strides", "padding", "scale",
            "offset"]
random = np.random.default_rng(0)


def outline(model):
    """A line for each layer, as test/support/model_outline.rb writes it."""
    lines = []
    for layer in model.layers:
        config = layer.get_config()
        kind = type(layer).__name__
        unnumbered = re.sub(r"_\d+$", "", layer.name)
        name = unnumbered if unnumbered.replace("_", "") == kind.lower() else layer.name
        first = config.get("kernel_initializer") or config.get("depthwise_initializer") or {}
        facts = [name, kind, layer.output.shape, [weight.shape for weight in layer.weights],
                 [config.get(key) for key in SETTINGS], first.get("class_name"), first.get("config", {}).get("scale")]
        lines.append(" ".join(f"{x:.5g}" if isinstance(x, (int, float)) else x for x in flat(facts)))
    return lines


def flat(value):
    if isinstance(value, (list, tuple, tf.TensorShape)):
        return [leaf for item in value for leaf in flat(item)]
    return [] if value is None else [value]


def enliven(model, images):
    """Keras's first weights give nearly the same output for any image. These keep each layer's signal alive."""
    for layer in model._flatten_layers():
        for weight in layer._trainable_variables:
            if len(weight.shape) > 1:
                inputs = weight.shape[:2] if isinstance(layer, keras.layers.DepthwiseConv2D) else weight.shape[:-1]
                weight.assign(random.standard_normal(weight.shape, "float32") * float(2 / np.prod(inputs)) ** 0.5)
            elif weight.name in ("bias", "beta"):
                weight.assign(random.normal(0.1, 0.2, weight.shape))
            else:
                weight.assign(random.uniform(0.5, 1.0, weight.shape))
        if isinstance(layer, keras.layers.Normalization) and layer.weights:
            layer.adapt(images / 255)

    norms = {layer: layer.momentum for layer in model.layers if isinstance(layer, keras.layers.BatchNormalization)}
    for layer in norms:
        layer.momentum = 0.0
    if norms:
        model(images, training=True)
    for layer, momentum in norms.items():
        layer.momentum = momentum
        layer.moving_variance.assign(layer.moving_variance * random.uniform(1.0, 1.1, layer.moving_variance.shape))


def new_images(shape):
    """Noise around a colour of its own for each, so that pooling does not make them alike."""
    return np.round(random.uniform(0, 128, (6, *shape)) + random.uniform(0, 127, (6, 1, 1, 3))).astype("float32")


def whole_model(model, path):
    images = new_images(model.input.shape[1:])
    enliven(model, images)
    model.save(f"{path}.keras")
    with tf.GradientTape() as tape:
        outputs = model(images[:2])
        loss = tf.reduce_sum(outputs * outputs)
    gradients = tape.gradient(loss, model.trainable_weights)
    return {"images": images[:2].tolist(), "outputs": outputs.numpy().tolist(),
            "gradient_norms": [float(tf.norm(gradient)) for gradient in gradients]}


def save_weights(model, path):
    model.save_weights(f"{path}.weights.h5")


def save_as_published(model, path):
    with h5py.File(f"{path}.h5", "w") as file:
        legacy_h5_format.save_weights_to_hdf5_group(file, model)


def weights_alone(member, path, save):
    model = getattr(keras.applications, member)(input_shape=SMALL, **TOP)
    images = new_images(SMALL)
    enliven(model, images)
    save(model, path)
    return {"images": images[:2].tolist(), "outputs": model(images[:2]).numpy().tolist(), "outline": outline(model)}


def as_from_imagenet(path):
    """Keras makes its model for weights="imagenet", with a local file in place of the download."""
    options = {"input_shape": SMALL, "include_top": False, "pooling": "avg"}
    model = keras.applications.EfficientNetB0(weights=None, **options)
    images = new_images(SMALL)
    enliven(model, images)
    model.layers[2].set_weights([np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225]), np.array(0)])
    model.save_weights(f"{path}.weights.h5")
    with mock.patch.object(efficientnet.file_utils, "get_file", return_value=f"{path}.weights.h5"):
        model = keras.applications.EfficientNetB0(weights="imagenet", **options)
    return {"images": images[:2].tolist(), "outputs": model(images[:2]).numpy().tolist(), "outline": outline(model)}


def cases():
    for name, shape in FAMILIES.items():
        make = getattr(keras.applications, name)
        yield f"model.{name}", lambda path: whole_model(make(input_shape=shape, **TOP), path)
    # No named member has StochasticDepth.
    yield "model.ConvNeXt", lambda path: whole_model(
        convnext.ConvNeXt([1, 1, 2, 1], [8, 8, 16, 16], drop_path_rate=0.3, input_shape=SMALL, **TOP), path)
    for member in MEMBERS:
        yield f"weights.{member}", lambda path: weights_alone(member, path, save_weights)
    for member in ["MobileNetV2", "MobileNetV3Small", "EfficientNetB0", "ResNet50"]:
        yield f"legacy.{member}", lambda path: weights_alone(member, path, save_as_published)
    yield "imagenet.EfficientNetB0", as_from_imagenet


def write(folder, pattern):
    for name, run in cases():
        if re.search(pattern, name):
            keras.backend.clear_session()
            (folder / f"{name}.json").write_text(json.dumps(run(folder / name)))


def read(folder):
    answers = {}
    for path in sorted(folder.glob("*.again.keras")):
        name = path.name.removesuffix(".again.keras")
        images = np.array(json.loads((folder / f"{name}.json").read_text())["images"], "float32")
        start = time.process_time()
        model = keras.models.load_model(path)
        answers[name] = {"seconds": time.process_time() - start, "outputs": model(images).numpy().tolist()}
    print(json.dumps(answers))


if __name__ == "__main__":
    {"write": write, "read": read}[sys.argv[1]](pathlib.Path(sys.argv[2]), *sys.argv[3:])
