"""Records what Python's string functions give for batches, and exports models with ragged and sparse signatures."""
import json, pathlib, shutil
import tensorflow as tf

FIXTURES = pathlib.Path(__file__).parent.parent / "fixtures"
TEXTS = ["a b", "", " é,,日 "]
WORDS = {"ragged": [["a", "b c", "d"], [], ["é"]]}
CALLS = [
    (name, [texts, *extra], {})
    for name, extra in [("split", []), ("bytes_split", []), ("unicode_split_with_offsets", ["UTF-8"]),
                        ("unicode_decode_with_offsets", ["UTF-8"])]
    for texts in [["a b", "", " c,,d "] if name == "bytes_split" else TEXTS, [["a b", ""], ["c", "d e"]],
                  {"ragged": [["a b", "c"], [], [""]]}]
] + [
    ("split", [TEXTS], {"sep": ",", "maxsplit": 1}),
    ("ngrams", [WORDS, [1, 2]], {}),
    ("ngrams", [{"ragged": [WORDS["ragged"], []]}, 2], {"pad_values": "_"}),
    ("reduce_join", [WORDS], {"axis": -1, "separator": "+"}),
    ("reduce_join", [{"ragged": [WORDS["ragged"], []]}], {"axis": 2, "keepdims": True}),
    ("unicode_encode", [{"ragged": [[97, 233], []]}, "UTF-8"], {}),
    ("unicode_encode", [{"ragged": [[[97], []], []]}, "UTF-8"], {}),
]


def plain(value):
    if isinstance(value, tf.RaggedTensor): return plain(value.to_list())
    if isinstance(value, tf.Tensor): return plain(value.numpy().tolist())
    if isinstance(value, (list, tuple)): return [plain(item) for item in value]
    return value.decode() if isinstance(value, bytes) else value


with open(FIXTURES / "ragged_strings.jsonl", "w") as file:
    for name, arguments, keywords in CALLS:
        first = arguments[0]
        first = tf.ragged.constant(first["ragged"]) if isinstance(first, dict) else tf.constant(first)
        result = getattr(tf.strings, name)(first, *arguments[1:], **keywords)
        print(json.dumps([name, arguments, keywords, plain(result)]), file=file)


def fresh(name):
    shutil.rmtree(FIXTURES / "composites" / name, ignore_errors=True)
    return str(FIXTURES / "composites" / name)


class Words(tf.Module):
    def __init__(self): self.scale = tf.Variable(2.0)

    @tf.function(input_signature=[tf.RaggedTensorSpec([None, None], tf.float32), tf.SparseTensorSpec([None, 3])])
    def __call__(self, rows, bag): return {"rows": rows * self.scale, "bag": bag.with_values(bag.values * self.scale)}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="text")])
    def split(self, text):
        words = tf.strings.split(text)
        return {"words": words, "count": words.row_lengths(), "bag": words.to_sparse()}

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string, name="text")])
    def length(self, text): return {"length": tf.strings.length(text)}


words = Words()
tf.saved_model.save(words, fresh("words"), signatures={"serving_default": words.split, "length": words.length})

v1 = tf.compat.v1
with tf.Graph().as_default(), v1.Session() as session:
    bag = v1.sparse_placeholder(tf.float32, [None, 3])
    rows = v1.ragged.placeholder(tf.int32, ragged_rank=2, value_shape=[])
    outputs = {"total": tf.reduce_sum(tf.sparse.to_dense(bag), 1), "sums": tf.reduce_sum(rows, 2), "bag": bag * 2.0}
    v1.saved_model.simple_save(session, fresh("graph"), {"bag": bag, "rows": rows}, outputs)
