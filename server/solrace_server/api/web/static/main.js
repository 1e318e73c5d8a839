// The address chooses the page: the front page, a room by its code, or a record by its id.

import { CODE_HINT, readTarget } from "./address.js";
import { home } from "./home.js";
import { Stage } from "./stage.js";
import { deadEnd, replay, watch } from "./watch.js";

const target = readTarget(location.pathname.slice(1));
const options = new URLSearchParams(location.search);

if (location.pathname === "/") home(options);
else if (!target) deadEnd(new Stage(options), `This link names no race. ${CODE_HINT}; check that you have all of it`);
else if (target.id) replay(new Stage(options), target);
else watch(new Stage(options), target);
