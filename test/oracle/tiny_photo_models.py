"""Records tiny_photo_models.json: what transformers makes of the models of test/support/tiny_photo_models.rb.

ruby -r./test/support/tiny_photo_models -e 'puts TinyPhotoModels::KINDS.to_json' |
  python test/oracle/tiny_photo_models.py > test/oracle/tiny_photo_models.json
"""
import hashlib
import json
import re
import sys
import tempfile

import numpy as np
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

SIZES = [(37, 53), (90, 21), (2, 3), (17, 17), (8, 12), (1, 400)]


def weights(name, shape):
    middle = 1 if re.search(r"running_var|norm\w*\.weight", name) else 0
    values = middle + np.sin(np.arange(np.prod(shape)) ** 2 + sum(name.encode())) / 2
    return torch.tensor(values, dtype=torch.float32).reshape(shape)


def photo(height, width):
    places = np.arange(height * width * 3)
    return Image.fromarray(((places * places + 7 * places) % 251).astype(np.uint8).reshape(height, width, 3))


def record(config, settings, folder):
    kind = transformers.AutoModelForImageClassification
    kind.from_config(transformers.AutoConfig.for_model(**config)).save_pretrained(folder)
    path = f"{folder}/model.safetensors"
    shapes = {name: list(tensor.shape) for name, tensor in load_file(path).items() if tensor.dim()}
    save_file({name: weights(name, shape) for name, shape in shapes.items()}, path)
    model = kind.from_pretrained(folder).eval()
    processor = getattr(transformers, settings.pop("image_processor_type"))(**settings)
    photos = [photo(*size) for size in SIZES]
    pixels = processor(photos, do_rescale=False, do_normalize=False, return_tensors="pt").pixel_values
    logits = model(**processor(photos, return_tensors="pt")).logits
    digests = [hashlib.md5(one.permute(1, 2, 0).byte().numpy().tobytes()).hexdigest() for one in pixels]
    return {"shapes": shapes, "sizes": SIZES, "pixels": digests, "logits": logits.tolist()}


records = {}
for name, pair in json.load(sys.stdin).items():
    with tempfile.TemporaryDirectory() as folder:
        records[name] = record(*pair, folder)
print(json.dumps(records))
