"""Reads what test/slow/python.rb has written in a folder, and prints what it finds as JSON."""

import json
import pathlib
import sys

import keras
import numpy as np
import tensorflow as tf
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator


def models(folder):
    # All are loaded before any runs, to show that they share no variables.
    exports = {path.stem: tf.saved_model.load(path.with_suffix("")) for path in folder.glob("*.json")}
    return {name: answers(folder, name, export.signatures["serving_default"]) for name, export in exports.items()}


def answers(folder, name, signature):
    specs = signature.structured_input_signature[1]
    given = json.loads((folder / f"{name}.json").read_text())
    inputs = {key: tf.cast(value, specs[key].dtype) for key, value in given.items()}
    model = keras.saving.load_model(folder / f"{name}.keras")
    flat = list(inputs.values())
    state = model.optimizer.variables if model.compiled else []
    return {
        "keras": [output.numpy().tolist() for output in tf.nest.flatten(model(flat if len(flat) > 1 else flat[0]))],
        "export": [output.numpy().tolist() for output in tf.nest.flatten(signature(**inputs))],
        "optimizer": [round(float(np.sum(variable.numpy(), dtype="float64")), 4) for variable in state],
    }


def curves(folder):
    events = EventAccumulator(str(folder / "train")).Reload()
    return {tag: [float(tf.make_ndarray(event.tensor_proto)) for event in events.Tensors(tag)] for tag in events.Tags()["tensors"]}


def checkpoint(folder):
    weight = tf.Variable([0.0, 0.0])
    own = tf.train.Checkpoint(net={"weights": [weight]})
    found = []
    for prefix in (str(folder / "x"), tf.train.latest_checkpoint(folder)):
        weight.assign([0, 0])
        own.restore(prefix).assert_consumed()
        found.append(weight.numpy().tolist())
    weight.assign(weight * 3)
    own.save(str(folder / "run"))
    return found


print(json.dumps(globals()[sys.argv[1]](pathlib.Path(sys.argv[2]))))
