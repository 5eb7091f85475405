"""Small .tflite models of many kinds, for record_lite.py. Each maker takes a NumPy generator and gives a Made."""

import dataclasses
import tempfile
import typing

import flatbuffers
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

FEATURES = 4


@dataclasses.dataclass
class Made:
    content: bytes
    # From a generator to an array for each input, in the graph's order.
    draw: typing.Callable
    # Puts zeros in what the model leaves unwritten in its outputs.
    tidy: typing.Callable = lambda outputs: None


def floats(random, *shape):
    return random.normal(size=shape).astype(np.float32)


def draw_sequences(random, rows=None):
    """Sometimes all negative, so that the ops which select positives give nothing."""
    most = random.choice([3, 3, 3, 12])
    x = floats(random, rows or random.integers(1, most + 1), random.integers(1, most + 1), FEATURES)
    return [-abs(x) if random.random() < 0.15 else x]


def positives(x):
    return tf.reduce_sum(tf.cast(x > 0, tf.int32))


def flat(x):
    return tf.reshape(x, [-1])


def doubled_while_counting(x):
    body = lambda index, kept: (index + 1, tf.concat([kept, kept[:1] * 2], 0))
    start = [0, flat(x)[:1]]
    return tf.while_loop(lambda index, _: index < positives(x), body, start, [tf.TensorShape([]), tf.TensorShape([None])])[1]


def suppressed(x):
    boxes = tf.reshape(x, [-1, 4])
    return tf.raw_ops.NonMaxSuppressionV4(
        boxes=boxes, scores=boxes[:, 0], max_output_size=5, iou_threshold=0.5, score_threshold=0.0
    )


# Each gives a tensor or several, from the first stage's result `h` and the input `x`.
LAST_OPS = {
    "add": lambda h, x: h + x,
    "argmax": lambda h, x: tf.argmax(h, 1),
    "bool": lambda h, x: h > 0,
    "boolean_mask": lambda h, x: tf.boolean_mask(flat(h), flat(x) > 0),
    "broadcast": lambda h, x: h[:, :, None] * h[:, None],
    "concat": lambda h, x: tf.concat([h, x], 1),
    "cond": lambda h, x: tf.cond(positives(x) > 6, lambda: flat(h), lambda: flat(h)[:2] * 3),
    "constant": lambda h, x: [h * 2, tf.constant([1, 2, 3])],
    "echo": lambda h, x: [x, h * 2],
    "empty_rows": lambda h, x: tf.gather(h, tf.where(x[:, 0, 0] > 0)[:, 0]),
    "fill": lambda h, x: tf.fill([positives(x), 2], tf.reduce_max(h)),
    "high_rank": lambda h, x: tf.expand_dims(tf.reshape(h, [-1, 1, 1, 1, 1, 2, 1, 2]), 0),
    "mean": lambda h, x: tf.reduce_mean(h),
    "nms": lambda h, x: suppressed(h),
    "one_hot": lambda h, x: tf.one_hot(tf.argmax(h, 2), positives(x) + 1),
    "pad": lambda h, x: tf.pad(h, [[0, 0], [0, positives(x) % 3], [1, 0]]),
    "range": lambda h, x: tf.range(positives(h)),
    "reshape": lambda h, x: tf.reshape(h, [-1, 2, 2]),
    "shape": lambda h, x: tf.shape(h),
    "slice": lambda h, x: flat(h)[: positives(x)],
    "softmax": lambda h, x: tf.nn.softmax(h),
    "split": lambda h, x: tf.split(h, 2, axis=2),
    "tile": lambda h, x: tf.tile(h, [1, positives(x) % 3 + 1, 1]),
    "top_k": lambda h, x: list(tf.math.top_k(flat(h), positives(x))),
    "transpose": lambda h, x: tf.transpose(h, [2, 0, 1]),
    "twice": lambda h, x: [tf.tanh(h)] * 2,
    "unique": lambda h, x: list(tf.unique(flat(tf.round(h)))),
    "where": lambda h, x: tf.where(x + h * 0.1 > 0),
    "where_then_more": lambda h, x: tf.cast(tf.where(x > 0), tf.float32) * tf.reduce_max(h),
    "while": lambda h, x: doubled_while_counting(h),
}


def first_stage(random):
    kernel = floats(random, 2, FEATURES, FEATURES)
    stages = [
        lambda x: x,
        lambda x: tf.nn.leaky_relu(tf.matmul(x, kernel[0])),
        lambda x: tf.nn.conv1d(x, kernel, 1, "SAME"),
        lambda x: tf.cumsum(x, 1),
    ]
    return stages[random.integers(len(stages))]


def convert(function, module=None, **options):
    def named(x):
        return {f"out{index}": output for index, output in enumerate(tf.nest.flatten(function(x)))}

    traced = tf.function(named, autograph=False).get_concrete_function(tf.TensorSpec([None, None, FEATURES]))
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(module or tf.Module(), folder, traced)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        vars(converter).update(options)
        return converter.convert()


def ending_in(last, **options):
    def make(random):
        first = first_stage(random)
        return Made(convert(lambda x: last(first(x), x), **options), draw_sequences)

    return make


def counter(random):
    """Keeps a running total in a resource variable, beside an output whose size changes."""
    module = tf.Module()
    module.total = tf.Variable(floats(random))
    step = lambda x: [module.total.assign_add(tf.reduce_max(x)), tf.where(x > 0)]
    return Made(convert(step, module), draw_sequences)


class Graph:
    """A model of one op, for those that the converter does not write from a plain function. It has no signature."""

    def __init__(self):
        self.tensors = []
        self.buffers = [schema.BufferT()]

    def tensor(self, name, shape, **fields):
        self.tensors.append(schema.TensorT(name=name, shape=[abs(size) for size in shape], **fields))
        if -1 in shape:
            self.tensors[-1].shapeSignature = shape
        return len(self.tensors) - 1

    def constant(self, values):
        self.buffers.append(schema.BufferT(data=np.frombuffer(values.tobytes(), np.uint8)))
        return self.tensor(f"constant{len(self.buffers)}", values.shape, buffer=len(self.buffers) - 1)

    def finish(self, code, operator, inputs):
        graph = schema.SubGraphT(tensors=self.tensors, inputs=inputs, outputs=operator.outputs, operators=[operator])
        model = schema.ModelT(version=3, operatorCodes=[code], subgraphs=[graph], buffers=self.buffers)
        builder = flatbuffers.Builder(0)
        builder.Finish(model.Pack(builder), b"TFL3")
        return bytes(builder.Output())


def fused_lstm(random):
    graph, units, absent = Graph(), 3, -1
    x = graph.tensor("x", [1, -1, FEATURES])
    gates = lambda *shape: [graph.constant(floats(random, *shape)) for _ in range(4)]
    state = [graph.tensor(name, [1, units], isVariable=True) for name in ("h", "c")]
    inputs = [x, *gates(units, FEATURES), *gates(units, units), *[absent] * 3, *gates(units), absent, absent, *state]
    operator = schema.OperatorT(
        inputs=inputs,
        outputs=[graph.tensor("y", [1, -1, units])],
        intermediates=[graph.tensor(f"gate{index}", [0]) for index in range(5)],
        builtinOptionsType=schema.BuiltinOptions.UnidirectionalSequenceLSTMOptions,
        builtinOptions=schema.UnidirectionalSequenceLSTMOptionsT(schema.ActivationFunctionType.TANH),
    )
    kind = schema.BuiltinOperator.UNIDIRECTIONAL_SEQUENCE_LSTM
    code = schema.OperatorCodeT(deprecatedBuiltinCode=kind, builtinCode=kind)
    return Made(graph.finish(code, operator, [x]), lambda random: draw_sequences(random, rows=1))


def detector(random):
    """Its outputs have no shape in the file."""
    graph = Graph()
    inputs = [graph.tensor("offsets", [1, -1, 4]), graph.tensor("scores", [1, -1, 3]), graph.tensor("anchors", [-1, 4])]
    options = {
        "max_detections": int(random.integers(20, 40)), "max_classes_per_detection": 1, "num_classes": 2,
        "nms_iou_threshold": 0.5, "nms_score_threshold": 0.5, **{f"{axis}_scale": 8.0 for axis in "xyhw"},
    }
    outputs = [graph.tensor(name, []) for name in ("boxes", "classes", "chances", "count")]
    operator = schema.OperatorT(inputs=inputs, outputs=outputs, customOptions=list(flexbuffers.Dumps(options)))
    kind = schema.BuiltinOperator.CUSTOM
    code = schema.OperatorCodeT(deprecatedBuiltinCode=kind, builtinCode=kind, customCode="TFLite_Detection_PostProcess")

    def draw(random):
        boxes = random.integers(1, 12)
        return [floats(random, 1, boxes, 4), floats(random, 1, boxes, 3), abs(floats(random, boxes, 4)) + 0.1]

    def tidy(outputs):
        *lists, count = outputs
        for rows in lists:
            rows[:, int(count[0]) :] = 0

    return Made(graph.finish(code, operator, inputs), draw, tidy)


def weights_after_the_flatbuffer(random):
    kernel = floats(random, FEATURES, 5)
    return Made(convert(lambda x: tf.matmul(x, kernel), _experimental_use_buffer_offset=True), draw_sequences)


def large_dense(**options):
    """Has enough weights for the gem's own kernels."""

    def make(random):
        sizes = [FEATURES, 1024, 8 * random.integers(260, 280), random.integers(64, 100)]
        first, second, third = (floats(random, *pair) / 30 for pair in zip(sizes, sizes[1:]))
        bias = floats(random, sizes[2])
        network = lambda x: tf.nn.relu6(tf.tanh(x @ first) @ second + bias) @ third
        return Made(convert(network, **options), draw_sequences)

    return make


MAKERS = {
    **{name: ending_in(last) for name, last in LAST_OPS.items()},
    **{maker.__name__: maker for maker in (counter, fused_lstm, detector, weights_after_the_flatbuffer)},
}
# Their files are too large to keep in the recorded slice.
LARGE_MAKERS = {"dense": large_dense(), "dense_int8": large_dense(optimizations=[tf.lite.Optimize.DEFAULT])}
