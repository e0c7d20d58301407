// A mark stays in the browser's storage until the server has saved it. If the server refuses
// one, it stays there until the marker has seen why.

import { call, shelf } from "./common.js";

const [UNSENT, REFUSED] = [`${shelf}unsent `, `${shelf}refused `];
const AT_ONCE = 50;

function stored(prefix) {
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix)).sort();
  return keys.map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }));
}

export const unsent = () => stored(UNSENT);
export const refused = () => stored(REFUSED);
export const forget = (entry) => localStorage.removeItem(entry.key);

export function post(question, change, excerpt) {
  // Later than all that are waiting, even if the clock has been put back.
  const place = Math.max(Date.now(), ...unsent().map((entry) => entry.place + 1));
  localStorage.setItem(`${UNSENT}${place}`, JSON.stringify({ place, question, change, excerpt }));
}

// One tab sends at a time, so changes arrive in the order in which they were made.
export const send = () => (navigator.locks ? navigator.locks.request(UNSENT, sendAll) : sendAll());

async function sendAll() {
  for (let batch; (batch = unsent().slice(0, AT_ONCE)).length; ) {
    const { refusals } = await call("save", { changes: batch.map((each) => [each.question, each.change]) });
    batch.forEach(({ key, ...entry }, index) => {
      if (refusals[index].length) {
        localStorage.setItem(`${REFUSED}${entry.place}`, JSON.stringify({ ...entry, refusals: refusals[index] }));
      }
      localStorage.removeItem(key);
    });
  }
}
