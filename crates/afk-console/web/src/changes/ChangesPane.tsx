// The changes so far, and the comments on them that wait to go to the agent.

import { useMutation } from "@tanstack/react-query";
import { FileDiff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import { count } from "../text/format";
import { Button } from "../ui/Button";
import { EmptyState, ErrorNotice, Notice } from "../ui/Notice";
import { Loading } from "../ui/Spinner";
import { CommentableLine, CommentBox } from "./CommentableLine";
import { type LineComment, placeOf, reviewMessage } from "./comments";
import { PatchList } from "./PatchList";
import { type ChangedFile, changedFiles } from "./patchRows";
import { type ChangeSource, useChanges } from "./useChanges";
import { type Review, useReview } from "./useReview";

/** Where comments go, or why they cannot go now. */
export type Recipient = { send: (message: string) => Promise<unknown> } | { obstacle: string };

export function ChangesPane({ source, recipient }: { source: ChangeSource; recipient: Recipient }): ReactNode {
  const { data, error } = useChanges(source, true);
  const files = useMemo(() => changedFiles(data?.patch ?? "", data?.files), [data]);
  const review = useReview(source.id);
  if (!data) return error ? <ErrorNotice error={error} className="m-3" /> : <Loading>Reading the changes</Loading>;

  const adrift = review.comments.filter((comment) => !hasLine(files, comment));
  return (
    <>
      {files.length === 0 ? (
        <EmptyState icon={FileDiff} title="No changes">
          When the agent edits a file, the diff shows here, and you can comment on any line.
        </EmptyState>
      ) : (
        <PatchList files={files} renderLine={(place) => <CommentableLine {...place} review={review} />} />
      )}
      {data.isCut && <Notice className="m-2">The diff is too long to show in full.</Notice>}
      {adrift.length > 0 && (
        <div className="max-h-48 shrink-0 overflow-y-auto border-t">
          {adrift.map((comment) => (
            <CommentBox key={placeOf(comment.path, comment.line)} comment={comment} review={review} isAdrift />
          ))}
        </div>
      )}
      <ReviewBar review={review} recipient={recipient} />
    </>
  );
}

function hasLine(files: readonly ChangedFile[], { path, line }: LineComment): boolean {
  const place = placeOf(path, line);
  const hunks = files.find((file) => file.path === path)?.hunks ?? [];
  return hunks.some(({ lines }) => lines.some((each) => each.number === line.number && placeOf(path, each) === place));
}

function ReviewBar({ review, recipient }: { review: Review; recipient: Recipient }): ReactNode {
  const written = review.comments.filter((comment) => comment.text.trim());
  const sending = useMutation({
    mutationFn: async (comments: LineComment[]) => "send" in recipient && recipient.send(reviewMessage(comments)),
    onSuccess: (_, comments) => review.remove(comments),
  });
  if (written.length === 0) return null;
  return (
    <div className="pb-safe shrink-0 border-t">
      <div className="flex items-center gap-2 py-2 pr-2 pl-4">
        <p className="min-w-0 flex-1 text-sm">
          {count(written.length, "comment")}
          {"obstacle" in recipient && <span className="block text-faint text-xs">{recipient.obstacle}</span>}
        </p>
        <Button variant="ghost" onClick={() => review.remove(review.comments)}>
          Discard
        </Button>
        {"send" in recipient && (
          <Button variant="primary" isBusy={sending.isPending} onClick={() => sending.mutate(written)}>
            Send to the agent
          </Button>
        )}
      </div>
    </div>
  );
}
