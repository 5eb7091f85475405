"""Writes tf.train.Example records and what Python parses from them, in test/fixtures/examples."""

import json
import pathlib

import tensorflow as tf

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "examples"

RECORDS = [
    {"age": [31], "at": [0.5, -2.25], "grid": [1, 2, 3, 4], "plan": ["pro"], "tags": ["a", "é", ""]},
    {"age": [-(2**63)], "at": [0.1, 1e30], "plan": ["free"]},
    {"age": [0], "grid": [5, 6], "plan": [""], "tags": ["b"]},
]

# A kind of feature and its arguments, by name.
FEATURES = [
    {"age": ("FixedLen", [], "int64"), "plan": ("FixedLen", [1], "string")},
    {"at": ("FixedLen", [2, 1], "float", [7, 8]), "other": ("FixedLen", [], "string", ["none"])},
    {"grid": ("FixedLenSequence", [2], "int64", True, -1), "tags": ("FixedLenSequence", [], "string", True)},
    {"other": ("FixedLenSequence", [3], "float", True)},
    {"tags": ("VarLen", "string"), "at": ("VarLen", "float"), "other": ("VarLen", "int64")},
    {"tags": ("Ragged", "string"), "cells": ("Ragged", "int64", "grid", [], "int64"), "other": ("Ragged", "float")},
    {"tags": ("Ragged", "string"), "age": ("FixedLen", [], "int64"), "at": ("VarLen", "float")},
    {"other": ("FixedLen", [], "int64")},
    {"age": ("FixedLen", [], "float")},
    {"age": ("FixedLen", [2], "int64")},
    {"age": ("FixedLen", [], "int32")},
    {"age": ("FixedLen", [None], "int64")},
    {"at": ("FixedLen", [2], "float", 0.0)},
    {"age": ("VarLen", "string")},
    {"age": ("Ragged", "float")},
    {"grid": ("FixedLenSequence", [], "int64")},
    {"grid": ("FixedLenSequence", [3], "int64", True)},
    {"grid": ("FixedLenSequence", [0], "int64", True)},
    {"grid": ("FixedLenSequence", [2], "int64", True, [1, 2])},
]


def serialize(record):
    example = tf.train.Example()
    for name, values in record.items():
        feature = example.features.feature[name]
        if isinstance(values[0], str):
            feature.bytes_list.value.extend(value.encode() for value in values)
        else:
            (feature.int64_list if isinstance(values[0], int) else feature.float_list).value.extend(values)
    return example.SerializeToString(deterministic=True)


def parts(value):
    if isinstance(value, tf.SparseTensor):
        return [value.indices, value.values, value.dense_shape]
    return [value.values, value.row_splits] if isinstance(value, tf.RaggedTensor) else [value]


def described(tensor):
    return [tensor.dtype.name.replace("float32", "float"), list(tensor.shape), tf.reshape(tensor, [-1]).numpy().tolist()]


def results(parse, serialized, features):
    try:
        made = {name: getattr(tf.io, f"{kind}Feature")(*rest) for name, (kind, *rest) in features.items()}
        parsed = parse(tf.constant(serialized, tf.string), made)
    except (tf.errors.OpError, TypeError, ValueError):
        return None
    return {name: [described(part) for part in parts(parsed[name])] for name in features}


OUT.mkdir(exist_ok=True)
SERIALIZED = [serialize(record) for record in RECORDS]
with tf.io.TFRecordWriter(str(OUT / "people.tfrecord")) as writer:
    for one in SERIALIZED:
        writer.write(one)
(OUT / "people.json").write_text(json.dumps(RECORDS) + "\n")

with (OUT / "parsed.jsonl").open("w") as out:
    for features in FEATURES:
        case = {
            "features": features,
            "batch": results(tf.io.parse_example, SERIALIZED, features),
            "none": results(tf.io.parse_example, [], features),
            "singles": [results(tf.io.parse_single_example, one, features) for one in SERIALIZED],
        }
        print(json.dumps(case, default=bytes.decode), file=out)
