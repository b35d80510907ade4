"""Prove the records again, and store them beside this file: `python certificates/make.py [NAME ...]`.

`record-independent` runs only when named: at its margin of 6e-11 the search for multipliers may not finish.
"""

import sys
import time
from functools import cache
from pathlib import Path

import gamesolve as gs
from gamesolve import schemes

INDEPENDENT, BLACKWELL, UNKNOWN_STATES = map(gs.Game, (gs.Independent(), gs.Blackwell(), gs.UnknownStates()))

# Each name has a scheme (None for the solver's own), a game and a bound.
CLAIMS = {
    "precision-blackwell": (schemes.precision, BLACKWELL, 0.022543),
    "average_prior-independent": (schemes.average_prior, INDEPENDENT, 0.0260),
    "shrunk_prior-independent": (schemes.shrunk_prior, INDEPENDENT, 0.0250),
    "log_odds-independent": (schemes.log_odds(0.5168), INDEPENDENT, 0.022599),
    "adaptive_log_odds-independent": (schemes.adaptive_log_odds, INDEPENDENT, 0.022545),
    "record-blackwell": (schemes.adaptive_log_odds, BLACKWELL, 0.022542486),
    "record-independent": (schemes.adaptive_log_odds, INDEPENDENT, 0.022542486),
    "solved-unknown-states": (None, UNKNOWN_STATES, 0.0240),
}


@cache
def adversary_of(game):
    if game == UNKNOWN_STATES:
        return gs.solve(game, tol=1e-8).adversary
    # The worst structures use these forecasts, so a grid that holds them gives the best mixture.
    point = (3 - 5**0.5) / 4
    return gs.solve(game, grid=[0, point, 0.5, 1 - point, 1], tol=1e-10).adversary


def main(names):
    for name in names or [name for name in CLAIMS if name != "record-independent"]:
        scheme, game, bound = CLAIMS[name]
        # A wide tolerance gives a scheme of few terms, which is far quicker to prove.
        scheme, adversary = scheme or gs.solve(game, tol=3e-4).scheme, adversary_of(game)
        path = Path(__file__).with_name(f"{name}.json")
        checkpoint, start = path.with_suffix(".partial"), time.process_time()
        certificate = gs.certify(scheme, game, bound, adversary=adversary, checkpoint=checkpoint)
        certificate.save(path)
        checkpoint.unlink()
        print(f"{path.name}, in {time.process_time() - start:.1f} s of CPU\n{certificate}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
