"""Hold many random strategies, compiled, to what Python plays.

    python scripts/fuzz_compiler.py [--functions 5000] [--seed 1] [--cpu AVX2]

It prints each function that differs, and then exits with status 1.
"""

import argparse
import importlib
import os
import sys
import traceback
import warnings
from collections import Counter

from measuring import OLDER_CPUS, ROOT, as_cpu

SETS = (6, 9, 6, 12, 6, 9, 6, 15, 6, 9, 12, 18)  # the small ones compile soonest
CASES_A_SEED = 10**9


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cpu", choices=OLDER_CPUS)
    options = parser.parse_args()
    if options.cpu:
        os.environ.update(as_cpu(options.cpu))
    sys.path.append(str(ROOT / "tests"))
    generator = importlib.import_module("random_strategies")
    warnings.simplefilter("ignore")

    outcomes: Counter[str] = Counter()
    first = options.seed * CASES_A_SEED
    for number in range(first, first + options.functions):
        case = generator.case_numbered(number, SETS)
        try:
            outcomes[generator.check(case)] += 1
        except Exception:
            outcomes["wrong"] += 1
            print(f"Case {number}:", *case, traceback.format_exc(limit=-3), sep="\n", flush=True)
        if outcomes.total() % 100 == 0:
            print(f"After {outcomes.total()}: {dict(outcomes)}", flush=True)
    print(dict(outcomes))
    sys.exit(1 if outcomes["wrong"] else 0)


if __name__ == "__main__":
    main()
