"""Writes the tiny models in test/fixtures/models. `rake oracle` runs it."""

import os
import pathlib
import shutil
import tempfile

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "models"
WEIGHTS = [[1.0], [2.0], [3.0], [4.0]]


def spec(shape, dtype=tf.float32, name=None):
    return tf.TensorSpec(shape, dtype, name)


def churn():
    """Variables, two inputs, two outputs and a second signature."""
    module = tf.Module()
    module.weights = tf.Variable(WEIGHTS)

    @tf.function(input_signature=[spec([None, 4], name="amounts"), spec([None], tf.int64, "plan")], autograph=False)
    def serve(amounts, plan):
        return {"churn": tf.matmul(amounts, module.weights)[:, 0], "next_plan": plan + 1}

    total = tf.function(lambda x: {"total": tf.reduce_sum(x)}, input_signature=[spec(None, name="x")], autograph=False)
    tf.saved_model.save(module, OUT / "churn", {"serving_default": serve, "total": total})


def words():
    """An asset, a lookup table, strings and no default signature."""
    vocabulary = pathlib.Path("vocabulary.txt")
    vocabulary.write_text("ruby\npython\n")
    module = tf.Module()
    lines = tf.lookup.TextFileInitializer(str(vocabulary), tf.string, -2, tf.int64, -1)
    module.table = tf.lookup.StaticHashTable(lines, -1)
    find = tf.function(lambda text: {"ids": module.table.lookup(text)}, autograph=False)
    tf.saved_model.save(module, OUT / "words", {"lookup": find.get_concrete_function(spec([None], tf.string))})


def examples():
    """Takes serialized tf.train.Example records."""
    features = {"age": tf.io.FixedLenFeature([], tf.float32), "plan": tf.io.FixedLenFeature([], tf.string, "free")}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "examples")], autograph=False)
    def serve(examples):
        parsed = tf.io.parse_example(examples, features)
        return {"score": parsed["age"] / 2 + tf.where(parsed["plan"] == "pro", 100.0, 0.0)}

    tf.saved_model.save(tf.Module(), OUT / "examples", serve)


def compiled():
    module = tf.Module()
    module.cube = tf.function(lambda x: tf.abs(x * x * x), jit_compile=True, autograph=False)
    serve = tf.function(lambda x: {"y": module.cube(x)}, autograph=False)
    tf.saved_model.save(module, OUT / "compiled", serve.get_concrete_function(spec([None])))


def legacy():
    """TensorFlow 1: a reference variable, two graphs, odd keys and a default input."""
    builder = v1.saved_model.Builder(str(OUT / "legacy"))
    with v1.Graph().as_default(), v1.Session() as session:
        x, bias = v1.placeholder(tf.float32, [None]), v1.placeholder(tf.float32, [])
        factor = v1.Variable(3.0, use_resource=False)
        session.run(factor.initializer)
        signature = v1.saved_model.predict_signature_def({"in/put:0 é": x, "bias": bias}, {"y": x * factor + bias})
        signature.defaults["bias"].CopyFrom(tf.make_tensor_proto(0.5))
        builder.add_meta_graph_and_variables(session, ["serve", "gpu"], {"a": signature, "b": signature})
        builder.add_meta_graph(["train"], {"a": signature})
    builder.save()


def frozen():
    with v1.Graph().as_default() as graph:
        hidden = tf.matmul(v1.placeholder(tf.float32, [None, 4], "x"), WEIGHTS, name="hidden")
        tf.nn.relu(hidden, name="y")
    (OUT / "frozen.pb").write_bytes(graph.as_graph_def().SerializeToString())


def lite(name, function, *specs, configure=lambda converter: None):
    tf.saved_model.save(tf.Module(), name, tf.function(function, autograph=False).get_concrete_function(*specs))
    converter = tf.lite.TFLiteConverter.from_saved_model(name)
    configure(converter)
    (OUT / f"{name}.tflite").write_bytes(converter.convert())


def int8(converter):
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([np.full([1, 4], value, np.float32)] for value in (-1, 0, 1))
    converter.inference_input_type = converter.inference_output_type = tf.int8


def custom(converter):
    converter.allow_custom_ops = True


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    shutil.rmtree(OUT, ignore_errors=True)
    OUT.mkdir()
    churn()
    words()
    examples()
    compiled()
    legacy()
    frozen()
    lite("pair", lambda z, a: {"sum": tf.matmul(z, WEIGHTS) + a, "double": z * 2}, spec([None, 4]), spec([None, 1]))
    lite("int8", lambda x: {"y": tf.reshape(tf.matmul(x, WEIGHTS), [1, 1])}, spec([1, 4]), configure=int8)
    lite("positives", lambda x: {"found": tf.boolean_mask(x, x > 0)}, spec([None]))
    lite("where", lambda x: {"found": tf.where(x > 0)}, spec([None]))
    spin = lambda x: tf.while_loop(lambda index: index < x[0], lambda index: [index + 1], [0.0])[0]
    lite("spin", lambda x: {"count": spin(x)}, spec([1]))
    lite("range", lambda x: {"sum": tf.reduce_sum(tf.range(x[0]))}, spec([1]))
    lite("custom", lambda x: {"y": tf.math.igamma(x, x)}, spec([1]), configure=custom)
    for fingerprint in OUT.glob("*/fingerprint.pb"):
        fingerprint.unlink()
