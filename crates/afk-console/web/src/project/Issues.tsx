// A project's issue list: tasks that wait to be shipped, each frozen as it was listed.

import { useMutation, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Rocket, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, once, unwrap } from "../api/client";
import { refreshLists } from "../api/live";
import { LIVE, useRun } from "../api/queries";
import type { Issue, Setup } from "../api/types";
import { Group, Rows } from "../settings/layout";
import { useForm } from "../state/form";
import { required } from "../text/rules";
import { runState } from "../text/states";
import { Age } from "../ui/Age";
import { StateBadge } from "../ui/Badge";
import { Button, IconButton } from "../ui/Button";
import { Confirm } from "../ui/Dialog";
import { Field, Textarea } from "../ui/Field";
import { ErrorNotice } from "../ui/Notice";
import { Loaded } from "../ui/Page";

/** A longer text starts folded. */
const SHORT_TEXT = 200;

export function Issues({ setup }: { setup: Setup }): ReactNode {
  const id = setup.projectId;
  const issues = useQuery({
    queryKey: [LIVE, "issues", id],
    queryFn: async () => (await unwrap(api.GET("/projects/{id}/issues", { params: { path: { id } } }))).items,
  });
  return (
    <Group title="Issues">
      <p className="-mt-2 text-faint text-xs">A run for an issue skips the wait for T3 paths, and no other wait.</p>
      <Loaded query={issues} what="issues">
        {(all) => (
          <Rows>
            {all.map((issue) => (
              <IssueRow key={issue.number} setup={setup} issue={issue} />
            ))}
            <li className="p-4">
              <NewIssue project={id} />
            </li>
          </Rows>
        )}
      </Loaded>
    </Group>
  );
}

function IssueRow({ setup, issue }: { setup: Setup; issue: Issue }): ReactNode {
  const { number, runId, state } = issue;
  const [isRemoving, setRemoving] = useState(false);
  const shipping = useMutation({
    mutationFn: () => {
      const body = { path: setup.root, source: { kind: "issue", number } as const };
      return once((headers) => api.POST("/runs", { body, headers }));
    },
    onSuccess: refreshLists,
  });
  const removal = useMutation({
    mutationFn: () =>
      unwrap(api.DELETE("/projects/{id}/issues/{number}", { params: { path: { id: setup.projectId, number } } })),
    onSuccess: refreshLists,
  });

  return (
    <li aria-label={`Issue ${number}`} className="flex flex-wrap items-start gap-x-3 gap-y-1 py-3 pr-3 pl-4">
      <div className="min-w-0 flex-1 basis-44">
        <IssueText text={issue.text} />
        <p className="wrap-anywhere text-faint text-xs">
          #{number}, listed by {issue.listedBy} <Age of={issue.listedAt} />
        </p>
      </div>
      <div className="ml-auto flex items-center gap-2">
        {runId && <IssueRun id={runId} />}
        {(!state || state === "failed" || state === "cancelled") && (
          <Button size="sm" icon={Rocket} isBusy={shipping.isPending} onClick={() => shipping.mutate()}>
            Ship
          </Button>
        )}
        <IconButton size="sm" icon={Trash2} label={`Remove issue ${number}`} onClick={() => setRemoving(true)} />
      </div>
      {isRemoving && (
        <Confirm
          title={`Remove issue ${number}?`}
          description="It leaves the list. A run that was started for it is kept."
          action="Remove"
          isBusy={removal.isPending}
          onConfirm={() => removal.mutate()}
          onClose={() => setRemoving(false)}
        />
      )}
    </li>
  );
}

function IssueText({ text }: { text: string }): ReactNode {
  const [isFolded, setFolded] = useState(text.length > SHORT_TEXT);
  return (
    <p className="wrap-anywhere whitespace-pre-wrap text-sm">
      {isFolded ? `${text.slice(0, SHORT_TEXT)}… ` : text}
      {isFolded && (
        <button type="button" className="link" onClick={() => setFolded(false)}>
          Show all
        </button>
      )}
    </p>
  );
}

function IssueRun({ id }: { id: string }): ReactNode {
  const run = useRun(id).data;
  if (!run) return null;
  return (
    <Link to="/runs/$id" params={{ id }} title="Open the run" className="flex rounded-full py-0.5">
      <StateBadge state={runState(run)} />
    </Link>
  );
}

function NewIssue({ project: id }: { project: string }): ReactNode {
  const form = useForm({
    initial: { text: "" },
    validate: ({ text }) => ({ text: required(text, "Say what should change.") }),
    submit: async (body) => {
      await once((headers) => api.POST("/projects/{id}/issues", { params: { path: { id } }, body, headers }));
      void refreshLists();
    },
  });
  return (
    <form noValidate onSubmit={form.send} className="flex flex-col gap-2">
      <Field label="New issue" error={form.faults.text}>
        <Textarea {...form.text("text")} placeholder="Describe a change to ship later" />
      </Field>
      <ErrorNotice error={form.error} />
      <div className="flex items-center justify-between gap-3">
        <p className="text-faint text-xs">Its text cannot be edited once it is listed.</p>
        <Button type="submit" isBusy={form.isSending}>
          Add to the list
        </Button>
      </div>
    </form>
  );
}
