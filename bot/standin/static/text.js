// Draws Slack's three kinds of text: plain, mrkdwn and rich.
import { el } from "./dom.js";
import { state } from "./server.js";

const MARKS = { "*": "b", _: "i", "~": "s" };
const STYLES = { code: "code", bold: "b", italic: "i", strike: "s" };
const ENTITIES = { "&lt;": "<", "&gt;": ">", "&amp;": "&" };
const TOKEN = new RegExp(
  [
    /```\n?(?<pre>[^]+?)```\n?/,
    /`(?<code>[^`\n]+)`/,
    /<(?<sequence>[^<>\s][^<>]*)>/,
    /(?<![\p{L}\p{N}])(?<mark>[*_~])(?<marked>\S|\S[^\n]*?\S)\k<mark>(?![\p{L}\p{N}])/u,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "gu",
);

export const nameOf = (user) => (user === state.app.id ? state.app.name : (state.people[user] ?? user));
export const clock = (date) => date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });
export const drawText = (text) => (text.type === "mrkdwn" ? mrkdwn(text.text) : text.text);

export function mrkdwn(text) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(TOKEN)) {
    parts.push(unescaped(text.slice(end, match.index)), token(match.groups));
    end = match.index + match[0].length;
  }
  return [...parts, unescaped(text.slice(end))];
}

export function richText(part) {
  if (part.type === "rich_text_list") {
    const items = part.elements.map((item) => el("li", {}, item.elements.map(span)));
    return el(part.style === "ordered" ? "ol" : "ul", {}, items);
  }
  const tag = { rich_text_quote: "blockquote", rich_text_preformatted: "pre" }[part.type] ?? "div";
  return el(tag, {}, part.elements.map(span));
}

const unescaped = (text) => text.replace(/&(lt|gt|amp);/g, (entity) => ENTITIES[entity]);
const mention = (text) => el("span.mention", {}, text);

function token({ pre, code, sequence, mark, marked }) {
  if (pre) return el("pre", {}, unescaped(pre));
  if (code) return el("code", {}, unescaped(code));
  if (mark) return el(MARKS[mark], {}, mrkdwn(marked));
  const [target, ...label] = unescaped(sequence).split("|");
  const rest = target.slice(1);
  if (target.startsWith("!date^")) return date(...target.split("^").slice(1, 3)) ?? label.join("|");
  if (target[0] === "@") return mention(`@${nameOf(rest)}`);
  if (target[0] === "#") return mention(`#${state.channels[rest] ?? rest}`);
  if (target[0] === "!") return mention(`@${rest}`);
  return link(target, label.join("|"));
}

function span(part) {
  const styles = Object.keys(STYLES).filter((style) => part.style?.[style]);
  return styles.reduce((inner, style) => el(STYLES[style], {}, inner), unstyled(part));
}

function unstyled(part) {
  if (part.type === "link") return link(part.url, part.text);
  if (part.type === "user") return mention(`@${nameOf(part.user_id)}`);
  if (part.type === "channel") return mention(`#${state.channels[part.channel_id] ?? part.channel_id}`);
  if (part.type === "date") return date(part.timestamp, part.format) ?? part.fallback;
  if (part.type === "emoji") return `:${part.name}:`;
  return part.text ?? mention(`@${part.range ?? part.usergroup_id}`);
}

function link(url, label) {
  if (!/^https?:\/\//.test(url)) return label || url;
  const target = url.startsWith(`${location.origin}/#`) ? "" : "_blank";
  return el("a", { href: url, target, rel: "noreferrer" }, label || url);
}

/** Null where the format has a token that is not known here. */
function date(epoch, format) {
  const when = new Date(epoch * 1000);
  const midnight = (day) => new Date(day).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(when) - midnight(Date.now())) / 86_400_000);
  const short = when.toLocaleDateString([], { dateStyle: "medium" });
  const near = ["yesterday", "today", "tomorrow"][days + 1];
  const tokens = { time: clock(when), date_short: short, date_short_pretty: near ?? short };
  const text = format.replace(/{(\w+)}/g, (whole, name) => tokens[name] ?? whole);
  return text.includes("{") ? null : text;
}
