// Tries the server's websocket layer with a library that is not its own: node framing.js URL
// Prints what it saw, as JSON.

import { once } from "node:events";
import WebSocket from "ws";

const HELLO = JSON.stringify({ type: "hello", version: 1 });

async function dial(options) {
  const socket = new WebSocket(process.argv[2], "solrace.json", options);
  await once(socket, "open");
  return socket;
}

const heard = async (socket) => JSON.parse((await once(socket, "message"))[0]);

async function closed(socket) {
  const [code, reason] = await once(socket, "close");
  return [code, String(reason)];
}

async function greeted(options) {
  const socket = await dial(options);
  socket.send(HELLO);
  await heard(socket);
  return socket;
}

const trials = {
  // A byte a frame, so that characters are split too, with an empty frame and a ping among them.
  async fragments() {
    const socket = await dial();
    const hello = { type: "hello", version: 1, name: "Zoë ♠", secret: "sixteen letters!" };
    Buffer.from(JSON.stringify(hello)).forEach((byte, n) => {
      socket.send(Buffer.of(byte), { binary: false, fin: false });
      if (n === 9) socket.ping();
    });
    socket.send("", { fin: true });
    const { name } = await heard(socket);
    socket.send(JSON.stringify({ type: "get_races" }));
    return [name, (await heard(socket)).type];
  },

  async pong() {
    const socket = await greeted();
    socket.ping("are you there");
    return String((await once(socket, "pong"))[0]);
  },

  async answering_pings() {
    const socket = await greeted();
    for (let n = 0; n < 2; n++) await once(socket, "ping");
    return socket.readyState === WebSocket.OPEN;
  },

  ignoring_pings: async () => closed(await greeted({ autoPong: false })),

  async we_close() {
    const socket = await greeted();
    socket.close(1001, "bedtime");
    return closed(socket);
  },

  async server_closes() {
    const socket = await dial();
    socket.send(JSON.stringify({ type: "hello", version: 0 }));
    return closed(socket);
  },

  async largest() {
    const socket = await dial();
    socket.send(HELLO.padEnd(8192));
    return (await heard(socket)).type;
  },

  async oversized() {
    const socket = await dial();
    socket.send(HELLO.padEnd(8193));
    return (await closed(socket))[0];
  },

  async oversized_in_fragments() {
    const socket = await dial();
    for (let n = 0; n < 3; n++) socket.send(" ".repeat(4000), { fin: false });
    return (await closed(socket))[0];
  },
};

const seen = await Promise.all(Object.entries(trials).map(async ([name, run]) => [name, await run()]));
process.stdout.write(JSON.stringify(Object.fromEntries(seen)), () => process.exit());
