"""Writes the tiny models in test/fixtures/gpu. `rake oracle` runs it."""

import pathlib
import tempfile

import numpy as np
import tensorflow as tf

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "gpu"
RANDOM = np.random.default_rng(1)
KERNEL = RANDOM.normal(size=(3, 3, 1, 2)).astype(np.float32)
WEIGHTS = RANDOM.normal(size=(2, 3)).astype(np.float32)


def traced(function, *shapes):
    specs = [tf.TensorSpec(shape) for shape in shapes]
    return tf.function(function, autograph=False).get_concrete_function(*specs)


def write(name, **signatures):
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(tf.Module(), folder, signatures)
        (OUT / f"{name}.tflite").write_bytes(tf.lite.TFLiteConverter.from_saved_model(folder).convert())


def network(x):
    """It computes a shape as it runs, and refuses the 1 x 1 image that its file declares."""
    features = tf.nn.relu(tf.nn.conv2d(x, KERNEL, 1, "VALID"))
    pixels = tf.reshape(features, [tf.shape(x)[0], -1, 2])
    return {"y": tf.nn.softmax(tf.matmul(tf.reduce_mean(pixels, 1), WEIGHTS))}


def loop(x):
    """Counts to 2x on the CPU, between two ops for the GPU."""
    limit = x * 2
    count = tf.while_loop(lambda index: tf.reduce_all(index < limit), lambda index: [index + 1], [tf.zeros([1])])[0]
    return {"y": count * 3}


OUT.mkdir(exist_ok=True)
write("add", serving_default=traced(lambda a, b: {"sum": a + b}, [None, None], [None, None]))
write("network", serving_default=traced(network, [None, None, None, 1]))
write("loop", serving_default=traced(loop, [1]))
write(
    "signatures",
    serving_default=traced(lambda x: {"y": x * 2}, [None, 2]),
    triple=traced(lambda x: {"y": x * 3}, [None, 2]),
    positives=traced(lambda x: {"y": tf.where(x > 0)}, [None]),
)
