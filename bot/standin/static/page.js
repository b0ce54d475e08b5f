// Puts the page together: which panes show, and what is in them.
import { find } from "./dom.js";
import { Form } from "./form.js";
import { showMessages } from "./messages.js";
import { showModals } from "./modal.js";
import { act, changes, refresh, state } from "./server.js";

const POLL_MILLISECONDS = 300;

const home = new Form();
let newestThread;

// The address says where the person is: "#home", or "#" and the ts of the open thread.
const place = () => location.hash.slice(1);
const go = (to) => (location.hash = to);

function draw() {
  const repliesTo = (root) => state.messages.filter((message) => message.thread_ts === root.ts);
  const roots = state.messages.filter((message) => !message.thread_ts);
  const newest = roots.findLast((root) => repliesTo(root).length)?.ts;
  if (newest !== newestThread && place() !== "home") go(newest ?? "");
  newestThread = newest;

  const atHome = place() === "home";
  const open = roots.find((root) => root.ts === place());
  find("#channel").hidden = atHome;
  find("#home").hidden = !atHome;
  find("#thread").hidden = !open;
  find("#show-channel").ariaCurrent = atHome ? null : "page";
  find("#show-home").ariaCurrent = atHome ? "page" : null;

  showMessages(find("#channel .messages"), roots.map((root) => ({ ...root, replies: repliesTo(root).length })));
  showMessages(find("#thread .messages"), open ? [open, ...repliesTo(open)] : []);
  if (state.home) home.show(state.home);
  showModals(state.modals);
}

find("#home").append(home.node);
find("#show-channel").onclick = find("#close-thread").onclick = () => go("");
find("#show-home").onclick = () => {
  go("home");
  act("home");
};
find("#composer").onsubmit = (event) => {
  event.preventDefault();
  const input = find("#composer input");
  if (input.value.trim()) act("command", { text: input.value });
  input.value = "";
};
changes.addEventListener("change", draw);
addEventListener("hashchange", () => state.messages && draw());

async function poll() {
  await refresh().finally(() => setTimeout(poll, POLL_MILLISECONDS));
}
poll();
