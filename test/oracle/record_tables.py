"""Records what Python's lookup tables give, in test/fixtures/tables.jsonl. `rake oracle` runs it."""

import json
import pathlib
import tempfile

import tensorflow as tf

OUT = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "tables.jsonl"
WHOLE_LINE, LINE_NUMBER = tf.lookup.TextFileIndex.WHOLE_LINE, tf.lookup.TextFileIndex.LINE_NUMBER
WORDS = [["ruby", "perl", ""], ["käse", "go lang", "zig"]]
NUMBERS = [[7, -3, 0], [12, 8, 1]]
COLUMNS = "ruby\t7\t0.1\nkäse\t-3\t1e-3\ngo lang\t 12\t-2\n"


def pairs(keys, values, key_dtype, value_dtype):
    return {"keys": keys, "values": values, "key_dtype": key_dtype, "value_dtype": value_dtype}


def file(text, key_dtype, key_index, value_dtype, value_index, **options):
    fields = {"key_dtype": key_dtype, "key_index": key_index, "value_dtype": value_dtype, "value_index": value_index}
    return {"text": text, **fields, **options}


def words(text, **options):
    return file(text, "string", WHOLE_LINE, "int64", LINE_NUMBER, **options)


WORD_IDS = pairs(["ruby", "käse"], [1, 0], "string", "int64")
NUMBER_IDS = pairs([7, -3], [0, -1], "int64", "int64")

# An initializer and a default.
HASH_TABLES = [
    (WORD_IDS, -1),
    (pairs(["ruby", ""], [True, False], "string", "bool"), False),
    (pairs([7, 12], ["a", "é"], "int32", "string"), "?"),
    (pairs([[7], [0]], [[0.1], [2.5]], "int64", "double"), 9),
    (pairs(["ruby", "ruby"], [1, 1], "string", "int32"), 0),
    (pairs(["ruby", "ruby"], [1, 2], "string", "int32"), 0),
    (pairs(["ruby"], [1, 2], "string", "int32"), 0),
    (pairs([], [], "string", "int32"), 0),
    (pairs([7], [1], "int32", "int64"), 0),
    (WORD_IDS, [1, 2]),
    (words("ruby\nkäse\ngo lang"), -1),
    (words("ruby\r\nkäse\r\nzig\r\n", vocab_size=2, value_index_offset=5), -1),
    (words("ruby\n", vocab_size=2), -1),
    (words("ruby\n\nzig\n"), -1),
    (words("ruby\nruby\n"), -1),
    (words(""), -1),
    (file("ruby\nzig\n", "int64", LINE_NUMBER, "string", WHOLE_LINE, value_index_offset=7), ""),
    (file("12\n-3\n", "int64", WHOLE_LINE, "int64", LINE_NUMBER), -1),
    (file("12\n1_0\n", "int64", WHOLE_LINE, "int64", LINE_NUMBER), -1),
    (file(COLUMNS, "string", 0, "int32", 1), 0),
    (file(COLUMNS, "string", 0, "float", 2), 0.5),
    (file(COLUMNS, "int64", 1, "double", 2), 0.5),
    (file(COLUMNS, "int64", 1, "int64", LINE_NUMBER, value_index_offset=2), 0),
    (file(COLUMNS, "string", 0, "int64", 2), 0),
    (file(COLUMNS, "string", 0, "int64", 3), 0),
    (file(COLUMNS, "string", 0, "int32", LINE_NUMBER), 0),
    (file("ruby  a\nzig b \n", "string", 0, "string", 2, delimiter=" "), "?"),
    (file('ruby|"a|b"\n', "string", 0, "string", 1, delimiter="|"), "?"),
    (file("ruby::a\n", "string", 0, "string", 1, delimiter="::"), "?"),
]

# An initializer and the other arguments.
VOCABULARY_TABLES = [
    (WORD_IDS, {"num_oov_buckets": 1}),
    (words("zig\nruby\n"), {"num_oov_buckets": 1000}),
    (NUMBER_IDS, {"num_oov_buckets": 97}),
    (NUMBER_IDS, {"num_oov_buckets": 97, "lookup_key_dtype": "int32"}),
    (None, {"num_oov_buckets": 11}),
    (WORD_IDS, {"num_oov_buckets": 0}),
    (WORD_IDS, {"num_oov_buckets": 1, "lookup_key_dtype": "int64"}),
    (pairs(["ruby"], [0], "string", "int32"), {"num_oov_buckets": 1}),
]


def with_dtypes(arguments):
    return {name: tf.as_dtype(value) if name.endswith("dtype") else value for name, value in arguments.items()}


def initializer(arguments, path):
    arguments = with_dtypes(arguments)
    if "text" not in arguments:
        return tf.lookup.KeyValueTensorInitializer(**arguments)
    path.write_bytes(arguments.pop("text").encode())
    return tf.lookup.TextFileInitializer(str(path), **arguments)


def results(kind, contents, arguments, path):
    try:
        table = getattr(tf.lookup, kind)(contents and initializer(contents, path), **with_dtypes(arguments))
    except (tf.errors.OpError, TypeError, ValueError):
        return {"error": True}
    keys = WORDS if table.key_dtype == tf.string else NUMBERS
    values = table.lookup(tf.constant(keys, table.key_dtype))
    return {"keys": keys, "values": values.numpy().tolist(), "size": int(table.size())}


CASES = [("StaticHashTable", contents, {"default_value": default}) for contents, default in HASH_TABLES]
CASES += [("StaticVocabularyTable", *case) for case in VOCABULARY_TABLES]

with tempfile.TemporaryDirectory() as folder, OUT.open("w", encoding="utf-8") as out:
    for number, (kind, contents, arguments) in enumerate(CASES):
        found = results(kind, contents, arguments, pathlib.Path(folder) / f"{number}.txt")
        case = {"table": kind, "initializer": contents, "arguments": arguments, **found}
        print(json.dumps(case, default=bytes.decode, ensure_ascii=False), file=out)
