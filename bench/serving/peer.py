"""The peers' side of the serving table. Answers each "work:weights count" with seconds per call, or with a cosine."""

import functools
import itertools
import json
import os
import sys
import timeit

import numpy as np
import onnxruntime

FOLDER, THREADS = sys.argv[1], int(sys.argv[2])
MINILM = {"float": "minilm.onnx", "int8": "minilm_int8.onnx"}
# As in lib/tensorflow/pretrained/token_batches.rb.
TOKENS_IN_A_BATCH = 512
MOST_PADDING = 8
os.environ["RAYON_NUM_THREADS"] = str(THREADS)


@functools.cache
def session(name):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = THREADS
    return onnxruntime.InferenceSession(os.path.join(FOLDER, name), options)


def tokens(ids):
    ids = np.array(ids, "int64")
    return {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}


def cosine(weights, text):
    ours = session(MINILM[weights]).run(None, tokens([text["ids"]]))[0][0].mean(0)
    return ours @ text["embedding"] / np.linalg.norm(ours) / np.linalg.norm(text["embedding"])


def lowest_cosine(weights):
    with open(os.path.join(FOLDER, "texts.json")) as file:
        return min(cosine(weights, text) for text in json.load(file))


@functools.cache
def tokenizer():
    from tokenizers import Tokenizer

    loaded = Tokenizer.from_file(os.path.join(FOLDER, "tokenizer.json"))
    loaded.padding = None
    return loaded.compile()


def embed(weights, texts):
    """What the gem's embed does: batches by length, the mean of the tokens, and a length of 1."""
    rows = [tokenizer().encode(text).ids for text in texts]
    order = sorted(range(len(rows)), key=lambda place: -len(rows[place]))
    embeddings = np.empty((len(rows), 384), "float32")
    while order:
        length = len(rows[order[0]])
        fitting = order[: max(TOKENS_IN_A_BATCH // length, 1)]
        paddings = itertools.accumulate(length - len(rows[place]) for place in fitting)
        size = sum(padding <= MOST_PADDING for padding in paddings)
        places, order = order[:size], order[size:]
        ids, mask, types = np.zeros((3, len(places), length), "int64")
        for row, place in enumerate(places):
            ids[row, : len(rows[place])] = rows[place]
            mask[row, : len(rows[place])] = 1
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
        (states,) = session(MINILM[weights]).run(None, inputs)
        sums = (mask[:, None].astype("float32") @ states)[:, 0]
        embeddings[places] = sums / np.linalg.norm(sums, axis=1, keepdims=True)
    return embeddings


def tensorflow_mobilenet(image):
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(THREADS)
    tf.config.threading.set_inter_op_parallelism_threads(THREADS)
    model = tf.saved_model.load(os.path.join(os.environ["MODELS"], "mobilenet"))
    images = tf.constant(image)
    return lambda: model.signatures["serving_default"](images=images)


@functools.cache
def prepared(work, weights):
    """The predictions that one call makes."""
    if work.startswith("embed"):
        with open(os.path.join(FOLDER, "passages.json")) as file:
            return [functools.partial(embed, weights, json.load(file)[: int(work.removeprefix("embed"))])]
    if work == "mobilenet":
        image = np.random.rand(1, 224, 224, 3).astype("float32")
        if weights == "tensorflow":
            return [tensorflow_mobilenet(image)]
        return [functools.partial(session("mobilenet.onnx").run, None, {"images": image})]
    shapes = [[1, length] for length in range(8, 33)] if work == "lengths" else [[int(n) for n in work.split("x")]]
    inputs = [tokens(np.random.randint(1000, 10000, shape)) for shape in shapes]
    return [functools.partial(session(MINILM[weights]).run, None, one) for one in inputs]


def seconds(predictions, count):
    return timeit.timeit(lambda: [predict() for predict in predictions], number=count) / count


for line in sys.stdin:
    key, count = line.split()
    work, weights = key.split(":")
    print(lowest_cosine(weights) if work == "cosine" else seconds(prepared(work, weights), int(count)), flush=True)
