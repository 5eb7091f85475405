"""Writes the models and inputs of the serving table into a folder, unless they are there.

Names after the folder pick some of the files.

The transformer is sentence-transformers/all-MiniLM-L6-v2, once as its public ONNX export and once as a .keras file
with the same weights.
"""

import json
import os
import random
import shutil
import subprocess
import sys

from huggingface_hub import hf_hub_download

WEIGHTS = "sentence-transformers/all-MiniLM-L6-v2"
EXPORT = "Xenova/all-MiniLM-L6-v2"
WIDTH, HEADS, BLOCKS = 384, 12, 6
TEXTS = [
    "The parcel arrived two days late, and the box was open.",
    "How do I change the card that pays for my plan?",
    "Great sound for the price, but the battery fades quickly.",
    "Please cancel my order and send the money back.",
    "We hiked along the ridge until the fog rolled in.",
    "The migration failed because the column already exists.",
    "Whisk the eggs with sugar before you add any flour.",
    "Interest rates rose again, and the markets fell.",
]


def keras_transformer(path):
    import keras
    from keras import layers
    from safetensors.numpy import load_file

    stored = load_file(hf_hub_download(WEIGHTS, "model.safetensors"))

    def run(layer, weights, *inputs, **options):
        output = layer(*inputs, **options)
        layer.set_weights([given.reshape(own.shape) for given, own in zip(weights, layer.weights, strict=True)])
        return output

    def linear(name):
        return [stored[f"{name}.weight"].T, stored[f"{name}.bias"]]

    def normalize(name, *terms):
        return run(layers.LayerNormalization(epsilon=1e-12), linear(f"{name}.LayerNorm"), layers.Add()(list(terms)))

    def embed(table, ids):
        return run(layers.Embedding(*table.shape), [table], ids)

    ids, positions, mask = (keras.Input((None,), dtype="int32", name=name) for name in ("ids", "positions", "mask"))
    words, places, kinds = (stored[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type"))
    x = normalize("embeddings", embed(words, ids), embed(places + kinds[0], positions))
    visible = keras.ops.expand_dims(keras.ops.cast(mask, "bool"), 1)
    for block in (f"encoder.layer.{index}" for index in range(BLOCKS)):
        parts = ("self.query", "self.key", "self.value", "output.dense")
        weights = sum((linear(f"{block}.attention.{part}") for part in parts), [])
        seen = run(layers.MultiHeadAttention(HEADS, WIDTH // HEADS), weights, x, x, attention_mask=visible)
        x = normalize(f"{block}.attention.output", x, seen)
        wide = run(layers.Dense(4 * WIDTH, "gelu"), linear(f"{block}.intermediate.dense"), x)
        x = normalize(f"{block}.output", x, run(layers.Dense(WIDTH), linear(f"{block}.output.dense"), wide))
    keras.Model({"ids": ids, "positions": positions, "mask": mask}, x).save(path)


def texts(path):
    """Each text's token ids, and its embedding by float ONNX Runtime."""
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(hf_hub_download(WEIGHTS, "tokenizer.json"))
    tokenizer.padding = None
    compiled = tokenizer.compile()
    session = onnxruntime.InferenceSession(os.path.join(os.path.dirname(path), "minilm.onnx"))
    entries = []
    for text in TEXTS:
        ids = np.array([compiled.encode(text).ids], "int64")
        (states,) = session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0})
        entries.append({"ids": ids[0].tolist(), "embedding": states[0].mean(0).tolist()})
    with open(path, "w") as file:
        json.dump(entries, file)


def passages(path):
    """256 texts of one to four sentences. The first has one."""
    draws = random.Random(0)
    with open(path, "w") as file:
        json.dump([" ".join(draws.sample(TEXTS, 1 + index % 4)) for index in range(256)], file)


def onnx_mobilenet(path):
    source = os.path.join(os.environ["MODELS"], "mobilenet")
    options = ["--saved-model", source, "--signature_def", "serving_default", "--opset", "17", "--output", path]
    subprocess.run([sys.executable, "-m", "tf2onnx.convert", *options], check=True, capture_output=True)


def download(name):
    return lambda path: shutil.copy(hf_hub_download(EXPORT, name), path)


FILES = {
    "minilm.keras": keras_transformer,
    "minilm.onnx": download("onnx/model.onnx"),
    "minilm_int8.onnx": download("onnx/model_quantized.onnx"),
    "mobilenet.onnx": onnx_mobilenet,
    "texts.json": texts,
    "passages.json": passages,
    "tokenizer.json": lambda path: shutil.copy(hf_hub_download(WEIGHTS, "tokenizer.json"), path),
}

folder = sys.argv[1]
os.makedirs(folder, exist_ok=True)
for name in sys.argv[2:] or FILES:
    if not os.path.exists(os.path.join(folder, name)):
        draft = os.path.join(folder, f"draft-{name}")
        FILES[name](draft)
        os.rename(draft, os.path.join(folder, name))
