// Settings › Models and keys.

import { useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "../api/client";
import { agentSettingsQuery, providersQuery } from "../api/queries";
import type { AgentDefaults, Provider } from "../api/types";
import { EffortField, ModeField, ModelField, RuntimeField } from "../models/AgentFields";
import { NATIVE } from "../models/runtimes";
import { useForm } from "../state/form";
import { Badge } from "../ui/Badge";
import { Button } from "../ui/Button";
import { TWO_COLUMNS } from "../ui/Field";
import { Loaded } from "../ui/Page";
import { Group, Row, Rows, SavedForm } from "./layout";
import { ProviderDialog } from "./ProviderDialog";
import { ProviderTest } from "./ProviderTest";
import { settingsChanged } from "./saved";

export function Models(): ReactNode {
  const agent = useQuery(agentSettingsQuery);
  const providers = useQuery(providersQuery);
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button size="sm" icon={Plus} onClick={() => setAdding(true)}>
      Add a server
    </Button>
  );

  return (
    <>
      <Group title="Providers" action={add}>
        <Loaded query={providers} what="providers">
          {(all) => (
            <Rows>
              {all.map((provider) => (
                <ProviderRow key={provider.id} provider={provider} defaultModel={agent.data?.model} />
              ))}
            </Rows>
          )}
        </Loaded>
        {isAdding && <ProviderDialog taken={providers.data?.map(({ id }) => id)} onClose={() => setAdding(false)} />}
      </Group>
      <Group title="Defaults">
        <Loaded query={agent} what="defaults">
          {(saved) => <DefaultsForm saved={saved} />}
        </Loaded>
      </Group>
    </>
  );
}

function ProviderRow({ provider, defaultModel }: { provider: Provider; defaultModel?: string | null }): ReactNode {
  const [dialog, setDialog] = useState<"edit" | "test" | null>(null);
  const { label, isReady } = provider;
  const verb = isReady ? "Edit" : "Set up";
  const isDefault = defaultModel?.startsWith(`${provider.id}/`);

  return (
    <Row title={label} badge={isReady && <Badge tone="good">Ready</Badge>} detail={standing(provider)}>
      <div className="flex gap-2">
        {isReady && (
          <Button size="sm" variant="ghost" aria-label={`Test ${label}`} onClick={() => setDialog("test")}>
            Test
          </Button>
        )}
        <Button size="sm" aria-label={`${verb} ${label}`} onClick={() => setDialog("edit")}>
          {verb}
        </Button>
      </div>
      {dialog === "edit" && <ProviderDialog provider={provider} onClose={() => setDialog(null)} />}
      {dialog === "test" && (
        <ProviderTest
          provider={provider}
          model={(isDefault ? defaultModel : provider.suggestedModel) ?? ""}
          onClose={() => setDialog(null)}
        />
      )}
    </Row>
  );
}

function standing({ isReady, needsKey, keySource, urlSource, baseUrl }: Provider): string {
  if (!isReady) return needsKey ? "Needs a key" : "Needs the address of your server";
  const address = urlSource ? `Address from ${urlSource}` : baseUrl;
  return [keySource && `Key from ${keySource}`, address].filter(Boolean).join(" · ");
}

function DefaultsForm({ saved }: { saved: AgentDefaults }): ReactNode {
  const form = useForm({
    initial: { runtime: saved.runtime, model: saved.model ?? "", effort: saved.effort ?? null, mode: saved.mode },
    submit: async (values) => {
      await unwrap(api.PUT("/settings/agent", { body: { ...values, model: values.model || null } }));
      await settingsChanged();
    },
  });
  const { values, set } = form;

  return (
    <SavedForm form={form} extra={<p className="text-faint text-xs">A project's own settings come first.</p>}>
      <div className={TWO_COLUMNS}>
        <RuntimeField
          value={values.runtime}
          runtimes={saved.runtimes}
          onChange={(runtime) => set({ runtime, model: runtime === saved.runtime ? (saved.model ?? "") : "" })}
        />
        <ModelField
          key={values.runtime}
          value={values.model}
          models={saved.models}
          unset={values.runtime === NATIVE ? "From the first provider with a key" : "The runtime chooses"}
          onChange={(model) => set({ model })}
        />
        <EffortField value={values.effort} onChange={(effort) => set({ effort })} />
        <ModeField value={values.mode} modes={saved.modes} onChange={(mode) => set({ mode })} />
      </div>
    </SavedForm>
  );
}
