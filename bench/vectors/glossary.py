"""Times `twinvec glossary` against the same computation in NumPy, and checks that they agree.

    glossary.py TWINVEC MODEL FROM TO [THREADS]

twinvec's time is the whole command. NumPy's is the computation alone, on vectors already in memory.
"""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_info, threadpool_limits  # type: ignore[import-untyped]

Floats = NDArray[np.float32]
BLOCK = 512
NEIGHBOURS = 10


def unit_vectors(path: Path) -> tuple[list[str], Floats]:
    rows = [line.split(" ") for line in path.read_text(encoding="utf-8").split("\n")[1:-1]]
    vectors = np.array([row[1:] for row in rows], dtype=np.float32)
    return [row[0] for row in rows], vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def csls_pass(a: Floats, b: Floats, hubness_b: Floats | None, own: bool) -> tuple[NDArray[np.intp], Floats]:
    """Gives each row of a its best match if hubness_b is known, and its hubness if own is set."""
    best, hubness = np.zeros(len(a), np.intp), np.zeros(len(a), np.float32)
    products, shifted = np.empty((2, BLOCK, len(b)), np.float32)
    for start in range(0, len(a), BLOCK):
        rows = slice(start, start + BLOCK)
        cosines = np.matmul(a[rows], b.T, out=products[: len(a[rows])])
        if hubness_b is not None:
            best[rows] = np.subtract(cosines, hubness_b / 2, out=shifted[: len(cosines)]).argmax(1)
        if own:
            cosines.partition(-NEIGHBOURS, axis=1)
            hubness[rows] = cosines[:, -NEIGHBOURS:].mean(1)
    return best, hubness


def glossary(a: Floats, b: Floats) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Three passes, each along rows, which is NumPy's fast direction."""
    _, hubness_b = csls_pass(b, a, None, own=True)
    forward, hubness_a = csls_pass(a, b, hubness_b, own=True)
    targets = np.unique(forward)
    backward = np.zeros(len(b), np.intp)
    backward[targets], _ = csls_pass(b[targets], a, hubness_a, own=False)
    return forward, backward[forward] == np.arange(len(a))


def main() -> None:
    twinvec, model, source, target = sys.argv[1:5]
    threads = sys.argv[5] if len(sys.argv) > 5 else str(os.cpu_count())
    threadpool_limits(int(threads))
    # First, because a child's peak memory starts from its parent's.
    started = time.perf_counter()
    command = [twinvec, "glossary", model, "--from", source, "--to", target, "--threads", threads]
    output = subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout
    ours, usage = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)

    (_, a), (words, b) = unit_vectors(Path(model, f"{source}.vec")), unit_vectors(Path(model, f"{target}.vec"))
    started, cpu_started = time.perf_counter(), time.process_time()
    best, mutual = glossary(a, b)
    theirs, their_cpu = time.perf_counter() - started, time.process_time() - cpu_started

    rows = [line.split("\t") for line in output.split("\n")[1:-1]]
    same = sum(row[1] == words[j] and (row[3] == "true") == m for row, j, m in zip(rows, best, mutual, strict=True))
    result = {
        "words": [len(a), len(b)],
        "threads": int(threads),
        "blas": [pool["internal_api"] for pool in threadpool_info() if pool["user_api"] == "blas"],
        "twinvec_seconds": round(ours, 2),
        "twinvec_cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
        "twinvec_peak_mb": usage.ru_maxrss // 1024,
        "numpy_seconds": round(theirs, 2),
        "numpy_cpu_seconds": round(their_cpu, 2),
        "speedup": round(theirs / ours, 2),
        "same_entries": int(same),
    }
    print(json.dumps(result))
    if same < 0.999 * len(rows):  # the .vec files' five digits can turn a near tie
        sys.exit("the two glossaries differ")


if __name__ == "__main__":
    main()
