// Elements and words. Text enters the page only through make(), as text nodes and attributes.

const byId = id => document.getElementById(id);
const UNPRINTABLE = /[\p{C}\p{Zl}\p{Zp}]|(?! )\p{Zs}/u;

// A character as Python spells it, in a string or a regular expression.
function escaped(character) {
  const code = character.codePointAt(0), [letter, width] = code < 0x100 ? ["x", 2] : code < 0x10000 ? ["u", 4] : ["U", 8];
  return `\\${letter}${code.toString(16).padStart(width, "0")}`;
}

// Control and direction characters are spelt out, as in the other formats.
function printable(text) {
  if (!UNPRINTABLE.test(text)) return text;
  return text.replace(/[\p{White_Space}\x1c-\x1f]+/gu, " ").trim().replace(/\p{C}/gu, escaped);
}

// An attribute that is a function is a handler. Children that are empty or false are left out.
function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node[name] = value;
    else node.setAttribute(name, printable(String(value)));
  }
  for (const child of children.flat(3)) if (child) node.append(child instanceof Node ? child : printable(String(child)));
  return node;
}

const fill = (id, ...nodes) => byId(id).replaceChildren(...nodes.flat().filter(Boolean));
const spaced = word => word.replace("_", " ");
const numeral = number => NUMERALS.format(number), NUMERALS = new Intl.NumberFormat("en");
const counted = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;
const naturally = new Intl.Collator("en", { numeric: true }).compare;
const distinct = values => [...new Set(values)];
const soft = text => make("span", { class: "soft" }, text);
const badge = (tone, text) => make("span", { class: `badge ${tone || "plain"}` }, text);
const labelled = (name, ...content) => content[0] && make("p", {}, soft(`${name}: `), content);
const button = (text, onclick, attributes) => make("button", { type: "button", onclick, ...attributes }, text);
const section = (title, lead, ...content) => make("section", { "aria-label": title },
  make("h2", {}, title, lead && soft(` ${lead}`)), content);

function source(text) {
  const site = /^https?:\/\/([\w.-]+)(\/\S*)?$/.exec(text)?.[1];
  return site ? make("a", { href: text, title: text, rel: "noreferrer" }, site) : text;
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

// A bar of [tone, amount] parts, on a scale that ends at `whole`. The text beside it must say the same.
function meter(parts, whole) {
  const track = make("span", { class: "meter", "aria-hidden": true });
  for (const [tone, amount] of parts) {
    if (amount) track.appendChild(make("i", { class: tone })).style.width = `${100 * amount / whole}%`;
  }
  return track;
}

// A long list is drawn a page at a time, and whole for the printer.
function paged(items, draw, size = 50) {
  const more = make("button", { type: "button", class: "more" }), list = make("div", {}, more);
  let shown = 0;
  more.extend = count => {
    const nodes = items.slice(shown, shown + count).map(item => draw(item));
    for (const node of nodes) more.before(node);
    shown += nodes.length;
    more.textContent = `Show more (${numeral(items.length - shown)} left)`;
    if (shown === items.length) more.remove();
    return nodes;
  };
  more.onclick = () => {
    const [first] = more.extend(200);
    first.tabIndex = -1;
    first.focus();
  };
  more.extend(size);
  return list;
}

// A column without a value is left out. On a narrow screen each cell carries its own heading.
function table(headings, rows, isMarked = () => false) {
  if (!rows.length) return null;
  const used = headings.map((heading, column) => ["Wanted", "Stored", "Running"].includes(heading) || rows.some(row => row[column]));
  const cell = (row, column) => make("td",
    { class: isMarked(row, column) ? "differs" : row[column] ? "" : "none", "data-heading": headings[column] }, row[column] || "\u2013");
  return make("div", { class: "table" }, make("table", {},
    make("tr", { class: "head" }, headings.map((text, column) => used[column] && make("th", { scope: "col" }, text))),
    rows.map(row => make("tr", {}, used.map((isUsed, column) => isUsed && cell(row, column))))));
}

// navigator.clipboard is missing where a report is served over plain HTTP. execCommand works there and from a file.
function copyButton(text, title, valueOf) {
  const copy = button(text, () => {
    const field = make("textarea", { class: "offscreen", readonly: "", rows: 1, "aria-label": title });
    field.value = valueOf();
    copy.after(field);
    field.focus({ preventScroll: true });
    field.select();
    if (!document.execCommand("copy")) {
      // The text stays selected, in view, for the user's own Ctrl+C.
      field.className = "to-copy";
      field.onblur = () => {
        field.onblur = null;
        field.remove();
        copy.textContent = text;
      };
      copy.textContent = "Press Ctrl+C";
      return;
    }
    copy.textContent = "Copied";
    field.remove();
    copy.focus();
    setTimeout(() => { copy.textContent = text; }, 2000);
  }, { class: "copy", title, "aria-live": "polite" });
  return copy;
}
