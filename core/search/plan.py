"""How a run searches: the tuned default, and the two papers' own settings."""

from typing import Literal

from core.prompt import Frozen
from core.scores import Metric

Move = Literal["feedback", "define", "examples", "paraphrase", "shorten", "reason"]
Review = Literal["every-round", "when-close", "never"]
Preset = Literal["protoprompt", "iprop"]

# What a move is expected to add to its parent's score, before the run has any evidence.
USUAL_GAIN: dict[str, float] = {
    "combine": 0.08,
    "examples": 0.06,
    "define": 0.04,
    "feedback": 0.03,
    "paraphrase": 0.008,
    "shorten": 0.008,
    "reason": 0.005,
}


class Plan(Frozen):
    metric: Metric = "macro-f1"
    review: Review = "every-round"
    seed: int = 0
    moves: tuple[Move, ...] = ("feedback", "define", "examples", "paraphrase", "shorten", "reason")
    rounds: int = 5
    waves: int = 2
    width: int = 4  # Children in a wave.
    children: int = 3  # A node with this many hands selection on to them.
    depth: int = 8
    exploration: float = 0.05  # UCT's c, on the scale of the differences between rewards.
    masks: int = 2  # PF's m.
    replacements: int = 6  # PF's k.
    temperature: float = 0.7  # The optimizer model's.
    first_rows: int = 16  # A race's first step.
    validation_rows: int = 240
    test_rows: int = 300
    combines: bool = True  # Siblings that change different parts of a prompt are also tried as one.
    careful: bool = True  # Race, confirm before promoting, favour short prompts and stop early.
    rollouts: bool = False  # Each wave gives one node all its children and descends, as in PromptAgent.

    @property
    def train_step(self) -> int:
        """Train rows labelled at a time, in search of errors or of rows for a card."""
        return min(max(self.validation_rows // 6, 6), 16)

    def race_steps(self, rows: int, labels: int) -> list[int]:
        """The growing prefixes that a race scores. The first has as many rows as labels, where the rows allow."""
        size, steps = max(self.first_rows, min(labels, rows // 2)), []
        while self.careful and size * 1.25 <= rows:
            steps.append(size)
            size *= 2
        return [*steps, rows]


PRESETS: dict[Preset | None, Plan] = {
    None: Plan(),
    "protoprompt": Plan(
        metric="accuracy",
        review="never",
        moves=("feedback",),
        rounds=1,
        waves=12,
        width=3,
        exploration=2.5,
        replacements=50,
        temperature=1.0,
        validation_rows=1000,
        test_rows=1000,
        combines=False,
        careful=False,
        rollouts=True,
    ),
    "iprop": Plan(metric="weighted-f1", moves=("paraphrase",), rounds=15, waves=1, width=1, careful=False),
}
