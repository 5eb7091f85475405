"""Writes the SavedModels in test/fixtures/saved_functions, and models/scaler. `rake oracle` runs it."""

import collections
import json
import os
import pathlib
import shutil

import keras
import numpy as np
import tensorflow as tf

FIXTURES = pathlib.Path(__file__).resolve().parent.parent / "fixtures"
OUT = FIXTURES / "saved_functions"
Point = collections.namedtuple("Point", "y x")


def spec(shape, dtype=tf.float32):
    return tf.TensorSpec(shape, dtype)


def function(body, *traces, **options):
    """Each trace is a tuple of arguments, which may end in a dict under the key "keywords"."""
    made = tf.function(body, autograph=False, **options)
    for trace in traces:
        named = isinstance(trace[-1], dict) and "keywords" in trace[-1]
        made.get_concrete_function(*trace[: -1 if named else None], **(trace[-1]["keywords"] if named else {}))
    return made


def keywords(**named):
    return {"keywords": named}


class Scaler(tf.Module):
    """A callable module with no signature."""

    def __init__(self):
        self.factors = tf.Variable([2.0, 3.0], name="factors")
        self.scale = function(lambda x, by=2.0: x * by, (spec([None]), spec([])))

    @tf.function(autograph=False)
    def __call__(self, x, training=False):
        return x * self.factors + (1.0 if training else 0.0)


def scaler():
    module = Scaler()
    for training in (False, True):
        module.__call__.get_concrete_function(spec([None, 2]), training)
    shutil.rmtree(FIXTURES / "models" / "scaler", ignore_errors=True)
    tf.saved_model.save(module, FIXTURES / "models" / "scaler", signatures={})


def arguments():
    """A function for each way to pass arguments and results."""
    m, one = tf.Module(), spec([])
    m.named = function(lambda x, *, z, a=10.0: x - 2 * z + a, (one, keywords(z=one, a=one)))
    m.rest = function(lambda *xs, **ys: xs[0] - xs[1] + ys["odd_name"], (one, one, keywords(**{"odd-name": one})))
    m.short = function(lambda x, n=3: x * n, input_signature=[one])
    m.by_dtype = function(lambda x: x + x, (spec(None, tf.int32),), (spec(None),), (spec(None, tf.string),))
    m.by_shape = function(lambda x: tf.constant(x.shape.rank), (spec([None]),), (spec([None, None]),))
    m.by_value = function(lambda x: tf.constant(str(x) if isinstance(x, (int, str)) else "tensor"),
                          (spec([], tf.int32),), (7,), ("fast",))
    m.cast = function(lambda x, dtype: tf.cast(x, dtype), (one, tf.int64), (one, tf.float64))
    m.nested = function(lambda d, p: {"z": (d["b"][1], None), "a": Point(p.y - p.x, d["a"] - d["b"][0])},
                        ({"b": [one, spec([], tf.string)], "a": one}, Point(one, one)))
    m.features = function(lambda row: row["a"] - row["b"], ({"b": spec([None, 1]), "a": spec([None, 1])},))
    m.square = function(lambda v: v * v, (tf.Variable(1.0),))
    m.bare = function(lambda x, n, y: x * n - y).get_concrete_function(one, 5, one)
    m.pruned = tf.compat.v1.wrap_function(lambda x: x + 1, [one])
    m.ragged = function(lambda r: (r * 2, r.row_lengths()), (tf.RaggedTensorSpec([None, None], tf.float32),))
    m.sparse = function(lambda s: tf.sparse.transpose(s), (tf.SparseTensorSpec([None, 3], tf.float32),))
    m.untraced = function(lambda x: x)
    pair = function(lambda a, b: {"difference": a - b}, input_signature=[spec([None, 1])] * 2)
    tf.saved_model.save(m, OUT / "arguments", {"pair": pair})


def state():
    """A mutable table, a variable that a call updates, and an optimizer's slots."""
    m = tf.Module()
    m.table = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, -1)
    m.table.insert(["a"], tf.constant([1], tf.int64))

    def put(keys, ids):
        m.table.insert(keys, ids)

    m.put = function(put, (spec([None], tf.string), spec([None], tf.int64)))
    m.get = function(lambda keys: m.table.lookup(keys), (spec([None], tf.string),))
    m.weight = tf.Variable(1.0)
    m.optimizer = tf.compat.v1.train.MomentumOptimizer(0.5, 0.5)
    m.optimizer.apply_gradients([(tf.constant(1.0), m.weight)])

    def step(gradient):
        m.optimizer.apply_gradients([(gradient, m.weight)])
        return {"weight": m.weight.read_value()}

    tf.saved_model.save(m, OUT / "state", {"step": function(step, input_signature=[spec([])])})


def fine_tuning():
    """An export with two endpoints, a .keras file around it, and its weights after 20 steps."""
    keras.utils.set_random_seed(1)
    layers = keras.layers
    base = keras.Sequential([keras.Input([3]), layers.Dense(4), layers.BatchNormalization(), layers.Activation("tanh")])
    archive = keras.export.ExportArchive()
    archive.track(base)
    archive.add_endpoint("serve", lambda x: base(x, training=False), [spec([None, 3])])
    archive.add_endpoint("train", lambda x: base(x, training=True), [spec([None, 3])])
    os.chdir(OUT)
    archive.write_out("base", verbose=False)

    layer = layers.TFSMLayer("base", call_training_endpoint="train", trainable=True)
    model = keras.Sequential([keras.Input([3]), layer, layers.Dense(1)])
    x, y = np.random.rand(8, 3).round(2), np.random.rand(8, 1).round(2)
    recorded = {"x": x.tolist(), "y": y.tolist(), "before": [w.tolist() for w in model.get_weights()]}
    model.compile(keras.optimizers.SGD(0.05, momentum=0.9), "mse")
    model.fit(x, y, batch_size=4, epochs=10, shuffle=False, verbose=0)
    recorded.update(after=[w.tolist() for w in model.get_weights()], predicted=model.predict(x, verbose=0).tolist())
    model.save("tuned.keras")
    pathlib.Path("tuned.json").write_text(json.dumps(recorded) + "\n")


shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir()
for write in (scaler, arguments, state, fine_tuning):
    write()
for fingerprint in [*OUT.glob("*/fingerprint.pb"), FIXTURES / "models" / "scaler" / "fingerprint.pb"]:
    fingerprint.unlink()
