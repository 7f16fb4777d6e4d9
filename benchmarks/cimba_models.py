"""The bases of the cimba forms. This module imports cimba, so import it only inside a form.

The forms draw from `cb.random` and sum their stays in a field, which is as little work as cimba allows.
"""

import cimba as cb

from benchmarks.workload import Outcome, Run

RING = 1024
"""The slots in a hand-made queue. At a load of 0.9, the chance that a queue is this long is 1e-47."""


def runner(model: cb.Model) -> Run:
    """Run a model that has the parameter `size` and the outputs `units` and `answer`, on one thread."""

    def run(size: int, seed: int) -> Outcome:
        model.size = size
        outputs = cb.Experiment(model, seed=seed).run(workers=1, on_failure="raise")[model]
        return Outcome(int(outputs.units[0, 0]), float(outputs.answer[0, 0]))

    return run


class Counted(cb.Model):
    """Serves `size` customers, counting them in `done` and summing their stays in `total`."""

    size: cb.Param[int] = 0
    done: int = 0
    total: float = 0.0
    units: cb.Output[float]
    answer: cb.Output[float]

    @cb.on_end
    def measure(self):
        self.units = self.done
        self.answer = self.total / self.done


class Pool(cb.Model):
    """A station, for forms with a process per customer."""

    servers: cb.Resource

    def __init__(self, servers: int):
        self.servers = cb.Resource(capacity=servers)


class Network(Counted):
    """Stations fed by a Poisson stream, where a job is only a number that is passed along.

    A workload overrides the three functions, on top of `ServerNetwork` or `EventNetwork`.
    """

    mean_gap: cb.Param[float] = 1.0

    @cb.function
    def new_job(self) -> float:
        return 0.0

    @cb.function
    def service_time(self, job: float) -> float:
        return 0.0

    @cb.function
    def route(self, job: float, last: int) -> int:
        """The station after `last`, which is -1 for a new job. For a finished job, count it and return -1."""
        return -1


class Buffer(cb.Model):
    jobs: cb.Store[float]


class ProcessServer(cb.Model):
    network: cb.Ref["ServerNetwork"]
    station: cb.Param[int] = 0

    @cb.process
    def serve(self):
        network = self.network
        own = network.buffers[self.station]
        while True:
            job = own.jobs.get()
            cb.hold(network.service_time(job))
            following = network.route(job, self.station)
            if following >= 0:
                network.buffers[following].jobs.put(job)


class ServerNetwork(Network):
    """Every server is a permanent process that takes jobs from its station's `Store`."""

    buffers: list[Buffer]
    servers: list[ProcessServer]

    def __init__(self, rate: float, capacities: tuple[int, ...]):
        self.mean_gap = 1 / rate
        self.buffers = [Buffer() for _ in capacities]
        self.servers = _servers(ProcessServer, self, capacities)

    @cb.process
    def arrivals(self):
        for _ in range(self.size):
            cb.hold(cb.random.exponential(self.mean_gap))
            job = self.new_job()
            self.buffers[self.route(job, -1)].jobs.put(job)


class Ring(cb.Model):
    """A station's waiting jobs, and the head of its list of idle servers."""

    jobs: cb.Array[float] = cb.Array(RING)
    joined: int = 0
    left: int = 0
    first_idle: int = -1


class EventServer(cb.Model):
    network: cb.Ref["EventNetwork"]
    station: cb.Param[int] = 0
    index: int = 0
    next_idle: int = -1
    job: float = 0.0

    @cb.event
    def finish(self):
        network, job = self.network, self.job
        ring = network.rings[self.station]
        if ring.left < ring.joined:
            self.job = ring.jobs[ring.left % RING]
            ring.left += 1
            cb.schedule(self.finish, network.service_time(self.job))
        else:
            self.next_idle = ring.first_idle
            ring.first_idle = self.index
        following = network.route(job, self.station)
        if following >= 0:
            network.join(job, following)


class EventNetwork(Network):
    """No processes and none of cimba's resources: callbacks on its event queue, and queues made of arrays."""

    rings: list[Ring]
    servers: list[EventServer]
    came: int = 0

    def __init__(self, rate: float, capacities: tuple[int, ...]):
        self.mean_gap = 1 / rate
        self.rings = [Ring() for _ in capacities]
        self.servers = _servers(EventServer, self, capacities)

    @cb.on_start
    def open(self):
        for index in range(len(self.servers)):
            server = self.servers[index]
            ring = self.rings[server.station]
            server.index = index
            server.next_idle = ring.first_idle
            ring.first_idle = index
        cb.schedule(self.arrive, cb.random.exponential(self.mean_gap))

    @cb.event
    def arrive(self):
        job = self.new_job()
        self.join(job, self.route(job, -1))
        self.came += 1
        if self.came < self.size:
            cb.schedule(self.arrive, cb.random.exponential(self.mean_gap))

    @cb.function
    def join(self, job: float, station: int) -> None:
        ring = self.rings[station]
        if ring.first_idle < 0:
            ring.jobs[ring.joined % RING] = job
            ring.joined += 1
        else:
            server = self.servers[ring.first_idle]
            ring.first_idle = server.next_idle
            server.job = job
            cb.schedule(server.finish, self.service_time(job))


def _servers(kind: type, network: Network, capacities: tuple[int, ...]) -> list:
    servers = []
    for station, capacity in enumerate(capacities):
        for _ in range(capacity):
            server = kind()
            server.network, server.station = network, station
            servers.append(server)
    return servers
