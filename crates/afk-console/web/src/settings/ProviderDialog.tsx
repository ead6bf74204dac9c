// Sets a provider's key and address, or adds a server of one's own.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { api, unwrap } from "../api/client";
import type { Provider, WireFormat } from "../api/types";
import { useForm } from "../state/form";
import { type Fault, optional, urlFault } from "../text/rules";
import { Button } from "../ui/Button";
import { Field, Input, type Option, Select } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { settingsChanged } from "./saved";

const WIRE_FORMATS: Option<WireFormat>[] = [
  { value: "chat-completions", label: "Chat Completions, as OpenAI's" },
  { value: "messages", label: "Messages, as Anthropic's" },
];

interface ProviderDialogProps {
  /** None for a new one. */
  provider?: Provider;
  /** The ids that a new one may not have. */
  taken?: string[];
  onClose: () => void;
}

export function ProviderDialog({ provider, taken = [], onClose }: ProviderDialogProps): ReactNode {
  const isBuiltIn = provider?.isBuiltIn ?? false;
  // A local server counts as set up only once its address is saved.
  const localAddress = provider?.needsKey ? null : provider?.defaultBaseUrl;
  const form = useForm({
    initial: {
      id: provider?.id ?? "",
      key: "",
      baseUrl: provider?.baseUrl ?? localAddress ?? "",
      api: provider?.api ?? "chat-completions",
    },
    validate: ({ id, baseUrl }) => ({
      id: provider ? undefined : idFault(id, taken),
      baseUrl: isBuiltIn ? optional(baseUrl, urlFault) : urlFault(baseUrl),
    }),
    submit: async ({ id, key, baseUrl, api: wireFormat }) => {
      const body = {
        key: key.trim() || undefined,
        baseUrl: baseUrl.trim() || null,
        api: isBuiltIn ? null : wireFormat,
      };
      await unwrap(api.PUT("/providers/{id}", { params: { path: { id } }, body }));
      await settingsChanged();
      onClose();
    },
  });

  const isRemovable = provider && (provider.hasStoredKey || provider.baseUrl !== null);
  return (
    <FormDialog
      title={provider?.label ?? "Add a server"}
      form={form}
      action="Save"
      extra={isRemovable && <RemoveButton provider={provider} onDone={onClose} />}
      onClose={onClose}
    >
      {!provider && (
        <Field
          label="Name"
          hint={`Its models are then called ${form.values.id || "name"}/model.`}
          error={form.faults.id}
        >
          <Input {...form.text("id")} autoCapitalize="none" placeholder="work" />
        </Field>
      )}
      <Field label="API key" hint={keyHint(provider)}>
        <Input
          {...form.text("key")}
          type="password"
          autoComplete="new-password"
          placeholder={keyPlaceholder(provider)}
        />
      </Field>
      <Field
        label="Address"
        hint={provider?.urlSource && `${provider.urlSource} is set, and overrules this.`}
        error={form.faults.baseUrl}
      >
        <Input
          {...form.text("baseUrl")}
          type="url"
          placeholder={provider?.defaultBaseUrl ?? "https://llm.example.com/v1"}
        />
      </Field>
      {!isBuiltIn && (
        <Field label="Wire format">
          <Select value={form.values.api} options={WIRE_FORMATS} onChange={(chosen) => form.set({ api: chosen })} />
        </Field>
      )}
    </FormDialog>
  );
}

function RemoveButton({ provider, onDone }: { provider: Provider; onDone: () => void }): ReactNode {
  const remove = useMutation({
    mutationFn: () => unwrap(api.DELETE("/providers/{id}", { params: { path: { id: provider.id } } })),
    onSuccess: () => {
      onDone();
      return settingsChanged(`Removed what was stored for ${provider.label}.`);
    },
  });
  return (
    <Button variant="danger" isBusy={remove.isPending} onClick={() => remove.mutate()}>
      Remove
    </Button>
  );
}

function keyPlaceholder(provider: Provider | undefined): string {
  if (provider?.hasStoredKey) return "Stored. Type to replace it";
  return provider?.needsKey ? "Paste your key" : "Optional";
}

function keyHint(provider: Provider | undefined): string {
  if (provider?.keySource && !provider.hasStoredKey)
    return `The key from ${provider.keySource} is used before one stored here.`;
  return "Stored on afk's machine, and never shown again.";
}

function idFault(id: string, taken: string[]): Fault {
  if (taken.includes(id)) return "There is a provider with that name already.";
  return /^[a-z][a-z0-9_-]*$/.test(id)
    ? undefined
    : "Use lower-case letters, digits and hyphens, starting with a letter.";
}
