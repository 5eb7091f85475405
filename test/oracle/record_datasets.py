"""Records what Python's tf.data gives for the pipelines of test/data/steps_test.rb."""
import json
import pathlib

import tensorflow as tf

D = tf.data.Dataset
rows = D.from_tensor_slices([3, 1, 6, 2, 4, 7, 1]).map(lambda n: tf.fill([n], n))
pairs = rows.map(lambda x: ({"ids": x, "text": tf.strings.as_string(x)}, tf.size(x)))


def bucket(dataset, **options):
    return dataset.bucket_by_sequence_length(tf.size, [3, 8], [2, 3, 1], **options)


CASES = {
    "padded": rows.padded_batch(3),
    "padded to a size": rows.padded_batch(3, [8], -1, drop_remainder=True),
    "padded pairs": pairs.padded_batch(4, ({"ids": [7], "text": [None]}, []), ({"ids": 9, "text": "-"}, 0)),
    "buckets": bucket(rows),
    "full buckets": bucket(rows, drop_remainder=True, padding_values=-1),
    "buckets to the boundary": bucket(rows, pad_to_bucket_boundary=True),
    "buckets of pairs": pairs.bucket_by_sequence_length(lambda _, n: n, [3], [2, 3]),
    "unbatched": pairs.padded_batch(3, drop_remainder=True).unbatch(),
    "enumerated": rows.enumerate(5),
    "concatenated": rows.concatenate(D.from_tensors([8, 9])),
}
for size, shift, stride in [(3, None, 1), (3, 1, 1), (2, 5, 1), (3, 2, 2), (9, 3, 1)]:
    for drop in [False, True]:
        windows = D.range(7).window(size, shift, stride, drop)
        CASES[f"windows {json.dumps([size, shift, stride, drop])}"] = windows.map(
            lambda window: window.batch(9).get_single_element())
for cycle, block in [(1, 1), (2, 1), (3, 2), (20, 3)]:
    CASES[f"interleaved [{cycle}, {block}]"] = rows.interleave(
        lambda x: D.from_tensor_slices(x).skip(1), cycle, block)


def plain(tensor):
    return (tensor.numpy().astype(str) if tensor.dtype == tf.string else tensor.numpy()).tolist()


with open(pathlib.Path(__file__).parent / "../fixtures/python_datasets.jsonl", "w") as file:
    for name, dataset in CASES.items():
        size = int(dataset.cardinality())
        elements = [[plain(x) for x in tf.nest.flatten(element)] for element in dataset]
        print(json.dumps({"name": name, "size": size if size >= 0 else None, "elements": elements}), file=file)
