// A FreeCell race on Colyseus: progress is shared state; boards and counts of moves sit behind the
// watchers' view, so racers are sent no more than Solrace sends them.
import { Room, Server } from "@colyseus/core";
import { schema, StateView, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { CELLS, COLUMNS, deal, emptyBoard, FOUNDATIONS, play, RACERS } from "./freecell.js";

const piles = [
  ...COLUMNS.map((name) => [name, t.array("uint8")]),
  ...[...CELLS, ...FOUNDATIONS].map((name) => [name, t.uint8()]),
];
const Board = schema({ ...Object.fromEntries(piles), moves: t.uint16() }, "Board");
const Standing = schema({ home: t.uint8() }, "Standing");
const Race = schema({ standings: t.array(Standing), boards: t.array(Board).view() }, "Race");

class RaceRoom extends Room {
  state = new Race();
  patchRate = 100;
  watchers = new StateView(); // One view for all watchers, so their patch is encoded once.
  seated = 0;

  messages = {
    move(client, move, request) {
      const seat = client.userData?.seat;
      if (seat === undefined) return request.reject("not racing");
      const board = this.state.boards[seat];
      const standing = this.state.standings[seat];
      if (!play(board, standing, move)) return request.reject("illegal move");
    },
  };

  onCreate({ number }) {
    for (let seat = 0; seat < RACERS; seat++) {
      const board = new Board(emptyBoard());
      const standing = new Standing();
      deal(board, standing, number);
      this.state.boards.push(board);
      this.state.standings.push(standing);
      this.watchers.add(board);
    }
  }

  onJoin(client, { watch }) {
    if (watch || this.seated === RACERS) client.view = this.watchers;
    else client.userData = { seat: this.seated++ };
  }
}

const transport = new WebSocketTransport({ pingInterval: 20_000 });
const server = new Server({ transport, greet: false });
server.define("race", RaceRoom);
await server.listen(Number(process.argv[2]), "127.0.0.1");
