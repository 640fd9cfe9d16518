"""What listeners are asked, which answers are valid, and the numbers that they stand for."""

from collections.abc import Sequence

from msgspec import Struct

TYPES = ("likert", "binary", "vas", "plane", "words", "text", "same")
DONT_KNOW = "dont_know"
MAX_TEXT = 2000

Answer = float | str | list[float]
"""An option's place from 0, a point on a line or in a plane, the places of words, or text."""
Range = tuple[float, float]


class Question(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    id: str
    prompt: str
    type: str = "likert"
    options: tuple[str, ...] = ()
    """The choices from lowest to highest; a line's two ends; a plane's left, right, bottom and top."""
    hint: str = ""
    heading: str = ""
    first: int = 1
    """The value of a Likert scale's first option."""
    dont_know: str = ""
    """The label of a further choice that gives no rating."""
    needs_text: bool = False
    """It is skipped for a clip with no transcript."""

    @property
    def scales(self) -> dict[str, Range | None]:
        """The scores that it yields, and the ends of each. A count of words has none."""
        if self.type == "plane":
            prefix = "" if self.id == "emotion" else f"{self.id}_"
            return {f"{prefix}valence": (-1, 1), f"{prefix}arousal": (-1, 1)}
        likert = (self.first, self.first + len(self.options) - 1)
        ends = {"likert": likert, "binary": (0, 1), "same": (0, 1), "vas": (0, 100), "words": None}
        return {self.id: ends[self.type]} if self.type in ends else {}

    def accepts(self, answer: Answer | None, words: int) -> bool:
        if self.type == "text":
            return isinstance(answer, str) and len(answer) <= MAX_TEXT
        if answer == DONT_KNOW:
            return bool(self.dont_know)
        if self.type == "plane":
            return isinstance(answer, list) and len(answer) == 2 and all(-1 <= value <= 1 for value in answer)
        if self.type == "words":
            return isinstance(answer, list) and len(set(answer) & set(range(words))) == len(answer)
        if self.type == "vas":
            return isinstance(answer, float | int) and 0 <= answer <= 100
        return answer in range(len(self.options))

    def scores(self, answer: Answer) -> dict[str, float]:
        if isinstance(answer, str):
            return {}
        if isinstance(answer, list):
            return dict(zip(self.scales, answer if self.type == "plane" else [len(answer)], strict=True))
        return {self.id: float(answer == 0) if self.type == "same" else answer + self.first * (self.type == "likert")}

    def in_words(self, answer: Answer, words: Sequence[str]) -> str | None:
        """What the scores do not tell of an answer."""
        if isinstance(answer, str):
            return answer
        if isinstance(answer, list):
            return " ".join(words[int(place)] for place in sorted(answer)) if self.type == "words" else None
        return self.options[int(answer)] if self.type == "same" else None


class Block(Struct, frozen=True):
    """Questions that are asked together. With several blocks, a listener rates each clip once in each."""

    questions: tuple[Question, ...]
    instructions: str = ""

    def asked(self, words: Sequence[str]) -> list[Question]:
        return [question for question in self.questions if words or not question.needs_text]


class QuizItem(Struct, frozen=True, forbid_unknown_fields=True):
    prompt: str
    options: tuple[str, ...]
    answer: int
    """The right option, from 1."""


class Task(Struct, frozen=True):
    """All that is fixed when a listening study is created."""

    name: str
    language: str
    instructions: str
    blocks: tuple[Block, ...]
    quiz: tuple[QuizItem, ...]
    parts: int
    """The sounds of one clip: none for text, and two for a comparison."""
    page: dict[str, str]
    """The wording of the pages."""

    @property
    def questions(self) -> list[Question]:
        return [question for block in self.blocks for question in block.questions]

    @property
    def scales(self) -> dict[str, Range | None]:
        return {name: ends for question in self.questions for name, ends in question.scales.items()}
