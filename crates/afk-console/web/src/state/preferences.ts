// How this browser likes the console to look.

import { createSavedStore } from "./store";

export type Theme = "system" | "light" | "dark";
export type TextSize = "small" | "medium" | "large";

// `public/theme.js` reads these two before the first paint.
export const theme = createSavedStore<Theme>("theme", "system");
export const textSize = createSavedStore<TextSize>("textSize", "medium");

export const isSidebarOpen = createSavedStore("isSidebarOpen", true);
export const foldedProjects = createSavedStore<string[]>("foldedProjects", []);
