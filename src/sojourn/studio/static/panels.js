// The tabs under the canvas. The server writes their content, with the model's text escaped.

import { byId, element } from "widgets";

export class Panels {
  /** `hooks` has ready(), detailed(details), entity(id) and line(number). */
  constructor(ask, titles, hooks) {
    Object.assign(this, { ask, hooks, picked: {}, sent: {} });
    const tabs = Object.entries(titles).map(([name, title]) =>
      element("button", { role: "tab", name, onclick: () => this.open(name) }, title));
    byId("tabs").replaceChildren(...tabs);
    const body = byId("panel");
    const follow = ({ target }) => {
      const { entity, line } = target.closest("button")?.dataset ?? {};
      if (entity) hooks.entity(entity);
      else if (line) hooks.line(Number(line));
      else if (target.matches("[data-busy] button")) target.form.requestSubmit(target);
    };
    // While the run plays, a row may be replaced between the press and the release.
    body.onpointerdown = follow;
    body.onclick = (event) => event.detail || follow(event);
    body.onsubmit = (event) => {
      event.preventDefault();
      this.sent = Object.fromEntries(new FormData(event.target, event.submitter));
      this.refresh();
    };
    this.open(tabs[0].name);
  }

  open(name, picked = {}) {
    this.name = name;
    Object.assign(this.picked, picked);
    for (const tab of byId("tabs").children) tab.ariaSelected = String(tab.name === name);
    byId("panel").scrollTop = 0;
    this.refresh();
  }

  show(html) {
    this.html = html;
    const { content } = element("template", { innerHTML: html }), style = content.querySelector("style");
    // It is the same each time, and replacing it would restyle the whole page.
    style?.remove();
    if (style) this.style ??= document.head.appendChild(style);
    byId("panel").replaceChildren(content);
  }

  /** However often it is called, the panels take only a small share of the server's time. */
  async refresh() {
    this.wanted = true;
    if (this.busy) return;
    this.busy = true;
    try {
      while (this.wanted && this.hooks.ready()) {
        const began = performance.now(), { name } = this, asked = { ...this.picked, ...this.sent };
        [this.wanted, this.sent] = [false, {}];
        const details = await this.ask("details", { panel: name, asked });
        if (details.html !== this.html) this.show(details.html);
        byId("panel").dataset.panel = name;
        this.hooks.detailed(details);
        if (byId("panel").querySelector("[data-busy]")) this.wanted = true;
        await new Promise((resolve) => setTimeout(resolve, Math.max(250, 6 * details.milliseconds)));
      }
    } finally {
      this.busy = false;
    }
  }
}
