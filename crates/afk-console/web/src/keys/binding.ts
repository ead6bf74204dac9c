// Key bindings as text, such as "mod+shift+k": read from a key press, and shown as keycaps.

export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const IS_APPLE = /Mac|iPhone|iPad/.test(globalThis.navigator?.userAgent ?? "");

const MODIFIER_KEYS = new Set(["Control", "Meta", "Alt", "AltGraph", "Shift", "CapsLock"]);
const KEY_NAMES: Record<string, string> = { " ": "space", "+": "plus" };

const CAPS: Record<string, string> = {
  mod: "Ctrl",
  escape: "Esc",
  enter: "↵",
  plus: "+",
  arrowup: "↑",
  arrowdown: "↓",
  arrowleft: "←",
  arrowright: "→",
};
const APPLE_CAPS: Record<string, string> = { ...CAPS, mod: "⌘", ctrl: "⌃", alt: "⌥", shift: "⇧" };

/** `null` while only modifiers are down. "mod" is Command on Apple's systems and Control elsewhere. */
export function bindingOf(press: KeyPress, isApple: boolean = IS_APPLE): string | null {
  if (!press.key || MODIFIER_KEYS.has(press.key)) return null;
  const key = keyOf(press);
  // Shift is how "?" is typed, and which symbols need it depends on the layout.
  const isSymbol = press.key.length === 1 && !/^([a-z]|space)$/.test(key);
  const parts = [
    (isApple ? press.metaKey : press.ctrlKey) && "mod",
    isApple ? press.ctrlKey && "ctrl" : press.metaKey && "meta",
    press.altKey && "alt",
    press.shiftKey && !isSymbol && "shift",
    key,
  ];
  return parts.filter(Boolean).join("+");
}

/** Whether a text field would use the binding for itself. */
export function isTyping(binding: string): boolean {
  return !/^(mod|ctrl|meta|alt)\+|^(escape|f\d+)$/.test(binding);
}

export function keycaps(binding: string, isApple: boolean = IS_APPLE): string[] {
  const caps = isApple ? APPLE_CAPS : CAPS;
  return binding.split("+").map((part) => caps[part] ?? part.charAt(0).toUpperCase() + part.slice(1));
}

function keyOf(press: KeyPress): string {
  // Option+K types "˚" on a Mac, and a Cyrillic layout has no "k" at all.
  const isForeign = !/^[ -~]+$/.test(press.key) || press.key === "Dead";
  if (isForeign && press.code.startsWith("Key")) return press.code.slice(3).toLowerCase();
  return KEY_NAMES[press.key] ?? press.key.toLowerCase();
}
