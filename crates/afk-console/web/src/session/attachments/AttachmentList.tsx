// Attachments as chips, and the button that picks more.

import { clsx } from "clsx";
import { FileText, Paperclip, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { download, fetchBlob } from "../../api/files";
import type { Attachment } from "../../api/types";
import { useBlobUrl } from "../../content/useBlobUrl";
import { IconButton } from "../../ui/Button";
import { Dialog } from "../../ui/Dialog";
import { Spinner } from "../../ui/Spinner";
import { toastError } from "../../ui/toast";

const CHIP = "flex h-9 max-w-56 items-center rounded-lg border bg-raised text-muted text-xs";

interface AttachmentListProps {
  attachments: readonly Attachment[];
  uploading?: readonly File[];
  remove?: (attachment: Attachment) => void;
  className?: string;
}

export function AttachmentList({ attachments, uploading = [], remove, className }: AttachmentListProps): ReactNode {
  if (attachments.length + uploading.length === 0) return null;
  return (
    <ul aria-label="Attachments" className={clsx("flex flex-wrap gap-1.5", className)}>
      {attachments.map((attachment, index) => (
        <li key={index} className={CHIP}>
          <Opener attachment={attachment} />
          {remove && (
            <IconButton
              size="sm"
              icon={X}
              label={`Remove ${attachment.name}`}
              className="-ml-1.5 md:mr-1"
              onClick={() => remove(attachment)}
            />
          )}
        </li>
      ))}
      {uploading.map((file) => (
        <li key={file.name + file.lastModified} className={clsx(CHIP, "gap-2 px-2.5")}>
          <Spinner />
          <span className="truncate">Uploading {file.name}</span>
        </li>
      ))}
    </ul>
  );
}

/** An image opens in a dialog, and anything else is downloaded. */
function Opener({ attachment: { name, media, text } }: { attachment: Attachment }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const picture = useBlobUrl(media?.mediaType.startsWith("image/") ? media : null).url;
  const blob = media?.blob ?? text;

  function open(): void {
    if (picture) setOpen(true);
    else if (blob) fetchBlob(blob).then((content) => download(content, name), toastError);
  }

  return (
    <>
      <button type="button" onClick={open} className="flex h-full min-w-0 items-center gap-1.5 rounded-lg pr-2.5 pl-1">
        <span className="grid size-7 shrink-0 place-items-center overflow-hidden rounded-sm bg-hover">
          {picture ? <img src={picture} alt="" className="size-7 object-cover" /> : <FileText className="size-3.5" />}
        </span>
        <span className="truncate">{name}</span>
      </button>
      {isOpen && picture && (
        <Dialog title={name} size="lg" onClose={() => setOpen(false)}>
          <img src={picture} alt={name} className="mx-auto max-h-[60dvh] rounded-lg" />
        </Dialog>
      )}
    </>
  );
}

export function AttachButton({ add }: { add: (files: Iterable<File>) => void }): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton icon={Paperclip} label="Attach files" onClick={() => picker.current?.click()} />
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          add(target.files ?? []);
          // Or picking the same file again would be no change.
          target.value = "";
        }}
      />
    </>
  );
}
