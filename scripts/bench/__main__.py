"""Measure eigenfaces beside its peers, on the same inputs and cores, and print Markdown tables."""

import argparse
import tempfile
from pathlib import Path

import accuracy
import commands
import finding
import groups
import maths
import scale
import strangers
import unlabelled
import video
import waits
import web
import yale
from contenders import PEERS
from inputs import Inputs

from eigenfaces.methods import METHODS

SPEED = {
    "fit": maths.fit,
    "search": maths.search,
    "classic": commands.classic,
    "crops": commands.crops,
    "photos": commands.photos,
    "cold": commands.cold,
    "add": commands.add,
    "watch": video.speed,
}
OTHERS = {
    "waits": waits.commands,
    "api": waits.api,
    "finding": finding.finding,
    "scale": scale.scale,
    "accuracy": accuracy.rank_one,
    "peer-accuracy": accuracy.rank_one_of_peers,
    "strangers": strangers.strangers,
    "groups": groups.false_matches,
    "yale": yale.yale,
    "sorting": unlabelled.sorting,
    "pairs": unlabelled.pairs,
    "visits": video.visits,
    "web": web.web,
    "headline": strangers.headline,
}


def main() -> None:
    parser = argparse.ArgumentParser("scripts/benchmark", description=__doc__)
    jobs = f"{', '.join(SPEED)} (the default), or {', '.join(OTHERS)}"
    parser.add_argument("jobs", nargs="*", default=list(SPEED), help=jobs)
    parser.add_argument(
        "--data",
        type=Path,
        help="the public sets, laid out as datasets/ describes; without it, perturbed demo faces",
    )
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        choices=[*METHODS, *PEERS],
        metavar="NAME",
        help="in the jobs that have several contenders, measure this method of ours or "
        f"this peer ({', '.join(PEERS)}); may be repeated",
    )
    splits = [*accuracy.SPLITS, *strangers.GALLERIES]
    parser.add_argument(
        "--split",
        action="append",
        default=[],
        choices=splits,
        metavar="NAME",
        help=f"in the tables of accuracy, measure this row ({', '.join(splits)}); may be repeated",
    )
    options = parser.parse_args()
    if unknown := set(options.jobs) - {*SPEED, *OTHERS}:
        parser.error(f"no job called {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        inputs = Inputs(Path(scratch), options.data, tuple(options.only), tuple(options.split))
        if speed := [SPEED[job] for job in options.jobs if job in SPEED]:
            print("| job | ours | peer | its time | ratio | quality: ours, the peer's |")
            print("| --- | --- | --- | --- | --- | --- |")
        for job in speed + [OTHERS[job] for job in options.jobs if job in OTHERS]:
            job(inputs)


main()
