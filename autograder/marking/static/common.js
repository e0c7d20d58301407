// What every part of the page uses: elements, calls to the server, and the marker's name.

export const settings = document.body.dataset;
// Starts the names of all that this page keeps in the browser.
export const shelf = `boneyard ${settings.course} ${settings.assignment} `;

export const $ = (id) => document.getElementById(id);

// Strings among the children become text, never markup.
export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

export const button = (label, onclick, className = "") =>
  make("button", { type: "button", onclick, className }, label);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const number = (value) => String(Math.round(value * 1000) / 1000);

// Null unless it is plainly a number. A decimal comma will do.
export function numberIn(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : null;
}

export const marker = {
  get name() {
    return settings.hubUser || sessionStorage.getItem("boneyard marker") || localStorage.getItem("boneyard marker") || "";
  },
  set name(name) {
    for (const storage of [sessionStorage, localStorage]) storage.setItem("boneyard marker", name);
  },
};

const SIGNED_OUT = "You are signed out. Open the address that boneyard mark printed, or sign in again.";
const NO_ANSWER = "The server does not answer. If it has stopped, run boneyard mark again.";

// It throws an error whose message is fit to show.
export async function call(name, asked, options = {}) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-XSRFToken": settings.xsrf },
    // Another course's server may since have taken this one's address.
    body: JSON.stringify({ ...asked, course: settings.course }, wellFormed),
    redirect: "manual",
    signal: AbortSignal.timeout(120_000),
    ...options,
  }).catch(() => null);
  if (!response) throw new Error(NO_ANSWER);
  if (response.status === 403 || response.type === "opaqueredirect") throw new Error(SIGNED_OUT);
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new Error(answer?.error ?? `The server failed (${response.status}). Its terminal may say why.`);
}

// Half an emoji cannot be stored, and would hold up every mark behind it.
const wellFormed = (_, value) => (typeof value === "string" ? value.replace(/\p{Cs}/gu, "�") : value);
