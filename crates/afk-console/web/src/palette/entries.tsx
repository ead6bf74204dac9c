// What the palette offers.

import { useNavigate } from "@tanstack/react-router";
import { ArrowRight, Folder, TextSearch } from "lucide-react";
import type { ReactNode } from "react";
import { availableCommands, type Command } from "../keys/commands";
import { SECTIONS } from "../settings/sections";
import { StateIcon } from "../ui/Badge";
import { useProjectWork } from "../work/lists";
import { inOrder, linkTo } from "../work/work";
import { matching, type Searchable } from "./match";

export interface Entry extends Searchable {
  id: string;
  mark: ReactNode;
  run: () => void;
}

export interface EntryGroup {
  /** Only the groups that are shown before anything is typed have one. */
  title?: string;
  entries: Entry[];
}

const RECENT = 4;
const MOST_FOUND = 30;

export function useEntries(typed: string): EntryGroup[] {
  const navigate = useNavigate();
  const projects = useProjectWork();

  const commands = availableCommands()
    .filter((command) => !command.isHidden)
    .map(commandEntry);

  const work = inOrder(projects.flatMap((entry) => entry.work)).map(
    (item): Entry => ({
      id: `${item.kind}.${item.id}`,
      label: item.title,
      detail: projects.find(({ project }) => project.id === item.projectId)?.project.name,
      keywords: `${item.kind} ${item.id} ${item.state.label}`,
      mark: <StateIcon state={item.state} />,
      run: () => navigate(linkTo(item)),
    }),
  );

  const starts = projects.map(
    ({ project }): Entry => ({
      id: `project.${project.id}`,
      label: `New session in ${project.name}`,
      mark: <Folder />,
      run: () => navigate({ to: "/new", search: { project: project.root } }),
    }),
  );

  const sections = SECTIONS.map(
    (section): Entry => ({
      id: `settings.${section.id}`,
      label: section.label,
      detail: "Settings",
      keywords: section.summary,
      mark: <section.icon />,
      run: () => navigate({ to: "/settings/$section", params: { section: section.id } }),
    }),
  );

  const words = typed.trim();
  if (!words) {
    const groups = [
      { title: "Recent", entries: work.slice(0, RECENT) },
      { title: "Commands", entries: commands },
      { title: "Projects", entries: starts },
    ];
    return groups.filter((group) => group.entries.length > 0);
  }

  const search: Entry = {
    id: "search",
    label: `Search all transcripts for “${words}”`,
    mark: <TextSearch />,
    run: () => navigate({ to: "/history", search: { q: words } }),
  };
  const found = matching([...commands, ...work, ...starts, ...sections], words);
  return [{ entries: [...found.slice(0, MOST_FOUND), search] }];
}

function commandEntry({ id, label, icon: Icon = ArrowRight, run }: Command): Entry {
  return { id, label, run, mark: <Icon /> };
}
