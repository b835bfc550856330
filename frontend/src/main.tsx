import { render } from "preact";
import { clickOnce, holdStillUnderThePointer } from "./pressing";
import { Shell } from "./Shell";
import { startSaving } from "./state/saving";
import { startWatching } from "./state/watching";

holdStillUnderThePointer();
clickOnce();
startSaving();
startWatching();
render(<Shell />, document.getElementById("page")!);
