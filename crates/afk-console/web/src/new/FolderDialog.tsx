// Browses the folders of the machine that afk runs on.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronRight, CornerLeftUp, FolderGit2, FolderIcon, House } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "../api/client";
import { useShortPath } from "../api/queries";
import type { Folder } from "../api/types";
import { useSettled } from "../state/time";
import { Badge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Input } from "../ui/Field";
import { Loaded } from "../ui/Page";

const TYPING_MS = 200;

interface FolderDialogProps {
  start: string | undefined;
  onPick: (path: string) => void;
  onClose: () => void;
}

export function FolderDialog({ start, onPick, onClose }: FolderDialogProps): ReactNode {
  const [place, setPlace] = useState({ path: start, isTyped: false });
  const short = useShortPath();
  const settled = useSettled(place.path, TYPING_MS);
  const path = place.isTyped ? settled : place.path;

  const listing = useQuery({
    queryKey: ["folders", path],
    queryFn: () => unwrap(api.GET("/folders", { params: { query: { path: path || undefined } } })),
    placeholderData: keepPreviousData,
  });
  const shown = path === place.path && !listing.isPlaceholderData ? listing.data : undefined;

  function open(folder: string): void {
    setPlace({ path: folder, isTyped: false });
  }

  function pick(): void {
    if (!shown) return;
    onPick(shown.path);
    onClose();
  }

  const footer = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" disabled={!shown} onClick={pick}>
        Use this folder
      </Button>
    </>
  );

  return (
    <Dialog title="Choose a folder" footer={footer} onClose={onClose}>
      <div className="flex gap-2">
        <Input
          aria-label="Path"
          value={place.isTyped ? place.path : short(shown?.path ?? place.path ?? "")}
          autoCapitalize="none"
          spellCheck={false}
          onChange={(event) => setPlace({ path: event.target.value, isTyped: true })}
          onKeyDown={(event) => event.key === "Enter" && pick()}
        />
        <IconButton
          icon={CornerLeftUp}
          label="Up one folder"
          variant="secondary"
          disabled={!listing.data?.parent}
          onClick={() => listing.data?.parent && open(listing.data.parent)}
        />
        <IconButton icon={House} label="Home folder" variant="secondary" onClick={() => open("~")} />
      </div>
      <div className="mt-3 h-72 overflow-y-auto rounded-lg border p-1">
        <Loaded query={listing} what="folders">
          {({ folders }) => <FolderList folders={folders} onOpen={open} />}
        </Loaded>
      </div>
    </Dialog>
  );
}

function FolderList({ folders, onOpen }: { folders: Folder[]; onOpen: (path: string) => void }): ReactNode {
  if (folders.length === 0) {
    return (
      <p className="grid h-full place-items-center text-faint text-sm">No folders inside. Use this one, or go up.</p>
    );
  }
  return folders.map(({ name, path, isRepository }) => (
    <button
      key={path}
      type="button"
      onClick={() => onOpen(path)}
      className="flex h-8 w-full items-center gap-2.5 rounded-md px-2 text-sm -outline-offset-2 hover:bg-selected max-md:h-11"
    >
      {isRepository ? <FolderGit2 /> : <FolderIcon className="text-faint" />}
      <span className="mr-auto truncate">{name}</span>
      {isRepository && <Badge>git</Badge>}
      <ChevronRight className="size-3.5 text-faint" />
    </button>
  ));
}
