"""Records AUC, Precision and Recall with their options, compute_loss, and the gradients of warps. `rake oracle` runs it."""

import itertools
import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from keras import layers, metrics

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"
RANDOM = np.random.default_rng(5)
WEIGHTS = [0.5, 2.0, 1.0]

METRICS = [
    *[metrics.AUC(20, curve, method, multi_label=apart) for curve, method, apart in
      itertools.product(("ROC", "PR", "PRGAIN"), ("interpolation", "minoring", "majoring"), (False, True))],
    metrics.AUC(), metrics.AUC(2), metrics.AUC(curve="PR", from_logits=True),
    metrics.AUC(thresholds=[0.7, 0.1, 0.4]), metrics.AUC(curve="PR", thresholds=[0.25, 0.5, 0.75]),
    metrics.AUC(label_weights=WEIGHTS), metrics.AUC(curve="PR", thresholds=[0.3, 0.4], label_weights=WEIGHTS),
    metrics.AUC(multi_label=True, num_labels=3, label_weights=WEIGHTS, from_logits=True),
    metrics.AUC(curve="PR", thresholds=[0.2, 0.6], multi_label=True, label_weights=WEIGHTS),
    *[kind(*arguments) for kind in (metrics.Precision, metrics.Recall) for arguments in
      ((None, 1), (None, 2), (0.6, 2), ([0.2, 0.7], 1), (None, None, 1), ([0.2, 0.7], None, -1), (None, 2, 0), (0.4, 2, 2))],
]
WARPS = [
    layers.RandomRotation((0.1, 0.1)), layers.RandomRotation((0.3, 0.3), "constant", "nearest", fill_value=2.0),
    layers.RandomZoom((0.3, 0.3), (-0.2, -0.2), "nearest"), layers.RandomTranslation((0.2, 0.2), (-0.3, -0.3), "wrap"),
]


def listed(value):
    return np.asarray(value, "float64").round(6).tolist()


def draw(low, high, *shape):
    return RANDOM.uniform(low, high, shape).round(3).astype("float32")


# The second batch has scores outside 0 to 1, and a tie.
BATCHES = [[draw(0, 1, 12, 3).round(), draw(*bounds, 12, 3)] for bounds in ((0, 1), (-0.5, 1.5))]
BATCHES[1][1][0] = 0.8
SAMPLE_WEIGHTS = draw(0, 3, 12)


def record_metric(metric):
    results = [metric(*BATCHES[0]), metric(*BATCHES[1], sample_weight=SAMPLE_WEIGHTS)]
    return {"subject": keras.saving.serialize_keras_object(metric), "results": [listed(x) for x in results]}


def record_warp(layer):
    images = tf.reshape(tf.sin(tf.range(24.0)), [2, 3, 4, 1])
    with tf.GradientTape() as tape:
        tape.watch(images)
        total = tf.reduce_sum(tf.square(layer(images, training=True)))
    return {"subject": keras.saving.serialize_keras_object(layer), "gradient": listed(tape.gradient(total, images))}


def record_file():
    model = keras.Sequential([keras.Input((3,)), layers.Dense(3, "sigmoid")])
    model.compile("sgd", "binary_crossentropy", metrics=[
        metrics.AUC(curve="PR", thresholds=[0.3, 0.5, 0.6], name="pr"), metrics.Precision(top_k=2, name="best"),
        metrics.AUC(30, summation_method="minoring", multi_label=True, label_weights=WEIGHTS, name="apart"),
        metrics.Recall(class_id=1, name="second")])
    labels, x = BATCHES[1]
    figures = model.evaluate(x, labels, 5, verbose=0, return_dict=True)
    model.save(OUT / "curves.keras")
    return {name: listed(figure) for name, figure in figures.items()}


class Overriding(keras.Model):
    def __init__(self):
        super().__init__()
        self.near = layers.Dense(3, kernel_initializer="ones", kernel_regularizer="l2", activity_regularizer="l1")
        self.far = layers.Dense(3, kernel_initializer="zeros")
        self.gap = metrics.Mean(name="gap")

    def call(self, x):
        return {"far": self.far(x), "near": self.near(x)}

    def compute_loss(self, x, y, y_pred, sample_weight, training=True):
        gap = tf.reduce_mean(tf.square(y_pred["near"] - x))
        self.gap.update_state(gap)
        return super().compute_loss(x, y, y_pred, sample_weight) + gap * (0.5 if training else 0.1)


def record_overriding():
    model = Overriding()
    model.compile("sgd", {"near": "mse", "far": "mae"}, loss_weights={"near": 1.0, "far": 2.0},
                  weighted_metrics={"far": ["mse"]})
    labels, x = BATCHES[0]
    y = {"near": labels, "far": x}
    history = model.fit(x, y, 4, 2, verbose=0, shuffle=False, sample_weight=SAMPLE_WEIGHTS, validation_data=(x, y))
    return {name: listed(values) for name, values in history.history.items()}


keras.utils.set_random_seed(5)
record = {
    "batches": listed(BATCHES), "weights": listed(SAMPLE_WEIGHTS), "file": record_file(), "overriding": record_overriding(),
    "metrics": [record_metric(metric) for metric in METRICS], "warps": [record_warp(layer) for layer in WARPS],
}
(OUT / "curves.json").write_text(json.dumps(record, separators=(",", ":")).replace('{"subject"', '\n{"subject"') + "\n")
