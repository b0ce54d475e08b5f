// Draws blocks. `click(details)` tells the app that a control was used.
import { el, find } from "./dom.js";
import { drawText, richText } from "./text.js";

const BLOCKS = {
  header: (block) => el("h3", {}, block.text.text),
  divider: () => el("hr"),
  context: (block) => block.elements.map((text) => el("span", {}, drawText(text))),
  actions: (block, click) => block.elements.map((element) => control(element, click)),
  image: (block) => el("img", { src: `/page/files/${encodeURIComponent(block.slack_file.id)}`, alt: block.alt_text }),
  rich_text: (block) => block.elements.map(richText),
  section: (block, click) => [
    el(
      "div.body",
      {},
      block.text && el("div", {}, drawText(block.text)),
      block.fields && el("div.fields", {}, block.fields.map((text) => el("div", {}, drawText(text)))),
    ),
    block.accessory && control(block.accessory, click),
  ],
  table: (block) => {
    const cell = (content, column) => {
      const align = block.column_settings?.[column]?.align;
      return el(`td.${align ?? ""}`, {}, content.text ?? content.elements.map(richText));
    };
    return el("table", {}, block.rows.map((row) => el("tr", {}, row.map(cell))));
  },
};

export function drawBlock(block, click) {
  const draw = BLOCKS[block.type] ?? (() => `This page cannot draw a block of type ${block.type} here.`);
  return el(`div.block.${block.type}`, {}, draw(block, (details) => click({ block_id: block.block_id, ...details })));
}

export function select(element, value, onChoose) {
  const blank = el("option", { value: "", hidden: true }, element.placeholder?.text ?? "Choose an option");
  const options = element.options.map((option) => el("option", { value: option.value }, option.text.text));
  const node = el("select", { onchange: () => onChoose(node.value) }, blank, options);
  node.value = value ?? "";
  return node;
}

function control(element, click) {
  const use = async (value) => {
    if (!element.confirm || (await confirmed(element.confirm))) await click({ action_id: element.action_id, value });
  };
  const node = ({ button, overflow }[element.type] ?? menu)(element, use);
  node.dataset.action = element.action_id;
  return node;
}

const menu = (element, use) => select({ options: [], ...element }, element.initial_option?.value, use);

function button(element, use) {
  return el(`button.${element.style ?? ""}`, { type: "button", onclick: () => use(element.value) }, element.text.text);
}

function overflow(element, use) {
  const item = (option) => {
    const onclick = () => {
      node.open = false;
      use(option.value);
    };
    return el("button", { type: "button", onclick }, option.text.text);
  };
  const list = el("div.menu", {}, element.options.map(item));
  const ontoggle = () => node.open && list.scrollIntoView({ block: "nearest" });
  const node = el("details.overflow", { ontoggle }, el("summary", { ariaLabel: "More" }, "⋯"), list);
  return node;
}

function confirmed({ title, text, confirm, deny, style }) {
  const dialog = find("#confirm");
  const answer = (name, label, value) => el(name, { onclick: () => dialog.close(value) }, label.text);
  dialog.replaceChildren(
    el("header", {}, el("h2", {}, title.text)),
    el("div.view", {}, el("div.block", {}, drawText(text))),
    el("footer", {}, answer("button", deny, ""), answer(`button.${style ?? "primary"}`, confirm, "yes")),
  );
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

document.addEventListener("click", ({ target }) => {
  for (const open of document.querySelectorAll(".overflow[open]")) open.open = open.contains(target);
});
