"""Models of any size n, each of which does about one unit of work, counted in X$done, in a unit of time."""


def queue(options, key="AC1$ + EXPONENTIAL(X$n)", terms="", extra=""):
    """n jobs go round one machine."""
    return f"""
FACILITY {{NAME:machine, {options}}}
GENERATE 0,0,0,X$n
  WHILE (1)
    ASSIGN due,{key}
    ASSIGN ok,1
    SEIZE machine {terms}
    IF ({"P$OK" if "PATIENCE" in terms else 1})
      ADVANCE 1
      RELEASE machine
      SAVEVALUE.inc done
      SAVEVALUE sum,X$sum * 0.999 + ID$
    ENDIF
  ENDWHILE
ENDGENERATE
{extra}"""


def rounds(options, work, extra=""):
    """n jobs use one facility over and over, and never wait for it."""
    return f"""
FACILITY {{NAME:machine, {options}}}
GENERATE 0,0,0,X$n
  WHILE (1)
    ASSIGN kind,RANDINT(1,5)
    USE machine,{work}
    SAVEVALUE.inc done
    SAVEVALUE sum,X$sum * 0.999 + ID$
  ENDWHILE
ENDGENERATE
{extra}"""


def full(options):
    """n jobs wait for one machine, and as many come as are served and dropped."""
    return f"""
FACILITY {{NAME:machine, QUEUE_LIMIT:X$n, {options}}}
GENERATE 0,0,0,X$n + 1
  ASSIGN due,RANDOM
  USE machine,1 {{PRIORITY:RANDOM}}
  SAVEVALUE.inc done,P$OK
ENDGENERATE
GENERATE 0.5
  ASSIGN due,RANDOM - 0.5
  USE machine,1 {{PRIORITY:RANDOM}}
  SAVEVALUE.inc done,P$OK
  SAVEVALUE sum,X$sum * 0.999 + ID$
ENDGENERATE
"""


def overtaking(options, declare="STORAGE", take="ENTER", give="LEAVE"):
    """n large requests wait for ever, while small ones pass them."""
    return f"""
{declare} {{NAME:hold, CAPACITY:100, OVERTAKE:1, {options}}}
GENERATE 0,0,0,1,1
  {take} hold,60
  ADVANCE 1e12
  {give} hold
ENDGENERATE
GENERATE 0,0,0,X$n
  ASSIGN due,RANDOM
  {take} hold{",UNIFORM(41,100)" if take == "ENTER" else ",50"}
  {give} hold
ENDGENERATE
GENERATE 3,0,1 {{BATCH:3}}
  ASSIGN due,RANDOM
  {take} hold{",UNIFORM(21,40)" if take == "ENTER" else ",30"}
  ADVANCE 0.5
  {give} hold
  SAVEVALUE.inc done
  SAVEVALUE sum,X$sum * 0.999 + ID$
ENDGENERATE
"""


def pool(rule, use="USE desks,EXPONENTIAL(X$n / 2)", extra="", capacity=1):
    """A pool of n desks, of which about half are in use."""
    return f"""
FACILITY {{NAME:clerks, CAPACITY:X$n * 2}}
GENERATE 0,0,0,1,1
  FOREACH i,RANGE(1,X$n)
    NEWFACILITY {{NAME:"desk_P$i", CAPACITY:{capacity}}}
    ASSIGN.push names,"desk_P$i"
  ENDFOREACH
  NEWPOOL {{NAME:desks, MEMBERS:P$names, RULE:{rule}}}
ENDGENERATE
GENERATE 0,0,0.5,X$n / 2
  WHILE (1)
    {use}
    SAVEVALUE.inc done
  ENDWHILE
ENDGENERATE
{extra}"""


def urgent(name):
    return f"GENERATE 1,0,1,,5\n  USE {name},0.5 {{PREEMPT:1}}\nENDGENERATE\n"


def cores(priority, terms="", extra=""):
    """n jobs hold n cores, and urgent ones evict them."""
    return f"""
FACILITY {{NAME:cores, CAPACITY:X$n}}
GENERATE 0,0,0,X$n
  WHILE (1)
    PRIORITY {priority}
    USE cores,EXPONENTIAL(X$n) {terms}
    SAVEVALUE.inc done
  ENDWHILE
ENDGENERATE
{urgent("cores")}{extra}"""


def fleet(options):
    return f"""
INITIAL ring,["north","east","south","west"]
DISTANCES {{PAIRS:[[north,east,10],[east,south,10],[south,west,10],[west,north,10]], SYMMETRIC:1}}
FLEET {{NAME:carts, AT:[north,east,south,west], COUNT:X$n, VELOCITY:2, {options}}}
GENERATE 1
  TRANSPORT carts,X$ring[FLOOR(UNIFORM(0,4))] {{FROM:X$ring[FLOOR(UNIFORM(0,4))]}}
  SAVEVALUE.inc done
ENDGENERATE
"""


def set_up(order, terms=""):
    """n jobs of four colours go round a machine that takes time to change colour."""
    table = "TIMES:[[0,1,0.1],[1,2,EXPONENTIAL(0.2)],[3,0,0.1]], DEFAULT:0.3"
    return queue(f"ORDER:({order})", extra=f"SETUP {{RESOURCE:machine, BY:(FLOOR(P$due * 7) % 4), {table}{terms}}}")


def town(metric):
    """A cart at each of the first n of 600 places, which have coordinates."""
    places = [f"POSITION {{NAME:p{at}, X:{at * 37 % 101 / 10}, Y:{at * 59 % 601 / 10}}}" for at in range(600)]
    return ring_road().replace(ring_road().splitlines()[1], "\n".join([f"SPACE {{METRIC:{metric}}}", *places]))


def ring_road(options=""):
    """A ring of 600 places, and a cart at each of the first n."""
    pairs = [f"[p{at},p{(at + step) % 600},{length}]" for at in range(600) for step, length in ((1, 0.1), (2, 0.3))]
    return f"""
DISTANCES {{PAIRS:[{",".join(pairs)}], SYMMETRIC:1}}
FLEET {{NAME:carts, AT:[{",".join([f"p{at}" for at in range(600)])}], COUNT:X$n{options}}}
GENERATE 1
  ASSIGN from,FLOOR(UNIFORM(0,X$n))
  ASSIGN to,(P$from + 3) % 600
  TRANSPORT carts,"pP$to" {{FROM:"pP$from"}}
  SAVEVALUE.inc done
ENDGENERATE
"""


def units(extra, use="USE cores,EXPONENTIAL(X$n / 2)"):
    """n units, of which half are in use."""
    return f"""
FACILITY {{NAME:cores, CAPACITY:X$n}}
{extra}
GENERATE 0,0,0,X$n / 2
  WHILE (1)
    {use}
    SAVEVALUE.inc done
  ENDWHILE
ENDGENERATE
"""


def belt(options):
    """A conveyor with about n items on it."""
    return f"""
CONVEYOR {{NAME:belt, SEGMENTS:[[a,b,2 * X$n]], VELOCITY:2, {options}}}
GENERATE 1
  CONVEY belt,a,b
ENDGENERATE
GENERATE 1
  SAVEVALUE.inc done
ENDGENERATE
"""


def joint(options):
    """n jobs wait for a machine and an operator together."""
    return f"""
FACILITY {{NAME:machine, {options}}}
FACILITY {{NAME:operator, CAPACITY:2, {options}}}
GENERATE 0,0,0,X$n
  WHILE (1)
    ASSIGN due,AC1$ + EXPONENTIAL(X$n)
    USE [machine,operator],1
    SAVEVALUE.inc done
    SAVEVALUE sum,X$sum * 0.999 + ID$
  ENDWHILE
ENDGENERATE
"""


def called(declaration, wait, call, undo=""):
    """n jobs wait, each until it is called. `P$job` says which, and jobs are at one of three desks."""
    return f"""
INITIAL ready,RANGE(0,X$n)
INITIAL tickets,[0,0,0]
INITIAL named,{{none:0}}
FUNCTION {{NAME:twice, POINTS:[[0,0],[1e6,2e6]]}}
STOCK {{NAME:store}}
{declaration}
GENERATE 0,0,0,X$n
  SAVEVALUE.inc made
  ASSIGN job,X$made
  ASSIGN desk,P$job % 3
  ASSIGN ticket,P$job
  WHILE (1)
    {wait}
    {undo}
    ASSIGN.inc ticket,X$n
    SAVEVALUE.inc done
    SAVEVALUE sum,X$sum * 0.999 + ID$
  ENDWHILE
ENDGENERATE
GENERATE 0.5
  SAVEVALUE.inc calls
  ASSIGN job,RANDINT(1,X$n)
  {call}
ENDGENERATE
"""


def condition(test, call, undo=""):
    return called(f"CONDITIONS {{NAME:turn, EXPRESSION:({test}), AUTO:1}}", "WAITUNTIL turn", call, undo)


_FLAG = "SAVEVALUE ready[P$job],-1", "SAVEVALUE ready[P$job],0"
_RATIO = "(P$due - AC1$) / (1 + ID$ % 97 / 50)"
# Orders under which those who wait pass each other.
_PASSING = {
    "critical ratio": _RATIO,
    "modified due date": "MAX(P$due,AC1$ + ID$ % 31)",
    "priority that accumulates": "-(1 + ID$ % 3) * (AC1$ - P$due)",
    "tardiness cost": "-EXP(-MAX(P$due - AC1$ - ID$ % 5,0) / 40) / (1 + ID$ % 5)",
    "lateness first": "IF(P$due < AC1$ + 9,ID$,P$due + 1e4)",
    "distance from a head": "ABS(P$due - X$head)",
    "weights that change": "X$weights[ID$ % 2] * P$due",
}
_HEAD = """
INITIAL head,0
INITIAL weights,[1,1]
GENERATE 1,0,0.3
  SAVEVALUE head,AC1$ + UNIFORM(0,X$n)
  SAVEVALUE weights[0],UNIFORM(0.9,1.1)
ENDGENERATE
"""
_REASSIGN = "GENERATE 1,0,0.5\n  ASSIGN due,AC1$ + UNIFORM(0,9),1 + FLOOR(UNIFORM(0,X$n))\nENDGENERATE"
_RERANK = "GENERATE 1,0,0.7\n  PRIORITY UNIFORM(0,9),1 + FLOOR(UNIFORM(0,X$n))\nENDGENERATE"
_RETABLE = "GENERATE 30,0,70.5\n  SAVEVALUE late[0],UNIFORM(0,30)\nENDGENERATE"
_REWEIGH = "GENERATE 30,0,70.5\n  SAVEVALUE w,-X$w\nENDGENERATE"
_HOLD = "SEIZE desks\n    ADVANCE EXPONENTIAL(X$n / 2)\n    RELEASE desks"
_FILL = "GENERATE 0,0,0.6,X$n / 2\n  USE desks,1e9\nENDGENERATE\n"
_NAMED = """GENERATE 0,0,0.7,X$n
  WHILE (1)
    ASSIGN i,RANDINT(1,X$n)
    USE "desk_P$i",EXPONENTIAL(X$n / 2)
    SAVEVALUE sum,X$sum * 0.999 + ID$
  ENDWHILE
ENDGENERATE
"""
_STOCK = """
STOCK {NAME:store}
GENERATE 0,0,0,X$n
  STOCKIN store,"item ID$"
ENDGENERATE
GENERATE 1
  STOCKOUT store,"item 1" {PATIENCE:UNIFORM(0,5)}
  SAVEVALUE.inc sum,R$(store,QUEUE) + P$OK
  SAVEVALUE.inc done
ENDGENERATE
"""
_LOBBY = """
RESTROOM {NAME:lobby, ORDER:(P$due)}
GENERATE 0,0,0,X$n
  WHILE (1)
    ASSIGN due,AC1$ + EXPONENTIAL(X$n)
    REST lobby
    SAVEVALUE sum,X$sum * 0.999 + ID$
  ENDWHILE
ENDGENERATE
GENERATE 0.5
  WAKE lobby,1 {WHERE:(ID$ % 3 == MY$kind)}
  SAVEVALUE.inc done
  ASSIGN kind,0
ENDGENERATE
"""

MODELS = {
    "order": queue("ORDER:(P$due)"),
    "order by a table": "INITIAL late,[0,5]\n" + queue("ORDER:(P$due + X$late[ID$ % 2])", extra=_RETABLE),
    "order by a weight": "INITIAL w,1\n" + queue("ORDER:(P$due * X$w)", extra=_REWEIGH),
    "order by slack": queue("ORDER:(P$due - AC1$)", extra=_REASSIGN),
    "order by slack, negated": queue("ORDER:(AC1$ - FLOOR(P$due / 3) + R$(machine,QUEUE))"),
    "order by sums that round alike": queue("ORDER:(P$due + (1e15 + AC1$))", "UNIFORM(0,X$n / 20)"),
    "order by set-up": set_up("SETUP_TIME(machine)"),
    "order by set-up and more": set_up("9 * SETUP_TIME(machine) + P$due"),
    "order by set-up, then more": set_up("[SETUP_TIME(machine) > 0,P$due]"),
    **{f"order by {name}": queue(f"ORDER:({order})", extra=_REASSIGN + _HEAD) for name, order in _PASSING.items()},
    "order by critical ratio, overtaken": queue(f"ORDER:({_RATIO}), OVERTAKE:1"),
    "order by slack, overtaken": queue("ORDER:(P$due - AC1$), OVERTAKE:1"),
    "order by set-up, then critical ratio": set_up(f"[SETUP_TIME(machine),{_RATIO}]"),
    "order at a stock": called(
        "STOCK {NAME:shelf, ORDER:(P$ticket - AC1$)}", "STOCKOUT shelf,bolt", "STOCKIN shelf,bolt"
    ),
    "order at a restroom": called("RESTROOM {NAME:lobby, ORDER:(M1$ / P$ticket)}", "REST lobby", "WAKE lobby,1"),
    "order with ties": queue("ORDER:(FLOOR(P$due / 10))"),
    "order by text": queue('ORDER:("job P$due")', "FLOOR(100000 + AC1$ + EXPONENTIAL(X$n))"),
    "order by several keys": queue("ORDER:([FLOOR(P$due / 20),-P$due])"),
    **{f"full, {drop} dropped": full(f"DROP:{drop}") for drop in ("NEWEST", "OLDEST", "LAST")},
    "full, by order": full("DROP:LAST, ORDER:([P$due,1])"),
    "full, at random": full("DROP:LAST, ORDER:RANDOM"),
    "passed on": queue("CAPACITY:1").replace("RELEASE machine", "GIVE machine,ID$ % X$n + 1"),
    "no limit": units("SCHEDULE {RESOURCE:cores, STEPS:[[1,X$n / 2],[1,UNLIMITED]]}"),
    "order with patience": queue("ORDER:(P$due)", terms="{PATIENCE:EXPONENTIAL(X$n)}"),
    "order changed by another": queue("ORDER:(P$due)", extra=_REASSIGN),
    "order and overtake": queue("ORDER:(P$due), OVERTAKE:1"),
    "priorities": queue("CAPACITY:1", terms="{PRIORITY:-P$due}"),
    "priorities changed by another": queue("OVERTAKE:1", extra=_RERANK),
    "overtake": overtaking("ORDER:PRIORITY"),
    "overtake, latest first": overtaking("ORDER:LIFO"),
    "overtake by order": overtaking("ORDER:(P$due)"),
    "overtake by the clock": overtaking("ORDER:(P$due - AC1$)"),
    "overtake at a facility": overtaking("ORDER:FIFO", "FACILITY", "SEIZE", "RELEASE"),
    **{f"pool {rule}": pool(rule) for rule in ("ORDERED", "CYCLIC", "LEAST_USED", "LONGEST_IDLE")},
    "pool MOST_FREE": pool("MOST_FREE", capacity=3),
    "pool LEAST_USED, partly in use": pool("LEAST_USED", "USE desks,EXPONENTIAL(X$n / 2) {UNITS:2}", capacity=3),
    "pool LEAST_USED, at equal times": pool("LEAST_USED", "USE desks,0.1 * RANDINT(1,5 * X$n)", capacity=4),
    "pool, all members by name": pool("ORDERED", "USE desks,EXPONENTIAL(X$n / 2)", _FILL + _NAMED).replace(
        "0,0,0.5,X$n / 2", "0,0,0.5,X$n"
    ),
    "pool, two units": pool("CYCLIC", "USE desks,EXPONENTIAL(X$n / 2) {UNITS:2}", capacity=3),
    "pool, joint": pool("LEAST_USED", "USE [desks,clerks],EXPONENTIAL(X$n / 2)"),
    "pool, while holding": pool("ORDERED", f"SEIZE clerks\n    {_HOLD}\n    RELEASE clerks", _FILL * 2),
    "pool, member by name": pool("ORDERED", extra='GENERATE 1,0,1\n  USE "desk_1",0.9\nENDGENERATE'),
    "pool, preempted": pool("CYCLIC", extra=_FILL + urgent("desks")),
    "preemption of mixed priorities": cores("UNIFORM(0,9)"),
    "preemption of preempters": cores("0", "{PREEMPT:1}"),
    "preemption of changed priorities": cores("1", extra=_RERANK),
    "preemption of nobody": cores("9").replace("0.5 {PREEMPT:1}", "0.5 {PREEMPT:1, PATIENCE:2}"),
    "preempters of two units": units("", "USE cores,1 {UNITS:2, PREEMPT:1}").replace("CAPACITY:X$n", "CAPACITY:3"),
    "fleet": fleet("RULE:NEAREST"),
    "fleet that returns": fleet("RULE:NEAREST, HOME:1"),
    "fleet, driven": fleet("RULE:CYCLIC").replace(
        "TRANSPORT carts,X$ring[FLOOR(UNIFORM(0,4))] {FROM:X$ring[FLOOR(UNIFORM(0,4))]}",
        "SEIZE carts\n  DRIVE carts,X$ring[FLOOR(UNIFORM(0,4))]\n  RELEASE carts",
    ),
    "fleet LEAST_USED": fleet("RULE:LEAST_USED"),
    "fleet at many places": ring_road(),
    "fleet that is diverted": ring_road(", HOME:1, DIVERT:1, VELOCITY:0.2"),
    "fleet in a plane": town("EUCLIDEAN"),
    "fleet on the globe": town("GREAT_CIRCLE, SCALE:0.01"),
    "stock, read": _STOCK,
    "stock, deliveries of many items": called(
        "STOCK {NAME:yard, CAPACITY:4}",
        "ASSIGN size,RANDINT(1,3)\n    ASSIGN item,RANDINT(1,X$n)\n    STOCKIN yard,P$item,P$size",
        "",
        "ADVANCE 1\n    STOCKOUT yard,P$item,P$size",
    ),
    "restroom in order": _LOBBY,
    "condition on a flag": condition("X$ready[P$job] < 0", *_FLAG),
    "condition on a key": condition("HAS(X$named,P$job)", 'SAVEVALUE named["P$job"],1', "SAVEVALUE.remove named,P$job"),
    "condition on a name": condition('X$("go_P$job")', 'SAVEVALUE "go_P$job",1', 'SAVEVALUE "go_P$job",0'),
    "condition on a desk": condition("X$tickets[P$desk] >= P$ticket", "SAVEVALUE tickets[X$calls % 3],X$calls"),
    "condition on a stock": condition("R$(store,LEVEL,P$desk) >= P$ticket", "STOCKIN store,X$calls % 3,3"),
    "condition on a function": condition("twice(P$ticket) <= 2 * X$calls", ""),
    "condition on a ratio": condition("X$calls / P$ticket >= 1", ""),
    "condition on a distance": condition("ABS(X$calls - P$ticket) < 0.5", ""),
    "received by a distance": called(
        "CHANNEL {NAME:post}", "RECEIVE post,item {WHERE:((ITEM$ - P$ticket) ^ 2 < 1)}", "SEND post,X$calls"
    ),
    "received by the clock": called(
        "CHANNEL {NAME:post, ORDER:(P$ticket - AC1$)}", "RECEIVE post,item", "SEND post,X$calls"
    ),
    "woken in pairs": called("RESTROOM {NAME:lobby, ORDER:(P$ticket - AC1$)}", "REST lobby", "WAKE lobby,2"),
    "preempters of any amount": called(
        "STORAGE {NAME:tank, CAPACITY:10}",
        "ENTER tank,UNIFORM(1,3) {PREEMPT:1, PRIORITY:RANDINT(1,3)}\n    ADVANCE 3\n    LEAVE tank",
        "",
    ),
    "woken by a flag": called(
        "RESTROOM {NAME:lobby}", "REST lobby", _FLAG[0] + "\n  WAKE lobby {WHERE:(X$ready[P$job] < 0)}", _FLAG[1]
    ),
    "received on a flag": called(
        "CHANNEL {NAME:post}\nGENERATE 0,0,0,1,1\n  SEND post,1\nENDGENERATE",
        "RECEIVE post,item {WHERE:(X$ready[P$job] < 0)}",
        _FLAG[0],
        _FLAG[1] + "\n    SEND post,1",
    ),
    "received by skill": called(
        "CHANNEL {NAME:post}",
        "RECEIVE post,item {WHERE:(HAS([P$desk,IF(P$job == 1,16,0)],ITEM$))}",
        "SEND post,16\n  SEND post,99",
    ),
    "schedule": units("SCHEDULE {RESOURCE:cores, STEPS:[[1,X$n],[1,X$n - 1]]}"),
    "schedule that cuts": units("SCHEDULE {RESOURCE:cores, STEPS:[[1,X$n / 2],[1,X$n / 2 - 1]], RULE:PREEMPT}"),
    "schedule that waits": units("SCHEDULE {RESOURCE:cores, STEPS:[[1,X$n / 2],[1,X$n / 2 - 1]], RULE:WAIT}"),
    "failures": units("FAILURE {RESOURCE:cores, AFTER:EXPONENTIAL(X$n), REPAIR:EXPONENTIAL(X$n / 10)}"),
    "failures, read": units(
        "FAILURE {RESOURCE:cores, AFTER:EXPONENTIAL(X$n), REPAIR:2}",
        "USE cores,EXPONENTIAL(X$n / 2)\n    SAVEVALUE sum,X$sum + R$(cores,FAILED)",
    ),
    "failures with a crew": units(
        "FACILITY {NAME:crew}\nFAILURE {RESOURCE:cores, AFTER:EXPONENTIAL(X$n), REPAIR:2, CREW:crew}"
    ),
    "pool, read": pool("ORDERED", f"{_HOLD}\n    SAVEVALUE sum,X$sum + R$(desks,LEFT) + R$(desks,OCCUPIED)"),
    "conveyor": belt("ACCUMULATING:0"),
    "accumulating conveyor": belt("ACCUMULATING:1"),
    "shared": rounds("SHARING:1", "EXPONENTIAL(1)"),
    "shared by many units": rounds(
        "SHARING:1, CAPACITY:X$n / 2",
        "EXPONENTIAL(X$n / 2)",
        "FAILURE {RESOURCE:machine, AFTER:X$n * 4, REPAIR:1, CLOCK:BUSY}",
    ),
    "set-ups": rounds(
        "CAPACITY:X$n * 2", "EXPONENTIAL(X$n)", "SETUP {RESOURCE:machine, BY:(P$kind), TIMES:[[1,2,3]], DEFAULT:1}"
    ),
    "joint": joint("ORDER:PRIORITY"),
    "joint, for many machines": pool("ORDERED", 'ASSIGN i,1 + ID$ % X$n\n    USE ["desk_P$i",clerks],1').replace(
        "CAPACITY:X$n * 2", "CAPACITY:1"
    ),
    "joint by order": joint("ORDER:(P$due)"),
    "joint with overtake": joint("OVERTAKE:1"),
    "joint and overtaken": joint("OVERTAKE:1, ORDER:(P$due)") + "GENERATE 1\n  USE operator,0.7\nENDGENERATE",
}

# Large pools and queues draw other random numbers than small ones, so these differ from a scan.
DRAWN = {
    "pool RANDOM": pool("RANDOM"),
    "pool RANDOM, joint": pool("RANDOM", "USE [desks,clerks],EXPONENTIAL(X$n / 2)"),
    "pool RANDOM, preempted": pool("RANDOM", extra=_FILL + urgent("desks")),
    "overtake at random": overtaking("ORDER:RANDOM"),
    "overtake at random, all fit": queue("ORDER:RANDOM, OVERTAKE:1"),
    "received at random": called("CHANNEL {NAME:post, ORDER:RANDOM}", "RECEIVE post,item", "SEND post,1"),
    "fleet RANDOM": fleet("RULE:RANDOM"),
}


def invariants(n):
    claims = "".join(f"FACILITY {{NAME:m{at}}}\nINVARIANT (R$(m{at},QUEUE) < 99)\n" for at in range(n))
    return claims + f'GENERATE 1\nASSIGN i,RANDINT(0,{n - 1})\nUSE "mP$i",2\nSAVEVALUE.inc done\nENDGENERATE'


def classic(blocks, declarations=""):
    """n transactions go round some blocks, which are separated by semicolons."""
    body = "\n ".join(blocks.split("; "))
    return lambda n: (
        f"{declarations}\n GENERATE ,,,{n}\nAgain {body}\n SAVEVALUE done+,1\n ADVANCE 0.1\n TRANSFER ,Again\n"
    )


_PREEMPTS = " GENERATE 1\n PREEMPT Desk\n ADVANCE 0.4\n RETURN Desk\n TERMINATE"
_CLOSES = " GENERATE 1\n FUNAVAIL Desk\n ADVANCE 0.9\n FAVAIL Desk\n TERMINATE"

# Each of these writes the text of a model of size n.
WRITTEN = {
    "invariants": invariants,
    "classic storage": classic("ENTER Hall,2; ADVANCE 1; LEAVE Hall,2", "Hall STORAGE 3"),
    "classic gate": classic("GATE NU Desk; SEIZE Desk; ADVANCE 1; RELEASE Desk"),
    "classic test": classic("TEST L X$Inside,2; SAVEVALUE Inside+,1; ADVANCE 2; SAVEVALUE Inside-,1"),
    "classic gate by a parameter": classic("ASSIGN 1,(XN1@3+1); GATE NU P1; SEIZE P1; ADVANCE 3; RELEASE P1"),
    "classic gate, preempted": classic("GATE NU Desk; SEIZE Desk; ADVANCE 0.5; RELEASE Desk", _PREEMPTS),
    "classic facility that closes": classic("SEIZE Desk; ADVANCE 0.5; RELEASE Desk", _CLOSES),
}
