// The cache of what the hub has said.

import { MutationCache, QueryClient } from "@tanstack/react-query";
import { toastError } from "../ui/toast";
import { hasCode } from "./errors";

declare module "@tanstack/react-query" {
  interface Register {
    /** A failed mutation is shown as a toast, unless its form `showsError` itself. */
    mutationMeta: { showsError?: boolean };
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // The hub is often on this machine, and so in reach while the browser says it is offline.
    queries: {
      networkMode: "always",
      staleTime: 10_000,
      retry: (failures, error) => failures < 2 && hasCode(error, "unreachable"),
    },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _variables, _result, mutation) => {
      if (!mutation.meta?.showsError) toastError(error);
    },
  }),
});
