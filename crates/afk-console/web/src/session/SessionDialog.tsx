// Whichever dialog a session has open.

import type { ReactNode } from "react";
import type { Session } from "../api/types";
import { readSaved, writeSaved } from "../state/store";
import { sessionTitle } from "../text/states";
import { Dialog } from "../ui/Dialog";
import { slash } from "./actions";
import { Diagnostics } from "./Diagnostics";
import { MenuDialog } from "./menus/MenuDialog";
import { Parts } from "./menus/Parts";
import { Prompt } from "./menus/Prompt";
import type { Steering } from "./useSteering";

export function SessionDialog({ session, steering }: { session: Session; steering: Steering }): ReactNode {
  const { dialog, close } = steering;

  async function shipWith(check: string): Promise<void> {
    const action = slash("ship", `--check ${quoted(check)}`);
    writeSaved(checkName(session), check);
    await steering.perform(action);
  }

  switch (dialog?.kind) {
    case undefined:
      return null;
    case "menu": {
      const { menu } = dialog;
      return (
        <MenuDialog key={menu.title} menu={menu} isBusy={steering.isActing} onAct={steering.act} onClose={close} />
      );
    }
    case "report":
      return (
        <Dialog title="This session" onClose={close}>
          <Parts parts={dialog.parts} />
        </Dialog>
      );
    case "diagnostics":
      return <Diagnostics session={session} onClose={close} />;
    case "rename":
      return (
        <Prompt
          title="Rename the session"
          label="Name"
          initial={sessionTitle(session)}
          action="Rename"
          onSubmit={(name) => steering.perform(slash("name", name))}
          onClose={close}
        />
      );
    case "checks":
      return (
        <Prompt
          title="How is this change proven?"
          description="This project names no checks. afk runs the command on a clean checkout, and lands the change only if it passes."
          label="Check command"
          initial={readSaved(checkName(session), "")}
          placeholder="npm test"
          action="Continue"
          onSubmit={shipWith}
          onClose={close}
        />
      );
  }
}

/** What the check last given for a project is kept under. */
function checkName(session: Session): string {
  return `check.${session.projectId}`;
}

/** /ship knows quotes, but no escapes. */
function quoted(command: string): string {
  const quote = ['"', "'"].find((mark) => !command.includes(mark));
  if (!quote) throw new Error("use only one kind of quote here, or put the command in a script");
  return quote + command + quote;
}
