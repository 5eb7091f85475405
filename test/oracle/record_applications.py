"""Records what test/keras/applications_test.rb compares with."""

import hashlib
import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from applications import outline
from keras.src.applications import convnext, inception_resnet_v2

FIXTURES = pathlib.Path(__file__).parent.parent / "fixtures" / "keras"
OUTLINED = [
    ("MobileNetV2", {"alpha": 0.35}),
    ("MobileNetV2", {"alpha": 1.3, "include_top": False, "pooling": "max", "input_shape": [33, 64, 1]}),
    ("MobileNetV3Small", {}),
    ("MobileNetV3Small", {"alpha": 1.25, "minimalistic": True, "dropout_rate": 0, "include_preprocessing": False}),
    ("MobileNetV3Large", {"alpha": 0.75, "include_top": False, "pooling": "avg"}),
    ("EfficientNetB2", {"classes": 3}),
    ("ResNet50", {"include_top": False}),
]


def noise(shape, seed):
    return tf.raw_ops.StatelessRandomNormal(shape=list(shape), seed=[seed, 0])


def outlined(member, options):
    model = getattr(keras.applications, member)(weights=None, **options)
    digest = hashlib.sha256("\n".join(outline(model)).encode()).hexdigest()[:16]
    return {"member": member, "options": options, "name": model.name, "layers": len(model.layers), "digest": digest}


def forward_pass():
    """While training, each batch is normalized by its own statistics, so any weights give lively outputs."""
    model = keras.applications.MobileNetV2((64, 64, 3), 0.35, weights=None, classes=3, classifier_activation=None)
    for index, weight in enumerate(model.trainable_weights):
        weight.assign(noise(weight.shape, index))
    return model(noise([3, 64, 64, 3], -1), training=True).numpy().tolist()


def preprocessed():
    pixels = np.array([[[0, 100, 255], [30, 20, 10]]], "float32")
    homes = {"MobileNetV2": "mobilenet_v2", "MobileNetV3Small": "mobilenet_v3", "EfficientNetB0": "efficientnet",
             "ResNet50": "resnet"}
    return {member: getattr(keras.applications, home).preprocess_input(pixels.copy()).tolist()
            for member, home in homes.items()}


def own_layers():
    inputs = keras.Input([2])
    scale = convnext.LayerScale(0.5, 2, name="scale")
    residual = convnext.StochasticDepth(0.25, name="depth")(scale(inputs))
    model = keras.Model(inputs, inception_resnet_v2.CustomScaleLayer(0.1, name="sum")([inputs, residual]))
    scale.set_weights([np.array([2, -3])])
    model.save(FIXTURES / "application_layers.keras")
    return model(np.array([[1.0, 2.0]])).numpy().tolist()


records = {"outlines": [outlined(*case) for case in OUTLINED], "forward_pass": forward_pass(),
           "preprocessed": preprocessed(), "own_layers": own_layers()}
(FIXTURES / "applications.json").write_text(json.dumps(records) + "\n")
