"""No text gives a traceback: models with random slips either run or get a message."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

import sojourn.language.statements
from sojourn.examples import all_examples
from sojourn.language.catalogue import FUNCTIONS, STATEMENTS

ROOT = Path(__file__).parents[2]
MODELS = [*all_examples(), *sorted(ROOT.glob("tests/acceptance/*/*.gpp")), *sorted(ROOT.glob("docs/reference/*/*.gpp"))]
TOKEN = re.compile(r'"[^"\n]*"|[\w.]+\$?\w*|\s+|.')
NUMBERS = ["0", "-1", "0.5", "1e9", "1e300", "-1e300", "1e-300", "RANDOM", "AC1$", "ID$"]
VALUES = [*NUMBERS, '""', '"x"', '"P$x"', "[]", "[[]]", "[1,2]", "[[1,2]]", "{}", "{a:1}", "a.b", "<"]
MARKS = [*'(){}[],:;."$\n-', "/*", "\x00", "\u202e"]


def mutated(text, draw):
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith(";")]
    for _ in range(draw.choice([1, 1, 2, 3])):
        at = draw.randrange(len(lines))
        tokens = TOKEN.findall(lines[at]) or [""]
        spot = draw.choice([spot for spot, token in enumerate(tokens) if token[:1].isalnum()] or [0])
        spec = STATEMENTS.get(next(iter(lines[at].upper().split()), ""))
        word = draw.choice([*VALUES, *draw.choices(TOKEN.findall(text), k=10)])
        kind = draw.randrange(10)
        if kind < 4:
            tokens[spot] = word
        elif kind == 4:
            tokens.insert(draw.randrange(len(tokens) + 1), draw.choice(MARKS))
        elif kind == 5:
            tokens = draw.choice([[], [draw.choice(lines)], [*tokens, "\n", draw.choice(lines)]])
        elif kind == 6:
            tokens = [draw.choice(sorted(STATEMENTS)), " ", lines[at].strip().partition(" ")[2]]
        elif kind == 7:
            arguments = ",".join(draw.choices([tokens[spot], *VALUES], k=draw.randint(1, 3)))
            tokens[spot] = f"{draw.choice(sorted(FUNCTIONS))}({arguments})"
        elif spec and spec.options:
            option = f"{draw.choice(sorted(spec.options))}:{word}"
            line = lines[at].partition(";")[0]
            tokens = [line.replace("{", f"{{{option},", 1) if "{" in line else f"{line} {{{option}}}"]
        lines[at] = "".join(tokens)
    return "\n".join(lines)


def attempt(path, seed):
    """Returns whether the mutant was accepted. Any exception but Sojourn's own escapes."""
    text = mutated(path.read_text("utf-8"), random.Random(seed))
    try:
        run = sojourn.parse(text, folder=path.parent).start(until=200)
    except sojourn.ModelError as error:
        assert "error: " in str(error)  # noqa: PT017
        return False
    with suppress(sojourn.RunError):
        run.advance(1500)
    run.result().to_json()
    run.close()
    return True


@pytest.mark.parametrize("batch", range(4))
def test_mutants(batch):
    # A batch without a limit is refused only after five million entities, which takes too long here.
    paths = [path for path in MODELS if "BATCH" not in path.read_text("utf-8")]
    accepted = [attempt(random.Random(seed).choice(paths), seed) for seed in range(200 * batch, 200 * batch + 200)]
    assert 10 < sum(accepted) < 190
