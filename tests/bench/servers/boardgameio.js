// A FreeCell race on boardgame.io: all racers are active at once and see only their own board.
import { ActivePlayers, INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server, SocketIO } from "boardgame.io/dist/cjs/server.js";
import { deal, emptyBoard, play, RACERS } from "./freecell.js";

const race = {
  name: "race",
  disableUndo: true,
  turn: { activePlayers: ActivePlayers.ALL },

  setup(_, { number }) {
    const boards = Array.from({ length: RACERS }, emptyBoard);
    const standings = boards.map(() => ({}));
    boards.forEach((board, seat) => deal(board, standings[seat], number));
    return { number, standings, boards };
  },

  moves: {
    move: {
      ignoreStaleStateID: true, // Otherwise a move that crosses another racer's is dropped.
      client: false,
      move({ G, playerID }, move) {
        const board = G.boards[playerID];
        const standing = G.standings[playerID];
        if (!play(board, standing, move)) return INVALID_MOVE;
      },
    },
  },

  playerView: ({ G, playerID }) =>
    playerID == null ? G : { standings: G.standings, board: G.boards[playerID] },
};

const transport = new SocketIO({ socketOpts: { pingInterval: 20_000 } });
const server = Server({ games: [race], origins: [Origins.LOCALHOST], transport });
// run() has no host option, but hands `port` to listen() unchanged.
await server.run({ port: { port: Number(process.argv[2]), host: "127.0.0.1" } });
