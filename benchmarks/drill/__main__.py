"""Kills the parts of a scratch installation at random while clients use it, then checks what is left."""

import argparse
import random
import signal
import sys

from benchmarks.drill.run import drill
from deploy import services, topology

FAULTS_SHOWN = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["one", "several"], help="one set-up, by its number of machines")
    parser.add_argument("--kills", type=int, default=24, help="in each set-up")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    args = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    has_failed = False
    for name in [args.only] if args.only else ["one", "several"]:
        print(f"{'One machine' if name == 'one' else 'Several machines'}, seed {args.seed}", flush=True)
        with topology.one_machine() if name == "one" else topology.several_machines() as running:
            outcome = drill(running, args.kills, args.seed)
        for figure, value in outcome.figures.items():
            print(f"  {figure}: {value}")
        for check, faults in outcome.faults.items():
            print(
                f"  {f'FAILED ({len(faults)})' if faults else 'ok'}: {check}",
                *faults[:FAULTS_SHOWN],
                sep="\n    ",
                flush=True,
            )
            has_failed = has_failed or bool(faults)
    sys.exit(has_failed)


if __name__ == "__main__":
    try:
        main()
    except (services.NotInstalled, services.NotStarted) as error:
        sys.exit(f"The drill cannot run. {error}")
