// Joins the editor, the canvas, the player and the panels into the studio.

import { connect } from "connection";
import { Controls } from "controls";
import { question, tell } from "dialogs";
import { Documents } from "documents";
import { Editor } from "editor";
import { Panels } from "panels";
import { Player } from "player";
import { Stage } from "stage";
import { View } from "view";
import { Speed, byId, element, onSpace, showClock, showPlaying, showTimeline } from "widgets";

const ENDINGS = { count: "Ended: START reached", until: "Ended at its time limit", empty: "Ended: no more events", stop: "Ended by STOP", error: "Failed" };
const root = document.documentElement;
root.style.colorScheme = localStorage.getItem("theme") ?? "";
addEventListener("unhandledrejection", ({ reason }) => tell(reason.message));
addEventListener("hashchange", () => location.reload());

const ask = connect(() => (byId("lost").hidden = false));
const hello = await ask("hello");
const stage = new Stage(), speed = new Speed();
const player = new Player(ask, stage, speed, changed);
const view = new View(byId("canvas"), stage, { tick: (elapsed) => player.tick(elapsed), painted, picked, dropped });
const controls = new Controls(stage, view, async (control, value) => player.take(await ask("use", { control, value })));
const editor = new Editor(byId("editor"), hello, ask, { edited, checked: check, breakpointsChanged, askCondition });
const documents = new Documents(ask, editor, hello.folder, opened);
const panels = new Panels(ask, hello.panels, { ready: () => player.status, detailed, entity: (entity) => picked({ entity }), line: (line) => editor.reveal(line) });

// The text that the server has last checked, and the text of the run that is shown.
let checking = { text: null }, running = null, problems = [], warnings = [], typing, offered, scrubbing = false;
const stale = () => running !== editor.text;

function check() {
  const { text } = editor;
  if (checking.text !== text) {
    const done = ask("check", { text }).then((found) => {
      if (text === editor.text) [problems, warnings] = [editor.showProblems(found), []];
      listProblems();
      return !found.some(({ severity }) => severity === "error");
    });
    checking = { text, done };
  }
  return checking.done;
}

function listProblems() {
  const rows = [...problems, ...warnings].map(({ line, text, severity = "warning" }) =>
    element("button", { className: severity, onclick: () => line && editor.reveal(line) }, element("i", {}, line ? `Line ${line}` : ""), text));
  byId("problems").replaceChildren(...rows);
}

/** Starts a run of the editor's text. Returns whether it could. */
async function load(redrawn = false) {
  player.pause();
  const { text } = editor;
  if (!(await check()) || text !== editor.text) return false;
  const status = await ask("load", { seed: Number(byId("seed").value), redrawn });
  running = text;
  if (offered !== `${status.speed} ${status.unit}`) speed.offer(status.speed, status.unit);
  offered = `${status.speed} ${status.unit}`;
  player.take(status);
  await sendBreakpoints();
  if (hello.live && !status.stop) {
    speed.value = status.speed;
    player.play();
  }
  return true;
}

async function opened() {
  player.pause();
  [player.status, running, checking, view.fitted, stage.time] = [null, null, { text: null }, true, 0];
  stage.clear();
  controls.build();
  panels.show("");
  panels.picked = {};
  view.mark([]);
  changed();
  await load();
}

function edited() {
  documents.remember();
  changed();
  clearTimeout(typing);
  // A run that has not begun follows the text; one that is under way is kept until it is started again.
  typing = setTimeout(() => (stale() && !player.status?.time && player.mode === "paused" ? load() : check()), 250);
}

async function sendBreakpoints() {
  const conditions = editor.breakpoints, refused = await ask("breakpoints", { conditions });
  for (const [line, reason] of Object.entries(refused)) {
    tell(`No breakpoint at line ${line}: ${reason}`);
    delete conditions[line];
    editor.breakpoints = conditions;
  }
}

function breakpointsChanged() {
  if (!stale()) sendBreakpoints();
}

function askCondition(line, present) {
  return question(`Stop at line ${line} only if`, "For example P$size > 3, or R$(desk,QUEUE) >= 5. Leave it empty to stop always.", ["Set"], present);
}

function describe(status) {
  if (!status) return problems.some(({ severity }) => severity === "error") ? "The model has errors" : "";
  if (hello.live && !status.stop) return ["Live", `lag ${status.lag.toFixed(2)} s`, ...status.down.map((name) => `${name} is not connected`)].join(" · ");
  if (stale()) return "Edited: Play starts again";
  if (player.mode !== "paused") return player.mode === "rushing" ? "Running at full speed" : "";
  if (status.trouble) return `The breakpoint's condition failed: ${status.trouble}`;
  if (status.entity) return `${status.paused === "breakpoint" ? "Breakpoint: entity" : "Entity"} ${status.entity}${status.line ? ` at line ${status.line}` : ""}`;
  return ENDINGS[status.stop] ?? "";
}

/** `news` is the server's answer, if that is what has changed. */
function changed(news) {
  const { status, mode } = player, failure = status?.failure;
  showPlaying(mode === "playing" || mode === "rushing");
  document.body.dataset.mode = mode;
  byId("status").textContent = describe(status);
  editor.showLine(stale() ? null : (failure?.line ?? status?.line), failure ? "failed" : "paused");
  byId("failure").hidden = !failure;
  if (news) {
    if (news.fresh) controls.build();
    controls.show(news.frame.controls ?? {});
    if (news.fresh || news.frame.places) view.refit();
    if (failure) showFailure(failure);
    else if (news.entity) select(news.entity);
    else if (news.fresh) view.mark(panels.picked.entity ? [panels.picked.entity] : []);
    if (news.stop && !failure && news.done) panels.open("report");
    panels.refresh();
  }
  view.repaint();
}

function showFailure({ message, notes, line, entities }) {
  const links = entities.slice(0, 12).map((entity) => element("button", { className: "chip", onclick: () => picked({ entity }) }, `entity ${entity}`));
  if (line) links.unshift(element("button", { className: "chip", onclick: () => editor.reveal(line) }, `line ${line}`));
  byId("failure").replaceChildren(element("strong", {}, message), element("p", {}, notes.join("\n")), ...links);
  view.mark(entities);
}

function painted() {
  showClock(stage.time, speed.value, player.mode !== "paused");
  if (!scrubbing) showTimeline(stage.time, 0, player.status?.horizon ?? 0);
  controls.follow();
}

function detailed(details) {
  if (stale()) return;
  editor.showEntries(details.entries);
  if (details.warnings.length !== warnings.length) listProblems((warnings = details.warnings));
}

function select(entity) {
  panels.picked.entity = String(entity);
  view.mark([entity]);
}

function picked({ entity, place }) {
  if (entity) {
    select(entity);
    panels.open("entity");
  } else if (stage.loads.has(place)) panels.open("resources", { place });
  else view.mark([]);
}

async function dropped(place, { x, y }) {
  try {
    if (stale()) throw new Error("the text has changed since this run began; press Reset first");
    const { time } = player.status, playing = player.mode === "playing";
    const { text, measured } = await ask("drag", { place, x, y });
    editor.rewrite(text);
    if (measured) tell("This model takes its distances from X and Y, so moving a place changes its results.");
    if ((await load(true)) && time) await player.rush(time, false);
    if (playing) player.play();
    return true;
  } catch (error) {
    tell(`It cannot be dragged: ${error.message}`);
    return false;
  }
}

/** Does something to a run of the present text. With `again`, one that has ended starts afresh. */
async function act(action, again = false) {
  if (hello.live) return;
  if ((stale() || (again && player.status.stop)) && !(await load())) return tell("Mend the errors listed under the model first.");
  await action();
}

async function download(what) {
  if (what === "replay" ? stale() && !(await load()) : !player.status) return tell("Mend the errors listed under the model first.");
  tell(`Making the ${what}…`);
  const href = URL.createObjectURL(new Blob([await ask("export", { what })], { type: "text/html" }));
  element("a", { href, download: `${documents.name.replace(/^.*\/|\.\w+$/g, "")}-${what}.html` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function resizable(handle, property, measure) {
  handle.onpointerdown = (event) => handle.setPointerCapture(event.pointerId);
  handle.onpointermove = (event) => handle.hasPointerCapture(event.pointerId) && root.style.setProperty(property, `${measure(event)}px`);
}

const toggle = () => (player.mode === "paused" || hello.live ? act(() => player.play(), true) : player.pause());
byId("play").onclick = toggle;
onSpace(toggle);
byId("reset").onclick = byId("seed").onchange = () => load();
byId("step-event").onclick = () => act(() => player.step("event"));
byId("step-block").onclick = () => act(() => player.step("block"));
byId("finish").onclick = () => act(() => player.rush(null));
byId("go").onsubmit = (event) => {
  event.preventDefault();
  act(() => player.goTo(byId("go-time").valueAsNumber));
};
byId("timeline").oninput = ({ target }) => {
  scrubbing = true;
  showTimeline(target.valueAsNumber, 0, 1);
};
byId("timeline").onchange = ({ target }) => {
  const time = Number((target.valueAsNumber * (player.status?.horizon ?? 0)).toPrecision(12));
  scrubbing = false;
  act(() => player.goTo(time, false));
};
for (const what of ["report", "replay"]) byId(`export-${what}`).onclick = () => download(what);
byId("theme").onclick = () => {
  const dark = root.style.colorScheme ? root.style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.style.colorScheme = dark ? "light" : "dark"));
  view.retheme();
};
addEventListener("keydown", (event) => {
  const keys = { Enter: toggle, s: () => documents.save(event.shiftKey), o: () => documents.browse() };
  const action = event.key === "F10" ? byId(event.shiftKey ? "step-event" : "step-block").onclick
    : (event.ctrlKey || event.metaKey) && keys[event.key.length === 1 ? event.key.toLowerCase() : event.key];
  if (!action || document.querySelector(":modal")) return;
  event.preventDefault();
  action();
});
resizable(byId("between-columns"), "--editor-width", ({ clientX }) => Math.min(Math.max(200, clientX), innerWidth - 420));
resizable(byId("between-rows"), "--panel-height", ({ clientY }) => Math.min(Math.max(38, innerHeight - clientY), innerHeight - 200));

byId("seed").value = hello.seed;
document.body.classList.toggle("live", Boolean(hello.live));
byId("timeline").disabled = byId("seed").disabled = Boolean(hello.live);
const before = JSON.parse(sessionStorage.getItem(location.hash)), named = hello.file || hello.example;
await documents.open(before ?? hello).catch((error) => (tell(error.message), documents.open({})));
if (!before && !named) await documents.browse();
window.studio = { stage, view, player, editor };
