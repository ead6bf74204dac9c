// Builds the service worker, and tells it which files make up this version of the console.

import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { type Plugin, transformWithOxc } from "vite";

const SOURCE = "worker/sw.ts";

export function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    apply: "build",
    enforce: "post",
    async generateBundle(_options, bundle): Promise<void> {
      const hash = createHash("sha256");
      const copied = readdirSync("public").sort();
      for (const name of copied) hash.update(readFileSync(`public/${name}`));
      for (const file of Object.values(bundle)) hash.update(file.type === "chunk" ? file.code : file.source);

      const names = [...copied, ...Object.keys(bundle)];
      const files = names.map((name) => (name === "index.html" ? "/" : `/${name}`));
      const facts = { version: hash.digest("hex").slice(0, 12), files };
      const { code } = await transformWithOxc(readFileSync(SOURCE, "utf8"), SOURCE);
      this.emitFile({ type: "asset", fileName: "sw.js", source: `const BUNDLE = ${JSON.stringify(facts)};\n${code}` });
    },
  };
}
