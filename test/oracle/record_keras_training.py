"""Records Keras's optimizers with their state, and its losses and metrics. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from keras import layers, losses, metrics, optimizers

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"
RANDOM = np.random.default_rng(2)
MASKS = (3, 2, 3)

OPTIMIZERS = [
    optimizers.Adagrad(), optimizers.Adagrad(0.1, 0.5, 0.1, weight_decay=0.1),
    optimizers.Adadelta(), optimizers.Adadelta(1.0, 0.5, 0.01, clipnorm=0.5),
    optimizers.Adamax(), optimizers.Adamax(0.1, 0.7, 0.6, 0.1, clipvalue=0.5),
    optimizers.Nadam(), optimizers.Nadam(0.1, 0.7, 0.6, 0.1, weight_decay=0.2),
    optimizers.Nadam(optimizers.schedules.ExponentialDecay(0.1, 3, 0.5)),
    optimizers.Lion(), optimizers.Lion(0.05, 0.5, 0.8, weight_decay=0.3),
    optimizers.Lamb(), optimizers.Lamb(0.1, 0.7, 0.6, 0.1, weight_decay=0.1, global_clipnorm=1.0),
    optimizers.Ftrl(), optimizers.Ftrl(0.2, -0.4, 0.3, 0.5, 0.2, 0.1, 0.6), optimizers.Ftrl(0.1, 0.0, weight_decay=0.1),
]
# Each with the kinds of its labels and predictions, and their shape.
LOSSES = [
    (losses.BinaryFocalCrossentropy(), "bits", "shares"),
    (losses.BinaryFocalCrossentropy(True, 0.7, 0.5, True, 0.2, reduction="sum"), "bits", "numbers"),
    (losses.BinaryFocalCrossentropy(axis=1, reduction=None), "bits", "column", MASKS),
    (losses.CategoricalFocalCrossentropy(), "one_hot", "shares"),
    (losses.CategoricalFocalCrossentropy([0.2, 1.0, 3.0], 1.5, True, 0.1), "one_hot", "numbers"),
    (losses.CategoricalFocalCrossentropy(0.5, label_smoothing=0.2, axis=1), "bits", "shares", MASKS),
    (losses.SparseCategoricalFocalCrossentropy(), "classes", "shares"),
    (losses.SparseCategoricalFocalCrossentropy([0.2, 1.0, 3.0], 1.5, True), "classes", "numbers"),
    (losses.Dice(), "bits", "shares", MASKS), (losses.Dice("sum"), "bits", "shares"), (losses.Dice(None), "bits", "shares"),
    (losses.Dice(None, axis=(1, 2)), "bits", "column", MASKS), (losses.Tversky(), "bits", "shares"),
    (losses.Tversky(0.3, 0.9, "mean_with_sample_weight", axis=-1), "bits", "shares"),
    (losses.CategoricalHinge(), "one_hot", "numbers"),
]
METRICS = [
    *[(kind(thresholds), "bits", "shares") for thresholds in (None, [0.3, 0.6])
      for kind in (metrics.TruePositives, metrics.TrueNegatives, metrics.FalsePositives, metrics.FalseNegatives)],
    *[(kind(*arguments), "bits", "shares") for arguments in ((0.55,), (0.45, 11, 1), (0.2, 1))
      for kind in (metrics.PrecisionAtRecall, metrics.RecallAtPrecision, metrics.SensitivityAtSpecificity,
                   metrics.SpecificityAtSensitivity)],
    *[(metrics.F1Score(average), "one_hot", "shares") for average in (None, "micro", "macro", "weighted")],
    (metrics.F1Score(threshold=0.4), "bits", "shares"), (metrics.FBetaScore(), "one_hot", "numbers"),
    (metrics.FBetaScore("weighted", 2.0, 0.3), "bits", "shares"), (metrics.FBetaScore("micro", 0.5), "bits", "shares"),
    *[(metrics.R2Score(*arguments), "numbers", "numbers")
      for arguments in ((), (None,), ("variance_weighted_average", 2), (None, 5))],
    (metrics.IoU(3, [0, 2]), "classes", "classes"), (metrics.MeanIoU(4), "classes", "classes"),
    (metrics.MeanIoU(2), "classes", "classes"),
    (metrics.IoU(3, [1], dtype="float32", sparse_y_true=False, sparse_y_pred=False), "one_hot", "shares"),
    (metrics.MeanIoU(3, ignore_class=1, sparse_y_pred=False), "classes", "shares", MASKS),
    (metrics.BinaryIoU(), "bits", "shares"), (metrics.BinaryIoU([1], 0.3, dtype="float32"), "bits", "shares"),
    (metrics.OneHotIoU(3, [0, 1], ignore_class=2), "one_hot", "shares"),
    (metrics.OneHotMeanIoU(3, sparse_y_pred=True), "one_hot", "classes"),
    (metrics.OneHotMeanIoU(2, axis=1), "shares", "shares", MASKS),
    (metrics.CategoricalHinge(), "one_hot", "numbers"), (metrics.LogCoshError(), "numbers", "numbers"),
    (metrics.CosineSimilarity(), "numbers", "numbers"),
]


def draw(kind, shape=(5, 3)):
    classes = RANDOM.integers(0, shape[-1], shape[:-1])
    shares = RANDOM.uniform(0.02, 0.98, shape).round(2)
    kinds = {"classes": classes, "one_hot": np.eye(shape[-1])[classes], "bits": shares.round(), "shares": shares,
             "column": shares[..., None], "numbers": shares * 6 - 3}
    return kinds[kind].astype("float32")


def listed(value):
    return np.asarray(value, "float64").round(6).tolist()


def record_optimizer(optimizer):
    variables = [keras.Variable(draw("numbers", (2, 2))), keras.Variable(np.zeros(3, "float32"))]
    start = [listed(variable) for variable in variables]
    for step in range(6):
        optimizer.apply([tf.cos(variable + step) for variable in variables], variables)
    return {"start": start, "end": [listed(variable) for variable in variables + optimizer.variables]}


def record_loss(loss, label_kind, score_kind, shape=(5, 3)):
    labels, scores = draw(label_kind, shape), tf.constant(draw(score_kind, shape))
    with tf.GradientTape() as tape:
        tape.watch(scores)
        result = loss(labels, scores)
    weights = draw("shares", tuple(result.shape) or shape[:1] + (1,) * (len(shape) - 2)) * 3
    return {"labels": listed(labels), "scores": listed(scores), "weights": listed(weights), "result": listed(result),
            "weighted": listed(loss(labels, scores, weights)), "gradient": listed(tape.gradient(result, scores))}


def record_metric(metric, label_kind, score_kind, shape=(5, 3)):
    batches = [[draw(label_kind, shape), draw(score_kind, shape)] for _ in range(2)]
    weight_shape = shape if isinstance(metric, metrics.BinaryIoU) else np.delete(shape, getattr(metric, "axis", -1) or -1)
    weights = draw("shares", tuple(weight_shape)) * 3
    results = [listed(metric(*batches[0])), listed(metric(*batches[1], sample_weight=weights))]
    return {"batches": [[listed(x) for x in batch] for batch in batches], "weights": listed(weights), "results": results}


def record_model():
    """Saved in mid-training, with an optimizer that keeps more than slots and a metric that gives a vector."""
    model = keras.Sequential([keras.Input((3,)), layers.Dense(3, "softmax")])
    measures = [metrics.F1Score(), metrics.R2Score(), metrics.OneHotMeanIoU(3, name="iou"), metrics.TruePositives(name="found")]
    model.compile(optimizers.Nadam(0.05), losses.CategoricalFocalCrossentropy(), metrics=measures)
    x, y = draw("numbers", (8, 3)), draw("one_hot", (8, 3))
    model.fit(x, y, 4, verbose=0, shuffle=False)
    model.save(OUT / "nadam.keras")
    history = model.fit(x, y, 4, 3, verbose=0, shuffle=False).history
    return {"x": listed(x), "y": listed(y), "history": {name: listed(values) for name, values in history.items()}}


def write(name, record, cases):
    rows = [{"subject": keras.saving.serialize_keras_object(case[0]), **record(*case)} for case in cases]
    (OUT / name).write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))


keras.utils.set_random_seed(2)
write("optimizer_states.jsonl", record_optimizer, [(optimizer,) for optimizer in OPTIMIZERS])
write("losses.jsonl", record_loss, LOSSES)
write("metrics.jsonl", record_metric, METRICS)
(OUT / "nadam.json").write_text(json.dumps(record_model()) + "\n")
