"""Writes test/fixtures/keras/legacy. It needs the package tf-keras, so `rake oracle` leaves it out."""

import json
import pathlib

import h5py
import keras as keras3
import numpy as np
import tf_keras as keras2

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras" / "legacy"
RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(-1, 1, (2, 4, 3)).round(2).astype("float32")
X[:, 2] = -0.5
Y = RANDOM.uniform(0, 1, (2, 2)).round(2).astype("float32")
RECORD = {"x": X.tolist(), "y": Y.tolist()}


def randomized(model):
    model.set_weights([RANDOM.uniform(0.1 if weight.ndim == 1 else -1, 1, weight.shape) for weight in model.get_weights()])
    return model


def nested(keras):
    """In the inner model the order of the weights depends on what is frozen, and most have one shape."""
    layers = keras.layers
    inner = keras.Sequential([keras.Input((4, 3)), layers.Dense(3, name="frozen", trainable=False),
                              layers.BatchNormalization(), layers.Dense(3)])
    steps = keras.Input((4, 3))
    x = layers.Add()([inner(steps), layers.Conv1D(3, 1)(steps)])
    x = layers.MultiHeadAttention(1, 3)(x, steps)
    return randomized(keras.Model(steps, layers.Bidirectional(layers.GRU(1))(layers.Dropout(0.0)(x))))


def save(name, model, targets=Y):
    """Records its outputs and its figures, and its outputs after another step."""
    model.save(str(OUT / f"{name}.h5"))
    before = np.array(model.predict(X, verbose=0)).tolist()
    figures = model.evaluate(X, targets, verbose=0, return_dict=True)
    model.train_on_batch(X, targets)
    RECORD[name] = {"outputs": before, "figures": figures, "trained": np.array(model.predict(X, verbose=0)).tolist()}


def as_keras_2_0(file):
    """The forms of Keras 2.0: strings of fixed length, a list for a config, and settings under their old names."""
    layers = json.loads(file.attrs["model_config"])["config"]["layers"][1:]
    for layer in layers:
        layer["config"].pop("reset_after", None)
    layers[0]["config"]["kernel_initializer"]["config"]["dtype"] = "float32"
    optimizer = {"class_name": "SGD", "config": {"lr": 0.5, "decay": 0.25, "momentum": 0.0, "nesterov": False}}
    training = {"optimizer_config": optimizer, "loss": "mse", "metrics": ["mae"], "loss_weights": None}
    file.attrs["model_config"] = np.bytes_(json.dumps({"class_name": "Sequential", "config": layers}))
    file.attrs["training_config"] = np.bytes_(json.dumps(training))
    file.attrs["keras_version"] = np.bytes_("2.0.8")
    file.pop("optimizer_weights", None)


def split_and_compress(file):
    """Long lists are split over attributes, and `h5repack` compresses datasets."""
    names = np.array(list(file.attrs.pop("layer_names")), dtype="S")
    file.attrs["layer_names0"], file.attrs["layer_names1"] = names[:2], names[2:]
    file.attrs["backend"] = np.bytes_("tensorflow")
    group = file[next(name for name in file if name.startswith("conv1d"))]
    for name in group.attrs["weight_names"]:
        group.create_dataset(name, data=group.pop(name)[()], compression="gzip", shuffle=True)


def refused(name, change=lambda file: None, layer=None):
    steps = keras2.Input((1,))
    keras2.Model(steps, (layer or keras2.layers.Dense(1, name="only"))(steps)).save(str(OUT / f"{name}.h5"))
    with h5py.File(OUT / f"{name}.h5", "r+") as file:
        change(file)


def huge_dataset(file):
    group = file["model_weights/only/only"]
    del group["kernel:0"]
    group.create_dataset("kernel:0", (1, 2**40), "float32", chunks=(1, 8))


OUT.mkdir(exist_ok=True)
keras2.utils.set_random_seed(0)

model = nested(keras2)
model.save_weights(str(OUT / "weights.h5"))
with h5py.File(OUT / "weights.h5", "r+") as file:
    split_and_compress(file)
model.compile(keras2.optimizers.SGD(0.1), keras2.losses.Huber(), metrics=["mae", "accuracy"])
model.evaluate(X, Y, verbose=0)
save("keras2", model)

gru = keras2.layers.GRU(2, recurrent_activation="hard_sigmoid", reset_after=False, input_shape=(4, 3))
model = randomized(keras2.Sequential([gru, keras2.layers.Dense(2, kernel_regularizer=keras2.regularizers.L1L2(0, 0.1))]))
model.compile(keras2.optimizers.legacy.SGD(0.5, decay=0.25), "mse", metrics=["mae"])
save("keras2_0", model)
with h5py.File(OUT / "keras2_0.h5", "r+") as file:
    as_keras_2_0(file)

model = nested(keras3)
model = keras3.Model(model.input, model.output * 2 + model.output)
model.compile(keras3.optimizers.Adam(0.01), "mse", metrics=["mae"])
model.train_on_batch(X, Y)
save("keras3", model)

# An encoder and a decoder, with two outputs. The ReLU makes some steps all zeros, which are masked.
steps = keras2.Input((4, 3))
masked = keras2.layers.Masking()(keras2.layers.ReLU(threshold=0.5)(steps))
state = keras2.layers.GRU(2, name="encoder")(masked)
model = randomized(keras2.Model(steps, [state, keras2.layers.GRU(2, name="decoder")(masked, initial_state=state)]))
model.compile("sgd", "mse", metrics=["mae"], loss_weights=[1, 2])
model.evaluate(X, [Y, Y], verbose=0)
save("masked", model, [Y, Y])

refused("lambda", layer=keras2.layers.Lambda(lambda x: x, name="mine"))
refused("operator", layer=lambda x: x * 2)
refused("huge", huge_dataset)
(OUT / "recorded.json").write_text(json.dumps(RECORD) + "\n")
