// What can be done from the keyboard right now. A view offers its commands for as long as it is on screen.

import type { LucideIcon } from "lucide-react";
import { useEffect, useRef } from "react";
import { createStore } from "../state/store";
import { bindingOf, isTyping } from "./binding";
import { keysOf, rebindings } from "./shortcuts";

export interface Command {
  /** The shortcut with this id, if there is one, runs the command. */
  id: string;
  label: string;
  icon?: LucideIcon;
  run: () => void;
  isDisabled?: boolean;
  /** Leaves it out of the palette. */
  isHidden?: boolean;
}

const offers = createStore<{ current: Command[] }[]>([]);

/** Offers commands to the palette and to their shortcuts. The list may be made anew at each render. */
export function useCommands(commands: Command[]): void {
  const latest = useRef(commands);
  useEffect(() => {
    latest.current = commands;
  });
  useEffect(() => {
    offers.set([latest, ...offers.get()]);
    return () => offers.set(offers.get().filter((offer) => offer !== latest));
  }, []);
}

export function availableCommands(): Command[] {
  const commands = offers.get().flatMap((offer) => offer.current);
  return commands.filter((command) => !command.isDisabled);
}

/** Runs the command that a key press is bound to, unless a field or a popup has a better claim to the key. */
export function runShortcut(event: KeyboardEvent): void {
  const binding = bindingOf(event);
  if (!binding || event.defaultPrevented || event.isComposing) return;
  if (isWithin(event, "[role=dialog], [role=alertdialog], [role=menu]")) return;
  if (isTyping(binding) && isWithin(event, "input, textarea, select")) return;

  const command = availableCommands().find(({ id }) => keysOf(id, rebindings.get()) === binding);
  if (!command) return;
  event.preventDefault();
  command.run();
}

function isWithin(event: KeyboardEvent, selector: string): boolean {
  return event.target instanceof Element && event.target.closest(selector) !== null;
}
