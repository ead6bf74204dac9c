// What can be done to a session from History: archive, restore, export and delete.

import { useMutation } from "@tanstack/react-query";
import { Archive, ArchiveRestore, Download, Ellipsis, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { queryClient } from "../api/cache";
import { api, unwrap } from "../api/client";
import { EXPORT_FORMATS, exportSession } from "../api/files";
import { refreshLists } from "../api/live";
import type { Session } from "../api/types";
import { sessionTitle } from "../text/states";
import { IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu";
import { toast, toastError } from "../ui/toast";

export function SessionMenu({ session }: { session: Session }): ReactNode {
  const { id, isArchived } = session;
  const [isDeleting, setDeleting] = useState(false);
  // A run's own session lives and dies with its run.
  const isOwn = !session.runId;

  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={`More for ${sessionTitle(session)}`} />}>
        {isOwn && (
          <MenuItem icon={isArchived ? ArchiveRestore : Archive} onClick={() => setArchived(id, !isArchived)}>
            {isArchived ? "Restore" : "Archive"}
          </MenuItem>
        )}
        {EXPORT_FORMATS.map(({ format, label }) => (
          <MenuItem key={format} icon={Download} onClick={() => exportSession(id, format).catch(toastError)}>
            Export as {label}
          </MenuItem>
        ))}
        {isOwn && <MenuSeparator />}
        {isOwn && (
          <MenuItem icon={Trash2} isDanger onClick={() => setDeleting(true)}>
            Delete
          </MenuItem>
        )}
      </Menu>
      {isDeleting && <ConfirmDelete session={session} onClose={() => setDeleting(false)} />}
    </>
  );
}

function ConfirmDelete({ session, onClose }: { session: Session; onClose: () => void }): ReactNode {
  const remove = useMutation({
    mutationFn: () => unwrap(api.DELETE("/sessions/{id}", { params: { path: { id: session.id } } })),
    onSuccess: () => {
      toast("Session deleted.");
      refreshHistory();
    },
    onSettled: onClose,
  });
  const checkout = session.isIsolated ? " So will its checkout, with any changes that have not been shipped." : "";
  return (
    <Confirm
      title="Delete this session?"
      description={`The transcript of “${sessionTitle(session)}” will be gone for good.${checkout}`}
      action="Delete"
      isBusy={remove.isPending}
      onConfirm={() => remove.mutate()}
      onClose={onClose}
    />
  );
}

/** Not a hook, because the row has left the list by the time its toast is used to undo. */
export async function setArchived(id: string, isArchived: boolean): Promise<void> {
  const path = isArchived ? "/sessions/{id}/archive" : "/sessions/{id}/restore";
  try {
    await unwrap(api.POST(path, { params: { path: { id } } }));
  } catch (error) {
    return toastError(error);
  }
  refreshHistory();
  const action = { label: "Undo", run: () => setArchived(id, !isArchived) };
  toast(isArchived ? "Session archived." : "Session restored.", { action });
}

function refreshHistory(): void {
  void refreshLists();
  void queryClient.invalidateQueries({ queryKey: ["search"] });
}
