// The address chooses the page: the front page, a season, a room or a challenge by its code, or a record by its id.

import { CODE_HINT, readSeason, readTarget } from "./address.js";
import { home } from "./home.js";
import { deadEnd, replay } from "./records.js";
import { Room } from "./room.js";
import { seasonPage } from "./seasons.js";
import { Stage } from "./stage.js";

const target = readTarget(location.pathname.slice(1));
const season = readSeason(location.pathname);
const options = new URLSearchParams(location.search);

if (history.state?.entry) new Room(new Stage(options), {});
else if (location.pathname === "/") home(options);
else if (season !== null) seasonPage(season);
else if (!target) deadEnd(new Stage(options), `This link names no race. ${CODE_HINT}; check that you have all of it`);
else if (target.id) replay(new Stage(options), target, options.has("solution"));
else new Room(new Stage(options), target);
