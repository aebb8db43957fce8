"""Train the default method's network by distillation, and make both cohorts.

    python scripts/train_network.py DATA WORK

docs/network.md says what it needs. Each step is seeded and leaves its result in WORK, so a run that
was stopped carries on. Run `scripts/fit_priors.py` afterwards.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

# ONNX Runtime reads this as it is imported, and would otherwise report to Microsoft.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import cv2
import numpy as np
import torch
from network import cohort, export, material, student
from network.blends import blends
from network.lessons import batch
from network.material import Heads

from eigenfaces.describers.deep import Deep
from eigenfaces.describers.student import NETWORK
from eigenfaces.pca import Array, unit

STEPS, BLENDS = 7800, 40_000
# The first steps see real faces alone.
REAL_STEPS = 1200
# Further training draws its batches from this seed on, so that they are new ones.
FURTHER_SEEDS = 10**9
# Batches from which the statistics of the batch normalisations are measured.
SETTLING = 40
# The shipped network before it was rounded to 8 bits, from which it can be trained further.
WEIGHTS = Path(__file__).with_name("network") / "student.pt"


def main() -> None:
    """Label the faces, train the network, and write it and the cohorts into the package."""
    parser = argparse.ArgumentParser(description="Train the default method's network.")
    parser.add_argument("data", type=Path, help="holds fairface-train")
    parser.add_argument("work", type=Path, help="where the result of each step is kept")
    parser.add_argument("--steps", type=int, default=STEPS, help="of 256 faces each")
    parser.add_argument("--further", action="store_true", help="start from the shipped network")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    torch.set_num_threads(1)
    options.work.mkdir(exist_ok=True)
    Deep.require()

    def kept(name: str, make: Callable[[], dict[str, Array]]) -> dict[str, Array]:
        if not (file := options.work / f"{name}.npz").exists():
            print(f"Making the {name}", flush=True)
            np.savez(draft := file.with_stem("draft"), **make())
            draft.replace(file)
        return dict(np.load(file))

    def labelled(heads: Heads, mirror: bool) -> dict[str, Array]:
        return heads._asdict() | {"targets": material.taught(heads.pixels, mirror)}

    rows = material.labels(folder := options.data / "fairface-train", held_out=False)
    real = kept("real faces", lambda: labelled(material.fairface(folder, rows), mirror=True))
    heads = Heads(real["pixels"], real["points"])
    made = kept("blends", lambda: labelled(blends(heads, BLENDS, seed=0), mirror=False))
    pixels, points, targets = (np.concatenate([real[key], made[key]]) for key in real)
    # What the teacher's embeddings all share says nothing of who a face is.
    targets = unit(targets.astype(np.float32) - real["targets"].mean(axis=0, dtype=np.float32))

    def lesson(seed: int) -> tuple[torch.Tensor, torch.Tensor]:
        early = seed < student.PARTS * REAL_STEPS and not options.further
        count = len(rows) if early else len(targets)
        return batch(
            Heads(pixels, points),
            targets[:count],
            student.PART,
            seed + FURTHER_SEEDS * options.further,
        )

    torch.manual_seed(0)
    network = student.Student()
    if options.further:
        network.load_state_dict(torch.load(WEIGHTS), strict=False)
    student.train(network, lesson, options.steps, options.work / "student.pt")
    torch.save({name: each.detach().half() for name, each in network.named_parameters()}, WEIGHTS)
    export.save(network, NETWORK, [lesson(seed)[0] for seed in range(SETTLING)])

    plain, changed = cohort.chosen(heads, [row["age"] for row in rows])
    taught = kept("cohort", lambda: {"targets": material.taught(changed, mirror=False)})
    cohort.save("deep", np.vstack([real["targets"][plain], taught["targets"]]))
    cohort.save("robust", cohort.by_the_student(np.concatenate([heads.pixels[plain], changed])))


if __name__ == "__main__":
    main()
