"""Classic models for tests. In their text, ` // ` stands for the end of a line."""

from collections import defaultdict
from textwrap import dedent

import pytest

import sojourn


def model(text, dialect="classic", **options):
    return sojourn.parse(dedent(text).replace(" // ", "\n"), name="model.gps", dialect=dialect, **options)


def run(text, dialect="classic", **settings):
    return model(text, dialect).run(**settings)


def once(blocks, commands="", folder=None):
    """The savevalues after one transaction has gone through the blocks, starting at time 0."""
    text = f"{dedent(commands)}\nGENERATE ,,,1\n{dedent(blocks)}\nTERMINATE"
    return model(text, folder=folder).run().savevalues


def value(expression, commands=""):
    return once(f"SAVEVALUE Answer,({expression})", commands)["Answer"]


class _Visits(sojourn.Watcher):
    def __init__(self):
        self.seen = defaultdict(list)

    def entering(self, sim, entity, block):
        self.seen[block.name].append((sim.now, entity.born))


def visits(text, dialect="classic", **settings):
    """By label: when each transaction entered the block, and when that transaction was made."""
    watcher = _Visits()
    model(text, dialect).start(watchers=[watcher], **settings).complete()
    return watcher.seen


def times(text, label, **settings):
    return [time for time, _ in visits(text, **settings)[label]]


def refusal(text, dialect="classic", **settings):
    """The line and message with which a model is refused, or with which its run fails."""
    with pytest.raises((sojourn.ModelError, sojourn.RunError)) as caught:
        run(text, dialect, **settings)
    error = caught.value
    first = error.diagnostics[0] if isinstance(error, sojourn.ModelError) else error.diagnostic
    return f"{first.span and first.span.line}: {first.message} ({first.hint})"


def rows(result, heading, report=-1):
    """A section of the standard report, with single blanks."""
    for section in result.data["reports"][report]["text"].split("\n\n\n"):
        first, *rest = (" ".join(line.split()) for line in section.splitlines())
        if first.startswith(heading):
            return rest
    return []


def container(text, version=2002, settings=3258):
    """A file as GPSS World saves it: its settings, and the text as RTF in a Cyrillic font."""
    escapes = {ord("\n"): "\r\n\\par ", ord("\t"): "\\tab ", **{byte: f"\\'{byte:x}" for byte in range(128, 256)}}
    body = "".join(escapes.get(byte, chr(byte)) for byte in text.encode("cp1251"))
    fonts = r"{\fonttbl{\f0\fmodern\fcharset0 Courier New;}{\f1\fmodern\fcharset204 Courier New;}}"
    document = rf"{{\rtf1\ansi\ansicpg1252\deff0{fonts}{{\*\generator Test;}}\pard\f1\fs20 {body}}}"
    return version.to_bytes(4, "little").ljust(settings, b"\0") + document.encode() + b"\r\n\0"


# It keeps every kind of chain busy, has ties between priorities, and goes through RESET, CLEAR and a redefinition.
EVERYTHING = """
Mean     EQU       4
Bays     STORAGE   3
Kind     FUNCTION  RN2,D3
.3,1/.8,2/1,3
Work     VARIABLE  P$Kind+1
Stay     TABLE     M1,2,2,8
Wait     QTABLE    Line,1,1,5
Seen     MATRIX    ,3,2
         GENERATE  (Exponential(1,0,Mean))
         ASSIGN    Kind,FN$Kind
         PRIORITY  P$Kind
         JOIN      Inside
         JOIN      Kinds,P$Kind
         QUEUE     Line
         ENTER     Bays,(DUniform(4,1,2))
         DEPART    Line
         SPLIT     1,Paper
         TRANSFER  BOTH,Left,Right
Left     SEIZE     Lathe
         ADVANCE   V$Work
         RELEASE   Lathe
         TRANSFER  ,Meet
Right    SEIZE     (DUniform(5,1,2))
         ADVANCE   (Abs(Normal(3,3,1)))
         FUNAVAIL  1,RE,Meet,,,,CO
         FUNAVAIL  2,RE,Meet
Paper    LINK      Desk,P$Kind,Sign
Sign     ADVANCE   2,1
         UNLINK    Desk,Sign,1
Meet     FAVAIL    1
         FAVAIL    2
         ASSEMBLE  2
         LEAVE     Bays,(S$Bays'G'0)
         GATE LS   Door
         MSAVEVALUE Seen+,P$Kind,1,1
         SAVEVALUE Done+,1
         TABULATE  Stay
         TERMINATE 1
         GENERATE  5,,,,4
         LOGIC I   Door
         LEAVE     Bays,S$Bays
         PREEMPT   Lathe
         ADVANCE   6,5
         RETURN    Lathe
         TERMINATE
         GENERATE  10
         TEST G    (X$Done+N$Meet),20
         TERMINATE
         START     6
         RESET
Work     VARIABLE  P$Kind
         START     6
         CLEAR
Mean     EQU       5
         START     6
"""
