"""Uses each export that test/slow/python.rb has written in a folder, and prints what it finds as JSON."""

import json
import pathlib
import sys

import keras
import numpy as np
import tensorflow as tf


def plain(structure):
    return tf.nest.map_structure(lambda tensor: np.asarray(tf.convert_to_tensor(tensor)).tolist(), structure)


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
        feeds = {signature.inputs[key].name: value for key, value in named.items()}
        found = session.run({key: info.name for key, info in signature.outputs.items()}, feeds)
    return {key: value.tolist() for key, value in found.items()}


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


print(json.dumps(globals()[sys.argv[1]](pathlib.Path(sys.argv[2]))))
