// What the owner of a name can do with it: its devices, its data, and erasing it.

import { Connection } from "./connection.js";
import { button, closingButton, confirm, copyable, dialog, fill, form, h, tag } from "./dom.js";
import { exportIdentity, forgetName, randomSecret } from "./identity.js";
import { askName } from "./names.js";
import { when } from "./words.js";

const linkCode = (server) => server.ask({ type: "link_device" }, "link_code");

async function linkDevice(server, { name }) {
  const { code, lasts } = await linkCode(server);
  return dialog("Link another device",
    h("p", "On the other device, type the name ", h("b", h("bdi", name)), ", press “My name is on another device”, and give this code."),
    h("div.link-code", copyable(code)),
    h("p.dim", `It works once, for ${lasts / 60_000} minutes. Whoever uses it can race as you. In a terminal:`),
    copyable(`solrace identity link ${code} --name '${name.replaceAll("'", "'\\''")}' --server ${location.origin}`));
}

/** The overlay is a device of its own, so it can be dropped if its address gets out. */
async function linkOverlay(server, { name, members_only }) {
  const secret = randomSecret(), identity = { name, secret, link_code: (await linkCode(server)).code, device: "Stream overlay" };
  let overlay;
  const { device, text } = await new Promise((resolve) => {
    overlay = new Connection({ identity, onMessage: resolve, onTrouble: (text) => text && resolve({ text }) });
  });
  overlay.close();
  if (!device) throw { text: text ?? "The overlay could not be linked; try again" };
  // A name cannot watch a room in which it races, but its device can come as a guest.
  const ending = (label, as) => h("div.way", h("span.dim.small", label), copyable(`?overlay#${exportIdentity({ name: as, secret })}`));
  return dialog("A stream’s overlay",
    h("p", "Add this to the end of a room’s link or watch link, and give that to your streaming program."),
    members_only && ending("As a guest, also while you race", ""),
    ending(members_only ? "Under your name, for a caster" : "Under your name. Only a caster needs this; others add just ?overlay", name),
    h("p.dim", "It opens your name, so keep it off your stream. If it gets out, drop “Stream overlay” from your devices."));
}

async function download(server) {
  const page = (after) => server.ask({ type: "get_own_data", after }, "own_data");
  let { type, next, ...data } = await page(0);
  while (next) {
    const more = await page(next);
    data.races.push(...more.races);
    next = more.next;
  }
  for (const race of data.races.filter(({ record }) => !record)) {
    await server.ask({ type: "get_record", id: race.past.id }, "record_text")
      .then(({ text }) => (race.record = text), ({ text }) => (race.why_no_record = text));
  }
  const file = new Blob([JSON.stringify(data, null, 2)], { type: "application/json" });
  h("a", { href: URL.createObjectURL(file), download: "solrace-data.json" }).click();
}

function erase(server, name) {
  const typed = h("input", { "aria-label": "Type your name to confirm", placeholder: "Type your name to confirm", required: "", autocomplete: "off" });
  async function submit() {
    const erased = await server.ask({ type: "erase_me", name: typed.value }, "erased");
    forgetName(name);
    dialog("You have been erased", h("p", "Where others raced you, their results now show ", h("b", erased.name), "."))
      .addEventListener("close", () => location.assign("/"));
  }
  dialog("Erase yourself?",
    h("p", "This removes your name, devices and ratings from the server, and takes you out of its tables. Others keep their results."),
    h("p.warning", "It cannot be undone. Download your data first if you want it."),
    form(submit, h("div.fields", typed, h("button.danger", "Erase"))));
}

export function showAccount(server, welcome) {
  const { name, members_only } = welcome;
  const list = h("div.people"), warning = h("p.warning", { role: "alert" });
  const attempt = (action) => action().then(() => fill(warning), ({ text }) => fill(warning, text));
  const listAfter = (request) => attempt(async () => fill(list, (await server.ask(request, "device_list")).devices.map(row)));
  const refresh = () => listAfter({ type: "get_devices" });
  const linking = (link) => () => attempt(async () => (await link(server, welcome)).addEventListener("close", refresh));
  const drop = (id) => confirm("Drop this device?", "It is disconnected, and needs a new code to use your name again.", "Drop",
    () => listAfter({ type: "drop_device", id }));
  const row = ({ id, label, added, current }) =>
    h("div.person", { "data-key": id },
      h("div.name", h("div", h("bdi", label || "Unnamed device"), current && tag("this one", "good")), added && h("div.dim.small", `added ${when(added)}`)),
      !current && button("Drop", () => drop(id)));
  dialog("Your name",
    h("p", "You are ", h("b", h("bdi", name)), " on these devices. With only one, you lose the name if its browser’s data is cleared."),
    list, warning,
    h("div.buttons", button("Link another device", linking(linkDevice), "primary"), button("Link a stream’s overlay", linking(linkOverlay))),
    h("div.buttons",
      button("Download my data", () => attempt(() => download(server))),
      !members_only && closingButton("Use another name", () => askName(server)),
      closingButton("Erase me…", () => erase(server, name), "danger")));
  refresh();
}
