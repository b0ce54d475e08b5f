// One modal or Home view, with what the person has entered in it.
import { drawBlock } from "./blocks.js";
import { el, sync } from "./dom.js";
import { drawInput } from "./inputs.js";
import { act } from "./server.js";

// As in Slack, a value lasts while its block id and action id stay the same.
const keyOf = (block) => JSON.stringify([block.block_id, block.element.action_id]);

function initial(element) {
  const options = element.initial_options?.map((option) => option.value);
  return element.initial_value ?? element.initial_users ?? element.initial_option?.value ?? options ?? null;
}

export class Form {
  node = el("div.view");
  entered = new Map();
  fills = new Map(); // how often each input was set by the page, which makes it redraw
  busy = null; // an upload that a submission must wait for

  get inputs() {
    return this.view.blocks.filter((block) => block.type === "input");
  }

  show(view) {
    if (view.callback_id !== this.view?.callback_id) this.node.scrollTop = 0;
    this.view = view;
    const keys = this.inputs.map(keyOf);
    for (const key of this.entered.keys()) if (!keys.includes(key)) this.entered.delete(key);
    const items = view.blocks.map((block) => [block, this.fills.get(block.block_id)]);
    const click = (details) => this.click(details);
    sync(this.node, items, ([block]) => (block.type === "input" ? drawInput(block, this) : drawBlock(block, click)));
  }

  value(block) {
    const { options } = block.element;
    const value = this.entered.get(keyOf(block)) ?? initial(block.element);
    const isOffered = (chosen) => !options || options.some((option) => option.value === chosen);
    return Array.isArray(value) ? value.filter(isOffered) : isOffered(value) ? value : null;
  }

  set(block, value) {
    this.entered.set(keyOf(block), value);
    this.showError(block.block_id, "");
    if (block.dispatch_action && block.element.options && !Array.isArray(value)) {
      this.click({ block_id: block.block_id, action_id: block.element.action_id, value });
    }
  }

  fill(block, value) {
    this.set(block, value);
    this.fills.set(block.block_id, (this.fills.get(block.block_id) ?? 0) + 1);
    this.show(this.view);
  }

  async useExample() {
    const { file, seed } = await act("example");
    const values = new Map([["file", [file]], ["seed", seed]]);
    for (const block of this.inputs) {
      if (file && values.has(block.block_id)) this.fill(block, values.get(block.block_id));
    }
  }

  typed() {
    const plain = (value) => (Array.isArray(value) ? value.map((each) => each.id ?? each) : value);
    return Object.fromEntries(this.inputs.map((block) => [block.block_id, plain(this.value(block))]));
  }

  click(details) {
    return act("click", { within: this.view.id, typed: this.typed(), ...details });
  }

  async submit() {
    await this.busy;
    const { errors = {} } = await act("submit", { typed: this.typed() });
    for (const { block_id } of this.inputs) this.showError(block_id, errors[block_id] ?? "");
    this.node.querySelector(".input:has(.error:not(:empty))")?.scrollIntoView({ block: "nearest" });
  }

  showError(blockId, text) {
    this.node.querySelector(`[data-block="${CSS.escape(blockId)}"] .error`)?.replaceChildren(...(text ? [text] : []));
  }
}
