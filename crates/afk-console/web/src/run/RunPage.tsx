// A run: its stages, its workflow and its agent's transcript, with its changes and proof beside them.

import { CircleDot, CircleSlash, Download, GitBranch, ShieldCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { exportSession } from "../api/files";
import { useProject } from "../api/queries";
import type { Run } from "../api/types";
import { ChangesLabel } from "../changes/ChangesLabel";
import { ChangesPane, type Recipient } from "../changes/ChangesPane";
import { type ChangeSource, useChanges } from "../changes/useChanges";
import { type Command, useCommands } from "../keys/commands";
import { ProofPane } from "../proof/ProofPane";
import { focusCard } from "../session/Card";
import { Opening } from "../session/Opening";
import { COLUMN, Dock, type Layout, Panes, SideToggle, useLayout } from "../session/Panes";
import { CommandMenu } from "../session/SessionMenu";
import { TaskProgress } from "../session/Tasks";
import { useFeed } from "../session/transcript/Feed";
import type { RowOptions } from "../session/transcript/RowView";
import { TranscriptView } from "../session/transcript/TranscriptView";
import { PageHeader } from "../shell/PageHeader";
import { useStore } from "../state/store";
import { cost, firstLine } from "../text/format";
import { runState } from "../text/states";
import { StateBadge } from "../ui/Badge";
import { Notice } from "../ui/Notice";
import { toastError } from "../ui/toast";
import { WorkflowPanel } from "../workflow/WorkflowPanel";
import { causeOf } from "./briefs";
import { hasEnded, isInPlace, postCommand, useBranching } from "./commands";
import { LiveGate } from "./LiveGate";
import { stepOf } from "./progress";
import { RunCard } from "./RunCard";
import { CancelDialog } from "./RunDialogs";
import { hasHadAgent, isHandedIn, SourceText } from "./SourceText";
import { Stages } from "./Stages";
import { type RunFeed, useRunFeed } from "./useRunFeed";
import { isAsking } from "./waits";

export function RunPage({ id }: { id: string }): ReactNode {
  const { run, error, ...feed } = useRunFeed(id);
  return run ? <OpenRun run={run} {...feed} /> : <Opening what="run" error={error} />;
}

function OpenRun({ run, progress, activity }: Pick<RunFeed, "progress" | "activity"> & { run: Run }): ReactNode {
  const layout = useLayout();
  const project = useProject(run.projectId);
  const feed = useFeed(run.sessionId);
  const agent = useStore(feed.status);
  const touchedAt = useStore(feed.touchedAt);
  const source: ChangeSource = { kind: "runs", id: run.runId, version: `${run.seq}:${touchedAt}` };
  const files = useChanges(source, false).data?.files ?? run.files;
  const options: RowOptions = {
    workspace: agent?.workspace,
    openCall: isAsking(run) ? agent?.request?.call : undefined,
    // The session of a run in place also holds what the person has said outside the run.
    isBrief: (text) =>
      isInPlace(run) ? causeOf(text) !== null : ![run.task, ...progress.words].some((words) => text.startsWith(words)),
  };

  const sides = [
    {
      value: "changes",
      label: <ChangesLabel files={files} />,
      content: <ChangesPane source={source} recipient={recipientOf(run, layout)} />,
    } as const,
    { value: "proof", label: "Proof", content: <ProofPane {...{ run, progress, activity }} /> } as const,
  ];
  const badge = (
    <span className="flex max-md:hidden">
      <StateBadge state={runState(run)} />
    </span>
  );
  return (
    <>
      <PageHeader title={firstLine(run.task)} parent={project?.name} badge={badge} hasBack>
        {run.costUsd != null && <span className="px-2 text-faint text-xs tabular-nums">{cost(run.costUsd)}</span>}
        <RunMenu run={run} layout={layout} />
        <SideToggle layout={layout} />
      </PageHeader>
      <Panes layout={layout} sides={sides}>
        <div className="flex h-11 shrink-0 items-center border-b">
          <div className={COLUMN}>
            <Stages run={run} progress={progress} />
          </div>
        </div>
        {run.workflow && (
          <WorkflowPanel run={run} outline={run.workflow} notes={progress.notes} startsOpen={layout.isWide} />
        )}
        <TranscriptView feed={feed} options={options}>
          {isHandedIn(run) && !hasHadAgent(run) && (
            <Notice className="my-2">
              This change <SourceText source={run.source} />. An agent joins only if it needs repair.
            </Notice>
          )}
          <LiveGate run={run} progress={progress} activity={activity} />
        </TranscriptView>
        <Dock>
          {stepOf(run.state) === "build" && <TaskProgress tasks={agent?.tasks ?? []} />}
          <RunCard run={run} />
        </Dock>
      </Panes>
    </>
  );
}

function recipientOf(run: Run, layout: Layout): Recipient {
  if (!run.revisable && !isAsking(run)) {
    return { obstacle: hasEnded(run) ? "This run has ended." : "You can send these when the run waits for you." };
  }
  const type = isAsking(run) ? "answer" : "revise";
  return { send: (text) => postCommand(run.runId, { type, text }).then(layout.showTranscript) };
}

function RunMenu({ run, layout }: { run: Run; layout: Layout }): ReactNode {
  const [isCancelling, setCancelling] = useState(false);
  const branching = useBranching(run.runId);
  const branch: Command = {
    id: "branch",
    label: "Take as a branch",
    icon: GitBranch,
    isDisabled: !run.candidate,
    run: () => branching.mutate(),
  };
  const commands: Command[] = [
    ...(isInPlace(run) ? [] : [branch]),
    {
      id: "export",
      label: "Export the transcript",
      icon: Download,
      isDisabled: !hasHadAgent(run),
      run: () => exportSession(run.sessionId, "md").catch(toastError),
    },
    {
      id: "cancel",
      label: "Cancel the run",
      icon: CircleSlash,
      isDisabled: hasEnded(run),
      run: () => setCancelling(true),
    },
  ];
  useCommands([
    { id: "request", label: "Go to what waits for you", icon: CircleDot, isDisabled: run.active, run: focusCard },
    { id: "proof", label: "Show the proof", icon: ShieldCheck, run: () => layout.show("proof") },
    ...commands,
  ]);
  return (
    <>
      <CommandMenu label="Run actions" groups={[commands]} />
      {isCancelling && <CancelDialog run={run} onClose={() => setCancelling(false)} />}
    </>
  );
}
