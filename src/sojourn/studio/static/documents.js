// The open model: opening, saving, and keeping what is unsaved in the browser.

import { question, tell } from "dialogs";
import { byId, element } from "widgets";

const STARTER = `; A new model: customers queue for one desk.
RUN {UNTIL:480, UNIT:minutes}

GENERATE EXPONENTIAL(5) {NAME:door}
  ADVANCE 2
  SEIZE desk
  ADVANCE EXPONENTIAL(4)
  RELEASE desk
  ADVANCE 2
ENDGENERATE
`;

export class Documents {
  constructor(ask, editor, folder, opened) {
    Object.assign(this, { ask, editor, folder, opened });
    byId("open").onclick = () => this.browse();
    byId("save").onclick = () => this.save();
    byId("save-as").onclick = () => this.save(true);
    byId("new").onclick = () => this.open({});
    byId("gallery").onclick = ({ target }) => target.closest("button, :modal:not(:has(form:hover))") && byId("gallery").close();
    addEventListener("focus", () => this.followDisk());
  }

  draftKey({ file = "", example = "" }) {
    return JSON.stringify(["draft", this.folder, file, example]);
  }

  get unsaved() {
    return this.editor.text !== this.savedText;
  }

  async open({ file = "", example = "" }) {
    const found = await this.ask("open", { file, example });
    const draft = found.version === "live" ? null : JSON.parse(localStorage.getItem(this.draftKey({ file, example })));
    this.savedText = found.version || example ? found.text : STARTER;
    // A draft remembers the version that it was made from, so that saving it cannot undo later changes unasked.
    const kept = draft?.text !== this.savedText && draft;
    Object.assign(this, { file, example, name: found.name, version: kept ? kept.version : found.version });
    this.editor.open(kept ? kept.text : this.savedText);
    this.remember();
    await this.opened();
  }

  remember() {
    byId("name").textContent = this.name;
    byId("state").textContent = this.unsaved ? "unsaved" : this.example ? "example" : this.version ? "" : "new";
    document.title = `${this.unsaved ? "• " : ""}${this.name} · Sojourn`;
    if (this.version === "live") return;
    try {
      sessionStorage.setItem(location.hash, JSON.stringify({ file: this.file, example: this.example }));
      if (this.unsaved) localStorage.setItem(this.draftKey(this), JSON.stringify({ text: this.editor.text, version: this.version }));
      else localStorage.removeItem(this.draftKey(this));
    } catch {
      tell("The browser has no room to keep this text, so save it before you leave.");
    }
  }

  async save(renaming) {
    const file = renaming || !this.file ? await question("Save as", `In ${this.folder}`, ["Save"], this.name) : this.file;
    if (file) await this.write(/\.\w+$/.test(file) ? file : `${file}.gpp`);
  }

  async write(file, version = file === this.file ? this.version : "") {
    const { text } = this.editor;
    try {
      version = await this.ask("save", { file, text, version });
    } catch (error) {
      if (!error.conflict) throw error;
      const choices = ["Save under another name", "Overwrite", ...(file === this.file ? ["Load it from disk"] : [])];
      const choice = await question(error.message, "Nothing has been saved yet.", choices);
      if (choice === choices[0]) await this.save(true);
      else if (choice === choices[1]) await this.write(file, error.conflict);
      else if (choice) await this.reload();
      return;
    }
    localStorage.removeItem(this.draftKey(this));
    Object.assign(this, { file, example: "", name: file, version, savedText: text });
    this.remember();
  }

  /** Takes the file's text as an edit, which can be undone. */
  async reload() {
    const { text, version } = await this.ask("read");
    Object.assign(this, { version, savedText: text });
    this.editor.rewrite(text);
    this.remember();
  }

  async followDisk() {
    const { version } = this.file ? await this.ask("read") : {};
    if (!version || version === this.version) return;
    if (this.unsaved) tell(`${this.name} has changed on disk. Saving will ask what to keep.`);
    else await this.reload();
  }

  async browse() {
    const { files, examples } = await this.ask("gallery");
    const card = (which, title, text) => {
      const state = localStorage.getItem(this.draftKey(which)) ? [element("em", {}, "unsaved")] : [];
      return element("button", { onclick: () => this.open(which) }, element("strong", {}, title, ...state), element("span", {}, text));
    };
    byId("files").replaceChildren(...files.map((file) => card({ file }, file, "")));
    byId("folder").textContent = files.length ? this.folder : `There are no models in ${this.folder} yet.`;
    byId("examples").replaceChildren(...Object.entries(examples).map(([example, title]) => card({ example }, example.replaceAll("_", " "), title)));
    byId("gallery").showModal();
  }
}
