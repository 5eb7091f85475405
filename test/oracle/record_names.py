"""Records Python's public names, in test/fixtures/python_names.json. `rake oracle` runs it."""

import inspect
import json
import pathlib

import keras
import tensorflow as tf

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "python_names.json"


def public(namespace):
    return [name for name in dir(namespace) if not name.startswith("_")]


def functions(module):
    return [name for name in public(module) if inspect.isfunction(getattr(module, name))]


def classes(module):
    """Leaves out aliases in lower case, such as `he_normal`, which cannot name a class in Ruby."""
    return [name for name in public(module) if inspect.isclass(getattr(module, name)) and name[0].isupper()]


# Each key is the Ruby module that stands for the Python one.
METHODS = {
    "Tf": functions(tf),
    "Tf::Audio": functions(tf.audio),
    "Tf::Bitwise": functions(tf.bitwise),
    "Tf::Image": functions(tf.image),
    "Tf::IO": functions(tf.io),
    "Tf::Linalg": functions(tf.linalg),
    "Tf::Math": functions(tf.math),
    "Tf::NN": functions(tf.nn),
    "Tf::Ragged": functions(tf.ragged),
    "Tf::Random": functions(tf.random),
    "Tf::Signal": functions(tf.signal),
    "Tf::Sparse": functions(tf.sparse),
    "Tf::Strings": functions(tf.strings),
    "Tf::Data::Dataset": public(tf.data.Dataset),
    "Tf::Keras::Activations": functions(keras.activations),
    "Tf::Keras::Ops": functions(keras.ops),
    "Tf::Keras::Utils": functions(keras.utils),
}
CONSTANTS = {
    "Tf::Data": classes(tf.data),
    "Tf::IO": classes(tf.io),
    "Tf::Lookup": classes(tf.lookup),
    "Tf::Keras::Applications": functions(keras.applications),  # Functions in Python, and constants in Ruby.
    "Tf::Keras::Callbacks": classes(keras.callbacks),
    "Tf::Keras::Constraints": classes(keras.constraints),
    "Tf::Keras::Initializers": classes(keras.initializers),
    "Tf::Keras::Layers": classes(keras.layers),
    "Tf::Keras::Losses": classes(keras.losses),
    "Tf::Keras::Metrics": classes(keras.metrics),
    "Tf::Keras::Optimizers": classes(keras.optimizers),
    "Tf::Keras::Optimizers::Schedules": classes(keras.optimizers.schedules),
    "Tf::Keras::Regularizers": classes(keras.regularizers),
}


def lines(modules):
    return ",\n".join(f"  {json.dumps(module)}: {json.dumps(names)}" for module, names in modules.items())


OUT.write_text(f'{{"methods": {{\n{lines(METHODS)}\n}}, "constants": {{\n{lines(CONSTANTS)}\n}}}}\n')
