// Shows the top of the person's stack of modals.
import { el, find } from "./dom.js";
import { Form } from "./form.js";
import { act } from "./server.js";

const dialog = find("#modal");
const forms = new Map();
const title = el("h2");
const cancel = el("button", { id: "cancel", onclick: close });
const submit = el("button.primary", { id: "submit", onclick: send });
const header = el("header", {}, title, el("button.dismiss", { ariaLabel: "Close the form", onclick: close }, "×"));
const footer = el("footer", {}, cancel, submit);
let top;

export function showModals(views) {
  for (const id of forms.keys()) if (!views.some((view) => view.id === id)) forms.delete(id);
  const view = views.at(-1);
  if (!view) return dialog.close();
  if (!forms.has(view.id)) forms.set(view.id, new Form());
  top = forms.get(view.id);
  top.show(view);
  if (!top.node.isConnected) dialog.replaceChildren(header, top.node, footer);
  title.textContent = view.title.text;
  cancel.textContent = view.close?.text ?? "Cancel";
  submit.textContent = view.submit?.text ?? "";
  submit.hidden = !view.submit;
  if (!dialog.open) dialog.showModal();
}

function close(event) {
  event.preventDefault();
  act("close");
}

async function send() {
  submit.disabled = true;
  await top.submit();
  submit.disabled = false;
}

dialog.oncancel = (event) => event.target === dialog && close(event); // A file picker's cancel bubbles up here too.
