// A long answer scrolls within its cell, so that its results are never far from any of its lines.
const list = document.currentScript.previousElementSibling;
const cell = list.closest(".jp-CodeCell");
const editor = cell?.querySelector(".cm-scroller");
const wasJustRun = cell?.matches(".jp-mod-active, :has(+ .jp-mod-active)");
if (editor?.clientHeight > innerHeight * 0.55) {
  const cursor = parseFloat(editor.querySelector(".cm-cursor")?.style.top ?? 0);
  // The shadow shows that there is more below, where a scroll bar is hidden.
  const shadow = "inset 0 -10px 8px -8px #868c96";
  Object.assign(editor.style, { boxShadow: shadow, maxHeight: "50vh", overflowY: "auto" });
  editor.scrollTop = cursor - editor.clientHeight / 2;
  if (wasJustRun) editor.scrollIntoView({ block: "start" });
} else if (wasJustRun) list.scrollIntoView({ block: "nearest" });
