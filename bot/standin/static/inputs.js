// Draws input blocks. Their values live in a Form, so that they outlast a redraw.
import { select } from "./blocks.js";
import { el } from "./dom.js";
import { act, complain, state } from "./server.js";
import { drawText } from "./text.js";

const MOST_BYTES = 100 * 2 ** 20;

const ELEMENTS = {
  plain_text_input: (element, value, set) => typedIn(element.multiline ? "textarea" : "input", element, value, set),
  number_input: (element, value, set) => Object.assign(typedIn("input", element, value, set), { inputMode: "decimal" }),
  static_select: select,
  radio_buttons: (element, value, set) => boxes("radio", offered(element), [value], ([chosen]) => set(chosen)),
  checkboxes: (element, value, set) => boxes("checkbox", offered(element), value, set),
  multi_static_select: (element, value, set) => boxes("checkbox", offered(element), value, set, "chips"),
  multi_users_select: (element, value, set) => boxes("checkbox", Object.entries(state.people), value, set, "chips"),
  file_input: filePicker,
};

export function drawInput(block, form) {
  const { element } = block;
  const field = ELEMENTS[element.type](element, form.value(block), (value) => form.set(block, value), form, block);
  field.ariaLabel = block.label.text;
  const node = el(
    "div.block.input",
    {},
    el("div.label", {}, block.label.text, block.optional && el("span", {}, " (optional)")),
    field,
    el("div.error", { role: "alert" }),
    block.hint && el("div.hint", {}, block.hint.text),
  );
  node.dataset.block = block.block_id;
  return node;
}

function typedIn(tag, element, value, set) {
  const placeholder = element.placeholder?.text ?? "";
  return el(tag, { value: value ?? "", placeholder, oninput: ({ target }) => set(target.value) });
}

const offered = (element) => element.options.map((option) => [option.value, drawText(option.text), option.description]);

function boxes(type, options, chosen, set, look = "") {
  const name = crypto.randomUUID();
  const box = ([value, label, description]) =>
    el(
      "label",
      {},
      el("input", { type, name, value, checked: chosen?.includes(value) }),
      el("span", {}, label, description && el("div.hint", {}, drawText(description))),
    );
  const onchange = () => set([...node.querySelectorAll(":checked")].map((input) => input.value));
  const node = el(`div.boxes.${look}`, { role: "group", onchange }, options.map(box));
  return node;
}

function filePicker(element, files, set, form, block) {
  const upload = async (file) => {
    if (file.size > MOST_BYTES) return complain(`${file.name} is over Slack's limit of 100 MB.`);
    return (await act(`upload?name=${encodeURIComponent(file.name)}`, file)).file;
  };
  const attach = (chosen) => form.fill(block, chosen.filter(Boolean));
  const picker = el("input", {
    type: "file",
    hidden: true,
    multiple: element.max_files !== 1,
    accept: (element.filetypes ?? []).map((type) => `.${type}`).join(),
    onchange: () => (form.busy = Promise.all([...picker.files].map(upload)).then(attach)),
  });
  const attached = (files ?? []).map((file) => {
    const onclick = () => attach(files.filter((other) => other !== file));
    const remove = el("button.dismiss", { type: "button", ariaLabel: `Remove ${file.name}`, onclick }, "×");
    return el("span.attached", {}, file.name, remove);
  });
  const choose = el("button", { type: "button", onclick: () => picker.click() }, "Upload a file");
  const useExample = () => (form.busy = form.useExample());
  const offersExample = state.example && block.block_id === "file";
  const example = offersExample && el("button.example", { type: "button", onclick: useExample }, "Use the example");
  return el("div.picker", { role: "group" }, picker, choose, example, attached);
}
