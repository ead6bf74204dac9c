// Whether the command palette is open.

import { createStore } from "../state/store";

export const isPaletteOpen = createStore(false);
