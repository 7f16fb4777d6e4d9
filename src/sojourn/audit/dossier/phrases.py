"""The words for statements and expressions.

A name in braces is a field, and what stands in square brackets is left out if its field is.
"""

from __future__ import annotations

import re

PATIENCE = "[, but gives up after {PATIENCE}][, but gives up at {DEADLINE}]"
BLOCKS = {
    "SEIZE": "waits for[ {amount} of] {resource} and takes it[, evicting lower priorities{PREEMPT}]",
    "ENTER": "waits for room[ for {amount}] in {resource} and takes it",
    "RELEASE": "gives back[ {amount} of] {resource}",
    "LEAVE": "gives back[ {amount} of] its room in {resource}",
    "RELEASE.all": "gives back all that it holds",
    "USE": "waits for {resource}, and uses it[ for {duration}][, evicting lower priorities{PREEMPT}]",
    "ADVANCE": "spends[ {duration}][ the time until {UNTIL}][ going to {TO}][ on {AS}]",
    "IF": "if {condition}:",
    "ELSEIF": "otherwise, if {condition}:",
    "ELSE": "otherwise:",
    "SWITCH": "depending on {value}:",
    "CASE": "if it is {relation}[ {value}]:",
    "DEFAULT": "in any other case:",
    "WHILE": "for as long as {condition}:",
    "REPEAT": "repeats:",
    "UNTIL": "until {condition}",
    "FOREACH": "for each {parameter} in {collection}:",
    "BREAK": "leaves the loop",
    "CONTINUE": "starts the next round",
    "CALL": "carries out {procedure}",
    "EXITPROCEDURE": "returns[ {result}]",
    "TERMINATE": "leaves the model",
    "ENDGENERATE": "leaves the model",
    "STOP": "ends the run",
    "PRIORITY": "sets the priority[ of entity {id}] to {priority}",
    "ASSIGN": "sets {name}[ of entity {id}][ to {value}]",
    "SAVEVALUE": "sets the shared {name}[ to {value}]",
    "ASSIGN.push": "adds {value} to the list {name}",
    "SAVEVALUE.push": "adds {value} to the shared list {name}",
    "ASSIGN.inc": "raises {name}[ by {value}]",
    "ASSIGN.dec": "lowers {name}[ by {value}]",
    "SAVEVALUE.inc": "raises the shared {name}[ by {value}]",
    "SAVEVALUE.dec": "lowers the shared {name}[ by {value}]",
    "TABULATE": "records {value} in {table}",
    "QUEUE": "is counted into {queuer}",
    "DEPART": "is counted out of {queuer}",
    "LOCK": "closes {resource} to newcomers",
    "UNLOCK": "opens {resource}",
    "CAPACITY": "sets the capacity of {resource} to {capacity}",
    "WAITUNTIL": "waits until the condition {resource} holds",
    "WAITCHECK": "frees those for whom {resource} now holds",
    "REST": "sleeps in {resource} until it is woken",
    "WAKE": "wakes[ up to {count} of] those in {resource}[ for whom {WHERE}]",
    "STOCKIN": "brings[ {amount}] {item} into {resource}",
    "STOCKOUT": "waits for[ {amount}] {item} from {resource}",
    "STATE": "sends {input} to {machine}",
    "SPAWN": "starts an entity that carries out {procedure}",
    "TIMEOUT": "arranges for {procedure} to run[ after {delay}]",
    "CANCEL": "ends entity {id}",
    "WAITFOR": "waits for the end of {id}",
    "INTERRUPT": "interrupts entity {id}",
    "SEND": "sends[ {value}] to {resource}",
    "RECEIVE": "waits for an item from {resource}[ for which {WHERE}]",
    "BATCH": "waits in {resource} for a batch[ of {size}][ of {KIT}]",
    "UNBATCH": "lets its batch go",
    "PICKUP": "picks up[ up to {count} of] those in {resource}",
    "DROPOFF": "lets off its riders[ for whom {WHERE}]",
    "TRAVEL": "travels to {place}[ with {WITH}]",
    "DRIVE": "drives {vehicle} to {place}",
    "TRANSPORT": "waits for {fleet}, and is carried to {place}",
    "ACCESS": "waits for a gap on {conveyor} at {place}",
    "RIDE": "rides {conveyor} to {place}",
    "EXIT": "gets off {conveyor}",
    "CONVEY": "rides {conveyor} from {from} to {to}",
    "BELT.stop": "stops {conveyor}",
    "BELT.start": "starts {conveyor}",
    "BELT.velocity": "sets the speed of {conveyor} to {velocity}",
    "TIMER.stop": "stops the timer {timer}",
    "TIMER.start": "starts the timer {timer}",
    "BRIDGE_READ": "reads {target} from {bridge} into {parameter}",
    "BRIDGE_WRITE": "writes {value} to {target} on {bridge}",
    "BRIDGE_SUBSCRIBE": "has {procedure} run for each message on {target} from {bridge}",
    "INTEGRATE": "moves {SAVEVALUE} on by one frame of {DT}",
    "SOLVE": "solves {system}[, one frame of {DT} on]",
    "PLOT": "plots {value} on {plotter}",
    "PRINT": "writes to the log",
    "ASSERT": "must find that {condition}",
}
_HOOKS = (
    "[; {ON_QUEUE} runs when one has to wait][; {ON_ENTER} runs when one gets in][; {ON_LEAVE} runs when one leaves]"
)
_ORDER = "[, served in the order {ORDER}]"
COMMANDS = {
    "RUN": "The run[ lasts until {UNTIL}, and] is measured from {WARMUP}[; times are in {UNIT}]",
    "START": "The run ends after {count} terminations",
    "INCLUDE": "The file {file} is included[ as {AS}]",
    "FACILITY": f"{{NAME}} serves {{capacity}} at a time{_ORDER}{_HOOKS}",
    "STORAGE": f"{{NAME}} has room for {{capacity}}{_ORDER}{_HOOKS}",
    "POOL": "{NAME} is a pool of {MEMBERS}[, chosen by {RULE}]",
    "FLEET": "{NAME} is a fleet of {COUNT}[, with a speed of {VELOCITY}]",
    "VEHICLE": "{NAME} is a vehicle[ with a speed of {VELOCITY}]",
    "CONVEYOR": "{NAME} is a conveyor with a speed of {VELOCITY}",
    "SCHEDULE": "The capacity of {RESOURCE} follows the schedule {STEPS}",
    "FAILURE": "{RESOURCE} fails after {AFTER}, and its repair takes {REPAIR}[ and needs {CREW}]",
    "STOCK": "{NAME} is a stock[ that starts with {ITEMS}][, with room for {CAPACITY}]",
    "CHANNEL": "{NAME} passes items from senders to receivers[, with room for {CAPACITY}]",
    "RESTROOM": "{NAME} is where entities sleep until they are woken",
    "BATCHER": "{NAME} gathers entities into batches",
    "CONDITIONS": "{NAME} holds entities until {EXPRESSION}",
    "FSM": "{NAME} is a state machine that starts in {INITIAL}",
    "TIMER": "The timer {NAME} runs {TRIGGER} every {INTERVAL}",
    "AGENT": "The agent {NAME} runs {TRIGGER} from the start",
    "DYNAMIC": "{NAME} is a system of equations[ in {STATES}][, solved for {UNKNOWNS}]",
    "CROSSING": "When {EXPRESSION} passes 0[ going {DIRECTION}], {NAME} is counted[ and {TRIGGER} runs]",
    "BRIDGER": "{NAME} is a bridge to the outside world, which an audit leaves in the sandbox",
}
_WORDS = {
    r"(NOT |!)P\$OK\b|P\$OK ?== ?0": "that did not succeed",
    r"P\$OK( ?== ?1)?\b": "that succeeded",
    r"R\$\(([\w.]+), ?QUEUE\)": r"the queue of \1",
    r"R\$\(([\w.]+), ?STATE\)": r"the state of \1",
    r"R\$\(([\w.]+), ?OCCUPIED\)": r"the number in \1",
    r"R\$\(([\w.]+), ?LEFT\)": r"the room left in \1",
    r"\bAC1\$": "now",
    r"\bM1\$": "its time in the model",
    r"\bID\$": "its own number",
    r"\b[PX]\$(\w+)": r"\1",
    r" ?== ?": " is ",
    r" ?!= ?": " is not ",
    r" ?&& ?| AND ": " and ",
    r" ?\|\| ?| OR ": " or ",
    r"\bNOT |!(?=[\w(])": "not ",
}


def in_words(expression: str) -> str:
    """What stands in quotes stays as it is."""
    pieces = re.split(r'("[^"]*")', expression)
    for pattern, words in _WORDS.items():
        pieces[::2] = [re.sub(pattern, words, piece, flags=re.IGNORECASE) for piece in pieces[::2]]
    return "".join(pieces)


def filled(phrase: str, fields: dict[str, str]) -> str:
    def fill(match: re.Match[str]) -> str:
        before, name, after = (match[1], match[2], match[3]) if match[2] else ("", match[4], "")
        return f"{before}{fields[name]}{after}" if name in fields else ""

    return re.sub(r"\[([^]{]*)\{(\w+)\}([^]]*)\]|\{(\w+)\}", fill, phrase)
