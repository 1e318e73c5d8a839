// Each racer's best progress over time.

import { fill, svg } from "./dom.js";
import { clock, crewText } from "./words.js";

const SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 6 * 3600, 24 * 3600];
const SHORTEST = 10_000;
const NAMED = 10, NAME_HEIGHT = 16, LETTER_WIDTH = 8;

/** Draws into `element`, at its size. `span` is the race's whole length, where that is known. */
export function drawChart(element, race, entries, focus, span) {
  const { clientWidth: width, clientHeight: height } = element, { goal } = race.info;
  const named = width > 520, now = race.ms;
  const end = ({ outcome, ms }) => (outcome === "playing" ? now : ms);
  const latest = Math.max(...entries.map(({ standing }) => end(standing)));
  const length = span || Math.max(race.results ? 1000 : SHORTEST, latest);
  const top = 10, bottom = height - 22;
  // As many leaders are named as there is height for, and the racer in focus is always one of them.
  const most = named ? Math.min(NAMED, Math.floor((bottom - top) / NAME_HEIGHT)) : NAMED;
  const leading = entries.filter(({ n }, at) => at < most || n === focus);
  const longest = Math.max(...leading.map(({ standing }) => crewText(standing).length));
  const left = 30, right = width - 18 - (named ? Math.min(width / 3, longest * LETTER_WIDTH) : 0);
  const x = (ms) => (left + ((right - left) * ms) / length).toFixed(1);
  const best = ({ standing }) => standing.curve.at(-1)[1];
  // Early in a live race the scale stops short of the goal, or the lines would lie on each other.
  const highest = span ? goal : Math.max(...entries.map(best));
  const ceiling = [goal / 4, goal / 2].map((level) => 4 * Math.ceil(level / 4)).find((level) => level > highest) ?? goal;
  const y = (progress) => bottom - ((bottom - top) * progress) / ceiling;

  const parts = [];
  for (const share of height > 240 ? [0, 0.25, 0.5, 0.75, 1] : [0, 0.5, 1]) {
    const level = Math.round(ceiling * share);
    parts.push(
      svg("path.grid", { d: `M${left} ${y(level)}H${right}` }),
      svg("text", { x: left - 7, y: y(level) + 4, "text-anchor": "end" }, level));
  }
  const tick = 1000 * (SECONDS.find((s) => (1000 * s * (right - left)) / length >= 56) ?? length);
  for (let ms = 0; ms <= length; ms += tick) {
    parts.push(svg("text", { x: x(ms), y: height - 5, "text-anchor": "middle" }, clock(ms)));
  }

  // The leaders are drawn over the rest, and the racer in focus over all.
  for (const entry of [...entries].reverse().sort((a, b) => (a.n === focus) - (b.n === focus))) {
    const { n, standing, ghost, colour } = entry;
    const steps = standing.curve.map(([ms, level], at) => `${at ? `H${x(ms)}V` : `M${x(ms)} `}${y(level)}`);
    const kind = n === focus ? ".focus" : ghost ? ".ghost" : leading.includes(entry) ? "" : ".far";
    parts.push(svg(`g.curve${kind}`, { "--colour": colour },
      svg("path", { d: `${steps.join("")}H${x(end(standing))}` }),
      svg("circle", { cx: x(end(standing)), cy: y(best(entry)), r: 3.5 })));
  }

  let above = -Infinity;
  (named ? leading : []).sort((a, b) => best(b) - best(a)).forEach((entry, at, all) => {
    const lowest = bottom - NAME_HEIGHT * (all.length - 1 - at);
    above = Math.min(Math.max(y(best(entry)), above + NAME_HEIGHT), lowest);
    const place = { x: +x(latest) + 12, y: above + 4, "--colour": entry.colour };
    parts.push(svg("text.who", place, crewText(entry.standing)));
  });
  fill(element, svg("svg", { width, height, role: "img", "aria-label": "Progress over time" }, parts));
}
