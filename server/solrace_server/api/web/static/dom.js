// Building the page. Strings only ever become text nodes, so players' words cannot become markup.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function build(element, classes, children) {
  element.classList.add(...classes);
  const [first] = children;
  for (const [name, value] of Object.entries(first?.constructor === Object ? children.shift() : {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/** `h("a.button", { href }, "text", child)`. The attributes are optional; false children vanish. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, children);
}

export function svg(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

/** Replace an element's contents, unless they are the same: focus and selection then survive. */
export function fill(element, ...children) {
  const fresh = element.cloneNode();
  fresh.append(...present(children));
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}

/** A table from `[heading, cellOf]` columns. A heading that starts with ">" aligns right. */
export function table(columns, rows) {
  const kept = columns.filter(Boolean);
  const cell = (tag, heading, content) => h(heading[0] === ">" ? `${tag}.figure` : tag, content);
  const line = (row, n) => kept.map(([heading, cellOf]) => cell("td", heading, cellOf(row, n)));
  return h("table",
    h("thead", h("tr", kept.map(([heading]) => cell("th", heading, heading.replace(">", ""))))),
    h("tbody", rows.map((row, n) => h("tr", line(row, n)))));
}

export const tag = (text, kind = "") => h("span.tag", { "data-kind": kind }, text);

export const brand = () =>
  h("a.brand", { href: "/", "aria-label": "Solrace: all races" },
    h("img", { src: new URL("icon.svg", import.meta.url), alt: "" }), h("span", "Solrace"));

/** The command that joins a race here, or without a code opens this server's lobby. */
export function joinLine(code = "") {
  const { protocol, origin, hostname, port } = location;
  const server = protocol === "https:" ? origin : `${hostname}:${port || 80}`;
  const command = h("code", `solrace join ${server}${code && "/"}${code}`);
  const copy = ({ target }) => {
    getSelection().selectAllChildren(command);
    // The newer clipboard API does not exist on plain HTTP, which is what a host's server speaks.
    target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  };
  return h("div.join", command, h("button", { onclick: copy }, "Copy"));
}

export const calm = matchMedia("(prefers-reduced-motion: reduce)");
