// What a person said, exactly as they typed it.

import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useFold } from "../../content/Fold";
import { IconButton } from "../../ui/Button";
import { CopyButton } from "../../ui/CopyButton";
import { AttachmentList } from "../attachments";
import type { MessageRow } from "./rows";

const SHOWN_LINES = 14;
const SHOWN_CHARACTERS = 1200;

interface MessageViewProps {
  id: string;
  row: MessageRow;
  onRewind?: (row: MessageRow) => void;
}

export function MessageView({ id, row, onRewind }: MessageViewProps): ReactNode {
  const { text, attachments = [] } = row.message;
  const [isWhole, toggle] = useFold(id);
  const start = text.slice(0, SHOWN_CHARACTERS).split("\n", SHOWN_LINES).join("\n");
  const isLong = start.length < text.trimEnd().length;
  return (
    <article aria-label="Your message" className="group/message flex items-end justify-end gap-1 pt-4 pb-3">
      <div className="flex pointer-fine:opacity-0 transition-opacity focus-within:opacity-100 group-hover/message:opacity-100 md:pb-2">
        {text && <CopyButton text={text} className="max-md:hidden" />}
        {onRewind && row.before && (
          <IconButton size="sm" icon={Undo2} label="Rewind to before this message" onClick={() => onRewind(row)} />
        )}
      </div>
      <div className="flex min-w-0 max-w-[88%] flex-col items-end gap-1.5">
        <AttachmentList attachments={attachments} className="justify-end" />
        {text && (
          <div className="max-w-full rounded-2xl bg-selected px-3.5 py-2 text-prose">
            <p className="wrap-anywhere whitespace-pre-wrap">{isLong && !isWhole ? `${start}…` : text}</p>
            {isLong && (
              <button type="button" aria-expanded={isWhole} onClick={toggle} className="font-medium text-muted text-sm">
                {isWhole ? "Show less" : "Show all"}
              </button>
            )}
          </div>
        )}
      </div>
    </article>
  );
}
