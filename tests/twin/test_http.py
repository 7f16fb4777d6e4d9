import logging
import threading

import pytest
from services import PATIENCE, WebService, eventually
from twins import finished, twin

pytestmark = pytest.mark.compiled


def once(url, body, options="TIMEOUT:30"):
    return f'BRIDGER {{NAME:b, URL:"{url}", {options}}}\nGENERATE ,,0,1\n{body}\nENDGENERATE\n'


def test_reads_and_writes(web, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("TOKEN", "hush hush")
    caplog.set_level(logging.INFO)
    web.pages = {"/api/tank": (200, '{"level":3, "full":true}'), "/api/valve": (204, "")}
    body = """
        BRIDGE_READ b,"tank",tank {WHERE:{name:"a&b"}}
        BRIDGE_WRITE b,"/valve?n=1",{open:P$tank.full}
        BRIDGE_WRITE b,"valve","shut" {METHOD:PUT, CONFIRM:1}
        SAVEVALUE got,[P$tank,P$OK]
    """
    options = 'TIMEOUT:30, HEADERS:{Authorization:"Bearer ${TOKEN}"}'
    running = finished(tmp_path, once(web.url + "/api?key=${TOKEN}", body, options))
    assert running.result.savevalues["got"] == [{"level": 3, "full": 1}, 1]
    assert [(*request[:3], request[3]["Content-Type"]) for request in web.requests] == [
        ("GET", "/api/tank?key=hush%20hush&name=a%26b", "", None),
        ("POST", "/api/valve?key=hush%20hush&n=1", '{"open": 1}', "application/json"),
        ("PUT", "/api/valve?key=hush%20hush", "shut", "text/plain; charset=utf-8"),
    ]
    assert web.requests[0][3]["Authorization"] == "Bearer hush hush"
    assert "/api/tank?key=${TOKEN}" in caplog.text
    assert "hush" not in caplog.text


def test_a_target_stays_under_the_url(web, tmp_path):
    web.pages = {"/api/moved": (302, "")}
    body = """
        FOREACH id,["../admin", "a?b=1#c", "%2e%2e/admin", "moved"]
          BRIDGE_READ b,"P$id",x
          SAVEVALUE.inc worked,P$OK
        ENDFOREACH
    """
    running = finished(tmp_path, once(web.url + "/api/", body))
    assert [request[1] for request in web.requests] == ["/api/a%3Fb=1%23c", "/api/%252e%252e/admin", "/api/moved"]
    assert (running.result.savevalues["worked"], running.result.bridges["b"]["failed"]) == (0, 4)
    assert "redirects are not followed" in running.log


def test_an_unavailable_service_gets_the_write_again_and_a_refusal_is_final(web, tmp_path):
    statuses = iter([503, 503, 200, 400, 200])
    web.pages = {"/t": lambda: (next(statuses), "")}
    running = finished(tmp_path, once(web.url, "BRIDGE_WRITE b,t,1\nBRIDGE_WRITE b,t,2\nBRIDGE_WRITE b,t,3"))
    assert [request[2] for request in web.requests] == ["1", "1", "1", "2", "3"]
    assert len({request[3]["Idempotency-Key"] for request in web.requests}) == 3
    figures = running.result.bridges["b"]
    assert (figures["outages"], figures["failed"], figures["unsent"], figures["state"]) == (1, 1, 0, "up")


def test_a_hanging_service_holds_up_one_entity_and_gets_no_late_command(web, tmp_path):
    release = threading.Event()
    web.pages = {"/slow": lambda: release.wait(PATIENCE) and (200, "1")}
    others = """
        GENERATE ,,0,1
          BRIDGE_WRITE b,valve,1 {CONFIRM:1}
          SAVEVALUE.inc failures,!P$OK
        ENDGENERATE
        GENERATE 0.01
          SAVEVALUE.inc ticks,(X$failures == 0)
        ENDGENERATE
    """
    body = "BRIDGE_READ b,slow,x\nSAVEVALUE.inc failures,!P$OK"
    with twin(tmp_path, once(web.url, body, "TIMEOUT:1") + others) as running:
        running.until_value("failures", 2)
        release.set()
        running.until(lambda result: result.time > 1.5)
    assert running.result.savevalues["ticks"] > 0
    assert {request[1] for request in web.requests} <= {"/slow"}


def test_a_subscription_hears_each_change(web, tmp_path):
    web.pages = {"/door": (200, '"shut"')}
    model = f"""
        BRIDGER {{NAME:b, URL:"{web.url}", POLL:0.01, TIMEOUT:30}}
        INITIAL states,[]
        GENERATE {{SOURCE:b, TARGET:door}}
          SAVEVALUE.inc changes
        ENDGENERATE
        BRIDGE_SUBSCRIBE b,door,note
        PROCEDURE note
          SAVEVALUE.push states,P$MESSAGE
        ENDPROCEDURE
    """
    with twin(tmp_path, model) as running:
        eventually(lambda: len(web.requests) > 3)
        web.pages["/door"] = (503, "")
        running.until_state("down")
        web.pages["/door"] = (200, '"open"')
        running.until_value("states", ["shut", "open"])
        running.until_state("up")
    assert running.result.savevalues["changes"] == 1


def test_tls_is_verified(certificate, tmp_path):
    with WebService(certificate) as web:
        web.pages = {"/n": (200, "5")}
        body = "BRIDGE_READ b,n,n\nSAVEVALUE n,P$n"
        assert "certificate verify failed" in finished(tmp_path, once(web.url, body)).log
        assert web.requests == []
        trusting = once(web.url, body, f'TIMEOUT:30, CA:"{certificate[0].as_posix()}"')
        assert finished(tmp_path, trusting).result.savevalues["n"] == 5
