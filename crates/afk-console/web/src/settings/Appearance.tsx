// Settings › Appearance.

import { Monitor, Moon, Sun } from "lucide-react";
import type { ReactNode } from "react";
import { textSize, theme } from "../state/preferences";
import { useStore } from "../state/store";
import { RadioCards } from "../ui/RadioCards";
import { Segmented } from "../ui/Segmented";
import { Group } from "./layout";

const THEMES = [
  { value: "system", label: "System", icon: Monitor, detail: "Follows this device." },
  { value: "light", label: "Light", icon: Sun, detail: "Always light." },
  { value: "dark", label: "Dark", icon: Moon, detail: "Always dark." },
] as const;

const TEXT_SIZES = [
  { value: "small", label: "Small" },
  { value: "medium", label: "Medium" },
  { value: "large", label: "Large" },
] as const;

export function Appearance(): ReactNode {
  return (
    <>
      <Group title="Theme">
        <RadioCards label="Theme" value={useStore(theme)} options={THEMES} onChange={theme.set} />
      </Group>
      <Group title="Text size">
        <Segmented
          label="Text size"
          value={useStore(textSize)}
          options={TEXT_SIZES}
          onChange={textSize.set}
          className="md:w-64"
        />
      </Group>
    </>
  );
}
