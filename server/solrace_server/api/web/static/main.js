// The address chooses the page: the front page, a race by its code, or a record by its id.

import { home } from "./home.js";
import { replay, watch } from "./watch.js";

const [, target, key = ""] = location.pathname.toUpperCase().split("/");
const options = new URLSearchParams(location.search);

if (!target) home(options);
else if (target.includes("-")) replay(target, options);
else watch(target, key, options);
