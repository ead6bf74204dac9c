// Reading key presses on different systems and layouts.

import { expect, test } from "vitest";
import { bindingOf, isTyping, type KeyPress, keycaps } from "./binding";

function press(key: string, more: Partial<KeyPress> = {}) {
  return { key, code: "", ctrlKey: false, metaKey: false, altKey: false, shiftKey: false, ...more };
}

test("mod is Command on a Mac and Control elsewhere", () => {
  expect(bindingOf(press("k", { metaKey: true }), true)).toBe("mod+k");
  expect(bindingOf(press("k", { ctrlKey: true }), true)).toBe("ctrl+k");
  expect(bindingOf(press("k", { ctrlKey: true }), false)).toBe("mod+k");
  expect(keycaps("mod+shift+k", true)).toEqual(["⌘", "⇧", "K"]);
  expect(keycaps("mod+plus", false)).toEqual(["Ctrl", "+"]);
});

test("shift counts for a letter, and not for a symbol that needs it", () => {
  expect(bindingOf(press("S", { shiftKey: true }))).toBe("shift+s");
  expect(bindingOf(press("?", { shiftKey: true }))).toBe("?");
  expect(bindingOf(press("Shift", { shiftKey: true }))).toBeNull();
});

test("a key that types no Latin letter is known by its place", () => {
  expect(bindingOf(press("л", { code: "KeyK", ctrlKey: true }), false)).toBe("mod+k");
  expect(bindingOf(press("˚", { code: "KeyK", altKey: true }), true)).toBe("alt+k");
});

test("a text field keeps the keys that it could use", () => {
  expect(["c", "shift+s", "?", "mod+k", "escape", "f2"].filter(isTyping)).toEqual(["c", "shift+s", "?"]);
});
