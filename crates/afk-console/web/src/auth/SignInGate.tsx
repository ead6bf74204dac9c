// Shows the console to a browser that is signed in, and the sign-in screen to any other.

import { useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useEffect, useState } from "react";
import { errorText } from "../api/errors";
import { pageKey } from "../api/pageKey";
import { useStore } from "../state/store";
import { Button } from "../ui/Button";
import { Field, Input } from "../ui/Field";
import { Loading } from "../ui/Spinner";
import { attempt, signIn } from "./signIn";

export function SignInGate({ children }: { children: ReactNode }): ReactNode {
  return useStore(pageKey) ? children : <SignInScreen />;
}

function SignInScreen(): ReactNode {
  const { isPending, error } = useStore(attempt);
  const [code, setCode] = useState("");
  const cache = useQueryClient();

  useEffect(() => {
    cache.clear();
    document.title = "Sign in · afk";
  }, [cache]);

  if (isPending && !code) {
    return (
      <main className="flex h-dvh">
        <Loading>Signing in</Loading>
      </main>
    );
  }

  return (
    <main className="grid min-h-dvh place-items-center p-6">
      <div className="w-full max-w-xs pb-16">
        <img src="/icon.svg" alt="" className="mx-auto size-11" />
        <h1 className="mt-5 text-center font-semibold text-xl tracking-tight">Sign in to afk</h1>
        <p className="mt-2 text-center text-muted text-sm">
          On the machine where afk runs, this opens a signed-in tab:
        </p>
        <code className="mt-3 block select-all rounded-lg border bg-raised py-2 text-center text-sm">afk open</code>
        <p
          className={clsx(
            "my-6 flex items-center gap-3 text-faint text-xs before:flex-1 before:border-line before:border-t",
            "after:flex-1 after:border-line after:border-t",
          )}
        >
          or
        </p>
        <form
          className="flex flex-col gap-3"
          onSubmit={(event) => {
            event.preventDefault();
            void signIn(code);
          }}
        >
          <Field
            label="Pairing code"
            hint="Get one from Settings › Devices on a signed-in device."
            error={error ? errorText(error) : null}
          >
            <Input
              value={code}
              onChange={(event) => setCode(event.target.value)}
              autoComplete="one-time-code"
              autoCapitalize="none"
              spellCheck={false}
              className="font-mono"
            />
          </Field>
          <Button type="submit" variant="primary" isBusy={isPending} disabled={!code.trim()}>
            Sign in
          </Button>
        </form>
      </div>
    </main>
  );
}
