"""Records what the real libraries make of the generated cases, in answers.json.

pip install -r tests/launch/requirements.txt -e .
rm -r "$VIRTUAL_ENV"/lib/*/site-packages/tests     # draccus ships one, which hides ours
python -m tests.launch.record                     # remake the answers
python -m tests.launch.record --compare 3000 tyro # try more seeds, and show each difference
"""

import argparse
import collections
import json
import sys

from tests.launch.generated.cases import ANSWERS, NOT_UNDERSTOOD, RECORDED, REFUSED, answer
from tests.launch.generated.libraries import LIBRARIES


def compare(library, count):
    tally = collections.Counter()
    for seed in range(count):
        case, real = answer(LIBRARIES[library], seed, "real")
        ours = answer(LIBRARIES[library], seed, "ours")[1]
        if ours in (real, NOT_UNDERSTOOD):
            outcome = "refused" if real == REFUSED else "values"
            tally[f"{outcome}, {'the same' if ours == real else NOT_UNDERSTOOD}"] += 1
        else:
            tally["different"] += 1
            print(f"--- {library} {seed}\n{case.text}\n{case.files}\nreal {real}\nours {ours}")
    print(library, dict(tally))
    return tally["different"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("libraries", nargs="*", default=list(LIBRARIES))
    parser.add_argument("--compare", type=int, metavar="SEEDS")
    options = parser.parse_args()
    if options.compare:
        return any([compare(each, options.compare) for each in options.libraries])  # noqa: C419
    answers = json.loads(ANSWERS.read_text()) if ANSWERS.exists() else {}
    for each in options.libraries:
        answers[each] = [answer(LIBRARIES[each], seed, "real")[1] for seed in range(RECORDED)]
    ANSWERS.write_text(json.dumps(answers, indent=0) + "\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
