"""Uses each export that test/slow/python.rb has written in a folder, and prints what it finds as JSON."""

import json
import pathlib
import sys

import keras
import numpy as np
import tensorflow as tf


def as_list(tensor):
    if isinstance(tensor, (tf.RaggedTensor, tf.compat.v1.ragged.RaggedTensorValue)):
        return tensor.to_list()
    if isinstance(tensor, (tf.SparseTensor, tf.compat.v1.SparseTensorValue)):
        tensor = tf.sparse.to_dense(tensor)
    return np.asarray(tf.convert_to_tensor(tensor)).tolist()


def plain(structure):
    return tf.nest.map_structure(as_list, structure)


def tensors(given):
    if "tensor" in given:
        return tf.constant(given["tensor"])
    return [tensors(item) for item in given] if isinstance(given, list) else {key: tensors(item) for key, item in given.items()}


def sum_of_squares(outputs):
    return tf.add_n([tf.reduce_sum(output * output) for output in tf.nest.flatten(outputs)])


def gradients(call, variables):
    with tf.GradientTape() as tape:
        loss = sum_of_squares(call())
    return tape.gradient(loss, variables)


def in_session(path, named):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        signature = tf.compat.v1.saved_model.load(session, ["serve"], path).signature_def["serving_default"]
        find = tf.compat.v1.saved_model.get_tensor_from_tensor_info
        feeds = {signature.inputs[key].name: value for key, value in named.items()}
        found = session.run({key: find(info) for key, info in signature.outputs.items()}, feeds)
    return {key: as_list(value) for key, value in found.items()}


def as_lite(path, x):
    interpreter = tf.lite.Interpreter(model_content=tf.lite.TFLiteConverter.from_saved_model(path).convert())
    runner = interpreter.get_signature_runner()
    (name,) = runner.get_input_details()
    return plain(runner(**{name: x.numpy()}))


def fine_tuned(layer, x):
    """Whether the steps of `fit`, which traces the gradient, lower the loss."""
    inputs = tf.nest.map_structure(lambda tensor: keras.Input(tensor.shape[1:]), x)
    model = keras.Model(inputs, tf.nest.flatten(layer(inputs))[0])
    model.compile(keras.optimizers.SGD(0.01), "mse")
    losses = model.fit(x, tf.ones_like(model(x)), epochs=3, verbose=0).history["loss"]
    return losses[-1] < losses[0]


def answers(path, given):
    x, named = tensors(given["input"]), given["named"]
    loaded, other = tf.saved_model.load(path), tf.saved_model.load(path)
    for variable in other.serve.concrete_functions[0].variables:
        variable.assign(tf.zeros_like(variable))
    signature = lambda model: plain(model.signatures["serving_default"](**{key: tf.constant(value) for key, value in named.items()}))
    tf.saved_model.save(loaded, f"{path}_again", signatures=loaded.signatures)
    again = tf.saved_model.load(f"{path}_again")
    layer = keras.layers.TFSMLayer(path)
    trained = list(loaded.trainable_variables) if hasattr(loaded, "variables") else [loaded.weight, loaded.parts["scale"]]
    found = {
        "calls": plain([loaded.serve(x), loaded(x), again.serve(x), layer(x)]),
        "signatures": [signature(loaded), signature(again), in_session(path, named)],
        "gradients": plain(gradients(lambda: loaded.serve(x), trained)),
        "trainable": len(layer.trainable_weights),
        "learns": fine_tuned(layer, x),
    }
    if path.endswith("dense"):
        found["signatures"].append(as_lite(path, x))
    return found


def models(folder):
    return {path.stem: answers(str(path.with_suffix("")), json.loads(path.read_text())) for path in sorted(folder.glob("*.json"))}


def each_way(path, arguments, named, keywords=None):
    """`keywords` stand for names that are no parameters in Python, which therefore cannot save them again."""
    loaded = [tf.saved_model.load(path)]
    if not keywords:
        tf.saved_model.save(loaded[0], f"{path}_again", signatures=loaded[0].signatures)
        loaded.append(tf.saved_model.load(f"{path}_again"))
    found = [in_session(path, {key: value.numpy() for key, value in named.items()})]
    for model in loaded:
        found += plain([model.serve(*arguments), model.signatures["serving_default"](**(keywords or named))])
    return found


def functions(folder):
    text = tf.constant(["w1", "x"])
    rows, marks = tf.ragged.constant([[1.0, 2.0], [3.0]]), tf.sparse.from_dense([[0.0, 0.0, 5.0]])
    parts = dict(rows=rows.values, rows_1=rows.row_splits, marks=marks.indices, marks_1=marks.values, marks_2=marks.dense_shape)
    numbers = [tf.constant(number) for number in (1.0, 5.0, 3.0, 4.0)]
    return {
        "lookups": each_way(str(folder / "lookups"), [text], {"text": text}),
        "composites": each_way(str(folder / "composites"), [rows, marks], parts),
        "odd_names": each_way(
            str(folder / "odd_names"),
            numbers,
            dict(zip(["lambda", "a-b", "a_b", "9"], numbers)),
            dict(zip(["lambda_", "a_b", "a_b_", "arg_9"], numbers)),
        ),
    }


print(json.dumps(globals()[sys.argv[1]](pathlib.Path(sys.argv[2]))))
