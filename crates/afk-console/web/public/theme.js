// Sets the chosen theme before the first paint. It is a file because the content policy refuses inline scripts.

try {
  document.documentElement.dataset.theme = JSON.parse(localStorage.getItem("afk.theme")) ?? "system";
} catch {
  document.documentElement.dataset.theme = "system";
}
