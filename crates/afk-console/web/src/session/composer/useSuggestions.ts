// What could complete the /command or @path that is being typed.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, unwrap } from "../../api/client";
import type { Option } from "../menus/Options";
import type { Prefix } from "./completion";

export interface Suggestion extends Option {
  value: string;
}

export function useSuggestions(id: string, prefix: Prefix | null): Suggestion[] {
  const typed = prefix?.typed ?? "";
  const commands = useQuery({
    queryKey: ["commands"],
    queryFn: () => unwrap(api.GET("/commands")),
    staleTime: Number.POSITIVE_INFINITY,
  });
  const paths = useQuery({
    queryKey: ["paths", id, typed],
    queryFn: () => unwrap(api.GET("/sessions/{id}/paths", { params: { path: { id }, query: { typed } } })),
    enabled: prefix?.sign === "@",
    placeholderData: keepPreviousData,
  });

  if (!prefix) return [];
  if (prefix.sign === "@") return (paths.data?.items ?? []).map((path) => ({ value: path, label: path, detail: "" }));
  return (commands.data?.items ?? [])
    .filter(({ name }) => name.startsWith(typed.toLowerCase()))
    .toSorted((a, b) => Number(b.name === typed) - Number(a.name === typed))
    .map((command) => ({
      value: command.name,
      label: `/${command.name} ${command.arguments}`,
      detail: command.summary,
    }));
}
