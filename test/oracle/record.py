"""Runs calls.txt in Python TensorFlow, and writes the arguments and results for the Ruby tests to replay."""

import functools
import inspect
import json
import pathlib
import zlib

import numpy as np
import tensorflow as tf

HERE = pathlib.Path(__file__).parent
RUBY_DTYPES = {"float16": "half", "float32": "float", "float64": "double"}


def makers(random):
    """The names that calls.txt builds its arguments with."""

    def real(low, high, dtype=tf.float64):
        return lambda *shape: tf.constant(random.uniform(low, high, shape).round(3), dtype)

    def positive_definite(*shape):
        root = random.uniform(-1, 1, shape).round(1)
        return tf.constant((root @ root.swapaxes(-1, -2) + np.eye(shape[-1])).round(3))

    return {
        "D": real(-2, 2), "P": real(0.2, 3), "U": real(0.05, 0.95),
        "F": real(-2, 2, tf.float32), "UF": real(0.05, 0.95, tf.float32), "H": real(-2, 2, tf.float16),
        "C": lambda *shape: tf.complex(real(-2, 2)(*shape), real(-2, 2)(*shape)),
        "I": lambda low, high, *shape: tf.constant(random.integers(low, high, shape), tf.int32),
        "B": lambda *shape: tf.constant(random.integers(0, 2, shape) > 0),
        "PIXELS": lambda *shape: tf.constant(random.integers(0, 256, shape), tf.uint8),
        "SPD": positive_definite, "T": tf.constant, "tf": tf, "inf": np.inf,
        "FILE": lambda name: tf.io.read_file(str(HERE.parent / "fixtures" / name)),
    }


def element(value):
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, complex):
        return [element(value.real), element(value.imag)]
    return float(f"{value:.9g}") if isinstance(value, float) else value


def encode(value):
    if isinstance(value, tf.IndexedSlices):
        value = tf.convert_to_tensor(value)
    if isinstance(value, tf.Tensor):
        data = [element(item) for item in np.asarray(value.numpy(), object if value.dtype == tf.string else None).ravel().tolist()]
        return {"dtype": encode(value.dtype)["symbol"], "shape": value.shape.as_list(), "data": data}
    if isinstance(value, tf.DType):
        return {"symbol": RUBY_DTYPES.get(value.name, value.name)}
    return [encode(item) for item in value] if isinstance(value, (list, tuple)) else value


def record(line):
    """A leading ! marks a call that Python refuses, and a trailing ~ one whose gradient is not compared."""
    source = line.strip("!~ ")
    name, arguments = source.split("(", 1)
    function = functools.reduce(getattr, name.split("."), tf)
    names = makers(np.random.default_rng(zlib.crc32(source.encode())))
    args, kwargs = eval("collect(" + arguments, {**names, "collect": lambda *a, **k: (a, k)})
    entry = {
        "source": source, "call": name, "args": encode(args), "kwargs": {key: encode(item) for key, item in kwargs.items()},
        "parameters": [key for key in inspect.signature(function).parameters if key != "name"],
    }
    if line.startswith("!"):
        try:
            function(*args, **kwargs)
        except (tf.errors.OpError, ValueError, TypeError):
            return {**entry, "error": True}
        raise AssertionError(f"Python accepts {source}")
    return {**entry, "result": encode(function(*args, **kwargs)), "smooth": not line.endswith("~")}


lines = [line for line in (HERE / "calls.txt").read_text("utf-8").splitlines() if line and not line.startswith("#")]
with open(HERE.parent / "fixtures" / "python_calls.jsonl", "w", encoding="utf-8") as out:
    for line in lines:
        try:
            print(json.dumps(record(line), separators=(",", ":")), file=out)
        except Exception as error:
            error.add_note(line)
            raise
print(f"Recorded {len(lines)} calls from TensorFlow {tf.__version__}")
