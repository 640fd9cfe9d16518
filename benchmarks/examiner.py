"""An examiner marked once, in ten seconds from another room: is the other adult of the same sex then the target?"""

from collections import Counter
from itertools import permutations

import numpy as np
from conversations import splice
from harness import data_folder, print_table
from speaker_cases import Case, adult_sets, people
from speakers import on_frames, score

from loquela.audio.recorded import Recorded
from loquela.recognition.speakers.hearing import hear
from loquela.recognition.speakers.separation import Hints, separate, voice_of
from loquela.transcript import Span

if __name__ == "__main__":
    rng, rows = np.random.default_rng(0), []
    for name, index in adult_sets(data_folder(__doc__), "test").items():
        pairs = [pair for _, same in index.groupby("sex") for pair in permutations(people(same), 2)]
        plain, told = Counter(), Counter()
        for number in rng.permutation(len(pairs))[:10]:
            examiner, participant = pairs[number]
            voice = voice_of(Recorded.of(splice([examiner[:4]], rng, seconds=10)[0]), Span(0, 10), "EXA")
            case = Case(name, *splice([examiner[4:], participant], rng, seconds=40), [False, False])
            heard = hear(Recorded.of(case.sound))
            for total, hints in ((plain, Hints()), (told, Hints(known={"EXA": voice}))):
                turns = separate(heard, hints)
                total.update(score(case, active := on_frames(turns, case), turns.speakers))
            for speaker, own in zip(turns.speakers, active.T, strict=True):
                if not speaker.doubt and (speaker.target or len(turns.speakers) == 1):
                    told["chosen right" if (own @ case.truth[: len(own)]).argmax() else "chosen wrong"] += 1
        confused = [f"{100 * total['confused'] / total['speech']:.1f}" for total in (plain, told)]
        rows.append([name, told["cases"], *confused, told["chosen right"], told["chosen wrong"]])
    print_table(["Set", "Cases", "Confused", "With the examiner", "Target right", "Target wrong"], rows)
