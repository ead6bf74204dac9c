// The sections of Settings, in the order and the groups in which they are listed.

import {
  Archive,
  Bell,
  BookText,
  Cpu,
  GitCommitHorizontal,
  Keyboard,
  KeyRound,
  Palette,
  Smartphone,
} from "lucide-react";

export const SECTIONS = [
  {
    id: "appearance",
    group: "General",
    label: "Appearance",
    icon: Palette,
    summary: "The theme and text size in this browser.",
  },
  {
    id: "shortcuts",
    group: "General",
    label: "Shortcuts",
    icon: Keyboard,
    summary: "Choose a shortcut, then press the keys you want. They are kept in this browser.",
  },
  {
    id: "notifications",
    group: "General",
    label: "Notifications",
    icon: Bell,
    summary: "Push and e-mail reach you only when you are not looking at afk.",
  },
  {
    id: "history",
    group: "Account",
    label: "History",
    icon: Archive,
    summary: "Retention: when old sessions are archived, and when they are deleted.",
  },
  {
    id: "devices",
    group: "Account",
    label: "Devices",
    icon: Smartphone,
    summary: "The browsers that are signed in. Pair a phone, or sign one out.",
  },
  {
    id: "models",
    group: "Models",
    label: "Models and keys",
    icon: Cpu,
    summary: "The providers that afk can call, and what a new session starts with.",
  },
  {
    id: "git",
    group: "Workspace defaults",
    label: "Git identity",
    icon: GitCommitHorizontal,
    summary: "The author and the attribution on the commits that afk lands.",
  },
  {
    id: "guidelines",
    group: "Workspace defaults",
    label: "Guidelines",
    icon: BookText,
    summary: "Instructions that the agent follows in every project.",
  },
  {
    id: "keys",
    group: "Security",
    label: "API keys",
    icon: KeyRound,
    summary: "Bearer tokens that let your scripts use afk's API.",
  },
] as const;

export type SectionId = (typeof SECTIONS)[number]["id"];
