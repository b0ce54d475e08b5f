// Draws a list of messages, in the channel or in a thread.
import { drawBlock } from "./blocks.js";
import { el, sync } from "./dom.js";
import { act, state } from "./server.js";
import { clock, mrkdwn, nameOf } from "./text.js";

const NEAR_END_PIXELS = 160;

export function showMessages(list, messages) {
  const known = new Set([...list.children].map((node) => node.dataset.ts));
  const following = list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PIXELS;
  // Frames and their parts are drawn apart, so that a progress update leaves an open menu open.
  sync(list, messages.map(({ ts, user, is_ephemeral }) => ({ ts, user, is_ephemeral })), drawFrame);
  messages.forEach((message, index) => showContent(list.children[index].lastChild, message));
  // A card is read from its top, and someone who is still reading is left alone.
  const arrived = [...list.children].filter((node) => !known.has(node.dataset.ts));
  if (following) (known.size ? arrived[0] : arrived.at(-1))?.scrollIntoView();
}

function drawFrame({ ts, user, is_ephemeral }) {
  const fromApp = is_ephemeral || user === state.app.id;
  const name = fromApp ? state.app.name : nameOf(user);
  const node = el(
    `article.message.${is_ephemeral ? "ephemeral" : ""}`,
    {},
    fromApp ? el("img.avatar", { src: "/static/icon.svg", alt: "" }) : el("span.avatar", {}, name[0]),
    el(
      "div.byline",
      {},
      el("b", {}, name),
      fromApp && el("span.badge", {}, "APP"),
      el("time", {}, clock(new Date(ts * 1000))),
      is_ephemeral && el("span", {}, "Only visible to you"),
    ),
    el("div.content"),
  );
  node.dataset.ts = ts;
  return node;
}

function showContent(node, { ts, text, blocks, files, replies }) {
  const click = (details) => act("click", { within: ts, ...details });
  const parts = [...blocks, !blocks.length && text && { text }, ...files, replies && { replies }];
  sync(node, parts.filter(Boolean), (part) => {
    if (part.block_id) return drawBlock(part, click);
    if (part.text) return el("div.block", {}, mrkdwn(text));
    if (part.replies) return el("a.replies", { href: `#${ts}` }, `${replies} ${replies === 1 ? "reply" : "replies"}`);
    return drawFile(part);
  });
}

function drawFile(file) {
  const href = `/page/files/${file.id}`;
  const size = file.size < 1000 ? `${file.size} bytes` : `${Math.round(file.size / 1000)} kB`;
  const preview = file.filetype === "png" && el("img", { src: href, alt: "" });
  return el("a.file", { href, download: file.name }, el("b", {}, file.name), el("span.hint", {}, size), preview);
}
