// Settings › API keys: bearer tokens for scripts.

import { useQuery } from "@tanstack/react-query";
import { KeyRound, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { API_ROOT, api, unwrap } from "../api/client";
import type { Access, ApiKey } from "../api/types";
import { useForm } from "../state/form";
import { required } from "../text/rules";
import { Age } from "../ui/Age";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Field, Input, Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { EmptyState } from "../ui/Notice";
import { CARD, Loaded } from "../ui/Page";
import { Group, Row, Rows } from "./layout";
import { RevokeButton } from "./RevokeButton";
import { settingsChanged } from "./saved";

const ACCESS: Record<Access, { label: string; meaning: string }> = {
  read: { label: "Read", meaning: "Sees sessions, runs and spending." },
  write: { label: "Write", meaning: "Also starts and steers agents, which run commands as you." },
  admin: { label: "Admin", meaning: "Also changes settings, devices and keys." },
};

export function ApiKeys(): ReactNode {
  const [isCreating, setCreating] = useState(false);
  const keys = useQuery({
    queryKey: ["settings", "keys"],
    queryFn: async () => (await unwrap(api.GET("/keys"))).items,
    staleTime: 0,
  });
  const create = (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New key
    </Button>
  );

  return (
    <Group title="Keys" action={create}>
      <Loaded query={keys} what="keys">
        {(all) => <KeyList keys={all} />}
      </Loaded>
      {isCreating && <NewKey onClose={() => setCreating(false)} />}
    </Group>
  );
}

function KeyList({ keys }: { keys: ApiKey[] }): ReactNode {
  if (keys.length === 0) {
    return (
      <div className={CARD}>
        <EmptyState icon={KeyRound} title="No keys yet">
          Make one for each script, so that you can revoke it alone.
        </EmptyState>
      </div>
    );
  }
  return (
    <Rows>
      {keys.map((key) => (
        <KeyRow key={key.id} apiKey={key} />
      ))}
    </Rows>
  );
}

function KeyRow({ apiKey: { id, name, access, createdAt, usedAt } }: { apiKey: ApiKey }): ReactNode {
  async function revoke(): Promise<void> {
    await unwrap(api.DELETE("/keys/{id}", { params: { path: { id } } }));
    await settingsChanged("The key is revoked.");
  }

  const detail = (
    <>
      Made <Age of={createdAt} /> · {usedAt ? "used " : "never used"}
      {usedAt && <Age of={usedAt} />}
    </>
  );
  return (
    <Row icon={KeyRound} title={name} badge={<Badge>{ACCESS[access].label}</Badge>} detail={detail}>
      <RevokeButton
        action="Revoke"
        name={name}
        consequence="Scripts that use it stop working at once."
        revoke={revoke}
      />
    </Row>
  );
}

function NewKey({ onClose }: { onClose: () => void }): ReactNode {
  const [token, setToken] = useState<string>();
  const form = useForm<{ name: string; access: Access }>({
    initial: { name: "", access: "read" },
    validate: ({ name }) => ({ name: required(name, "Name it after what will use it.") }),
    submit: async ({ name, access }) => {
      const made = await unwrap(api.POST("/keys", { body: { name: name.trim(), access } }));
      setToken(made.token);
      await settingsChanged("The key is ready.");
    },
  });
  if (token) return <Token token={token} onClose={onClose} />;

  const options = Object.entries(ACCESS).map(([value, { label }]) => ({ value: value as Access, label }));
  return (
    <FormDialog title="New API key" form={form} action="Make key" onClose={onClose}>
      <Field label="Name" error={form.faults.name}>
        <Input {...form.text("name")} placeholder="Nightly report" />
      </Field>
      <Field label="Access" hint={ACCESS[form.values.access].meaning}>
        <Select value={form.values.access} options={options} onChange={(access) => form.set({ access })} />
      </Field>
    </FormDialog>
  );
}

function Token({ token, onClose }: { token: string; onClose: () => void }): ReactNode {
  const done = (
    <Button variant="primary" onClick={onClose}>
      Done
    </Button>
  );
  return (
    <Dialog title="Copy your key now" description="It will not be shown again." footer={done} onClose={onClose}>
      <div className="flex items-center gap-2 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
        <code className="wrap-anywhere flex-1 select-all text-sm">{token}</code>
        <CopyButton text={token} label="Copy the key" />
      </div>
      <p className="mt-4 mb-1.5 font-medium text-sm">Try it</p>
      <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg border bg-sunken px-3 py-2 text-muted text-xs">
        curl -H "Authorization: Bearer $KEY" {location.origin + API_ROOT}/sessions
      </pre>
    </Dialog>
  );
}
