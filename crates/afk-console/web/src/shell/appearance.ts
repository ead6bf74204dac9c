// Keeps the document in the theme and text size that were chosen.

import { textSize, theme } from "../state/preferences";

export function followAppearance(): void {
  theme.subscribe(apply);
  textSize.subscribe(apply);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", apply);
  apply();
}

function apply(): void {
  document.documentElement.dataset.theme = theme.get();
  document.documentElement.dataset.textSize = textSize.get();
  // The installed app's title bar and a phone's status bar continue the page's background.
  const background = getComputedStyle(document.body).backgroundColor;
  document.querySelector("meta[name=theme-color]")?.setAttribute("content", background);
}
