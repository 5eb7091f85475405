"""Writes the graphs in the manner of TensorFlow 1 in test/fixtures/flat. `rake oracle` runs it."""

import pathlib
import shutil

import tensorflow as tf

v1 = tf.compat.v1
OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "flat"


def frozen(build):
    with v1.Graph().as_default() as graph:
        tf.identity(build(v1.placeholder(tf.float32, [None], "x")), "y")
    return graph.as_graph_def()


def write(name, graph_def):
    (OUT / f"{name}.pb").write_bytes(graph_def.SerializeToString(deterministic=True))


def saved(build):
    with v1.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [None], "x")
        y = build(x)
        session.run(v1.global_variables_initializer())
        v1.saved_model.simple_save(session, str(OUT / build.__name__), {"x": x}, {"y": y}, v1.tables_initializer())


def loop(x):
    """Counts up to x[0]."""
    return v1.while_loop(lambda index: index < x[0], lambda index: index + 1, [0.0])


def branch(x):
    return v1.cond(x[0] > 0, lambda: x * 2, lambda: -x)


def tensor_array(x):
    """Keeps a megabyte in an array."""
    array = v1.TensorArray(tf.float32, 1, clear_after_read=False).write(0, tf.tile(x, [250_000]))
    return tf.reduce_max(array.read(0))


def wiring(x):
    """Second outputs, a default, waits for a placeholder and for a check, and other machines' devices."""
    scale = v1.placeholder_with_default(10.0, [], "scale")
    with tf.device("/job:worker/task:3/device:GPU:1"):
        first, second = tf.split(x, 2, name="halves")
    with tf.control_dependencies([x.op, tf.Assert(x[0] >= 0, ["negative"])]), v1.colocate_with(x):
        return first * scale + tf.cast(tf.math.top_k(second, 2).indices, tf.float32)


def old():
    """BatchMatrixDiag went with version 14 of GraphDef."""
    graph_def = frozen(lambda x: tf.identity(x, "diagonal"))
    graph_def.versions.producer = 6
    graph_def.node[1].op = "BatchMatrixDiag"
    return graph_def


def resource_counter(x):
    total = v1.Variable(1.0, use_resource=True)
    with tf.control_dependencies([total.assign_add(x[0], read_value=False)]):
        return total.read_value()


def reference_counter(x):
    return v1.assign_add(v1.Variable(1.0, use_resource=False), x[0])


def unsaved(x):
    """The checkpoint has no local variable."""
    v1.Variable(0.0)
    return x * v1.Variable(1.0, use_resource=False, collections=[v1.GraphKeys.LOCAL_VARIABLES])


v1.disable_control_flow_v2()
shutil.rmtree(OUT, ignore_errors=True)
OUT.mkdir()
for build in (loop, branch, tensor_array, wiring):
    write(build.__name__, frozen(build))
write("old", old())
for build in (resource_counter, reference_counter, unsaved):
    saved(build)
