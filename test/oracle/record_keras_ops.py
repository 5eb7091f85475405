"""Records what keras.ops computes into test/fixtures/keras. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
from keras import ops

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"
F = np.float32([[0.5, -1.25, 2.5], [-0.75, 7.0, 0.0]])
P = np.float32([[0.1, 0.5, 0.75], [0.25, 0.9, 0.3]])
I = np.int32([[3, -7, 0], [2, 5, -1]])
N = np.int32([[2, 1, 2], [1, 2, 1]])
B = I > 0
C = np.arange(12, dtype="float32").reshape(2, 3, 2) % 5
ODD = np.float32([[np.nan, np.inf, 1]])
DTYPES = "bool uint8 uint32 uint64 int8 int32 int64 float16 bfloat16 float32 float64".split()


def each(names, *argument_lists):
    return [(name, *arguments) for name in names.split() for arguments in argument_lists]


# A function's name and its arguments. Each NumPy array among them is an input of a model too.
CALLS = [
    *each("add subtract multiply divide maximum minimum floor_divide mod", (F, P), (I, 2), (2.5, N)),
    *each("true_divide arctan2 power", (P, F), (N, 2)), ("divide_no_nan", P, F), ("floor_divide", N, 0.1),
    *each("equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor", (I, F), (F, 0.5)),
    *each("negative absolute abs sign square floor ceil round logical_not relu relu6", (F,), (I,)),
    *each("exp expm1 erf sin cos tan arctan sinh cosh tanh arcsinh sigmoid log_sigmoid hard_sigmoid silu swish", (F,)),
    *each("hard_silu hard_swish softplus softsign selu elu gelu leaky_relu stop_gradient ravel", (F,)),
    *each("sqrt rsqrt reciprocal log log1p log2 log10 arcsin arccos arctanh", (P,)), *each("sqrt arccosh exp", (N,)),
    *each("isnan isinf isfinite", (ODD,)), ("round", F, 1), ("round", I, -1), ("clip", F, -1, 1.5), ("clip", I, 0, 2),
    ("elu", F, 0.5), ("gelu", F, False), ("leaky_relu", F, 0.4),
    *each("softmax log_softmax", (C,), (C, 1), (C, [1, 2]), (F, None)),
    *each("normalize", (F,), (F, 0, 1), (F, -1, 3), (F, -1, 2, 5.0)),
    *each("where", (B, F, P), (F, 1, 0.5), (B, I, 0.5)),
    *each("sum prod mean var std max min amax amin all any", (F,), (I, 1), (C, [0, -1], True)),
    *each("sum max", (B, 1)), ("sum", N.astype("uint8") * 100), ("max", F, 1, False, 3.0), ("min", F, 1, False, -1.0),
    *each("logsumexp argmax argmin", (F,), (F, 1), (F, -1, True), (F, None, True)),
    *each("cumsum cumprod", (F,), (B, 1), (I, 0, "float32")), *each("sort argsort", (F,), (I, 0), (F, None)),
    *each("matmul dot", (F, P.T), (I, P[0]), (P[0], C), (F, C)), ("tensordot", F, P), ("tensordot", C, F, [[1], [1]]),
    ("einsum", "bij,bi->bj", C, I), ("einsum", "ij->ji", F),
    *each("cast", (F, "int32"), (I, "float64"), (F, "bool")), *each("zeros_like ones_like", (F,), (F, "int32")),
    *each("reshape", (C, [-1, 6]), (F, [3, 2])), *each("expand_dims", (F, 1), (F, [0, -1])),
    *each("squeeze", (C[:, :1],), (C[:, :1, :1], -1)), *each("transpose", (C,), (C, [0, -1, 1])),
    ("swapaxes", C, 1, -1), *each("moveaxis", (C, 0, -1), (C, [0, 1], [2, 0])), ("broadcast_to", F, [2, 2, 3]),
    *each("flip", (F,), (C, 1)), *each("roll", (F, 1), (F, -1, 1), (C, 1, [1, 2])),
    *each("concatenate stack", ([F, P],), ([F, I], -1)), ("unstack", C, None, 1),
    *each("split", (F, 3, 1), (C, [1, 2], -2)), *each("tile", (F, 2), (F, [2, 1, 2])),
    *each("repeat", (F, 2), (F, 2, 1), (F, [1, 0, 2], -1)),
    *each("pad", (F, [[0, 0], [1, 2]]), (F, 1, "constant", 9.0), (F, [[0, 1], [2, 0]], "reflect"), (F, [1, 0], "symmetric")),
    *each("take", (F, N), (F, -N, 1)), *each("take_along_axis", (F, -N, 1), (C, N[:, :2, None], 1)),
    *each("one_hot", (N, 3), (I, 4, 1, "int32")), *each("get_item", (C, 1)),
]


def plain(value):
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if not hasattr(value, "dtype"):
        return value
    array = np.asarray(value)
    values = array.astype("float64").round(6) if array.dtype.kind == "f" else array
    return {"dtype": array.dtype.name, "value": values.tolist()}


def record_call(name, *arguments):
    def applied(convert):
        converted = keras.tree.map_structure(lambda x: convert(x) if isinstance(x, np.ndarray) else x, arguments)
        return getattr(ops, name)(*converted)

    wired = applied(lambda x: keras.KerasTensor(x.shape, x.dtype.name))
    node = type(keras.tree.flatten(wired)[0]._keras_history.operation)
    return {"function": name, "arguments": plain(arguments), "result": plain(applied(ops.convert_to_tensor)),
            "class": f"{node.__module__}.{node.__name__}"}


def record_model():
    """Slices, constants, an op beside the layer of its name, and a node of keras.activations."""
    steps = keras.Input((3, 2))
    x = keras.layers.Add()([keras.layers.Dense(2)(steps) + steps, steps])
    x = 1 - x[:, ::-1, :1] * np.float32([1, 2]) + x[..., None, -1] / ops.convert_to_tensor([2.0, 4.0])
    first, rest = ops.split(keras.activations.relu(x, 0.1, 2.0, -0.5), [1], axis=1)
    x = ops.exp(ops.where(rest > first, rest, -np.inf)[:, 0]) + ops.softmax(rest)[:, 1] ** 2
    model = keras.Model(steps, keras.layers.Dense(2)(x))
    model.save(OUT / "ops.keras")
    dtypes = {a: [keras.backend.result_type(a, b) for b in (*DTYPES, int, float)] for a in DTYPES}
    return {"x": C.tolist(), "y": model(C).numpy().tolist(), "layers": len(model.layers), "dtypes": dtypes}


keras.utils.set_random_seed(1)
(OUT / "ops.jsonl").write_text("".join(json.dumps(record_call(*call), separators=(",", ":")) + "\n" for call in CALLS))
(OUT / "ops.json").write_text(json.dumps(record_model()) + "\n")
