"""Writes the SavedModels in test/fixtures/gradients, with their gradients in Python. `rake oracle` runs it."""

import json
import pathlib
import shutil

import keras
import numpy as np
import tensorflow as tf

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "gradients"
ROWS = tf.TensorSpec([None, 2], name="x")
X = [[0.5, -1.0], [2.0, 0.25], [-0.75, 1.5]]


def function(body, **options):
    return tf.function(body, autograph=False, **options)


def save(name, module, bodies, **options):
    signatures = {key: function(lambda x, body=body: {"y": body(x)}).get_concrete_function(ROWS) for key, body in bodies.items()}
    tf.saved_model.save(module, OUT / name, signatures, tf.saved_model.SaveOptions(**options))


def gradients(body, x, variables):
    """The result, and the gradients of the sum of its sines for x and each variable."""
    x = tf.constant(x)
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = body(x)
        loss = tf.reduce_sum(tf.sin(y))
    found = tape.gradient(loss, [x, *variables], unconnected_gradients="zero")
    return {"x": x.numpy().tolist(), "y": y.numpy().tolist(),
            "gradients": [tf.convert_to_tensor(own).numpy().tolist() for own in found]}


def pieces():
    module = tf.Module()
    w = module.w = tf.Variable([[0.5, -0.25], [0.75, 1.0]], name="w")
    module.count = tf.Variable(0.0, trainable=False, name="count")
    dense = function(lambda x: tf.tanh(x @ w))

    def loop(count, step, *state, **options):
        return tf.while_loop(lambda i, *_: i < count, lambda i, *rest: (i + 1, *step(i, *rest)), (0, *state), **options)[1:]

    def branch(x):
        return tf.cond(x[0, 0] > 0, lambda: dense(x), lambda: x * x)

    def case(x):
        return tf.switch_case(tf.cast(x[0, 0], tf.int32), [lambda: dense(x), lambda: x * w[0], lambda: -x])

    def nested(x):
        inner = lambda h: loop(2, lambda _, own: [dense(own)], h)[0]
        return loop(3, lambda i, h: [tf.cond(i % 2 == 0, lambda: inner(h), lambda: h + x)], x)[0]

    def read_back(x):
        """It reads the list that it writes, and that grows."""
        first = tf.TensorArray(tf.float32, 0, dynamic_size=True, element_shape=[2]).write(0, x[0])
        step = lambda i, rows: [rows.write(i + 1, tf.tanh(rows.read(i) * w[0] + x[i]))]
        return loop(tf.shape(x)[0], step, first)[0].stack()

    @tf.custom_gradient
    def reversed_slope(x):
        scale = tf.exp(x)
        return x @ w, lambda g, variables: (-g * scale * x, [tf.transpose(x) @ g @ w])

    @tf.custom_gradient
    def partial(x, y):
        return (x * y, x + y), lambda g, h: (None, tf.IndexedSlices((g + 2 * h)[:2], tf.constant([1, 1]), tf.shape(y)))

    def custom_in_loop(x):
        @tf.custom_gradient
        def step(h):
            return tf.sin(h), lambda g: g * h * x
        return loop(2, lambda _, h: [step(h @ w)], x)[0]

    def norm(x):
        return tf.compat.v1.nn.fused_batch_norm(x[:, None, None], w[0], w[1])[0][:, 0, 0]

    compared = {
        "callee": lambda x: dense(dense(x)), "branch": branch, "case": case, "nested": nested, "read_back": read_back,
        "by_size": lambda x: tf.cond(tf.shape(x)[0] > 5, lambda: x * x[5], lambda: dense(x)),
        "by_value": lambda x: tf.cond(x[0, 0] > 5, lambda: x * x[5], lambda: dense(x)),
        "scan": lambda x: tf.scan(lambda h, row: tf.tanh(h * w[0] + row), x),
        "gather": lambda x: x * tf.gather(w, [1, 1, 0]) * tf.gather_nd(w, [[0, 1]]),
        "custom": function(reversed_slope), "partial": lambda x: partial(x * x, dense(x))[0],
        "custom_in_loop": custom_in_loop, "silu": lambda x: tf.nn.silu(x @ w), "norm": norm,
        "compiled": function(lambda x: dense(x) * x, jit_compile=True),
    }

    def counted(x):
        before = module.count.assign_add(1.0) + 0
        module.count.assign(module.count * 10)
        return x * before + module.count

    def old_branch(x):
        off, on = tf.raw_ops.Switch(data=x, pred=x[0, 0] > 0)
        return tf.raw_ops.Merge(inputs=[-off, on * 2])[0]

    def old_loop(x):
        tf.compat.v1.disable_control_flow_v2()
        graph = tf.Graph()
        with graph.as_default():
            start = tf.compat.v1.placeholder(tf.float32, [None, 2], "start")
            tf.identity(loop(3, lambda _, h: [h * 2], start)[0], "end")
        tf.compat.v1.enable_control_flow_v2()
        imported = lambda x: tf.import_graph_def(graph.as_graph_def(), {"start": x}, ["end:0"])[0]
        return tf.compat.v1.wrap_function(imported, [x])

    old = module.old = old_loop(ROWS)

    def with_shape(y):
        y.set_shape(ROWS.shape)
        return y

    others = {
        "counted": counted, "dropout": lambda x: tf.nn.dropout(x, 0.5),
        "dropout_in_loop": lambda x: loop(2, lambda _, h: [tf.nn.dropout(h, 0.25)], x)[0],
        "old_branch": lambda x: function(old_branch)(x) * w[0], "old_loop": lambda x: with_shape(old(x)),
    }
    save("pieces", module, compared | others, experimental_custom_gradients=True)
    starts = {"branch": [0.5, -0.5], "case": [0.5, 1.5, 2.5, 7.0, -3.0]}
    return {key: [gradients(function(body, input_signature=[ROWS]), [[start, -1.0], *X[1:]], [w]) for start in starts.get(key, [0.5])]
            for key, body in compared.items()}


def unsaved():
    module = tf.Module()
    module.w = tf.Variable(2.0)
    rounded = tf.custom_gradient(lambda x: (x * 3, lambda g: g))
    save("unsaved", module, {"serving_default": lambda x: rounded(x) * module.w}, experimental_custom_gradients=False)


def table():
    """Just large enough for row-wise steps."""
    module = tf.Module()
    module.table = tf.Variable(tf.zeros([2**15, 2]))
    save("table", module, {"serving_default": lambda x: tf.gather(module.table, tf.cast(x[:, 0], tf.int32))})


def recurrent():
    keras.utils.set_random_seed(1)
    layers = keras.layers
    model = keras.Sequential([keras.Input([None, 2], name="x"), layers.LSTM(2, return_sequences=True), layers.GRU(2)])
    model(np.zeros([1, 1, 2]))
    model.export(OUT / "recurrent", verbose=False)
    loaded = tf.saved_model.load(OUT / "recurrent")
    return [gradients(loaded.serve, x, loaded.trainable_variables) for x in ([X], [X[:2], X[1:]])]


shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir()
recorded = {"pieces": pieces(), "recurrent": recurrent()}
unsaved()
table()
(OUT / "recorded.json").write_text(json.dumps(recorded, separators=(",", ":")) + "\n")
for fingerprint in OUT.glob("*/fingerprint.pb"):
    fingerprint.unlink()
