// How the console is bundled.

import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react(), tailwindcss()],
  // The content policy refuses fonts and scripts in data: URLs.
  build: { assetsInlineLimit: 0, reportCompressedSize: false },
  server: {
    // The hub compares Origin with Host, so both must stay as the browser sent them.
    proxy: { "/api": { target: process.env.AFK_HUB ?? "http://127.0.0.1:4321", changeOrigin: false, ws: true } },
  },
});
