// Edits a question's rubric, which the server writes into the source notebook.

import { $, button, call, make, number, numberIn } from "./common.js";

export function editRubric(question, saved) {
  const points = question.rubric.length ? question.rubric : [{ words: "", worth: 1 }];
  $("rubric-rows").replaceChildren(...points.map(row));
  $("rubric-error").textContent = question.fault && "Saving replaces the rubric that cannot be read.";
  $("rubric-form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      const { rescored } = await call("rubric", { question: question.key, was: question.rubric, ...edited() });
      $("rubric").close();
      saved(rescored);
    } catch (error) {
      $("rubric-error").textContent = error.message;
    }
  };
  $("rubric").showModal();
  $("rubric-rows").querySelector("input").select();
}

function row({ words, worth }) {
  const remove = () => {
    made.remove();
    $("add-point").focus();
  };
  const made = make(
    "div",
    { className: "row", was: words },
    make("input", { ariaLabel: "Worth", value: number(worth), size: 4, required: true }),
    make("input", { ariaLabel: "Words", value: words, className: "grows", required: true, placeholder: "Says that…" }),
    button("Remove", remove),
  );
  return made;
}

function edited() {
  const rows = [...$("rubric-rows").children].map(({ was, children: [worth, words] }) => {
    if (numberIn(worth.value) === null) throw new Error(`“${worth.value}” is not a number.`);
    return { was, worth: numberIn(worth.value), words: words.value.trim().replace(/\s+/g, " ") };
  });
  return { points: rows, reworded: Object.fromEntries(rows.filter(({ was }) => was).map(({ was, words }) => [was, words])) };
}

$("add-point").onclick = () => {
  $("rubric-rows").append(row({ words: "", worth: 1 }));
  $("rubric-rows").lastChild.children[1].focus();
};
