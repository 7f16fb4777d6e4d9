"""The cases that are Python models. Each makes its parts, and returns what is to be done once in a unit of time."""

from sojourn import processes as sp

CASES = {}


def case(function):
    CASES[function.__name__.replace("_", " ").replace("an exception", "(an exception)")] = function
    return function


def model_of(name, n):
    @sp.model
    def model(env):
        done, work = sp.Counter(env, "done"), CASES[name](env, n)

        async def tick():
            await work()
            done.add()

        env.generate(tick, every=1)

    return model


def crowd(env, n, work):
    """Starts n processes, each of which does some work with its own number, over and over."""

    async def repeat(i):
        while True:
            await work(i)

    return [env.spawn(repeat(i)) for i in range(n)]


def picker(env, items):
    pick = sp.RandomInteger(env, "pick", 0, len(items) - 1)
    return lambda: items[int(pick())]


@case
def facilities(env, n):
    pick = picker(env, [sp.Facility(env, f"m{i}") for i in range(n)])
    return lambda: pick().use(n / 2)


@case
def queue_by_order(env, n):
    desk, slack = sp.Facility(env, "desk", order=lambda job: job["due"]), sp.Exponential(env, "slack", n)

    async def work(_=0):
        env.process["due"] = env.now + slack()
        await desk.use(1)

    crowd(env, n, work)
    return lambda: env.delay(1)


@case
def preemption(env, n):
    cores, time = sp.Facility(env, "cores", n, preemptible=True), sp.Exponential(env, "time", n)
    crowd(env, n, lambda i: cores.use(time))
    return lambda: cores.use(0.5, priority=5, preempt=True)


@case
def pool(env, n):
    desks, time = sp.Pool(env, "desks", [sp.Facility(env, f"m{i}") for i in range(n)]), sp.Exponential(env, "t", n / 2)
    return lambda: desks.use(time)


@case
def allocations_of_one_process(env, n):
    desks = sp.Facility(env, "desks", n)

    async def hold(_):
        held = [await desks.seize() for _ in range(n)]
        while True:
            await env.delay(1)
            held.pop(0).release()
            held.append(await desks.seize())

    crowd(env, 1, hold)
    return lambda: env.delay(1)


@case
def first_of_two(env, n):
    desk, kiosk = sp.Facility(env, "desk"), sp.Facility(env, "kiosk")

    async def work(_):
        await env.first(desk.seize(), kiosk.seize())
        await env.delay(2)
        env.release_all()

    crowd(env, n, work)
    return lambda: env.delay(1)


@case
def conditions_that_watch(env, n):
    values = [sp.Savevalue(env, f"x{i}", 0) for i in range(n)]
    gates = [sp.Condition(env, f"c{i}", lambda x=x: x.value < 0, watching=[x]) for i, x in enumerate(values)]
    crowd(env, n, lambda i: gates[i].wait())
    pick = picker(env, values)

    async def work():
        pick().value += 1

    return work


@case
def queue_by_critical_ratio(env, n):
    desk = sp.Facility(env, "desk", order=lambda job: (job["due"] - env.now) / job["work"])
    slack, size = sp.Exponential(env, "slack", n), sp.Uniform(env, "size", 0.5, 1.5)

    async def work(_):
        env.process["due"], env.process["work"] = env.now + slack(), size()
        await desk.use(env.process["work"])

    crowd(env, n, work)
    return lambda: env.delay(1)


@case
def own_tests(env, n):
    called = sp.Counter(env, "called")

    async def wait(i):
        ticket = called.value + (n if called.value else i + 1)
        await env.wait_until(lambda: called.value >= ticket)

    async def work():
        called.add()

    crowd(env, n, wait)
    return work


@case
def own_flags_an_exception(env, n):
    ready = [False] * n
    crowd(env, n, lambda i: env.wait_until(lambda: ready[i]))
    return lambda: env.delay(1)


@case
def channel_by_key(env, n):
    post, pick = sp.Channel(env, "post"), picker(env, range(n))
    crowd(env, n, lambda i: post.receive(where=lambda letter: letter["to"] == i))
    return lambda: post.send({"to": pick()})


@case
def woken_by_key(env, n):
    lobby, pick = sp.HoldQueue(env, "lobby"), picker(env, range(n))

    async def wait(i):
        env.process["key"] = i
        await lobby.hold()

    async def work():
        key = pick()
        lobby.wake(where=lambda process: process["key"] == key)

    crowd(env, n, wait)
    return work


@case
def invariants(env, n):
    values = [sp.Savevalue(env, f"x{i}", 0) for i in range(n)]
    for x in values:
        sp.invariant(env, "it is not negative", lambda x=x: x.value >= 0, watching=[x])
    pick = picker(env, values)

    async def work():
        pick().add()

    return work


@case
def signal(env, n):
    bell = sp.Signal(env, "bell")
    pick = picker(env, crowd(env, n, lambda i: bell.wait()))

    async def work():
        bell.fire(1)
        bell.fire(process=pick())

    return work


@case
def suspended(env, n):
    pick = picker(env, crowd(env, n, lambda i: env.suspend()))

    async def work():
        pick().resume()

    return work


@case
def interrupts(env, n):
    pick = picker(env, crowd(env, n, lambda i: env.delay(1e6)))
    return lambda: pick().interrupt(0.5)


@case
def children(env, n):
    time = sp.Uniform(env, "time", 0, n)

    async def child():
        await env.delay(time)

    crowd(env, 1, lambda _: env.wait_for(*[env.spawn(child(), attached=True) for _ in range(n)]))
    return lambda: env.delay(1)


@case
def callbacks(env, n):
    pick = picker(env, [env.schedule(print, at=1e10 + i) for i in range(n)])

    async def work():
        pick().move(after=1e10)

    return work


@case
def channel(env, n):
    shelf = sp.Channel(env, "shelf")
    crowd(env, n, lambda i: shelf.receive())
    return lambda: shelf.send(1)


@case
def batches(env, n):
    oven, key = sp.Batcher(env, "oven", 3), sp.RandomInteger(env, "key", 1, n)

    async def work():
        await oven.join(by=key())

    return work


@case
def stock(env, n):
    store, pick = sp.Stock(env, "store"), picker(env, [f"i{i}" for i in range(n)])

    async def work():
        await store.put(1, item := pick())
        await store.get(1, item)

    return work


@case
def choice(env, n):
    item, seen = sp.Choice(env, "item", range(n), range(1, n + 1)), sp.Empirical(env, "seen", range(n))
    return lambda: env.delay((item() + seen()) / n)


@case
def state_machine(env, n):
    dial = sp.StateMachine(env, "dial", "s0")
    for i in range(n):
        dial.add(f"s{i}", "turn", f"s{(i + 1) % n}")

    async def work():
        dial.send("turn")

    return work


@case
def fleet(env, n):
    sp.Space(env, distances=[(f"p{i}", f"p{(i + 1) % n}", 1) for i in range(n)], symmetric=True)
    carts, pick = sp.Fleet(env, "carts", at=[f"p{i}" for i in range(n)]), picker(env, range(n - 2))
    return lambda: carts.transport(f"p{(i := pick()) + 2}", start=f"p{i}")


@case
def decisions_an_exception(env, n):
    options = list(range(n))
    return lambda: env.decide("lane", options)
