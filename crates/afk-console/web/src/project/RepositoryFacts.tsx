// What a repository and its settings hand to every run. It is changed there, and only shown here.

import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import type { ProjectFacts } from "../api/types";
import { Fold } from "../content/Fold";
import { Well } from "../content/Output";
import { Group, Rows } from "../settings/layout";

export function RepositoryFacts({ facts }: { facts: ProjectFacts }): ReactNode {
  const { instructions, grantedVariables, includedFiles } = facts;
  return (
    <Group title="From the repository">
      <Rows>
        <Fact title="Instructions" whenEmpty="None. Commit an AGENTS.md, and every agent reads it.">
          {instructions && (
            <Fold id="instructions" icon={<FileText className="size-3.5" />} line={instructions.path}>
              <Well className="bg-sunken px-3 py-2">
                <pre className="wrap-anywhere whitespace-pre-wrap text-muted text-xs">{instructions.text}</pre>
              </Well>
            </Fold>
          )}
        </Fact>
        <Fact title="Granted variables" whenEmpty="None. The sandbox settings can hand variables to commands.">
          {grantedVariables.length > 0 && <Names names={grantedVariables} />}
        </Fact>
        <Fact title="Included files" whenEmpty="None. Ignored files that .worktreeinclude names go into each checkout.">
          {includedFiles.length > 0 && <Names names={includedFiles} />}
        </Fact>
      </Rows>
    </Group>
  );
}

function Fact({ title, whenEmpty, children }: { title: string; whenEmpty: string; children: ReactNode }): ReactNode {
  return (
    <li className="px-4 py-3">
      <p className="font-medium text-sm">{title}</p>
      {children || <p className="text-faint text-xs">{whenEmpty}</p>}
    </li>
  );
}

function Names({ names }: { names: string[] }): ReactNode {
  return <p className="wrap-anywhere font-mono text-muted text-xs">{names.join(", ")}</p>;
}
