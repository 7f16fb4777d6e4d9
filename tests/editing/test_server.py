"""A real server process, spoken to as an editor would. Columns count UTF-16 units."""

import json
import queue
import subprocess
import sys
import threading
from itertools import count

import pytest


class Editor:
    def __init__(self):
        line = [sys.executable, "-m", "sojourn", "lsp", "--stdio"]
        self.process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.inbox = queue.Queue()
        self.numbers = count(1)
        self.versions = {}
        threading.Thread(target=self.listen, daemon=True).start()
        self.capabilities = self.ask("initialize", {"processId": None, "capabilities": {}})["capabilities"]
        self.tell("initialized", {})

    def listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self.inbox.put(json.loads(self.process.stdout.read(int(header.split(b":")[1]))))

    def tell(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def wait(self, wanted):
        while not wanted(message := self.inbox.get(timeout=60)):
            pass
        return message

    def ask(self, method, params):
        number = next(self.numbers)
        self.tell(method, params, id=number)
        return self.wait(lambda message: message.get("id") == number)["result"]

    def at(self, what, uri, line, character):
        position = {"line": line, "character": character}
        return self.ask(f"textDocument/{what}", {"textDocument": {"uri": uri}, "position": position})

    def type(self, uri, text):
        document = {"uri": uri, "version": next(self.numbers)}
        if uri in self.versions:
            self.tell("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        else:
            self.tell("textDocument/didOpen", {"textDocument": document | {"languageId": "gpp", "text": text}})
        self.versions[uri] = document["version"]

    def close(self, uri):
        del self.versions[uri]
        self.tell("textDocument/didClose", {"textDocument": {"uri": uri}})
        assert self.problems(uri) == []

    def problems(self, uri):
        def wanted(message):
            params = message.get("params", {})
            return params.get("uri") == uri and params.get("version") == self.versions.get(uri)

        return self.wait(wanted)["params"]["diagnostics"]

    def edits(self, uri):
        options = {"tabSize": 4, "insertSpaces": True}
        return self.ask("textDocument/formatting", {"textDocument": {"uri": uri}, "options": options})

    def quit(self):
        try:
            self.ask("shutdown", None)
            self.tell("exit", None)
            assert self.process.wait(30) == 0
        finally:
            self.process.kill()


@pytest.fixture(scope="module")
def running():
    editor = Editor()
    yield editor
    editor.quit()


@pytest.fixture
def editor(running):
    yield running
    for uri in list(running.versions):
        running.close(uri)


@pytest.fixture
def main(tmp_path):
    return (tmp_path / "mi año.gpp").as_uri()


def where(found):
    start, end = found["range"]["start"], found["range"]["end"]
    return start["line"], start["character"], end["line"], end["character"]


def test_errors_come_and_go_as_you_type(editor, main):
    editor.type(main, '; a\x0cb\u2028\r\nGENERATE 1\r\nPRINT CONCAT("😀😀",X$nope)\r\nTERMINATE\r\n')
    [problem] = editor.problems(main)
    assert (where(problem), problem["severity"]) == ((2, 22, 2, 26), 1)
    assert "nothing in the model sets the savevalue nope" in problem["message"]
    editor.type(main, "GENERATE 1\nTERMINATE\n")
    assert editor.problems(main) == []


def test_completion_hover_and_definition_after_wide_characters(editor):
    uri = "untitled:Untitled-1"
    editor.type(uri, "/*😀*/ INITIAL 𠮷田,1\nGENERATE 1\n/*😀*/ ADVANCE X$𠮷田+X$𠮷")
    [item] = editor.at("completion", uri, 2, 25)["items"]
    assert (item["textEdit"]["newText"], where(item["textEdit"])) == ("𠮷田", (2, 23, 2, 25))
    assert where(editor.at("definition", uri, 2, 19)) == (0, 15, 0, 18)
    hover = editor.at("hover", uri, 2, 8)
    assert where(hover) == (2, 7, 2, 14)
    assert hover["contents"]["value"].startswith("```gpp\nADVANCE ")
    assert editor.at("hover", uri, 0, 3) is None
    assert editor.at("definition", uri, 99, 99) is None


def test_a_long_text_is_completed_as_it_now_stands(editor, main):
    text = "STORAGE {NAME:dock, CAPACITY:1}\nGENERATE 1\n" + "ADVANCE 1\n" * 2500
    editor.type(main, text)
    editor.problems(main)
    editor.type(main, text + "ENTER d")
    assert [item["label"] for item in editor.at("completion", main, 2502, 7)["items"]] == ["dock"]


def test_included_files(editor, main, tmp_path):
    cell = tmp_path / "cell.gpp"
    cell.write_text("\nPROCEDURE work\nADVANCE X$slip\nENDPROCEDURE\n")
    editor.type(main, 'INITIAL pace,1\nINCLUDE "cell.gpp" {AS:left}\nGENERATE 1\nCALL left.work\nTERMINATE\n')
    [problem] = editor.problems(main)
    origin = problem["relatedInformation"][0]["location"]
    assert (where(problem), origin["uri"], where(origin)) == ((1, 8, 1, 18), cell.as_uri(), (2, 10, 2, 14))
    found = editor.at("definition", main, 3, 12)
    assert (found["uri"], where(found)) == (cell.as_uri(), (1, 10, 1, 14))

    # Unsaved text counts, and may use the names of the model that includes it.
    editor.type(cell.as_uri(), "PROCEDURE work\nADVANCE X$pace\nENDPROCEDURE\n")
    assert (editor.problems(main), editor.problems(cell.as_uri())) == ([], [])
    editor.type(cell.as_uri(), "PROCEDURE work\nADVANCE X$pac\nENDPROCEDURE\n")
    assert [where(problem) for problem in editor.problems(cell.as_uri())] == [(1, 10, 1, 13)]

    editor.close(cell.as_uri())
    assert "slip" in editor.problems(main)[0]["message"]
    cell.write_text("PROCEDURE work\nENDPROCEDURE\n")
    editor.tell("textDocument/didSave", {"textDocument": {"uri": main}})
    assert editor.problems(main) == []


def test_formatting_edits_only_the_lines_that_change(editor, main):
    editor.type(main, 'GENERATE 1\r\nprint "😀"\r\nTERMINATE\r\n\r\n')
    edits = [(where(edit), edit["newText"]) for edit in editor.edits(main)]
    assert edits == [((1, 0, 1, 10), '  PRINT "😀"'), ((3, 0, 4, 0), "")]
    editor.type(main, "generate (1")
    assert editor.edits(main) is None


def test_text_from_a_model_stays_text_in_a_hover(editor, main):
    editor.type(main, 'INITIAL a,"``` ![x](y)"\nGENERATE X$a')
    lines = editor.at("hover", main, 1, 11)["contents"]["value"].split("\n")
    assert lines[:3] == ["``````gpp", 'INITIAL a,"``` ![x](y)"', "``````"]


def test_a_text_past_the_limit_is_refused(editor, main):
    editor.type(main, ";" * 4_000_001)
    assert "too long" in editor.problems(main)[0]["message"]


def test_the_audits_findings_come_and_go_as_you_type(editor, main):
    editor.type(main, "GENERATE 10\nSEIZE desk\nTERMINATE\n")
    [problem] = editor.problems(main)
    assert (where(problem), problem["severity"]) == ((1, 0, 1, 10), 2)
    assert "desk is taken here and never given back [never-released]" in problem["message"]
    editor.type(main, "GENERATE 10\nSEIZE desk\nRELEASE desk\nTERMINATE\n")
    assert editor.problems(main) == []


def test_classic_gpss_has_its_errors_shown_and_is_never_formatted(editor, tmp_path):
    uri = (tmp_path / "barber.gps").as_uri()
    editor.type(uri, "* A shop\n   GENERATE 18,6\n   TRANSFER ,Nowhere\n   SIEZE Joe\n   TERMINATE 1\n")
    [problem] = [one for one in editor.problems(uri) if one["severity"] == 1 and where(one)[0] == 3]
    assert "SEIZE" in problem["message"]
    editor.type(uri, "* A shop\n   GENERATE 18,6\nHere   SEIZE Joe  ;his chair\n   RELEASE Joe\n   TERMINATE 1\n")
    assert editor.problems(uri) == []
    assert editor.edits(uri) is None
    assert editor.at("hover", uri, 1, 5) is None


def test_a_text_of_either_dialect_says_so_at_its_line(editor, tmp_path):
    uri = (tmp_path / "shop.txt").as_uri()
    editor.type(uri, "GENERATE 10\nADVANCE 6,3\nTERMINATE\n")
    [problem] = editor.problems(uri)
    assert where(problem)[0] == 1
    assert "DIALECT CLASSIC" in problem["message"]
