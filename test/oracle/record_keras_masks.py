"""Records what Keras does with masks, for test/keras/masking_test.rb."""

import json
import pathlib
import warnings

import keras
import numpy as np

warnings.simplefilter("ignore")
TARGET = pathlib.Path(__file__).parent.parent / "fixtures/keras/masks.jsonl"
IDS = [[[1, 2, 0, 0], [3, 0, 4, 0], [2, 4, 1, 3]], [[2, 0, 0, 3], [1, 1, 0, 0], [0, 3, 2, 0]]]
LABELS = [[1, 0, 1, 1], [0, 1, 1, 0], [1, 1, 0, 1]]
WEIGHTS = [[1, 2, 3, 1], [0.5, 1, 2, 4], [1, 0, 1, 2]]


def step(name, arguments, call=None, **config):
    """`arguments` are the places of earlier results. The two inputs are at 0 and 1."""
    return {"layer": {"class_name": name, "config": config}, "arguments": arguments, "call": call or {}}


def embedding(place, mask_zero=True):
    return step("Embedding", [place], input_dim=5, output_dim=2, mask_zero=mask_zero)


BOTH = [embedding(0), embedding(1)]
ONE = [embedding(0), embedding(1, False)]
POOL = step("GlobalAveragePooling1D", [-1])
CAUSAL = {"use_causal_mask": True}
SCORES = {"return_attention_scores": True}
HEADS = {"num_heads": 2, "key_dim": 2}
GROUPS = {"head_dim": 2, "num_query_heads": 4, "num_key_value_heads": 2}
MERGES = ["Add", "Subtract", "Average", "Multiply", "Maximum", "Minimum", "Concatenate"]
CASES = [
    BOTH + [step("Dense", [2], units=2), step("LayerNormalization", [-1]), POOL],
    BOTH + [step("GlobalAveragePooling1D", [2], keepdims=True)],
    BOTH + [step("RMSNormalization", [2]), POOL],
    BOTH + [step("Conv1D", [2], filters=2, kernel_size=1), POOL],
    BOTH + [step("BatchNormalization", [2], momentum=0.5)],
    BOTH + [step("Dense", [2], units=1), step("BatchNormalization", [-1], axis=1)],
    BOTH + [step("Reshape", [0], target_shape=[4, 1]), step("Masking", [-1], mask_value=2.0), POOL],
    BOTH + [step("Reshape", [0], target_shape=[2, 2]), step("Masking", [-1]), step("Dense", [-1], units=2)],
    BOTH + [step("Reshape", [2], target_shape=[8, 1]), step("Dot", [[2, 3]], axes=2)],
    *[start + [step(name, [[2, 3]])] for name in MERGES for start in (BOTH, ONE)],
    ONE + [embedding(1), step("Maximum", [[2, 4, 3]])],
    ONE + [step("Concatenate", [[2, 3]], axis=1)],
    BOTH + [step("MultiHeadAttention", [2, 3], **HEADS)],
    BOTH + [step("MultiHeadAttention", [2, 2, 3], {**CAUSAL, **SCORES}, **HEADS)],
    BOTH + [step("MultiHeadAttention", [2, 2], **HEADS), step("Add", [[2, -1]]), POOL],
    BOTH + [step("MultiHeadAttention", [2, 2], **HEADS), step("Dense", [2], units=2), step("Add", [[4, 5]])],
    BOTH + [step("MultiHeadAttention", [2, 2], **HEADS), step("Dense", [2], units=2), step("Add", [[5, 4]])],
    BOTH + [step("Attention", [[2, 3]])],
    BOTH + [step("Attention", [[2, 3, 2]], {**CAUSAL, **SCORES}, use_scale=True)],
    ONE + [step("Attention", [[3, 2]], use_scale=True, score_mode="concat")],
    ONE + [step("Attention", [[3, 3]], CAUSAL, score_mode="concat")],
    BOTH + [step("AdditiveAttention", [[2, 3]], SCORES)],
    ONE + [step("AdditiveAttention", [[2, 3, 2]], CAUSAL, use_scale=False)],
    BOTH + [step("GroupedQueryAttention", [2, 3], **GROUPS)],
    BOTH + [step("GroupedQueryAttention", [2, 3, 2], {**CAUSAL, **SCORES}, use_bias=False, **GROUPS)],
    ONE + [step("GroupedQueryAttention", [3, 3], use_gate=True, sliding_window=2, **GROUPS)],
    BOTH + [step("LSTM", [2], units=2)],
    BOTH + [step("GRU", [2], units=2, return_sequences=True), step("LSTM", [-1], units=1)],
    BOTH + [step("Dense", [1], units=2), step("GRU", [2], {"initial_state": -1}, units=2)],
]
REDUCTIONS = ["sum_over_batch_size", "sum", "mean_with_sample_weight"]


def plain(values):
    return [None if x is None else np.round(np.asarray(x, "float64"), 6).tolist() for x in values]


def wire(steps):
    results = [keras.Input([4]), keras.Input([4])]
    for one in steps:
        name = one["layer"]["class_name"].replace("Grouped", "Group")
        layer = getattr(keras.layers, name)(**one["layer"]["config"])
        arguments = keras.tree.map_structure(lambda place: results[place], one["arguments"])
        call = {key: value if value is True else results[value] for key, value in one["call"].items()}
        results.append(layer(*arguments, **call))
    model = keras.Model(results[:2], results[-1])
    random = np.random.default_rng(0)
    for weight in model.trainable_weights:
        weight.assign(random.uniform(-1, 1, weight.shape).round(1))
    return model


def record_case(steps):
    model = wire(steps)
    weights = plain(model.get_weights())
    inputs = [keras.ops.convert_to_tensor(ids, "float32") for ids in IDS]
    outputs = keras.tree.flatten(model(inputs, training=True))
    mask = getattr(outputs[0], "_keras_mask", None)
    return {"steps": steps, "weights": weights, "outputs": plain(outputs), "mask": plain([mask])[0]}


def record_fit(reduction, weighted):
    steps = BOTH + [step("Add", [[2, 3]]), step("BatchNormalization", [-1]), step("Dense", [-1], units=2)]
    model = wire(steps)
    weights = plain(model.get_weights())
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True, reduction=reduction)
    model.compile("sgd", loss, metrics=["sparse_categorical_accuracy"],
                  weighted_metrics=["sparse_categorical_accuracy"], jit_compile=False)
    history = model.fit([np.array(ids) for ids in IDS], np.array(LABELS), epochs=2, verbose=0, shuffle=False,
                        sample_weight=np.array(WEIGHTS) if weighted else None).history
    return {"steps": steps, "weights": weights, "reduction": reduction, "labels": LABELS,
            "sample_weight": WEIGHTS if weighted else None, "history": history}


records = [record_case(steps) for steps in CASES]
records += [record_fit(REDUCTIONS[0], False)] + [record_fit(reduction, True) for reduction in REDUCTIONS]
TARGET.write_text("".join(json.dumps({"ids": IDS, **one}, separators=(",", ":")) + "\n" for one in records))
