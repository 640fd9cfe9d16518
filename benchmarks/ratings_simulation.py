"""Simulated listeners: what adaptive allocation and the model save, and McAllister Byun et al.'s design."""

import numpy as np
from harness import print_table

from loquela.panels.allocation import Knowledge, neediest
from loquela.stats.ratings import classical
from loquela.stats.ratings.hierarchical import hierarchical
from loquela.stats.ratings.logistic import irt
from loquela.stats.ratings.reliability import panel_means, ranks, spearman
from loquela.stats.ratings.screening import Conduct
from loquela.stats.ratings.table import Table, correlation

CLIPS, EACH, CATCHES, RUNS = 400, 40, 10, 8


class Crowd:
    """On a five-point scale. Honest listeners have about the spread of offsets, scales and noise found in VCC2018."""

    def __init__(self, spammers: float, seed: int) -> None:
        self.rng, self.spammers = np.random.default_rng(seed), spammers
        self.level, self.difficulty = self.rng.normal(size=CLIPS), self.rng.lognormal(0, 0.3, CLIPS)

    def listener(self, clips: np.ndarray) -> tuple[np.ndarray, bool]:
        """Their ratings, and whether they pass the catch trials, which are clear cases at the top or bottom."""
        rng, side = self.rng, self.rng.choice((-1, 1), CATCHES)
        level, difficulty = np.append(self.level[clips], 3 * side), np.append(self.difficulty[clips], [0.5] * CATCHES)
        if rng.random() < self.spammers:
            answers = rng.integers(1, 6, len(level) if rng.random() < 0.7 else 1) * np.ones(len(level))
        else:
            noise = rng.lognormal(np.log(0.8), 0.2) * difficulty * rng.normal(size=len(level))
            answers = np.clip(
                np.round(3 + rng.normal(0, 0.65) + rng.lognormal(np.log(0.7), 0.25) * level + noise), 1, 5
            )
        caught = int((np.sign(answers[-CATCHES:] - 3) == side).sum())
        return answers[:-CATCHES], not Conduct(len(level), CATCHES, caught).faults()


def collect(crowd: Crowd, ratings: int, *, adaptive: bool, screen: bool) -> Table:
    """From as many listeners as give each clip `ratings` on average. Those who fail the screening are paid for too."""
    listeners, counts, rows = ratings * CLIPS // EACH, np.zeros(CLIPS), np.zeros((0, 3))
    known = Knowledge(counts.copy(), counts.copy())
    for listener in range(listeners):
        clips = neediest(counts, known, EACH, 3 if adaptive else ratings, crowd.rng)
        answers, passed = crowd.listener(clips)
        if passed or not screen:
            rows = np.vstack([rows, np.column_stack([clips, np.full(EACH, listener), answers])])
            counts[clips] += 1
        if adaptive and counts.min() >= 3 and listener % 3 == 0:
            known = Knowledge.of([Table.of(*rows.T, (CLIPS, listeners))], counts.copy())
    return Table.of(*rows.T, (CLIPS, listeners))


def allocation() -> None:
    plans = {
        "10, uniform, mean": (10, False, False, classical.mean),
        "5, uniform, mean": (5, False, False, classical.mean),
        "5, uniform, model": (5, False, False, hierarchical),
        "5, adaptive, model": (5, True, False, hierarchical),
        "5, adaptive, model, catch trials": (5, True, True, hierarchical),
    }
    rows = []
    for spammers in (0, 0.1, 0.2, 0.3):
        found = np.zeros((RUNS, len(plans)))
        for run in range(RUNS):
            for column, (ratings, adaptive, screen, method) in enumerate(plans.values()):
                crowd = Crowd(spammers, run)
                score = method(collect(crowd, ratings, adaptive=adaptive, screen=screen)).score
                found[run, column] = correlation(score, crowd.level) ** 2
        rows.append([f"{spammers:.0%}", *(f"{value:.3f}" for value in found.mean(axis=0))])
    print_table(["Spammers", *plans], rows)


def mcallister_byun(seed: int) -> list[float]:
    """381 listeners hear 40 items twice. One listener's rating correlates about 0.65 with the truth."""
    rng = np.random.default_rng(seed)
    level, leniency = rng.normal(size=(40, 1)), rng.normal(0, 0.6, 381)
    heard = [level + leniency + rng.normal(0, 1.1, (40, 381)) for _ in range(2)]
    vas, binary = Table.from_matrix(np.clip(50 + 25 * heard[0], 0, 100)), Table.from_matrix(heard[1] > 0)
    line, share, theta = classical.mean(vas).score, classical.mean(binary).score, irt(binary).score
    nine = [panel_means(table, 9, 1000, np.random.default_rng(seed)) for table in (vas, binary)]
    return [
        spearman(line, theta),
        spearman(share, theta),
        spearman(line, share),
        spearman(*(np.mean([ranks(means) for means in panels], axis=0) for panels in nine)),
        *(
            np.mean([spearman(means, everyone) for means in panels])
            for panels, everyone in zip(nine, (line, share), strict=True)
        ),
    ]


if __name__ == "__main__":
    allocation()
    paper = {
        "VAS mean and IRT": 0.988,
        "Proportion and IRT": 0.992,
        "VAS mean and proportion": 0.989,
        "Mean ranks from panels of 9: VAS and proportion": 0.992,
        "9 listeners and all: VAS": 0.919,
        "9 listeners and all: proportion": 0.902,
    }
    simulated = np.mean([mcallister_byun(seed) for seed in range(5)], axis=0)
    rows = [[name, rho, f"{found:.3f}"] for (name, rho), found in zip(paper.items(), simulated, strict=True)]
    print_table(["Spearman's ρ", "Paper", "Simulated"], rows)
