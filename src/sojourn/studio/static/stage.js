// What there is to draw: the scene's layers, as the frames so far have left them.

const LAYERS = "world places paths loads graphics images gauges controls dots belts cargo vehicles".split(" ");

export class Stage {
  constructor() {
    this.time = 0;
    for (const name of LAYERS) this[name] = new Map();
  }

  clear() {
    for (const name of LAYERS) this[name].clear();
  }

  apply(frame) {
    for (const [name, changes] of Object.entries(frame)) {
      for (const [key, state] of Object.entries(changes)) {
        if (state === null) this[name].delete(key);
        else this[name].set(key, state);
      }
    }
  }

  /** How much of the model's own lengths one pixel of a symbol takes. */
  get unit() {
    return this.world.get("unit") ?? 1;
  }

  /** The share of a stretch of time that has passed. */
  progress(from, to) {
    return to > from ? Math.min(1, Math.max(0, (this.time - from) / (to - from))) : 1;
  }

  /** A graphic's options at the present time. */
  graphic(key) {
    const fixed = this.graphics.get(key), live = this.gauges.get(key);
    const shape = { ...fixed, ...live };
    for (const [name, [start, from, to]] of Object.entries({ ...fixed.moving, ...live?.moving })) {
      const share = this.progress(from, to), end = shape[name];
      if (share === 1 || start === null) continue;
      if (name === "visible") shape.visible = end || start;
      else if (name === "color") shape.color = `color-mix(in srgb, ${end} ${100 * share}%, ${start})`;
      else if (typeof start === "number" && typeof end === "number") shape[name] = start + (end - start) * share;
    }
    return shape;
  }
}
