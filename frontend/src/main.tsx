import { render } from "preact";
import { watch } from "./files";
import { Shell } from "./Shell";
import { keepInTouch } from "./store";

render(<Shell />, document.getElementById("page")!);
keepInTouch();
watch();
