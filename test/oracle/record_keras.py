"""Records what Python Keras computes into test/fixtures/keras. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from keras import layers, losses, metrics, optimizers
from keras.optimizers import schedules

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"
RANDOM = np.random.default_rng(1)
ROWS, STEPS, IMAGE = (3, 4), (2, 5, 4), (2, 5, 5, 2)

LAYERS = [
    *[(layers.Activation(name), ROWS) for name in "linear relu relu6 leaky_relu elu selu gelu silu mish sigmoid".split()],
    *[(layers.Activation(name), ROWS) for name in "hard_sigmoid hard_silu tanh exponential softplus softsign".split()],
    *[(layers.Activation(name), ROWS) for name in ("softmax", "log_softmax")],
    (layers.Dense(3, "tanh"), ROWS), (layers.Dense(2, use_bias=False), STEPS),
    (layers.Conv1D(2, 3, activation="relu"), STEPS), (layers.Conv1D(2, 2, padding="causal", dilation_rate=2), STEPS),
    (layers.Conv2D(3, 3, 2, "same"), IMAGE), (layers.Conv2D(2, (2, 1), dilation_rate=2), IMAGE),
    (layers.Conv2D(4, 2, groups=2), IMAGE), (layers.DepthwiseConv2D(3, 2, "same", 2), IMAGE),
    (layers.MaxPooling1D(), STEPS), (layers.AveragePooling1D(2, padding="same"), STEPS),
    (layers.MaxPooling2D(3, 1, "same"), IMAGE), (layers.AveragePooling2D(2), IMAGE),
    (layers.GlobalMaxPooling1D(), STEPS), (layers.GlobalAveragePooling1D(), STEPS),
    (layers.GlobalMaxPooling2D(), IMAGE), (layers.GlobalAveragePooling2D(keepdims=True), IMAGE),
    (layers.Flatten(), IMAGE), (layers.Reshape((-1, 2)), STEPS), (layers.ZeroPadding2D(((0, 1), (2, 0))), IMAGE),
    (layers.Dropout(0.0), ROWS), (layers.BatchNormalization(momentum=0.8), IMAGE),
    (layers.BatchNormalization(axis=1, center=False), STEPS), (layers.LayerNormalization(), STEPS),
    (layers.LayerNormalization(axis=[1, 2], scale=False), STEPS), (layers.Embedding(3, 2), ROWS),
    (layers.LSTM(3), STEPS), (layers.LSTM(2, return_sequences=True, return_state=True, go_backwards=True), STEPS),
    (layers.GRU(3, return_sequences=True), STEPS), (layers.GRU(2, reset_after=False, return_state=True), STEPS),
    (layers.MultiHeadAttention(2, 3), STEPS, (2, 3, 2)),
    (layers.MultiHeadAttention(2, 2, value_dim=3, output_shape=5, use_bias=False), STEPS, (2, 3, 2), (2, 3, 4)),
    *[(kind(), ROWS, ROWS) for kind in (layers.Add, layers.Subtract, layers.Multiply, layers.Average)],
    (layers.Maximum(), ROWS, ROWS), (layers.Minimum(), ROWS, ROWS), (layers.Add(), STEPS, (2, 4)),
    (layers.Concatenate(1), STEPS, (2, 1, 4)), (layers.ReLU(), ROWS), (layers.ReLU(0.9, 0.1, 0.3), ROWS),
    (layers.LeakyReLU(), ROWS), (layers.Softmax(1), STEPS), (layers.Rescaling(0.5, -1), ROWS),
    (layers.Normalization(), STEPS), (layers.Normalization(mean=[1, 2, 3, 4], variance=[2, 1, 3, 4], invert=True), ROWS),
    (layers.PReLU(), ROWS), (layers.PReLU(shared_axes=[1, 2]), IMAGE),
]
OPTIMIZERS = [
    optimizers.SGD(0.1), optimizers.SGD(0.1, 0.9, weight_decay=0.1), optimizers.SGD(0.1, 0.5, True, clipvalue=0.3),
    optimizers.RMSprop(0.05), optimizers.RMSprop(0.05, momentum=0.5, centered=True, clipnorm=0.5),
    optimizers.Adam(0.1), optimizers.Adam(0.1, 0.8, 0.5, amsgrad=True, global_clipnorm=1.0), optimizers.AdamW(0.1, 0.2),
    *[optimizers.SGD(schedule) for schedule in (
        schedules.ExponentialDecay(0.1, 3, 0.5, True), schedules.InverseTimeDecay(0.1, 2, 0.5),
        schedules.PolynomialDecay(0.1, 4, 0.01, 2.0, True), schedules.PolynomialDecay(0.1, 4),
        schedules.PiecewiseConstantDecay([2, 5], [0.1, 0.05, 0.2]), schedules.CosineDecay(0.1, 6, 0.1),
        schedules.CosineDecay(0.01, 4, warmup_target=0.2, warmup_steps=3),
    )],
]
SHARED = """MeanSquaredError MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredLogarithmicError Hinge SquaredHinge
    Poisson KLDivergence BinaryCrossentropy CategoricalCrossentropy SparseCategoricalCrossentropy""".split()
MEASURES = [
    *[getattr(module, name)() for module in (losses, metrics) for name in SHARED],
    losses.Huber(0.3), losses.LogCosh(), losses.CosineSimilarity(), losses.MeanSquaredError("sum"),
    losses.BinaryCrossentropy(True, 0.1), losses.CategoricalCrossentropy(True, 0.1),
    losses.SparseCategoricalCrossentropy(True), metrics.RootMeanSquaredError(), metrics.Accuracy(),
    metrics.BinaryAccuracy(threshold=0.3), metrics.CategoricalAccuracy(), metrics.SparseCategoricalAccuracy(),
    metrics.TopKCategoricalAccuracy(2), metrics.SparseTopKCategoricalAccuracy(2), metrics.Precision(0.3),
    metrics.Recall([0.2, 0.4]), metrics.AUC(),
]


def draw(shape, low=-1.0):
    return RANDOM.uniform(low, 1, shape).round(2).astype("float32")


def plain(value):
    return [plain(item) for item in value] if isinstance(value, (list, tuple)) else np.asarray(value, "float64").round(6).tolist()


def record_layer(layer, *shapes):
    inputs = [RANDOM.integers(0, 3, shape) if isinstance(layer, layers.Embedding) else draw(shape) for shape in shapes]
    arguments = inputs if len(inputs) == 1 or isinstance(layer, layers.MultiHeadAttention) else [inputs]
    layer(*arguments)
    weights = [draw(weight.shape, 0.2 if "variance" in weight.name else -1) * (weight.dtype == "float32") for weight in layer.weights]
    layer.set_weights(weights)
    getattr(layer, "finalize_state", lambda: None)()
    outputs = [layer(*arguments, training=training) for training in (False, True)]
    return {"arguments": plain(arguments), "weights": plain(weights), "outputs": plain(outputs), "after": plain(layer.get_weights())}


def record_optimizer(optimizer):
    variables = [keras.Variable(draw(shape)) for shape in ((2, 2), (3,))]
    start = plain(variables)
    for step in range(10):
        optimizer.apply([tf.sin(variable * 3 + step) for variable in variables], variables)
    return {"start": start, "end": plain(variables)}


def record_measure(measure):
    classes, scores, weights = RANDOM.integers(0, 4, 6), tf.nn.softmax(draw((6, 4)) * 2).numpy().round(3), draw(6, 0)
    labels = classes if "Sparse" in type(measure).__name__ else np.eye(4, dtype="float32")[classes]
    spread = np.repeat(weights[:, None], 4, 1) if isinstance(measure, (metrics.Precision, metrics.Recall, metrics.AUC)) else weights
    results = [plain(measure(labels, scores, sample_weight=given)) for given in (None, spread)]
    return {"labels": plain(labels), "scores": plain(scores), "weights": plain(weights), "results": results}


def record_model():
    """Shared and nested layers, named inputs, two outputs and an optimizer in mid-training."""
    series, ids = keras.Input((3, 2), name="series"), keras.Input((3,), dtype="int32", name="ids")
    shared, inner = layers.Dense(2, kernel_regularizer="l2"), keras.Input((2,))
    attended = layers.MultiHeadAttention(1, 2)(shared(series), shared(layers.Embedding(4, 2)(ids)), use_causal_mask=True)
    sequence, state, _ = layers.LSTM(2, return_sequences=True, return_state=True)(attended)
    nested = keras.Model(inner, layers.Dense(2, "tanh")(inner))(layers.GRU(2)(sequence, initial_state=state))
    amount = keras.Sequential([layers.BatchNormalization(), layers.Dense(1)], name="amount")(nested)
    model = keras.Model([series, ids], [amount, layers.Dense(3, "softmax", name="kind")(state)])
    model.compile("adam", ["mse", losses.SparseCategoricalCrossentropy()], loss_weights=[1, 0.5], metrics=[["mae"], ["accuracy"]])
    x, y = [draw((6, 3, 2)), RANDOM.integers(0, 4, (6, 3))], [draw(6), RANDOM.integers(0, 3, 6)]
    model.fit(x, y, 3, 2, verbose=0, shuffle=False)
    model.save(OUT / "mixed.keras")
    predictions = model.predict(x, verbose=0)
    return {"x": plain(x), "y": plain(y), "predictions": plain(predictions), "history": model.fit(x, y, 3, 3, verbose=0, shuffle=False).history}


def described(record, subject, *rest):
    config = keras.saving.serialize_keras_object(subject)
    return json.dumps({"subject": config, **record(subject, *rest)}) + "\n"


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    keras.utils.set_random_seed(1)
    (OUT / "layers.jsonl").write_text("".join(described(record_layer, *case) for case in LAYERS))
    (OUT / "optimizers.jsonl").write_text("".join(described(record_optimizer, optimizer) for optimizer in OPTIMIZERS))
    (OUT / "measures.jsonl").write_text("".join(described(record_measure, measure) for measure in MEASURES))
    (OUT / "mixed.json").write_text(json.dumps(record_model()) + "\n")
