// The commands that afk proposes for a project, to be edited, tried and accepted.

import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import type { ProjectFacts } from "../api/types";
import { useForm } from "../state/form";
import { Button } from "../ui/Button";
import { ErrorNotice } from "../ui/Notice";
import { Loaded } from "../ui/Page";
import { Ticked } from "../ui/Ticked";
import { type GateRows, gateOf, hasChecks, rowsOf } from "./commands";
import { GateFields } from "./GateFields";
import { factsQuery, storeSetup } from "./queries";
import { TrialButton, TrialResult, useTrial } from "./Trial";

interface ProposalProps {
  path: string;
  onAccepted?: () => void;
}

export function Proposal(props: ProposalProps): ReactNode {
  const facts = useQuery(factsQuery(props.path));
  return (
    <Loaded query={facts} what="the repository">
      {(data) => <ProposalForm {...props} facts={data} />}
    </Loaded>
  );
}

function ProposalForm({ path, facts, onAccepted }: ProposalProps & { facts: ProjectFacts }): ReactNode {
  const form = useForm({
    initial: { rows: proposedRows(facts) },
    validate: ({ rows }) => ({
      rows: hasChecks(gateOf(rows)) ? undefined : "Add a command that proves a change, such as npm test.",
    }),
    submit: ({ rows }) => storeSetup(path, { ...facts.setup, gate: gateOf(rows) }).then(onAccepted),
  });
  const { rows } = form.values;
  const trial = useTrial(path, gateOf(rows));
  return (
    <form noValidate onSubmit={form.send} className="flex flex-col gap-4">
      <Reasons facts={facts} />
      <GateFields
        rows={rows}
        committed={facts.committed}
        fault={form.faults.rows}
        onChange={(edited) => form.set({ rows: edited })}
      />
      <TrialResult trial={trial} branch={facts.branch} />
      <ErrorNotice error={form.error} />
      <div className="flex justify-end gap-2 max-md:*:flex-1">
        <TrialButton trial={trial} />
        <Button type="submit" variant="primary" isBusy={form.isSending}>
          Accept
        </Button>
      </div>
    </form>
  );
}

/** A part that is stored already stays, and there is always a row to write a check in. */
function proposedRows({ setup, proposal }: ProjectFacts): GateRows {
  const [stored, proposed] = [rowsOf(setup?.gate ?? {}), rowsOf(proposal.gate)];
  return {
    install: stored.install.length > 0 ? stored.install : proposed.install,
    build: stored.build.length > 0 ? stored.build : proposed.build,
    checks: proposed.checks.length > 0 ? proposed.checks : [{ text: "", isFast: false }],
  };
}

export function Reasons({ facts: { branch, proposal } }: { facts: ProjectFacts }): ReactNode {
  return (
    <div role="status" className="wrap-anywhere rounded-lg bg-hover px-3 py-2.5 text-sm">
      <p>
        {hasChecks(proposal.gate) ? `Proposed from the files on ${branch}` : `The files on ${branch} suggest no checks`}
      </p>
      <ul className="mt-1 list-disc space-y-0.5 pl-4 text-muted text-xs empty:hidden">
        {proposal.reasons.map((reason) => (
          <li key={reason}>
            <Ticked text={reason} />
          </li>
        ))}
      </ul>
    </div>
  );
}
