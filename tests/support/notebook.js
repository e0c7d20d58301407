// The page's side of browser.py: acts on the current notebook through JupyterLab's own API.
window.notebook = {
  get panel() {
    return window.jupyterapp?.shell.currentWidget;
  },

  get kernel() {
    return this.panel?.sessionContext?.session?.kernel;
  },

  isReady() {
    return this.kernel?.connectionStatus === "connected" && this.kernel.status === "idle";
  },

  async settle() {
    await jupyterapp.restored;
    await this.panel.context.ready;
    await this.panel.sessionContext.ready;
    jupyterapp.shell.collapseLeft();
  },

  index(name) {
    if (typeof name === "number") return name;
    const cells = this.panel.content.widgets.map((cell) => cell.model);
    const byId = cells.findIndex((cell) => cell.getMetadata("nbgrader")?.grade_id === name);
    const byText = cells.findIndex(
      (cell) => cell.type === "code" && cell.sharedModel.getSource().includes(name),
    );
    if (byId < 0 && byText < 0) throw new Error(`No cell has the id or the text ${name}`);
    return byId < 0 ? byText : byId;
  },

  setText(name, text) {
    this.panel.content.widgets[this.index(name)].model.sharedModel.setSource(text);
  },

  async run(name) {
    this.panel.content.activeCellIndex = this.index(name);
    this.panel.content.deselectAll();
    // A script has no time limit of its own, so a cell that hangs would hang the test.
    const hang = new Promise((_, fail) => setTimeout(fail, 240_000, new Error(`${name} hangs`)));
    await Promise.race([this.command("notebook:run-cell"), hang]);
  },

  async execute(code) {
    const { content } = await this.kernel.requestExecute({ code }).done;
    if (content.status !== "ok") throw new Error(content.evalue);
  },

  errors(name) {
    const outputs = this.panel.content.widgets[this.index(name)].model.outputs.toJSON();
    return outputs.flatMap((each) => each.traceback?.join("\n") ?? []);
  },

  async close(keepPython) {
    const { panel } = this;
    if (!keepPython) await panel.sessionContext.shutdown();
    panel.dispose();
  },

  async command(id, options) {
    await jupyterapp.commands.execute(id, options);
  },

  async save() {
    await this.panel.context.save();
  },
};
