// Offers to set up a project that has no checks, without leaving the task.

import type { ReactNode } from "react";
import type { Setup } from "../api/types";
import { Proposal } from "../project/Proposal";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";

export function SetupOffer({ onOpen }: { onOpen: () => void }): ReactNode {
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2 rounded-xl bg-hover px-4 py-3">
      <div className="min-w-0 flex-1 basis-64">
        <p className="font-medium text-sm">This project has no checks yet</p>
        <p className="text-faint text-xs">afk proposes some from its files. Or give checks below, for this run only.</p>
      </div>
      <Button onClick={onOpen}>Set up the project</Button>
    </div>
  );
}

export function SetupDialog({ setup, onClose }: { setup: Setup; onClose: () => void }): ReactNode {
  const description = "These commands prove every change. Nothing is written into the repository.";
  return (
    <Dialog title={`Set up ${setup.name}`} description={description} onClose={onClose}>
      <Proposal path={setup.root} onAccepted={onClose} />
    </Dialog>
  );
}
