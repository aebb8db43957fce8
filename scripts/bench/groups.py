"""False matches between strangers of one race, gender or age, whom no embedding learned from."""

import csv
from collections import defaultdict

import numpy as np
from inputs import Inputs
from timing import header, row

from eigenfaces.gallery.likeness import Likeness
from eigenfaces.gallery.reading import detect_each
from eigenfaces.loader.folders import Photo
from eigenfaces.matcher.calibration import Calibration
from eigenfaces.matcher.cohort import paired_evidence
from eigenfaces.methods import METHODS
from eigenfaces.support.workers import LOCAL
from eigenfaces.training.settings import Settings


def false_matches(inputs: Inputs) -> None:
    """The share of each group's pairs that `verify` takes for one person, by FairFace's labels."""
    assert inputs.data, "this job needs --data"
    with (inputs.data / "fairface-labels.csv").open() as lines:
        labels = {line.pop("image"): line for line in csv.DictReader(lines)}
    photos = [Photo("", name, inputs.data / "fairface" / name) for name in labels]
    found = {p.label: d.faces[0] for p, d in detect_each(photos, None, False, LOCAL) if d.faces}
    faces = {name: face for name, face in found.items() if face.legible}
    groups = defaultdict(list)
    for number, name in enumerate(faces):
        for group in (("all", ""), *labels[name].items()):
            groups[group].append(number)
    names, tables = inputs.methods("robust", "deep"), []
    for method in map(METHODS.get, names):
        rows = Likeness(method, LOCAL).rows(list(faces.values()))
        evidence = paired_evidence(rows[:, None], rows, method.priors)
        calibration = Calibration(method.priors.pair_odds, Settings.false_match_rate)
        tables.append(calibration.margin(evidence) >= 0)
    header("pairs within", "faces", *names)
    for (kind, name), members in sorted(groups.items()):
        pairs = tuple(np.take(members, np.triu_indices(len(members), 1)))
        row(f"{kind} {name}", len(members), *(f"{table[pairs].mean():.3%}" for table in tables))
