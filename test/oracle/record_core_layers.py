"""Records plain layers, activations and constraints with their gradients. `rake oracle` runs it."""

import json
import warnings

import numpy as np
import tensorflow as tf
from keras import activations, constraints, layers
from record_keras import OUT, ROWS, described, draw, plain

warnings.filterwarnings("ignore", "You passed `rms_scaling")
STEPS, SQUARE, IMAGE = (2, 3, 4), (2, 3, 3), (2, 2, 3, 4)
NAMES = """celu glu log_sigmoid sparse_sigmoid hard_tanh tanh_shrink hard_shrink soft_shrink sparse_plus squareplus
    sparsemax""".split()

LAYERS = [
    *[(layers.Activation(name), ROWS) for name in NAMES],
    (layers.ELU(), ROWS), (layers.ELU(0.3), ROWS), (layers.Identity(), ROWS), (layers.ActivityRegularization(0.1, 0.3), ROWS),
    (layers.Permute((3, 1, 2)), IMAGE), (layers.RepeatVector(2), ROWS),
    (layers.Dot(1), ROWS, ROWS), (layers.Dot(-1, True), STEPS, (2, 2, 4)), (layers.Dot((1, 2)), STEPS, (2, 2, 3)),
    (layers.Dot((1, -2), True), (2, 3), STEPS), (layers.Dot((2, 1)), IMAGE, (2, 3)), (layers.Dot((3, 1)), IMAGE, (2, 4, 1, 2)),
    (layers.EinsumDense("ab,bc->ac", 2, "tanh", "c"), ROWS), (layers.EinsumDense("abc,cde->abde", (None, 2, 2), bias_axes="d"), STEPS),
    (layers.EinsumDense("...x,xy->...y", 2, bias_axes="y"), IMAGE), (layers.EinsumDense("ab...,bc->ac...", 3, bias_axes="c"), IMAGE),
    (layers.EinsumDense("abc,bcd->abd", (3, 2), bias_axes="db"), STEPS), (layers.EinsumDense("abcd,cde->abe", (None, 2)), IMAGE),
    (layers.GaussianNoise(0.0), ROWS), (layers.GaussianDropout(0.0), ROWS), (layers.AlphaDropout(0.0, (None, 1)), ROWS),
    (layers.SpatialDropout1D(0.0), STEPS), (layers.SpatialDropout2D(0.0, "channels_first"), IMAGE),
    (layers.SpatialDropout3D(0.0), (1, 1, 2, 2, 2)),
    (layers.GroupNormalization(2), IMAGE), (layers.GroupNormalization(-1, center=False), STEPS),
    (layers.GroupNormalization(2, 1, 0.1, scale=False), (2, 4, 3)), (layers.GroupNormalization(1, -2), IMAGE),
    (layers.UnitNormalization(), STEPS), (layers.UnitNormalization([1, 2]), IMAGE),
    (layers.RMSNormalization(), STEPS), (layers.RMSNormalization([1, 2], 0.1), STEPS), (layers.RMSNormalization(1), SQUARE),
    (layers.LayerNormalization(1, scale=False, rms_scaling=True), STEPS), (layers.BatchNormalization(renorm=True), STEPS),
    (layers.BatchNormalization(1, 0.7, center=False, renorm=True, renorm_momentum=0.6,
                               renorm_clipping={"rmin": 1.2, "rmax": 1.5, "dmax": 0.3}), STEPS),
    (layers.BatchNormalization(scale=False, renorm=True, renorm_clipping={"rmax": 1.1}), ROWS),
]
FUNCTIONS = [
    ("relu", {"negative_slope": 0.1, "max_value": 1.2, "threshold": 0.4}), ("leaky_relu", {"negative_slope": 0.4}),
    ("celu", {"alpha": 0.4}), ("gelu", {"approximate": True}), ("glu", {"axis": 0}), ("hard_shrink", {"threshold": 1.1}),
    ("soft_shrink", {"threshold": 1.1}), ("squareplus", {"b": 2}), ("softmax", {"axis": 1}), ("log_softmax", {"axis": 0}),
    ("sparsemax", {"axis": 1}),
]
CONSTRAINTS = [
    constraints.NonNeg(), constraints.MaxNorm(0.7), constraints.MaxNorm(1.5, [0, 1]), constraints.UnitNorm(-1),
    constraints.UnitNorm(None), constraints.MinMaxNorm(0.8, 0.9), constraints.MinMaxNorm(1, 1.1, 0.4, 2),
]


def draw_input(shape):
    """Beyond the bends of the activations, and never on one."""
    return draw(shape) * 2 + np.float32(0.003)


def record_layer(layer, *shapes):
    inputs = [tf.constant(draw_input(shape)) for shape in shapes]
    argument = inputs if len(inputs) > 1 else inputs[0]
    layer(argument)
    weights = [draw(weight.shape, -1 if weight.trainable else 0.2) for weight in layer.weights]
    layer.set_weights(weights)
    inference = layer(argument)
    with tf.GradientTape() as tape:
        tape.watch(inputs)
        training = layer(argument, training=True)
        loss = tf.reduce_sum(tf.sin(training)) + sum(layer.losses)
    gradients = tape.gradient(loss, inputs + layer.trainable_weights)
    return {"inputs": plain(inputs), "weights": plain(weights), "inference": plain(inference), "loss": plain(loss),
            "gradients": plain(gradients), "after": plain(layer.get_weights())}


def record_function(name, options):
    x = draw_input(STEPS)
    return {"name": name, "options": options, "x": plain(x), "y": plain(getattr(activations, name)(tf.constant(x), **options))}


def record_constraint(constraint):
    x = draw(STEPS)
    return {"x": plain(x), "y": plain(constraint(x))}


(OUT / "core_layers.jsonl").write_text("".join(described(record_layer, *case) for case in LAYERS))
(OUT / "activations.jsonl").write_text("".join(json.dumps(record_function(*case)) + "\n" for case in FUNCTIONS))
(OUT / "constraints.jsonl").write_text("".join(described(record_constraint, case) for case in CONSTRAINTS))
