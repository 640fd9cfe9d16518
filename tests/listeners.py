"""A small study of tones, and listeners who take part in it without a browser."""

import json
import secrets
from contextlib import contextmanager

import numpy as np
from samples import chat
from signals import silence, vowel, wav

import loquela
from loquela.panels.database import Database
from loquela.panels.key import key_path
from loquela.panels.settings import read_settings
from loquela.panels.visits import Arrival, Reply, Visits

SENTENCES = ("the dog ran away", "we like red apples", "it is raining", "my shoe is wet", "the cat sat", "look at that")
PEOPLE = "participant,group,age,sex\nP01,ASD,4,f\nP02,ASD,7,m\nP03,TD,4,f\nP04,TD,7,m\n"
QUICK = "headphones = false\nquiz = []\npractice = 0\nfastest_ms = 0\n"


def recording(name, lines, *, level=0.3):
    """The child says each line in 0.2 s, once a second, on a tone that is 20 Hz higher each time."""
    timed = [
        f"{line if ': ' in line else f'CHI: {line} .'} {n + 0.4:.1f}-{n + 0.6:.1f}" for n, line in enumerate(lines)
    ]
    tones = [(silence(0.4), vowel(200 + 20 * n, 0.2, level=level), silence(0.4)) for n in range(len(lines))]
    return {f"{name}.cha": chat(*timed), f"{name}.wav": wav(*(part for tone in tones for part in tone))}


def tone_study(people=4, sentences=SENTENCES):
    files = {"participants.csv": "".join(PEOPLE.splitlines(keepends=True)[: people + 1])}
    for number in range(1, people + 1):
        files |= recording(f"P0{number}", sentences)
    return files


def create(root, design="", *, name="listening", approved=True, **options):
    (file := root.parent / f"{name}.toml").write_text(design, "utf-8")
    return loquela.create_listening(root, out=root.parent / name, design=file, approved=approved, **options)


def key_of(made):
    return {clip["id"]: clip for clip in json.loads(key_path(made.folder).read_bytes())["clips"]}


class Clock:
    """Stands in for `time`, so that clips take no time to hear."""

    def __init__(self):
        self.now = 1.7e9

    def time(self):
        return self.now


@contextmanager
def visiting(folder, monkeypatch):
    clock = Clock()
    for module in ("visits", "pool"):
        monkeypatch.setattr(f"loquela.panels.{module}.time", clock)
    with Database(folder) as database:
        database.run("PRAGMA synchronous = OFF")
        visits = Visits(database, read_settings(folder))
        visits.clock = clock
        yield visits


class Listener:
    def __init__(self, visits, **arrival):
        self.visits, self.token = visits, secrets.token_hex(16)
        self.step = visits.join(self.token, Arrival(consent=True, **arrival))
        self.rated = []

    @property
    def row(self):
        """What the server knows of the step in hand, and the listener does not."""
        return self.visits._step(self.visits._listener(self.token))

    def hear(self):
        if self.step["kind"] == "headphones" or (self.row["clip"] and self.visits.task.parts):
            last = 0 if self.step["kind"] == "headphones" else self.visits.task.parts - 1
            self.visits.sound(self.token, self.step["position"], last)
            self.visits.clock.now += 5

    def send(self, answers, response_ms=1500):
        self.hear()
        self.step = self.visits.answer(self.token, Reply(self.step["position"], answers, 1, response_ms))

    def work(self, rate, *, stop_after=np.inf, response_ms=1500):
        """`rate` is given a clip's id and a question."""
        while "position" in self.step and len(self.rated) < stop_after:
            clip = self.row["clip"]
            if clip:
                asked = self.visits.task.blocks[self.step["block"]].asked(self.step["words"])
                self.rated += [clip] * (self.step["kind"] == "trial")
                self.send({question.id: rate(clip, question) for question in asked}, response_ms)
            else:
                self.send(self.visits._right_answers(self.row))
        return self
