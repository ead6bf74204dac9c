// The languages that are highlighted, each fetched when it is first seen.

import type { LanguageFn } from "highlight.js";

interface Language {
  /** What a code fence may call it, and how its files' names end. */
  readonly names: string;
  readonly load: () => Promise<{ default: LanguageFn }>;
}

export const LANGUAGES = {
  bash: { names: "sh zsh shell console", load: () => import("highlight.js/lib/languages/bash") },
  cpp: { names: "c h cc cxx hpp c++", load: () => import("highlight.js/lib/languages/cpp") },
  csharp: { names: "cs c#", load: () => import("highlight.js/lib/languages/csharp") },
  css: { names: "scss less", load: () => import("highlight.js/lib/languages/css") },
  diff: { names: "patch", load: () => import("highlight.js/lib/languages/diff") },
  dockerfile: { names: "docker", load: () => import("highlight.js/lib/languages/dockerfile") },
  go: { names: "golang", load: () => import("highlight.js/lib/languages/go") },
  ini: { names: "toml cfg", load: () => import("highlight.js/lib/languages/ini") },
  java: { names: "groovy", load: () => import("highlight.js/lib/languages/java") },
  json: { names: "jsonc jsonl", load: () => import("highlight.js/lib/languages/json") },
  kotlin: { names: "kt kts", load: () => import("highlight.js/lib/languages/kotlin") },
  makefile: { names: "make mk", load: () => import("highlight.js/lib/languages/makefile") },
  markdown: { names: "md mdx", load: () => import("highlight.js/lib/languages/markdown") },
  php: { names: "phtml", load: () => import("highlight.js/lib/languages/php") },
  python: { names: "py pyi", load: () => import("highlight.js/lib/languages/python") },
  ruby: { names: "rb gemfile", load: () => import("highlight.js/lib/languages/ruby") },
  rust: { names: "rs", load: () => import("highlight.js/lib/languages/rust") },
  sql: { names: "psql", load: () => import("highlight.js/lib/languages/sql") },
  swift: { names: "swiftinterface", load: () => import("highlight.js/lib/languages/swift") },
  typescript: {
    names: "ts tsx mts cts javascript js jsx mjs cjs",
    load: () => import("highlight.js/lib/languages/typescript"),
  },
  xml: { names: "html svg vue svelte", load: () => import("highlight.js/lib/languages/xml") },
  yaml: { names: "yml", load: () => import("highlight.js/lib/languages/yaml") },
} satisfies Record<string, Language>;

export type LanguageName = keyof typeof LANGUAGES;

const BY_NAME = new Map<string, LanguageName>();
for (const language of Object.keys(LANGUAGES) as LanguageName[]) {
  for (const name of [language, ...LANGUAGES[language].names.split(" ")]) {
    BY_NAME.set(name, language);
  }
}

/** `hint` is a code fence's label or a file's path. */
export function languageOf(hint: string | null | undefined): LanguageName | null {
  const name = hint?.toLowerCase().split(/[./]/).at(-1);
  return BY_NAME.get(name ?? "") ?? null;
}
