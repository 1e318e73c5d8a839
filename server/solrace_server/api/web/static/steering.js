// Which boards a viewer sees: the one that they picked, or else the leaders.

/** The boards on show are chosen this seldom, or a close race would flicker. */
const DWELL = 2000;

export class Steering {
  /** The name at the board that the viewer picked; null follows the leader. A name outlasts a round. */
  picked;
  /** The number of the first board on show. */
  focus = 0;
  zoomed;
  charting = false;
  /** Whether a new order is waiting for its turn. */
  lagging = false;
  #held = { order: [], until: 0 };

  constructor(racer, zoomed) {
    [this.picked, this.zoomed] = [racer?.trim().toLowerCase() ?? null, zoomed];
  }

  pick(race, n) {
    [this.picked, this.focus] = [race.standings[n].players[0].name.toLowerCase(), n];
  }

  /** To the next racer up or down the standings. */
  move(race, by) {
    const order = race.entries().filter(({ ghost }) => !ghost).map(({ n }) => n);
    this.pick(race, order.at((order.indexOf(this.focus) + by) % order.length));
  }

  toggleFollowing(race) {
    if (this.picked === null) this.pick(race, this.focus);
    else this.picked = null;
  }

  /** The next order is taken at once. */
  hurry() {
    this.#held.until = 0;
  }

  /** The entries in order of interest: the one picked, then the leaders among those still playing. */
  choose(race, entries, now) {
    const interest = ({ standing: { players, outcome } }) =>
      players.some(({ name }) => name.toLowerCase() === this.picked) ? 2 : +(outcome === "playing");
    const order = entries.filter(({ ghost }) => !ghost).sort((a, b) => interest(b) - interest(a)).map(({ n }) => n);
    const held = this.#held, differs = String(order) !== String(held.order);
    const due = race.info !== held.info || (differs && (race.results || now >= held.until));
    if (due) [this.#held, this.focus] = [{ order, until: now + DWELL, info: race.info }, order[0]];
    this.lagging = differs && !due;
    const shown = this.#held.order.map((n) => entries.find((entry) => entry.n === n));
    return this.zoomed ? shown.slice(0, 1) : shown;
  }
}
