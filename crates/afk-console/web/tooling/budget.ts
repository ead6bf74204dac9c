// Fails the build if any page needs more JavaScript than it is allowed before it can be shown.

import { gzipSync } from "node:zlib";
import type { Plugin, Rolldown } from "vite";

export function firstLoadBudget(limitBytes: number): Plugin {
  return {
    name: "first-load-budget",
    apply: "build",
    writeBundle(_options, bundle): void {
      const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
      const entries = chunks.filter((chunk) => chunk.isEntry);
      const sizes = new Map(chunks.map((chunk) => [chunk, gzipSync(chunk.code).length]));
      const pages = chunks.filter((chunk) => chunk.isDynamicEntry && chunk.name.endsWith("Page"));
      if (pages.length === 0) this.error("found no page to measure: their modules must be named *Page");

      for (const page of pages) {
        const needed = withImports([...entries, page], chunks);
        const bytes = needed.reduce((sum, chunk) => sum + (sizes.get(chunk) ?? 0), 0);
        const report = `${page.name} first loads ${Math.ceil(bytes / 1000)} kB of JavaScript, gzipped`;
        if (bytes > limitBytes) this.error(`${report}; the limit is ${limitBytes / 1000} kB`);
        this.info(report);
      }
    },
  };
}

function withImports(start: Rolldown.OutputChunk[], all: Rolldown.OutputChunk[]): Rolldown.OutputChunk[] {
  const found = new Set(start);
  // A set's iterator also visits what is added on the way.
  for (const chunk of found) {
    for (const other of all) if (chunk.imports.includes(other.fileName)) found.add(other);
  }
  return [...found];
}
