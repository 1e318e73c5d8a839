// Asking for a name, or for the code that brings one from another device.

import { button, dialog, form, h } from "./dom.js";
import { identityOf, keepIdentity, linkedIdentity, ownIdentity } from "./identity.js";

const EXACT = { autocorrect: "off", spellcheck: "false", enterkeyhint: "go" };

/** Says hello again under this identity, and keeps it if the server accepts it. */
export async function signIn(server, identity) {
  const { name } = await server.signIn(identity);
  keepIdentity({ ...identity, name });
}

/** `submit` gets an identity, and may reject with a problem. `more` are other buttons. */
export function nameForm(label, submit, ...more) {
  const name = h("input", {
    value: ownIdentity()?.name ?? "", placeholder: "Your name", "aria-label": "Your name", required: "", pattern: ".*\\S.*",
    autocomplete: "nickname", ...EXACT,
  });
  const code = h("input", {
    placeholder: "Link or recovery code", "aria-label": "Link or recovery code", autocapitalize: "characters", autocomplete: "off", ...EXACT,
  });
  const linking = h("div.field", { hidden: "" }, code,
    h("span.dim.small", "On a device that has your name, press the name on the front page, then “Link another device”. " +
      "In a terminal, run ", h("code", "solrace identity link"), ". If you have no such device, ask the server’s operator for a recovery code."));
  const askCode = () => ([linking.hidden, offer.hidden] = [false, true]);
  const offer = button("My name is on another device", () => askCode() && (name.value ? code : name).focus(), "plain");
  async function send() {
    const typed = name.value.trim();
    try {
      await submit(code.value.trim() ? linkedIdentity(typed, code.value) : identityOf(typed));
      code.value = "";
    } catch (problem) {
      if (["name", "not_allowed"].includes(problem.code)) askCode();
      throw problem;
    }
  }
  return form(send, h("div.fields", name, h("button.primary", label)), linking, h("div.others", more, offer));
}

/** Resolves once the server has accepted a name, and never if the player closes the dialog. */
export function askName(server) {
  return new Promise((resolve) => {
    async function submit(identity) {
      await signIn(server, identity);
      box.close();
      resolve();
    }
    const box = dialog("Your name",
      nameForm("Continue", submit),
      h("p.dim", "There is no password. This browser keeps a secret that makes the name yours here."));
  });
}
