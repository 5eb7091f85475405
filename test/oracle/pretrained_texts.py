"""The answers of transformers and sentence-transformers for text models, as JSON on the last line.

    pretrained_texts.py TASK NAME [TASK NAME ...]    where TASK is embed, classify or rank, and NAME may be a folder
    pretrained_texts.py record                       writes test/fixtures/pretrained/minilm.json
"""

import json
import pathlib
import sys

from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import pipeline

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
QUERY = "Where can I get a good coffee?"
TEXTS = [
    "The café in São Paulo serves a lovely crème brûlée.",
    "东京的咖啡很好喝。コーヒーが好きです。커피 주세요",
    "Worst day ever 😡💔 👩‍👩‍👧",
    "",
    "  Spaces\taround,\nand [SEP] or <pad> within ",
    "We hiked along the ridge until the fog rolled in. " * 60,
]


def embed(name):
    return SentenceTransformer(name, device="cpu").encode(TEXTS, batch_size=1).tolist()


def classify(name):
    return pipeline("text-classification", name, device="cpu")(TEXTS, top_k=None, truncation=True)


def rank(name):
    return CrossEncoder(name, device="cpu").predict([(QUERY, text) for text in TEXTS], batch_size=1).tolist()


if sys.argv[1:] == ["record"]:
    rows = [[round(number, 6) for number in row] for row in embed(MINILM)]
    path = pathlib.Path(__file__).parent.parent / "fixtures/pretrained/minilm.json"
    path.write_text(json.dumps({"name": MINILM, "texts": TEXTS, "embeddings": rows}) + "\n")
else:
    tasks = {"embed": embed, "classify": classify, "rank": rank}
    answers = {name: tasks[task](name) for task, name in zip(sys.argv[1::2], sys.argv[2::2])}
    print(json.dumps({"query": QUERY, "texts": TEXTS, "answers": answers}))
