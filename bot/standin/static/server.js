// The page's line to the stand-in.
import { find } from "./dom.js";

const GONE = "The demo has stopped. Start it again, and open the address that it prints.";

/** What the stand-in last said there is to show. */
export const state = {};
export const changes = new EventTarget();

let lastText = "";
let asked = 0;
let answered = 0;
let hiding;

export async function refresh() {
  const turn = ++asked;
  const text = await fetch("/page/state").then(
    (response) => response.text(),
    () => complain(GONE),
  );
  if (!text || turn < answered) return;
  answered = turn;
  if (text === lastText) return;
  lastText = text;
  Object.assign(state, JSON.parse(text));
  changes.dispatchEvent(new Event("change"));
}

/** Does something as the person. A problem is shown here, and the answer is then empty. */
export async function act(action, args = {}) {
  const body = args instanceof File ? args : JSON.stringify(args);
  const answer = await fetch(`/page/${action}`, { method: "POST", body }).then(
    async (response) => (response.ok ? response.json() : { problem: await response.text() }),
    () => ({ problem: GONE }),
  );
  if (answer.problem) complain(answer.problem);
  await refresh();
  return answer.problem ? {} : answer;
}

export function complain(text) {
  const toast = find("#problem");
  toast.textContent = text;
  toast.togglePopover(true);
  clearTimeout(hiding);
  hiding = setTimeout(() => toast.togglePopover(false), 6000);
}
