// Chooses where a session works: a known project, or any folder.

import { ChevronsUpDown, Folder, FolderOpen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useShortPath } from "../api/queries";
import type { Project, Setup } from "../api/types";
import { Button } from "../ui/Button";
import { Menu, MenuItem, MenuSeparator } from "../ui/Menu";
import { FolderDialog } from "./FolderDialog";

interface ProjectPickerProps {
  projects: Project[];
  setup: Setup | undefined;
  onPick: (path: string) => void;
}

export function ProjectPicker({ projects, setup, onPick }: ProjectPickerProps): ReactNode {
  const [isBrowsing, setBrowsing] = useState(false);
  const short = useShortPath();

  const trigger = (
    <Button icon={Folder} title={setup?.workdir} className="max-w-full max-md:w-full md:max-w-sm">
      <span className="sr-only">Project:</span>
      {/* The whole path, since a link chooses the folder and the person must see which. */}
      <span className="mr-auto truncate">{setup ? short(setup.workdir) : "Choose a folder"}</span>
      <ChevronsUpDown className="size-3.5 text-faint" />
    </Button>
  );

  return (
    <>
      <Menu trigger={trigger}>
        {projects.map(({ id, name, root }) => (
          <MenuItem
            key={id}
            icon={Folder}
            detail={short(root)}
            isChosen={id === setup?.projectId}
            onClick={() => onPick(root)}
          >
            {name}
          </MenuItem>
        ))}
        {projects.length > 0 && <MenuSeparator />}
        <MenuItem icon={FolderOpen} onClick={() => setBrowsing(true)}>
          Choose a folder…
        </MenuItem>
      </Menu>
      {isBrowsing && <FolderDialog start={setup?.workdir} onPick={onPick} onClose={() => setBrowsing(false)} />}
    </>
  );
}
