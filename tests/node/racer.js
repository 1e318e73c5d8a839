// Joins a race of Clock and wins it: node racer.js ws://HOST:PORT CODE [NAME]
// Clock has no choices, so on a proven deal "d" is always the move. See docs/protocol.md.

import { randomUUID } from "node:crypto";
import WebSocket from "ws";

const [url, code, name = "Node"] = process.argv.slice(2);
const socket = new WebSocket(url, "solrace.json");
const send = (message) => socket.send(JSON.stringify(message));
let board, last, goal;

const draw = () => last < goal && send([++last, "d"]);

function fail(why) {
  console.error(why);
  process.exit(1);
}

const handlers = {
  welcome: () => send({ type: "join", code }),
  race: (race) => (goal = race.goal),
  seat(seat) {
    ({ board, last } = seat);
    draw();
  },
  results({ standings }) {
    const { outcome, moves, place } = standings[board];
    console.log(`${outcome} in ${moves} moves, place ${place}`);
    socket.close();
  },
  refused: ({ why }) => fail(why),
  problem: ({ text }) => fail(text),
};

socket.on("open", () => send({ type: "hello", version: 1, name, secret: randomUUID(), bot: true }));
socket.on("message", (data) => {
  const message = JSON.parse(data);
  if (!Array.isArray(message)) handlers[message.type]?.(message);
  else if (message[0]) draw();
});
