// A room with a date: planning one, changing it, and showing its time in the reader's zone.

import { closingButton, confirm, dialog, field, form, h, select, toggle } from "./dom.js";
import { seasonField } from "./seasons.js";
import { counted, ENTRY_RULES, gameTitle, sentence } from "./words.js";

const MINUTE = 60_000, HOUR = 60 * MINUTE, DAY = 24 * HOUR;
const DATE = new Intl.DateTimeFormat(undefined, {
  weekday: "long", day: "numeric", month: "long", hour: "numeric", minute: "2-digit", timeZoneName: "short",
});

export const dateText = ({ starts }) => DATE.format(new Date(starts));

export function repeatText(days) {
  const [count, unit] = days % 7 ? [days, "day"] : [days / 7, "week"];
  return count > 0 && `every ${count === 1 ? unit : counted(count, unit)}`;
}

/** `left` counts down on the server's word, so a wrong clock here does no harm. This one runs through sleep. */
export const timed = (fixture) => fixture && { ...fixture, at: Date.now() + fixture.left };

export const awaitsDate = ({ fixture }) => Boolean(fixture) && !fixture.begun;

/** Until an hour before its time, there is nothing to do there but read the date. */
export const isFarOff = (room) => awaitsDate(room) && room.fixture.at - Date.now() > HOUR;

function countdown({ at }) {
  const left = at - Date.now() + 999;
  if (left < 1000) return "Starts as soon as two people are here";
  const parts = [[left / DAY, "d"], [(left % DAY) / HOUR, "h"], [(left % HOUR) / MINUTE, "min"], [(left % MINUTE) / 1000, "s"]];
  const first = parts.findIndex(([figure]) => figure >= 1);
  return `Starts in ${parts.slice(first, first + 2).map(([figure, unit]) => `${Math.floor(figure)} ${unit}`).join(" ")}`;
}

/** Takes a lobby or a listing. An overlay must not hold the code, so it gets no `link`. */
export function datePanel({ fixture, on_hold }, link) {
  const { schedule } = fixture;
  return h("div.date", { "data-key": "date" },
    h("h2", dateText(fixture)),
    h("p", { role: "timer" }, sentence(on_hold && fixture.at < Date.now() ? "On hold" : countdown(fixture), repeatText(schedule.every))),
    link && h("a", { href: `/fixture.ics?${new URLSearchParams({ link, ...schedule })}`, download: "" }, "Add to calendar"));
}

/** Swedish dates are written as the input wants them. */
const onClocksOf = (timeZone, time) => new Date(time).toLocaleString("sv", { timeZone }).slice(0, 16).replace(" ", "T");

function scheduleFields({ at, zone, every }) {
  const repeats = [...new Set([0, 1, 7, 14, 21, 28, every])].map((days) => [days, repeatText(days) || "once"]);
  return [
    field("Date and time", h("input", { type: "datetime-local", name: "at", value: at, required: "" })),
    h("div.grid",
      field("Repeat", select({ name: "every" }, repeats, every)),
      field("Time zone or city", h("input", { name: "zone", value: zone, required: "", autocapitalize: "off" }))),
  ];
}

const scheduleOf = ({ at, zone, every }) => ({ at: at.value, zone: zone.value, every: +every.value });

/** The room is opened from here, so a refusal leaves the form as it was typed. */
export async function planFixture(server, game) {
  const zone = DATE.resolvedOptions().timeZone, at = onClocksOf(zone, Date.now() + DAY).replace(/T.*/, "T20:00");
  async function submit({ elements: inputs }) {
    const settings = { games: [game], rounds: +inputs.rounds.value, season: inputs.season?.value ?? "", public: inputs.public.checked };
    const request = { type: "open", settings, schedule: scheduleOf(inputs), entry: inputs.entry.value, racing: inputs.racing.checked };
    location.assign(`/${(await server.ask(request, "lobby")).code}`);
  }
  const { locked, ...rules } = ENTRY_RULES;
  dialog("Plan a race night", form(submit,
    h("p.dim", `You get a link to post now, and ${gameTitle(game)} starts there by itself. You can change the games and all else later.`),
    scheduleFields({ at, zone, every: 7 }),
    h("div.grid",
      field("Rounds", h("input", { name: "rounds", type: "number", min: 1, value: 3, required: "" })),
      field("Entry", select({ name: "entry" }, Object.entries(rules), "open"))),
    await seasonField(server, ""),
    toggle("racing", "I will race too", true), toggle("public", "Public: listed on the front page", false),
    h("button.primary", "Make the link")));
}

/** For the owner. */
export function editFixture(room) {
  const { fixture, mid_match: midMatch } = room.stage.lobby, { schedule } = fixture;
  async function submit({ elements }) {
    await room.command({ type: "reschedule", schedule: scheduleOf(elements) });
    box.close();
  }
  const skip = () => confirm("Skip the next date?", "The link then shows the one after it.", "Skip it", () => room.send({ type: "skip_date" }));
  const lost = ["All of its dates go, and its link stops working. Results stay.", midMatch && " The match under way stops here."];
  const cancel = () => confirm("Cancel this fixture?", lost, "Cancel it", () => room.send({ type: "close_room" }));
  const box = dialog("Date",
    form(submit,
      scheduleFields({ ...schedule, at: fixture.begun ? schedule.at : onClocksOf(schedule.zone, fixture.starts) }),
      h("p.dim.small", "The link stays the same. Calendar files that people have saved do not change, so tell them."),
      h("button.primary", "Use this date")),
    h("div.buttons", schedule.every > 0 && closingButton("Skip the next date", skip), closingButton("Cancel the fixture", cancel, "danger")));
}
