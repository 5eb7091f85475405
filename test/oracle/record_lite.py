"""Makes Lite models, and records what Python's interpreter gives for each under changing shapes.

    record_lite.py                         writes the slice in test/fixtures/lite, as `rake oracle` does
    record_lite.py FOLDER MODELS CALLS SEED
"""

import base64
import itertools
import json
import pathlib
import shutil
import sys

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from lite_models import LARGE_MAKERS, MAKERS


def stored(array):
    return {"dtype": array.dtype.name, "shape": list(array.shape), "bytes": base64.b64encode(array.tobytes()).decode()}


def run(interpreter, inputs, tidy):
    """The outputs in the graph's order, or None if the interpreter refuses these inputs."""
    indices = [detail["index"] for detail in interpreter.get_input_details()]
    try:
        for index, values in zip(indices, inputs):
            interpreter.resize_tensor_input(index, values.shape)
        interpreter.allocate_tensors()
        for index, values in zip(indices, inputs):
            interpreter.set_tensor(index, values)
        interpreter.invoke()
    except RuntimeError:
        return None
    # get_tensor refuses an empty tensor.
    read = lambda it: interpreter.get_tensor(it["index"]) if it["shape"].all() else np.zeros(it["shape"], it["dtype"])
    outputs = [read(detail) for detail in interpreter.get_output_details()]
    tidy(outputs)
    return [stored(output) for output in outputs]


def record(made, random, count):
    """`fresh` comes from a new interpreter. `kept` comes from one that has had every call, where that differs."""
    new = lambda: Interpreter(model_content=made.content, num_threads=1)
    interpreter, inputs = new(), None
    for _ in range(count):
        # A shape that stays is what keeps a fused LSTM's state.
        inputs = inputs if inputs and random.random() < 0.2 else made.draw(random)
        fresh, kept = run(new(), inputs, made.tidy), run(interpreter, inputs, made.tidy)
        interpreter = interpreter if kept else new()
        yield {"inputs": [stored(x) for x in inputs], "fresh": fresh, **({} if kept == fresh else {"kept": kept})}


def main(makers, folder, models, calls, seed):
    folder.mkdir(parents=True, exist_ok=True)
    for number, (name, make) in zip(range(models), itertools.cycle(makers.items())):
        random = np.random.default_rng([seed, number])
        made = make(random)
        name = name if number < len(makers) else f"{name}{number}"
        (folder / f"{name}.tflite").write_bytes(made.content)
        (folder / f"{name}.json").write_text(json.dumps(list(record(made, random, calls)), separators=(",", ":")))


if len(sys.argv) > 1:
    main(MAKERS | LARGE_MAKERS, pathlib.Path(sys.argv[1]), *map(int, sys.argv[2:]))
else:
    fixtures = pathlib.Path(__file__).resolve().parent.parent / "fixtures" / "lite"
    shutil.rmtree(fixtures, ignore_errors=True)
    main(MAKERS, fixtures, len(MAKERS), 6, 1)
