// How the console is bundled.

import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { firstLoadBudget } from "./tooling/budget.ts";
import { serviceWorker } from "./tooling/serviceWorker.ts";

export default defineConfig({
  plugins: [react(), tailwindcss(), serviceWorker(), firstLoadBudget(300_000)],
  // The content policy refuses fonts and scripts in data: URLs.
  build: { assetsInlineLimit: 0, reportCompressedSize: false },
  server: {
    // The hub compares Origin with Host, so both must stay as the browser sent them.
    proxy: { "/api": { target: process.env.AFK_HUB ?? "http://127.0.0.1:4321", changeOrigin: false, ws: true } },
  },
});
