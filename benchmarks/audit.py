"""How often the audit flags a channel given to one of two random groups of 20, and how often it cries wolf."""

from collections import Counter

import alterations
import numpy as np
from harness import data_folder, print_table
from studies import speakers_of

from loquela.audio.ambience import ambience_of
from loquela.audio.recorded import Recorded
from loquela.auditing.probes import channel_probes
from loquela.auditing.separation import separate
from loquela.auditing.verdict import ALPHA
from loquela.study.hearing import Heard

TRIALS, SITES, CLIPS, SIZE = 200, 8, 4, 20


def heard(sounds):
    return [Heard(ambience_of(Recorded.of(sound)), ()) for sound in sounds]


def main():
    # The probes were developed on the other half of the speakers, with the simulator in loquela.audio.
    speakers = list(speakers_of(data_folder(__doc__), CLIPS).values())[1::2]
    sounds = [[Recorded.open(row["path"]).read() for row in rows] for rows in speakers]
    clean, rng, table = [heard(own) for own in sounds], np.random.default_rng(0), []
    for kind in ("nothing", "pitch", "effort", "pausing", "hum", "room", "codec"):
        found, missed = Counter(), Counter()
        for number in range(SITES):
            site = np.random.default_rng([number, 7])
            alter = alterations.codec(site, number) if kind == "codec" else getattr(alterations, kind)(site)
            # Both groups are drawn afresh for every trial where nothing has to be altered.
            pool = rng.permutation(len(sounds))[: len(sounds) if kind == "nothing" else SIZE + 10]
            altered = {n: clean[n] if kind == "nothing" else heard([alter(s, rng) for s in sounds[n]]) for n in pool}
            for _ in range(TRIALS // SITES):
                first = rng.permutation(pool)[:SIZE]
                second = rng.permutation(np.setdiff1d(np.arange(len(sounds)), first))[:SIZE]
                units = [altered[n] for n in first] + [clean[n] for n in second]
                results = separate(channel_probes(units), list("a" * SIZE + "b" * SIZE), [*map(str, range(2 * SIZE))])
                causes = [name for name, result in results.items() if result.p <= ALPHA]
                found.update([*causes, *["any"] * bool(causes)])
                missed[alterations.CODECS[number][1]] += kind == "codec" and not causes
        flagged = found.pop("any", 0)
        table.append((kind, f"{flagged / TRIALS:.1%}", dict(found.most_common(3)), dict(+missed) or ""))
        print(table[-1], flush=True)
    print_table(["One group has", "Flagged", "By", "Missed"], table)


if __name__ == "__main__":
    main()
