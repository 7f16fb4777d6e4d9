"""Indexes of waiters give what a plain search gives, for work that does not grow with the crowd."""

import pytest
from support import run

import sojourn
from sojourn import processes as sp
from sojourn.kernel import queueing
from sojourn.kernel.expressions.logic import Chain, Compare
from sojourn.kernel.sifting import sieve
from sojourn.kernel.sifting.sifted import Effort

patches = pytest.mark.skipif(sojourn.COMPILED, reason="compiled classes cannot be patched")

# A crowd draws its values and waits, over and over, while another entity meddles with it.
CROWD = """
INITIAL a,0
INITIAL step,2
INITIAL word,""
INITIAL flags,[0,0,0,0,0,0,0,0,0,0,0,0,0]
INITIAL grid,[X$flags,X$flags]
INITIAL named,{{w_0:0}}
FUNCTION {{NAME:f, POINTS:[[0,0],[12,6]]}}
STOCK {{NAME:store}}
{declaration}
GENERATE 0,0,0,60
  WHILE (1)
    ASSIGN k,RANDINT(1,12)
    ASSIGN lo,RANDINT(0,60) / 10
    ASSIGN t,AC1$ + RANDINT(1,300) / 10
    ASSIGN word,"w_P$k"
    ASSIGN OK,1
    PRIORITY RANDINT(0,2)
    {wait}
    SAVEVALUE hash,(X$hash * 31 + ID$ + P$OK + FLOOR(AC1$ * 10)) % 1000003
    ADVANCE RANDINT(1,3)
  ENDWHILE
ENDGENERATE
GENERATE 0.5,0,1
  ASSIGN k,RANDINT(1,12)
  ASSIGN lo,RANDINT(0,60) / 10
  SAVEVALUE a,RANDINT(1,12)
  SAVEVALUE word,"w_X$a"
  SAVEVALUE flags[RANDINT(1,12)],RANDINT(0,3) * RANDINT(0,1) * RANDINT(0,1)
  SAVEVALUE grid[RANDINT(0,1)][P$k],RANDINT(0,4)
  SAVEVALUE named[X$word],RANDINT(0,5)
  SAVEVALUE.remove named,CONCAT("w_",RANDINT(1,12))
  SAVEVALUE "own_X$a",RANDINT(0,3)
  STOCKIN store,X$word,0.3
  {act}
ENDGENERATE
GENERATE 9,0,3
  SAVEVALUE.push flags,RANDINT(0,1)
  SAVEVALUE.remove flags[3]
  SAVEVALUE grid[0],X$flags
ENDGENERATE
GENERATE 7,0,2
  ASSIGN k,RANDINT(1,12),RANDINT(1,60)
  SAVEVALUE step,RANDINT(2,3)
ENDGENERATE
"""
CONDITIONS = [
    "X$a == P$k",
    "P$k > X$a + 8",
    "X$word == P$word AND X$a > P$lo",
    "P$lo <= X$a / 2 < P$lo + 0.3",
    "X$a + P$lo <= 1.7",
    "X$a - P$k == 0 OR AC1$ > P$t",
    "NOT (X$a != P$k OR P$lo < 3)",
    "AC1$ >= P$t + X$step AND X$a > 4",
    "M1$ >= P$t AND P$k % X$step == 0",
    "X$a == P$k AND RANDINT(0,1)",
    "RANDINT(0,1) AND X$a == P$k",
    "P$k > 6 AND 6 / (P$k - 6) == X$a",
]
LOOKUPS = [
    "X$flags[P$k] > 2",
    "X$flags[P$k] AND X$a == 3",
    "X$flags[P$k] > P$lo",
    "X$grid[ID$ % 2][P$k] == ID$ % 7 + 3 OR AC1$ > P$t",
    "X$flags[X$flags[P$k]] + P$lo < X$a - 9",
    "HAS(X$named,P$word) AND X$named[P$word] > P$lo + 2",
    "HAS(X$flags,P$k) AND P$lo < 1",
    'X$("own_P$k") > P$lo',
    "R$(store,LEVEL,P$word) > P$lo",
    "ABS(X$a / 2 - P$lo) < 0.2 AND X$flags[P$k] < 3",
    "IF(P$k > 6,X$a / (P$k - 6),P$k * X$step) > 11",
    "f(P$k) + P$lo < X$a - 8",
    "P$(k,MIN(ID$,1 + ID$ % 5)) == P$k + 1",
    "P$k * X$a % 13 == 1 AND P$word < X$word",
]
WAKES = [
    ("", ",2 {WHERE:(P$k == MY$k)}"),
    (", ORDER:LIFO", ",1 {WHERE:(P$lo >= MY$lo AND P$lo < MY$lo + 0.4)}"),
    (", ORDER:P$lo", ",1 {WHERE:(P$word == X$word)}"),
    (", ORDER:P$word", ",1"),
    (", ORDER:P$lo", ",1"),
    (", ORDER:RANDOM", ",1 {WHERE:(P$k > MY$k)}"),
    (", ORDER:FIFO", " {WHERE:(AC1$ - P$t > 3 AND [P$k] == [MY$k])}"),
]
RECEIVES = [
    ("", " {WHERE:(ITEM$.k == P$k AND ITEM$.lo < P$lo)}"),
    ("", ",3 {WHERE:(P$word == ITEM$.word)}"),
    ("", ",ANY {WHERE:(ITEM$.k == P$k AND ITEM$.t > AC1$ AND P$lo > 4)}"),
    (", ORDER:LIFO", " {WHERE:(ITEM$.k == MY$k AND ITEM$.t < AC1$)}"),
    (", ORDER:P$lo", ",2 {WHERE:(ITEM$.k == P$k AND X$a > 9)}"),
    (", ORDER:RANDOM", " {WHERE:(ITEM$.k == X$a OR ITEM$.lo == P$lo)}"),
    (", CAPACITY:20", ",P$k + 3"),
    ("", " {WHERE:(ITEM$.k == P$k AND RANDINT(0,1))}"),
]
SEND = "SEND c,{k:P$k, lo:P$lo, word:X$word, t:AC1$ + 4}"
BUS = """GENERATE 0,0,0.1,1
  WHILE (1)
    PICKUP c
    ADVANCE 0.5
    ASSIGN k,RANDINT(1,12)
    DROPOFF {WHERE:(P$k == MY$k)}
  ENDWHILE
ENDGENERATE"""
MODELS = [
    *[(f"CONDITIONS {{NAME:c, EXPRESSION:({test}), AUTO:1}}", "WAITUNTIL c {PATIENCE:35}", "") for test in CONDITIONS],
    *[(f"RESTROOM {{NAME:c{order}}}", "REST c {PATIENCE:35}", f"WAKE c{how}") for order, how in WAKES],
    ("RESTROOM {NAME:c}\n" + BUS, "REST c", ""),
    *[(f"CHANNEL {{NAME:c{order}}}", f"RECEIVE c,got{how}", SEND) for order, how in RECEIVES],
]
GROUPED = [
    *[(f"CONDITIONS {{NAME:c, EXPRESSION:({test}), AUTO:1}}", "WAITUNTIL c {PATIENCE:35}", "") for test in LOOKUPS],
    *[("RESTROOM {NAME:c}", "REST c {PATIENCE:35}", f"WAKE c,1 {{WHERE:({test})}}") for test in LOOKUPS[::2]],
    ("RESTROOM {NAME:c}", "REST c", "WAKE c,2 {WHERE:(P$k * MY$k % 7 == 1 AND P$lo < MY$lo)}"),
    *[
        ("CHANNEL {NAME:c}", f"RECEIVE c,got{count} {{WHERE:({test})}}", SEND)
        for count, test in [
            ("", "X$flags[ITEM$.k] > 2 AND ITEM$.lo < P$lo"),
            (",2", "X$flags[P$k] > 2 AND ITEM$.k > 6"),
            ("", 'X$("own_P$k") == ITEM$.k AND P$lo < 1'),
            (",2", "HAS([P$k,P$k + 1],ITEM$.k) AND ITEM$.k * P$k > 90"),
            (",ANY", "R$(store,LEVEL,ITEM$.word) > P$lo + 1"),
        ]
    ],
]


@patches
@pytest.mark.parametrize(("declaration", "wait", "act"), MODELS + GROUPED)
def test_an_index_serves_as_a_plain_search_does(monkeypatch, declaration, wait, act):
    # So that it goes from plan to plan.
    monkeypatch.setattr(sieve, "SHORT", 0)
    monkeypatch.setattr(sieve, "BUILDING", 1)
    monkeypatch.setattr(queueing, "LONG", 20.0)
    text = CROWD.format(declaration=declaration, wait=wait, act=act)
    outcomes = []
    for indexes in (False, True):
        monkeypatch.setattr(Effort, "pays_for", lambda self, members, indexes=indexes: indexes and members > 10)
        result = run(text, until=30 if (declaration, wait, act) in GROUPED else 60)
        outcomes.append((result.savevalues["hash"], result.resources["c"]))
    assert outcomes[0] == outcomes[1]
    assert outcomes[0][0] != 0


@patches
@pytest.mark.parametrize("relation", ["E", "G", "LE", "NE"])
@pytest.mark.parametrize("ordering", ["FIFO", "LIFO", "P2"])
def test_an_indexed_user_chain_unlinks_as_a_plain_one_does(monkeypatch, relation, ordering):
    text = f"""
        GENERATE ,,,80
        JOIN Crowd
Again   ASSIGN 1,(RN1@40)
        ASSIGN 2,(RN1@9)
        LINK Line,{ordering}
Out     SAVEVALUE Hash,((X$Hash#31+XN1)@1000003)
        TRANSFER ,Again
        GENERATE 1
        UNLINK {relation} Line,Out,2,1,(RN1@40)
        TEST E (AC1@10),0,Done
        ALTER Crowd,3,1,(RN1@40)
Done    TERMINATE 1
        START 100
    """
    hashes = []
    for indexes in (False, True):
        monkeypatch.setattr(Effort, "pays_for", lambda self, members, indexes=indexes: indexes)
        hashes += sojourn.parse(text, dialect="classic").run().savevalues.values()
    assert hashes[0] == hashes[1] != 0


@pytest.mark.parametrize(
    ("declaration", "wait", "act"), [MODELS[at] for at in (5, 7, 14, 19, 21, 22, 24)] + GROUPED[2::9]
)
def test_indexes_are_rebuilt_after_a_snapshot(tmp_path, declaration, wait, act):
    model = sojourn.parse(CROWD.format(declaration=declaration, wait=wait, act=act))
    started = model.start(until=50)
    started.complete(to=25)
    sojourn.save(started, tmp_path / "crowd.snapshot")
    assert sojourn.resume(model, tmp_path / "crowd.snapshot").run(until=50).data == model.run(until=50).data


GROWING = """
{declaration}
GENERATE 0,0,0,{n}
  SAVEVALUE.inc made
  ASSIGN k,X$made
  ASSIGN word,"w_P$k"
  {before}
  WHILE (1)
    {wait}
    SAVEVALUE.inc done
    ASSIGN.inc k,{n}
    ASSIGN word,"w_P$k"
  ENDWHILE
ENDGENERATE
GENERATE 1,0,1
  SAVEVALUE word,CONCAT("w_",AC1$)
  SAVEVALUE.inc a
  {act}
ENDGENERATE
"""
_STRAY = 'SEND c,{k:-P$k, word:"", t:1e9}'
_WANTED = "SEND c,{k:X$a, word:X$word, t:AC1$ + 1}"


@patches
@pytest.mark.parametrize(
    ("declaration", "before", "wait", "act"),
    [
        *[
            (f"CONDITIONS {{NAME:c, EXPRESSION:({test}), AUTO:1}}", "", "WAITUNTIL c", "")
            for test in ["P$k <= X$a", "X$word == P$word", "AC1$ >= P$k OR X$a < 0", "P$k - 0.5 < X$a < P$k + 0.5"]
        ],
        ("RESTROOM {NAME:c, ORDER:LIFO}", "", "REST c", "WAKE c,1 {WHERE:(X$a - P$k >= 0)}"),
        ("CHANNEL {NAME:c}", _STRAY, "RECEIVE c,got {WHERE:(ITEM$.t > AC1$ AND P$word == ITEM$.word)}", _WANTED),
        ("CHANNEL {NAME:c}", _STRAY, "RECEIVE c,got,2 {WHERE:(ITEM$.k >= P$k AND X$a > 0)}", f"{_WANTED}\n{_WANTED}"),
    ],
)
def test_comparisons_for_each_waiter_served_do_not_grow(monkeypatch, declaration, before, wait, act):
    count = [0]
    for node in (Compare, Chain):

        def counted(self, sim, entity, test=node.test):
            count[0] += 1
            return test(self, sim, entity)

        monkeypatch.setattr(node, "test", counted)
    work = []
    for until in (30, 70):
        count[0] = 0
        result = run(GROWING.format(declaration=declaration, before=before, wait=wait, act=act, n=200), until=until)
        assert result.savevalues["done"] >= until - 1
        work.append(count[0])
    assert 0 < work[1] - work[0] < 40 * 20


def test_a_shared_python_test_is_called_until_it_is_false():
    tokens, calls, passed = [], [], []

    @sp.model
    def model(env):
        def take():
            calls.append(env.now)
            return tokens and tokens.pop()

        async def visitor(number):
            await env.wait_until(lambda: take())
            passed.append((number, env.now))

        for number in range(200):
            env.spawn(visitor(number))
        for time in (1, 2, 3):
            env.schedule(tokens.extend, [True, True], at=time)

    model.run(until=4)
    assert passed == [(0, 1), (1, 1), (2, 2), (3, 2), (4, 3), (5, 3)]
    assert len([time for time in calls if time > 0]) < 50
