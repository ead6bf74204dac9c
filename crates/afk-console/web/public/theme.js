// Sets the chosen look before the first paint. It is a file because the content policy refuses inline scripts.

for (const [name, fallback] of Object.entries({ theme: "system", textSize: "medium" })) {
  try {
    document.documentElement.dataset[name] = JSON.parse(localStorage.getItem(`afk.${name}`)) ?? fallback;
  } catch {
    document.documentElement.dataset[name] = fallback;
  }
}
