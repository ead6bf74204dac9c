// All that can be done to a session, in its header's menu and in the command palette.

import { useMutation } from "@tanstack/react-query";
import {
  Activity,
  Archive,
  ArchiveRestore,
  CircleDot,
  Cpu,
  Download,
  Ellipsis,
  GitFork,
  History,
  KeyRound,
  MessageSquare,
  Pencil,
  Rocket,
  Shield,
  Shrink,
  Square,
} from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { api, unwrap } from "../api/client";
import { EXPORT_FORMATS, exportSession } from "../api/files";
import type { Session } from "../api/types";
import type { Slash } from "../content/protocol";
import { type Command, useCommands } from "../keys/commands";
import { Button, IconButton } from "../ui/Button";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu";
import { toastError } from "../ui/toast";
import { send, slash } from "./actions";
import { focusCard } from "./Card";
import { focusComposer } from "./composer/draft";
import { isBusy, type Steering } from "./useSteering";

interface SessionMenuProps {
  session: Session;
  steering: Steering;
  hasChanges: boolean;
}

export function SessionMenu({ session, steering, hasChanges }: SessionMenuProps): ReactNode {
  const shelve = useShelving(session);
  const isLocked = session.isArchived || Boolean(session.runId);

  function bySlash(name: Slash, command: Pick<Command, "label" | "icon" | "isDisabled">): Command {
    return { ...command, id: name, isDisabled: isLocked || command.isDisabled, run: () => steering.act(slash(name)) };
  }

  const ship = bySlash("ship", { label: "Ship the changes", icon: Rocket, isDisabled: isBusy(session) || !hasChanges });
  const groups: Command[][] = [
    [
      { id: "rename", label: "Rename", icon: Pencil, isDisabled: isLocked, run: () => steering.open("rename") },
      bySlash("rewind", { label: "Rewind", icon: History, isDisabled: isBusy(session) }),
      bySlash("fork", { label: "Fork", icon: GitFork, isDisabled: isBusy(session) }),
      bySlash("compact", { label: "Compact", icon: Shrink, isDisabled: isBusy(session) }),
    ],
    [
      bySlash("permissions", { label: "Permissions", icon: KeyRound }),
      { id: "diagnostics", label: "Diagnostics", icon: Activity, run: () => steering.open("diagnostics") },
    ],
    EXPORT_FORMATS.map(({ format, label }) => ({
      id: `export-${format}`,
      label: `Export as ${label}`,
      icon: Download,
      run: () => exportSession(session.id, format).catch(toastError),
    })),
    [
      session.isArchived
        ? { id: "restore", label: "Restore", icon: ArchiveRestore, run: shelve }
        : { id: "archive", label: "Archive", icon: Archive, isDisabled: isBusy(session), run: shelve },
    ],
  ];
  useCommands([
    { id: "request", label: "Go to what waits for you", icon: CircleDot, isDisabled: !session.request, run: focusCard },
    {
      id: "stop",
      label: "Stop the agent",
      icon: Square,
      isDisabled: isLocked || !isBusy(session),
      run: () => steering.act(send({ type: "stop" })),
    },
    ship,
    { id: "write", label: "Write a message", icon: MessageSquare, isDisabled: isLocked, run: focusComposer },
    bySlash("model", { label: "Change the model", icon: Cpu }),
    bySlash("mode", { label: "Change the permission mode", icon: Shield }),
    ...groups.flat(),
  ]);

  return (
    <>
      {hasChanges && !isLocked && (
        <Button size="sm" icon={Rocket} disabled={ship.isDisabled} onClick={ship.run} className="mr-1">
          Ship
        </Button>
      )}
      <CommandMenu label="Session actions" groups={groups} />
    </>
  );
}

export function CommandMenu({ label, groups }: { label: string; groups: Command[][] }): ReactNode {
  return (
    <Menu trigger={<IconButton icon={Ellipsis} label={label} />}>
      {groups.map((group, index) => (
        <Fragment key={group[0]?.id}>
          {index > 0 && <MenuSeparator />}
          {group.map((command) => (
            <MenuItem key={command.id} icon={command.icon} disabled={command.isDisabled} onClick={command.run}>
              {command.label}
            </MenuItem>
          ))}
        </Fragment>
      ))}
    </Menu>
  );
}

/** Archives the session, or restores it if it is archived. */
export function useShelving({ id, isArchived }: Session): () => void {
  const path = isArchived ? "/sessions/{id}/restore" : "/sessions/{id}/archive";
  const { mutate } = useMutation({ mutationFn: () => unwrap(api.POST(path, { params: { path: { id } } })) });
  return () => mutate();
}
