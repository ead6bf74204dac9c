// Shows the project's settings that afk ignores until a person trusts them.

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api, unwrap } from "../api/client";
import type { Setup } from "../api/types";
import { count } from "../text/format";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { ErrorNotice, Notice } from "../ui/Notice";

export function TrustReview({ setup }: { setup: Setup }): ReactNode {
  // What is trusted is what was read, even if the project changes while the dialog is open.
  const [reviewed, setReviewed] = useState<Setup | null>(null);
  return (
    <Notice tone="warn">
      This project has {count(setup.untrusted.length, "setting")} that afk will not use without your trust.{" "}
      <button type="button" className="link" onClick={() => setReviewed(setup)}>
        Review
      </button>
      {reviewed && <TrustDialog setup={reviewed} onClose={() => setReviewed(null)} />}
    </Notice>
  );
}

function TrustDialog({ setup, onClose }: { setup: Setup; onClose: () => void }): ReactNode {
  const cache = useQueryClient();
  const trust = useMutation({
    mutationFn: () => unwrap(api.POST("/trust", { body: { path: setup.workdir, settings: setup.untrusted } })),
    onSuccess: onClose,
    onSettled: () => cache.invalidateQueries({ queryKey: ["setup"] }),
    meta: { showsError: true },
  });

  const footer = (
    <>
      <Button onClick={onClose}>Not now</Button>
      <Button variant="primary" isBusy={trust.isPending} onClick={() => trust.mutate()}>
        Trust these settings
      </Button>
    </>
  );

  return (
    <Dialog
      title={`Trust ${setup.name}?`}
      description="These can loosen a safeguard or send your key elsewhere. You are asked again if one changes."
      footer={footer}
      onClose={onClose}
    >
      <dl className="wrap-anywhere divide-y rounded-lg border bg-sunken font-mono text-xs">
        {setup.untrusted.map(({ key, value, was }) => (
          <div key={key} className="px-3 py-2.5">
            <dt className="text-faint">{key}</dt>
            <dd className="whitespace-pre-wrap">{shown(value)}</dd>
            {was != null && <dd className="whitespace-pre-wrap text-faint">was {shown(was)}</dd>}
          </div>
        ))}
      </dl>
      <ErrorNotice error={trust.error} className="mt-3" />
    </Dialog>
  );
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return value.map(shown).join("\n");
  return typeof value === "string" ? value : JSON.stringify(value);
}
