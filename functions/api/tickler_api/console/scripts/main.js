// Signs in, then starts the console.

import { ignoreRepeatedPresses } from "../components/button.js";
import { startBoard } from "../views/board.js";
import { askForKey } from "../views/sign-in.js";
import { takeLink } from "./credentials.js";
import { startPolling } from "./polling.js";
import { state } from "./state.js";

ignoreRepeatedPresses();
takeLink();
// A link pasted into a tab that already shows the console loads no page.
addEventListener("hashchange", () => takeLink() && location.reload());

state.me = await askForKey();
startBoard();
startPolling();
