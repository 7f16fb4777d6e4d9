import pytest
from services import Controller
from twins import twin

pytestmark = pytest.mark.compiled


def test_reads_writes_and_subscriptions_outlive_a_restart(tmp_path):
    with Controller() as controller:
        model = f"""
            BRIDGER {{NAME:b, URL:"{controller.url}", TIMEOUT:30, POLL:0.02}}
            INITIAL counts,[]
            INITIAL oks,[]
            GENERATE {{SOURCE:b, TARGET:"ns=2;s=Count"}}
              SAVEVALUE.push counts,P$MESSAGE
            ENDGENERATE
            BRIDGE_SUBSCRIBE b,"ns=2;s=Count",begin
            PROCEDURE begin
              IF (X$begun)
                EXITPROCEDURE
              ENDIF
              SAVEVALUE begun,1
              FOREACH w,[["Count",8], ["Open",1], ["Level",3], ["Count",1.5], ["Count",99999], ["Serial","B"], ["No",1]]
                BRIDGE_WRITE b,"ns=2;s=P$(w[0])",P$w[1] {{CONFIRM:1}}
                SAVEVALUE.push oks,P$OK
              ENDFOREACH
              BRIDGE_READ b,"nonsense",level
              BRIDGE_READ b,"ns=2;s=Level",level
              BRIDGE_READ b,"ns=2;s=Open",open
              SAVEVALUE got,[P$level,P$open]
            ENDPROCEDURE
        """
        with twin(tmp_path, model) as running:
            running.until_value("got", [3, 1])
            running.until_value("counts", [8])
            controller.stop()
            running.until_state("down")
            controller.start()
            running.until_value("counts", [8, 7])
    assert running.result.savevalues["oks"] == [1, 1, 1, 0, 0, 0, 0]
    assert "the node's type, Int16, cannot hold this value" in running.log
    assert "this is no node id" in running.log


def test_a_secure_server_must_present_the_expected_certificate(certificate, other_certificate, tmp_path):
    own, key = (path.as_posix() for path in other_certificate)
    with Controller(certificate) as controller:
        for expected, timeout, level in ((certificate, 30, 2.5), (other_certificate, 1, -1)):
            model = f"""
                BRIDGER {{NAME:b, URL:"{controller.url}", TIMEOUT:{timeout},
                         CERTIFICATE:"{own}", KEY:"{key}", CA:"{expected[0].as_posix()}"}}
                GENERATE ,,0,1
                  ASSIGN level,-1
                  BRIDGE_READ b,"ns=2;s=Level",level
                  SAVEVALUE level,P$level
                ENDGENERATE
            """
            with twin(tmp_path, model) as running:
                running.until_it_ends()
            assert running.result.savevalues["level"] == level, running.log
