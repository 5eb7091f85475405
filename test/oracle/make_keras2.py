"""Writes the Keras 2 files of test/fixtures/keras. It needs the package tf-keras, so `rake oracle` leaves it out."""

import json
import pathlib

import numpy as np
import tf_keras as keras
from tf_keras import layers

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"
RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-1, 1, (2, 4, 3)).round(2).astype("float32")


def functional():
    """Shared layers, nested models that are called twice, and tensors among a call's keywords."""
    steps, inner_steps, shared = keras.Input((4, 3)), keras.Input((4, 3)), layers.Dense(3)
    inner = keras.Model(inner_steps, layers.Dense(3, "tanh")(inner_steps))
    stack = keras.Sequential([layers.Conv1D(3, 1, input_shape=(4, 3)), layers.BatchNormalization(), layers.LeakyReLU(0.1)])
    x = layers.Add()([inner(inner(shared(steps))), stack(stack(shared(steps)))])
    x = layers.LayerNormalization()(layers.MultiHeadAttention(1, 2)(x, steps))
    sequence, state, _ = layers.LSTM(2, return_sequences=True, return_state=True)(x)
    head = keras.Sequential([layers.Dropout(0.1), layers.Dense(2)])
    model = keras.Model(steps, head(layers.GRU(2)(sequence, initial_state=state)))
    model.compile("adam", keras.losses.MeanSquaredError(), metrics=["mae", keras.metrics.RootMeanSquaredError()])
    return model


def sequential():
    """It has no Input, and its optimizer has taken a step."""
    model = keras.Sequential([layers.Reshape((4, 3, 1)), layers.DepthwiseConv2D(2), layers.Flatten(), layers.Dense(2)])
    model.compile("adam", "mse")
    model.fit(X, X[:, 0, :2], verbose=0)
    return model


keras.utils.set_random_seed(2)
record = {"x": X.tolist()}
for make in (functional, sequential):
    model = make()
    model.set_weights([RANDOM.uniform(0.1 if weight.ndim == 1 else -1, 1, weight.shape) for weight in model.get_weights()])
    model.save(str(OUT / f"keras2_{make.__name__}.keras"))
    record[make.__name__] = model(X).numpy().tolist()
(OUT / "keras2.json").write_text(json.dumps(record) + "\n")
