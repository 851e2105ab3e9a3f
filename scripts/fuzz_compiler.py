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
from typing import Any

import hypothesis
from measuring import OLDER_CPUS, ROOT, as_cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=5000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cpu", choices=OLDER_CPUS)
    options = parser.parse_args()
    os.environ.update(as_cpu(options.cpu) if options.cpu else {})
    sys.path.append(str(ROOT / "tests"))
    generator = importlib.import_module("random_strategies")
    warnings.simplefilter("ignore")
    outcomes: Counter[str] = Counter()
    seen: set[str] = set()

    @hypothesis.seed(options.seed)
    @hypothesis.settings(
        max_examples=options.functions,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(generator.cases([6, 6, 6, 9, 9, 12]))
    def run(case: Any) -> None:
        hypothesis.assume(case[0] not in seen)
        seen.add(case[0])
        try:
            outcomes[generator.check(*case)] += 1
        except Exception:
            outcomes["wrong"] += 1
            print(*case, traceback.format_exc(limit=-3), sep="\n", flush=True)

    run()
    print(dict(outcomes))
    sys.exit(outcomes["wrong"] > 0)


if __name__ == "__main__":
    main()
