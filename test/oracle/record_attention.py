"""Records a model whose attention is called by keyword, which changes the order of its layers."""

import json
import pathlib

import keras
import numpy as np

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"

keras.utils.set_random_seed(1)
steps = keras.Input((3, 2))
parts = {name: keras.layers.Dense(2)(steps) for name in ("query", "value", "key")}
model = keras.Model(steps, keras.layers.MultiHeadAttention(1, 2)(**parts))
model.save(OUT / "attention_by_keyword.keras")

x = np.random.default_rng(1).normal(size=(2, 3, 2)).round(2)
record = {"x": x.tolist(), "y": model.predict(x, verbose=0).tolist()}
(OUT / "attention_by_keyword.json").write_text(json.dumps(record) + "\n")
