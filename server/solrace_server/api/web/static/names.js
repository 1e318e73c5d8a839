// Asking for a name, and carrying one to or from another device.

import { copyable, dialog, form, h } from "./dom.js";
import { exportIdentity, identityOf, keepIdentity, ownIdentity, readIdentity } from "./identity.js";

/** Says hello again under this identity, and keeps it if the server accepts it. */
export async function signIn(server, identity) {
  const { name } = await server.signIn(identity);
  keepIdentity({ ...identity, name });
}

/** `submit` gets an identity, and may reject with a problem. */
export function nameForm(label, submit, ...more) {
  const input = h("input", {
    value: ownIdentity()?.name ?? "", placeholder: "Your name", "aria-label": "Your name", required: "", pattern: ".*\\S.*",
    autocomplete: "nickname", autocorrect: "off", spellcheck: "false", enterkeyhint: "go",
  });
  return form(() => submit(identityOf(input.value.trim())), h("div.fields", input, h("button.primary", label)), more);
}

function importForm(submit) {
  const input = h("input", { placeholder: "solrace-identity:…", "aria-label": "Identity", required: "", autocomplete: "off" });
  function use() {
    const { host, ...identity } = readIdentity(input.value) ?? {};
    if (!host) throw { text: "That is not a whole identity; copy all of it" };
    // Another server's secret must not be sent to this one.
    if (host !== location.hostname) throw { text: `That identity is for ${host}; open the page at that address` };
    return submit(identity);
  }
  return form(use, h("div.fields", input, h("button", "Use it")));
}

/** Resolves once the server has accepted a name, and never if the player closes the dialog. */
export function askName(server) {
  return new Promise((resolve) => {
    const own = ownIdentity();
    async function submit(identity) {
      await signIn(server, identity);
      box.close();
      resolve();
    }
    const box = dialog("Your name",
      nameForm("Continue", submit),
      h("p.dim", "There is no password. This browser keeps a secret that makes the name yours here."),
      h("details",
        h("summary", "Use one name on several devices"),
        h("p.dim", "Paste an identity from another browser, or from ", h("code", "solrace identity export"), "."),
        importForm(submit),
        own && [h("p.dim", "This is yours. Whoever has it can race as you."), copyable(exportIdentity(own))]));
  });
}
