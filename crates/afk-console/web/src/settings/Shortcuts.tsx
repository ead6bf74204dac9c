// Settings › Shortcuts: lists every shortcut, and records new keys for one.

import { clsx } from "clsx";
import { RotateCcw } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { bindingOf } from "../keys/binding";
import { keysOf, rebind, rebindingFault, rebindings, SHORTCUT_GROUPS, type Shortcut } from "../keys/shortcuts";
import { useStore } from "../state/store";
import { Button, IconButton } from "../ui/Button";
import { Kbd } from "../ui/Kbd";
import { Group, Rows } from "./layout";

export function Shortcuts(): ReactNode {
  const isAnyChanged = Object.keys(useStore(rebindings)).length > 0;
  return (
    <>
      {SHORTCUT_GROUPS.map(({ title, shortcuts }) => (
        <Group key={title} title={title}>
          <Rows>
            {shortcuts.map((shortcut) => (
              <ShortcutRow key={shortcut.id} shortcut={shortcut} />
            ))}
          </Rows>
        </Group>
      ))}
      <div className="flex items-center justify-between gap-4">
        <p className="text-faint text-xs">A single key does nothing while you are typing in a field.</p>
        {isAnyChanged && <Button onClick={() => rebindings.set({})}>Reset all</Button>}
      </div>
    </>
  );
}

function ShortcutRow({ shortcut }: { shortcut: Shortcut }): ReactNode {
  const rebound = useStore(rebindings);
  const keys = keysOf(shortcut.id, rebound) ?? shortcut.keys;
  const [isRecording, setRecording] = useState(false);
  const [fault, setFault] = useState<string>();

  function assign(binding: string): void {
    const found = rebindingFault(shortcut, binding, rebound);
    setFault(found);
    if (found) return;
    rebind(shortcut, binding);
    setRecording(false);
  }

  function stop(): void {
    setRecording(false);
    setFault(undefined);
  }

  function record(event: KeyboardEvent): void {
    const binding = bindingOf(event);
    if (!isRecording || !binding || event.key === "Tab") return;
    event.preventDefault();
    if (binding === "escape") stop();
    else assign(binding);
  }

  return (
    <li className="flex items-center gap-1 py-1 pr-2 pl-4 text-sm">
      <div className="mr-auto py-1">
        {shortcut.label}
        <p role="alert" className="text-bad text-xs">
          {fault}
        </p>
      </div>
      {keys !== shortcut.keys && (
        <IconButton
          icon={RotateCcw}
          size="sm"
          label={`Reset ${shortcut.label}`}
          onClick={() => assign(shortcut.keys)}
        />
      )}
      <Button
        variant="ghost"
        className={clsx(isRecording && "bg-accent-soft")}
        onClick={({ currentTarget }) => {
          // Safari does not focus a button that is clicked.
          currentTarget.focus();
          setRecording(true);
        }}
        onKeyDown={record}
        onBlur={stop}
      >
        <span className="sr-only">Change {shortcut.label}:</span>
        {isRecording ? <span className="text-accent-ink">Press keys, or Esc</span> : <Kbd keys={keys} />}
      </Button>
    </li>
  );
}
