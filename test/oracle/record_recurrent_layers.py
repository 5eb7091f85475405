"""Records the results and gradients of Keras's recurrent layers and wrappers. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from keras import layers
from keras.layers import GRU, LSTM, RNN, Bidirectional, GRUCell, LSTMCell, SimpleRNN, SimpleRNNCell, TimeDistributed

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras" / "recurrent_layers.jsonl"
STEPS = (2, 4, 2)
ALL = {"return_sequences": True}
MASK = [[True, False, True, False], [False, True, True, True]]
MASKED = {"mask": MASK}

# A layer, the shape of its input, and a mask or the sizes of an initial state.
CASES = [
    (LSTM(2, return_state=True, **ALL), STEPS, MASKED),
    (LSTM(2, zero_output_for_mask=True, go_backwards=True), STEPS, {**MASKED, "state": [2, 2]}),
    (GRU(2, go_backwards=True, **ALL), STEPS, {**MASKED, "state": [2]}),
    (GRU(2, zero_output_for_mask=True, reset_after=False, **ALL), STEPS, MASKED),
    (LSTM(2, stateful=True), STEPS, {}),
    (SimpleRNN(3, "softsign", False, return_state=True), STEPS, {}),
    (RNN(SimpleRNNCell(2), go_backwards=True, **ALL), STEPS, MASKED),
    (RNN(LSTMCell(2, use_bias=False), return_state=True), STEPS, {"state": [2, 2]}),
    (RNN(GRUCell(2, reset_after=False), stateful=True), STEPS, {}),
    (RNN([LSTMCell(3), GRUCell(2)], return_state=True, **ALL), STEPS, MASKED),
    (Bidirectional(LSTM(2, return_state=True, **ALL)), STEPS, {**MASKED, "state": [2, 2, 2, 2]}),
    (Bidirectional(GRU(2, **ALL), "sum"), STEPS, {}),
    (Bidirectional(SimpleRNN(2, stateful=True), "mul"), STEPS, {}),
    (Bidirectional(RNN(SimpleRNNCell(2)), "ave"), STEPS, MASKED),
    (Bidirectional(SimpleRNN(1, **ALL), None, backward_layer=GRU(2, go_backwards=True, **ALL)), STEPS, MASKED),
    (TimeDistributed(layers.Conv1D(2, 2)), (2, 2, 3, 1), {}),
    (TimeDistributed(layers.BatchNormalization(momentum=0.5)), (3, 2, 2), {}),
    (TimeDistributed(SimpleRNN(2)), (2, 2, 4, 1), {"mask": [MASK, MASK[::-1]]}),
    (layers.ConvLSTM1D(2, 2, 2, "same", return_state=True, **ALL), (2, 4, 3, 1), MASKED),
    (layers.ConvLSTM1D(1, 2, dilation_rate=2, stateful=True), (2, 2, 4, 2), {}),
    (layers.ConvLSTM2D(1, (2, 3), (2, 1), go_backwards=True), (1, 2, 5, 4, 2), {}),
    (layers.ConvLSTM3D(1, 2, use_bias=False), (1, 2, 3, 2, 3, 1), {}),
]


def wave(shape, phase):
    """Values that the test can make too, so that they need no recording."""
    return tf.constant(np.sin(np.arange(np.prod(shape)) * 1.7 + phase).reshape(shape), "float32")


def plain(values):
    return [np.asarray(value, "float64").round(5).tolist() for value in values]


def record(layer, shape, given):
    options = {"mask": tf.constant(given["mask"])} if "mask" in given else {}
    if "state" in given:
        options["initial_state"] = [wave((shape[0], size), 5 + index) for index, size in enumerate(given["state"])]
    layer.build(shape)
    for index, weight in enumerate(layer.trainable_weights):
        weight.assign(wave(weight.shape, 2 + index))

    x = wave(shape, 0)
    with tf.GradientTape() as tape:
        tape.watch(x)
        outputs = keras.tree.flatten(layer(x, training=True, **options))
        total = sum(tf.reduce_sum(y * wave(y.shape, 1)) for y in outputs)
    gradients = tape.gradient(total, [x, *layer.trainable_weights])
    # A second call shows what the first has left behind.
    again = keras.tree.flatten(layer(x, **options))[:1]
    found = {"subject": keras.saving.serialize_keras_object(layer), "shape": shape, **given,
             "outputs": plain(outputs), "gradients": plain(gradients), "again": plain(again)[0]}
    return json.dumps(found, separators=(",", ":")) + "\n"


OUT.write_text("".join(record(*case) for case in CASES))
