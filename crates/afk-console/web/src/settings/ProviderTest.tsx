// Sends one small request to a provider, to see that its key and address work.

import { type ReactNode, useState } from "react";
import { api, unwrap } from "../api/client";
import type { Provider } from "../api/types";
import { useForm } from "../state/form";
import { sentence } from "../text/format";
import { required } from "../text/rules";
import { Field, Input } from "../ui/Field";
import { FormDialog } from "../ui/FormDialog";
import { Notice } from "../ui/Notice";

interface ProviderTestProps {
  provider: Provider;
  /** The model to offer, with or without its provider's prefix. */
  model: string;
  onClose: () => void;
}

export function ProviderTest({ provider: { id, label }, model: offered, onClose }: ProviderTestProps): ReactNode {
  const [tried, setTried] = useState<{ model: string; message?: string }>({ model: offered.replace(`${id}/`, "") });
  const form = useForm({
    initial: { model: tried.model },
    validate: ({ model }) => ({ model: required(model, "Name one of its models.") }),
    submit: async ({ model }) => {
      setTried({ model });
      const { message } = await unwrap(
        api.POST("/providers/{id}/test", { params: { path: { id } }, body: { model: model.trim() } }),
      );
      setTried({ model, message });
    },
  });

  return (
    <FormDialog
      title={`Test ${label}`}
      description="This sends one very short request."
      form={form}
      action="Test"
      onClose={onClose}
    >
      <Field label="Model" error={form.faults.model}>
        <Input {...form.text("model")} autoCapitalize="none" spellCheck={false} />
      </Field>
      {tried.message && !form.isDirty && <Notice tone="good">{sentence(tried.message)}</Notice>}
    </FormDialog>
  );
}
