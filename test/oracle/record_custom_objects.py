"""Saves models of registered classes into test/fixtures/keras/custom. `rake oracle` runs it.

test/support/custom_classes.rb has the same classes in Ruby. Given a folder, this loads the .keras files there instead,
and prints their predictions.
"""

import json
import pathlib
import sys
import zipfile

import keras
import numpy as np
from keras import layers, ops

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras" / "custom"
X = np.float32([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])
Y = np.float32([[1, 0], [0, 2]])
register = keras.saving.register_keras_serializable("Tests")


@register
def cube(x):
    return x * x * x


@register
def worst_error(y_true, y_pred):
    return ops.max(ops.abs(y_true - y_pred), axis=-1)


@register
class Quartic(keras.regularizers.Regularizer):
    def __init__(self, factor):
        self.factor = factor

    def __call__(self, x):
        return self.factor * ops.sum(x**4)

    def get_config(self):
        return {"factor": self.factor}


@register
class Between(keras.constraints.Constraint):
    def __init__(self, low, high=1.0):
        self.low, self.high = low, high

    def __call__(self, w):
        return ops.clip(w, self.low, self.high)

    def get_config(self):
        return {"low": self.low, "high": self.high}


@register
class Filled(keras.initializers.Initializer):
    def __init__(self, value):
        self.value = value

    def __call__(self, shape, dtype=None):
        return ops.full(shape, self.value)

    def get_config(self):
        return {"value": self.value}


@register
class Harmonic(keras.optimizers.schedules.LearningRateSchedule):
    def __init__(self, first):
        self.first = first

    def __call__(self, step):
        return self.first / (1 + ops.cast(step, "float32"))

    def get_config(self):
        return {"first": self.first}


@register
class Pinball(keras.losses.Loss):
    def __init__(self, quantile=0.5, **options):
        super().__init__(**options)
        self.quantile = quantile

    def call(self, y_true, y_pred):
        error = y_true - y_pred
        return ops.mean(ops.maximum(self.quantile * error, (self.quantile - 1) * error), axis=-1)

    def get_config(self):
        return {**super().get_config(), "quantile": self.quantile}


@register
class CountAbove(keras.metrics.Metric):
    def __init__(self, limit, **options):
        super().__init__(**options)
        self.limit = limit
        self.count = self.add_variable((), "zeros")

    def update_state(self, y_true, y_pred, sample_weight=None):
        self.count.assign_add(ops.sum(ops.cast(y_pred > self.limit, "float32")))

    def result(self):
        return self.count

    def get_config(self):
        return {**super().get_config(), "limit": self.limit}


@register
class Affine(layers.Layer):
    def __init__(self, units, shifted=True, **options):
        super().__init__(**options)
        self.units, self.shifted = units, shifted

    def build(self, shape):
        self.shift = self.add_weight((self.units,), "random_normal", trainable=False)
        self.kernel = self.add_weight((shape[-1], self.units), "glorot_uniform")

    def call(self, x):
        return ops.matmul(x, self.kernel) + (self.shift if self.shifted else 0)


@register
class Mixer(layers.Layer):
    """Holds layers of one shape in every way, so that no wrong path could fit unnoticed."""

    def __init__(self, depth=1, **options):
        super().__init__(**options)
        self._query_dense = layers.Dense(3)
        self.stack = [layers.Dense(3, activation="tanh") for _ in range(depth)] + [Affine(3)]
        self.named = {"z": layers.Dense(3), "a": layers.Dense(3)}
        self.pairs = [[layers.Dense(3), layers.LayerNormalization()] for _ in range(2)]

    def build(self, shape):
        self.last = layers.Dense(3)
        for layer in self.steps():
            layer.build(shape)

    def steps(self):
        return [self._query_dense, *self.stack, *self.named.values(), *self.pairs[0], *self.pairs[1], self.last]

    def call(self, x):
        for layer in self.steps():
            x = x + layer(x) / 4
        return x


@register
class Tower(keras.Model):
    def __init__(self, width, **options):
        super().__init__(**options)
        self.top = layers.Dense(2)
        self.mixer = Mixer()
        self.body = keras.Sequential([layers.Dense(width), layers.BatchNormalization()])
        self.gate = layers.Dense(width)
        self.middle = layers.Dense(width)
        self.tracker = keras.metrics.Mean(name="tracker")

    def get_config(self):
        return {**super().get_config(), "width": self.gate.units}

    def call(self, x, training=False):
        x = self.body(self.mixer(x))
        return self.top(self.middle(x) * ops.sigmoid(self.gate(x)))


@register
class Pair(keras.Model):
    def __init__(self, encoder, decoder, **options):
        super().__init__(**options)
        self.encoder, self.decoder = encoder, decoder

    def call(self, x):
        return self.decoder(self.encoder(x))

    def get_config(self):
        return {**super().get_config(), "encoder": self.encoder, "decoder": self.decoder}

    @classmethod
    def from_config(cls, config):
        parts = {key: layers.deserialize(config.pop(key)) for key in ("encoder", "decoder")}
        return cls(**parts, **config)


@register
class Stack(keras.Sequential):
    pass


@register
class Wired(keras.Model):
    def __init__(self, width, **options):
        start = keras.Input((3,))
        super().__init__(start, layers.Dense(2)(layers.Dense(width)(start)), **options)

    def get_config(self):
        return {"name": self.name, "width": self.layers[1].units}


@register
class LeakyCell(layers.Layer):
    def __init__(self, units, **options):
        super().__init__(**options)
        self.state_size = units
        self.dense = layers.Dense(units)

    def build(self, shape):
        self.dense.build(shape)

    def call(self, x, states):
        state = states[0] / 2 + self.dense(x)
        return state, [state]


def functional(*steps):
    start = x = keras.Input((3,))
    for step in steps:
        x = step(x)
    return keras.Model(start, x)


def models():
    head = layers.Dense(2, activation=cube, kernel_regularizer=Quartic(0.5), kernel_constraint=Between(-0.5, 0.5),
                        bias_initializer=Filled(0.25))
    return {
        "functional": functional(Affine(3, shifted=False), Mixer(depth=2), head),
        "tower": Tower(3),
        "pair": Pair(functional(Affine(3)), keras.Sequential([keras.Input((3,)), layers.Dense(3), Affine(2)])),
        "stack": Stack([keras.Input((3,)), layers.RepeatVector(2), layers.RNN(LeakyCell(2))]),
        "wired": Wired(3),
    }


def compress(path):
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)


def record():
    keras.utils.set_random_seed(1)
    OUT.mkdir(exist_ok=True)
    answers = {}
    for name, model in models().items():
        model.compile(keras.optimizers.SGD(Harmonic(0.02), momentum=0.5), Pinball(0.8),
                      metrics=[CountAbove(0.1), worst_error], run_eagerly=True)
        model.train_on_batch(X, Y)
        model.save(OUT / f"{name}.keras")
        compress(OUT / f"{name}.keras")
        answers[name] = {"before": model(X).numpy().tolist(), "logs": model.evaluate(X, Y, verbose=0, return_dict=True)}
        model.train_on_batch(X, Y)
        answers[name]["after"] = model(X).numpy().tolist()
    (OUT / "answers.json").write_text(json.dumps(answers) + "\n")


def record_legacy():
    def halve(x):
        return x / 2

    class Unregistered(Affine):
        def get_config(self):
            return {**super().get_config(), "units": self.units}

    model = functional(Unregistered(3), Mixer(), layers.Dense(2, activation=halve))
    model.save(OUT / "legacy.h5")
    (OUT / "legacy.json").write_text(json.dumps(model(X).numpy().tolist()) + "\n")


def read_back(folder):
    answers = {}
    for path in folder.glob("*.keras"):
        model = keras.saving.load_model(path)
        answers[path.stem] = {"before": model(X).numpy().tolist()}
        model.run_eagerly = True
        model.train_on_batch(X, Y)
        answers[path.stem]["after"] = model(X).numpy().tolist()
    print(json.dumps(answers))


if __name__ == "__main__":
    if sys.argv[1:]:
        read_back(pathlib.Path(sys.argv[1]))
    else:
        record()
        record_legacy()
