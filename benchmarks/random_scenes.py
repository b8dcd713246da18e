"""Run many seeded random scenes, and print how many had a contact or a failed arrival.

python -m benchmarks.random_scenes [--scenes N] [--first-seed N] [kinds]
"""

import argparse
import math
import multiprocessing
import site
from collections import Counter
from pathlib import Path

import bpy  # noqa: F401  (mathutils can be imported only after it)

site.addsitedir(str(Path(__file__).parent.parent / "tests"))  # the scenes and their judge are shared with the tests

from judging import faults_in
from random_scenes import KINDS, RandomScene

COLUMNS = ("contact", "arrival", "footing", "speed")


def judge(job):
    return job, list(faults_in(RandomScene(*job)))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kinds", nargs="*", default=list(KINDS))
    parser.add_argument("--scenes", type=int, default=2000, help="at least this many, the same number of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + math.ceil(options.scenes / len(options.kinds)))
    jobs, counts = [(kind, seed) for seed in seeds for kind in options.kinds], Counter()
    with multiprocessing.get_context("fork").Pool(options.processes) as pool:
        for (kind, seed), faults in pool.imap_unordered(judge, jobs):
            counts.update((row, column) for row in (kind, "all") for column in {own.kind for own in faults})
            if faults:
                print(f"{kind} {seed}: " + "; ".join(own.text for own in faults), flush=True)
    print(f"\n{'scenes with a fault of':24}{'scenes':>8}" + "".join(f"{own:>9}" for own in COLUMNS))
    for row, scenes in (dict.fromkeys(options.kinds, len(seeds)) | {"all": len(jobs)}).items():
        print(f"{row:24}{scenes:8}" + "".join(f"{counts[row, own]:9}" for own in COLUMNS))


if __name__ == "__main__":
    main()
