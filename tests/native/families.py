"""Random models of what the reference's generator lacks. Each function turns a `random.Random` into text."""

from contextlib import suppress

import sojourn


def classic(draw):
    """Transactions of three priorities in random sections, over most of the classic blocks."""

    def wait():
        return f"ADVANCE {draw.choice(['2', '3,2', '2,FN$Shape', '(Exponential(1,0,2))', 'P$Size', '0', 'V$Load'])}"

    def section(n):
        tool, units = draw.choice(["Lathe", "Mill", "P$Size"]), draw.randint(1, 3)
        displaced = draw.choice(["", ",PR", ",PR,Out,Left,RE", f",PR,After{n},Left,RE"])
        lines = draw.choice(
            [
                [f"QUEUE Line,{units}", f"SEIZE {tool}", f"DEPART Line,{units}", wait(), f"RELEASE {tool}"],
                [f"PREEMPT {tool}{displaced}", wait(), f"RETURN {tool}"],
                [f"ENTER Bins,{units}", wait(), f"LEAVE Bins,{units}"],
                [f"FUNAVAIL {tool}{draw.choice(['', ',CO', ',,,,CO', ',,,,,,CO'])}", wait(), f"FAVAIL {tool}"],
                ["SUNAVAIL Bins", wait(), "SAVAIL Bins"],
                [f"GATE {draw.choice(['NU Lathe', 'SNF Bins', 'LS Door', 'FV Mill'])}", "LOGIC I Flag"],
                [f"TEST {draw.choice(['L Q$Line,3', 'E BV$Ready,1', 'GE R$Bins,2', f'G RN2,400,After{n}'])}", wait()],
                [f"SPLIT 2,Part{n},Serial", f"Part{n} {wait()}", draw.choice(["ASSEMBLE 3", "GATHER 3"])],
                [f"LINK Chain,{draw.choice(['FIFO', 'LIFO', 'P$Size'])},Free{n}", f"Free{n} {wait()}"],
                [f"UNLINK Chain,Out,{draw.choice(['1', 'ALL', '2,BACK', '1,Size'])}"],
                [f"TRANSFER {draw.choice(['.3', 'BOTH'])},,After{n}", "SEIZE Saw", wait(), "RELEASE Saw"],
                ["ASSIGN Turns,3", f"Again{n} {wait()}", f"LOOP Turns,Again{n}"],
                ["JOIN Club", wait(), "ALTER Club,1,Mark,AC1", "SCAN MAX Club,Size,,Size,Most", "REMOVE Club"],
                [f"{draw.choice(['SELECT MIN Best,1,3,,FR', 'COUNT U Best,1,3', 'SELECT NU Best,1,3'])}"],
                [
                    f"PRIORITY {draw.randint(0, 3)}{draw.choice(['', ',BU'])}",
                    "MARK Then",
                    wait(),
                    "SAVEVALUE Age,MP$Then",
                ],
                ["MSAVEVALUE Grid+,P$Size,2,(Twice(M1))", 'SAVEVALUE Note,(PolyCatenate("n",XN1," ",MX$Grid(1,2)))'],
                ["TRANSFER SBR,Visit,Back"],
            ]
        )
        return [*lines, f"After{n} TABULATE Times"]

    lines = ["Bins STORAGE 4", "Times TABLE M1,2,2,10", "Waits QTABLE Line,1,1,5", "Grid MATRIX ,3,2"]
    lines += ["Shape FUNCTION RN1,C3\n0,0/.7,1/1,4", "Sizes FUNCTION RN3,D3\n.3,1/.8,2/1,3"]
    lines += ["Load VARIABLE 1+S$Bins/3+N$Out@2", "Ready BVARIABLE (F$Mill'E'0)'OR'LS$Door"]
    lines += ["PROCEDURE Twice(Some) BEGIN\nIF (Some > 5) THEN RETURN Some#2; ELSE RETURN SQR(Some);\nEND;"]
    for source in range(3):
        lines += [f"GENERATE {draw.randint(12, 30)},{draw.randint(0, 9)},,,{source}", "ASSIGN Size,FN$Sizes"]
        lines += [line for n in range(4) for line in section(4 * source + n)] + ["TRANSFER ,Out"]
    lines += ["Out TERMINATE", "Visit ADVANCE 1", "TRANSFER P,Back,1"]
    lines += ["GENERATE 5", "LOGIC I Door", "UNLINK Chain,Out,1", "TERMINATE 1"]
    lines += draw.choice([[], ["START 20,NP", "RESET"], ["START 20", "CLEAR"]])
    return "\n".join(["DIALECT CLASSIC", *lines, "START 200"])


def calendars(draw):
    def hours():
        days, start = draw.choice(["", "Mon-Fri ", "Sat-Tue "]), draw.randrange(24)
        return f'"{days}{start:02}:{draw.choice(["00", "20"])}-{(start + draw.randint(6, 14)) % 24:02}:00"'

    def rule():
        return draw.choice(["IGNORE", "WAIT", "PREEMPT", "HAND_OVER"])

    zone = draw.choice(["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe", "Asia/Kathmandu"])
    shifts = ", ".join(f"{{hours:{hours()}, staff:{draw.randint(1, 3)}, cost:20}}" for _ in range(draw.randint(1, 3)))
    return f"""
        RUN {{UNIT:hours, FROM:"2027-03-{draw.randint(10, 27)}", ZONE:"{zone}", UNTIL:{draw.choice([500, 9000])}}}
        CALENDAR {{NAME:office, HOURS:[{hours()},"Wed 9am-1pm"], BREAKS:"12:00-12:30", HOLIDAYS:"DE-BY"}}
        FACILITY {{NAME:staff, COST:{{busy_hour:3, overtime_hour:9}}, BY:(WEEKDAY())}}
        SCHEDULE {{RESOURCE:staff, SHIFTS:[{shifts}], RULE:{rule()}}}
        FACILITY {{NAME:desk, CAPACITY:2}}
        SCHEDULE {{RESOURCE:desk, CALENDAR:office, RULE:{rule()}}}
        GENERATE EXPONENTIAL(5) {draw.choice(["", "{CALENDAR:office}"])}
          USE staff,UNIFORM(0,2) {{FINISH_IN_SHIFT:{draw.randint(0, 1)}, PATIENCE:40}}
          SAVEVALUE.inc served,P$OK
          ADVANCE EXPONENTIAL(3) {{CALENDAR:office}}
          ADVANCE {{UNTIL:{draw.choice(["NEXT_OPEN(office)", "AFTER_WORKING(office, AC1$, 2)"])}}}
          USE desk,GAMMA(2,0.3) {{PATIENCE:60}}
          SAVEVALUE.inc sum,P$OK + WORKING_TIME(office, AC1$ - M1$) + HOUR() + IS_OPEN(office) + TIME_AT(DATE())
          SAVEVALUE last,DATE()
        TERMINATE
    """


def selections(draw):
    """Waits of every kind, alone and as the cases of a SELECT."""
    waits = ["SEND box,ID$", "RECEIVE box,got", "RECEIVE box,got,2 {WHERE:(ITEM$ % 2)}", "ADVANCE EXPONENTIAL(2)"]
    waits += ["BATCH pairs,2 {BY:(ID$ % 2)}\nADVANCE 1\nUNBATCH", "REST room", "WAITUNTIL gate"]
    waits += ["SEIZE a\nADVANCE RANDINT(0,2)\nRELEASE a", "SEIZE [a,b]\nADVANCE 1\nRELEASE [a,b]"]
    waits += ["SEIZE b {PREEMPT:1}\nADVANCE 1\nRELEASE b", "TRANSPORT cart,there {FROM:here}"]
    others = ["WAKE room,1", "SAVEVALUE level,RANDINT(0,2)", "CANCEL RANDINT(1,ID$)", "PRIORITY RANDINT(0,2)"]
    lines = ["RUN {UNTIL:300}", "INITIAL level,0", "CHANNEL {NAME:box, CAPACITY:3}", "RESTROOM {NAME:room}"]
    lines += ["BATCHER {NAME:pairs}", "DISTANCES {PAIRS:[[here,there,2]], SYMMETRIC:1}", "VEHICLE {NAME:cart, AT:here}"]
    lines += ["CONDITIONS {NAME:gate, EXPRESSION:(X$level == ID$ % 3)}"]
    lines += [f"FACILITY {{NAME:a, ORDER:{draw.choice(['FIFO', 'LIFO', 'RANDOM', '(ID$ % 5)'])}}}"]
    for _ in range(3):
        lines.append(f"GENERATE EXPONENTIAL(3),0,0,1000,{draw.randint(0, 1)}")
        for _ in range(3):
            lines.append(f"SELECT {{PATIENCE:{draw.choice([0, 2, 'UNIFORM(0,9)'])}}}")
            lines += [f"CASE\n{wait}\nENDCASE" for wait in draw.sample(waits, draw.randint(1, 3))]
            lines += ["ENDSELECT", "SAVEVALUE.inc served,P$OK", draw.choice(others)]
        lines.append("TERMINATE")
    return "\n".join(lines)


def vehicles(draw):
    roads = [(n, (n + 1) % 6) for n in range(6)] + draw.sample([(0, 3), (1, 4), (2, 5)], draw.randint(0, 3))
    pairs = ",".join(f"[P{a},P{b},{draw.choice([5, 10, draw.uniform(1, 9)])}]" for a, b in roads)
    nodes = "\n".join(f"NODE {{NAME:P{n}, CAPACITY:2}}" for n in draw.sample(range(6), draw.choice([0, 0, 2])))
    return f"""
        RUN {{UNTIL:600}}
        DISTANCES {{PAIRS:[{pairs}], SYMMETRIC:1}}
        {nodes}
        FLEET {{NAME:carts, AT:[P0,P3], COUNT:{draw.randint(2, 4)}, VELOCITY:5, HOME:{draw.randint(0, 1)},
               DIVERT:{draw.randint(0, 1)}, RULE:{draw.choice(["NEAREST", "CYCLIC", "RANDOM", "LEAST_USED"])}}}
        FAILURE {{RESOURCE:carts, AFTER:RANDINT(3,40), REPAIR:RANDINT(1,5), CLOCK:{draw.choice(["TIME", "BUSY"])}}}
        SCHEDULE {{RESOURCE:carts_1, STEPS:[[17,1],[6,0]], REPEAT:1, RULE:{draw.choice(["IGNORE", "WAIT", "PREEMPT"])}}}
        GENERATE RANDINT(0,8)
          PRIORITY RANDINT(0,2)
          ASSIGN from,RANDINT(0,5)
          ASSIGN to,RANDINT(0,5)
          TRANSPORT carts,"PP$to" {{FROM:"PP$from", LOAD:RANDINT(0,1), PATIENCE:RANDINT(0,30)}}
          SAVEVALUE.inc far,P$OK * DISTANCE("PP$from","PP$to")
        TERMINATE
        GENERATE RANDINT(1,20),0,40
          CANCEL max(1, ID$ - RANDINT(1,6))
        TERMINATE
    """


def continuous(draw):
    def term():
        a, b = draw.choice(["X$x", "X$y", "X$q", "AC1$"]), draw.choice(["X$x", "X$y", "X$push"])
        return draw.choice([f"sin({a})", f"tanh({a} * {b})", f"min({b}, 2)", f"exp(-abs({b}))", f"sqrt(1 + {b}^2) / 9"])

    method = draw.choice(["", ", METHOD:RK45", ", METHOD:IMPLICIT", ", METHOD:RK4, DT:0.05"])
    return f"""
        RUN {{UNTIL:15}}
        INITIAL push,1
        INITIAL heat,1
        DYNAMIC {{NAME:plant, STATES:{{x:1, y:0}}, UNKNOWNS:{{q:1}}, EQUATIONS:[X$q^3 + X$q == X$x],
                 RATES:{{x:(X$y + {term()} - X$x), y:({term()} + X$push - {draw.choice([1, 20])} * X$y)}}{method}}}
        CROSSING {{NAME:edge, EXPRESSION:(X$x - 0.5), DIRECTION:{draw.choice(["UP", "DOWN", "BOTH"])}, TRIGGER:kick}}
        CONDITIONS {{NAME:high, EXPRESSION:(X$x > {draw.uniform(0, 1):.2f})}}
        PROCEDURE kick
          SAVEVALUE push,-X$push
        ENDPROCEDURE
        GENERATE EXPONENTIAL(1)
          SAVEVALUE push,NORMAL(0,2)
          INTEGRATE {{SAVEVALUE:heat, EXPRESSION:({term()} - X$heat), DT:0.1}}
          WAITUNTIL high {{PATIENCE:2}}
          USE pump,P$OK * abs(X$y)
        TERMINATE
    """


_POOLS = {
    "n": "[0, -0.0, 1, -1, 2, 3, 0.1, -2.5, 0.5, 1e15, 9007199254740993, 1e19, -1e19, 1e-7, 1e300, 5e-324, 123456.789]",
    "i": "[0, 1, 2, -1, 3, -2]",
    "t": '["", "a", "B c", " 12 ", "1e3", "-0.5", "é€", "a,b,,c", "😀x", "ß"]',
    "a": '[[], [1], [3, 1, 2], [0.1, 0.2, 0.3, 1e16], ["b", "a", "é"], [[2, 1], [1, 2]], [{k:2}, {k:1}], [1, "a"]]',
    "o": '[{}, {k:1}, {a:[1, 2], k:"x"}, {b:{k:0.5}}]',
}
# For each type, the expressions that give one. A capital stands for an operand of that type.
_FORMS = {
    "n": "(N+N) (N-N) (N*N) (N/N) (N%N) (N^I) (N^N) (-N) (N<N) (T<T) (A==A) (O!=O) (N&&N) (!N) (T==N) floor(N) ceil(N) "
    "trunc(N) abs(N) sqrt(N) exp(N) log(N) log(N,N) log10(N) sin(N) tan(N) asin(N) atan2(N,N) hypot(N,N) round(N) "
    "round(N,I) min(N,N) max(A) IF(N,N,N) HAS(T,T) HAS(A,N) HAS(O,T) SUM(A) MEAN(A) NUMBER(T) P$a[I] P$t[I]",
    "i": "LENGTH(A) LENGTH(T) LENGTH(O) (I-I) floor(N)",
    "t": 'TEXT(N) TEXT(N,I) TEXT(A) TEXT(O) CONCAT(T,N,T) SLICE(T,I,I) JOIN(A) JOIN(A,T) "<P$n|P$a>"',
    "a": "[N,T] CONCAT(A,A) PUSH(A,N) KEYS(O) SLICE(A,I) SLICE(A,N,N) SORT(A) SORT(A,I) COLUMN(A,I) "
    "RANGE(I,I) SPLIT(T) SPLIT(T,T)",
    "o": "{k:N} MERGE(O,O) {z:A,k:T}",
}


def formulas(draw):
    """Expressions on awkward values. Each is evaluated for the entities for which it does not fail, but the last."""

    def formula(kind, depth):
        if not depth:
            return f"X${kind}[(ID$ * {draw.randint(1, 11)} + {draw.randrange(20)}) % LENGTH(X${kind})]"
        form = f" {draw.choice(_FORMS[kind].split())} "
        around = zip(form, form[1:], form[2:], strict=False)
        return "".join(
            formula(mark.lower(), draw.randrange(depth))
            if mark in "NITAO" and not (a.isalnum() or b.isalnum())
            else mark
            for a, mark, b in around
        )

    head = "\n".join(f"INITIAL {kind},{pool}" for kind, pool in _POOLS.items()) + "\nINITIAL seen,[]\nGENERATE 1\n"
    head += "".join(f"ASSIGN {kind},{formula(kind, 0)}\n" for kind in "nta")
    lines = []
    for _ in range(25):
        line = f"SAVEVALUE.push seen,TEXT([{formula(draw.choice('nnntao'), 2)}])"
        model = sojourn.parse(f"INITIAL only,0\n{head}IF (ID$ == X$only)\n{line}\nENDIF\nTERMINATE 1")
        sound = []
        for number in range(1, 19):
            with suppress(sojourn.RunError):
                model.run(start=number, params={"only": number}, engine="ordinary")
                sound.append(number)
        lines.append(f"IF (HAS({sound}, ID$))\n{line}\nENDIF")
    return "\n".join([head, *lines, f"IF (ID$ > 18)\n{line}\nENDIF", "TERMINATE 1", "START 25"])


FAMILIES = {family.__name__: family for family in (classic, calendars, selections, vehicles, continuous, formulas)}
