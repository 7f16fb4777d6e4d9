import json
import signal
import subprocess
import sys

import pytest
from services import Device, Mosquitto, eventually
from support import call
from twins import finished, twin

pytestmark = pytest.mark.compiled


def echo(url, options=""):
    return f"""
        BRIDGER {{NAME:b, URL:"{url}", TIMEOUT:20{options}}}
        INITIAL seen,[]
        GENERATE 0.01 {{SOURCE:b, TARGET:"in"}}
          SAVEVALUE.push seen,P$MESSAGE.n
          BRIDGE_WRITE b,"out",{{n:P$MESSAGE.n * 2}}
        ENDGENERATE
    """


@pytest.mark.parametrize("qos", [0, 1, 2])
def test_each_message_is_one_entity_and_a_retained_one_is_none(qos, broker, tmp_path):
    with Device(broker, "out") as device:
        device.publish("in", {"n": -1}, retain=True)
        with twin(tmp_path, echo(broker.url, f", QOS:{qos}")) as running:
            running.until_state("up")
            for n in range(50):
                device.publish("in", {"n": n})
            eventually(lambda: len(device.heard) == 50)
    assert running.result.savevalues["seen"] == list(range(50))
    assert running.result.entities["arrived"] == 50
    assert [json.loads(text)["n"] for _, text in device.heard] == list(range(0, 100, 2))


def test_a_malformed_message_is_logged_and_skipped(broker, tmp_path):
    bad = [
        b"\xff\xfe",
        '{"n":',
        "plain",
        '{"m":1}',
        '{"n":NaN}',
        "[" * 5000,
        '{"n":1,"N":2}',
        '{"n":' + "9" * 400 + "}",
    ]
    with Device(broker) as device, twin(tmp_path, echo(broker.url)) as running:
        running.until_state("up")
        for payload in [*bad, {"n": 7}]:
            device.publish("in", payload)
        running.until_value("seen", [7])
    assert running.result.bridges["b"]["skipped"] == len(bad)
    assert running.log.count("b: skipped a message from in") == len(bad)
    assert "at line 6, the object has no key n" in running.log
    assert running.result.entities["inside"] == 0


def test_overlapping_subscriptions_each_hear_a_message_once(broker, tmp_path):
    model = f"""
        BRIDGER {{NAME:b, URL:"{broker.url}", TIMEOUT:20}}
        INITIAL heard,[]
        BRIDGE_SUBSCRIBE b,"oven/+",oven
        BRIDGE_SUBSCRIBE b,"+/heat",heat
        BRIDGE_SUBSCRIBE b,"oven/heat",heat
        PROCEDURE oven
          SAVEVALUE.push heard,"oven P$TOPIC P$MESSAGE"
        ENDPROCEDURE
        PROCEDURE heat
          SAVEVALUE.push heard,"heat P$TOPIC P$MESSAGE"
        ENDPROCEDURE
    """
    with Device(broker) as device:
        device.publish("oven/door", "shut", retain=True)
        with twin(tmp_path, model) as running:
            running.until_state("up")
            for topic, payload in [("oven/heat", 200), ("mill/speed", 1), ("mill/heat", 30)]:
                device.publish(topic, payload)
            running.until(lambda result: "heat mill/heat 30" in result.savevalues["heard"])
    heat = "heat oven/heat 200"
    assert running.result.savevalues["heard"] == [
        *("oven oven/door shut", "oven oven/heat 200", heat, heat, "heat mill/heat 30")
    ]


def test_a_read_gives_the_retained_value_or_times_out_while_the_clock_goes_on(broker, tmp_path):
    model = f"""
        BRIDGER {{NAME:patient, URL:"{broker.url}", TIMEOUT:20}}
        BRIDGER {{NAME:hasty, URL:"{broker.url}", TIMEOUT:0.5}}
        GENERATE ,,0,1
          BRIDGE_WRITE patient,"level",{{m:3.5}} {{RETAIN:1, CONFIRM:1}}
          BRIDGE_READ patient,"level",level
          SAVEVALUE level,P$level.m
          BRIDGE_WRITE patient,"a/#",1 {{CONFIRM:1}}
          SAVEVALUE wrote,P$OK
          BRIDGE_READ hasty,"silent",level
          SAVEVALUE found,P$OK
          SAVEVALUE kept,P$level.m
        ENDGENERATE
    """
    result = finished(tmp_path, model).result
    assert result.savevalues == {"level": 3.5, "wrote": 0, "found": 0, "kept": 3.5}
    assert result.stop == "empty"


def test_nothing_is_lost_when_the_broker_restarts(broker, tmp_path):
    ticking = """
        TIMER {NAME:clock, INTERVAL:0.01, TRIGGER:tick}
        PROCEDURE tick
          SAVEVALUE.inc ticks
          BRIDGE_WRITE b,"tick",X$ticks
        ENDPROCEDURE
    """
    with Device(broker, "tick") as device:
        with twin(tmp_path, echo(broker.url) + ticking) as running:
            running.until_state("up")
            device.publish("in", {"n": 1})
            running.until_value("seen", [1])
            broker.stop()
            running.until_state("down")
            running.until(lambda result: result.bridges["b"]["unsent"] > 30)
            broker.start()
            for n in (2, 3):
                device.publish("in", {"n": n})
            running.until(lambda result: set(result.savevalues["seen"]) == {1, 2, 3})
            running.until_state("up")
        ticks = running.result.savevalues["ticks"]
        eventually(lambda: {int(text) for _, text in device.heard} == set(range(1, ticks + 1)))
    assert list(dict.fromkeys(int(text) for _, text in device.heard)) == list(range(1, ticks + 1))
    assert running.result.bridges["b"] | {"outages": 1, "unsent": 0, "failed": 0} == running.result.bridges["b"]


def test_a_named_client_hears_what_came_between_two_runs(broker, tmp_path):
    model = echo(broker.url, ', CLIENT:"line 1"')
    with twin(tmp_path, model) as running:
        running.until_state("up")
    with Device(broker) as device:
        device.publish("in", {"n": 5})
    with twin(tmp_path, model) as running:
        running.until_value("seen", [5])


def test_tls_is_verified_and_a_password_is_never_shown(certificate, tmp_path, monkeypatch):
    with Mosquitto("s3cr@t/+", certificate) as broker:
        url = f"mqtts://twin:${{PASSWORD}}@127.0.0.1:{broker.port}"
        trusting = f', CA:"{certificate[0].as_posix()}"'
        for password, options, state, words in [
            ("s3cr@t/+", trusting, "up", "b is up"),
            ("s3cr@t/+", "", "down", "certificate verify failed"),
            ("s3cr@t/-", trusting, "down", "Not authorized"),
        ]:
            monkeypatch.setenv("PASSWORD", password)
            with twin(tmp_path, echo(url, options)) as running:
                running.until_state(state)
            assert words in running.log
            assert "s3cr" not in running.result.to_json()
    assert not any("s3cr" in path.read_text() for path in tmp_path.iterdir())


def test_the_guide_from_the_shell(broker, tmp_path):
    line = [sys.executable, "-m", "sojourn", "run", "packing_twin", "--live", "--set", f"broker={broker.url}"]
    with (
        Device(broker, "line/feeder") as device,
        subprocess.Popen(line, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            assert process.stdout.readline().endswith("plant is up\n")
            for number in range(6):
                device.publish("line/scanned", {"id": number, "kg": 40})
            eventually(lambda: device.heard)
        finally:
            process.send_signal(signal.SIGTERM)
        report = process.stdout.read()
    assert device.heard == [("line/feeder", "hold")]
    assert "6 arrived" in report
    (recording,) = tmp_path.glob("packing_twin-*.inputs.jsonl")
    broker.stop()
    assert call("run", "packing_twin", "--replay", recording).stdout.endswith(report)
