export const find = (selector) => document.querySelector(selector);

/** Makes an element from "tag.class.class". Strings among the children become text, never markup. */
export function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const drawnFrom = new WeakMap();

/** Shows the items in the parent. Unchanged ones keep their nodes, and so their focus and selection. */
export function sync(parent, items, draw) {
  const old = new Map([...parent.children].map((node) => [drawnFrom.get(node), node]));
  const nodes = items.map((item) => {
    const key = JSON.stringify(item);
    const node = old.get(key) ?? draw(item);
    drawnFrom.set(node, key);
    return node;
  });
  for (const node of [...parent.children]) if (!nodes.includes(node)) node.remove();
  nodes.forEach((node, index) => {
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}
