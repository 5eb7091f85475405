"""Records Keras's category, hashing, lookup and text layers into test/fixtures/keras. `rake oracle` runs it."""

import json
import pathlib

import keras
import numpy as np
import tensorflow as tf
from keras import layers

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "keras"
RANDOM = np.random.default_rng(1)
IDS, NUMBERS = [[0, 2, 2], [3, 7, 1]], [[-1.5, 0.0, 0.3], [0.31, 2.0, 0.9]]
WORDS, CODES = [["b", "", "é"], ["zz", "b", "[UNK]"], ["c", "a", "q"]], [[12, 0, -7], [2**40, 12, -1], [5, 36, 9]]
SEEN_WORDS, SEEN_CODES = [["a", "b", "b"], ["é", "", "c"], ["b", "c", "[UNK]"]], [[12, 12, 0], [-7, 5, 2**40], [5, -1, 12]]
CORPUS = ["The cat, the DOG!", "a dog's  life\tis é", "", "É cat & [a] dog_"]
TEXTS = ["the Dog; the emu", "", "É é a_ cat\\ dog's life is good", "cat"]
SAMPLES = RANDOM.normal(size=(3, 130)).round(2).tolist()
ENCODED = ("one_hot", "multi_hot", "count")

# Each case is a class, its options, the input, and any batches to adapt to.
CASES = [
    *[(layers.CategoryEncoding, dict(num_tokens=4, output_mode=mode), x) for mode in ENCODED for x in (IDS, [[1], [3]], [IDS])],
    *[(layers.Discretization, dict(bin_boundaries=[0.0, 0.3, 1.0], output_mode=mode), NUMBERS) for mode in ("int", *ENCODED)],
    (layers.Discretization, dict(num_bins=4), NUMBERS, SAMPLES), (layers.Discretization, dict(num_bins=7, epsilon=0.1), NUMBERS, SAMPLES),
    (layers.Discretization, dict(num_bins=3), IDS, [[1.0, 5.0, 2.0, 2.0, 9.0]]), (layers.Discretization, dict(num_bins=5), IDS, [[1.0, 5.0, 2.0]]),
    *[(layers.Hashing, dict(num_bins=5, output_mode=mode), WORDS) for mode in ("int", *ENCODED)],
    (layers.Hashing, dict(num_bins=99, mask_value="", salt=7), WORDS), (layers.Hashing, dict(num_bins=99, mask_value=0, salt=[1, 2]), CODES),
    (layers.Hashing, dict(num_bins=99, dtype="int32"), NUMBERS), (layers.Hashing, dict(num_bins=1, mask_value=0), IDS),
    (layers.HashedCrossing, dict(num_bins=99), (["a", "b"], [1, 2], [-3, 4])), (layers.HashedCrossing, dict(num_bins=99), (["a", "b"], ["c", ""])),
    (layers.HashedCrossing, dict(num_bins=4, output_mode="one_hot"), ([[1], [2]], [["x"], ["y"]])),
    *[(layers.StringLookup, dict(output_mode=mode, mask_token="", num_oov_indices=2), WORDS, [SEEN_WORDS]) for mode in ("int", *ENCODED, "tf_idf")],
    (layers.StringLookup, dict(max_tokens=3), WORDS, [SEEN_WORDS, [["a", "a", "a"]]]),
    (layers.StringLookup, dict(vocabulary=["a", "b"], num_oov_indices=9, salt=3), WORDS),
    (layers.StringLookup, dict(vocabulary=["a", "b"], num_oov_indices=0), [["b"], ["a"]]),
    (layers.StringLookup, dict(vocabulary=["-", "?", "a", "b"], mask_token="-", oov_token="?", invert=True), [[0, 1, 2], [3, 4, -1]]),
    (layers.StringLookup, dict(vocabulary=["a", "b"], idf_weights=[0.5, 2.0], output_mode="tf_idf", max_tokens=5, pad_to_max_tokens=True), WORDS),
    *[(layers.IntegerLookup, dict(output_mode=mode, mask_token=0, num_oov_indices=3), CODES, [SEEN_CODES]) for mode in ("int", *ENCODED, "tf_idf")],
    (layers.IntegerLookup, dict(vocabulary=[12, 5], num_oov_indices=7, oov_method="farmhash"), CODES),
    (layers.IntegerLookup, dict(vocabulary=[12, 5], num_oov_indices=7, oov_method="farmhash", salt=[4, 5]), CODES),
    (layers.IntegerLookup, dict(vocabulary=[12, 5], num_oov_indices=2, invert=True), IDS),
    *[(layers.TextVectorization, options, TEXTS, [CORPUS[:2], CORPUS[2:]]) for options in (
        {}, dict(output_sequence_length=5, max_tokens=5), dict(standardize=None), dict(standardize="lower", ngrams=2),
        dict(standardize="strip_punctuation", ngrams=(3, 2)), dict(split="character", output_sequence_length=6),
        dict(split="character", ngrams=2, max_tokens=9, output_mode="count"), dict(output_mode="tf_idf"),
        dict(output_mode="multi_hot", max_tokens=12, pad_to_max_tokens=True),
    )],
    *[(layers.TextVectorization, dict(split=None, **options), WORDS, [SEEN_WORDS]) for options in (
        {}, dict(output_sequence_length=2), dict(output_sequence_length=7, ngrams=2), dict(output_mode="one_hot"),
    )],
]


def plain(tensor):
    values = np.asarray(tensor)
    return np.vectorize(bytes.decode)(values).tolist() if values.dtype == object else values.tolist()


def tensor(values):
    return tf.constant(values, "int64" if np.asarray(values).dtype.kind == "i" else None)


def record(kind, options, x, batches=None):
    layer = kind(**options)
    if batches:
        layer.adapt(tensor(batch) for batch in batches)
    output = layer([tensor(one) for one in x] if isinstance(x, tuple) else tensor(x))
    learned = layer.get_vocabulary() if hasattr(layer, "get_vocabulary") else getattr(layer, "bin_boundaries", None)
    case = {"class": kind.__name__, "options": options, "input": x, "batches": batches, "output": plain(output), "learned": learned}
    return json.dumps(case, default=lambda number: number.item()) + "\n"


def record_model():
    """Vocabularies as assets and in the config, with idf weights, also in a nested model."""
    text, code = keras.Input((1,), dtype="string", name="text"), keras.Input((3,), dtype="int64", name="code")
    weighted, numbered = layers.TextVectorization(output_mode="tf_idf"), layers.TextVectorization(output_sequence_length=3)
    codes = layers.IntegerLookup(output_mode="count", mask_token=0)
    for layer, data in ((weighted, CORPUS), (numbered, CORPUS), (codes, SEEN_CODES)):
        layer.adapt(data)
    nested = keras.Sequential([keras.Input((1,), dtype="string"), numbered])
    model = keras.Model([text, code], [weighted(text), nested(text), codes(code), layers.IntegerLookup(vocabulary=[5, 12])(code)])
    model.save(OUT / "lookups.keras")
    x = [[[one] for one in TEXTS[:3]], CODES]
    return {"x": x, "outputs": [plain(output) for output in model([tensor(one) for one in x])]}


if __name__ == "__main__":
    (OUT / "lookup_layers.jsonl").write_text("".join(record(*case) for case in CASES))
    (OUT / "lookups.json").write_text(json.dumps(record_model()) + "\n")
