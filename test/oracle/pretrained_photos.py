"""What transformers makes of photos, for test/slow/pretrained_photos.rb.

usage: pretrained_photos.py OUT [PHOTO...] -- MODEL...

It writes more photos into OUT, cut from the first one or from a drawn one, and prints its answers as JSON.
"""
import hashlib
import json
import sys

import torch
from huggingface_hub import snapshot_download
from PIL import Image
from transformers import AutoImageProcessor, AutoModelForImageClassification
from transformers.image_utils import load_image


def drawn():
    fractal = Image.effect_mandelbrot((451, 300), (-2, -1, 1, 1), 40)
    shades = [shade("L").resize(fractal.size) for shade in (Image.linear_gradient, Image.radial_gradient)]
    return Image.merge("RGB", [fractal, *shades])


def variants(photo, out):
    width, height = photo.size
    made = {
        "whole.png": photo,
        "tiny.png": photo.resize((5, 3)),
        "grey.jpg": photo.convert("L"),
        "portrait.jpg": photo.crop((width // 4, 0, width // 4 + height * 2 // 3, height)),
        "strip.png": photo.resize((300, 3)),
        "large.jpg": photo.resize((6000, 4000)),
    }
    for name, image in made.items():
        image.save(f"{out}/{name}")
    return [f"{out}/{name}" for name in made]


def answers(name, paths):
    folder = snapshot_download(name, allow_patterns=["*.json", "model.safetensors"])
    processor = AutoImageProcessor.from_pretrained(folder)
    model = AutoModelForImageClassification.from_pretrained(folder).eval()
    photos = {}
    for path in paths:
        image = load_image(path)
        pixels = processor(image, do_rescale=False, do_normalize=False, return_tensors="pt").pixel_values
        inputs = processor(image, return_tensors="pt")
        features = []
        hook = model.classifier.register_forward_pre_hook(lambda _, given: features.append(given[0]))
        with torch.no_grad():
            logits = model(**inputs).logits[0]
        hook.remove()
        photos[path] = {
            "pixels": hashlib.sha256(pixels[0].permute(1, 2, 0).byte().numpy().tobytes()).hexdigest(),
            "features": features[0].flatten().tolist(),
            "logits": logits.tolist(),
            "probabilities": logits.softmax(0).sort(descending=True).values.tolist(),
        }
    return {"folder": folder, "photos": photos}


def main():
    split = sys.argv.index("--")
    out, *paths = sys.argv[1:split]
    paths += variants(Image.open(paths[0]).convert("RGB") if paths else drawn(), out)
    print(json.dumps({name: answers(name, paths) for name in sys.argv[split + 1:]}))


main()
