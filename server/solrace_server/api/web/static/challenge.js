// A challenge's link: the offer of one try, or its table for somebody who has had theirs.

import { h } from "./dom.js";
import { nameForm } from "./names.js";
import { attemptsTable } from "./tables.js";
import { AIMS, counted } from "./words.js";

/** `accept` gets an identity. */
export function challengePanel(challenge, accept) {
  const { sender, title, score, attempts, played } = challenge;
  return h("div.challenge", { "data-key": "challenge" },
    h("h2", h("bdi", sender), played ? `’s challenge at ${title}` : ` challenges you at ${title}`),
    played
      ? [h("p.dim", counted(attempts, "attempt")), h("div.sheet", attemptsTable(challenge))]
      : [
        h("p.dim", `You get one try at the same deal, and ${AIMS[score]}. It starts when you accept.`),
        h("div.joining", nameForm("Accept", accept)),
      ]);
}
