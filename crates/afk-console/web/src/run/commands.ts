// What a person can tell a run, and when.

import { type UseMutationResult, useMutation } from "@tanstack/react-query";
import { api, once, unwrap } from "../api/client";
import { refreshLists } from "../api/live";
import type { Run, RunCommand } from "../api/types";
import { answerHere } from "../session/replies";
import { copyText } from "../ui/CopyButton";
import { toast, toastError } from "../ui/toast";

export const RESUME: RunCommand = { type: "resume", model: null, gate: { install: [], checks: [] } };

export function hasEnded(run: Run): boolean {
  return ["shipped", "proven", "completed", "failed", "cancelled"].includes(run.state);
}

/** It works in the project's own folder, and commits nothing. */
export function isInPlace(run: Run): boolean {
  return run.sessionKey !== null;
}

export function canResume(run: Run): boolean {
  return ["needs_a_human", "failed", "waiting_for_quota"].includes(run.state) || run.interrupted;
}

export async function postCommand(id: string, body: RunCommand): Promise<void> {
  const params = { path: { id } };
  await answerHere(id, () => once((headers) => api.POST("/runs/{id}/commands", { params, body, headers })));
  void refreshLists();
}

export function useRunCommand(id: string): UseMutationResult<void, Error, RunCommand> {
  return useMutation({ mutationFn: (command) => postCommand(id, command) });
}

export function useBranching(id: string): UseMutationResult<{ branch: string }, Error, void> {
  return useMutation({
    mutationFn: () => unwrap(api.POST("/runs/{id}/branch", { params: { path: { id } } })),
    onSuccess: ({ branch }) => {
      const action = { label: "Copy its name", run: () => copyText(branch).catch(toastError) };
      toast(`The work is on the branch ${branch}.`, { action });
    },
  });
}
