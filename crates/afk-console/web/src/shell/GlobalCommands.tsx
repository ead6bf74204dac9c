// The commands that work on every page, and the listener that runs shortcuts.

import { useNavigate, useParams } from "@tanstack/react-router";
import { Keyboard, Monitor, Moon, PanelLeft, Sun } from "lucide-react";
import { useEffect } from "react";
import { type Command, runShortcut, useCommands } from "../keys/commands";
import { isPaletteOpen } from "../palette/state";
import { foldedProjects, isSidebarOpen, theme } from "../state/preferences";
import { useStore } from "../state/store";
import { useIsPhone } from "../state/viewport";
import { useProjectWork } from "../work/lists";
import { linkTo } from "../work/work";
import { sidebarWork } from "./ProjectTree";
import { PLACES } from "./places";

const THEME_COMMANDS = [
  { choice: "light", label: "Use the light theme", icon: Sun },
  { choice: "dark", label: "Use the dark theme", icon: Moon },
  { choice: "system", label: "Use the system's theme", icon: Monitor },
] as const;

export function GlobalCommands(): null {
  const navigate = useNavigate();
  const projects = useProjectWork();
  const openId = useParams({ strict: false }).id;
  const chosenTheme = useStore(theme);
  const isPhone = useIsPhone();

  function step(by: 1 | -1): void {
    const unfolded = projects.filter(({ project }) => !foldedProjects.get().includes(project.id));
    const rows = unfolded.flatMap(({ work }) => sidebarWork(work, openId));
    const at = rows.findIndex((work) => work.id === openId);
    const next = at === -1 ? rows[0] : rows.at((at + by) % rows.length);
    if (next) void navigate(linkTo(next));
  }

  const places = Object.values(PLACES).map(
    ({ id, label, icon, to }): Command => ({ id, label, icon, run: () => navigate({ to }) }),
  );
  const themes = THEME_COMMANDS.map(
    ({ choice, label, icon }): Command => ({
      id: `theme.${choice}`,
      label,
      icon,
      run: () => theme.set(choice),
      isDisabled: choice === chosenTheme,
    }),
  );

  useCommands([
    ...places,
    ...themes,
    {
      id: "sidebar",
      label: "Show or hide the sidebar",
      icon: PanelLeft,
      run: () => isSidebarOpen.set(!isSidebarOpen.get()),
      isDisabled: isPhone,
    },
    {
      id: "shortcuts",
      label: "Show shortcuts",
      icon: Keyboard,
      run: () => navigate({ to: "/settings/$section", params: { section: "shortcuts" } }),
    },
    { id: "palette", label: "Search and commands", run: () => isPaletteOpen.set(true), isHidden: true },
    { id: "next", label: "Next session or run", run: () => step(1), isHidden: true },
    { id: "previous", label: "Previous session or run", run: () => step(-1), isHidden: true },
  ]);

  useEffect(() => {
    window.addEventListener("keydown", runShortcut);
    return () => window.removeEventListener("keydown", runShortcut);
  }, []);

  return null;
}
