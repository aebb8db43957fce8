"""The commands and calls that have no peer, under each method, on a small and a large gallery."""

import shutil
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

from commands import edit_a_copy
from contenders import Contender
from inputs import Inputs, Split
from timing import OURS, best, header, row, run

import eigenfaces
from eigenfaces.methods import METHODS

SIZES = (200, 2000)

# Given a method, its photos and a scratch folder, returns the seconds of each job.
Measure = Callable[[str, Split, Path], dict[str, float]]


def commands(inputs: Inputs) -> None:
    """Whole commands, start-up included."""
    _table(inputs, _commands, "seconds", lambda seconds: f"{seconds:.2g}")


def api(inputs: Inputs) -> None:
    """The Python API, in a program that is already running."""
    _table(inputs, _calls, "ms", lambda seconds: f"{1000 * seconds:,.0f}")


def _table(inputs: Inputs, measure: Measure, unit: str, text: Callable[[float], str]) -> None:
    methods = inputs.methods(*METHODS)
    times = {
        (method, size): measure(method, inputs.made(f"waits-{size}", size, size), inputs.scratch)
        for method, size in product(methods, SIZES)
    }
    header(f"{unit}, for {SIZES[0]} / {SIZES[1]:,} crops", *(f"`{name}`" for name in methods))
    for job in dict.fromkeys(job for each in times.values() for job in each):
        cells = (
            " / ".join(text(times[name, size][job]) for size in SIZES if job in times[name, size])
            for name in methods
        )
        row(f"`{job}`", *cells)


def _samples(split: Split) -> tuple[Path, Path, Path, str]:
    """Return two probes, an enrolled photo, and that photo's person."""
    (a, b), photo = sorted(split.probes.glob("*/*"))[:2], min(split.gallery.glob("*/*"))
    return a, b, photo, photo.parent.name


def _commands(method: str, split: Split, scratch: Path) -> dict[str, float]:
    a, b, photo, person = _samples(split)
    ours, out = Contender(method, split), scratch / "out"
    model, chosen = ("--model", ours.model), ("--method", method)
    edits = {
        "add": ("add", a.parent.name, a),
        "remove": ("remove", person, photo.name),
        "move": ("move", person, photo.name, "newcomer"),
        "rename": ("rename", person, "renamed"),
    }
    others = {
        "info": ("info", *model),
        "verify": ("verify", a, b, *model),
        "find": ("find", person, split.probes, *model),
        "cluster": ("cluster", split.gallery, *chosen),
        "evaluate": ("evaluate", split.gallery, *chosen),
        "report": ("report", split.gallery, *chosen, "-o", out / "report.html"),
        "show eigenfaces": ("show", "eigenfaces", *model, "-o", out / "e.png"),
        "show map": ("show", "map", *model, "-o", out / "map.png"),
        "show match": ("show", "match", a, *model, "-o", out / "match.png"),
    }
    if METHODS[method].matches_pixels:
        del others["cluster"]
    out.mkdir()
    work = {"train": ours.train}
    work |= {job: partial(edit_a_copy, ours.model, *command) for job, command in edits.items()}
    work |= {job: partial(run, *OURS, *command) for job, command in others.items()}
    times = {job: best(each, most_runs=2)[0] for job, each in work.items()}
    shutil.rmtree(out)
    return times


def _calls(method: str, split: Split, scratch: Path) -> dict[str, float]:
    a, b, photo, person = _samples(split)
    model, path = eigenfaces.train(split.gallery, method=method), scratch / "api.npz"
    answer = model.identify(a)
    calls = {
        "train": lambda: eigenfaces.train(split.gallery, method=method),
        "save": lambda: model.save(path),
        "load": lambda: eigenfaces.load(path),
        "identify": lambda: model.identify(a),
        "identify_all": lambda: list(model.identify_all(split.probes)),
        "verify": lambda: model.verify(a, b),
        "explain": lambda: model.explain(answer),
        "add": lambda: model.add(a.parent.name, a),
        "remove": lambda: model.remove(person, photo.name),
        "move": lambda: model.move(person, photo.name, "newcomer"),
        "rename": lambda: model.rename(person, "renamed"),
    }
    return {name: best(call, most_runs=2)[0] for name, call in calls.items()}
