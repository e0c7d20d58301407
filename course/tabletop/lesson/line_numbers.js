// Chooses View > Show Line Numbers. That acts on the notebook in focus, so it waits for this one.
setTimeout(() => {
  const notebook = element.closest(".jp-Notebook");
  function turnOn() {
    if (notebook.querySelector(".jp-CodeCell .cm-lineNumbers")) return;
    const link = element.appendChild(document.createElement("span"));
    link.dataset.commandlinkerCommand = "notebook:toggle-all-cell-line-numbers";
    link.click();
    link.remove();
  }
  if (notebook?.contains(document.activeElement)) turnOn();
  else notebook?.addEventListener("focusin", () => setTimeout(turnOn), { once: true });
});
