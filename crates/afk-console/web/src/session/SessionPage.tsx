// A session: its transcript and composer, with its changes beside them.

import { Link } from "@tanstack/react-router";
import { ArchiveRestore, Play } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { hasCode } from "../api/errors";
import { useHasShipped, useProject, useSession } from "../api/queries";
import type { Session } from "../api/types";
import { ChangesLabel } from "../changes/ChangesLabel";
import { ChangesPane, type Recipient } from "../changes/ChangesPane";
import { type ChangeSource, useChanges } from "../changes/useChanges";
import { PageHeader } from "../shell/PageHeader";
import { useStore } from "../state/store";
import { sessionState, sessionTitle } from "../text/states";
import { Badge, StateBadge } from "../ui/Badge";
import { Button, buttonClass } from "../ui/Button";
import { Notice } from "../ui/Notice";
import { slash } from "./actions";
import { Composer } from "./composer/Composer";
import { Opening } from "./Opening";
import { Dock, Panes, SideToggle, useLayout } from "./Panes";
import { RequestCard } from "./RequestCard";
import { moveToComposer, sessionTopic, useLeftWords } from "./replies";
import { SessionDialog } from "./SessionDialog";
import { SessionMenu, useShelving } from "./SessionMenu";
import { TaskProgress } from "./Tasks";
import { KeysLink } from "./Trouble";
import { type Feed, useFeed } from "./transcript/Feed";
import type { RowOptions } from "./transcript/RowView";
import { type TranscriptHandle, TranscriptView } from "./transcript/TranscriptView";
import { isBusy, type Steering, useSteering } from "./useSteering";

export function SessionPage({ id }: { id: string }): ReactNode {
  const feed = useFeed(id);
  const fetched = useSession(id);
  // The stream's word is in step with the transcript. The query is quicker at first, and notices a deletion.
  const streamed = useStore(feed.status);
  const session = streamed ?? fetched.data;
  useLeftWords(id, streamed ? sessionTopic(streamed) : undefined, moveToComposer);
  if (!session || hasCode(fetched.error, "not_found")) return <Opening what="session" error={fetched.error} />;
  return <OpenSession session={session} feed={feed} />;
}

function OpenSession({ session, feed }: { session: Session; feed: Feed }): ReactNode {
  const layout = useLayout();
  const project = useProject(session.projectId);
  const transcript = useRef<TranscriptHandle>(null);
  const steering = useSteering(session, {
    showChanges: () => layout.show("changes"),
    showLatest: () => {
      layout.showTranscript();
      transcript.current?.goToEnd();
    },
  });
  const options: RowOptions = { workspace: session.workspace, openCall: session.request?.call };
  if (isSteerable(session) && !isBusy(session)) {
    options.onRewind = ({ before, message }) => before && steering.act({ type: "preview_rewind", to: before, message });
  }
  const touchedAt = useStore(feed.touchedAt);
  const hasShipped = useHasShipped(session);
  const source: ChangeSource = {
    kind: "sessions",
    id: session.id,
    version: `${session.changedAt}:${touchedAt}:${hasShipped}`,
  };
  const files = useChanges(source, false).data?.files ?? [];
  const recipient: Recipient = isSteerable(session)
    ? { send: (text) => steering.submit({ text }) }
    : { obstacle: "This session takes no messages." };

  const badges = (
    <span className="flex gap-1.5 max-md:hidden">
      {session.state !== "idle" && <StateBadge state={sessionState(session)} />}
      {session.isIsolated && <Badge>Own checkout</Badge>}
      {session.isElsewhere && <Badge>Open in a terminal</Badge>}
    </span>
  );
  const changes = {
    value: "changes",
    label: <ChangesLabel files={files} />,
    content: <ChangesPane source={source} recipient={recipient} />,
  } as const;
  return (
    <>
      <PageHeader title={sessionTitle(session)} parent={project?.name} badge={badges} hasBack>
        <SessionMenu session={session} steering={steering} hasChanges={files.length > 0} />
        <SideToggle layout={layout} />
      </PageHeader>
      <Panes layout={layout} sides={[changes]}>
        <TranscriptView ref={transcript} feed={feed} options={options}>
          {isSteerable(session) && <WayOn session={session} feed={feed} steering={steering} />}
        </TranscriptView>
        <Dock>
          <TaskProgress tasks={session.tasks} />
          {isSteerable(session) ? (
            <>
              <RequestCard session={session} isBelowTranscript />
              <Composer session={session} steering={steering} />
            </>
          ) : (
            <ReadOnly session={session} />
          )}
        </Dock>
      </Panes>
      <SessionDialog session={session} steering={steering} />
    </>
  );
}

function isSteerable(session: Session): boolean {
  return !session.isArchived && !session.runId;
}

/** After a turn that did not reach its end. */
function WayOn({ session, feed, steering }: { session: Session; feed: Feed; steering: Steering }): ReactNode {
  const isCutShort = useStore(feed.rows)?.transcript.isCutShort;
  const isInterrupted = session.state === "interrupted";
  if (!isInterrupted && !(session.state === "halted" && isCutShort)) return null;
  return (
    <div className="space-y-2 pt-2">
      {isInterrupted && <Notice tone="warn">afk stopped in the middle of this turn. The work so far is kept.</Notice>}
      <div className="flex flex-wrap gap-1.5">
        <Button icon={Play} isBusy={steering.isActing} onClick={() => steering.act(slash("continue"))}>
          Continue
        </Button>
        <KeysLink trouble={session.trouble} />
      </div>
    </div>
  );
}

function ReadOnly({ session }: { session: Session }): ReactNode {
  const restore = useShelving(session);
  return (
    <div className="flex items-center justify-between gap-3 rounded-xl border bg-sunken py-2 pr-2 pl-3.5 text-muted text-sm">
      {session.runId ? "This is the agent of a run, and is steered there." : "This session is archived."}
      {session.runId ? (
        <Link to="/runs/$id" params={{ id: session.runId }} className={buttonClass()}>
          Open the run
        </Link>
      ) : (
        <Button icon={ArchiveRestore} onClick={restore}>
          Restore
        </Button>
      )}
    </div>
  );
}
