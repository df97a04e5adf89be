"""Labels the topic texts with a multilingual transformer, to set beside fit and predict.

    minilm_topics.py TOPICS_DIR [LANG]

TOPICS_DIR holds en.train.tsv, en.test.tsv and the same for LANG (default fr), as label<TAB>text.
Logistic regression is fitted on one language's embeddings and tested on the other's, with C chosen by
cross-validation in the training language. Speed covers embedding and labelling the test texts, and
leaves out loading the model. Needs sentence-transformers and scikit-learn. Prints JSON.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import LogisticRegression  # type: ignore[import-untyped]
from sklearn.model_selection import GridSearchCV  # type: ignore[import-untyped]

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def read(path: Path) -> tuple[list[str], list[str]]:
    rows = [line.split("\t", 1) for line in path.read_text(encoding="utf-8").split("\n") if line]
    return [label for label, _ in rows], [text for _, text in rows]


def embed(encoder: SentenceTransformer, texts: list[str]) -> NDArray[np.float32]:
    return np.asarray(encoder.encode(texts, normalize_embeddings=True), dtype=np.float32)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("topics", type=Path)
    parser.add_argument("lang", nargs="?", default="fr")
    args = parser.parse_args()

    encoder = SentenceTransformer(MODEL, device="cpu")
    result: dict[str, float] = {}
    documents, cpu, wall = 0, 0.0, 0.0
    for source, target in (("en", args.lang), (args.lang, "en")):
        labels, texts = read(args.topics / f"{source}.train.tsv")
        classifier = GridSearchCV(LogisticRegression(max_iter=1000), {"C": [0.1, 0.3, 1, 3, 10, 30]})
        classifier.fit(embed(encoder, texts), labels)

        labels, texts = read(args.topics / f"{target}.test.tsv")
        cpu_start, wall_start = time.process_time(), time.perf_counter()
        predicted = classifier.predict(embed(encoder, texts))
        cpu += time.process_time() - cpu_start
        wall += time.perf_counter() - wall_start
        documents += len(texts)
        result[f"accuracy {source}-{target}"] = 100 * float(np.mean(predicted == np.array(labels)))
    result["accuracy"] = sum(result.values()) / 2
    result["documents per cpu second"] = documents / cpu
    result["documents per second"] = documents / wall
    print(json.dumps({name: round(value, 1) for name, value in result.items()}))


if __name__ == "__main__":
    main()
