// Joins a race of Clock and wins it: node racer.js ws://HOST:PORT CODE [NAME]
// On a proven deal "d" is always the move, so docs/protocol.md is all that this needs to know.

import { randomBytes } from "node:crypto";
import WebSocket from "ws";

const [url, code, name = "Node"] = process.argv.slice(2);
const socket = new WebSocket(url, "solrace.json");
const send = (message) => socket.send(JSON.stringify(message));

let board;
let number;
let over = false;

// One move at a time, paced to stay under the server's 100 messages a second.
const draw = () => setTimeout(() => over || send([++number, "d"]), 12);

function fail(why) {
  console.error(why);
  process.exit(1);
}

const handlers = {
  welcome: () => send({ type: "join", code }),
  seat(seat) {
    ({ board, last: number } = seat);
    draw();
  },
  done: (done) => (over ||= done.board === board),
  results({ standings }) {
    const { outcome, moves, place } = standings[board];
    console.log(`${outcome} in ${moves} moves, place ${place}`);
    socket.close();
  },
  problem: ({ text }) => fail(text),
  refused: ({ why }) => over || fail(why),
};

socket.on("open", () => {
  send({ type: "hello", version: 1, name, secret: randomBytes(16).toString("hex"), bot: true });
});
socket.on("message", (data) => {
  const message = JSON.parse(data);
  if (!Array.isArray(message)) handlers[message.type]?.(message);
  else if (message[0] > 0) draw();
});
