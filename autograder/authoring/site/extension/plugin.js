// What the site adds to JupyterLite.
import { download, downloadAll, restore } from "./backup.js";
import { alwaysAskForNews } from "./freshness.js";
import { Saver } from "./saving.js";

// Its Python starts only when a cell is run, so as not to slow the lesson's.
const START_PAGE = {
  path: "start-here.ipynb",
  kernelPreference: {
    autoStartDefault: true,
    canStart: true,
    language: "python",
    shouldStart: false,
  },
};

export function plugin(library) {
  alwaysAskForNews();
  return {
    id: "boneyard:site",
    autoStart: true,
    activate: (app) => void start(app, library),
  };
}

async function start(app, library) {
  const asked = new URLSearchParams(location.search).has("path");
  const { Dialog, Notification, showDialog } = await library("@jupyterlab/apputils");
  const { Widget } = await library("@lumino/widgets");
  const { contents } = app.serviceManager;
  const warn = (text) => Notification.warning(text, { autoClose: false });
  const tell = (title, body) => showDialog({ title, body, buttons: [Dialog.okButton()] });
  const saver = new Saver(contents, warn);
  const openStartPage = () => app.commands.execute("docmanager:open", START_PAGE);

  async function offerRestart() {
    const session = app.shell.currentWidget?.sessionContext;
    if (session?.session?.kernel?.status !== "busy") return;
    const { button } = await showDialog({
      title: "Restart Python?",
      body:
        "In a browser, the only way to stop a cell is to restart Python. Your work is kept. " +
        "Put the loop right, then run the cells again from the top.",
      buttons: [Dialog.cancelButton({ label: "Wait" }), Dialog.warnButton({ label: "Restart" })],
    });
    if (button.accept) await session.restartKernel();
  }

  function watch(widget) {
    if (!widget?.context || !saver.watch(widget.context)) return;
    widget.context.sessionContext.iopubMessage.connect((_, { content }) => {
      // A cell waits for the save, so do not keep it waiting.
      if (content.execution_state === "busy") saver.saveEdits();
      const path = content.metadata?.boneyard?.download;
      if (path) download(contents, path).catch((error) => warn(`No download: ${error.message}`));
    });
  }

  const actions = {
    "Start page": openStartPage,
    "Download all my work": async () => {
      await saver.saveEdits();
      await downloadAll(contents);
    },
    "Restore my work": async () => {
      const file = await chooseFile();
      await saver.saveEdits();
      const report = await restore(contents, file);
      await saver.reload(report.restored);
      await tell("Restore my work", report.text);
    },
  };
  const bar = new Widget({ node: buttons(actions, tell) });
  bar.id = "boneyard-actions";
  app.shell.add(bar, "top", { rank: 1000 });

  app.commands.commandExecuted.connect((_, { id }) => {
    if (id === "notebook:interrupt-kernel") offerRestart();
  });
  app.shell.currentChanged?.connect(() => watch(app.shell.currentWidget));
  await app.restored;
  const open = [...app.shell.widgets("main")].filter((widget) => widget.context);
  open.forEach(watch);
  if (!asked && !open.length) await openStartPage();
  if (!navigator.serviceWorker) {
    warn("Lessons cannot read your saved work here. Use an https address and an ordinary window.");
  }
}

function buttons(actions, tell) {
  const bar = document.createElement("div");
  const style = document.createElement("link");
  Object.assign(style, { rel: "stylesheet", href: new URL("site.css", import.meta.url) });
  document.head.append(style);
  for (const [label, act] of Object.entries(actions)) {
    const button = bar.appendChild(document.createElement("button"));
    button.textContent = label;
    button.onclick = () => act().catch((error) => tell(label, error.message));
  }
  return bar;
}

function chooseFile() {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".zip" });
  return new Promise((resolve) => {
    input.onchange = () => resolve(input.files[0]);
    input.click();
  });
}
