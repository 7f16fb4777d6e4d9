// Draws one picture of the stage.

import { Crowd } from "crowd";
import { Geometry, along, lengthOf } from "geometry";
import { drawShape } from "shapes";
import { box, disc, drawStation, pill, trouble, write } from "symbols";

const COLOURS = "canvas card ink soft rule line accent good warn bad shadow".split(" ");
// A dot that changes place in no time catches up over about this many milliseconds.
const HOP = 70;
const MANY_DOTS = 1500;
// Below this scale, details could not be seen, and a large model has thousands of them.
const DISTANT = 0.25;

export class Painter {
  constructor(canvas, stage, repaint) {
    Object.assign(this, { canvas, stage, repaint, pen: canvas.getContext("2d", { alpha: false }) });
    // Where each dot was last drawn, by id.
    this.drawn = new Map();
    this.marked = new Set();
    this.sprites = new Map();
    this.crowd = new Crowd();
    this.pictures = 0;
    this.readTheme();
  }

  readTheme() {
    const style = getComputedStyle(this.canvas);
    this.theme = Object.fromEntries(COLOURS.map((name) => [name, ((this.canvas.style.color = `var(--${name})`), style.color)]));
    this.sprites.clear();
  }

  /** Returns whether any dot has still to catch up. */
  paint(camera, elapsed) {
    const { pen, stage, theme } = this;
    this.pictures++;
    Object.assign(this, { camera, geometry: new Geometry(stage), scale: camera.zoom * stage.unit });
    this.plain();
    Object.assign(pen, { fillStyle: theme.canvas, lineCap: "round", lineJoin: "round" }).fillRect(0, 0, camera.width, camera.height);
    const shapes = [...stage.graphics.keys()].map((key) => stage.graphic(key)).filter((shape) => shape.visible !== 0);
    const isText = (shape) => (shape.type ?? "TEXT") === "TEXT";
    for (const shape of shapes) if (!isText(shape)) this.shape(shape);
    this.paths();
    for (const belt of stage.belts.values()) this.belt(belt);
    this.stations();
    this.carriers();
    const restless = this.dots(Math.exp(-elapsed / HOP));
    for (const shape of shapes) if (isText(shape)) this.shape(shape);
    return restless;
  }

  plain() {
    this.pen.setTransform(this.camera.ratio, 0, 0, this.camera.ratio, 0, 0);
  }

  about(point, scale = this.scale) {
    const { ratio } = this.camera, [x, y] = this.camera.toScreen(point);
    this.pen.setTransform(ratio * scale, 0, 0, ratio * scale, x * ratio, y * ratio);
  }

  shape(shape) {
    const { pen, stage, theme, scale, repaint } = this;
    pen.save();
    this.about({ x: shape.x ?? 0, y: shape.y ?? 0 }, 1);
    drawShape(pen, shape, { stage, theme, scale, repaint, zoom: this.camera.zoom });
    pen.restore();
  }

  line(points, colour, width, dashes = []) {
    const { pen, scale } = this;
    this.plain();
    pen.beginPath();
    for (const point of points) pen.lineTo(...this.camera.toScreen(point));
    pen.setLineDash(dashes.map((length) => length * scale));
    Object.assign(pen, { strokeStyle: colour, lineWidth: width * scale }).stroke();
    pen.setLineDash([]);
  }

  arrow(point, colour) {
    this.about(point);
    this.pen.rotate(Math.atan2(-point.dy, point.dx));
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: 1.8 }).stroke(new Path2D("M-2.5 -4 2 0 -2.5 4"));
  }

  paths() {
    const routes = [...this.stage.paths.values()].map(({ through, flow, road }) => [this.geometry.points(through), flow, road]);
    const near = this.scale > DISTANT;
    for (const [points, flow] of routes) this.line(points, flow ? this.theme.rule : this.theme.line, flow ? 9 : 1.5, flow || !near ? [] : [1, 5]);
    for (const [points, , road] of near ? routes : []) {
      const last = points.slice(-2);
      if (!road && lengthOf(last) > 50 * this.stage.unit) this.arrow(along(last, 0.58 * lengthOf(last)), this.theme.line);
    }
  }

  belt(belt) {
    const points = this.geometry.points(belt.through), { theme, stage } = this;
    this.line(points, belt.stopped ? theme.warn : theme.line, 24);
    this.line(points, theme.rule, 21);
    const length = lengthOf(points), gap = Math.max(30 * stage.unit, length / 200);
    for (let distance = gap / 2; distance < length; distance += gap) this.arrow(along(points, distance), theme.line);
  }

  stations() {
    const { camera, stage, pen, theme, scale } = this, margin = 150 * scale;
    this.plain();
    for (const [key, place] of stage.places) {
      const [x, y] = camera.toScreen(place);
      if (place.kind === "junction" || x < -margin || y < -margin || x > camera.width + margin || y > camera.height + margin) continue;
      if (scale > DISTANT) {
        this.about(place);
        drawStation(pen, this.geometry.station(key), theme, scale > 0.35);
      } else {
        const load = stage.loads.get(key) ?? {}, size = Math.max(2, Math.round(44 * scale));
        pen.fillStyle = trouble(load, theme)[1] ?? (load.busy ? theme.good : theme.line);
        pen.fillRect(Math.round(x - size / 2), Math.round(y - size / 2), size, size);
      }
    }
  }

  carriers() {
    const { pen, stage, theme, geometry } = this;
    for (const id of stage.cargo.keys()) {
      const point = geometry.cargo(id);
      if (!point) continue;
      this.about(point);
      pen.rotate(Math.atan2(-point.dy, point.dx));
      box(pen, 0, 0, Math.max(3, (point.length * this.camera.zoom) / this.scale - 1.5), 17, 3, theme.card, theme.soft, 1);
    }
    for (const [key, vehicle] of stage.vehicles) {
      const point = geometry.vehicle(key), [problem, alarm] = trouble(vehicle, theme);
      if (!point) continue;
      this.about(point);
      if (problem) pill(pen, problem, 0, -22, alarm, theme.card);
      else if (this.scale > 0.5) write(pen, vehicle.bay ? vehicle.title.replace(/^.*_/, "") : vehicle.title, 0, -19, theme.soft, { size: 9, halo: theme.canvas });
      pen.rotate(Math.atan2(-point.dy, point.dx));
      for (const x of [-8, 8]) box(pen, x, 0, 7, 23, 2, theme.soft);
      box(pen, 0, 0, 30, 18, [4, 9, 9, 4], theme.card, alarm ?? (vehicle.busy ? theme.good : theme.soft), 2);
    }
  }

  /** Copying a ready-made picture is many times quicker than filling a circle. */
  sprite(colour, radius) {
    const key = `${radius} ${colour}`;
    let sprite = this.sprites.get(key);
    if (!sprite) {
      if (this.sprites.size > 2000) this.sprites.clear();
      const half = Math.ceil(radius + 1);
      sprite = Object.assign(document.createElement("canvas"), { width: 2 * half, height: 2 * half });
      const pen = sprite.getContext("2d");
      pen.fillStyle = this.theme.accent;
      disc(pen, half, half, radius, colour, this.theme.card, Math.min(1, radius / 5));
      this.sprites.set(key, sprite);
    }
    return sprite;
  }

  dots(decay) {
    const { pen, stage, geometry, camera, theme, drawn, scale } = this, { ratio } = camera;
    const many = stage.dots.size > MANY_DOTS, noted = [];
    let restless = false;
    pen.resetTransform();
    if (many) this.crowd.begin(this.canvas.width || 1, this.canvas.height || 1, theme.accent);
    for (const [id, dot] of stage.dots) {
      const point = geometry.dot(id, dot);
      if (!point) continue;
      let shown = drawn.get(id);
      if (!shown) drawn.set(id, (shown = { dot, x: point.x, y: point.y, behindX: 0, behindY: 0 }));
      if (shown.dot !== dot || dot.pose === "waiting") [shown.behindX, shown.behindY] = [shown.x - point.x, shown.y - point.y];
      const lagging = !many && Math.hypot(shown.behindX, shown.behindY) * camera.zoom > 0.3;
      restless ||= lagging;
      shown.x = point.x + (shown.behindX *= lagging ? decay : 0);
      shown.y = point.y + (shown.behindY *= lagging ? decay : 0);
      shown.dot = dot;
      shown.picture = this.pictures;
      const own = dot.radio > 0 ? dot.radio : many ? 3.5 : 5.5;
      shown.radius = Math.max(1.5, Math.min(100, own * scale * (point.small ? 0.7 : 1)));
      const radius = Math.round(4 * shown.radius * ratio) / 4, colour = dot.color ?? theme.accent;
      const [x, y] = camera.toScreen(shown);
      if (x < -100 || y < -100 || x > camera.width + 100 || y > camera.height + 100) continue;
      if (many && shown.radius < 8) this.crowd.add(x * ratio, y * ratio, radius, colour);
      else {
        const sprite = this.sprite(colour, radius);
        pen.drawImage(sprite, x * ratio - sprite.width / 2, y * ratio - sprite.width / 2);
      }
      if (this.marked.has(id) || (dot.label !== undefined && noted.length < 400)) noted.push([id, shown]);
    }
    if (many) this.crowd.drawOn(pen);
    for (const [id, shown] of drawn) if (shown.picture !== this.pictures) drawn.delete(id);
    for (const [id, shown] of noted) {
      this.about(shown, 1);
      if (this.marked.has(id)) disc(pen, 0, 0, shown.radius + 3.5, null, theme.ink, 2);
      write(pen, String(shown.dot.label ?? id), 0, -shown.radius - 11, theme.ink, { size: 10.5, halo: theme.canvas });
    }
    return restless;
  }
}
