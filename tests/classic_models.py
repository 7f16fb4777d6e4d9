"""Classic models for tests."""

from textwrap import dedent

import sojourn


def model(text, dialect="classic", **options):
    return sojourn.parse(dedent(text), name="model.gps", dialect=dialect, **options)


def run(text, **settings):
    return model(text).run(**settings)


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
