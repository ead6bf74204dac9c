// Uploads the files that are picked, pasted or dropped, and holds them until the message is sent.

import { type ClipboardEvent, type DOMAttributes, type DragEvent, useState } from "react";
import { API_ROOT, fetchSignedIn } from "../../api/client";
import { errorFrom } from "../../api/errors";
import type { Attachment } from "../../api/types";
import { createStore, type Store, useStore } from "../../state/store";
import { toastError } from "../../ui/toast";

export interface Attachments {
  attachments: Attachment[];
  /** A message should not be sent while any are on their way. */
  uploading: File[];
  isDraggedOver: boolean;
  add: (files: Iterable<File>) => void;
  remove: (attachment: Attachment) => void;
  /** To spread on the element that takes pastes and drops. */
  target: Pick<DOMAttributes<HTMLElement>, "onPaste" | "onDragOver" | "onDragLeave" | "onDrop">;
}

/** Given a `store`, it keeps them there. */
export function useAttachments(store?: Store<Attachment[]>): Attachments {
  const [own] = useState(() => createStore<Attachment[]>([]));
  const held = store ?? own;
  const [uploading, setUploading] = useState<File[]>([]);
  const [isDraggedOver, setDraggedOver] = useState(false);

  async function add(picked: Iterable<File>): Promise<void> {
    const files = [...picked];
    setUploading((earlier) => [...earlier, ...files]);
    for (const file of files) {
      await upload(file).then((attachment) => held.set([...held.get(), attachment]), toastError);
      setUploading((earlier) => earlier.filter((other) => other !== file));
    }
  }

  function onPaste(event: ClipboardEvent): void {
    const { files, types } = event.clipboardData;
    // Office programs put a picture of the selection beside its text.
    if (files.length === 0 || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    void add(files);
  }

  function onDragOver(event: DragEvent): void {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    setDraggedOver(true);
  }

  function onDrop(event: DragEvent): void {
    setDraggedOver(false);
    if (event.dataTransfer.files.length === 0) return;
    event.preventDefault();
    void add(event.dataTransfer.files);
  }

  return {
    attachments: useStore(held),
    uploading,
    isDraggedOver,
    add,
    remove: (attachment) => held.set(held.get().filter((other) => other !== attachment)),
    target: { onPaste, onDragOver, onDragLeave: () => setDraggedOver(false), onDrop },
  };
}

async function upload(file: File): Promise<Attachment> {
  const url = `${API_ROOT}/attachments?${new URLSearchParams({ name: file.name })}`;
  const headers = { "Content-Type": "application/octet-stream" };
  const response = await fetchSignedIn(new Request(url, { method: "POST", headers, body: file }));
  const body = await response.json().catch(() => null);
  if (!response.ok) throw errorFrom(response.status, body);
  return body;
}
