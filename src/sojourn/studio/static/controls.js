// A model's SLIDERs and BUTTONs: on the canvas where they have coordinates, and otherwise in its corner.

import { byId, element, figure } from "widgets";

export class Controls {
  constructor(stage, view, use) {
    Object.assign(this, { stage, view, use, made: new Map() });
  }

  build() {
    this.made = new Map([...this.stage.controls].map(([key, control]) => [key, this[control.kind](key, control)]));
    const placed = (wanted) => [...this.made].filter(([key]) => "x" in this.stage.controls.get(key) === wanted).map(([, made]) => made.node);
    byId("docked").replaceChildren(...placed(false));
    byId("anchored").replaceChildren(...placed(true));
    this.view.inset = placed(false).length ? 190 : 0;
  }

  slider(key, { title, min = 0, max, step = (max - min) / 100 }) {
    const output = element("b"), input = element("input", { type: "range", min, max, step, ariaLabel: title });
    input.oninput = () => (output.textContent = figure(input.valueAsNumber));
    input.onchange = () => this.use(key, input.valueAsNumber);
    const show = ({ value }) => {
      if (value !== null && !input.matches(":active")) [input.value, output.textContent] = [value, figure(value)];
    };
    return { node: element("label", { className: "control" }, element("span", {}, title), output, input), show };
  }

  button(key, { title }) {
    const node = element("button", { className: "control plain", onclick: () => this.use(key, null) }, title);
    return { node, show: (control) => (node.ariaPressed = control.switch ? String(Boolean(control.value)) : null) };
  }

  show(changed) {
    for (const [key, control] of Object.entries(changed)) this.made.get(key)?.show(control);
  }

  follow() {
    for (const [key, { node }] of this.made) {
      const control = this.stage.controls.get(key);
      if (control && "x" in control) node.style.translate = this.view.camera.toScreen({ y: 0, ...control }).map((at) => `calc(${at}px - 50%)`).join(" ");
    }
  }
}
