"""Models built at random from the features that interact: waiting, holding, hooks, waking and cancelling."""

import random

HOOKS = ("ON_QUEUE", "ON_ENTER", "ON_LEAVE")
ORDERS = ("PRIORITY", "PRIORITY", "FIFO", "LIFO", "RANDOM", "(P$size)")
# Whole times make many ties.
DELAYS = ("0", "1", "2", "0.5", "RANDINT(0,3)", "EXPONENTIAL(1)", "0,2")


class _Writer:
    def __init__(self, seed, meddling):
        self.draw = random.Random(seed)
        self.meddling = meddling

    def pick(self, *choices):
        return self.draw.choice(choices)

    def rules(self, order=True):
        hooks = [f", {hook}:hook{self.draw.randrange(2)}" for hook in HOOKS if self.draw.random() < 0.3]
        return (f", ORDER:{self.pick(*ORDERS)}" if order else "") + "".join(hooks)

    def somebody(self):
        return self.pick("P$ENTITY", "P$SPAWN", "P$TIMEOUT", "ID$", "RANDINT(1,ID$)", "RANDINT(max(1,ID$-4),ID$)")

    def quick(self):
        """A step that uses no resource, so that a hook may take it without causing hooks without end."""
        steps = [
            f"ADVANCE {self.pick(*DELAYS)}",
            self.pick("WAKE bed", "WAKE bed,1", "WAKE bed,2 {WHERE:(P$size <= MY$size)}"),
            f"WAKE bed {{ENTITY:{self.somebody()}}}",
            "SAVEVALUE level,RANDINT(0,3)",
            "TABULATE ages,M1$",
            "PRIORITY RANDINT(0,2)",
            f"ASSIGN other,{self.somebody()}\nIF (ALIVE(P$other))\n"
            f"{self.pick('PRIORITY RANDINT(0,2)', 'ASSIGN size,RANDINT(1,3)')},P$other\nENDIF",
        ]
        if self.meddling:
            steps += [f"IF (RANDOM < 0.3)\nCANCEL {self.somebody()}\nENDIF"] * 2
        return self.pick(*steps)

    def steps(self, rank, may_spawn):
        """Resources are taken in rising rank, so that no deadlock can form."""
        lines = []
        for _ in range(self.draw.randint(1, 4)):
            kind = self.pick("hold", "hold", "quick", "quick", "wait", "spawn")
            if kind == "hold" and rank < 4:
                taken = self.draw.randrange(rank, 4)
                take, give = [
                    ("QUEUE line", "DEPART line"),
                    ("SEIZE desk", "RELEASE desk"),
                    (f"ENTER hall,P$size*{self.pick('1', '0.1', '1/3')}", "LEAVE hall"),
                    ("SEIZE crew,P$size", "RELEASE crew"),
                ][taken]
                lines += [take, self.steps(taken + 1, may_spawn), give]
            elif kind == "wait":
                lines.append(self.pick("REST bed", "WAITUNTIL gate", "STOCKOUT shelf,bolt,P$size", "WAKE bed,1"))
            elif kind == "spawn" and may_spawn:
                attached = f"ATTACHED:{int(self.meddling and self.draw.random() < 0.6)}"
                lines.append(
                    self.pick(
                        f"SPAWN child {{{attached}, VISIBLE:{self.pick(0, 1)}}}",
                        f"TIMEOUT child,{self.pick(0, 1, 3)} {{{attached}}}",
                        "SPAWN child\nWAITFOR P$SPAWN" if rank == 0 else "CALL hook0",
                    )
                )
            else:
                lines.append(self.quick())
        return "\n".join(lines)

    def model(self):
        sources = [
            f"GENERATE {self.pick(1, 2, 'EXPONENTIAL(2)')},{self.pick(0, 2)},,12 {self.pick('', '{BATCH:3}')}\n"
            f"ASSIGN size,RANDINT(1,3)\n{self.steps(0, True)}\nTERMINATE"
            for _ in range(2)
        ]
        return "\n".join(
            [
                "QUEUER {NAME:line}",
                "TABLE {NAME:ages}",
                "TABLE {NAME:waiting, EXPRESSION:R$(desk,QUEUE)}",
                f"FACILITY {{NAME:desk, CAPACITY:{self.pick(1, 2)}{self.rules()}}}",
                f"FACILITY {{NAME:crew, CAPACITY:4, OVERTAKE:{self.pick(0, 1)}{self.rules()}}}",
                f"STORAGE {{NAME:hall, CAPACITY:3, OVERTAKE:{self.pick(0, 1)}{self.rules()}}}",
                f"STOCK {{NAME:shelf, ITEMS:{{bolt:2}}, CAPACITY:6{self.rules()}}}",
                f"RESTROOM {{NAME:bed{self.rules()}}}",
                f"CONDITIONS {{NAME:gate, AUTO:1, EXPRESSION:(X$level >= P$size || M1$ >= 9){self.rules(False)}}}",
                "INITIAL level",
                # It frees, in the end, all who sleep or wait for goods.
                "GENERATE 3,,,60\nWAKE bed\nIF (R$(shelf,QUEUE) > 0 && R$(shelf,LEFT) >= 3)\nSTOCKIN shelf,bolt,3",
                "ELSEIF (R$(shelf,QUEUE) > 0 && R$(shelf,LEFT) > 0)\nSTOCKIN shelf,bolt,1\nENDIF\nTERMINATE",
                *(f"PROCEDURE hook{number}\n{self.quick()}\n{self.quick()}\nENDPROCEDURE" for number in range(2)),
                f"PROCEDURE child\n{self.steps(0, False)}\nENDPROCEDURE",
                "PROCEDURE unused\nSPAWN child\nTIMEOUT child\nENDPROCEDURE",
                *sources,
            ]
        )


def random_model(seed, meddling=True):
    """With `meddling`, entities cancel each other and have attached companions."""
    return _Writer(seed, meddling).model()
