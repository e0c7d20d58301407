// What the site adds to JupyterLite.
import { download, downloadAll, restore } from "./backup.js";
import { correct } from "./corrections.js";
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
const TO_STOP =
  "In a browser, the only way to stop a cell is to restart Python. Your work is kept. " +
  "Put the loop right, then run the cells again from the top.";
const CRASHED =
  "Python has crashed, as it does on a list that holds itself or is nested very deep. " +
  "Your work is kept. Restart, then run the cells again from the top.";

// Below this, the list of files would leave too little room for a lesson.
const NARROW = matchMedia("(max-width: 900px)");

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
  const inform = (text) => Notification.info(text, { autoClose: 8000 });
  const saver = new Saver(contents, warn, inform);
  const openStartPage = () => app.commands.execute("docmanager:open", START_PAGE);

  async function offerRestart(body) {
    const session = app.shell.currentWidget?.sessionContext;
    if (session?.session?.kernel?.status !== "busy") return;
    const { button } = await showDialog({
      title: "Restart Python?",
      body,
      buttons: [Dialog.cancelButton({ label: "Wait" }), Dialog.warnButton({ label: "Restart" })],
    });
    if (button.accept) await session.restartKernel();
  }

  async function bringUpToDate(context) {
    try {
      const lines = await correct(contents, context, inform);
      if (lines) await tell("This lesson has been corrected", new Widget({ node: listOf(lines) }));
    } catch (error) {
      warn(`${context.path} was not corrected. Reload the page to try again. ${error.message}`);
    }
  }

  // Lumino reads the sizes in a style sheet only when it is asked to.
  function layOut() {
    if (NARROW.matches) app.shell.collapseLeft?.();
    for (const part of [...app.shell.children(), app.shell]) part.fit();
  }

  function watch(widget) {
    if (NARROW.matches) layOut();
    if (!widget?.context || !saver.watch(widget.context)) return;
    bringUpToDate(widget.context);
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
      await saver.catchUp(() => {});
      await tell("Restore my work", report);
      for (const context of saver.watched) await bringUpToDate(context);
    },
  };
  const bar = new Widget({ node: buttons(actions, tell) });
  bar.id = "boneyard-actions";
  app.shell.add(bar, "top", { rank: 1000 });
  const style = { rel: "stylesheet", href: new URL("site.css", import.meta.url), onload: layOut };
  document.head.append(Object.assign(document.createElement("link"), style));
  NARROW.onchange = layOut;

  // Without this, a browser that is short of room may delete the work. Firefox asks the student.
  contents.fileChanged.connect(function askOnce() {
    contents.fileChanged.disconnect(askOnce);
    navigator.storage?.persist?.();
  });
  app.commands.commandExecuted.connect((_, { id }) => {
    if (id === "notebook:interrupt-kernel") offerRestart(TO_STOP);
  });
  new BroadcastChannel("boneyard-crash").onmessage = () => offerRestart(CRASHED);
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
  for (const [label, act] of Object.entries(actions)) {
    const button = bar.appendChild(document.createElement("button"));
    button.textContent = label;
    button.onclick = () => act().catch((error) => tell(label, error.message));
  }
  return bar;
}

function listOf(lines) {
  const list = document.createElement("div");
  for (const line of lines) list.appendChild(document.createElement("p")).textContent = line;
  return list;
}

function chooseFile() {
  const input = Object.assign(document.createElement("input"), { type: "file" });
  return new Promise((resolve) => {
    input.onchange = () => resolve(input.files[0]);
    input.click();
  });
}
