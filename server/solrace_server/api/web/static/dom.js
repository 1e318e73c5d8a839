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

const kind = (node) => `${node.nodeName} ${node.dataset?.key}`;

function update(node, wanted) {
  if (node.isEqualNode(wanted)) return node;
  if (node instanceof Text) return Object.assign(node, { data: wanted.data });
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (name === "style") node.style.cssText = value; // The content security policy forbids the attribute.
    else if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  fill(node, [...wanted.childNodes]);
  return node;
}

/**
 * Give an element these contents by changing the nodes that it has, so that a click, the focus and a
 * selection survive. Nodes pair up by tag and `data-key`, and one that is kept keeps its listeners.
 */
export function fill(element, ...children) {
  const spare = [...element.childNodes], focused = document.activeElement;
  const nodes = present(children).map((child) => {
    const wanted = child instanceof Node ? child : new Text(child);
    const at = spare.findIndex((node) => kind(node) === kind(wanted));
    return at < 0 ? wanted : update(spare.splice(at, 1)[0], wanted);
  });
  for (const node of spare) node.remove();
  nodes.forEach((node, n) => node === element.childNodes[n] || element.insertBefore(node, element.childNodes[n] ?? null));
  if (focused !== document.activeElement) focused.focus({ preventScroll: true }); // Its row has moved.
}

/**
 * A table from `[heading, cellOf, class]` columns. A heading that starts with ">" aligns right, and
 * the class "minor" drops a column on a small screen. `keyOf` tells rows apart as they move.
 */
export function table(columns, rows, keyOf = (_, n) => n) {
  const kept = columns.filter(Boolean);
  const cell = (tag, [heading, , extra], content) =>
    h([tag, heading[0] === ">" && "figure", extra].filter(Boolean).join("."), content);
  return h("table",
    h("thead", h("tr", kept.map((column) => cell("th", column, column[0].replace(">", ""))))),
    h("tbody", rows.map((row, n) =>
      h("tr", { "data-key": keyOf(row, n) }, kept.map((column) => cell("td", column, column[1](row, n)))))));
}

export const tag = (text, kind = "") => h("span.tag", { "data-kind": kind }, text);

export const brand = () =>
  h("a.brand", { href: "/", "aria-label": "Solrace: all races" },
    h("img", { src: new URL("icon.svg", import.meta.url), alt: "" }), h("span", "Solrace"));

/** It is keyed by its label, so `fill` never gives its action to another button. */
export function button(label, onclick, kind) {
  const element = h(kind ? `button.${kind}` : "button", { type: "button", onclick }, label);
  element.dataset.key = element.textContent;
  return element;
}

/** `submit` gets the form. If it fails with a problem, the form shows the problem's text. */
export function form(submit, ...content) {
  const warning = h("p.warning", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    fill(warning);
    try {
      await submit(event.target);
    } catch (problem) {
      if (!problem.text) throw problem;
      fill(warning, problem.text);
      warning.scrollIntoView({ block: "nearest" });
    }
  }
  return h("form.form-rows", { onsubmit }, content, warning);
}

export function dialog(title, ...content) {
  const close = () => box.close();
  const box = h("dialog", { "aria-label": title, onclose: () => box.remove(), onpointerdown: ({ target }) => target === box && close() },
    h("div.form-rows", h("h2", title), content, h("button.close", { "aria-label": "Close", onclick: close }, "×")));
  document.body.append(box);
  box.showModal();
  return box;
}

/** A button in a dialog, which closes the dialog and then acts. */
export function closingButton(label, action = () => {}, kind) {
  return button(label, ({ target }) => {
    target.closest("dialog").close();
    action();
  }, kind);
}

export function confirm(question, warning, label, action, stay = "Go back") {
  return dialog(question, warning && h("p.warning", warning), h("div.buttons", closingButton(stay), closingButton(label, action, "primary")));
}

export const field = (label, input) => h("label.field", h("span.dim.small", label), input);

export function select(attributes, labels, value) {
  const element = h("select", attributes, labels.map(([each, label]) => h("option", { value: each }, label)));
  return Object.assign(element, { value });
}

export const toggle = (name, label, checked) =>
  h("label.switch", Object.assign(h("input", { type: "checkbox", name }), { checked }), label);

export function copyable(text) {
  const shown = h("code", text);
  const copy = ({ target }) => {
    getSelection().selectAllChildren(shown);
    // The newer clipboard API does not exist on plain HTTP, which is what a host's server speaks.
    target.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  };
  return h("span.copyable", { "data-key": text }, shown, button("Copy", copy));
}

export const calm = matchMedia("(prefers-reduced-motion: reduce)");
